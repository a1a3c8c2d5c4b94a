#include "model/known_patch.hpp"

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/lists.hpp"

namespace driftgate::inline model {
namespace {

merge::Path stored_path(const Json& record) {
  return mapped(list_at(record, {"path"}), [](const Json& step) {
    return merge::Step{text_at(step, {}), at(step, {"key"}), at(step, {"defaults"})};
  });
}

Json path_json(const merge::Path& path) {
  return mapped(path, [](const merge::Step& step) {
    return step.is_element() ? Json{{"key", step.key}, {"defaults", step.key_defaults}} : Json(step.field);
  });
}

}  // namespace

void KnownPatch::withhold(merge::Path public_path) {
  free_text = {{"path", path_json(path)}, {"from", std::exchange(from, nullptr)}, {"to", std::exchange(to, nullptr)}};
  path = std::move(public_path);
  whole = false;
  in_secret = true;
}

KnownPatch KnownPatch::with_free_text(const Json& kept) const {
  KnownPatch patch = *this;
  if (!in_secret || path.empty() || list_at(kept, {"path"}).size() != path.size()) return patch;
  patch.path = stored_path(kept);
  patch.from = at(kept, {"from"});
  patch.to = at(kept, {"to"});
  patch.whole = true;
  return patch;
}

KnownPatch read_known_patch(const Json& record) {
  const Json& object = at(record, {"object"});
  KnownPatch patch{.id = text_at(record, {"id"}),
                   .finding = text_at(record, {"finding"}),
                   .object = {text_at(object, {"apiVersion"}), text_at(object, {"kind"}),
                              text_at(object, {"namespace"}), text_at(object, {"name"})},
                   .revision = integer_at(record, {"revision"}),
                   .manager = text_at(record, {"manager"}),
                   .adopted_by = text_at(record, {"adoptedBy"}),
                   .whole = at(record, {"values"}).is_object(),
                   .from = at(record, {"values", "from"}),
                   .to = at(record, {"values", "to"}),
                   .secret_keys = strings_at(record, {"secretKeys"}),
                   .lost_at = parse_time(text_at(record, {"lostAt"})),
                   .lost_with = integer_at(record, {"lostWith"}),
                   .in_secret = flag_at(record, {"inSecret"})};
  if (!patch.lost_at && !at(record, {"lostAt"}).is_null()) throw Error("`lostAt` is not a time");
  // An empty path means a deletion, so a missing one must not be read as empty.
  if (patch.object.name.empty() || !at(record, {"path"}).is_array()) throw Error("a patch has no object or no path");
  patch.path = stored_path(record);
  return patch;
}

Json as_json(const KnownPatch& patch) {
  Json record = {{"id", patch.id},
                 {"finding", patch.finding},
                 {"object", as_json(patch.object)},
                 {"path", path_json(patch.path)},
                 {"revision", patch.revision},
                 {"manager", patch.manager}};
  if (!patch.adopted_by.empty()) record["adoptedBy"] = patch.adopted_by;
  if (patch.whole) record["values"] = {{"from", patch.from}, {"to", patch.to}};
  if (!patch.secret_keys.empty()) record["secretKeys"] = patch.secret_keys;
  if (patch.lost_at) record.update({{"lostAt", format_time(*patch.lost_at)}, {"lostWith", patch.lost_with}});
  if (patch.in_secret) record["inSecret"] = true;
  return record;
}

std::string own_secret_name(const std::string& release) { return "driftgate-" + release + "-patches"; }

Json free_texts_in(const Json& own_secret) {
  return map_at(parse_json_or_null(base64_decode(text_at(own_secret, {"data", kFreeTextKey})).value_or("")), {});
}

}  // namespace driftgate::inline model
