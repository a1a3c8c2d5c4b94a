#include "predict/hooks.hpp"

#include <tuple>

namespace driftgate {
namespace {

std::string hook_annotation(const ReleaseObject& hook, std::string_view name) {
  return lowercase(trim(text_at(hook.target, {"metadata", "annotations", name})));
}

}  // namespace

std::vector<HookRun> hook_runs(const std::vector<ReleaseObject>& objects) {
  std::vector<HookRun> runs;
  for (size_t index = 0; index < objects.size(); ++index) {
    if (!objects[index].hook) continue;
    const std::string events = hook_annotation(objects[index], "helm.sh/hook");
    if (contains(events, "pre-upgrade")) runs.push_back({index, true});
    if (contains(events, "post-upgrade")) runs.push_back({index, false});
  }
  std::ranges::stable_sort(runs, {}, [&](const HookRun& run) {
    const ReleaseObject& hook = objects[run.index];
    return std::tuple(!run.before, parse_integer(hook_annotation(hook, "helm.sh/hook-weight")).value_or(0),
                      hook.ref.name);
  });
  return runs;
}

bool is_deleted_on_success(const ReleaseObject& hook) {
  return contains(hook_annotation(hook, "helm.sh/hook-delete-policy"), "hook-succeeded");
}

std::string note_on_hooks(const Scenario& scenario) {
  Strings names;
  for (const HookRun& run : hook_runs(scenario.objects)) {
    const ReleaseObject& hook = scenario.objects[run.index];
    names.push_back(scenario.name_of(hook.ref) +
                    (hook.ref.name.empty() ? text_at(hook.target, {"metadata", "generateName"}) + "*" : "") +
                    (run.before ? " (pre-upgrade)" : " (post-upgrade)"));
  }
  if (names.empty()) return "";
  return "The upgrade would run " + count_of(names.size(), "hook") +
         ", whose effects are not predicted: " + join(names, ", ") + ".";
}

}  // namespace driftgate
