#pragma once

#include "reconcile/world.hpp"

namespace driftgate::histories {

/// A reason to keep one release from being upgraded.
struct Harm {
  std::string rule;
  size_t about = 0;  ///< A version, or the value of a patch.
  size_t app = 0;
  Time installed_at;
  size_t revision = 0;

  auto operator<=>(const Harm&) const = default;
};
using Harms = std::set<Harm>;

enum class Act : uint8_t { kReconcile, kGuard, kLook, kAccept, kHold, kResume, kTakeOver };

/// One command of driftgate's, and what the oracle has noted of it.
struct Call {
  Act act = Act::kReconcile;
  std::optional<size_t> only;  ///< The App that --release names.
  Cache cache = Cache::kFresh;
  bool is_scheduled = false;
  std::optional<Harm> accepted;
  std::optional<std::chrono::minutes> accepted_for;

  bool covers(size_t app) const { return !only || *only == app; }

  bool is_disturbed = false;  ///< Something else happened before it ended.
  bool is_killed = false;
  bool has_rival = false;  ///< Another run stored its report first.
  Time launched_at;
  int launched = 0;             ///< On a count that orders all that happens.
  int planning = 0;             ///< When it first asked for a release; 0 until then.
  std::optional<Listed> index;  ///< The repository as of that moment.
  struct EditView {
    Harms lasting;  ///< What held at every one of its requests since then.
    Time installed_at;
    size_t revision = 0;
    int reads = 0;              ///< Of the release's object.
    bool was_clear = false;     ///< Nothing held at some moment since the last read, which was not the first.
    bool is_overtaken = false;  ///< As of the last read.
    bool has_stored = false;
  };
  std::map<size_t, EditView> sights;

  bool has_stored(size_t app) const { return sights.contains(app) && sights.at(app).has_stored; }
};

/// Knows what should hold from the World's plain data and from what people did, and never from driftgate's verdict or
/// state. Where commands overlap or die, their outcome is open, so it tells what must hold from what may.
class Oracle {
 public:
  explicit Oracle(const World& world) : world_(world), apps_(world.apps.size()) {}

  /// Without regard to acceptances and holds by hand.
  Harms dangers(size_t app, const Listed& index) const;
  bool may_be_held_by_hand() const;
  bool may_be_anothers_pause() const { return may_be_anothers_; }

  void launched(Call& call);
  void asks(Call& call, const Loopback::Request& request);
  void wrote_cron_job(const Call& call, const Json& before);
  void wrote_report(Call& call, size_t app);
  void ended(const Call& call, bool has_succeeded);

  /// By a person or a restore. `is_new_pause` is false where it ends a pause.
  void switch_was_set(bool is_new_pause);
  void state_was_replaced(size_t app);
  void cron_job_was_restored();
  void release_has_changed(size_t app);

  void require(bool is_true, const std::string& otherwise);

  Strings violations;
  std::map<std::string, int> seen;  ///< How often each case came up, to show that the histories reach it.

 private:
  struct Consent {
    Harm harm;
    Time until;
    std::optional<size_t> sure_for;  ///< The target for which it is known to be stored.
  };
  struct Notes {
    bool hold_in_state = false;
    bool hold_on_cron_job = false;
    bool may_be_held = false;
    bool was_ever_held = false;
    int last_resume = 0;  ///< When one last asked anything.
    std::vector<Consent> consents;
    std::map<size_t, std::optional<Time>> withheld;  ///< The versions, and since when each may be known as missing.
    int newest_report = 0;                           ///< When its writer was launched.
    int reported_at = 0;
    bool has_killed_run = false;
  };

  Harm harm(const std::string& rule, size_t about, size_t app) const;
  Harms must_hold(size_t app, const Listed& index) const;
  bool is_surely_clear(const Listed& index) const;
  bool is_overtaken(const Call& call, size_t app) const;
  void begins_planning(Call& call);
  void check_resume(const Call& call);
  void check_end_of_run(const Call& call);

  const World& world_;
  std::vector<Notes> apps_;
  int clock_ = 0;
  int persons_pause_ = 0;  ///< When the pause that stands was made by a person; 0 where it was not, or is handed over.
  bool may_be_anothers_ = false;
  int last_lifted_ = 0;
  int last_restore_ = 0;  ///< Of the CronJob.
};

}  // namespace driftgate::histories
