#include "support/values.hpp"

#include "support/case.hpp"
#include "support/catch.hpp"

namespace driftgate::checks {
namespace {

/// The release has `overrides`, and the upgrader gives it `own`.
Case overriding(const std::string& overrides, ValuesMode mode = ValuesMode::kReuse, const std::string& own = "{}") {
  Case upgrade = Case().defaults("size: 1", "size: 1");
  upgrade.scenario.subject.upgrade.flags.values_mode = mode;
  upgrade.inputs.release.deployed.overrides = yaml(overrides);
  upgrade.inputs.upgraders_values = {{"--values", own}};
  upgrade.inputs.given = yaml(own);
  upgrade.inputs.overrides = helm::overlaid(yaml(overrides), yaml(own));
  return upgrade;
}

/// New defaults would make `fresh` of `upgrade`.
Case with_new_defaults(Case upgrade, const Case& fresh) {
  upgrade.defaults("size: 1", "size: 2").future = rules::Future{fresh.scenario};
  upgrade.render = [reused = upgrade.scenario.objects.at(0).target, reset = fresh.scenario.objects.at(0).target](
                       const UpgradeFlags& flags, bool /*anew*/) {
    helm::Rendering rendering;
    rendering.manifest.objects.push_back(flags.values_mode == ValuesMode::kReuse ? reused : reset);
    return std::make_shared<const helm::Rendering>(rendering);
  };
  return upgrade;
}

}  // namespace

TEST_CASE("values-stale warns about a hidden default, and holds where that cuts a connection") {
  const Json one = letting_in("{port: 80}");
  const Json two = letting_in("{port: 80}, {port: 81}");
  check_rows({{"a default changes", Case().defaults("size: 1", "size: 2"), "permit values-stale:warn"},
              {"an override covers it", overriding("size: 5").defaults("size: 1", "size: 2"), "permit"},
              {"the upgrader takes new defaults",
               overriding("{}", ValuesMode::kResetThenReuse).defaults("size: 1", "size: 2"), "permit"},
              {"it cuts", with_new_defaults(Case().changes(two, one), Case().keeps(two)),
               "hold values-stale:hold flow-cut:warn"},
              {"new defaults cannot be compared",
               with_new_defaults(Case().changes(two, one),
                                 Case().changes(two, network_policy("ingress: [{from: [{ipBlock: {cidr: none}}]}]"))),
               "unknown flow-cut:warn values-stale:warn"},
              {"it only keeps closed", with_new_defaults(Case().keeps(one), Case().changes(one, two)),
               "permit values-stale:warn"}});
}

TEST_CASE("new defaults are offered only for a hold that their own prediction does not have") {
  const auto first_way = [](Case upgrade) { return upgrade.plan().findings.at(0).remedy.at(0).label; };
  CHECK(first_way(with_new_defaults(scaled(5, 1, 1), scaled(5, 5, 5))) == "Use new defaults");
  CHECK(first_way(with_new_defaults(scaled(5, 1, 1), scaled(5, 2, 2))) == "Keep it for good");
}

TEST_CASE("a render that fails only under --reuse-values names the hidden default") {
  Case upgrade = with_new_defaults(scaled(1, 1, 1), scaled(1, 2, 2));
  upgrade.scenario.rendered = false;
  upgrade.scenario.render_refusal = {"nil pointer evaluating .size"};
  CHECK(upgrade.plan().findings.at(0).summary.ends_with("hides the chart's default for size"));
}

TEST_CASE("values-lost holds for an override that the upgrade discards") {
  check_rows({{"reset", overriding("size: 5", ValuesMode::kReset), "hold values-lost:hold"},
              {"reset to the same", overriding("size: 1", ValuesMode::kReset), "permit"},
              {"reset and given again", overriding("size: 5", ValuesMode::kReset, "size: 5"), "permit"},
              {"reused", overriding("size: 5"), "permit"}});
}

TEST_CASE("values-replaced, values-unknown and values-differ warn about overrides") {
  const auto intending = [](const char* values) {
    return [=](Case& it) { it.inputs.task.secrets.intended_values = yaml(values); };
  };
  check_rows({{"the upgrader has another value", overriding("size: 5", ValuesMode::kReuse, "size: 6"),
               "permit values-replaced:warn"},
              {"the upgrader has the same", overriding("size: 5", ValuesMode::kReuse, "size: 5"), "permit"},
              {"nothing reads it", overriding("colour: red"), "permit values-unknown:warn"},
              {"only a template reads it", overriding("size: 5").defaults("{}", "{}"), "permit"},
              {"not as intended", overriding("size: 5").with(intending("size: 6")), "permit values-differ:warn"},
              {"as intended", overriding("size: 5").with(intending("size: 5")), "permit"}});
}

TEST_CASE("a schema's refusal names the key that Helm names") {
  for (const char* complaint :
       {"- web: Additional property old is not allowed", "- at '/web': additional properties 'old' not allowed"}) {
    Case upgrade = with_new_defaults(scaled(1, 1, 1), scaled(1, 2, 2))
                       .defaults("web: {old: {a: 1}, size: 1}", "web: {fresh: 1, size: 2}");
    upgrade.scenario.rendered = false;
    upgrade.scenario.render_refusal = {std::string("values don't meet the specifications of the schema(s)\napp:\n") +
                                       complaint};
    CHECK(upgrade.plan().findings.at(0).summary.ends_with(" of web.old"));
  }
}

TEST_CASE("a workload or a Service that goes only through a hidden default holds") {
  for (const Json& object : {workload_with(""), object_of_kind("Service", "web")}) {
    CHECK(with_new_defaults(Case().changes(object, nullptr), Case().keeps(object)).outcome() ==
          "hold object-deleted:hold values-stale:warn");
  }
}

}  // namespace driftgate::checks
