#include "observe/agenda.hpp"

#include <algorithm>

#include "base/encoding.hpp"
#include "model/hook_runs.hpp"
#include "model/references.hpp"
#include "observe/predict.hpp"

namespace driftgate {
namespace {

/// RBAC does not look for an escalation in a write that changes nothing.
bool is_checked_for_escalation(const ReleaseObject& object) {
  const Json& after = object.expected();
  return object.ref.group() == kRbacApiGroup &&
         (object.hook || object.live.is_null() || changes_grants(object.live, after) ||
          at(object.live, {"metadata", "labels"}) != at(after, {"metadata", "labels"}) ||
          at(object.live, {"metadata", "annotations"}) != at(after, {"metadata", "annotations"}));
}

bool is_removed_by_upgrade(const ReleaseObject& object) {
  return !object.live.is_null() && object.expected().is_null() && object.upgrade;
}

constexpr int64_t kHelmsHistoryMax = 10;

/// How many records the upgrader's Helm keeps: 0 for all, and nothing where its pod and scripts do not show it.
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

class AgendaWriter {
 public:
  AgendaWriter(Cluster& cluster, Snapshot& snapshot)
      : cluster_(cluster), snapshot_(snapshot), dry_runs_(upgrade_dry_runs(cluster, snapshot)) {}

  Agenda write(const Json& cron_job) && {
    const std::vector<ReleaseObject>& objects = snapshot_.objects;
    if (dry_runs_.empty() && snapshot_.subject.target == snapshot_.subject.installed &&
        std::ranges::none_of(objects, is_removed_by_upgrade)) {
      return {};
    }
    add(next_record(snapshot_), "list");
    // Helm looks for an owner of each new object before it writes anything.
    for (const ReleaseObject& object : objects) {
      if (is_applied(object) && object.shipped.is_null() && !object.ref.name.empty()) add(object.ref, "get");
    }
    if (!cron_job.is_null()) add_pruning(history_max_of(cron_job, objects));
    add(next_record(snapshot_), "create");
    add_hooks(true);
    for (size_t index = 0; index < objects.size(); ++index) {
      if (!is_applied(objects[index])) continue;
      if (!objects[index].ref.name.empty()) add(objects[index].ref, "get");
      add_write(index);
    }
    for (const ReleaseObject& object : objects) {
      if (is_removed_by_upgrade(object)) add_removal(object);
    }
    add_hooks(false);
    add(next_record(snapshot_), "update");
    return std::move(agenda_);
  }

 private:
  bool is_applied(const ReleaseObject& object) {
    return !object.hook && !object.target.is_null() && cluster_.serves(object.ref);
  }

  Need& add(const ObjectRef& ref, const std::string& verb) {
    return agenda_.needs.emplace_back(Need{.object = ref, .verb = verb, .accesses = {access_to(cluster_, ref, verb)}});
  }

  /// Helm makes room for its new record first, and gives up where it cannot. The oldest stands for all that go.
  void add_pruning(std::optional<int64_t> most) {
    if (!most || *most <= 0 || snapshot_.last_revision < *most) return;
    ObjectRef record = next_record(snapshot_);
    const auto records = cluster_.api().list(
        {cluster_.collection_of(record) + "?labelSelector=" + url_encode("owner=helm,name=" + snapshot_.subject.name),
         "Helm's release records", true});
    std::map<int64_t, std::string> prunable;
    for (const Json& stored : records) {
      const int64_t revision = parse_integer(text_at(stored, {"metadata", "labels", "version"})).value_or(0);
      if (revision != snapshot_.subject.revision) prunable[revision] = text_at(stored, {"metadata", "name"});
    }
    if (std::ssize(records) < *most || prunable.empty()) return;
    record.name = prunable.begin()->second;
    add(record, "delete").accesses.push_back(access_to(cluster_, record, "get"));
  }

  void add_write(size_t index) {
    const auto dry_run = dry_runs_.find(index);
    if (dry_run == dry_runs_.end()) return;
    const ReleaseObject& object = snapshot_.objects[index];
    const std::string& method = dry_run->second.method;
    agenda_.writes[agenda_.needs.size()] = {index, dry_run->second};
    Need& need = add(object.ref, method == "POST" ? "create" : method == "PUT" ? "update" : "patch");
    if (method == "PATCH" && object.live.is_null()) {
      // An apply that creates needs both rights, and has a name for both.
      need.accesses.push_back(need.accesses.front());
      need.verb = need.accesses.back().verb = "create";
    }
    if (is_checked_for_escalation(object)) need.written = object.expected();
    if (changes_grants(object.live, object.expected())) need.leaves.emplace(object.expected());
  }

  void add_removal(const ReleaseObject& object) {
    Need& need = add(object.ref, "delete");
    need.accesses.push_back(access_to(cluster_, object.ref, "get"));
    need.is_removal = true;
    if (changes_grants(object.live, Json())) need.leaves.emplace();
  }

  void add_hooks(bool before) {
    std::vector<const ReleaseObject*> to_delete;
    for (const HookRun& run : hook_runs(snapshot_.objects)) {
      const ReleaseObject& hook = snapshot_.objects[run.index];
      if (run.before != before || !cluster_.serves(hook.ref)) continue;
      const bool is_deletable = hook.ref.kind != "CustomResourceDefinition" && !hook.ref.name.empty();
      if (is_deletable && hook.hook->replaces) add(hook.ref, "delete");
      if (snapshot_.subject.upgrade.apply == ApplyMethod::kServerSide && !hook.ref.name.empty()) add(hook.ref, "patch");
      add_write(run.index);
      if (is_deletable && is_deleted_on_success(hook)) to_delete.insert(to_delete.begin(), &hook);
    }
    for (const ReleaseObject* hook : to_delete) {
      Need& need = add(hook->ref, "delete");
      if (changes_grants(hook->target, Json())) need.leaves.emplace();
    }
  }

  Cluster& cluster_;
  Snapshot& snapshot_;
  std::map<size_t, ApiRequest> dry_runs_;
  Agenda agenda_;
};

}  // namespace

Agenda agenda_of(Cluster& cluster, const Json& cron_job, Snapshot& snapshot) {
  return AgendaWriter(cluster, snapshot).write(cron_job);
}

RbacAccess access_to(Cluster& cluster, const ObjectRef& ref, const std::string& verb) {
  return {verb, ref.group(), cluster.discovery().find(ref.api_version, ref.kind).value().plural, ref.namespace_name,
          is_one_of(verb, {"create", "list"}) ? "" : ref.name};
}

ObjectRef next_record(const Snapshot& snapshot) {
  const Subject& subject = snapshot.subject;
  return {"v1", subject.upgrade.driver == "configmap" ? "ConfigMap" : "Secret", subject.namespace_name,
          "sh.helm.release.v1." + subject.name + ".v" + std::to_string(snapshot.last_revision + 1)};
}

}  // namespace driftgate
