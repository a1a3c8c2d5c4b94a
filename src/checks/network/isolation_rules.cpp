#include "checks/network/check.hpp"
#include "netpol/describe.hpp"
#include "netpol/question.hpp"
#include "rules/commands.hpp"
#include "rules/wording.hpp"

namespace driftgate::checks::network {
namespace {

/// The pods that come under isolation through one policy.
struct NewlyIsolated {
  bool any = false;
  Texts workloads;
  Texts without_dns;
  Texts never_with_dns;  ///< New workloads, and pods that may not exist: nothing is known to be lost.
};

class IsolationJudge {
 public:
  IsolationJudge(const traffic::Networks& networks, netpol::End end)
      : scenario_(networks.scenario),
        networks_(networks),
        end_(end),
        before_(networks.workloads_of(traffic::live_version)),
        search_(networks.live.size() + networks.after.size()) {
    for (const netpol::Workload& workload : before_.workloads()) labels_before_[key_of(workload)] = &workload.labels;
  }

  void judge(Drafts& findings) {
    for (const netpol::Region& region : networks_.after.side(end_).isolated.all()) {
      const NewlyIsolated pods = newly_isolated(region);
      if (pods.any) findings.push_back(finding_for(region, pods));
    }
  }

 private:
  static std::string key_of(const netpol::Workload& workload) {
    return workload.namespace_name + "/" + workload.kind + " " + workload.name;
  }

  std::optional<netpol::Box> free_now(const netpol::Box& pods) {
    return search_.find(pods, {netpol::Condition::outside(search_.meeting(networks_.live.side(end_).isolated, pods))});
  }

  /// 5353 is where OpenShift's DNS pods listen.
  bool loses_dns(netpol::Box pods) {
    if (end_ != netpol::End::kFrom) return false;
    netpol::ValueSet ports;
    for (const auto protocol : {netpol::Protocol::kUdp, netpol::Protocol::kTcp}) {
      for (const int port : {53, 5353}) ports = ports | netpol::on_ports({protocol, port, port});
    }
    // Of port names that are not resolved, only those that DNS servers use may be the DNS port.
    pods.narrow(netpol::Axis::port_name(), netpol::label_absent() | netpol::ValueSet::between("=dns", "=dnt"));
    return search_.meeting(networks_.after.side(end_).granted, pods.narrow(netpol::Axis::port(), ports)).empty();
  }

  NewlyIsolated newly_isolated(const netpol::Region& region) {
    NewlyIsolated pods;
    const auto known = networks_.after.facts().workloads_at(region.shown, end_);
    for (const netpol::Workload* workload : known) {
      const auto earlier = labels_before_.find(key_of(*workload));
      const netpol::Labels& labels = earlier == labels_before_.end() ? workload->labels : *earlier->second;
      if (!free_now(netpol::exactly(end_, workload->namespace_name, labels)) ||
          !reported_.insert(key_of(*workload)).second)
        continue;
      pods.workloads.push_back(as_name(workload->kind + " " + workload->name));
      if (!loses_dns(netpol::exactly(end_, workload->namespace_name, workload->labels))) continue;
      (earlier == labels_before_.end() ? pods.never_with_dns : pods.without_dns).push_back(pods.workloads.back());
    }
    // Pods that no manifest has, such as those started per job.
    const auto unknown = selectors_.insert(region.shown).second ? free_now(region.shown.plain(end_)) : std::nullopt;
    if (unknown && loses_dns(*unknown)) {
      if (known.empty()) pods.without_dns.emplace_back("them");
      if (!known.empty() && pods.never_with_dns.empty())
        pods.never_with_dns.emplace_back("other pods that it selects, such as those started per job,");
    }
    pods.any = unknown || !pods.workloads.empty();
    return pods;
  }

  Draft finding_for(const netpol::Region& region, const NewlyIsolated& pods) const {
    const std::string direction = netpol::direction_name(end_);
    Draft finding =
        rules::target_finding(scenario_, kPodsIsolated, rules::policy_ref(region.policy), "spec." + as_own(direction));
    finding.summary = "The " + scenario_.operation() + " would isolate " +
                      as_name(netpol::describe_end(region.shown, end_, scenario_.subject.namespace_name)) + " for " +
                      as_own(direction) + (pods.without_dns.empty() ? "" : ", without DNS");
    Texts sentences = {scenario_.named(*finding.object) + " would be the first to select " +
                       (pods.workloads.empty() ? "these pods" : some_of(pods.workloads, 5)) +
                       "; only what a rule allows can then " +
                       (end_ == netpol::End::kFrom ? "leave them." : "reach them, and traffic from their own node.")};
    if (!pods.without_dns.empty()) {
      sentences.push_back("No egress rule leaves " + some_of(pods.without_dns, 5) + " port 53 or 5353.");
    } else if (!pods.never_with_dns.empty()) {
      sentences.push_back("No running workload loses DNS, but " + some_of(pods.never_with_dns, 5) +
                          " would have none.");
    } else if (end_ == netpol::End::kFrom) {
      sentences.emplace_back(pods.workloads.empty() ? "No known workload loses DNS."
                                                    : "A rule leaves them the DNS port.");
    }
    append(sentences, mapped(isolation_advisories(networks_.surroundings.server_version, direction), as_own));
    finding.detail = join_texts(sentences, " ");

    if (pods.without_dns.empty()) {
      finding.remedy = {
          rules::way("", "Check that the rules allow all that these pods need; flow-cut lists what they lose.")};
      return finding;
    }
    finding.action = Action::kHold;
    rules::offer_a_value(scenario_, "Give them DNS", "wait for a chart version that does", finding);
    finding.remedy.push_back(rules::way("They need none", rules::accept_command(scenario_, finding)));
    return finding;
  }

  const Scenario& scenario_;
  const traffic::Networks& networks_;
  netpol::End end_;
  netpol::Facts before_;
  std::map<std::string, const netpol::Labels*> labels_before_;
  netpol::Search search_;
  std::set<std::string> reported_;
  std::set<netpol::Box> selectors_;
};

}  // namespace

void judge_isolation(const traffic::Networks& networks, Drafts& findings) {
  for (const netpol::End end : netpol::kEnds) IsolationJudge(networks, end).judge(findings);
}

}  // namespace driftgate::checks::network
