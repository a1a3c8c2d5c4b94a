#pragma once

#include <string>

#include "model/plan.hpp"

namespace driftgate {

/// What a webhook is told, as docs/alerts.md describes it. Its size is bounded, and it has no value of a patch and
/// no remedy, since a remedy may repeat one.
Json notice_json(const Plan& plan, const Occasion& occasion, Time now);

/// A notice as a message for Slack's incoming webhooks.
Json slack_message(const Json& notice);

}  // namespace driftgate
