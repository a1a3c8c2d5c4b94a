#include "cli/fleet.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

#include "base/encoding.hpp"
#include "base/log.hpp"

namespace driftgate {
namespace {

/// By name, so that the pods of one Job agree even if their lists differ.
bool is_in_shard(const Json& cron_job, const Options& options) {
  const auto hash = parse_integer(sha256_hex(reference_to(cron_job).identity()).substr(0, 8), 16);
  return *hash % options.shards == options.shard;
}

std::string account_of(const Json& cron_job) {
  const std::string name = text_at(pod_template(cron_job), {"spec", "serviceAccountName"});
  return "system:serviceaccount:" + reference_to(cron_job).namespace_name + ":" + (name.empty() ? "default" : name);
}

/// Nothing for an upgrader whose account may not be impersonated: it is not one of those to be gated.
std::optional<Plan> plan_one(Session& session, const Options& options, const FoundUpgrader& upgrader, ApiClient& shared,
                             const ReleasePlanner& planner) {
  const ObjectRef ref = reference_to(upgrader.cron_job);
  try {
    std::optional<ApiClient> own;
    if (options.as_upgrader && !upgrader.cron_job.is_null()) {
      own = session.api().sibling(account_of(upgrader.cron_job));
      if (contains(own->send({.path = "/version"}).message, "cannot impersonate")) {
        log_warning(ref.describe("") + " is not gated: no right to act as " + account_of(upgrader.cron_job));
        return std::nullopt;
      }
    }
    ApiClient& api = own ? *own : shared;
    api.set_deadline(session.api().deadline());
    Cluster cluster(api, session.cluster());
    return planner(cluster, settings_of(api, session.request(), upgrader));
  } catch (const std::exception& error) {
    return Plan{.subject = {.namespace_name = ref.namespace_name},
                .errors = {Error("cannot plan for " + ref.describe("") + ": " + Redactor().scrub(error.what()),
                                 "Run it again.")}};
  }
}

}  // namespace

std::vector<Plan> plan_each_release(Session& session, const Options& options, const ReleasePlanner& planner) {
  std::vector<const FoundUpgrader*> ours;
  for (const FoundUpgrader& upgrader : session.upgraders()) {
    if (is_in_shard(upgrader.cron_job, options)) ours.push_back(&upgrader);
  }
  std::vector<std::optional<Plan>> results(ours.size());
  std::atomic<size_t> next = 0;
  std::atomic<size_t> done = 0;
  const auto work = [&](ApiClient api) {
    for (size_t i = next++; i < ours.size(); i = next++) {
      const auto& plan = results[i] = plan_one(session, options, *ours[i], api, planner);
      const std::string count = "[" + std::to_string(++done) + "/" + std::to_string(ours.size()) + "] ";
      if (plan && ours.size() > 1) {
        log_progress(count + plan->subject.namespace_name + "/" + plan->subject.name + ": " + to_string(plan->verdict));
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    while (helpers.size() + 1 < std::min(options.jobs, ours.size()))
      helpers.emplace_back(work, session.api().sibling());
    work(session.api());
  }

  std::vector<Plan> plans;
  for (std::optional<Plan>& plan : results) {
    if (plan) plans.push_back(std::move(*plan));
  }
  if (plans.empty() && !ours.empty() && options.shards == 1) {
    throw Error("no upgrader's account may be impersonated", "Grant that right, or leave out --as-upgrader.");
  }
  return plans;
}

}  // namespace driftgate
