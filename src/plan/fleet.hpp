#pragma once

#include <atomic>

#include "plan/session.hpp"

namespace driftgate {

/// The last argument is how many releases, this one included, each thread has yet to do.
using ReleasePlanner = std::function<Plan(Cluster&, const Settings&, int64_t)>;

/// The releases of the session's shard.
class Fleet {
 public:
  Fleet(Session& session, const Scope& scope, const Deadline& whole_run);

  /// Plans a few at a time, each within its share of the session's time, and puts them in the report in the order of
  /// the upgraders. What goes wrong for one release is an error in its plan.
  void plan(const ReleasePlanner& planner, Report& report);

  /// For another thread, when plan() does not end: visits each upgrader that it has not dealt with.
  void for_unfinished(const std::function<void(ApiClient&, const Upgrader&)>& visit) const;

 private:
  struct Member {
    const Listing* upgrader = nullptr;
    std::optional<Plan> plan;  ///< Unset where it is not gated.
    std::atomic<bool> finished = false;
  };

  void work(const ApiClient& connection, const ReleasePlanner& planner);
  ApiClient client_for(const Listing& upgrader, const ApiClient& connection) const;
  std::optional<Plan> plan_one(Listing upgrader, ApiClient api, int64_t turns, const ReleasePlanner& planner) const;

  Session& session_;
  const Scope& scope_;
  Deadline planning_;
  Deadline whole_run_;
  std::vector<Member> members_;
  std::atomic<size_t> next_ = 0;
  std::atomic<size_t> done_ = 0;
};

}  // namespace driftgate
