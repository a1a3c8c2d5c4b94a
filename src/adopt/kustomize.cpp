#include "adopt/kustomize.hpp"

#include <algorithm>
#include <ranges>

#include "adopt/edits.hpp"
#include "adopt/secrets.hpp"
#include "adopt/values_file.hpp"
#include "base/yaml.hpp"

namespace driftgate::adopt {
namespace {

Json operation(const std::string& name, const Json::json_pointer& place, const Json& value = nullptr) {
  Json made = {{"op", name}, {"path", place.to_string()}};
  if (name != "remove") made["value"] = value;
  return made;
}

void add_list_operations(const Json::json_pointer& place, const Json& present, const Json& wanted, Json& operations) {
  const std::vector<Hunk> hunks = hunks_between(present, wanted);
  for (const Hunk& hunk : hunks | std::views::reverse) {
    for (const Json& gone : hunk.gone) {
      operations.push_back(operation("test", place / hunk.start, gone));
      operations.push_back(operation("remove", place / hunk.start));
    }
    const bool is_last = hunk.start + hunk.gone.size() == present.size();
    for (size_t i = 0; i < hunk.come.size(); ++i)
      operations.push_back(operation("add", is_last ? place / "-" : place / (hunk.start + i), hunk.come[i]));
  }
}

/// kustomize takes these for regular expressions.
Json selector_of(const ObjectRef& ref, const Subject& subject) {
  Json target = {{"kind", ref.kind}, {"name", replace_all(ref.name, ".", "\\.")}};
  if (!ref.group().empty()) target["group"] = ref.group();
  // A chart need not state the release's own namespace.
  if (!is_one_of(ref.namespace_name, {"", subject.namespace_name})) target["namespace"] = ref.namespace_name;
  return target;
}

}  // namespace

Json operations_for(Json& object, const merge::Path& path, const Json& wanted) {
  Json whole = object;
  put_at(whole, path, wanted);
  Json operations = Json::array();
  Json::json_pointer place;
  const Json* present = &object;
  const Json* later = &whole;
  for (const merge::Step& step : path) {
    const Json& next = merge::value_at(*present, step);
    if (!step.is_element()) {
      place /= step.field;
    } else if (next.is_null()) {
      place /= "-";
    } else {
      place /= static_cast<size_t>(&next - list_at(*present, {}).data());
      for (const auto& [name, value] : map_at(step.key, {})) {
        if (next.contains(name)) operations.push_back(operation("test", place / name, next[name]));
      }
    }
    present = &next;
    later = &merge::value_at(*later, step);
    if (present->is_null()) break;
  }
  if (*present == *later) return Json::array();
  if (present->is_array() && later->is_array()) {
    add_list_operations(place, *present, *later, operations);
  } else {
    operations.push_back(operation(later->is_null()     ? "remove"
                                   : present->is_null() ? "add"
                                                        : "replace",
                                   place, *later));
  }
  object = object.patch(operations);
  return operations;
}

std::string adopt_as_patches(Trials& trials, const Baseline& baseline, Adoption& adoption) {
  const rules::Context& context = baseline.context;
  helm::Manifest manifest =
      baseline.pipeline.predictor().render({context.scenario.subject.upgrade.flags}, false)->manifest;
  Trial last = trials.base();
  std::string text;
  for (size_t index = 0; index < trials.goals().size(); ++index) {
    const Goal& goal = trials.goals()[index];
    const auto& [path, from, to] = goal.patch.change;
    helm::Manifest patched = manifest;
    const auto object = std::ranges::find_if(patched.objects, [&](const SharedJson& rendered) {
      return reference_to(rendered).identity() == goal.object->ref.identity();
    });
    if (object == patched.objects.end()) {
      adoption.not_kept[index] =
          goal.object->hook ? "a post-renderer need not see hooks" : "the chart no longer has that object";
      continue;
    }
    const ObjectRef ref = reference_to(*object);
    Json patch = {
        {"$patch", "delete"}, {"apiVersion", ref.api_version}, {"kind", ref.kind}, {"metadata", {{"name", ref.name}}}};
    if (goal.patch.is_deletion()) {
      patched.objects.erase(object);
    } else {
      patch = operations_for(
          object->edit(), path,
          with_edit(merge::value_at(*object, path), from, to, merge::schema_at(goal.object->schema, path)));
    }
    if (goal.is_secret_data() || has_secret_data(patch, nullptr, context.redactor)) {
      adoption.not_kept[index] = "it has a Secret's data, which is never printed";
      continue;
    }
    if (repeats_a_secret(patch, baseline.inputs())) {
      adoption.not_kept[index] = "it would repeat a secret of your values, which is never printed";
      continue;
    }
    const Trial trial = trials.judge(patched);
    if (!trial.is_sound() || !trial.keeps[index]) {
      adoption.not_kept[index] = trial.new_holds.empty() ? "the server would not store it so"
                                                         : "it would bring another hold: " + trial.new_holds.front();
      continue;
    }
    std::vector<SideEffect> effects = trial.effects;
    std::erase_if(effects, [&](const SideEffect& effect) { return std::ranges::count(last.effects, effect) > 0; });
    Strings comments = Strings{"Keeps " + goal.name + " (" + goal.id + ")."} + effect_lines(effects, context);
    if (!path.empty() && (path.back().field == "image" || is_text_of_lines(to)))
      comments.emplace_back("PIN: what later versions of the chart put in this field will not arrive.");
    if (!patch.empty()) {
      text +=
          as_comments(comments) +
          to_yaml(Json::array({{{"target", selector_of(ref, context.scenario.subject)}, {"patch", to_yaml(patch)}}}),
                  true);
    }
    manifest = std::move(patched);
    last = trial;
  }
  adoption.proof = last;
  return text.empty() ? "patches: []\n" : "patches:\n" + text;
}

}  // namespace driftgate::adopt
