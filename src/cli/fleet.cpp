#include "cli/fleet.hpp"

#include <algorithm>
#include <thread>

#include "base/encoding.hpp"
#include "base/log.hpp"
#include "gate/switch.hpp"
#include "judge/switch.hpp"
#include "model/rbac.hpp"

namespace driftgate {
namespace {

constexpr std::chrono::seconds kLongestLastResort{5};

/// By name, so that the pods of one Job agree even if their lists differ.
bool is_in_shard(const FoundUpgrader& upgrader, const Options& options) {
  const auto hash = parse_integer(sha256_hex(upgrader.ref.identity()).substr(0, 8), 16);
  return *hash % options.shards == options.shard;
}

std::string account_of(const FoundUpgrader& upgrader) {
  const std::string name = text_at(pod_template(upgrader.cron_job()), {"spec", "serviceAccountName"});
  return user_of_account({.namespace_name = upgrader.ref.namespace_name, .name = name.empty() ? "default" : name});
}

/// The list may be minutes old by now. Says why not, where the upgrader cannot be gated.
std::string read_again(ApiClient& api, FoundUpgrader& upgrader) {
  const ObjectRef& ref = upgrader.ref;
  const ApiResponse response = api.send({.path = api_path(ref.api_version, "cronjobs", ref.namespace_name, ref.name)});
  if (contains(response.message, "cannot impersonate"))
    return "no right to act as " + api.connection().impersonated_user;
  if (response.ok()) upgrader.listed = to_text(response.body);
  return response.not_found() ? "it is gone" : "";
}

Plan failed_plan(const FoundUpgrader& upgrader, const Error& error) {
  return {.subject = {.namespace_name = upgrader.ref.namespace_name}, .errors = {error}};
}

}  // namespace

Fleet::Fleet(Session& session, const Options& options, const Deadline& whole_run)
    : session_(session), options_(options), planning_(session.api().deadline()), whole_run_(whole_run) {
  const auto is_ours = [&](const FoundUpgrader& upgrader) { return is_in_shard(upgrader, options); };
  members_ = std::vector<Member>(static_cast<size_t>(std::ranges::count_if(session.upgraders(), is_ours)));
  auto member = members_.begin();
  for (const FoundUpgrader& upgrader : session.upgraders()) {
    if (is_ours(upgrader)) (member++)->upgrader = &upgrader;
  }
}

void Fleet::plan(const ReleasePlanner& planner, Report& report) {
  {
    std::vector<std::jthread> helpers;
    while (helpers.size() + 1 < std::min(options_.jobs, members_.size())) {
      helpers.emplace_back([&] { work(session_.api().sibling(), planner); });
    }
    work(session_.api(), planner);
  }
  for (Member& member : members_) {
    if (member.plan) {
      report.releases.push_back(std::move(*member.plan));
    } else {
      report.not_gated.push_back(member.upgrader->name());
    }
  }
  if (report.releases.empty() && options_.as_upgrader && options_.shards == 1) {
    throw Error("no upgrader's account may be impersonated", "Grant that right, or leave out --as-upgrader.");
  }
}

void Fleet::work(const ApiClient& connection, const ReleasePlanner& planner) {
  for (size_t i = next_++; i < members_.size(); i = next_++) {
    Member& member = members_[i];
    const FoundUpgrader& upgrader = *member.upgrader;
    const auto turns = static_cast<int64_t>((members_.size() - i + options_.jobs - 1) / options_.jobs);
    try {
      member.plan = plan_one(upgrader, client_for(upgrader, connection), turns, planner);
    } catch (const std::exception& error) {
      member.plan = failed_plan(
          upgrader, Error("cannot plan for " + upgrader.ref.describe("") + ": " + Redactor().scrub(error.what()),
                          "Run it again."));
    }
    member.finished = true;
    const std::string count = "[" + std::to_string(++done_) + "/" + std::to_string(members_.size()) + "] ";
    if (const auto& plan = member.plan; plan && members_.size() > 1) {
      log_progress(count + plan->subject.namespace_name + "/" + plan->subject.name + ": " + to_string(plan->verdict));
    }
  }
}

ApiClient Fleet::client_for(const FoundUpgrader& upgrader, const ApiClient& connection) const {
  return options_.as_upgrader && !upgrader.listed.empty() ? connection.acting_as(account_of(upgrader)) : connection;
}

std::optional<Plan> Fleet::plan_one(FoundUpgrader upgrader, ApiClient api, int64_t turns,
                                    const ReleasePlanner& planner) const {
  // An even share of what is left, but at least a quarter of the whole. So a release that hangs leaves time for the
  // others, and one that is slow still gets through.
  const std::chrono::milliseconds left = planning_.left();
  const Deadline share(std::min(left, std::max(left / turns, options_.timeout / 4)));

  // Even with no time to plan, the upgrader is to be paused.
  api.set_deadline(whole_run_);
  std::string obstacle = upgrader.is_missing() ? "it does not exist" : "";
  if (!upgrader.listed.empty() && (options_.as_upgrader || members_.size() > options_.jobs)) {
    obstacle = read_again(api, upgrader);
  }
  if (!obstacle.empty()) {
    const std::string complaint = upgrader.ref.describe("") + " is not gated: " + obstacle;
    if (is_listed(upgrader.name(), session_.request().expected)) {
      return failed_plan(
          upgrader,
          Error(complaint, "If it has changed, correct --expect and the rights: with the chart, by `helm upgrade`."));
    }
    log_warning(complaint);
    return std::nullopt;
  }

  api.set_deadline(share);
  Cluster cluster(api, session_.cluster());
  Settings settings = settings_of(api, session_.request(), upgrader);
  if (left.count() == 0) {
    settings.problem = Error("time ran out before this release's turn",
                             "Raise --timeout or --jobs, or divide the releases with --shard.");
  }
  return planner(cluster, settings, turns);
}

void Fleet::pause_unfinished() const {
  ApiClient connection = session_.api().sibling();
  connection.set_deadline(Deadline(kLongestLastResort));
  for (const Member& member : members_) {
    if (member.finished || member.upgrader->listed.empty()) continue;
    try {
      FoundUpgrader upgrader = *member.upgrader;
      ApiClient api = client_for(upgrader, connection);
      if (!read_again(api, upgrader).empty()) continue;
      Plan plan = failed_plan(upgrader, Error("the run did not end in time"));
      Upgrader& found = plan.subject.upgrader.emplace(read_upgrader(upgrader.cron_job()));
      found.running_job = find_running_job(api, upgrader.cron_job());
      set_switch(api, found, decide_gate(plan, OnUnknown::kHold), plan.verdict);
    } catch (const Error& error) {
      log_error(error.sentence());
    }
  }
}

}  // namespace driftgate
