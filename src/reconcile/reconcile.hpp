#pragma once

#include "plan/session.hpp"
#include "reconcile/publish.hpp"

namespace driftgate::reconcile {

struct Reconciled {
  Report report;
  bool is_whole = false;  ///< Every release has a verdict, and all that follows from it was carried out.
};

/// Plans each release, makes its switch match, stores the report, and announces what is news.
Reconciled reconcile(const plan::Scope& scope, const Audience& audience, const Deadline& whole_run);

// A person's decisions about the releases of the session's only upgrader. Each is signed with the caller's name and
// `reason`.

/// Is told each line of the answer as soon as it is true.
using Say = std::function<void(const std::string&)>;
/// Unset for no limit.
using HowLong = std::optional<std::chrono::milliseconds>;

/// Lets the upgrade go ahead despite these findings. Accepts none where one is not known.
void accept_findings(plan::Session& session, const Strings& ids, const std::string& reason, HowLong how_long,
                     const Say& say);
/// Withdraws none where one is not accepted.
void withdraw_acceptances(plan::Session& session, const Strings& ids, const std::string& reason, const Say& say);
void hold_by_hand(plan::Session& session, const std::string& reason, HowLong how_long, const Say& say);
void lift_hold(plan::Session& session, const std::string& reason, const Say& say);
/// Makes another's pause driftgate's, for `reconcile` to lift once nothing holds.
void take_over_pause(plan::Session& session, const std::string& reason, const Say& say);

}  // namespace driftgate::reconcile
