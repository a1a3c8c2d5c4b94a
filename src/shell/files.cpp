#include <filesystem>

#include "base/error.hpp"
#include "shell/interpreter.hpp"

namespace driftgate::shell {
namespace {

/// Whether each word is sure to be no option, or one of these letters.
bool has_only_options(const Values& words, std::string_view letters) {
  return std::ranges::all_of(words, [&](const Value& word) {
    if (!word.text.starts_with('-')) return word.is_known() || (!word.text.empty() && !word.may_split);
    return word.is_known() && word.text.find_first_not_of(letters, 1) == std::string::npos;
  });
}

bool is_sure_to_write_nothing(const std::string& name, const Values& operands) {
  const Value text = joined(operands, " ");
  if (name == "awk") {
    const std::string printed = text.text.substr(std::min(text.text.find("print"), text.text.size()));
    return text.is_known() && has_only_options(operands, "v") && !contains_any(printed, {">", "|"}) &&
           !contains_any(text.text, {"system", "getline"});
  }
  if (name == "sed")
    return text.is_known() && has_only_options(operands, "neEr") && !contains(lowercase(text.text), "w");
  if (name == "xargs") return operands.empty();
  if (name == "yq") return has_only_options(operands, "re");
  if (name == "sort") return has_only_options(operands, "Vrnu");
  if (name == "curl") return has_only_options(operands, "fsSLkXHdm");
  if (name == "kubectl")
    return has_word(operands, {"get", "version", "rollout", "wait"}) && !has_word(operands, {"cp"});
  if (name == "helm") {
    return has_word(operands, {"repo", "registry", "search", "show", "list", "ls", "status", "history", "get",
                               "version", "upgrade", "rollback"}) &&
           !has_word(operands, {"pull", "fetch"});
  }
  return is_one_of(name, {"echo", "printf", "cat",    "grep",  "cut",    "tr",      "head",    "tail",
                          "jq",   "date",   "sleep",  "mkdir", "mktemp", "ls",      "chmod",   "wc",
                          "seq",  "which",  "base64", "diff",  "cmp",    "dirname", "basename"});
}

bool is_default_kubeconfig(const Value& path) {
  return path.text.ends_with(".kube/config") || path.ending.ends_with(".kube/config");
}

/// The command, as far as it shows that it changes the kubeconfig; else empty.
std::string kubeconfig_change_by(const std::string& name, const Values& words) {
  if (is_one_of(name, {"kubectx", "kubens"})) return name;
  if (is_one_of(name, {"cp", "mv", "ln", "tee", "install"}) && is_default_kubeconfig(words.back())) {
    return name + " ... ~/.kube/config";
  }
  const bool configures = is_one_of(name, {"kubectl", "oc"}) && has_word(words, {"config"});
  for (const Value& word : words) {
    if (configures && is_one_of(word.text, {"use-context", "use", "set-context", "set-cluster", "set"})) {
      return name + " config " + word.text;
    }
    const bool signs_in = is_one_of(name, {"oc", "tsh"}) && is_one_of(word.text, {"login", "project"});
    // As in aws, eksctl, gcloud, az, doctl and kind.
    const bool fetches =
        !is_one_of(name, {"kubectl", "helm"}) && !is_plain_tool(name) &&
        is_one_of(word.text, {"update-kubeconfig", "write-kubeconfig", "get-credentials", "kubeconfig"});
    if (signs_in || fetches) return shorten(name, 80) + " ... " + word.text;
  }
  return "";
}

}  // namespace

Value path_from(const Value& directory, const Value& path) {
  if (!path.is_known()) return unknown(path.unresolved);
  if (!path.text.starts_with('/') && !directory.is_known()) return unknown(directory.unresolved);
  std::string full = (std::filesystem::path(directory.text) / path.text).lexically_normal();
  if (full.size() > 1 && full.ends_with('/')) full.pop_back();
  return known(full == "." ? "" : full);
}

std::optional<std::string> Interpreter::mounted(const Value& path, const State& state) {
  const Value full = path_from(state.directory, path);
  spend(2000);
  auto content = full.is_known() && !full.is("") ? state.surroundings->file(full.text) : std::nullopt;
  if (content) spend(content->size());
  return content;
}

/// Many scripts read a file that bears on nothing, so one that driftgate may not read is no error.
Value Interpreter::content_of(const Value& path, const State& state) {
  if (path.is("/dev/null")) return {};
  try {
    if (auto content = mounted(path, state)) return known(std::move(*content));
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::kNoRight) throw;
  }
  const Value full = path_from(state.directory, path);
  // It may be a mounted script, which may run helm.
  if (path.is_known() && !full.is_known()) return unknown("a file in an unknown directory", kHelmText);
  const auto written = state.files.find(full.text);
  return unknown("a file that is not mounted",
                 path.origins | (written == state.files.end() ? 0U : origins_of(written->second)));
}

/// A write to an unknown path may be to any file, and one path may be spelled from the root or from the directory.
void Interpreter::write(const Value& path, const Value& content, State& state) {
  if (is_default_kubeconfig(path)) kubeconfig_change_ = "... > ~/.kube/config";
  ++writes_;
  const Value full = path_from(state.directory, path);
  for (auto& [name, old] : state.files) {
    spend(sizeof(Value));
    if (!full.is_known() || name.starts_with('/') != full.text.starts_with('/'))
      old = unknown("a write", origins_of(old));
  }
  state.files[full.text] =
      full.is_known() ? content : unknown("a write", origins_of(content) | state.files[""].origins);
}

/// Of a program that is not followed.
void Interpreter::note_effects(const std::string& name, const Values& words, State& state) {
  if (!is_sure_to_write_nothing(name, after(words, 1))) write(unknown("a program"), {}, state);
  if (name == "ln") distrusts_files_ = true;
  if (std::string change = kubeconfig_change_by(name, words); !change.empty()) kubeconfig_change_ = std::move(change);
}

}  // namespace driftgate::shell
