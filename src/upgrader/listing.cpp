#include "upgrader/listing.hpp"

#include "base/log.hpp"
#include "helm/values_arguments.hpp"
#include "model/remedy.hpp"
#include "redact/urls.hpp"
#include "upgrader/own_line.hpp"
#include "upgrader/releases.hpp"

namespace driftgate {
namespace {

bool is_marked_as_upgrader(const Json& cron_job) {
  return text_at(cron_job, {"metadata", "labels", "app.kubernetes.io/component"}) == "auto-upgrade" ||
         !text_at(cron_job, {"metadata", "annotations", "driftgate/release"}).empty();
}

std::string place_of(const Request& request) {
  return request.namespace_name.empty() ? "any namespace" : "namespace " + request.namespace_name;
}

std::vector<Listing> upgraders_of_release(ApiClient& api, const Request& request,
                                          const std::vector<Listing>& candidates) {
  Request unnamed = request;
  unnamed.release.clear();
  std::vector<Listing> matching;
  std::vector<Listing> unclear;
  for (const Listing& candidate : candidates) {
    const Strings releases = mapped(candidate.open()->settings(api, unnamed), &Settings::release);
    if (is_listed(request.release, releases)) matching.push_back(candidate);
    if (is_listed("", releases)) unclear.push_back(candidate);
  }
  if (matching.empty() && unclear.size() > 1) {
    throw Error("cannot tell which CronJob upgrades " + request.release, "Pass --cronjob NAME.");
  }
  return matching.empty() ? unclear : matching;
}

/// Empty unless the CronJob is seen to run `helm upgrade`, for all that is known on the release in question. One that
/// cannot be read is nobody's concern yet.
Strings opt_in_command(ApiClient& api, const Request& request, const Json& cron_job) {
  try {
    Redactor redactor;
    const Script script = read_script(api, cron_job, redactor);
    if (std::ranges::none_of(script.upgrades, [](const HelmLine& one) { return one.starts_with({"upgrade"}); }))
      return {};
    Strings names = mapped(releases_of(script, cron_job, ""), &UpgradedRelease::name);
    if (!request.release.empty() && !is_listed(request.release, names) && !is_listed("", names)) return {};
    std::ranges::sort(names);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    std::ranges::replace(names, std::string(), std::string("RELEASE"));
    const ObjectRef ref = reference_to(cron_job);
    return Strings{"kubectl", "annotate", "cronjob", ref.name, "-n", ref.namespace_name} + request.sign_in_flags +
           Strings{"driftgate/release=" + join(names, ",")};
  } catch (const Error& error) {
    log_debug("cannot tell whether " + reference_to(cron_job).describe("") + " runs helm: " + error.cause());
    return {};
  }
}

Upgraders listed_upgraders(ApiClient& api, const Request& request) {
  // The list is read as a stream, and only text is kept of it.
  const auto keep_as_text = [&](Json& cron_job) {
    const ObjectRef ref = reference_to(cron_job);
    const bool is_marked = is_marked_as_upgrader(cron_job) || is_listed(Listing{ref}.name(), request.expected);
    const std::string pod = is_marked ? "" : to_text(pod_template(cron_job));
    if (!is_marked && !contains_any(pod, {"upgrade", "configMap", "secret"})) return false;
    cron_job = {
        {"namespace", ref.namespace_name}, {"name", ref.name}, {"text", to_text(cron_job)}, {"marked", is_marked}};
    return true;
  };
  Upgraders found;
  for (const Json& kept : api.list({.path = api_path("batch/v1", "cronjobs", request.namespace_name),
                                    .what = "the CronJobs in " + place_of(request),
                                    .filter = keep_as_text})) {
    Listing listing{{"batch/v1", "CronJob", text_at(kept, {"namespace"}), text_at(kept, {"name"})},
                    text_at(kept, {"text"})};
    if (flag_at(kept, {"marked"})) {
      found.meant.push_back(std::move(listing));
      continue;
    }
    listing.opt_in = opt_in_command(api, request, parse_json_or_null(listing.listed));
    if (!listing.opt_in.empty()) found.unmarked.push_back(std::move(listing));
  }
  for (const std::string& name : request.expected) {
    if (std::ranges::count(found.meant, name, &Listing::name) > 0) continue;
    found.meant.push_back({{"batch/v1", "CronJob", split(name, '/').front(), split(name, '/').back()}});
  }
  if (!request.release.empty()) found.meant = upgraders_of_release(api, request, found.meant);
  if (found.meant.empty() && request.only_looks && request.release.empty() && !request.namespace_name.empty())
    std::swap(found.meant, found.unmarked);
  return found;
}

Listing named_upgrader(ApiClient& api, const Request& request) {
  const Json named = api.get(api_path("batch/v1", "cronjobs", request.namespace_name, request.cron_job),
                             "CronJob " + request.cron_job);
  if (named.is_null()) {
    throw Error("there is no CronJob " + request.cron_job + " in " + place_of(request), "Check --cronjob and -n.");
  }
  return {reference_to(named), to_text(named)};
}

Error no_upgrader(const Request& request, const std::vector<Listing>& unmarked) {
  const std::string cause =
      "found no upgrader in " + place_of(request) +
      ": no CronJob has the label app.kubernetes.io/component=auto-upgrade or the annotation driftgate/release";
  if (unmarked.empty()) {
    return Error(cause +
                     ", and none runs `helm upgrade` in its command or a mounted script; a script inside an image "
                     "cannot be seen",
                 "To check an upgrade that you run yourself: driftgate --plan -- helm upgrade RELEASE CHART [FLAGS]. "
                 "Otherwise check -n, or pass --cronjob NAME or --release NAME.");
  }
  constexpr size_t kMostNamed = 10;
  Strings commands = mapped(unmarked, [](const Listing& one) { return typed(one.opt_in); });
  commands.resize(std::min(commands.size(), kMostNamed));
  return Error(
      cause + ", though `helm upgrade` runs in " + join_some(mapped(unmarked, std::mem_fn(&Listing::name)), kMostNamed),
      "Pass --cronjob NAME, or opt it in: " + join(commands, "; "));
}

Subject subject_of(const Request& request, const Settings& settings, const Listing& upgrader, bool is_one_of_many) {
  const auto shown = [&](const std::string& name) {
    return settings.shown.contains(name) ? settings.shown.at(name).value : "";
  };
  Subject subject{.namespace_name = settings.namespace_name,
                  .name = settings.release,
                  .upgrade = {.helm = {settings.helm.value_or(HelmSpan{}).name},
                              .flags = settings.flags,
                              .chart = shown("chart"),
                              .repository = shown("repo"),
                              .plain_http = settings.access.plain_http,
                              .skips_same_version = settings.skips_same_version,
                              .is_rollback = settings.rollback_to.has_value(),
                              .is_local = request.predicts_locally,
                              .settings = settings.shown},
                  .plan_flags = request.plan_flags,
                  .sign_in_flags = request.sign_in_flags,
                  .helm_flags = request.helm_flags,
                  .line = request.line ? repeatable_line(*request.line, request.helm) : Strings(),
                  .is_guarded = request.is_guarded};
  // The report shows the settings to anyone, and `for_person` brings these two back.
  for (auto& [name, setting] : subject.upgrade.settings) {
    if (name == "repo" && !setting.value.empty() && !contains(setting.value, "://")) setting.value = kRedacted;
    setting.value = with_urls_redacted(setting.value, Reader::kAnyone);
  }
  subject.upgrade.discards_overrides =
      !settings.problem && discards_overrides(settings.flags.values_mode, values_of(settings.flags.values));
  subject.upgrade.flags.values.clear();  // They may hold passwords.
  subject.upgrader = settings.upgrader->find_switch();

  Strings flags = {"-n", subject.upgrader ? subject.upgrader->ref.namespace_name : subject.namespace_name};
  if (subject.upgrader) subject.upgrader->opt_in = upgrader.opt_in;
  if (!request.cron_job.empty() || !upgrader.opt_in.empty()) flags = flags + Strings{"--cronjob", upgrader.ref.name};
  if (!subject.name.empty() && (!request.release.empty() || upgrader.has_neighbours || is_one_of_many)) {
    append(flags, {"--release", subject.name});
  }
  subject.release_flags = flags + request.sign_in_flags;
  return subject;
}

}  // namespace

std::shared_ptr<const Upgrader> Listing::open() const {
  return listed.empty() ? manual_upgrader() : cron_job_upgrader(parse_json_or_null(listed));
}

std::string Listing::user() const {
  const std::string account = text_at(pod_template(parse_json_or_null(listed)), {"spec", "serviceAccountName"});
  return user_of_account({.namespace_name = ref.namespace_name, .name = account.empty() ? "default" : account});
}

std::string Listing::read_again(ApiClient& api) {
  const ApiResponse response = api.send({.path = api_path(ref.api_version, "cronjobs", ref.namespace_name, ref.name)});
  if (response.denied_verb == "impersonate") return "no right to act as " + api.connection().impersonated_user;
  if (response.ok()) listed = to_text(response.body);
  return response.not_found() ? "it is gone" : "";
}

Upgraders find_upgraders(ApiClient& api, const Request& request) {
  if (request.line) return {{Listing{}}};
  Upgraders found =
      request.cron_job.empty() ? listed_upgraders(api, request) : Upgraders{{named_upgrader(api, request)}};
  std::vector<Listing>& all = found.meant;
  if (all.empty() && (request.release.empty() || request.namespace_name.empty()))
    throw no_upgrader(request, found.unmarked);
  if (all.empty()) all.emplace_back();

  std::map<std::string, int> by_namespace;
  for (const Listing& upgrader : all) ++by_namespace[upgrader.ref.namespace_name];
  for (Listing& upgrader : all) upgrader.has_neighbours = by_namespace[upgrader.ref.namespace_name] > 1;
  return found;
}

std::vector<Settings> settings_of(ApiClient& api, const Request& request, const Listing& upgrader) {
  const std::shared_ptr<const Upgrader> opened = upgrader.open();
  std::vector<Settings> all = opened->settings(api, request);
  for (Settings& settings : all) {
    settings.upgrader = opened;
    settings.subject =
        subject_of(settings.is_asked ? request : request.for_other_releases(), settings, upgrader, all.size() > 1);
    settings.subject.context = api.connection().context;
    settings.wants_diff = request.wants_diff;
    settings.accepted = request.accepted;
  }
  return all;
}

}  // namespace driftgate
