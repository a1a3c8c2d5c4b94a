#include "chart/git.hpp"
#include "model/version.hpp"
#include "query/chart_collisions.hpp"
#include "query/query.hpp"
#include "source/access.hpp"

namespace driftgate::query {
namespace {

std::string lock_file_of(const chart::ChartFiles& chart) {
  return chart.by_path.contains("requirements.lock") ? "requirements.lock" : "Chart.lock";
}

/// In a chart's source, the lock file alone says which version of a range will be packaged.
chart::Content with_locked_versions(chart::Content content, const chart::ChartFiles& chart) {
  const Json metadata = chart.metadata();
  const Json lock = chart.yaml(lock_file_of(chart));
  for (const Json& locked : list_at(lock, {"dependencies"})) {
    const auto version = [](const Json& dependency) {
      return text_at(dependency, {"name"}) + " " + plain_text(at(dependency, {"version"})) + "\n";
    };
    if (std::ranges::count(list_at(metadata, {"dependencies"}), version(locked), version) == 0) {
      content.working[lock_file_of(chart)] += version(locked);
    }
  }
  return content;
}

NumberedContent numbered(const chart::ChartFiles& files) {
  return {files.version(), with_locked_versions(chart::content_of(files), files)};
}

BranchFacts branch_facts(const std::string& folder, const std::string& against, const Deadline& deadline) {
  const chart::ChartHistory history = chart::read_chart_history(folder, against, deadline);
  BranchFacts facts{against, numbered(history.here)};
  if (history.tip) facts.tip = numbered(*history.tip);
  if (history.base) facts.base = numbered(*history.base);
  return facts;
}

/// The dependencies that `helm dependency build` has yet to fetch.
Strings unfetched_subcharts(const chart::ChartFiles& chart) {
  Strings names;
  const Json metadata = chart.metadata();
  for (const Json& dependency : list_at(metadata, {"dependencies"})) {
    const std::string name = text_at(dependency, {"name"});
    if (!chart.by_path.contains("charts/" + name + "/Chart.yaml")) names.push_back(name);
  }
  return names;
}

PublishedFacts published_facts(const chart::ChartSource& source, const chart::ChartFiles& chart,
                               const std::string& to_beat, const Deadline& deadline) {
  chart::Downloads downloads;
  chart::Repository repository(source, downloads, deadline);
  PublishedFacts facts{numbered(chart)};
  const Version series = parse_version(to_beat).value_or(Version{});
  const auto newest = repository.best("~" + std::to_string(series.major) + "." + std::to_string(series.minor) + ".x-0");
  if (!newest.empty()) facts.newest_in_series = newest.front().version;
  // Build metadata makes no new version, so 1.0.0+a is in the way of 1.0.0+b.
  for (const chart::IndexEntry& entry : repository.best("=" + chart.version())) {
    const chart::ChartFiles& published = repository.fetch(entry).files;
    const bool both_locked =
        chart.by_path.contains(lock_file_of(chart)) && published.by_path.contains(lock_file_of(chart));
    chart::Content content = with_locked_versions(chart::content_of(published), both_locked ? published : chart);
    for (const std::string& name : unfetched_subcharts(chart))
      content = chart::without_files(content, "charts/" + name + "/");
    facts.same_version.push_back({entry.version, std::move(content)});
  }
  return facts;
}

PublishedFacts ask_repository(const source::Request& request, const chart::ChartFiles& chart,
                              const std::string& to_beat, const Deadline& deadline) {
  chart::ChartSource source{request.repository, text_at(chart.metadata(), {"name"}), {}, request.helm};
  source::take_access_of_url(source.repository, source.access);
  source::add_access_of_request(request, true, source.access);
  chart::fold_registry_into_chart(source.repository, source.chart);
  try {
    return published_facts(source, chart, to_beat, deadline);
  } catch (const Error& error) {
    redact::Redactor redactor;
    redactor.learn(source.access.password);
    throw Error(redactor.error_line(error.cause()), error.cure());
  }
}

std::string check_text(const std::string& chart, const ChartCheck& check) {
  std::string text = (check.collides() ? "COLLISION  " : "CLEAR  ") + printable(chart) + "\n";
  if (!check.findings.empty() || !check.notes.empty()) text += "\n";
  for (const CheckFinding& finding : check.findings) {
    text += printable(finding.summary + (finding.change.empty() ? "" : ": " + finding.change.text())) + "\n";
  }
  for (const std::string& note : check.notes) text += printable(note) + "\n";
  if (check.collides()) text += "\nThe next free version is " + check.next_version + "; set it in Chart.yaml.\n";
  return text;
}

Json check_json(const std::string& name, const std::string& version, const ChartCheck& check) {
  Json findings = Json::array();
  for (const CheckFinding& finding : check.findings) {
    findings.push_back({{"kind", finding.kind},
                        {"collides", finding.collides},
                        {"summary", finding.summary},
                        {"files", finding.change.working},
                        {"documentation", finding.change.inert}});
  }
  return {{"apiVersion", "driftgate/v1"},
          {"kind", "ChartCheck"},
          {"chart", {{"name", name}, {"version", version}}},
          {"verdict", check.collides() ? "collision" : "clear"},
          {"nextVersion", text_or_null(check.next_version)},
          {"findings", findings},
          {"notes", check.notes}};
}

}  // namespace

Reply check_chart_version(const plan::Scope& scope, const std::string& folder, const std::string& against) {
  const chart::ChartFiles chart = chart::read_chart_folder(folder);
  const std::string name = text_at(chart.metadata(), {"name"});
  const std::string version = chart.version();
  if (name.empty() || !parse_version(version)) {
    throw Error("the Chart.yaml in " + folder + " needs a name and a semantic version",
                "Set both, as in version: 1.2.3.");
  }
  if (against.empty() && scope.request.repository.empty()) {
    throw Error("there is nothing to compare the chart with", "Pass --against GIT-REF, --repo URL, or both.");
  }

  const Deadline deadline(scope.timeout);
  std::optional<BranchFacts> branch;
  std::optional<PublishedFacts> published;
  if (!against.empty()) branch = branch_facts(folder, against, deadline);
  if (!scope.request.repository.empty()) {
    published = ask_repository(scope.request, chart, version_to_beat(version, branch), deadline);
  }
  ChartCheck check = check_chart(version, branch, published);
  if (published && published->same_version.empty()) {
    check.notes.push_back(name + " " + version + " is not published yet.");
  } else if (const Strings unfetched = unfetched_subcharts(chart); published && !unfetched.empty()) {
    check.notes.push_back("Not compared, since they are not in charts/: " + join(unfetched, ", ") +
                          ". `helm dependency build` fetches them.");
  }
  return {check_text(name + " " + version, check), check_json(name, version, check), !check.collides()};
}

}  // namespace driftgate::query
