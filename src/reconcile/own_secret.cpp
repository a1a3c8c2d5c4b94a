#include "reconcile/own_secret.hpp"

#include "base/encoding.hpp"
#include "base/log.hpp"
#include "merge/owners.hpp"

namespace driftgate::reconcile {
namespace {

constexpr std::chrono::milliseconds kLongestSecretWrite{5000};

/// Returns the answer that ended it.
kube::ApiResponse write_free_texts(kube::ApiClient& api, const Subject& subject,
                                   const std::vector<KnownPatch>& patches) {
  const std::string name = own_secret_name(subject.name);
  const std::string path = kube::api_path("v1", "secrets", subject.namespace_name, name);
  kube::ApiResponse found = api.send({.path = path});
  if (!found.ok() && !found.not_found()) return found;

  const Json stored = free_texts_in(found.body);
  Json wanted = Json::object();
  for (const KnownPatch& patch : patches) {
    const Json& text = patch.free_text.is_null() ? at(stored, {patch.id}) : patch.free_text;
    if (patch.in_secret && !text.is_null()) wanted[patch.id] = text;
  }
  if (wanted == stored) return found;

  Json body = {{"apiVersion", "v1"}, {"kind", "Secret"}};
  body["metadata"] = {{"name", name}, {"labels", {{"app.kubernetes.io/managed-by", merge::kOwnManager}}}};
  body["data"][std::string(kFreeTextKey)] = base64_encode(to_text(wanted));
  const std::string query = "?fieldManager=" + std::string(merge::kOwnManager);
  if (!found.ok()) return api.send({"POST", kube::api_path("v1", "secrets", subject.namespace_name) + query, body});
  // Of two runs at once, the one that loses leaves it to the next.
  body["metadata"]["resourceVersion"] = at(found.body, {"metadata", "resourceVersion"});
  return api.send({"PATCH", path + query, body, kube::kMergePatch});
}

}  // namespace

void keep_free_texts(kube::ApiClient& api, const Subject& subject, const std::vector<KnownPatch>& before,
                     const std::vector<KnownPatch>& now) {
  if (std::ranges::none_of(before, &KnownPatch::in_secret) && std::ranges::none_of(now, &KnownPatch::in_secret)) return;
  kube::ApiClient hasty = api;
  hasty.set_deadline(Deadline(std::min(api.deadline().left(), kLongestSecretWrite)));
  // Not in the server's words: a webhook that refuses the Secret may quote it.
  std::string why;
  try {
    const kube::ApiResponse response = write_free_texts(hasty, subject, now);
    if (response.ok() || response.not_found()) return;
    why = response.lacks_right() ? "no right to " + response.denied_verb + " it"
          : response.status == 0 ? "no answer"
                                 : "HTTP status " + std::to_string(response.status);
  } catch (const Error&) {
    why = "no answer in time";
  }
  log_warning("cannot keep the values of patches in Secret " + own_secret_name(subject.name) + ": " + why +
              ". If one is lost, the finding names only its field.");
}

}  // namespace driftgate::reconcile
