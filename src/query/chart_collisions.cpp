#include "query/chart_collisions.hpp"

#include "model/version.hpp"

namespace driftgate::query {
namespace {

void add_if_changed(ChartCheck& check, const std::string& kind, const std::string& summary,
                    const chart::ContentChange& change) {
  if (change.empty()) return;
  const bool collides = !change.working.empty();
  check.findings.push_back({collides, collides ? kind : "documentation",
                            summary + (collides ? "" : ", in documentation or tests alone"), change});
}

/// False where the branch changes nothing that an upgrade would notice.
bool check_branch(const BranchFacts& branch, ChartCheck& check) {
  const auto& [ref, here, tip, base] = branch;
  const auto version = parse_version(here.version);
  if (!tip)
    check.notes.push_back(ref + " has no chart in this folder. If the chart was moved, compare it with --repo.");
  if (base && parse_version(base->version) == version) {
    const chart::ContentChange change = chart::compare_content(base->content, here.content);
    add_if_changed(check, "not-raised", "The chart changed, but its version is still " + here.version, change);
    if (change.empty()) check.notes.emplace_back("This branch does not change the chart.");
    if (change.working.empty()) return false;
  } else if (tip && parse_version(tip->version) == version) {
    add_if_changed(check, "taken", ref + " already has " + here.version + ", with other content",
                   chart::compare_content(tip->content, here.content));
  }
  if (tip && parse_version(tip->version) > version) {
    check.findings.push_back({true, "behind", here.version + " is behind " + ref + ", which has " + tip->version});
  }
  return true;
}

std::string version_after(const std::string& text, bool stable) {
  Version version = parse_version(text).value_or(Version{});
  if (version.prerelease.empty()) {
    ++version.patch;
  } else if (stable) {
    version.prerelease.clear();
  } else if (const auto number = parse_integer(version.prerelease.back()); number >= 0) {
    version.prerelease.back() = std::to_string(*number + 1);
  } else {
    version.prerelease.emplace_back("1");
  }
  return (text.starts_with('v') ? "v" : "") + std::to_string(version.major) + "." + std::to_string(version.minor) +
         "." + std::to_string(version.patch) + (version.prerelease.empty() ? "" : "-" + join(version.prerelease, "."));
}

}  // namespace

std::string version_to_beat(const std::string& version, const std::optional<BranchFacts>& branch) {
  return branch && branch->tip ? std::ranges::max(version, branch->tip->version, {}, parse_version) : version;
}

ChartCheck check_chart(const std::string& version, const std::optional<BranchFacts>& branch,
                       const std::optional<PublishedFacts>& published) {
  ChartCheck check;
  const bool is_touched = !branch || check_branch(*branch, check);
  std::string highest = version_to_beat(version, branch);
  if (published) {
    highest = std::ranges::max(highest, published->newest_in_series, {}, parse_version);
    for (const NumberedContent& other : published->same_version) {
      const chart::ContentChange change = chart::compare_content(other.content, published->here.content);
      const std::string summary = other.version + " is already published, with other content";
      if (is_touched) {
        add_if_changed(check, "published", summary, change);
      } else if (!change.working.empty()) {
        check.notes.push_back(summary + " (" + change.text() + "), though not by this branch's doing.");
      }
    }
  }
  // An upgrader passes over pre-releases, so a stable chart is never told to become one.
  const bool stable = parse_version(version).value_or(Version{}).prerelease.empty();
  if (std::ranges::any_of(check.findings, &CheckFinding::collides)) check.next_version = version_after(highest, stable);
  return check;
}

}  // namespace driftgate::query
