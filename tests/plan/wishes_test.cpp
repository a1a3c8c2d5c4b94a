#include "plan/wishes.hpp"

#include "helm/values_arguments.hpp"
#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate::plan {

TEST_CASE("the baseline of a line has the values that the release has now") {
  const auto baseline = [](ValuesMode mode, const std::string& given, bool is_scheduled = false) -> std::string {
    predict::Inputs inputs;
    inputs.task.subject.upgrade.flags.values_mode = mode;
    if (is_scheduled) inputs.task.subject.upgrader.emplace();
    inputs.release.deployed.overrides = yaml("{a: {x: 1, z: 1}, b: 1}");
    inputs.given = yaml(given);
    inputs.overrides = discards_overrides(mode, inputs.given)
                           ? inputs.given
                           : helm::overlaid(inputs.release.deployed.overrides, inputs.given);
    const auto variant = without_wishes(inputs);
    return variant ? to_string(variant->flags.values_mode) + " " + to_text(helm::values_of(*variant->values)) : "none";
  };
  CHECK(baseline(ValuesMode::kReuse, "{b: 2}") == "reuse-values {}");
  CHECK(baseline(ValuesMode::kReuse, "{b: 1}") == "none");
  CHECK(baseline(ValuesMode::kReuse, "{b: 2}", true) == "none");
  CHECK(baseline(ValuesMode::kReset, "{}") == "none");
  CHECK(baseline(ValuesMode::kReset, "{b: 1}") == R"(reset-values {"a":{"x":1,"z":1},"b":1})");
  // What the line forgets is forgotten in the baseline too, so that it is not taken for a wish.
  CHECK(baseline(ValuesMode::kDefault, "{a: {x: 2}, c: 1}") == R"(reset-values {"a":{"x":1}})");
}

}  // namespace driftgate::plan
