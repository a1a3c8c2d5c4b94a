#include "kube/definition.hpp"

#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate::kube {
namespace {

Json with_field(const std::string& schema) { return yaml("{type: object, properties: {a: " + schema + "}}"); }
Json holding(const std::string& value) { return yaml("{metadata: {name: w}, a: " + value + "}"); }

}  // namespace

TEST_CASE("a schema refuses a value, and takes its twin") {
  struct Twins {
    const char* schema;
    const char* refused;
    const char* taken;
    const char* why;
  };
  for (const Twins& row :
       std::vector<Twins>{{"{type: string}", "1", "'1'", "a must be of type string"},
                          {"{type: integer}", "1.5", "2.0", "a must be of type integer"},
                          {"{type: number}", "true", "1", "a must be of type number"},
                          {"{enum: [x, z]}", "w", "z", "a must be one of x, z"},
                          {"{maximum: 5}", "6", "5", "a must be at most 5"},
                          {"{minimum: 0, exclusiveMinimum: true}", "0", "0.5", "a must be above 0"},
                          {"{maxLength: 2}", "abc", "äö", "a must have a length of at most 2"},
                          {"{minItems: 1}", "[]", "[1]", "a must have a length of at least 1"},
                          {"{required: [b]}", "{b: null}", "{b: 0}", "a.b is required"},
                          {"{required: [b, c], properties: {b: {default: 1}}}", "{}", "{c: 1}", "a.c is required"},
                          {"{items: {type: string}}", "[x, 1]", "[x]", "a[*] must be of type string"},
                          {"{additionalProperties: {maximum: 1}}", "{k: 2}", "{k: 1}", "a.k must be at most 1"}}) {
    CAPTURE(row.schema);
    const Json schema = with_field(row.schema);
    const Violation found = first_violation(holding(row.refused), nullptr, schema).value_or(Violation{});
    CHECK(found.path + " " + found.demand == row.why);
    CHECK_FALSE(first_violation(holding(row.taken), nullptr, schema));
    CHECK_FALSE(first_violation(holding(row.refused), holding(row.refused), schema));
  }
}

TEST_CASE("an invalid item may stand in a list that changes only if the list has keys") {
  const auto is_refused = [](const std::string& keys) {
    const Json schema = with_field("{" + keys + "items: {properties: {k: {}, v: {maximum: 1}}}}");
    return first_violation(holding("[{k: 1, v: 2}, {k: 2}]"), holding("[{k: 1, v: 2}]"), schema).has_value();
  };
  CHECK(is_refused(""));
  CHECK_FALSE(is_refused("x-kubernetes-list-map-keys: [k], "));
}

TEST_CASE("a schema prunes what it does not name, unless it keeps unknown fields") {
  const auto lost = [](const std::string& before, const std::string& after, const std::string& value) {
    const std::set<std::string> fields = pruned_fields(holding(value), with_field(after), with_field(before));
    CHECK((fields.empty() || may_prune_more(with_field(before), with_field(after))));
    return join(Strings(fields.begin(), fields.end()), " ");
  };
  const std::string open = "{x-kubernetes-preserve-unknown-fields: true}";
  const std::string only_b = "{properties: {b: {}}}";
  const std::string both = "{properties: {b: {}, c: {}}}";
  CHECK(lost(both, only_b, "{b: 1, c: false}") == "a.c");
  CHECK(lost(both, open, "{b: 1, c: {d: 1}}").empty());
  CHECK(lost(open, only_b, "{b: {d: 1}, c: 1}") == "a.b.d a.c");
  CHECK(lost("{items: " + both + "}", "{items: " + only_b + "}", "[{b: 1}, {c: 1}]") == "a[*].c");
  CHECK(lost("{additionalProperties: " + both + "}", "{additionalProperties: " + only_b + "}", "{k: {c: 1}}") ==
        "a.k.c");
  CHECK(lost("{properties: {c: {default: 1}}}", only_b, "{c: 1}").empty());
  CHECK(lost("{properties: {c: {default: 1}}}", only_b, "{c: 2}") == "a.c");
  CHECK(lost("{properties: {c: {default: {}, properties: {d: {default: 1}}}}}", only_b, "{c: {d: 1}}").empty());
  CHECK_FALSE(may_prune_more(with_field(only_b), with_field(both)));
}

}  // namespace driftgate::kube
