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

}  // namespace

TargetFinder::TargetFinder(Cluster& cluster, const Request& request, const Settings& settings, const Release& release,
                           Snapshot& snapshot)
    : settings_(settings),
      release_(release),
      connection_(cluster.api().connection()),
      deadline_(cluster.api().deadline()),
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
  static Memo<HelmProgram> identified(4, std::chrono::hours(1));
  const std::string path = find_helm(request.helm, wanted);
  helm_ = identified.get(path, [&] { return identify_helm(path, deadline_); });
  if (upgrade.helm_major == 0) {
    if (request.helm.empty() && helm_.major == 3 && release.last().apply == ApplyMethod::kServerSide) {
      throw Error("Helm 4 applied this release server-side, but " + helm_.path + " is Helm " + helm_.version,
                  "Pass --helm PATH with the Helm that upgrades it.");
    }
    upgrade.helm_major = helm_.major;
    upgrade.helm_version = helm_.version;
    upgrade.settings["helm"] = {helm_.version, request.helm.empty() ? "default: " + helm_.path : "flag --helm"};
  } else if (upgrade.helm_major != helm_.major && request.helm.empty()) {
    helm_is_acceptable_ = false;
  } else if (upgrade.helm_major != helm_.major) {
    snapshot.skipped.push_back({"rendering with the upgrader's Helm " + upgrade.helm_version,
                                "--helm is Helm " + helm_.version + ", so that renders instead"});
  }
  helm_version_ = upgrade.helm_version;
  settle_apply_method(release, upgrade);
  if (const std::string why = flags_refused(upgrade); !why.empty()) snapshot.flags_refusal = why;
  if (settings.repository.empty() && settings.chart.empty()) {
    snapshot.skipped.push_back({"the next chart version", "no repository is known; pass --repo URL or --chart PATH"});
  }
}

Rendering TargetFinder::render(const TargetChart& chart, ValuesMode mode) const {
  UpgradeFlags flags = settings_.flags;
  flags.values_mode = mode;
  return render_upgrade(
      {helm_, connection_, release_, flags, chart.path, chart.files.yaml("values.yaml"), server_validates_}, deadline_);
}

std::pair<Rendering, Rendering> TargetFinder::render_both_ways(const TargetChart& chart) const {
  auto fresh = std::async(std::launch::async, [&] {
    try {
      return render(chart, ValuesMode::kResetThenReuse);
    } catch (const Error& error) {
      // It is not the upgrade that will run, so it cannot make the verdict unknown.
      return Rendering{.refusal = Refusal{error.cause()}};
    }
  });
  Rendering reused = render(chart, ValuesMode::kReuse);
  return {std::move(reused), fresh.get()};
}

void TargetFinder::compare_values_modes(Target& target) const {
  const TargetChart& chart = *target.charts.target;
  std::vector<Render> reused;
  std::vector<Render> fresh;
  const auto add = [&](const Rendering& rendering, std::vector<Render>& renders) {
    if (rendering.refusal) return;
    Render& objects = renders.emplace_back(rendering.manifest.objects);
    for (const Hook& hook : rendering.manifest.hooks) {
      if (hook.runs_on_upgrade()) objects.push_back(hook.object);
    }
  };
  std::tie(target.rendering, target.fresh) = render_both_ways(chart);
  add(target.rendering, reused);
  add(*target.fresh, fresh);
  if (reused.empty() || fresh.empty()) return;
  if (reused != fresh && may_generate_values(chart.files)) {
    // Both again: a timestamp can agree with the later of the first two, but not with both.
    const auto again = render_both_ways(chart);
    add(again.first, reused);
    add(again.second, fresh);
  }
  target.effects = render_effects(reused, fresh);
}

Target TargetFinder::find() const {
  if (settings_.repository.empty() && settings_.chart.empty()) return {};
  const Record& deployed = release_.deployed;
  ChartSource source{settings_.repository, settings_.chart.empty() ? deployed.chart_name() : settings_.chart,
                     settings_.access, helm_.path, helm_version_};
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
  if (!helm_is_acceptable_) {
    const std::string major = settings_.helm_version.substr(settings_.helm_version.starts_with('v') ? 1 : 0, 1);
    throw Error(
        "the upgrader runs Helm " + settings_.helm_version + ", but " + helm_.path + " is Helm " + helm_.version,
        "Put Helm " + major + " on PATH as helm" + major + ", or choose a program with --helm PATH.");
  }

  log_progress("rendering " + deployed.chart_name() + " " + chart->version + " with Helm " + helm_.version);
  if (mode == ValuesMode::kReuse &&
      !hidden_defaults(at(deployed.chart, {"values"}), overrides, defaults_of(chart->files)).empty()) {
    compare_values_modes(target);
  } else {
    target.rendering = render(*chart, mode);
  }
  return target;
}

}  // namespace driftgate
