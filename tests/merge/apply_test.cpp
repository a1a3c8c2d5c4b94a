#include "merge/apply.hpp"

#include "merge/stored_form.hpp"
#include "support/catch.hpp"
#include "support/schemas.hpp"

namespace driftgate::merge {
namespace {

Json applied_and_edited() {
  return yaml(R"(
metadata:
  managedFields:
  - {manager: helm, operation: Apply, fieldsV1: {"f:data": {"f:old": {}, "f:shared": {}}}}
  - {manager: kubectl-edit, operation: Update, fieldsV1: {"f:data": {"f:edited": {}, "f:shared": {}}}}
data: {old: a, shared: b, edited: c})");
}

}  // namespace

TEST_CASE("a strategic patch merges by key, deletes, and retains keys") {
  for (const auto& [live, patch, after] : std::vector<std::array<const char*, 3>>{
           {"data: {a: x, b: z}", "data: {a: null, c: w}", "data: {b: z, c: w}"},
           {"env: [{name: A, value: a}, {name: B}]", "env: [{name: A, value: b}]",
            "env: [{name: A, value: b}, {name: B}]"},
           {"env: [{name: A}, {name: B}]", "env: [{name: A, $patch: delete}]", "env: [{name: B}]"},
           {"args: [a, b]", "args: [c]", "args: [c]"},
           {"strategy: {type: a, more: 1}", "strategy: {$retainKeys: [type], type: b}", "strategy: {type: b}"},
       }) {
    CAPTURE(live, patch);
    CHECK(with_strategic_patch(yaml(live), yaml(patch), workload_schema()) == yaml(after));
  }
}

TEST_CASE("an apply conflicts only where it changes what another manager owns") {
  CHECK(conflicts_of_apply(applied_and_edited(), yaml("data: {old: z, edited: c, new: d}"), workload_schema()).empty());
  const auto conflicts = conflicts_of_apply(applied_and_edited(), yaml("data: {edited: z}"), workload_schema());
  REQUIRE(conflicts.size() == 1);
  CHECK(conflicts[0].field + " " + conflicts[0].manager == ".data.edited kubectl-edit");
}

TEST_CASE("an apply removes only what Helm alone has applied") {
  const Json after = with_forced_apply(applied_and_edited(), yaml("data: {edited: z}"), workload_schema(), false);
  CHECK(at(after, {"data"}) == yaml("{shared: b, edited: z}"));
}

TEST_CASE("the stored form has the schema's defaults, and quantities compare by amount") {
  CHECK(likely_stored(yaml("ports: [{port: 80}]"), nullptr, nullptr, workload_schema()) ==
        yaml("ports: [{port: 80, protocol: TCP}]"));
  CHECK(amount_of("1Gi") == amount_of("1024Mi"));
  CHECK(amount_of("500m") == amount_of(0.5));
  CHECK(amount_of("1G") < amount_of("1Gi"));
}

TEST_CASE("an apply leaves alone what others have added to a set") {
  for (const std::string set : {"tags", "finalizers"}) {
    CAPTURE(set);
    const Json live = yaml(replace_all(R"(
metadata:
  managedFields:
  - {manager: helm, operation: Apply, fieldsV1: {"f:SET": {'v:"old"': {}, 'v:"kept"': {}}}}
  - {manager: operator, operation: Update, fieldsV1: {"f:SET": {'v:"added"': {}}}}
SET: [old, kept, added])",
                                       "SET", set));
    const Json target = yaml(set + ": [kept, new]");
    CHECK(conflicts_of_apply(live, target, workload_schema()).empty());
    CHECK(at(with_forced_apply(live, target, workload_schema(), false), {set}) == yaml("[kept, new, added]"));
  }
}

}  // namespace driftgate::merge
