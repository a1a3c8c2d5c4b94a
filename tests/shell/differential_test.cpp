// Real shells judge the reader. DRIFTGATE_SCRIPTS sets how many scripts are tried, and DRIFTGATE_FIRST_SCRIPT the seed.

#include <fmt/format.h>

#include <fstream>
#include <span>

#include "base/process.hpp"
#include "script_writer.hpp"
#include "shell/script.hpp"
#include "support/catch.hpp"

namespace driftgate {
namespace {

// Each run is one record: the two variables ("" if unset, else "=value") and then the arguments.
constexpr std::string_view kRecordingHelm = R"(#!/bin/sh
printf '%s\037' "${HELM_NAMESPACE+=$HELM_NAMESPACE}" "${HELM_DEBUG+=$HELM_DEBUG}" "$@" >>"runs/$$"
printf '\036' >>"runs/$$"
)";
// Succeeds on two of three throws, and at last on none, so that every loop ends.
constexpr std::string_view kCoin = R"(#!/bin/sh
read -r count <throws
echo $((count + 1)) >throws
[ $((count % 3)) != 0 ] && [ "$count" -lt 16 ]
)";
constexpr std::string_view kHiddenFile = "A=h; export HELM_NAMESPACE=h; set -- h; hidden() { B=h; }\n";

bool word_fits(const shell::ShellWord& claimed, std::string_view real) {
  if (claimed.is_known()) return real == claimed.text;
  return real.starts_with(claimed.text);
}

bool words_fit(std::span<const shell::ShellWord> claimed, std::span<const std::string> real) {
  // Which numbers of real words the claimed ones so far can stand for.
  std::vector<bool> fits(real.size() + 1);
  fits[0] = true;
  for (const shell::ShellWord& word : claimed) {
    std::vector<bool> next = word.may_split ? fits : std::vector<bool>(fits.size());
    bool is_open = false;
    for (size_t i = 0; i < real.size(); ++i) {
      is_open = (is_open && word.may_split) || (fits[i] && word_fits(word, real[i]));
      if (is_open) next[i + 1] = true;
    }
    fits = std::move(next);
  }
  return fits.back();
}

bool variable_fits(const shell::HelmRun& run, const std::string& name, const std::string& real) {
  const auto claimed = run.environment.find(name);
  if (claimed == run.environment.end()) return real.empty();
  return real.empty() ? !claimed->second.is_known() : word_fits(claimed->second, real.substr(1));
}

bool run_fits(const shell::HelmRun& run, const Strings& real) {
  return variable_fits(run, "HELM_NAMESPACE", real.at(0)) && variable_fits(run, "HELM_DEBUG", real.at(1)) &&
         words_fit(run.words, std::span(real).subspan(2));
}

bool is_fully_known(const shell::HelmRun& run) {
  return std::ranges::all_of(run.words, &shell::ShellWord::is_known) &&
         std::ranges::all_of(run.environment, [](const auto& entry) { return entry.second.is_known(); });
}

class ShellBench {
 public:
  ShellBench() {
    for (const auto& [name, text] : {std::pair("helm", kRecordingHelm), {"coin", kCoin}, {"hidden.sh", kHiddenFile}}) {
      write_file_atomically(folder_.path() / name, text);
      std::filesystem::permissions(folder_.path() / name, std::filesystem::perms::owner_all);
    }
  }

  std::vector<shell::HelmRun> claimed_runs(const std::string& shell, const std::string& script,
                                           const std::string& library) {
    const auto variable = [&](const std::string& name) {
      return given_.contains(name) ? given_.at(name) : std::nullopt;
    };
    const auto file = [&](const std::string& path) { return path == "lib.sh" ? std::optional(library) : std::nullopt; };
    return shell::find_helm_runs({shell, "-c", script, "script", "p", "q r"},
                                 {variable, file, [] { return Strings{"HELM_DEBUG"}; }});
  }

  std::vector<Strings> real_runs(const std::string& shell, const std::string& script, const std::string& library,
                                 unsigned seed) {
    const std::filesystem::path& folder = folder_.path();
    std::filesystem::remove_all(folder / "runs");
    std::filesystem::create_directory(folder / "runs");
    std::ofstream(folder / "lib.sh") << library;
    std::ofstream(folder / "throws") << seed / 3 % 3 << '\n';
    Command command{find_program("env").value(), {"-i", "-C", folder, "PATH=" + folder.string() + ":/usr/bin:/bin"}};
    for (const auto& [name, value] : given_) command.arguments.push_back(name + "=" + value.value());
    // A rare script doubles a variable in a loop, and would fill the memory.
    append(command.arguments, {"prlimit", "--as=400000000", shell, "-c", script, "script", "p", "q r"});
    run_command(command, Deadline(std::chrono::seconds(60)));
    std::vector<Strings> runs;
    for (const auto& file : std::filesystem::directory_iterator(folder / "runs")) {
      for (const std::string& record : split(read_file(file), '\036')) {
        if (!record.empty()) runs.push_back(split(record.substr(0, record.size() - 1), '\037'));
      }
    }
    return runs;
  }

 private:
  TemporaryFolder folder_;
  std::map<std::string, std::optional<std::string>> given_ = {{"GIVEN", "g h"}, {"EMPTY", ""}, {"HELM_DEBUG", "0"}};
};

}  // namespace

TEST_CASE("what the reader claims to know of a script is what real shells do") {
  const auto first = static_cast<unsigned>(parse_integer(environment("DRIFTGATE_FIRST_SCRIPT")).value_or(0));
  const auto count = static_cast<unsigned>(parse_integer(environment("DRIFTGATE_SCRIPTS")).value_or(30));
  ShellBench bench;
  size_t total = 0;
  size_t fully_known = 0;
  size_t refused = 0;
  for (unsigned seed = first; seed < first + count; ++seed) {
    const bool for_bash = seed % 3 == 0;
    ScriptWriter writer(seed, for_bash);
    const std::string library = writer.library();
    const std::string script = writer.script();
    for (const std::string& shell : for_bash ? Strings{"bash"} : Strings{"sh", "bash"}) {
      std::vector<shell::HelmRun> claimed;
      if (error_of([&] { claimed = bench.claimed_runs(shell, script, library); }).cause() != "no error") {
        ++refused;
        continue;
      }
      // Nothing is claimed of a script that is in doubt.
      if (!claimed.empty() && !claimed[0].doubt.empty()) continue;
      for (const Strings& real : bench.real_runs(shell, script, library, seed)) {
        const auto fits = [&](const shell::HelmRun& run) { return run_fits(run, real); };
        ++total;
        if (std::ranges::any_of(claimed, [&](const shell::HelmRun& run) { return is_fully_known(run) && fits(run); })) {
          ++fully_known;
        } else if (std::ranges::none_of(claimed, fits)) {
          FAIL_CHECK(fmt::format("seed {}, {}: no claim fits {}\n{}\nlib.sh:\n{}", seed, shell, join(real, "|"), script,
                                 library));
          break;
        }
      }
    }
  }
  const std::string result =
      fmt::format("{} runs of helm, {} fully known; {} readings refused", total, fully_known, refused);
  if (!environment("DRIFTGATE_SCRIPTS").empty()) WARN(result);
  CAPTURE(result);
  CHECK(total > count);
  CHECK(fully_known * 2 > total);
  CHECK(refused * 50 <= count);
}

}  // namespace driftgate
