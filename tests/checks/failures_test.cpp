#include "support/case.hpp"
#include "support/catch.hpp"

namespace driftgate {

TEST_CASE("upgrade-fails holds for what Helm or the server refuses, and not for what went unjudged") {
  const Refusal no{.reason = "no"};
  const auto widget = [] { return Case().keeps(object_of_kind("Widget", "w")); };
  check_rows(
      {{"flags", widget().with([](Case& it) { it.scenario.flags_refusal = "no"; }), "hold upgrade-fails:hold"},
       {"the render", widget().with([&](Case& it) { it.scenario.render_refusal = no; }), "hold upgrade-fails:hold"},
       {"an object", widget().with([&](Case& it) { it.scenario.objects[0].upgrade->refusal = no; }),
        "hold upgrade-fails:hold"},
       {"the rollback", widget().with([&](Case& it) { it.scenario.objects[0].rollback = {.refusal = no}; }),
        "hold upgrade-fails:hold"},
       {"a patched object", scaled(5, 1, 5).with([&](Case& it) { it.scenario.objects[0].upgrade->refusal = no; }),
        "hold upgrade-fails:hold"},
       {"worked out here", widget().with([](Case& it) { it.scenario.objects[0].upgrade->is_local = true; }),
        "permit"}});
}

TEST_CASE("an object that is in the way is offered to Helm") {
  Case upgrade = Case().adds(object_of_kind("Widget", "w"));
  upgrade.scenario.objects[0].upgrade->refusal = {.is_about_ownership = true};
  CHECK(upgrade.plan().findings.at(0).remedy.at(0).commands.at(0).argv.back() == "--take-ownership");
}

}  // namespace driftgate
