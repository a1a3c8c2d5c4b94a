#include "chart/copy.hpp"

#include "base/error.hpp"
#include "base/lists.hpp"
#include "base/process.hpp"
#include "chart/files.hpp"
#include "chart/folder.hpp"
#include "helm/program.hpp"

namespace driftgate::chart {
namespace {

Strings flags_among(const helm::HelmLine& line, Keys names) {
  Strings words;
  for (const helm::HelmLine::Flag& flag : line.flags) {
    if (is_one_of(flag.name, names)) words.push_back(flag.name + "=" + flag.value.text);
  }
  return words;
}

/// By name alone, as Helm checks it.
Strings missing_dependencies(const ChartFiles& chart) {
  Strings present;
  for (const auto& [folder, subchart] : chart.subcharts())
    present.push_back(text_at(subchart.yaml("Chart.yaml"), {"name"}));
  Strings missing;
  const Json metadata = chart.metadata();
  for (const Json& dependency : list_at(metadata, {"dependencies"})) {
    if (const std::string name = text_at(dependency, {"name"}); !is_listed(name, present)) missing.push_back(name);
  }
  return missing;
}

/// Fills `stand_in` with a link to each entry of `real` that it does not have yet.
void link_entries(const std::filesystem::path& real, const std::filesystem::path& stand_in) {
  create_directories(stand_in);
  if (!is_directory(real)) return;
  for (const auto& entry : std::filesystem::directory_iterator(real)) {
    const std::filesystem::path link = stand_in / entry.path().filename();
    if (!exists(symlink_status(link))) create_symlink(entry.path(), link);
  }
}

/// A folder under `scratch` that reads as the chart's does, and takes what Helm writes when it fetches dependencies.
/// It has the same neighbours, as far up as a file:// dependency reaches.
std::filesystem::path stand_in_for(const std::filesystem::path& folder, const Json& metadata,
                                   const std::filesystem::path& scratch) {
  std::filesystem::path real = (absolute(folder) / "").lexically_normal().parent_path();
  const auto stand_in = [&] { return scratch / real.relative_path(); };
  std::filesystem::path chart = stand_in();
  link_entries(real / "charts", chart / "charts");
  for (const char* lock : {"Chart.lock", "requirements.lock"}) {
    if (exists(real / lock)) write_file_atomically(chart / lock, read_file(real / lock));
  }
  link_entries(real, chart);
  std::ptrdiff_t levels = 0;
  for (const Json& dependency : list_at(metadata, {"dependencies"}))
    levels = std::max(levels, std::ranges::count(split(text_at(dependency, {"repository"}), '/'), ".."));
  for (; levels > 0; --levels) {
    real = real.parent_path();
    link_entries(real, stand_in());
  }
  return chart;
}

/// Gets the archive of one line's chart.
struct ChartGetter {
  const helm::HelmLine& line;
  const std::string& helm;
  const Deadline& deadline;
  std::string chart;

  CommandResult run(const Strings& words) const {
    const Strings settings =
        flags_among(line, {"--registry-config", "--repository-config", "--repository-cache", "--keyring"});
    return run_command({.program = helm, .arguments = words + settings}, deadline);
  }

  Strings access_flags() const {
    return flags_among(line, {"--username", "--password", "--pass-credentials", "--ca-file", "--cert-file",
                              "--key-file", "--insecure-skip-tls-verify", "--plain-http"});
  }

  Error failure(const CommandResult& result, const std::string& cure) const {
    return Error("helm cannot get the chart " + chart + ": " + helm::helm_error_text(result), cure);
  }

  std::string pull() const {
    const TemporaryFolder scratch;
    const Sweeper sweeper(scratch.path());
    const CommandResult result =
        run(Strings{"pull", chart, "--destination=" + scratch.path().string()} +
            flags_among(line, {"--repo", "--version", "--devel", "--verify"}) + access_flags());
    for (const auto& file : std::filesystem::directory_iterator(scratch.path())) {
      if (result.status == 0 && file.path().extension() != ".prov") return read_file(file.path());
    }
    throw failure(result,
                  "Check its name and version. For ALIAS/NAME, `helm repo list` shows the aliases, and `helm repo "
                  "update` fetches the newest versions.");
  }

  std::string read_archive() const {
    std::string bytes = read_file(chart);
    if (!line.has_switch("--verify")) return bytes;
    const TemporaryFolder scratch;
    const Sweeper sweeper(scratch.path());
    const std::filesystem::path copy = scratch.path() / std::filesystem::path(chart).filename();
    write_file_atomically(copy, bytes);
    write_file_atomically(copy.string() + ".prov", read_file(chart + ".prov"));
    if (const CommandResult result = run({"verify", copy}); result.status != 0)
      throw failure(result, "Check the signature and --keyring.");
    return bytes;
  }

  std::string read_folder() const {
    if (line.has_switch("--verify"))
      throw Error("--verify cannot check the folder " + chart, "Leave it out, or name a signed archive.");
    std::string bytes = snapshot_chart_folder(chart);
    const ChartFiles files = read_chart_archive(bytes, chart);
    const Strings missing = missing_dependencies(files);
    if (missing.empty()) return bytes;
    if (!line.has_switch("--dependency-update")) {
      throw Error("the chart " + chart + " has dependencies that are missing in charts/: " + join(missing, ", "),
                  "Run `helm dependency build`, or add --dependency-update.");
    }
    const TemporaryFolder scratch;
    const Sweeper sweeper(scratch.path());
    const std::filesystem::path stand_in = stand_in_for(chart, files.metadata(), scratch.path());
    // Unlike `helm dependency update`, this takes the upgrade's flags. Whether it then renders does not matter here.
    const CommandResult result = run(Strings{"template", stand_in, "--dependency-update"} + access_flags());
    bytes = snapshot_chart_folder(stand_in);
    if (missing_dependencies(read_chart_archive(bytes, chart)).empty()) return bytes;
    throw failure(result, "Check the dependencies in its Chart.yaml.");
  }
};

}  // namespace

std::shared_ptr<const ChartCopy> copy_chart_of(const helm::HelmLine& line, const std::string& helm,
                                               const Deadline& deadline) {
  const std::string chart = trim(line.arguments.at(2).text);
  std::error_code ignored;
  const bool is_here = std::filesystem::exists(chart, ignored);
  if (is_here && line.flag("--repo").value_or(shell::ShellWord{}) != shell::ShellWord{}) {
    throw Error(chart + " is both a path here and a chart of --repo, and releases of Helm differ on which they take",
                "Run this in another folder, or leave out --repo.");
  }
  if (!is_here && (chart.starts_with('.') || chart.starts_with('/')))
    throw Error("there is no chart folder or archive at " + chart, "Correct the path.");

  const ChartGetter getter{line, helm, deadline, chart};
  std::string bytes = !is_here                               ? getter.pull()
                      : std::filesystem::is_directory(chart) ? getter.read_folder()
                                                             : getter.read_archive();
  return std::make_shared<ChartCopy>(ChartCopy{std::move(bytes), !is_here});
}

}  // namespace driftgate::chart
