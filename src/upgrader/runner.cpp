#include "kube/references.hpp"
#include "upgrader/upgrader.hpp"

namespace driftgate {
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

Runner identity_of_upgrader(const Json& cron_job, const std::vector<ReleaseObject>& objects) {
  const Json& pod = at(pod_template(cron_job), {"spec"});
  const ObjectRef account{"v1", "ServiceAccount", reference_to(cron_job).namespace_name,
                          text_at(pod, {"serviceAccountName"})};
  if (account.name.empty()) return {.doubt = "its pod names no ServiceAccount"};
  bool has_own_sign_in = holds_other_credentials(pod);
  for (const Reference& reference : required_references(cron_job)) {
    for (const ReleaseObject& object : objects) {
      if (object.ref.identity() != reference.to.identity()) continue;
      has_own_sign_in |= names_other_credentials(join(data_keys(object.live), "\n")) ||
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

constexpr int64_t kHelmsHistoryMax = 10;

std::optional<int64_t> history_max_of(const Json& cron_job, const std::vector<ReleaseObject>& objects) {
  std::string text;
  for (const Json& container : list_at(pod_template(cron_job), {"spec", "containers"})) {
    for (const char* list : {"command", "args"}) text += "\n" + join(strings_at(container, {list}), " ");
    for (const Json& variable : list_at(container, {"env"}))
      text += "\n" + text_at(variable, {"name"}) + "=" + text_at(variable, {"value"}) + ";";
  }
  for (const Reference& reference : required_references(cron_job)) {
    if (reference.to.kind != "ConfigMap") continue;
    const auto is_it = [&](const ReleaseObject& object) { return object.ref.identity() == reference.to.identity(); };
    const auto source = std::ranges::find_if(objects, is_it);
    if (source == objects.end()) return std::nullopt;
    for (const auto& [key, value] : map_at(source->live, {"data"})) text += "\n" + key + "=" + plain_text(value);
  }
  Strings lines = split(text, '\n');
  std::erase_if(lines, [](const std::string& line) { return trim(line).starts_with('#'); });
  text = join(lines, " ");
  if (!contains(text, "upgrade")) return std::nullopt;
  for (const char* sign : {"=", "\"", "'", "\\"}) text = replace_all(text, sign, " ");
  const Strings words = split_words(replace_all(text, ";", " ; ") + " ;");
  for (const char* setting : {"--history-max", "HELM_MAX_HISTORY"}) {
    if (const auto found = std::ranges::find(words, setting); found != words.end()) return parse_integer(found[1]);
  }
  return kHelmsHistoryMax;
}

}  // namespace

Runner runner_of(const Json& cron_job, const std::vector<ReleaseObject>& objects) {
  Runner runner = identity_of_upgrader(cron_job, objects);
  runner.history_max = history_max_of(cron_job, objects);
  return runner;
}

}  // namespace driftgate
