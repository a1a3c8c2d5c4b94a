#include "checks/values/render_effect.hpp"

#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "merge/path.hpp"

namespace driftgate::checks::values {
namespace {

/// An object's identity, a field as it is shown, and the place inside that field. The object itself has neither.
using RenderedField = std::tuple<std::string, std::string, std::string>;
using FlatRender = std::map<RenderedField, Json>;

/// Follows maps and named elements in `path`; from the first unnamed element on, in `inside`.
void flatten_render(const Json& value, const std::string& identity, const merge::Path& path, const std::string& inside,
                    FlatRender& flat) {
  if (!value.is_structured() || value.empty()) {
    if (!value.is_null()) flat[{identity, merge::to_string(path), inside}] = value;
    return;
  }
  for (const auto& [key, child] : value.items()) {
    if (inside.empty() && value.is_object()) {
      flatten_render(child, identity, path + merge::Step{.field = key}, "", flat);
    } else if (inside.empty() && child.contains("name")) {
      flatten_render(child, identity, path + merge::Step{.key = {{"name", child["name"]}}}, "", flat);
    } else {
      flatten_render(child, identity, path, inside + "/" + key, flat);
    }
  }
}

/// The identities of the objects that are not the same in all renders. Only those can have an effect.
std::set<std::string> unsteady_objects(const std::vector<Render>& renders) {
  std::map<std::string, std::vector<Render>> versions;
  for (size_t i = 0; i < renders.size(); ++i) {
    for (const SharedJson& object : renders[i])
      versions.try_emplace(reference_to(object).identity(), renders.size()).first->second[i].push_back(object);
  }
  std::set<std::string> unsteady;
  for (const auto& [identity, all] : versions) {
    if (std::ranges::adjacent_find(all, std::not_equal_to()) != all.end()) unsteady.insert(identity);
  }
  return unsteady;
}

/// The first render, and the fields in which another departs from it.
FlatRender steady_render(const std::vector<Render>& renders, const std::set<std::string>& wanted,
                         std::set<RenderedField>& generated, std::map<std::string, ObjectRef>& objects) {
  std::vector<FlatRender> flats;
  for (const Render& render : renders) {
    FlatRender& flat = flats.emplace_back();
    for (const Json& object : render) {
      const ObjectRef ref = reference_to(object);
      if (!wanted.contains(ref.identity())) continue;
      objects[ref.identity()] = ref;
      flat[{ref.identity(), "", ""}] = true;
      flatten_render(object, ref.identity(), {}, "", flat);
    }
    for (const auto& [field, value] : flats.front()) {
      if (!flat.contains(field) || flat.at(field) != value) generated.insert(field);
    }
  }
  return std::move(flats.front());
}

}  // namespace

std::vector<RenderEffect> render_effects(const std::vector<Render>& reused, const std::vector<Render>& fresh) {
  std::set<RenderedField> generated;
  std::map<std::string, ObjectRef> objects;
  const std::set<std::string> wanted = unsteady_objects(reused + fresh);
  const FlatRender before = steady_render(reused, wanted, generated, objects);
  const FlatRender after = steady_render(fresh, wanted, generated, objects);

  std::map<std::string, std::set<std::string>> differing;
  for (const auto& [side, other] : {std::pair(&before, &after), std::pair(&after, &before)}) {
    for (const auto& [field, value] : *side) {
      const auto& [identity, path, inside] = field;
      const bool named_at_random = generated.contains({identity, "", ""});
      // A generated value that only one side has is a difference all the same.
      if (!named_at_random && (!other->contains(field) || (other->at(field) != value && !generated.contains(field)))) {
        differing[identity].insert(path);
      }
    }
  }
  std::vector<RenderEffect> effects;
  for (const auto& [identity, paths] : differing) {
    using Kind = RenderEffect::Kind;
    if (paths.contains("")) {
      effects.push_back({objects[identity], after.contains({identity, "", ""}) ? Kind::kMissing : Kind::kLingers});
    } else {
      effects.push_back({objects[identity], Kind::kDiffers, {paths.begin(), paths.end()}});
    }
  }
  std::ranges::stable_sort(effects, {}, &RenderEffect::kind);
  return effects;
}

}  // namespace driftgate::checks::values
