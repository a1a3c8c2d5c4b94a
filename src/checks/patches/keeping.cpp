#include "checks/patches/check.hpp"
#include "rules/wording.hpp"

namespace driftgate::checks::patches {
namespace {

constexpr size_t kMostPatchBytes = size_t{200} << 10U;

void give_up_values(KnownPatch& patch) {
  patch.whole = patch.in_secret = false;
  patch.from = patch.to = patch.free_text = nullptr;
}

}  // namespace

Json read_free_texts(const Scenario& scenario, rules::Lookups& lookups, Remarks& remarks) {
  const auto may_be_lost = [&](const KnownPatch& patch) {
    return patch.in_secret && (patch.lost_at || patch.revision != scenario.last_revision);
  };
  if (std::ranges::none_of(lookups.state.memory.patches, may_be_lost)) return {};
  const std::string name = own_secret_name(scenario.subject.name);
  const kube::ApiResponse response =
      lookups.cluster.api().send({.path = kube::api_path("v1", "secrets", scenario.subject.namespace_name, name)});
  if (response.ok()) return free_texts_in(response.body);
  if (!response.not_found())
    remarks.skipped.push_back({"the values of lost patches", response.error("read Secret " + name).cause()});
  return {};
}

KnownPatch fit_for_state(const rules::Context& context, KnownPatch patch) {
  const redact::Redactor& redactor = context.redactor;
  const std::string path = to_string(patch.path);
  const auto is_clean = [&](const Json& value) { return redactor.without_secrets_in(value) == value; };
  if (!is_clean(path) || !is_clean(patch.to) || !is_clean(patch.from)) give_up_values(patch);
  for (std::string& key : patch.secret_keys) key = redactor.without_secrets(key);

  const ReleaseObject* object = context.scenario.find(patch.object);
  // Where a run cannot see the object, the path of a patch without values stays as the last run judged it.
  const Json none;
  const Json& chart = object == nullptr ? none : object->intended();
  merge::Path shown = object == nullptr && !patch.whole && is_clean(path)
                          ? patch.path
                          : rules::public_path(redactor, patch.object, chart, patch.path);
  const redact::FieldPosition position = rules::position_at(patch.object, patch.path);
  const auto is_typed = [&](const Json& value) { return position.typed_part_of(value) == value; };
  const bool is_public = to_string(shown) == path && is_typed(patch.to);
  // Only of a list or a map does the command need the old value.
  if (is_public && !patch.to.is_structured() && !is_typed(patch.from)) patch.from = nullptr;
  if (!patch.whole) {
    patch.path = std::move(shown);
  } else if (!is_public || !is_typed(patch.from)) {
    patch.withhold(std::move(shown));
  }
  return patch;
}

std::vector<KnownPatch> patches_that_fit(std::vector<KnownPatch> patches) {
  size_t used = 0;
  std::vector<KnownPatch> kept;
  for (KnownPatch& patch : patches) {
    if (used > kMostPatchBytes / 2 && (!patch.to.is_null() || patch.in_secret)) give_up_values(patch);
    used += to_text(as_json(patch)).size() + to_text(patch.free_text).size();
    if (used > kMostPatchBytes) break;
    kept.push_back(std::move(patch));
  }
  return kept;
}

}  // namespace driftgate::checks::patches
