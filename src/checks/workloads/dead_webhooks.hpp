#pragma once

#include "kube/client.hpp"
#include "model/sentence.hpp"

namespace driftgate::checks::workloads {

/// Where no pod can be tried, the Service of a webhook may still show that nothing would answer.
class DeadWebhooks {
 public:
  explicit DeadWebhooks(kube::ApiClient& api) : api_(api) {}

  /// Those that fail closed, and that a Service is to answer. None where they may not be listed.
  const std::vector<Json>& candidates();

  /// Why the webhook gets no answer; empty if it may get one, or its Service may not be read.
  Text why_dead(const Json& webhook);

 private:
  Text lack_of_service(const std::string& home, const std::string& name);

  kube::ApiClient& api_;
  std::optional<std::vector<Json>> candidates_;
  std::map<std::string, Text> lacks_;
};

}  // namespace driftgate::checks::workloads
