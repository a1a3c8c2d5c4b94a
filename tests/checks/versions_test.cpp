#include "support/case.hpp"
#include "support/catch.hpp"

namespace driftgate {
namespace {

Case two_versions() { return Case().defaults("size: 1", "size: 1"); }

/// The repository now has `text` in that file of the installed version.
Case republished(const std::string& file, const std::string& text) {
  Case upgrade = two_versions();
  Published& published = upgrade.inputs.charts->installed.front();
  published.files.by_path[file] += text;
  published.content = content_of(published.files);
  return upgrade;
}

/// A run has stored its sightings, and the target has got `text` in that file since.
Case changed_since(const std::string& file, const std::string& text) {
  Case upgrade = two_versions();
  for (const StateEdit& edit : upgrade.judgement().edits) edit(upgrade.state);
  TargetChart& target = *upgrade.inputs.charts->target;
  target.files.by_path[file] += text;
  target.content = content_of(target.files);
  return upgrade;
}

}  // namespace

TEST_CASE("version-ships-dark warns where the installed version was published again with another effect") {
  check_rows({{"a template", republished("templates/a.yaml", "more"), "permit version-ships-dark:warn"},
              {"the README", republished("README.md", "more"), "permit version-ships-dark:info"},
              {"the same", two_versions(), "permit"}});
}

TEST_CASE("version-collision holds where the target's number has named two contents") {
  const auto wrong_digest = [](Case& it) { it.inputs.charts->target->collisions = {{Collision::Kind::kWrongDigest}}; };
  check_rows({{"a template", changed_since("templates/a.yaml", "more"), "hold version-collision:hold"},
              {"the README", changed_since("README.md", "more"), "permit version-collision:info"},
              {"the same", changed_since("templates/a.yaml", ""), "permit"},
              {"not what the index promises", two_versions().with(wrong_digest), "hold version-collision:hold"}});
}

}  // namespace driftgate
