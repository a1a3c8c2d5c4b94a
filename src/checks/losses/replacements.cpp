#include "checks/losses/check.hpp"
#include "kube/references.hpp"

namespace driftgate::checks::losses {
namespace {

bool is_certificate(const Json& object) {
  const Strings keys = kube::data_keys(object);
  const auto is_pem = [](const std::string& key) { return key.ends_with(".crt") || key.ends_with(".pem"); };
  return text_at(object, {"type"}) == "kubernetes.io/tls" ||
         (std::ranges::any_of(keys, is_pem) &&
          std::ranges::all_of(keys, [&](const std::string& key) { return is_pem(key) || key.ends_with(".key"); }));
}

bool has_same_content(const Scenario& scenario, rules::Lookups& lookups, const ReleaseObject& gone,
                      const ReleaseObject& heir) {
  const Strings keys = kube::data_keys(gone.live);
  if (keys.empty() || keys != kube::data_keys(heir.expected())) return false;
  // A chart often edits the configuration that it renames. The keys of Secrets are too much alike to go by.
  if (gone.ref.kind != "Secret") return true;
  // The tokens of two Secrets cannot be compared.
  if (!scenario.rendered || !lookups.inputs.charts) return false;
  const auto target = lookups.render(scenario.subject.upgrade.flags, false);
  return std::ranges::all_of(keys, [&](const std::string& key) {
    const auto value = rendered_value(target->manifest, heir.ref, key);
    return value && value == rendered_value(lookups.inputs.release.deployed.manifest, gone.ref, key);
  });
}

/// Whether a new object does its job: one with the same content, or one that pods name where they named this.
bool is_replaced(const Scenario& scenario, rules::Lookups& lookups, const ReleaseObject& gone) {
  const auto is_heir = [&](const ReleaseObject* other) {
    return other != nullptr && other->live.is_null() && !other->target.is_null() && other->ref.kind == gone.ref.kind &&
           other->ref.namespace_name == gone.ref.namespace_name;
  };
  std::set<std::string> named_at;
  std::set<std::string> heirs_at;
  for (const ReleaseObject& object : scenario.objects) {
    if (is_heir(&object) && has_same_content(scenario, lookups, gone, object)) return true;
    for (const kube::Reference& reference : kube::required_references(object.live)) {
      if (reference.to.identity() == gone.ref.identity()) named_at.insert(reference.path);
    }
    for (const kube::Reference& reference : kube::required_references(object.expected())) {
      if (is_heir(scenario.find(reference.to))) heirs_at.insert(reference.path);
    }
  }
  return std::ranges::any_of(named_at, [&](const std::string& path) { return heirs_at.contains(path); });
}

}  // namespace

/// Charts drop hooks, certificates and renamed objects all the time, and those are seldom used from outside.
bool others_may_need(const Scenario& scenario, rules::Lookups& lookups, const ReleaseObject& gone) {
  return !gone.hook && gone.target.is_null() && !is_certificate(gone.live) && !is_replaced(scenario, lookups, gone);
}

}  // namespace driftgate::checks::losses
