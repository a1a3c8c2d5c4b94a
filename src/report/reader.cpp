#include "redact/urls.hpp"
#include "report/forms.hpp"

namespace driftgate {

Report for_person(Report report) {
  for (Plan& plan : report.releases) {
    for (auto& finding : plan.findings) finding.reveal();
    for (auto& skipped : plan.skipped) skipped.reveal();
    for (auto& error : plan.errors) error.reveal();
    Subject& subject = plan.subject;
    const Upgrade& upgrade = subject.upgrade;
    for (const auto& [name, place] : {std::pair("repo", upgrade.repository), {"chart", subject.chart_argument()}}) {
      if (!place.empty() && subject.settings.contains(name) && contains(subject.settings[name].value, kRedacted))
        subject.settings[name].value = with_urls_redacted(place, Reader::kPerson);
    }
    if (!plan.changes) continue;
    for (Change& change : *plan.changes) change.diff = change.diff_for_person;
  }
  return report;
}

}  // namespace driftgate
