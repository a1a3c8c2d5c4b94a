#pragma once

#include "model/plan.hpp"

namespace driftgate {

struct TextStyle {
  bool colour = false;
  bool diff = false;
  bool verbose = false;  ///< Every finding, with its values, and where each setting came from.
};

/// A report has no free text, since many may read it. This one has, for a run that is a person's.
Report for_person(Report report);

std::string report_text(const Report& report, const TextStyle& style);

/// GitHub's Markdown, for a ticket or a pull request. The values of patches are there only on request.
std::string report_markdown(const Report& report, bool with_values);

/// One page with no script and nothing to fetch. It has the redacted values of patches.
std::string report_html(const Report& report);

/// Prometheus's text format; docs/alerts.md lists the metrics.
std::string report_metrics(const Report& report, const Rules& rules);

/// What a webhook is told, as docs/alerts.md describes it. Its size is bounded, and it has no value of a patch and
/// no remedy, since a remedy may repeat one.
Json notice_json(const Plan& plan, const Notification& notification, Time now);

/// A notice as a message for Slack's incoming webhooks.
Json slack_message(const Json& notice);

}  // namespace driftgate
