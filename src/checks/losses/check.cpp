#include "checks/losses/check.hpp"

#include "kube/references.hpp"
#include "rules/commands.hpp"
#include "rules/wording.hpp"

namespace driftgate::checks::losses {
namespace {

LossFacts gather_losses(const Scenario& scenario, rules::Lookups& lookups, Remarks& remarks) {
  LossFacts facts{.dropped = find_dropped_fields(scenario)};
  remarks.attempt([&] { facts.dependents = gather_dependents(scenario, lookups, remarks); });
  remarks.attempt([&] { facts.redrawn = gather_redrawn(scenario, lookups, remarks); });
  remarks.attempt([&] { facts.stale_crds = gather_stale_crds(scenario, facts.dropped, lookups, remarks); });
  remarks.attempt([&] { facts.narrowed_crds = gather_narrowed_crds(scenario, lookups, remarks); });
  return facts;
}

/// Once another manager states the number too, Helm's server-side apply no longer takes it away.
Commands hand_over_replicas(const Scenario& scenario, const ReleaseObject& object) {
  const ObjectRef& ref = object.ref;
  const Json claim = {{"apiVersion", ref.api_version},
                      {"kind", ref.kind},
                      {"metadata", {{"name", ref.name}, {"namespace", ref.namespace_name}}},
                      {"spec", {{"replicas", at(object.live, {"spec", "replicas"})}}}};
  return {{Strings{"echo", to_text(claim)}},
          {Strings{"kubectl", "apply", "--server-side", "--field-manager=replicas-handover"} +
               scenario.subject.words.sign_in_flags + Strings{"-f", "-"},
           true}};
}

void judge_capacity(const Scenario& scenario, Drafts& findings) {
  for (const ReleaseObject& object : scenario.objects) {
    const auto replicas = [](const Json& version) -> const Json& { return at(version, {"spec", "replicas"}); };
    const Json& now = replicas(object.live);
    const Json& after = replicas(object.expected());
    const bool stops_stating = !replicas(object.shipped).is_null() && replicas(object.target).is_null();
    if (object.hook || !stops_stating || !now.is_number() || !after.is_number() || after >= now) continue;
    Draft finding = rules::target_finding(scenario, kCapacityLost, object.ref, "spec.replicas");
    finding.summary = scenario.named(object.ref) + " would fall from " + as_name(to_text(now)) + " replicas to " +
                      as_name(to_text(after));
    finding.detail = as_name(scenario.subject.target) +
                     " no longer states the number, so it returns to the default. An autoscaler raises it only after "
                     "those pods are gone.";
    finding.facts = {{"replicas", now}, {"after", after}};
    if (scenario.subject.apply == ApplyMethod::kServerSide)
      finding.remedy = {rules::way("Keep them", hand_over_replicas(scenario, object))};
    rules::offer_a_value(scenario, "Fix it", "have the chart go on stating it", finding);
    finding.remedy.push_back(rules::way("Let it fall", rules::accept_command(scenario, finding)));
    findings.push_back(std::move(finding));
  }
}

void judge_losses(const rules::Context& context, const LossFacts& facts, rules::Outcome& outcome) {
  judge_deletions(context.scenario, facts, outcome.findings);
  judge_redrawn(context.scenario, facts, outcome.findings);
  judge_dropped_fields(context, facts, outcome.findings);
  judge_stale_crds(context.scenario, facts, outcome.findings);
  judge_narrowed_crds(context.scenario, facts, outcome.findings);
  judge_capacity(context.scenario, outcome.findings);
}

}  // namespace

rules::Check losses_check() { return rules::make_check(gather_losses, judge_losses, amend_deletions); }

std::vector<const kube::Pod*> users_of(const ObjectRef& ref, const std::string& key,
                                       const std::vector<kube::Pod>& pods) {
  const auto names_it = [&](const kube::Reference& reference) {
    return reference.to.identity() == ref.identity() && (key.empty() || reference.key.empty() || reference.key == key);
  };
  std::vector<const kube::Pod*> users;
  for (const kube::Pod& pod : pods) {
    const Json alone = {{"kind", "Pod"}, {"metadata", {{"namespace", pod.object.namespace_name}}}, {"spec", pod.spec}};
    if (!pod.is_copy && std::ranges::any_of(kube::required_references(alone), names_it)) users.push_back(&pod);
  }
  return users;
}

}  // namespace driftgate::checks::losses
