#include "predict/needs.hpp"

namespace driftgate::predict {
namespace {

Denial shortfall(const Need& need, const Rights& rights) {
  Denial denial{.object = need.object, .verb = need.verb, .missing = need.accesses};
  std::erase_if(denial.missing, [&](const RbacAccess& access) { return rights.allows(access); });
  if (denial.missing.empty() && !need.written.is_null()) {
    denial.missing = rights.escalation(need.written, need.accesses.front().name);
    denial.escalates = !denial.missing.empty();
  }
  return denial;
}

class NeedsTracer {
 public:
  NeedsTracer(const Rights& at_start, bool denied_removal_fails)
      : at_start_(at_start), rights_(at_start), denied_removal_fails_(denied_removal_fails) {}

  void take(const Need& need) {
    std::optional<Denial> denial = judge_need(need);
    if (denial) record(need, *denial);
    // Other denials end the upgrade. Going on as if they did not shows the causes without their consequences.
    if (!need.leaves || (denial && need.is_removal)) return;
    changes_.push_back({&need, rights_});
    rights_.put(need.object, *need.leaves);
  }

  NeedsOutcome outcome() && { return std::move(outcome_); }

 private:
  struct GrantChange {
    const Need* need;
    Rights before;
  };

  std::optional<Denial> judge_need(const Need& need) {
    Denial denial = shortfall(need, rights_);
    const std::vector<RbacAccess> missing_at_start = shortfall(need, at_start_).missing;
    const bool knows_all = rights_.knows(need.object.namespace_name);
    if (need.answer == Need::Answer::kDenied) {
      if (denial.missing.empty() && !missing_at_start.empty()) return std::nullopt;
      if (may_be_granted(denial) || (!knows_all && denial.missing != missing_at_start)) return doubt(need);
      if (!knows_all || denial.missing.empty()) {
        denial.escalates = need.denied.empty();
        denial.missing = need.denied;
      }
      return denial;
    }
    // Where the server allows what the known rules never did, the right comes from elsewhere, and stays.
    if (denial.missing.empty() || (need.answer == Need::Answer::kAllowed && !missing_at_start.empty()))
      return std::nullopt;
    if (!knows_all || may_be_granted(denial)) return doubt(need);
    denial.proven = !rights_.has_other_authorizer();
    for (const GrantChange& change : changes_) {
      if (need.answer == Need::Answer::kAllowed && shortfall(need, change.before).missing.empty()) {
        denial.revoked_by = change.need->object;
      }
    }
    return denial;
  }

  bool may_be_granted(const Denial& denial) const {
    return !denial.missing.empty() && std::ranges::all_of(denial.missing, [&](const RbacAccess& access) {
      return std::ranges::any_of(
          changes_, [&](const GrantChange& change) { return rights_.may_grant_unseen(*change.need->leaves, access); });
    });
  }

  std::nullopt_t doubt(const Need& need) {
    const auto same = [&](const ObjectRef& ref) { return ref.identity() == need.object.identity(); };
    if (std::ranges::none_of(outcome_.doubtful, same)) outcome_.doubtful.push_back(need.object);
    return std::nullopt;
  }

  void record(const Need& need, Denial denial) {
    // Either Helm passes over an object that it may not even read.
    const bool unreadable = std::ranges::count(denial.missing, "get", &RbacAccess::verb) > 0;
    denial.fails_upgrade = !need.is_removal || (denied_removal_fails_ && !unreadable);
    for (Denial& earlier : outcome_.denials) {
      if (earlier.object.identity() != denial.object.identity()) continue;
      if (earlier.escalates || denial.escalates) return;
      for (const RbacAccess& access : denial.missing) {
        if (std::ranges::count(earlier.missing, access) == 0) earlier.missing.push_back(access);
      }
      return;
    }
    outcome_.denials.push_back(std::move(denial));
  }

  const Rights& at_start_;
  Rights rights_;
  bool denied_removal_fails_;
  std::vector<GrantChange> changes_;
  NeedsOutcome outcome_;
};

}  // namespace

NeedsOutcome trace_needs(const std::vector<Need>& needs, const Rights& at_start, bool denied_removal_fails) {
  NeedsTracer tracer(at_start, denied_removal_fails);
  for (const Need& need : needs) tracer.take(need);
  return std::move(tracer).outcome();
}

}  // namespace driftgate::predict
