#include "cronjob/cronjob.hpp"
#include "kube/references.hpp"

namespace driftgate::cronjob {
namespace {

bool names_other_credentials(const std::string& text) {
  return std::ranges::any_of(split(text, '\n'), [](const std::string& line) {
    return !trim(line).starts_with('#') &&
           contains_any(lowercase(line),
                        {"kubeconfig", "/.kube", "--kube-token", "--kube-as-", "helm_kubetoken", "helm_kubeas"});
  });
}

bool holds_other_credentials(const Json& value) {
  if (value.is_string()) return names_other_credentials(plain_text(value));
  return value.is_structured() && std::any_of(value.begin(), value.end(), holds_other_credentials);
}

}  // namespace

source::Runner runner_of(const Json& cron_job, const std::vector<ReleaseObject>& objects) {
  const Json& pod = at(pod_template(cron_job), {"spec"});
  const ObjectRef account{"v1", "ServiceAccount", reference_to(cron_job).namespace_name,
                          text_at(pod, {"serviceAccountName"})};
  if (account.name.empty()) return {.doubt = "its pod names no ServiceAccount"};
  bool has_own_sign_in = holds_other_credentials(pod);
  for (const kube::Reference& reference : kube::required_references(cron_job)) {
    for (const ReleaseObject& object : objects) {
      if (object.ref.identity() != reference.to.identity()) continue;
      has_own_sign_in |= names_other_credentials(join(kube::data_keys(object.live), "\n")) ||
                         (object.ref.kind == "ConfigMap" && holds_other_credentials(at(object.live, {"data"})));
    }
  }
  if (has_own_sign_in) return {.doubt = "it may sign in with a kubeconfig or a token of its own"};
  if (at(pod, {"automountServiceAccountToken"}) == false &&
      !contains(to_text(at(pod, {"volumes"})), "serviceAccountToken")) {
    return {.doubt = "its pod does not mount its ServiceAccount's token"};
  }
  return {account};
}

}  // namespace driftgate::cronjob
