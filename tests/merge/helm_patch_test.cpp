#include "merge/helm_patch.hpp"

#include "support/catch.hpp"
#include "support/schemas.hpp"

namespace driftgate::merge {

TEST_CASE("a strategic merge patch is the one that Helm sends") {
  struct PatchRow {
    const char* shipped;
    const char* target;
    const char* live;
    const char* patch;
  };
  for (const PatchRow& row : std::vector<PatchRow>{
           {"a: 1", "a: 1", "{a: 1, added: 1}", "{}"},
           {"a: 1", "a: 1", "a: 2", "a: 1"},
           {"{a: 1, b: 1}", "a: 1", "{a: 1, b: 2}", "b: null"},
           {"args: [a]", "args: [a]", "args: [a, b]", "args: [a]"},
           {"env: [{name: A}]", "env: [{name: A}]", "env: [{name: A}, {name: B}]", "$setElementOrder/env: [{name: A}]"},
           {"env: [{name: A}, {name: B}]", "env: [{name: A, value: a}]", "env: [{name: A}, {name: B}]",
            "{env: [{name: A, value: a}, {name: B, $patch: delete}], $setElementOrder/env: [{name: A}]}"},
           {"finalizers: [a]", "finalizers: [b]", "finalizers: [a, c]",
            "{finalizers: [b], $deleteFromPrimitiveList/finalizers: [a], $setElementOrder/finalizers: [b]}"},
           {"strategy: {type: A}", "strategy: {type: B}", "strategy: {type: A, rolling: 1}",
            "strategy: {type: B, $retainKeys: [type]}"},
       }) {
    CHECK(strategic_merge_patch(yaml(row.shipped), yaml(row.target), yaml(row.live), workload_schema()) ==
          yaml(row.patch));
  }
}

TEST_CASE("an element without its merge key fails as it does in Helm") {
  const Json object = yaml("env: [{value: a}]");
  CHECK(error_of([&] { strategic_merge_patch(object, object, object, workload_schema()); }).cause() ==
        "an element of a list has no `name`");
}

TEST_CASE("a JSON merge patch turns one value into the other") {
  Dice dice(5);
  for (int i = 0; i < 500; ++i) {
    Json value = dice.map({"a", "b", "c"}, 3);
    const Json wanted = dice.map({"a", "b", "c"}, 3);
    value.merge_patch(json_merge_patch(value, wanted));
    REQUIRE(value == wanted);
  }
}

}  // namespace driftgate::merge
