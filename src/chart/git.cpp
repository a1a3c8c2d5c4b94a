#include "chart/git.hpp"

#include "base/error.hpp"
#include "base/process.hpp"

namespace driftgate {
namespace {

class Git {
 public:
  Git(const std::filesystem::path& folder, const Deadline& deadline)
      : program_(find_program("git").value_or("")), folder_(folder), deadline_(deadline) {
    if (program_.empty()) throw Error("--against needs git, which is not on PATH", "Install git.");
  }

  CommandResult attempt(const Strings& arguments, const std::string& index = "") const {
    Command command{program_, {"-C", folder_, "--literal-pathspecs"}};
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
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

/// Checks the chart out beside the work tree, so that line endings and symbolic links come out as they do there.
std::optional<ChartFiles> chart_at(const Git& top, const std::string& commit, const std::string& prefix) {
  if (top.run({"ls-tree", commit, "--", prefix + "Chart.yaml"}).empty()) return std::nullopt;
  const TemporaryFolder scratch;
  const std::string index = scratch.path() / "index";
  const std::string tree = scratch.path() / "tree/";
  // A link may lead anywhere in the repository.
  const bool has_links = contains(top.run({"ls-tree", "-r", commit + ":" + prefix}), "120000 blob");
  const std::string part = has_links ? "" : prefix;
  top.run({"read-tree", "--no-sparse-checkout", "--prefix=" + part, commit + ":" + part}, index);
  top.run({"checkout-index", "--all", "--prefix=" + tree}, index);
  return read_chart_folder(tree + prefix);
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

  Strings ignored = split(git.run({"ls-files", "-z", "--others", "--ignored", "--exclude-standard"}), '\0');
  if (is_listed("Chart.yaml", ignored)) throw Error("git ignores the chart in " + folder.string(), "Give its source.");
  const Git top(git.run({"rev-parse", "--show-toplevel"}), deadline);
  const std::string prefix = git.run({"rev-parse", "--show-prefix"});
  return {read_chart_folder(folder, ignored), chart_at(top, trim(tip.out), prefix),
          chart_at(top, trim(base.out), prefix)};
}

}  // namespace driftgate
