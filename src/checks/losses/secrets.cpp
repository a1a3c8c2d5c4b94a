#include "base/encoding.hpp"
#include "chart/defaults.hpp"
#include "checks/losses/check.hpp"
#include "kube/references.hpp"
#include "rules/commands.hpp"
#include "rules/wording.hpp"

namespace driftgate::checks::losses {
namespace {

/// Without what differs on each render and means the same: the salt of a password's hash, and the time.
std::string without_salt_and_time(std::string value, Time now) {
  constexpr size_t kBcryptLength = 60;
  for (const char* mark : {"$2a$", "$2y$", "$2b$"}) {
    for (size_t start = 0; (start = value.find(mark, start)) != std::string::npos;) value.erase(start, kBcryptLength);
  }
  const std::string epoch = std::to_string(now.time_since_epoch().count());
  if (contains_any(value, {format_time(now).substr(0, 7), replace_all(format_time(now).substr(0, 10), "-", ""),
                           epoch.substr(0, 6)})) {
    std::erase_if(value, [](char c) { return c >= '0' && c <= '9'; });
  }
  return value;
}

/// What a value has beside its certificates and keys.
std::string without_pem_blocks(std::string value) {
  for (size_t end = 0; (end = value.find("-----END ", end)) != std::string::npos;) {
    const size_t start = value.rfind("-----BEGIN ", end);
    if (start == std::string::npos) {
      ++end;
    } else {
      value.erase(start, end - start);
      end = start + 1;
    }
  }
  return value;
}

/// A pod that could start without a Secret reads it all the same.
kube::Pod with_all_required(kube::Pod pod) {
  pod.spec = parse_json_or_null(replace_all(to_text(pod.spec), R"("optional":true)", R"("optional":false)"));
  return pod;
}

/// Whether a workload reads a key of one of the release's Secrets now, and no longer will.
bool gives_up_a_key(const Scenario& scenario, const kube::Pod& now, const kube::Pod& after) {
  for (const ReleaseObject& secret : scenario.objects) {
    if (!secret.ref.is("", "Secret")) continue;
    for (const std::string& key : kube::data_keys(secret.live)) {
      const bool stays =
          is_listed(key, kube::data_keys(secret.expected())) && !users_of(secret.ref, key, {after}).empty();
      if (!stays && !users_of(secret.ref, key, {now}).empty()) return true;
    }
  }
  return false;
}

/// The pods that run now and will run after the upgrade. Only storage that they have now can hold data.
struct LastingPods {
  std::vector<kube::Pod> all;
  std::vector<kube::Pod> switching;  ///< Those with storage that give up a key: a new key may be the old one, renamed.
};

LastingPods lasting_pods(const Scenario& scenario) {
  LastingPods pods;
  for (const ReleaseObject& object : scenario.objects) {
    const auto now = object.hook ? std::nullopt : kube::pod_of(object.live);
    const auto after = now ? kube::pod_of(object.expected()) : std::nullopt;
    if (!after) continue;
    kube::Pod& pod = pods.all.emplace_back(with_all_required(*after));
    pod.has_storage &= now->has_storage;
    if (pod.has_storage && gives_up_a_key(scenario, with_all_required(*now), pod)) pods.switching.push_back(pod);
  }
  return pods;
}

/// Whether the last upgrade drew it anew with the same values, so that the release is known to live with that.
bool was_redrawn_before(const std::optional<helm::Record>& replaced, const helm::Record& deployed,
                        const ObjectRef& secret, const std::string& key) {
  if (!replaced || deployed.is_rollback || replaced->overrides != deployed.overrides) return false;
  const auto earlier = rendered_value(replaced->manifest, secret, key);
  return earlier && earlier != rendered_value(deployed.manifest, secret, key);
}

/// The keys whose value changes, and the new ones that may take the place of another.
Strings changed_keys(const ReleaseObject& object, const LastingPods& pods) {
  Strings keys;
  if (object.hook || !object.ref.is("", "Secret")) return keys;
  for (const auto& [key, token] : map_at(object.expected(), {"data"})) {
    const Json& now = at(object.live, {"data", key});
    if (is_blank(now) ? !users_of(object.ref, key, pods.switching).empty() : now != token) keys.push_back(key);
  }
  return keys;
}

}  // namespace

std::optional<std::string> rendered_value(const helm::Manifest& manifest, const ObjectRef& secret,
                                          const std::string& key) {
  for (const Json& object : manifest.objects) {
    const ObjectRef ref = reference_to(object);
    if (!ref.is("", "Secret") || ref.name != secret.name || !is_one_of(ref.namespace_name, {"", secret.namespace_name}))
      continue;
    if (const Json value = at(as_stored(object), {"data", key}); value.is_string())
      return base64_decode(plain_text(value));
  }
  return std::nullopt;
}

std::vector<Redrawn> gather_redrawn(const Scenario& scenario, rules::Lookups& lookups, Remarks& remarks) {
  const predict::Inputs& inputs = lookups.inputs;
  std::vector<Redrawn> all;
  if (!scenario.rendered || !inputs.charts) return all;
  const LastingPods lasting = lasting_pods(scenario);
  const auto changes = [&](const ReleaseObject& object) { return !changed_keys(object, lasting).empty(); };
  if (std::ranges::none_of(scenario.objects, changes) || !chart::may_generate_values(inputs.charts->target->files))
    return all;
  const auto first = lookups.render(scenario.subject.upgrade.flags, false);
  const auto second = lookups.render(scenario.subject.upgrade.flags, true);
  if (second->refusal)
    throw Error("the chart does not render a second time: " + second->refusal->reason, "Run it again.");
  const helm::Record& deployed = inputs.release.deployed;
  const auto mean_the_same = [&](const std::string& one, const std::string& other) {
    return without_salt_and_time(one, scenario.taken_at) == without_salt_and_time(other, scenario.taken_at);
  };
  std::optional<std::optional<helm::Record>> replaced;
  for (const ReleaseObject& secret : scenario.objects) {
    Redrawn redrawn{&secret};
    std::set<std::string> users;
    std::set<std::string> with_storage;
    bool may_harm = false;
    for (const std::string& key : changed_keys(secret, lasting)) {
      const std::string value = rendered_value(first->manifest, secret.ref, key).value_or("");
      const std::string again = rendered_value(second->manifest, secret.ref, key).value_or("");
      if (mean_the_same(value, again)) continue;
      redrawn.keys.push_back(key);
      if (!replaced)
        replaced =
            deployed.revision == 1 ? std::nullopt : helm::read_replaced_record(lookups.cluster.api(), inputs.release);
      const bool is_harmless = mean_the_same(without_pem_blocks(value), without_pem_blocks(again)) ||
                               was_redrawn_before(*replaced, deployed, secret.ref, key);
      may_harm |= !is_harmless;
      const std::vector<kube::Pod> pods =
          lasting.all + mapped(lookups.outside_pods(scenario, secret.ref.namespace_name).pods, with_all_required);
      for (const kube::Pod* pod : users_of(secret.ref, key, pods)) {
        users.insert(scenario.name_of(pod->object));
        if (pod->has_storage && !is_harmless) with_storage.insert(scenario.name_of(pod->object));
      }
    }
    if (redrawn.keys.empty()) continue;
    const std::vector<RbacAccess>& missing = lookups.outside_pods(scenario, secret.ref.namespace_name).missing;
    if (may_harm && with_storage.empty() && !missing.empty()) {
      remarks.blind_spots.push_back({std::string(kSecretRegenerated.name), secret.ref,
                                     "draws " + scenario.named(secret.ref) + " anew", "who else uses it", missing});
    }
    redrawn.users = {users.begin(), users.end()};
    redrawn.with_storage = {with_storage.begin(), with_storage.end()};
    all.push_back(std::move(redrawn));
  }
  return all;
}

void judge_redrawn(const Scenario& scenario, const LossFacts& facts, Drafts& findings) {
  const auto harmless =
      std::ranges::count_if(facts.redrawn, [](const Redrawn& one) { return one.with_storage.empty(); });
  for (const auto& [secret, keys, users, with_storage] : facts.redrawn) {
    Draft finding = rules::target_finding(scenario, kSecretRegenerated, secret->ref, "data");
    finding.summary = "The " + scenario.operation() + " would draw " + some_names(keys, 3) + " of " +
                      scenario.named(secret->ref) + " anew, at random";
    finding.facts = {{"keys", as_names(keys)}, {"usedBy", as_names(users)}};
    if (with_storage.empty()) {
      finding.action = Action::kWarn;
      finding.detail = "No stored data is known to depend on the old value. Pods that do not restart keep it.";
      finding.remedy = {rules::way("Keep it", "if the chart has a value for it, set that to what the Secret has now")};
      if (harmless > 1)
        finding.cause = "The " + scenario.operation() +
                        " would draw Secrets anew at random, on which no stored data is known to depend";
    } else {
      finding.summary += ", and the data of " + some_names(with_storage, 2) + " may want the old value";
      finding.detail = "The chart makes up a new value on each upgrade, unless it is given one.";
      rules::offer_a_value(scenario, "Keep it", "give the chart what the Secret has now", finding);
      append(finding.remedy,
             {rules::policy_remedy(finding), rules::way("Let it change", rules::accept_command(scenario, finding))});
    }
    findings.push_back(std::move(finding));
  }
}

}  // namespace driftgate::checks::losses
