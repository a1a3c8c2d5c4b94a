#include "shell/script.hpp"

#include "base/error.hpp"
#include "shell/interpreter.hpp"

namespace driftgate::shell {
namespace {

/// Whether the two may be one and the same run, of which more is known on one reading.
bool may_be_same(const HelmRun& one, const HelmRun& other) {
  for (size_t i = 0; i < one.words.size() && i < other.words.size(); ++i) {
    if (one.words[i].may_split || other.words[i].may_split) break;
    if (one.words[i].is_known() && other.words[i].is_known() && one.words[i] != other.words[i]) return false;
  }
  return true;
}

}  // namespace

std::vector<HelmRun> Interpreter::helm_runs(const Strings& command, const ShellSurroundings& surroundings) {
  if (!command.empty()) run_program(mapped(command, known), {.surroundings = &surroundings});
  const auto upgrades = [](const HelmRun& run) { return std::ranges::count(run.words, ShellWord{"upgrade"}) > 0; };
  if (!unreadable_.empty() && std::ranges::none_of(runs_, upgrades)) runs_.push_back({{unknown_words(unreadable_)}});
  for (HelmRun& run : runs_) run.doubt = doubt_.empty() ? unreadable_ : doubt_;
  return std::move(runs_);
}

Values Interpreter::words_of(const Statement& simple, const ShellSurroundings& surroundings) {
  State state{.surroundings = &surroundings, .arguments = {unknown_words("$@")}};
  state.script = unknown("$0");
  return expand_all(simple.words, state);
}

std::vector<HelmRun> find_helm_runs(const std::vector<std::string>& command, const ShellSurroundings& surroundings) {
  std::vector<HelmRun> runs = Interpreter().helm_runs(command, surroundings);
  // A condition on helm's answer takes a second run of helm, which gives that answer.
  if (runs.size() < 2) return runs;
  for (const auto& [assumption, is_skipped] : {std::pair(Assumption::kSameVersion, &HelmRun::skips_same_version),
                                               {Assumption::kOlderVersion, &HelmRun::skips_older_version},
                                               {Assumption::kHealthy, &HelmRun::skips_healthy_release}}) {
    const std::vector<HelmRun> left = Interpreter(assumption).helm_runs(command, surroundings);
    for (HelmRun& run : runs) {
      run.*is_skipped = std::ranges::none_of(left, [&](const HelmRun& one) { return may_be_same(run, one); });
    }
  }
  return runs;
}

ShellCommand split_shell_words(std::string_view text, const VariableLookup& environment) {
  constexpr size_t kLongestWords = 300'000;
  if (text.size() > kLongestWords) throw Error("it is too long to be read");
  const Statement words = parse_words(replace_all(text, "\r\n", "\n"));
  if (words.kind == Statement::Kind::kUnreadable) throw Error("it is not a list of shell words");
  const ShellSurroundings surroundings{environment, [](const std::string&) { return std::optional<std::string>(); }};
  const Values values = Interpreter().words_of(words, surroundings);
  return {values.begin(), values.end()};
}

}  // namespace driftgate::shell
