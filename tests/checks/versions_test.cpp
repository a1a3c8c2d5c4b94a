#include "support/case.hpp"
#include "support/catch.hpp"

namespace driftgate::checks {
namespace {

Case two_versions() { return Case().defaults("size: 1", "size: 1"); }

/// The repository now has `text` in that file of the installed version.
Case republished(const std::string& file, const std::string& text) {
  Case upgrade = two_versions();
  chart::Published& published = upgrade.inputs.charts->installed.front();
  published.files.by_path[file] += text;
  published.content = chart::content_of(published.files);
  return upgrade;
}

/// A run has stored its sightings, and the target has got `text` in that file since.
Case changed_since(const std::string& file, const std::string& text) {
  Case upgrade = two_versions();
  for (const StateEdit& edit : upgrade.judgement().edits) edit(upgrade.state);
  chart::TargetChart& target = *upgrade.inputs.charts->target;
  target.files.by_path[file] += text;
  target.content = chart::content_of(target.files);
  return upgrade;
}

/// 1.2.0 was held, and 1.1.0 has been the newest in the repository for that long.
Case lost_version(std::chrono::minutes how_long) {
  Case upgrade = two_versions();
  upgrade.state.memory.held = Held{.withheld = {"1.1.0", "1.2.0"}};
  upgrade.state.memory.missing["1.2.0"] = upgrade.scenario.taken_at - how_long;
  return upgrade;
}

}  // namespace

TEST_CASE("version-withdrawn holds for an hour where a held version has left the repository") {
  using namespace std::chrono_literals;
  const auto of_another_source = [](Case& it) { it.state.memory.held = Held{.withheld = {"1.2.0"}, .source = "b"}; };
  check_rows(
      {{"just now", lost_version(0min), "hold version-withdrawn:hold"},
       {"not long", lost_version(59min), "hold version-withdrawn:hold"},
       {"for good", lost_version(60min), "permit"},
       {"not wanted", lost_version(0min).with([](Case& it) { it.inputs.task.subject.upgrade.to = "~1.1"; }), "permit"},
       {"another repository", lost_version(0min).with(of_another_source), "permit"},
       {"never held", lost_version(0min).with([](Case& it) { it.state.memory.held.reset(); }), "permit"}});
}

TEST_CASE("version-ships-dark warns where the installed version was published again with another effect") {
  check_rows({{"a template", republished("templates/a.yaml", "more"), "permit version-ships-dark:warn"},
              {"the README", republished("README.md", "more"), "permit version-ships-dark:info"},
              {"the same", two_versions(), "permit"}});
}

TEST_CASE("version-collision holds where the target's number has named two contents") {
  const auto wrong_digest = [](Case& it) {
    it.inputs.charts->target->collisions = {{chart::Collision::Kind::kWrongDigest}};
  };
  check_rows({{"a template", changed_since("templates/a.yaml", "more"), "hold version-collision:hold"},
              {"the README", changed_since("README.md", "more"), "permit version-collision:info"},
              {"the same", changed_since("templates/a.yaml", ""), "permit"},
              {"not what the index promises", two_versions().with(wrong_digest), "hold version-collision:hold"}});
}

}  // namespace driftgate::checks
