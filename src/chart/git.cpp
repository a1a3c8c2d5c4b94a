#include "chart/git.hpp"

#include "base/error.hpp"
#include "base/process.hpp"

namespace driftgate::chart {
namespace {

class Git {
 public:
  Git(const std::filesystem::path& folder, const Deadline& deadline)
      : program_(find_program("git").value_or("")), folder_(folder), deadline_(deadline) {
    if (program_.empty()) throw Error("--against needs git, which is not on PATH", "Install git.");
  }

  CommandResult attempt(const Strings& arguments, const std::string& index = "") const {
    Command command{program_, {"-C", folder_, "--literal-pathspecs"}};
    append(command.arguments, arguments);
    // A hook inherits these, and they would make git take the chart's folder for the top of the work tree.
    for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}) command.environment[name] = std::nullopt;
    if (!index.empty()) command.environment["GIT_INDEX_FILE"] = index;
    return run_command(command, deadline_);
  }

  std::string run(const Strings& arguments, const std::string& index = "") const {
    const CommandResult result = attempt(arguments, index);
    if (result.status != 0) {
      throw Error("git cannot read " + folder_ + ": " + join(split_words(result.err), " "),
                  "--against needs the chart to be in a git work tree.");
    }
    return result.out.substr(0, result.out.find_last_not_of('\n') + 1);
  }

 private:
  std::string program_;
  std::string folder_;
  Deadline deadline_;
};

constexpr std::string_view kLocalDependency = "file://";

/// The chart at `prefix` under `top`, with the file:// dependencies that `helm dependency build` would take from there.
ChartFiles with_local_dependencies(const std::filesystem::path& top, const std::string& prefix,
                                   const std::function<ChartFiles(const std::filesystem::path&)>& read) {
  ChartFiles chart = read(top / prefix);
  const Json metadata = chart.metadata();
  for (const Json& dependency : list_at(metadata, {"dependencies"})) {
    const std::string source = text_at(dependency, {"repository"});
    const std::string place = "charts/" + text_at(dependency, {"name"}) + "/";
    if (!source.starts_with(kLocalDependency) || chart.by_path.contains(place + "Chart.yaml")) continue;
    const auto folder = (std::filesystem::path(prefix) / source.substr(kLocalDependency.size())).lexically_normal();
    if (folder.is_absolute() || folder.string().starts_with("..") || !exists(top / folder / "Chart.yaml")) continue;
    for (const auto& [path, text] : read(top / folder).by_path) chart.by_path[place + path] = text;
  }
  return chart;
}

/// Checks the chart out beside the work tree, so that line endings and symbolic links come out as they do there.
std::optional<ChartFiles> chart_at(const Git& top, const std::string& commit, const std::string& prefix) {
  if (top.run({"ls-tree", commit, "--", prefix + "Chart.yaml"}).empty()) return std::nullopt;
  const TemporaryFolder scratch;
  const std::string index = scratch.path() / "index";
  const std::string tree = scratch.path() / "tree/";
  // A link or a local dependency may lead anywhere in the repository.
  const bool has_links = contains(top.run({"ls-tree", "-r", commit + ":" + prefix}), "120000 blob");
  const bool has_local = top.attempt({"grep", "-qF", std::string(kLocalDependency), commit, "--", prefix + "Chart.yaml",
                                      prefix + "requirements.yaml"})
                             .status == 0;
  const std::string part = has_links || has_local ? "" : prefix;
  top.run({"read-tree", "--no-sparse-checkout", "--prefix=" + part, commit + ":" + part}, index);
  top.run({"checkout-index", "--all", "--prefix=" + tree}, index);
  return with_local_dependencies(tree, prefix, [](const auto& folder) { return read_chart_folder(folder); });
}

}  // namespace

ChartHistory read_chart_history(const std::filesystem::path& folder, const std::string& ref, const Deadline& deadline) {
  const Git git(folder, deadline);
  if (git.run({"rev-parse", "--is-shallow-repository"}) == "true") {
    throw Error("this is a shallow clone, which cannot show what the branch changed",
                "Run `git fetch --unshallow`, or clone with the full history (fetch-depth: 0).");
  }
  const CommandResult tip = git.attempt({"rev-parse", "--verify", "--quiet", "--end-of-options", ref + "^{commit}"});
  if (tip.status != 0) throw Error("git does not know the ref " + ref, "Correct --against, or fetch that branch.");
  const CommandResult base = git.attempt({"merge-base", "HEAD", trim(tip.out)});
  if (base.status != 0)
    throw Error("HEAD and " + ref + " share no history", "Give the branch that this one merges into.");

  const auto read_source = [&](const std::filesystem::path& chart) {
    const Strings ignored =
        split(Git(chart, deadline).run({"ls-files", "-z", "--others", "--ignored", "--exclude-standard"}), '\0');
    if (is_listed("Chart.yaml", ignored)) throw Error("git ignores the chart in " + chart.string(), "Give its source.");
    return read_chart_folder(chart, ignored);
  };
  const std::string work_tree = git.run({"rev-parse", "--show-toplevel"});
  const Git top(work_tree, deadline);
  const std::string prefix = git.run({"rev-parse", "--show-prefix"});
  return {with_local_dependencies(work_tree, prefix, read_source), chart_at(top, trim(tip.out), prefix),
          chart_at(top, trim(base.out), prefix)};
}

}  // namespace driftgate::chart
