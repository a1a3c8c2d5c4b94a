#include "observe/target.hpp"

#include <future>

#include "base/log.hpp"
#include "base/memo.hpp"
#include "chart/defaults.hpp"
#include "helm/values_arguments.hpp"
#include "model/version.hpp"

namespace driftgate {
namespace {

/// Why Helm would refuse these flags, if it would.
std::string flags_refused(const Upgrade& upgrade) {
  const UpgradeFlags& flags = upgrade.flags;
  const bool server_side = upgrade.apply == ApplyMethod::kServerSide;
  if (upgrade.helm_major < 4 && (flags.server_side || flags.force_conflicts)) {
    return "Helm 3 has no --server-side or --force-conflicts";
  }
  if (flags.take_ownership && parse_version(upgrade.helm_version) < Version{3, 17}) {
    return "Helm has --take-ownership only from 3.17 on";
  }
  if (flags.force_conflicts && !server_side) return "--force-conflicts needs server-side apply; add --server-side=true";
  if (flags.force_replace && server_side) return "--force-replace needs client-side apply; add --server-side=false";
  return "";
}

void settle_apply_method(const Release& release, Upgrade& upgrade) {
  // Helm takes the method from the last revision, even a failed one; a stuck one is rolled back first.
  const Record& previous = release.last().is_pending() ? release.deployed : release.last();
  const bool server_side =
      upgrade.helm_major >= 4 && upgrade.flags.server_side.value_or(previous.apply == ApplyMethod::kServerSide);
  upgrade.apply = server_side ? ApplyMethod::kServerSide : ApplyMethod::kClientSide;
  upgrade.switches_to_server_side = server_side && release.deployed.apply == ApplyMethod::kClientSide;
}

/// Leaves time to judge the patches without a target, should the repository hang.
Deadline sooner(const Deadline& deadline) {
  const std::chrono::milliseconds left = deadline.left();
  return Deadline(left - std::min(left / 4, std::chrono::milliseconds(15000)));
}

Render objects_of(const Manifest& manifest) {
  Render objects = manifest.objects;
  for (const Hook& hook : manifest.hooks) {
    if (hook.runs_on_upgrade()) objects.push_back(hook.object);
  }
  return objects;
}

}  // namespace

TargetFinder::TargetFinder(Cluster& cluster, const Request& request, const Settings& settings, const Release& release,
                           Snapshot& snapshot)
    : helm_was_chosen_(!request.helm.empty()),
      settings_(settings),
      release_(release),
      connection_(cluster.api().connection()),
      deadline_(sooner(cluster.api().deadline())),
      server_validates_(parse_version(cluster.discovery().server_version()) >= parse_version("1.25.0-0")) {
  Upgrade& upgrade = snapshot.subject.upgrade;
  upgrade.helm_major = parse_version(settings.helm_version).value_or(Version{}).major;
  const bool has_choice =
      request.helm.empty() && !find_program("helm") && find_program("helm3") && find_program("helm4");
  int64_t wanted = upgrade.helm_major;
  if (wanted == 0 && has_choice) {
    if (snapshot.subject.upgrader) {
      throw Error("cannot work out whether the upgrader runs Helm 3 or Helm 4",
                  "Pass --helm helm3 or --helm helm4, or annotate the CronJob with driftgate/helm-version.");
    }
    wanted = release.last().helm_major;
  }
  helm_path_ = find_helm(request.helm, wanted);
  if (upgrade.helm_major == 0) {
    const HelmProgram helm = identify();
    if (request.helm.empty() && helm.major == 3 && release.last().apply == ApplyMethod::kServerSide) {
      throw Error("Helm 4 applied this release server-side, but " + helm.path + " is Helm " + helm.version,
                  "Pass --helm PATH with the Helm that upgrades it.");
    }
    upgrade.helm_major = helm.major;
    upgrade.helm_version = helm.version;
    upgrade.settings["helm"] = {helm.version, request.helm.empty() ? "default: " + helm.path : "flag --helm"};
  }
  helm_major_ = upgrade.helm_major;
  helm_version_ = upgrade.helm_version;
  settle_apply_method(release, upgrade);
  if (const std::string why = flags_refused(upgrade); !why.empty()) snapshot.flags_refusal = why;
  if (settings.repository.empty() && settings.chart.empty()) {
    snapshot.skipped.push_back({"the next chart version", "no repository is known; pass --repo URL or --chart PATH"});
  }
}

HelmProgram TargetFinder::identify() const {
  static Memo<HelmProgram> identified(4, std::chrono::hours(1));
  return identified.get(helm_path_, [&] { return identify_helm(helm_path_, deadline_); });
}

void TargetFinder::check_helm(Target& target) const {
  const HelmProgram helm = identify();
  if (helm.major == helm_major_) return;
  if (!helm_was_chosen_) {
    const std::string major = std::to_string(helm_major_);
    throw Error("the upgrader runs Helm " + helm_version_ + ", but " + helm.path + " is Helm " + helm.version,
                "Put Helm " + major + " on PATH as helm" + major + ", or choose a program with --helm PATH.");
  }
  target.skipped.push_back({"rendering with the upgrader's Helm " + helm_version_,
                            "--helm is Helm " + helm.version + ", so that renders instead"});
}

Rendering TargetFinder::render(const TargetChart& chart, ValuesMode mode) const {
  UpgradeFlags flags = settings_.flags;
  flags.values_mode = mode;
  return render_upgrade(
      {identify(), connection_, release_, flags, chart.path, chart.files.yaml("values.yaml"), server_validates_},
      deadline_);
}

/// One helm at a time, since each takes more memory than driftgate does.
void TargetFinder::compare_values_modes(Target& target) const {
  const TargetChart& chart = *target.charts.target;
  try {
    target.fresh = render(chart, ValuesMode::kResetThenReuse);
  } catch (const Error& error) {
    // This render can hold only for the release's NetworkPolicies, and the real upgrade needs none of its rights.
    if (std::ranges::any_of(release_.deployed.manifest.objects, is_network_policy) &&
        !contains(error.cause(), "is forbidden")) {
      throw error.within("cannot compare with --reset-then-reuse-values");
    }
    target.fresh = {.refusal = Refusal{error.cause()}};
  }
  if (target.rendering.refusal || target.fresh->refusal) return;
  std::vector<Render> reused(1, objects_of(target.rendering.manifest));
  std::vector<Render> fresh(1, objects_of(target.fresh->manifest));
  target.effects = render_effects(reused, fresh);
  // What is rendered as it was shipped is not made up anew each time.
  if (!may_generate_values(chart.files) ||
      render_effects({reused.front(), objects_of(release_.deployed.manifest)}, fresh) == target.effects) {
    return;
  }
  const auto render_again = [&](ValuesMode mode, std::vector<Render>& renders) {
    if (const Rendering again = render(chart, mode); !again.refusal) renders.push_back(objects_of(again.manifest));
  };
  // A timestamp that is the same before and after the fresh render is the same in it too.
  render_again(ValuesMode::kReuse, reused);
  const auto identity = [](const Json& object) { return reference_to(object).identity(); };
  const bool has_random_names = !std::ranges::equal(reused.front(), reused.back(), {}, identity, identity);
  if (has_random_names) render_again(ValuesMode::kResetThenReuse, fresh);
  target.effects = render_effects(reused, fresh);
}

Target TargetFinder::find() const {
  if (settings_.repository.empty() && settings_.chart.empty()) return {};
  const Record& deployed = release_.deployed;
  ChartSource source{settings_.repository, settings_.chart.empty() ? deployed.chart_name() : settings_.chart,
                     settings_.access, helm_path_, helm_version_};
  fold_registry_into_chart(source.repository, source.chart);
  const ValuesMode mode = settings_.flags.values_mode;
  const Json given = values_of(settings_.flags.values);
  const Json overrides = discards_overrides(mode, given) ? given : overlaid(deployed.overrides, given);
  Target target{fetch_charts({.source = source,
                              .wanted = settings_.to,
                              .installed = deployed.chart_version(),
                              .even_if_installed = !given.empty() && overrides != deployed.overrides},
                             deadline_)};
  const auto& chart = target.charts.target;
  if (!chart) return target;
  check_helm(target);

  log_progress("rendering " + deployed.chart_name() + " " + chart->version + " with Helm " + identify().version);
  target.rendering = render(*chart, mode);
  if (mode == ValuesMode::kReuse &&
      !hidden_defaults(at(deployed.chart, {"values"}), overrides, defaults_of(chart->files)).empty()) {
    compare_values_modes(target);
  }
  return target;
}

}  // namespace driftgate
