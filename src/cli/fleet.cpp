#include "cli/fleet.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

#include "base/encoding.hpp"
#include "base/log.hpp"
#include "model/rbac.hpp"

namespace driftgate {
namespace {

/// By name, so that the pods of one Job agree even if their lists differ.
bool is_in_shard(const FoundUpgrader& upgrader, const Options& options) {
  const auto hash = parse_integer(sha256_hex(upgrader.ref.identity()).substr(0, 8), 16);
  return *hash % options.shards == options.shard;
}

std::string account_of(const FoundUpgrader& upgrader) {
  const std::string name = text_at(pod_template(upgrader.cron_job()), {"spec", "serviceAccountName"});
  return user_of_account({.namespace_name = upgrader.ref.namespace_name, .name = name.empty() ? "default" : name});
}

/// Plans the releases of one run, on several threads.
class Fleet {
 public:
  Fleet(Session& session, const Options& options, const Deadline& whole_run, const ReleasePlanner& planner)
      : session_(session),
        options_(options),
        planning_(session.api().deadline()),
        whole_run_(whole_run),
        planner_(planner) {
    for (const FoundUpgrader& upgrader : session.upgraders()) {
      if (is_in_shard(upgrader, options)) ours_.push_back(&upgrader);
    }
    results_.resize(ours_.size());
  }

  /// Nothing for an upgrader that is not one of those to be gated.
  std::vector<std::optional<Plan>> plan() && {
    {
      std::vector<std::jthread> helpers;
      while (helpers.size() + 1 < std::min(options_.jobs, ours_.size())) {
        helpers.emplace_back(&Fleet::work, this, session_.api().sibling());
      }
      work(session_.api());
    }
    return std::move(results_);
  }

 private:
  void work(const ApiClient& connection) {
    for (size_t i = next_++; i < ours_.size(); i = next_++) {
      const ObjectRef& ref = ours_[i]->ref;
      try {
        results_[i] = plan_one(*ours_[i], connection, time_for(ours_.size() - i));
      } catch (const std::exception& error) {
        results_[i] = {.subject = {.namespace_name = ref.namespace_name},
                       .errors = {Error("cannot plan for " + ref.describe("") + ": " + Redactor().scrub(error.what()),
                                        "Run it again.")}};
      }
      const std::string count = "[" + std::to_string(++done_) + "/" + std::to_string(ours_.size()) + "] ";
      if (const auto& plan = results_[i]; plan && ours_.size() > 1) {
        log_progress(count + plan->subject.namespace_name + "/" + plan->subject.name + ": " + to_string(plan->verdict));
      }
    }
  }

  /// An even share of what is left, but at least a quarter of the whole. So a release that hangs leaves time for the
  /// others, and one that is slow still gets through.
  Deadline time_for(size_t waiting) const {
    const auto turns = static_cast<int64_t>((waiting + options_.jobs - 1) / options_.jobs);
    const std::chrono::milliseconds left = planning_.left();
    return Deadline(std::min(left, std::max(left / turns, options_.timeout / 4)));
  }

  std::optional<Plan> plan_one(FoundUpgrader upgrader, const ApiClient& connection, const Deadline& deadline) {
    const bool impersonates = options_.as_upgrader && !upgrader.listed.empty();
    ApiClient api = impersonates ? connection.acting_as(account_of(upgrader)) : connection;
    // Even with no time to plan, the upgrader is to be paused.
    api.set_deadline(whole_run_);
    if ((impersonates || ours_.size() > options_.jobs) && !read_again(api, upgrader)) return std::nullopt;
    api.set_deadline(deadline);

    Cluster cluster(api, session_.cluster());
    const bool had_time = planning_.left().count() > 0;
    Settings settings = settings_of(api, session_.request(), upgrader);
    if (!had_time) {
      settings.problem = Error("time ran out before this release's turn",
                               "Raise --timeout or --jobs, or divide the releases with --shard.");
    }
    return planner_(cluster, settings);
  }

  /// The list may be minutes old by now. False where the upgrader has gone, or its account may not be impersonated.
  static bool read_again(ApiClient& api, FoundUpgrader& upgrader) {
    const ObjectRef& ref = upgrader.ref;
    const ApiResponse response =
        api.send({.path = api_path(ref.api_version, "cronjobs", ref.namespace_name, ref.name)});
    if (contains(response.message, "cannot impersonate")) {
      log_warning(ref.describe("") + " is not gated: no right to act as " + api.connection().impersonated_user);
      return false;
    }
    if (response.ok()) upgrader.listed = to_text(response.body);
    return !response.not_found();
  }

  Session& session_;
  const Options& options_;
  Deadline planning_;
  Deadline whole_run_;
  const ReleasePlanner& planner_;
  std::vector<const FoundUpgrader*> ours_;
  std::vector<std::optional<Plan>> results_;
  std::atomic<size_t> next_ = 0;
  std::atomic<size_t> done_ = 0;
};

}  // namespace

std::vector<Plan> plan_each_release(Session& session, const Options& options, const Deadline& whole_run,
                                    const ReleasePlanner& planner) {
  std::vector<std::optional<Plan>> results = Fleet(session, options, whole_run, planner).plan();
  std::vector<Plan> plans;
  for (std::optional<Plan>& plan : results) {
    if (plan) plans.push_back(std::move(*plan));
  }
  if (plans.empty() && options.as_upgrader && options.shards == 1) {
    throw Error("no upgrader's account may be impersonated", "Grant that right, or leave out --as-upgrader.");
  }
  return plans;
}

}  // namespace driftgate
