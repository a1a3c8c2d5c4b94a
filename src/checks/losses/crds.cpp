#include "checks/losses/check.hpp"
#include "merge/difference.hpp"
#include "rules/commands.hpp"
#include "rules/wording.hpp"

namespace driftgate::checks::losses {
namespace {

using Files = std::map<std::string, std::string>;

/// The server fills in more than a file says, so only the versions and their schemas are compared.
bool defines_the_same(const Json& file, const Json& live) {
  const auto by_name = [](const Json& crd) {
    Json versions = Json::object();
    for (const Json& version : list_at(crd, {"spec", "versions"}))
      versions[text_at(version, {"name"})] = {{"served", at(version, {"served"})}, {"schema", at(version, {"schema"})}};
    return versions;
  };
  return std::ranges::all_of(merge::differences(by_name(live), by_name(file), {}),
                             [](const merge::Difference& one) { return is_blank(one.from) && is_blank(one.to); });
}

/// `helm show crds` runs files together unless each starts a document, so of several, only `paths` are unpacked.
Commands apply_command(const Scenario& scenario, const chart::TargetChart& chart, const Files& files,
                       const Strings& paths) {
  const Subject& subject = scenario.subject;
  Strings apply = Strings{"kubectl", "apply", "--server-side", "--force-conflicts"} + subject.words.sign_in_flags;
  if (files.size() == 1)
    return {{Strings{"helm", "show", "crds"} + rules::chart_arguments(subject)}, {apply + Strings{"-f", "-"}, true}};
  const std::string name = text_at(chart.files.metadata(), {"name"});
  std::string folder = name + "-" + subject.target;
  Commands commands;
  if (chart.is_published) {
    commands = {{Strings{"helm", "pull"} + rules::chart_arguments(subject) + Strings{"--untar", "--untardir", folder}}};
  } else if (!std::filesystem::is_directory(subject.chart_argument())) {
    commands = {{Strings{"mkdir", "-p", folder}}, {Strings{"tar", "-xzf", subject.chart_argument(), "-C", folder}}};
  }
  folder = commands.empty() ? subject.chart_argument() : folder + "/" + name;
  for (const std::string& path : paths) append(apply, {"-f", folder + "/" + path});
  return commands + Commands{{apply}};
}

}  // namespace

std::vector<StaleCrd> gather_stale_crds(const Scenario& scenario, const std::vector<DroppedField>& dropped,
                                        rules::Lookups& lookups, Remarks& remarks) {
  const predict::Inputs& inputs = lookups.inputs;
  if (!inputs.charts || !inputs.charts->target || !scenario.kinds_to_come.empty()) return {};
  const chart::TargetChart& chart = *inputs.charts->target;
  const Files files = chart::crd_files(chart.files);
  if (files.empty()) return {};
  Files installed = chart::crd_files(chart::read_recorded_chart(inputs.release.deployed.chart));
  if (!inputs.charts->installed.empty()) installed.merge(chart::crd_files(inputs.charts->installed.front().files));
  const bool any_pruned =
      std::ranges::any_of(dropped, [](const DroppedField& field) { return !field.object->schema.is_built_in(); });

  std::vector<StaleCrd> stale;
  Strings paths;
  // One file at a time, since a CRD can take megabytes once it is parsed.
  for (const auto& [path, content] : files) {
    if (!any_pruned && installed.contains(path) && installed.at(path) == content) continue;
    std::vector<Json> crds;
    try {
      crds = parse_yaml_documents(content, path);
    } catch (const Error& error) {
      remarks.skipped.push_back({"a CRD of the chart against the cluster's", error.cause()});
    }
    std::erase_if(crds, [](const Json& crd) {
      return !reference_to(crd).is("apiextensions.k8s.io", "CustomResourceDefinition");
    });
    const auto read = [](const Json& crd) {
      return kube::ApiRequest{
          .path = kube::api_path("apiextensions.k8s.io/v1", "customresourcedefinitions", "", reference_to(crd).name)};
    };
    const std::vector<kube::ApiResponse> answers = lookups.cluster.api().ask_all(mapped(crds, read));
    for (size_t i = 0; i < crds.size(); ++i) {
      const ObjectRef kind{text_at(crds[i], {"spec", "group"}) + "/", text_at(crds[i], {"spec", "names", "kind"})};
      const bool is_pruning = std::ranges::any_of(
          dropped, [&](const DroppedField& field) { return field.object->ref.is(kind.group(), kind.kind); });
      // A subchart that is turned off has no CRDs in the cluster.
      const bool differs = answers[i].ok()          ? !defines_the_same(crds[i], answers[i].body)
                           : answers[i].not_found() ? path.starts_with("crds/")
                                                    : is_pruning;
      if (!differs) continue;
      stale.push_back({reference_to(crds[i]), kind});
      if (!is_listed(path, paths)) paths.push_back(path);
    }
  }
  for (StaleCrd& crd : stale) crd.apply = apply_command(scenario, chart, files, paths);
  return stale;
}

void judge_stale_crds(const Scenario& scenario, const LossFacts& facts, Drafts& findings) {
  std::vector<StaleCrd> stale = facts.stale_crds;
  // One cause gives one finding, and field-dropped has the same way out.
  for (const DroppedField& field : facts.dropped) {
    std::erase_if(stale,
                  [&](const StaleCrd& crd) { return field.object->ref.is(crd.defines.group(), crd.defines.kind); });
  }
  if (stale.empty()) return;
  const Strings names = mapped(stale, [](const StaleCrd& crd) { return crd.ref.name; });
  Draft finding = rules::target_finding(scenario, kCrdStale, stale.front().ref, "");
  finding.summary = "Helm will not upgrade " + counted(names.size(), "CRD") + " that " + rules::target_name(scenario) +
                    " changes in crds/: " + some_names(names, 2);
  finding.detail = "Helm applies that folder only when it installs. The new version may expect the new definitions.";
  finding.facts = {{"definitions", as_names(names)}};
  finding.remedy = {rules::way("Upgrade them", stale.front().apply)};
  findings.push_back(std::move(finding));
}

}  // namespace driftgate::checks::losses
