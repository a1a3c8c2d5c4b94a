#include "checks/patches/check.hpp"
#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate::checks {
namespace {

KnownPatch widget_patch(const merge::Path& path, const Json& from, const Json& to) {
  return {.id = "4be1a09c",
          .object = {"example.test/v1", "Widget", "lab", "w"},
          .path = path,
          .revision = 1,
          .whole = true,
          .from = from,
          .to = to};
}

/// `live` after the JSON patch in the suggested command.
Json restored(const char* live, const KnownPatch& patch) {
  const ReleaseObject object{.ref = patch.object, .live = yaml(live)};
  const std::string command = typed(patches::how_to_restore({}, &object, patch).commands);
  CHECK(command.starts_with("kubectl patch widget.example.test/w -n lab --type=json -p '"));
  return object.live->patch(parse_json(between(command, "'", "'").value_or(""), "the patch"));
}

}  // namespace

TEST_CASE("the restoring command makes whatever is missing on the way to the field") {
  const merge::Path path =
      merge::field_path({"spec", "items"}) + merge::Step{.key = {{"name", "b"}}} + merge::Step{.field = "a/b~"};
  const KnownPatch patch = widget_patch(path, nullptr, 5);
  CHECK(restored("{spec: {items: [{name: a}, {name: b, a/b~: 1}]}}", patch) ==
        yaml("{spec: {items: [{name: a}, {name: b, a/b~: 5}]}}"));
  CHECK(restored("{spec: {items: [{name: a}]}}", patch) == yaml("{spec: {items: [{name: a}, {name: b, a/b~: 5}]}}"));
  CHECK(restored("{kind: Widget}", patch) == yaml("{kind: Widget, spec: {items: [{name: b, a/b~: 5}]}}"));
}

TEST_CASE("the restoring command redoes an edit of a list and keeps what the chart has added") {
  const KnownPatch patch = widget_patch(merge::field_path({"list"}), yaml("[apple, birch, cedar]"), yaml("[birch, 7]"));
  CHECK(restored("{list: [apple, birch, cedar, {new: 1}]}", patch) == yaml("{list: [birch, {new: 1}, 7]}"));
}

TEST_CASE("the restoring command puts an element back in its place") {
  const KnownPatch patch =
      widget_patch(merge::field_path({"list"}), yaml("[apple, birch, cedar]"), yaml("[apple, 7, cedar]"));
  CHECK(restored("{list: [apple, birch, cedar, {new: 1}]}", patch) == yaml("{list: [apple, 7, cedar, {new: 1}]}"));
}

}  // namespace driftgate::checks
