#include "shell/state.hpp"

#include <tuple>

#include "base/text.hpp"

namespace driftgate::shell {
namespace {

/// The shell changes these whatever a script assigns.
bool changes_by_itself(const std::string& name) {
  return is_one_of(name, {"_", "RANDOM", "SRANDOM", "SECONDS", "LINENO", "PIPESTATUS", "FUNCNAME", "OLDPWD", "OPTIND",
                          "EPOCHSECONDS", "EPOCHREALTIME", "BASHPID", "BASH_REMATCH", "UID", "EUID", "PPID", "SHLVL"});
}

/// The shell, the container runtime or Kubernetes sets these.
bool is_always_given(const std::string& name) {
  return is_one_of(name, {"HOME", "PATH", "HOSTNAME", "BASH", "SHELLOPTS", "OSTYPE", "HOSTTYPE", "BASH_SOURCE"}) ||
         name.starts_with("BASH_VERS") || name.starts_with("KUBERNETES_SERVICE_") ||
         name.starts_with("KUBERNETES_PORT");
}

/// The image may set it. Yet a script that gives a default expects it to be unset.
Variable left_to_the_image(const std::string& name) {
  return {{unknown("$" + name + ", which the container does not set")}, Truth::kNo};
}

Variable either_variable(const std::string& name, const Variable& one, const Variable& other) {
  return {either(one.items, other.items, "$" + name + ", which the script sets in more than one way"),
          either(one.set, other.set), either(one.exported, other.exported), one.is_array || other.is_array,
          one.is_read_only || other.is_read_only};
}

/// Keeps the entries that both maps have alike, and puts `differing` in place of any other.
template <typename Entry>
void merge_map(std::map<std::string, Entry>& map, const std::map<std::string, Entry>& other, const Entry& differing) {
  for (const auto& entry : other) map.try_emplace(entry.first, differing);
  for (auto& [name, entry] : map) {
    if (!other.contains(name) || other.at(name) != entry) entry = differing;
  }
}

}  // namespace

Value Variable::value() const {
  if (items.empty()) return {};
  return items[0].may_split ? unknown(items[0].unresolved, origins_of(items)) : items[0];
}

Variable any_variable(const std::string& what, unsigned origins) {
  return {{unknown_words(what, origins)}, Truth::kMaybe, Truth::kMaybe};
}

Variable State::get(const std::string& name) const {
  if (changes_by_itself(name)) return any_variable("$" + name);
  if (const auto found = variables.find(name); found != variables.end()) return *found->second;
  if (name == "IFS") return {{known(" \t\n")}};
  if (name == "PWD") return {{directory.text.starts_with('/') ? directory : unknown("$PWD")}};
  if (is_listed(name, surroundings->unknown_variables)) return {{unknown("$" + name)}, Truth::kYes, Truth::kYes};
  if (auto value = surroundings->variable(name)) return {{known(std::move(*value))}, Truth::kYes, Truth::kYes};
  return is_always_given(name) ? any_variable("$" + name) : left_to_the_image(name);
}

void State::put(const std::string& name, Variable variable) {
  variables[name] = std::make_shared<const Variable>(std::move(variable));
}

void State::forget(const std::string& name, const std::string& what, unsigned origins) {
  Variable variable = get(name);
  variable.items = {unknown_words(what, origins | (origins_of(variable.items) & kHelmText))};
  variable.set = Truth::kMaybe;
  if (exports_all != Truth::kNo) variable.exported = either(variable.exported, Truth::kYes);
  put(name, std::move(variable));
}

void State::leave_scope() {
  for (auto& [name, variable] : hidden.back()) put(name, std::move(variable));
  hidden.pop_back();
}

State State::inherited() const {
  State child{.surroundings = surroundings, .directory = directory, .files = files, .output = output};
  for (const auto& [name, stored] : variables) {
    if (is_one_of(name, {"IFS", "PWD"})) continue;
    Variable variable = *stored;
    variable.is_read_only = false;
    if (is_always_given(name) || variable.is_array) {
      variable = any_variable("$" + name, origins_of(variable.items));
    } else if (variable.exported == Truth::kNo) {
      variable = left_to_the_image(name);
    } else if (variable.exported == Truth::kMaybe || variable.set != Truth::kYes) {
      variable = either_variable(name, variable, left_to_the_image(name));
    }
    child.put(name, std::move(variable));
  }
  return child;
}

void State::merge(const State& other) {
  for (const auto& [name, variable] : other.variables) {
    if (!variables.contains(name)) put(name, get(name));
  }
  for (auto& [name, variable] : variables) {
    const auto found = other.variables.find(name);
    if (found != other.variables.end() && found->second == variable) continue;
    variable = std::make_shared<const Variable>(either_variable(name, *variable, other.get(name)));
  }
  for (size_t i = 0; i < hidden.size(); ++i) {
    merge_map(hidden[i], other.hidden.at(i), any_variable("a variable that is not always local"));
  }
  merge_map<const Statement*>(functions, other.functions, nullptr);
  const Value unwritten = unknown("a write that may not happen");
  for (const auto& entry : other.files) files.try_emplace(entry.first, unwritten);
  for (auto& [path, content] : files) {
    content = either(content, other.files.contains(path) ? other.files.at(path) : unwritten, unwritten.unresolved);
  }
  arguments = either(arguments, other.arguments, "$@, which the script sets in more than one way");
  directory = either(directory, other.directory, "a `cd` that may not run");
  // A pipeline may print nothing anyway, where it fails.
  if (output.is_blank() && other.output.is_answer()) output = other.output;
  if (!output.is_answer() || !other.output.is_blank()) output = either(output, other.output, "$(...)");
  exports_all = either(exports_all, other.exports_all);
  has_succeeded &= other.has_succeeded;
}

size_t State::size() const {
  size_t bytes = sizeof(State) + size_of(arguments) + output.text.size() + output.ending.size() + script.text.size() +
                 directory.text.size() + 64 * (variables.size() + functions.size() + hidden.size());
  for (const auto& entry : files) bytes += sizeof(entry) + entry.second.text.size();
  for (const Scope& scope : hidden) {
    for (const auto& entry : scope) bytes += sizeof(entry) + size_of(entry.second.items);
  }
  return bytes;
}

bool State::operator==(const State& other) const {
  const auto rest = [](const State& state) {
    return std::tie(state.hidden, state.functions, state.arguments, state.directory, state.files, state.output,
                    state.exports_all, state.has_succeeded);
  };
  const auto same = [](const auto& one, const auto& two) {
    return one.first == two.first && (one.second == two.second || *one.second == *two.second);
  };
  return rest(*this) == rest(other) && std::ranges::equal(variables, other.variables, same);
}

void Outcome::add(Ending ending, State state) {
  if (const auto found = states.find(ending); found != states.end()) return found->second.merge(state);
  states.emplace(ending, std::move(state));
}

void Outcome::add(Outcome other) {
  for (auto& [ending, state] : other.states) add(ending, std::move(state));
}

std::optional<State> Outcome::take(Ending ending) {
  auto entry = states.extract(ending);
  if (entry.empty()) return std::nullopt;
  return std::move(entry.mapped());
}

std::optional<State> Outcome::take_next() {
  std::optional<State> next = take(kSuccess);
  merge_into(next, take(kFailure));
  return next;
}

void Outcome::land(Ending::Jump jump) {
  for (const bool failed : {false, true}) {
    if (auto state = take({jump, failed})) add({.failed = failed}, std::move(*state));
  }
}

Outcome ended(Truth succeeds, State state, Ending::Jump jump) {
  Outcome outcome;
  if (succeeds == Truth::kMaybe) outcome.add({jump, false}, state);
  outcome.add({jump, succeeds != Truth::kYes}, std::move(state));
  return outcome;
}

void merge_into(std::optional<State>& state, std::optional<State> other) {
  if (!state) {
    state = std::move(other);
  } else if (other) {
    state->merge(*other);
  }
}

}  // namespace driftgate::shell
