#include "observe/env_patch.hpp"

#include <set>

#include "merge/helm_patch.hpp"
#include "model/inventory.hpp"

namespace driftgate {
namespace {

/// Helm sorts a list before it compares it, in a way that reverses the copies of a variable that is set twice.
/// That decides which copy wins, wherever the container has variables to merge with.
Json with_copies_reversed(Json workload, const Json& live) {
  std::set<std::string> merged;
  for (const PlacedContainer& container : placed_containers(live)) {
    if (container.spec->contains("env")) merged.insert(container.path);
  }
  for (const PlacedContainer& container : placed_containers(workload)) {
    if (!merged.contains(container.path) || list_at(*container.spec, {"env"}).empty()) continue;
    std::map<std::string, std::vector<Json>> copies;
    Json& variables = const_cast<Json&>(*container.spec)["env"];  // It is part of `workload`.
    for (const Json& variable : variables) copies[text_at(variable, {"name"})].push_back(variable);
    for (Json& variable : variables) {
      std::vector<Json>& left = copies[text_at(variable, {"name"})];
      variable = std::move(left.back());
      left.pop_back();
    }
  }
  return workload;
}

/// Helm folds the changes to a variable into the deletion of one of its copies, and the server deletes them all.
void let_deletions_win(Json& patch) {
  if (!patch.is_structured()) return;
  for (Json& part : patch) let_deletions_win(part);
  std::set<std::string> deleted;
  for (const Json& variable : list_at(patch, {"env"})) {
    if (variable.contains("$patch")) deleted.insert(text_at(variable, {"name"}));
  }
  if (deleted.empty()) return;
  std::erase_if(patch["env"].get_ref<Json::array_t&>(), [&](const Json& variable) {
    return !variable.contains("$patch") && deleted.contains(text_at(variable, {"name"}));
  });
}

}  // namespace

Json built_in_patch(const Json& shipped, const Json& target, const Json& live, const Schema& schema) {
  const auto as_sorted = [&](const Json& version) { return with_copies_reversed(version, live); };
  Json patch = strategic_merge_patch(as_sorted(shipped), as_sorted(target), as_sorted(live), schema);
  let_deletions_win(patch);
  return patch;
}

}  // namespace driftgate
