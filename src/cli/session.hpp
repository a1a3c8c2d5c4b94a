#pragma once

#include <vector>

#include "cli/options.hpp"
#include "model/plan.hpp"
#include "model/policy.hpp"
#include "observe/cluster.hpp"
#include "observe/upgraders.hpp"

namespace driftgate {

/// Signed in, with the releases that the options mean. The constructor throws where there are none.
class Session {
 public:
  Session(const Options& options, const Deadline& deadline);

  ApiClient& api() { return api_; }
  Cluster& cluster() { return cluster_; }
  const Request& request() const { return request_; }
  const std::vector<FoundUpgrader>& upgraders() const { return upgraders_; }
  const std::vector<Settings>& releases();
  /// Throws where the options mean several, or one whose name is unknown.
  const Settings& only_release();

  Plan plan(const Settings& settings, const Policy& policy);

 private:
  ApiClient api_;
  Cluster cluster_;
  Request request_;
  std::vector<FoundUpgrader> upgraders_;
  std::vector<Settings> releases_;
};

Policy load_policy(const Options& options);

int exit_code(Verdict verdict);

}  // namespace driftgate
