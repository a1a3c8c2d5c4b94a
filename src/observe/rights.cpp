#include "observe/rights.hpp"

#include <algorithm>

#include "observe/account.hpp"
#include "observe/agenda.hpp"

namespace driftgate {
namespace {

bool was_denied_to_caller(const ReleaseObject& object) { return object.upgrade && !object.upgrade->denial.empty(); }

bool upgrade_changes_grants(const Snapshot& snapshot) {
  return std::ranges::any_of(
      snapshot.objects, [](const ReleaseObject& object) { return changes_grants(object.live, object.expected()); });
}

void take_rbac_denial(const std::string& message, Need& need) {
  need.answer = Need::Answer::kDenied;
  for (const RbacAccess& access : need.accesses) {
    if (contains(message, "\" cannot " + access.verb + " ")) need.denied.push_back(access);
  }
}

/// The server cannot check a binding against a role that it does not have yet.
Need::Answer answer_short_of_success(const Need& need) {
  return need.written.contains("roleRef") ? Need::Answer::kOpen : Need::Answer::kAllowed;
}

class RightsObserver {
 public:
  RightsObserver(Cluster& cluster, const Json& cron_job, Snapshot& snapshot)
      : cluster_(cluster), snapshot_(snapshot), agenda_(agenda_of(cluster, cron_job, snapshot)) {
    if (!cron_job.is_null()) identity_ = identity_of_upgrader(cron_job, snapshot.objects);
  }

  void run() {
    snapshot_.preflight.upgrader_account = identity_.account;
    if (knows_upgrader()) take_failed_read();
    if (agenda_.needs.empty()) return;
    if (!identity_.doubt.empty()) snapshot_.skipped.push_back({"the upgrader's rights", identity_.doubt});
    NeedsOutcome outcome;
    // With no account to go by, the caller is the one who would upgrade.
    if (knows_upgrader() || std::ranges::any_of(snapshot_.objects, was_denied_to_caller)) {
      probe_.emplace(cluster_.api(), caller(), knows_upgrader() ? user_of_account(identity_.account) : caller());
      outcome = trace();
    }
    settle_callers_denials(outcome);
    if (knows_upgrader()) keep(std::move(outcome));
    if (snapshot_.subject.upgrader) find_own_loss();
  }

 private:
  bool knows_upgrader() const { return !identity_.account.name.empty(); }
  std::string name_of(const ObjectRef& ref) const { return ref.describe(snapshot_.subject.namespace_name); }

  const std::string& caller() {
    if (caller_.empty()) caller_ = caller_of(cluster_.api());
    return caller_;
  }

  /// Run as the upgrader, Helm's own dry-run stops at the first new object that it may not read.
  void take_failed_read() {
    const auto take = [&](const std::string& text) {
      const auto object = between(text, "could not get information about the resource ", ": ");
      if (!object || !contains(text, "\"" + user_of_account(identity_.account) + "\" cannot get ")) return false;
      const RbacAccess access{"get", between(text, " in API group \"", "\"").value_or(""),
                              between(text, " cannot get resource \"", "\"").value_or(""),
                              between(text, " in the namespace \"", "\"").value_or(""),
                              between(*object, "\"", "\"").value_or("")};
      // Helm does not name the version, and a finding's id does not depend on it.
      const ObjectRef ref{access.group.empty() ? "v1" : access.group + "/v1", object->substr(0, object->find(' ')),
                          access.namespace_name, access.name};
      snapshot_.preflight.denials.push_back({.object = ref, .verb = "get", .missing = {access}});
      return true;
    };
    if (snapshot_.render_refusal && take(snapshot_.render_refusal->reason)) snapshot_.render_refusal.reset();
    for (const Error& error : snapshot_.errors) take(error.cause());
  }

  std::set<std::string> namespaces_concerned() const {
    std::set<std::string> namespaces = {snapshot_.subject.namespace_name};
    for (const ReleaseObject& object : snapshot_.objects) namespaces.insert(object.ref.namespace_name);
    if (snapshot_.subject.upgrader) namespaces.insert(snapshot_.subject.upgrader->ref.namespace_name);
    return namespaces;
  }

  NeedsOutcome trace() {
    if (!probe_->can_ask()) {
      snapshot_.skipped.push_back({"the upgrader's rights", "no right to impersonate " + name_of(identity_.account) +
                                                                " or to create SubjectAccessReviews"});
      return {};
    }
    // For another user, one review of the rules saves a question for each object.
    rights_ = upgrade_changes_grants(snapshot_) || !probe_->is_caller()
                  ? probe_->all_rights(snapshot_, namespaces_concerned())
                  : probe_->rights_from_release(snapshot_);
    if (probe_->is_caller()) {
      answer_from_predictions();
    } else if (probe_->as_user() != nullptr) {
      answer_by_dry_runs();
    }
    answer_by_reviews();
    return trace_needs(agenda_.needs, *rights_, snapshot_.subject.upgrade.helm_major >= 4);
  }

  void answer_from_predictions() {
    for (const auto& [place, write] : agenda_.writes) {
      Need& need = agenda_.needs[place];
      const std::optional<Prediction>& prediction = snapshot_.objects[write.object].upgrade;
      if (!prediction) continue;
      need.answer = prediction->is_local ? answer_short_of_success(need) : Need::Answer::kAllowed;
      if (!prediction->denial.empty()) take_rbac_denial(prediction->denial, need);
    }
  }

  void answer_by_dry_runs() {
    std::vector<ApiRequest> requests;
    std::vector<Need*> askers;
    for (const auto& [place, write] : agenda_.writes) {
      Need& need = agenda_.needs[place];
      const auto is_allowed = [&](const RbacAccess& access) { return rights_->allows(access); };
      if (need.written.is_null() && std::ranges::all_of(need.accesses, is_allowed)) {
        need.answer = Need::Answer::kAllowed;
      } else {
        requests.push_back(write.dry_run);
        askers.push_back(&need);
      }
    }
    auto asker = askers.begin();
    for (const ApiResponse& response : probe_->as_user()->send_all(requests)) {
      Need& need = **asker++;
      // Authorization comes first, so any other objection shows that it was passed.
      if (response.ok() || response.status == 409) {
        need.answer = Need::Answer::kAllowed;
      } else if (response.lacks_right()) {
        take_rbac_denial(response.message, need);
      } else if (response.status == 400 || response.status == 403 || response.status == 404 || response.status == 422) {
        need.answer = answer_short_of_success(need);
      }
    }
  }

  /// For what has no dry-run. RBAC only adds, so what the known rules allow needs no question.
  void answer_by_reviews() {
    std::vector<RbacAccess> asked;
    std::vector<Need*> askers;
    for (size_t place = 0; place < agenda_.needs.size(); ++place) {
      Need& need = agenda_.needs[place];
      // A dry-run names only the first right that it lacks.
      const bool may_lack_more = !need.denied.empty() && need.accesses.size() > 1;
      if (agenda_.writes.contains(place) && probe_->as_user() != nullptr && !may_lack_more) continue;
      need.denied.clear();
      need.answer = need.written.is_null() ? Need::Answer::kAllowed : Need::Answer::kOpen;
      // The caller has read all these to get this far.
      if (probe_->is_caller() && is_one_of(need.verb, {"get", "list"})) continue;
      for (const RbacAccess& access : need.accesses) {
        if (rights_->allows(access)) continue;
        asked.push_back(access);
        askers.push_back(&need);
      }
    }
    const std::vector<std::optional<bool>> answers = probe_->may(asked);
    for (size_t i = 0; i < answers.size(); ++i) {
      if (answers[i] == false) askers[i]->denied.push_back(asked[i]);
      if (answers[i] != true)
        askers[i]->answer = askers[i]->denied.empty() ? Need::Answer::kOpen : Need::Answer::kDenied;
    }
  }

  void settle_callers_denials(const NeedsOutcome& outcome) {
    for (ReleaseObject& object : snapshot_.objects) {
      if (!was_denied_to_caller(object) || object.hook) continue;
      const bool stands = std::ranges::any_of(
          outcome.denials, [&](const Denial& denial) { return denial.object.identity() == object.ref.identity(); });
      if (!probe_->is_caller() || (stands && !knows_upgrader())) {
        snapshot_.errors.push_back(ApiResponse{.status = 403, .message = object.upgrade->denial}.error(
            "dry-run the upgrade of " + name_of(object.ref)));
        object.upgrade.reset();
      } else {
        snapshot_.skipped.push_back({"the server's validation of " + name_of(object.ref),
                                     stands ? "the upgrader may not write it"
                                            : "a dry-run cannot use the rights that this upgrade grants first"});
      }
    }
  }

  void keep(NeedsOutcome outcome) {
    for (Denial& denial : outcome.denials) {
      for (ReleaseObject& object : snapshot_.objects) {
        const bool stays = is_removed(object) && denial.proven && object.ref.identity() == denial.object.identity();
        if (stays) object.upgrade->after = object.live;
      }
      snapshot_.preflight.denials.push_back(std::move(denial));
    }
    Strings names;
    for (const ObjectRef& ref : outcome.doubtful) names.push_back(name_of(ref));
    if (names.empty()) return;
    snapshot_.skipped.push_back({"the upgrader's rights over " + join_some(names, 5),
                                 probe_->as_user() == nullptr
                                     ? "that takes the right to impersonate " + name_of(identity_.account)
                                     : "they depend on roles or bindings that could not be followed"});
  }

  static bool is_removed(const ReleaseObject& object) {
    return object.upgrade && !object.live.is_null() && object.upgrade->after.is_null();
  }

  /// What `reconcile` asks of the server on every run.
  std::vector<RbacAccess> own_accesses() {
    const ObjectRef& upgrader = snapshot_.subject.upgrader->ref;
    const ObjectRef state{"v1", "ConfigMap", snapshot_.subject.namespace_name,
                          state_config_map_name(snapshot_.subject.name)};
    std::vector<RbacAccess> accesses = {access_to(cluster_, next_record(snapshot_), "list"),
                                        access_to(cluster_, upgrader, "list"),
                                        access_to(cluster_, upgrader, "patch"),
                                        {"list", "batch", "jobs", upgrader.namespace_name}};
    for (const char* verb : {"get", "create", "patch"}) accesses.push_back(access_to(cluster_, state, verb));
    for (const ReleaseObject& object : snapshot_.objects) {
      if (object.hook || object.target.is_null() || !cluster_.serves(object.ref)) continue;
      for (const char* verb : {"get", "patch"}) {
        const RbacAccess access = access_to(cluster_, object.ref, verb);
        if (std::ranges::count(accesses, access) == 0) accesses.push_back(access);
      }
    }
    return accesses;
  }

  void find_own_loss() {
    const auto removes_an_account = [](const ReleaseObject& object) {
      return object.ref.is("", "ServiceAccount") && is_removed(object);
    };
    const bool changes = upgrade_changes_grants(snapshot_);
    if (!changes && std::ranges::none_of(snapshot_.objects, removes_an_account)) return;
    // Where a person plans, driftgate itself is taken to run as it does by default.
    OwnAccessLoss loss{.account =
                           account_of_user(caller()).name.empty() ? identity_.account : account_of_user(caller())};
    if (loss.account.name.empty()) return;
    loss.deletes_account = std::ranges::any_of(snapshot_.objects, [&](const ReleaseObject& object) {
      return removes_an_account(object) && object.ref.identity() == loss.account.identity();
    });
    if (changes && !loss.deletes_account) find_lost_rights(loss);
    if (loss.deletes_account || !loss.rights.empty()) snapshot_.preflight.own_loss = std::move(loss);
  }

  void find_lost_rights(OwnAccessLoss& loss) {
    const std::string user = user_of_account(loss.account);
    const Rights before =
        rights_ && probe_->user() == user
            ? *rights_
            : AccountProbe(cluster_.api(), caller(), user).all_rights(snapshot_, namespaces_concerned());
    Rights after = before;
    for (const ReleaseObject& object : snapshot_.objects) {
      if (!object.hook && changes_grants(object.live, object.expected())) after.put(object.ref, object.expected());
    }
    for (const RbacAccess& access : own_accesses()) {
      if (!before.allows(access) || after.allows(access)) continue;
      loss.rights.push_back(access);
      loss.proven &= after.knows(access.namespace_name) && !after.has_other_authorizer();
    }
  }

  Cluster& cluster_;
  Snapshot& snapshot_;
  Agenda agenda_;
  UpgraderIdentity identity_;
  std::string caller_;
  std::optional<AccountProbe> probe_;
  std::optional<Rights> rights_;
};

}  // namespace

void observe_rights(Cluster& cluster, const Json& cron_job, Snapshot& snapshot) {
  RightsObserver(cluster, cron_job, snapshot).run();
}

}  // namespace driftgate
