#include "report/drift.hpp"

#include <algorithm>

namespace driftgate {
namespace {

/// Only values that are short, and cannot be secret.
std::string brief_change(const Finding& finding) {
  constexpr size_t kLongestValue = 40;
  const PatchFacts& patch = *finding.patch;
  if (finding.path.empty()) return "deleted";
  if (patch.live.is_null()) return "removed";
  const auto is_brief = [&](const Json& value) {
    return !value.is_structured() && patch.position.is_typed(value) && plain_text(value).size() <= kLongestValue &&
           value != kRedacted;
  };
  if (patch.shipped.is_null()) return "added" + (is_brief(patch.live) ? ": " + plain_text(patch.live) : "");
  return is_brief(patch.shipped) && is_brief(patch.live) ? plain_text(patch.shipped) + " -> " + plain_text(patch.live)
                                                         : "changed";
}

std::string fate_in_a_word(const Finding& finding) {
  if (finding.rule.fails_upgrade) return "fails";
  return finding.rule.action == Action::kHold ? "undoes it" : "keeps it";
}

}  // namespace

Table drift_table(const Report& report) {
  Table table{"", {"release", "object", "field", "change", "by", "when", "next upgrade"}};
  for (const Plan& plan : report.releases) {
    for (const Finding& finding : plan.findings) {
      const PatchFacts& patch = *finding.patch;
      table.rows.push_back({release_name(plan.subject), finding.object->describe(plan.subject.namespace_name),
                            finding.path.empty() ? "-" : finding.path, brief_change(finding),
                            patch.manager.empty() ? "-" : patch.manager,
                            patch.time ? describe_duration(report.generated_at - *patch.time) + " ago" : "-",
                            fate_in_a_word(finding)});
    }
  }
  return table;
}

Table unread_table(const Report& report) {
  Table table{"", {"release", "not read, because"}};
  for (const Plan& plan : report.releases) {
    for (const Error& error : plan.errors) table.rows.push_back({release_name(plan.subject), error.sentence()});
  }
  return table;
}

Strings drift_summary(const Report& report) {
  size_t patches = 0;
  size_t patched = 0;
  size_t unread = 0;
  size_t local = 0;
  for (const Plan& plan : report.releases) {
    patches += plan.findings.size();
    patched += plan.findings.empty() ? 0U : 1U;
    unread += plan.errors.empty() ? 0U : 1U;
    local += plan.subject.is_local ? 1U : 0U;
  }
  if (report.releases.empty()) return {"There is no Helm release here."};
  const std::string of_all = count_of(report.releases.size(), "release") + ".";
  Strings lines = {patches > 0
                       ? count_of(patches, "patch", "patches") + " on " + std::to_string(patched) + " of " + of_all
                       : "No patch found on " + of_all};
  if (unread > 0) lines.front() += " " + count_of(unread, "release") + " could not be read.";
  if (local > 0) {
    lines.push_back("For " + count_of(local, "release") +
                    " this was worked out locally, without admission, validation and some of the server's defaults.");
  }
  if (patches > 0) {
    lines.emplace_back(
        "The next upgrade is taken to leave the chart as it is. To check a real one: "
        "`driftgate --plan -- helm upgrade RELEASE CHART`");
  }
  return lines;
}

}  // namespace driftgate
