#include "checks/workloads/faults.hpp"
#include "netpol/selector.hpp"

namespace driftgate::checks::workloads {
namespace {

using ScopeKind = ScopeChange::Kind;

struct Relabelling {
  netpol::Labels before;
  netpol::Labels after;
};

/// A webhook now and after, with those of its configuration that will call the same server.
struct WebhookVersions {
  ObjectRef configuration;
  Json before;
  Json after;
  std::vector<Json> stand_ins;
};

/// Of a Namespace or a pod template that is there before and after.
std::optional<Relabelling> relabelling_of(const ReleaseObject& object) {
  if (object.hook || !object.upgrade) return std::nullopt;
  const bool is_namespace = object.ref.is("", "Namespace");
  const Json& before = is_namespace ? *object.live : pod_template(object.live);
  const Json& after = is_namespace ? *object.upgrade->after : pod_template(object.upgrade->after);
  if (before.is_null() || after.is_null()) return std::nullopt;
  return Relabelling{netpol::labels_at(before, {"metadata", "labels"}),
                     netpol::labels_at(after, {"metadata", "labels"})};
}

netpol::Selector webhook_selector(const Json& webhook, std::string_view field) {
  try {
    return netpol::parse_selector(Json(map_at(webhook, {field})), "a webhook");
  } catch (const Error&) {
    return {};  // The server refuses such a webhook, which is upgrade-fails.
  }
}

bool webhook_selects(const Json& webhook, const netpol::Labels& of_namespace, const netpol::Labels& of_object) {
  return webhook_selector(webhook, "namespaceSelector").matches(of_namespace) &&
         webhook_selector(webhook, "objectSelector").matches(of_object);
}

bool admits_new_pods(const Json& webhook) {
  return std::ranges::any_of(list_at(webhook, {"rules"}), [](const Json& rule) {
    const auto has = [&](std::string_view field, std::initializer_list<std::string_view> options) {
      return std::ranges::any_of(strings_at(rule, {field}),
                                 [&](const std::string& entry) { return is_one_of(entry, options); });
    };
    return has("apiGroups", {"", "*"}) && has("resources", {"pods", "*", "*/*"}) &&
           has("operations", {"CREATE", "*"}) && text_at(rule, {"scope"}) != "Cluster";
  });
}

bool admits_namespaced_objects(const Json& webhook) {
  return std::ranges::any_of(list_at(webhook, {"rules"}),
                             [](const Json& rule) { return text_at(rule, {"scope"}) != "Cluster"; });
}

Strings deciding_labels(const netpol::Selector& selector, const Relabelling& labels) {
  Strings changes;
  for (const auto& [key, values] : selector.keys) {
    const bool had = labels.before.contains(key);
    if (!labels.after.contains(key)) {
      if (had) changes.push_back("removes " + key + "=" + labels.before.at(key));
    } else if (!had || labels.before.at(key) != labels.after.at(key)) {
      changes.push_back((had ? "sets " : "adds ") + key + "=" + labels.after.at(key));
    }
  }
  return changes;
}

std::vector<WebhookVersions> webhooks_in(const Inventory& inventory) {
  std::map<std::string, std::pair<const Json*, const Json*>> configurations;
  for (const Json& outside : inventory.outside().webhook_configurations) {
    configurations[reference_to(outside).identity()] = {&outside, &outside};
  }
  for (const ReleaseObject& object : inventory.scenario().objects) {
    if (object.ref.group() != "admissionregistration.k8s.io") continue;
    configurations[object.ref.identity()] = {&*object.live, &*(object.upgrade ? object.upgrade->after : object.live)};
  }
  std::vector<WebhookVersions> webhooks;
  for (const auto& [identity, versions] : configurations) {
    for (const Json& before : list_at(*versions.first, {"webhooks"})) {
      WebhookVersions webhook{.configuration = reference_to(*versions.first), .before = before};
      for (const Json& after : list_at(*versions.second, {"webhooks"})) {
        if (at(after, {"name"}) == at(before, {"name"})) {
          webhook.after = after;
        } else if (at(after, {"clientConfig"}) == at(before, {"clientConfig"}) &&
                   at(after, {"rules"}) == at(before, {"rules"})) {
          webhook.stand_ins.push_back(after);
        }
      }
      if (!webhook.after.is_null()) webhooks.push_back(std::move(webhook));
    }
  }
  return webhooks;
}

class ScopeComparison {
 public:
  ScopeComparison(Inventory& inventory, const WebhookVersions& webhook, std::vector<ScopeChange>& changes)
      : inventory_(inventory), webhook_(webhook), changes_(changes) {}

  void run() {
    for (const ReleaseObject& object : inventory_.scenario().objects) {
      const auto labels = relabelling_of(object);
      if (!labels) continue;
      if (object.ref.is("", "Namespace")) {
        if (admits_namespaced_objects(webhook_.before)) compare_namespace(object, *labels);
      } else if (admits_new_pods(webhook_.before)) {
        compare_pods(object, *labels);
      }
    }
    if (std::ranges::any_of(Keys{"namespaceSelector", "objectSelector"}, [&](std::string_view field) {
          return webhook_selector(webhook_.before, field) != webhook_selector(webhook_.after, field);
        })) {
      compare_selectors();
    }
  }

 private:
  void add(ScopeKind kind, const ObjectRef& object, Strings labels) {
    if (kind == ScopeKind::kStops && !list_at(webhook_.before, {"matchConditions"}).empty()) kind = ScopeKind::kMayStop;
    changes_.push_back({kind, object, webhook_.configuration, text_at(webhook_.before, {"name"}), std::move(labels)});
  }

  /// Whether the labels alone flip the selector, and no change of the selector makes up for it.
  bool labels_flip(std::string_view field, const Relabelling& labels) const {
    const netpol::Selector selector = webhook_selector(webhook_.before, field);
    const bool before = selector.matches(labels.before);
    return selector.matches(labels.after) != before &&
           webhook_selector(webhook_.after, field).matches(labels.after) != before;
  }

  bool is_lost(const Relabelling& of_namespace, const Relabelling& of_object) const {
    const auto applies = [&](const Json& webhook) {
      return webhook_selects(webhook, of_namespace.after, of_object.after);
    };
    return webhook_selects(webhook_.before, of_namespace.before, of_object.before) && !applies(webhook_.after) &&
           std::ranges::none_of(webhook_.stand_ins, applies);
  }

  /// Its other labels are read only where the webhook looks at them.
  std::optional<Relabelling> labels_of_namespace(const std::string& name) {
    const netpol::Labels by_name = {{"kubernetes.io/metadata.name", name}};
    std::vector<Json> webhooks = webhook_.stand_ins;
    webhooks.insert(webhooks.end(), {webhook_.before, webhook_.after});
    if (std::ranges::all_of(webhooks, [&](const Json& webhook) {
          const auto keys = webhook_selector(webhook, "namespaceSelector").keys;
          return keys.size() == keys.count(by_name.begin()->first);
        })) {
      return Relabelling{by_name, by_name};
    }
    const ObjectRef ref{"v1", "Namespace", "", name};
    const Json* before = inventory_.now(ref);
    if (before == nullptr) return std::nullopt;
    return Relabelling{netpol::labels_at(*before, {"metadata", "labels"}),
                       netpol::labels_at(*inventory_.after(ref), {"metadata", "labels"})};
  }

  void compare_namespace(const ReleaseObject& object, const Relabelling& labels) {
    const netpol::Selector selector = webhook_selector(webhook_.before, "namespaceSelector");
    if (!labels_flip("namespaceSelector", labels)) return note_exclusion(object, labels);
    if (!selector.matches(labels.before)) return add(ScopeKind::kStarts, object.ref, deciding_labels(selector, labels));
    // An object without labels stands for those that are not the release's.
    std::vector<Relabelling> inside(1);
    for (const ReleaseObject& workload : inventory_.scenario().objects) {
      const auto of_pods = workload.ref.namespace_name == object.ref.name ? relabelling_of(workload) : std::nullopt;
      if (of_pods && admits_new_pods(webhook_.before)) inside.push_back(*of_pods);
    }
    if (std::ranges::any_of(inside, [&](const Relabelling& one) { return is_lost(labels, one); })) {
      add(ScopeKind::kStops, object.ref, deciding_labels(selector, labels));
    } else if (!webhook_selects(webhook_.before, labels.before, {})) {
      add(ScopeKind::kMayStop, object.ref, deciding_labels(selector, labels));
    }
  }

  void note_exclusion(const ReleaseObject& object, const Relabelling& labels) {
    const auto applies = [&](const Json& webhook) { return webhook_selects(webhook, labels.after, {}); };
    if (applies(webhook_.after) || webhook_selects(webhook_.before, labels.before, {}) ||
        std::ranges::any_of(webhook_.stand_ins, applies))
      return;
    for (const auto& [key, value] : netpol::labels_at(object.target, {"metadata", "labels"})) {
      netpol::Labels without = labels.after;
      without.erase(key);
      if (key != "kubernetes.io/metadata.name" && webhook_selects(webhook_.after, without, {})) {
        return add(ScopeKind::kOutAlready, object.ref, {key + "=" + value});
      }
    }
  }

  void compare_pods(const ReleaseObject& object, const Relabelling& labels) {
    if (!labels_flip("objectSelector", labels)) return;
    const auto around = labels_of_namespace(object.ref.namespace_name);
    if (!around) return;
    const Strings deciding = deciding_labels(webhook_selector(webhook_.before, "objectSelector"), labels);
    if (is_lost(*around, labels)) add(ScopeKind::kStops, object.ref, deciding);
    if (webhook_selects(webhook_.after, around->after, labels.after)) add(ScopeKind::kStarts, object.ref, deciding);
  }

  void compare_selectors() {
    const Scenario& scenario = inventory_.scenario();
    ScopeChange change{ScopeKind::kNewSelectors, webhook_.configuration, webhook_.configuration,
                       text_at(webhook_.before, {"name"})};
    const auto sort_in = [&](const std::string& name, bool before, bool after) {
      if (before != after) (before ? change.leaving : change.entering).push_back(name);
    };
    std::set<std::string> namespaces = {scenario.subject.namespace_name};
    for (const ObjectRef& ref : inventory_.outside().neighbours) {
      if (ref.kind == "Namespace") namespaces.insert(ref.name);
    }
    for (const std::string& name : namespaces) {
      if (const auto labels = labels_of_namespace(name)) {
        sort_in("Namespace " + name, webhook_selector(webhook_.before, "namespaceSelector").matches(labels->before),
                webhook_selector(webhook_.after, "namespaceSelector").matches(labels->after));
      }
    }
    for (const ReleaseObject& object : scenario.objects) {
      const auto labels = object.ref.namespace_name.empty() || !admits_new_pods(webhook_.before)
                              ? std::nullopt
                              : relabelling_of(object);
      if (const auto around = labels ? labels_of_namespace(object.ref.namespace_name) : std::nullopt) {
        sort_in(scenario.name_of(object.ref), webhook_selects(webhook_.before, around->before, labels->before),
                webhook_selects(webhook_.after, around->after, labels->after));
      }
    }
    changes_.push_back(std::move(change));
  }

  Inventory& inventory_;
  const WebhookVersions& webhook_;
  std::vector<ScopeChange>& changes_;
};

}  // namespace

bool plainly_takes_pods(const Json& webhook, const ReleaseObject& workload, const Json* name_space) {
  const std::string by_name = "kubernetes.io/metadata.name";
  const auto keys = webhook_selector(webhook, "namespaceSelector").keys;
  if (name_space == nullptr && keys.size() != keys.count(by_name)) return false;
  netpol::Labels around;
  if (name_space != nullptr) around = netpol::labels_at(*name_space, {"metadata", "labels"});
  around[by_name] = workload.ref.namespace_name;
  return admits_new_pods(webhook) && list_at(webhook, {"matchConditions"}).empty() &&
         webhook_selects(webhook, around, netpol::labels_at(pod_template(workload.expected()), {"metadata", "labels"}));
}

bool labels_bear_on_webhooks(const Scenario& scenario) {
  return std::ranges::any_of(scenario.objects, [](const ReleaseObject& object) {
    const auto labels = relabelling_of(object);
    return labels && (labels->before != labels->after ||
                      (object.ref.is("", "Namespace") && !map_at(object.target, {"metadata", "labels"}).empty()));
  });
}

std::vector<ScopeChange> find_scope_changes(Inventory& inventory) {
  std::vector<ScopeChange> changes;
  for (const WebhookVersions& webhook : webhooks_in(inventory)) ScopeComparison(inventory, webhook, changes).run();
  return changes;
}

}  // namespace driftgate::checks::workloads
