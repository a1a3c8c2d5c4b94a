#include "predict/renderer.hpp"

#include "base/log.hpp"
#include "model/version.hpp"

namespace driftgate {
namespace {

/// Leaves time to judge the patches without a target, should the repository hang.
Deadline sooner(const Deadline& deadline) {
  const std::chrono::milliseconds left = deadline.left();
  return Deadline(left - std::min(left / 4, std::chrono::milliseconds(15000)));
}

}  // namespace

Renderer::Renderer(Cluster& cluster, Downloads& downloads, const Inputs& inputs, Upgrade& upgrade)
    : downloads_(downloads),
      inputs_(inputs),
      connection_(cluster.api().connection()),
      deadline_(sooner(cluster.api().deadline())),
      server_validates_(parse_version(cluster.server_version()) >= parse_version("1.25.0-0")) {
  const Settings& settings = inputs.settings;
  upgrade.helm_major = parse_version(settings.helm_version).value_or(Version{}).major;
  const bool has_choice =
      settings.helm_program.empty() && !find_program("helm") && find_program("helm3") && find_program("helm4");
  int64_t wanted = upgrade.helm_major;
  if (wanted == 0 && has_choice) {
    if (settings.subject.upgrader) {
      throw Error("cannot work out whether the upgrader runs Helm 3 or Helm 4",
                  "Pass --helm helm3 or --helm helm4, or annotate the CronJob with driftgate/helm-version.");
    }
    wanted = inputs.release.last().helm_major;
  }
  helm_path_ = find_helm(settings.helm_program, wanted);
  if (upgrade.helm_major == 0) {
    const HelmProgram helm = identify();
    if (settings.helm_program.empty() && helm.major == 3 && inputs.release.last().apply == ApplyMethod::kServerSide) {
      throw Error("Helm 4 applied this release server-side, but " + helm.path + " is Helm " + helm.version,
                  "Pass --helm PATH with the Helm that upgrades it.");
    }
    upgrade.helm_major = helm.major;
    upgrade.helm_version = helm.version;
    upgrade.settings["helm"] = {helm.version, settings.helm_program.empty() ? "default: " + helm.path : "flag --helm"};
  }
  helm_version_ = upgrade.helm_version;
}

HelmProgram Renderer::identify() const {
  return downloads_.helms.get(helm_path_, [&] { return identify_helm(helm_path_, deadline_); });
}

Charts Renderer::fetch(std::vector<Skipped>& skipped) const {
  const Settings& settings = inputs_.settings;
  if (settings.repository.empty() && settings.chart.empty()) {
    skipped.push_back({"the next chart version", "no repository is known; pass --repo URL or --chart PATH"});
    return {};
  }
  const Record& deployed = inputs_.release.deployed;
  ChartSource source{settings.repository, settings.chart.empty() ? deployed.chart_name() : settings.chart,
                     settings.access, helm_path_, helm_version_};
  fold_registry_into_chart(source.repository, source.chart);
  const bool values_change = !inputs_.given.empty() && inputs_.overrides != deployed.overrides;
  Charts charts = fetch_charts({source, settings.to, deployed.chart_version(), values_change}, downloads_, deadline_);
  if (!charts.target) return charts;

  const HelmProgram helm = identify();
  if (const int64_t major = parse_version(helm_version_).value_or(Version{}).major; helm.major != major) {
    if (settings.helm_program.empty()) {
      throw Error("the upgrader runs Helm " + helm_version_ + ", but " + helm.path + " is Helm " + helm.version,
                  "Put Helm " + std::to_string(major) + " on PATH as helm" + std::to_string(major) +
                      ", or choose a program with --helm PATH.");
    }
    skipped.push_back({"rendering with the upgrader's Helm " + helm_version_,
                       "--helm is Helm " + helm.version + ", so that renders instead"});
  }
  log_progress("rendering " + deployed.chart_name() + " " + charts.target->version + " with Helm " + helm.version);
  return charts;
}

std::shared_ptr<const Rendering> Renderer::render(const TargetChart& chart, const UpgradeFlags& flags, bool anew) {
  // How the objects are applied makes no difference to what is rendered.
  const UpgradeFlags bearing{.values_mode = flags.values_mode,
                             .values = flags.values,
                             .take_ownership = flags.take_ownership,
                             .skip_schema_validation = flags.skip_schema_validation};
  for (const auto& [earlier, was_anew, rendering] : rendered_) {
    if (earlier == bearing && was_anew == anew) return rendering;
  }
  UpgradeFlags all = bearing;
  all.values.insert(all.values.begin(), inputs_.settings.flags.values.begin(), inputs_.settings.flags.values.end());
  auto rendering = std::make_shared<const Rendering>(render_upgrade(
      {identify(), connection_, inputs_.release, all, chart.path, chart.files.yaml("values.yaml"), server_validates_},
      deadline_));
  rendered_.emplace_back(bearing, anew, rendering);
  return rendering;
}

}  // namespace driftgate
