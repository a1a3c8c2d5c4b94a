#include "report/builders.hpp"
#include "report/wording.hpp"

namespace driftgate::report::doc {
namespace {

/// "6Gi -> 8Gi". It names only values that are short and cannot be secret.
std::string brief_change(const Finding& finding) {
  constexpr size_t kLongestValue = 40;
  const PatchFacts& patch = *finding.patch;
  if (finding.path.empty()) return "deleted";
  if (patch.live.is_null()) return "removed";
  const auto is_brief = [&](const Json& value) {
    return !value.is_structured() && patch.position.is_typed(value) && plain_text(value).size() <= kLongestValue &&
           value != redact::kRedacted;
  };
  if (patch.shipped.is_null()) return "added" + (is_brief(patch.live) ? ": " + plain_text(patch.live) : "");
  return is_brief(patch.shipped) && is_brief(patch.live) ? plain_text(patch.shipped) + " -> " + plain_text(patch.live)
                                                         : "changed";
}

std::string fate_in_a_word(const Finding& finding) {
  if (finding.rule.fails_upgrade) return "fails";
  return finding.rule.action == Action::kHold ? "undoes it" : "keeps it";
}

Table drift_table(const Report& report) {
  Table table{"", {"release", "object", "field", "change", "by", "when", "next upgrade"}, {}, true};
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
  Table table{"", {"release", "not read, because"}, {}, true};
  for (const Plan& plan : report.releases) {
    for (const Error& error : plan.errors) table.rows.push_back({release_name(plan.subject), error.sentence()});
  }
  return table;
}

/// "3 patches on 2 of 40 releases.", and how that was worked out.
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

void add_release(const Plan& plan, const Extras& extras, Article& article) {
  const std::string heading = article.sections.emplace_back(release_and_versions(plan.subject));
  Blocks& blocks = article.blocks;
  blocks.push_back({kVerbose, Paragraph{heading + ": " + count_of(plan.findings.size(), "patch", "patches")}});
  for (const Finding& finding : plan.findings) {
    blocks.push_back({kVerbose, Gap{}});
    blocks.push_back({kVerbose, finding_card(finding, plan.subject, extras)});
    const Card patch{.title = finding.object->describe(plan.subject.namespace_name) + " " + finding.path,
                     .body = Blocks{Block{kPage, Paragraph{finding.detail}}} + values_of(finding, extras, kPage)};
    blocks.push_back({kPage, patch, heading});
  }
  for (const std::string& note : plan.notes) blocks.push_back({kVerbose | kPage, Paragraph{note}, heading});
  for (const Skipped& skipped : plan.skipped) blocks.push_back({kVerbose, skipped_line(skipped)});
  blocks.push_back({kVerbose, Gap{}});
}

}  // namespace

Document drift_document(const Report& report, const Extras& extras) {
  Article article;
  Blocks& blocks = article.blocks;
  blocks.push_back({kBackground, Headline{.tone = tone_of(report.verdict()), .title = "Patches on Helm releases"}});
  for (const Table& table : {drift_table(report), unread_table(report)}) {
    if (!table.rows.empty()) append(blocks, Blocks{Block{kEssential, table}, Block{kTerminal, Gap{}}});
  }
  Strings untouched;
  for (const Plan& plan : report.releases) {
    add_release(plan, extras, article);
    if (plan.findings.empty() && plan.errors.empty()) untouched.push_back(release_name(plan.subject));
  }
  if (!untouched.empty())
    blocks.push_back({kPage, Paragraph{join(untouched, ", ")}, article.sections.emplace_back("No patch")});
  for (const std::string& line : drift_summary(report)) blocks.push_back({kEssential, Advice{"", {line}}});
  blocks.push_back({kPage, Paragraph{"Checked at " + format_time(report.generated_at), Paragraph::Style::kAside}});
  return {"Patches", {std::move(article)}};
}

}  // namespace driftgate::report::doc
