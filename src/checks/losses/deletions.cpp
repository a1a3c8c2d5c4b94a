#include "checks/losses/check.hpp"
#include "kube/references.hpp"
#include "predict/turns.hpp"
#include "rules/commands.hpp"
#include "rules/wording.hpp"

namespace driftgate::checks::losses {
namespace {

constexpr size_t kMostDependents = 20;

bool is_crd(const ObjectRef& ref) { return ref.is("apiextensions.k8s.io", "CustomResourceDefinition"); }

/// What Kubernetes makes by itself in a namespace, or for another object that is counted in its own right.
/// A claim counts whoever owns it.
bool is_made_by_cluster(const ObjectRef& ref, const Json& item) {
  return (!list_at(item, {"metadata", "ownerReferences"}).empty() && ref.kind != "PersistentVolumeClaim") ||
         is_one_of(ref.kind, {"Event", "Endpoints", "Lease"}) ||
         (ref.kind == "ServiceAccount" && ref.name == "default") ||
         (ref.kind == "ConfigMap" && is_one_of(ref.name, {"kube-root-ca.crt", "openshift-service-ca.crt"})) ||
         (ref.kind == "Secret" && ref.name.starts_with("default-token-"));
}

/// The kinds of object that go with a Namespace or a CRD.
std::vector<ObjectRef> kinds_within(kube::Cluster& cluster, const ReleaseObject& holder) {
  if (!is_crd(holder.ref)) return cluster.kinds_in(holder.ref.name);
  for (const Json& version : list_at(holder.live, {"spec", "versions"})) {
    const ObjectRef kind{text_at(holder.live, {"spec", "group"}) + "/" + text_at(version, {"name"}),
                         text_at(holder.live, {"spec", "names", "kind"})};
    if (flag_at(version, {"served"}) && cluster.serves(kind)) return {kind};
  }
  throw Error("the server does not serve its objects");
}

/// What the upgrade deletes in its own right does not count: that is judged by itself.
Dependents contents_of(kube::Cluster& cluster, const Scenario& scenario, const ReleaseObject& holder,
                       Remarks& remarks) {
  Dependents found;
  const auto list = [&](const ObjectRef& kind) {
    const auto take = [&, kind](const Json& item) {
      const ObjectRef ref{kind.api_version, kind.kind, reference_to(item).namespace_name, reference_to(item).name};
      const ReleaseObject* own = scenario.find(ref);
      const bool counts =
          (own == nullptr || !own->is_removed()) && (is_crd(holder.ref) || !is_made_by_cluster(ref, item));
      if (counts && found.names.size() < kMostDependents) found.names.push_back(ref.describe(kind.namespace_name));
      return false;
    };
    return kube::ListRequest{cluster.collection_of(kind), kind.kind + " objects", true, take};
  };
  try {
    std::vector<ObjectRef> kinds = kinds_within(cluster, holder);
    std::erase_if(kinds, [](const ObjectRef& kind) { return kind.kind == "Event"; });
    const auto lists = cluster.api().list_if_allowed(mapped(kinds, list));
    Strings hidden;
    for (size_t i = 0; i < kinds.size(); ++i) {
      if (!lists[i]) hidden.push_back(kinds[i].kind);
    }
    if (!hidden.empty()) found.doubt = "no right to list " + some_names(hidden, 3);
  } catch (const Error& error) {
    found.doubt = as_message(error.cause());
    if (error.is_fault()) remarks.errors.push_back(error);
  }
  return found;
}

std::string other_release_of(const Scenario& scenario, const Json& live) {
  const std::string name = text_at(live, {"metadata", "annotations", "meta.helm.sh/release-name"});
  const std::string place = text_at(live, {"metadata", "annotations", "meta.helm.sh/release-namespace"});
  const bool is_ours = name == scenario.subject.name && (place.empty() || place == scenario.subject.namespace_name);
  return name.empty() || is_ours ? "" : place + "/" + name;
}

/// What is lost with an object.
struct Consequence {
  Text in_short;
  Text detail;
};

std::optional<Consequence> consequence_of(const Scenario& scenario, const ReleaseObject& object,
                                          const Dependents* dependents) {
  const Json& live = object.live;
  const ObjectRef& ref = object.ref;
  if (const std::string other = other_release_of(scenario, live); !other.empty()) {
    return Consequence{"now of the release " + as_name(other),
                       "That release has taken it over, but Helm deletes it all the same."};
  }
  if (!object.target.is_null()) {
    return Consequence{"though the chart still has it",
                       predict::is_also_a_hook(object)
                           ? "The chart also renders it as a hook, which Helm deletes once it has run."
                           : "Its apiVersion changes, and this Helm takes the old one for an object "
                             "that the chart has dropped. Helm 4.1.1 does not."};
  }
  if (ref.is("", "PersistentVolumeClaim") || ref.is("", "PersistentVolume")) {
    const std::string size =
        plain_text(ref.kind == "PersistentVolume" ? at(live, {"spec", "capacity", "storage"})
                                                  : at(live, {"spec", "resources", "requests", "storage"}));
    const std::string phase = lowercase(text_at(live, {"status", "phase"}));
    return Consequence{as_name(size) + (phase.empty() ? "" : ", " + as_name(phase)),
                       "Its data may be deleted with it."};
  }
  if (const auto pod = kube::pod_of(live); pod && pod->has_storage && ref.is("apps", "StatefulSet")) {
    return Consequence{"with storage", "Its pods stop, and a StatefulSet of another name does not get their claims."};
  }
  if (ref.is("", "Service") && text_at(live, {"spec", "type"}) == "LoadBalancer") {
    return Consequence{"a LoadBalancer", "Its external address is given up, and a new Service gets another."};
  }
  const bool holds_others = is_crd(ref) || ref.is("", "Namespace");
  if (dependents != nullptr && !dependents->names.empty()) {
    const Text names = some_names(dependents->names, 3);
    return holds_others ? Consequence{"with " + names, "All that it holds is deleted with it."}
                        : Consequence{"used by " + names, "New pods of theirs cannot start without it."};
  }
  if (!holds_others || (dependents != nullptr && dependents->doubt.empty())) return std::nullopt;
  return Consequence{"with all that it holds", "It could not be seen to be empty" +
                                                   (dependents == nullptr ? "." : ": " + dependents->doubt + ".")};
}

/// The only object of its kind that the upgrade creates in its place, if that is so.
std::string successor_of(const Scenario& scenario, const ObjectRef& gone) {
  Strings created;
  size_t removed = 0;
  for (const ReleaseObject& object : scenario.objects) {
    if (object.hook || object.ref.kind != gone.kind || object.ref.namespace_name != gone.namespace_name) continue;
    if (object.live.is_null() && !object.target.is_null()) created.push_back(object.ref.name);
    removed += object.is_removed() ? 1 : 0;
  }
  return created.size() == 1 && removed == 1 ? created.front() : "";
}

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

/// Charts drop hooks, certificates and renamed objects all the time, and those are seldom used from outside.
bool others_may_need(const Scenario& scenario, rules::Lookups& lookups, const ReleaseObject& gone) {
  return !gone.hook && gone.target.is_null() && !is_certificate(gone.live) && !is_replaced(scenario, lookups, gone);
}

Draft deletion_finding(const Scenario& scenario, const ReleaseObject& object, const Consequence& consequence) {
  Draft finding = rules::target_finding(scenario, kObjectDeleted, object.ref, "");
  const std::string successor = successor_of(scenario, object.ref);
  finding.summary =
      "The " + scenario.operation() + " would delete " + scenario.named(object.ref) + " (" + consequence.in_short +
      ")" + (successor.empty() ? "" : "; " + as_name(scenario.subject.target) + " calls it " + as_name(successor));
  finding.detail = consequence.detail +
                   (successor.empty() ? "" : " Keeping it does not make " + as_name(successor) + " take it over.");
  finding.remedy = {rules::way("Keep it", rules::kubectl_on(scenario, "annotate", object.ref,
                                                            {"helm.sh/resource-policy=keep", "--overwrite"})),
                    rules::way("Let it go", rules::accept_command(scenario, finding))};
  if (predict::is_also_a_hook(object))
    finding.remedy.front() = rules::way("Fix it", "have the chart give the hook a name of its own");
  return finding;
}

}  // namespace

std::map<const ReleaseObject*, Dependents> gather_dependents(const Scenario& scenario, rules::Lookups& lookups,
                                                             Remarks& remarks) {
  std::map<const ReleaseObject*, Dependents> found;
  for (const ReleaseObject& object : scenario.objects) {
    const ObjectRef& ref = object.ref;
    if (!object.is_removed()) continue;
    if (is_crd(ref) || ref.is("", "Namespace")) {
      found[&object] = contents_of(lookups.cluster, scenario, object, remarks);
    } else if (ref.group().empty() && is_one_of(ref.kind, {"ConfigMap", "Secret", "ServiceAccount"})) {
      // The release's own workloads are dangling-reference's business.
      const kube::OutsidePods& outside = lookups.outside_pods(scenario, ref.namespace_name);
      found[&object].names =
          mapped(users_of(ref, "", outside.pods), [&](const kube::Pod* pod) { return scenario.name_of(pod->object); });
      if (found[&object].names.empty() && !outside.missing.empty() && others_may_need(scenario, lookups, object)) {
        remarks.blind_spots.push_back({std::string(kObjectDeleted.name), ref, "deletes " + scenario.named(ref),
                                       "who else uses it", outside.missing});
      }
    }
  }
  return found;
}

void judge_deletions(const Scenario& scenario, const LossFacts& facts, Drafts& findings) {
  for (const ReleaseObject& object : scenario.objects) {
    if (!object.is_removed()) continue;
    const auto known = facts.dependents.find(&object);
    if (const auto consequence =
            consequence_of(scenario, object, known == facts.dependents.end() ? nullptr : &known->second)) {
      findings.push_back(deletion_finding(scenario, object, *consequence));
    }
  }
}

void amend_deletions(const rules::Context& context, const LossFacts& /*facts*/, const rules::Futures& futures,
                     rules::Outcome& outcome) {
  const Scenario& scenario = context.scenario;
  UpgradeFlags fresh = scenario.subject.upgrade.flags;
  rules::with_new_defaults(fresh);
  for (const rules::Future* future : futures) {
    if (future->scenario.subject.upgrade.flags != fresh) continue;
    for (const ReleaseObject& object : scenario.objects) {
      const bool serves =
          object.ref.is("", "Service") || (!pod_template(object.live).is_null() && !object.ref.is("batch", "Job"));
      if (!object.is_removed() || !serves) continue;
      const ReleaseObject* kept = future->scenario.find(object.ref);
      if (kept == nullptr || kept->target.is_null()) continue;
      Draft finding = deletion_finding(scenario, object,
                                       {"only because --reuse-values hides a default", "The chart still has it."});
      if (std::ranges::count(outcome.findings, finding.id, &Draft::id) > 0) continue;
      finding.remedy.front() =
          rules::way("Use new defaults", rules::upgrade_command(scenario, rules::with_new_defaults));
      outcome.findings.push_back(std::move(finding));
    }
  }
}

}  // namespace driftgate::checks::losses
