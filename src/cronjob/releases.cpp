#include "cronjob/releases.hpp"

namespace driftgate::cronjob {
namespace {

std::string release_on(const helm::HelmLine& line) {
  return line.starts_with({"upgrade"}) ? known_text(line.argument(1)) : "";
}

std::vector<UpgradedRelease> releases_on_lines(const Script& script, const Json& cron_job) {
  const auto namespace_on = [&](const helm::HelmLine& line) {
    const auto word = line.flag("--namespace");
    if (word && !word->is_known()) return annotation_of(cron_job, "release-namespace").value;
    return known_text(word).empty() ? text_at(cron_job, {"metadata", "namespace"}) : word->text;
  };
  std::vector<UpgradedRelease> releases;
  for (const helm::HelmLine& line : script.upgrades) {
    if (release_on(line).empty()) continue;
    auto same = std::ranges::find_if(releases, [&](const UpgradedRelease& release) {
      return release.name() == release_on(line) && namespace_on(release.upgrades.front()) == namespace_on(line);
    });
    if (same == releases.end()) same = releases.emplace(same);
    same->upgrades.push_back(line);
  }
  return releases;
}

/// Whether there is a release of that name.
bool take_name(const Setting& name, std::vector<UpgradedRelease>& releases) {
  bool is_there = false;
  for (UpgradedRelease& release : releases) {
    if (release.name() != name.value) continue;
    release.stated_name = name;
    is_there = true;
  }
  return is_there;
}

}  // namespace

std::string UpgradedRelease::name() const {
  return !stated_name.value.empty() || upgrades.empty() ? stated_name.value : release_on(upgrades.front());
}

std::vector<UpgradedRelease> releases_of(const Script& script, const Json& cron_job, const std::string& asked) {
  std::vector<UpgradedRelease> releases = releases_on_lines(script, cron_job);
  std::vector<helm::HelmLine> nameless = script.upgrades;
  std::erase_if(nameless, [](const helm::HelmLine& line) { return !release_on(line).empty(); });
  bool is_claimed = nameless.empty();
  const auto add = [&](const Setting& name) {
    if (take_name(name, releases)) return;
    releases.push_back({name, nameless.empty() ? script.upgrades : nameless});
    is_claimed = true;
  };

  const Setting annotation = annotation_of(cron_job, "release");
  const Strings stated = split_words(replace_all(annotation.value, ",", " "));
  // Like any annotation, it corrects a line that it contradicts.
  if (stated.size() == 1 && releases.size() == 1 && nameless.empty() && releases.front().name() != stated.front())
    releases.clear();
  for (const std::string& name : stated) {
    // To name a release once more says that the nameless lines are its own too.
    for (UpgradedRelease& release : releases) {
      if (release.stated_name.value != name) continue;
      append(release.upgrades, nameless);
      is_claimed = true;
    }
    add({name, annotation.source});
  }
  const auto is_annotated = [](const UpgradedRelease& release) { return !release.stated_name.value.empty(); };
  const bool has_one_owner = std::ranges::count_if(releases, is_annotated) == 1;
  for (UpgradedRelease& release : releases) {
    release.owns_annotations = has_one_owner ? is_annotated(release) : releases.size() == 1;
  }

  if (!asked.empty()) add({asked, "flag --release"});
  if (!is_claimed || releases.empty()) releases.push_back({{}, nameless, releases.empty()});
  for (UpgradedRelease& release : releases) release.is_asked = asked.empty() || release.name() == asked;
  std::ranges::stable_partition(releases, &UpgradedRelease::is_asked);
  return releases;
}

}  // namespace driftgate::cronjob
