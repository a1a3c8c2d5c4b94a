#include "observe/target.hpp"

#include "base/log.hpp"
#include "chart/target.hpp"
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
  helm_ = identify_helm(find_helm(request.helm, wanted), deadline_);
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
  settle_apply_method(release, upgrade);
  if (const std::string why = flags_refused(upgrade); !why.empty()) snapshot.flags_refusal = why;
  if (settings.repository.empty() && settings.chart.empty()) {
    snapshot.skipped.push_back({"the next chart version", "no repository is known; pass --repo URL or --chart PATH"});
  }
}

std::optional<Target> TargetFinder::find() const {
  if (settings_.repository.empty() && settings_.chart.empty()) return std::nullopt;
  const Record& deployed = release_.deployed;
  const auto chart = choose_target({.repository = settings_.repository,
                                    .chart = settings_.chart.empty() ? deployed.chart_name() : settings_.chart,
                                    .wanted = settings_.to,
                                    .installed = deployed.chart_version(),
                                    .even_if_installed = !settings_.flags.values.empty()},
                                   deadline_);
  if (!chart) return std::nullopt;
  if (!helm_is_acceptable_) {
    const std::string major = settings_.helm_version.substr(settings_.helm_version.starts_with('v') ? 1 : 0, 1);
    throw Error(
        "the upgrader runs Helm " + settings_.helm_version + ", but " + helm_.path + " is Helm " + helm_.version,
        "Put Helm " + major + " on PATH as helm" + major + ", or choose a program with --helm PATH.");
  }

  log_progress("rendering " + deployed.chart_name() + " " + chart->version + " with Helm " + helm_.version);
  Target target{chart->version, chart->files.fingerprint(), chart->files.yaml("values.yaml")};
  const auto render = [&](const UpgradeFlags& flags) {
    return render_upgrade({helm_, connection_, release_, flags, chart->path, target.defaults, server_validates_},
                          deadline_);
  };
  target.rendering = render(settings_.flags);
  if (target.rendering.refusal && settings_.flags.values_mode == ValuesMode::kReuse) {
    UpgradeFlags fresh = settings_.flags;
    fresh.values_mode = ValuesMode::kResetThenReuse;
    target.renders_with_new_defaults = !render(fresh).refusal;
  }
  return target;
}

}  // namespace driftgate
