#include "helm/helm_line.hpp"

#include "base/error.hpp"

namespace driftgate {
namespace {

bool takes_value(std::string_view flag) {
  return flag.starts_with("--set") || (flag.starts_with("--kube-") && flag != "--kube-insecure-skip-tls-verify") ||
         is_one_of(flag, {"--namespace",
                          "--values",
                          "--version",
                          "--repo",
                          "--timeout",
                          "--server-side",
                          "--output",
                          "--description",
                          "--history-max",
                          "--labels",
                          "--username",
                          "--password",
                          "--ca-file",
                          "--cert-file",
                          "--key-file",
                          "--keyring",
                          "--post-renderer",
                          "--post-renderer-args",
                          "--kubeconfig",
                          "--burst-limit",
                          "--qps",
                          "--registry-config",
                          "--repository-cache",
                          "--repository-config",
                          "--content-cache",
                          "--color",
                          "--colour"});
}

/// "-nlab" and "-n=lab" become "--namespace=lab".
std::string long_form(const std::string& word) {
  static const std::map<char, std::string> names = {{'n', "--namespace"}, {'f', "--values"},  {'o', "--output"},
                                                    {'l', "--labels"},    {'i', "--install"}, {'u', "--username"},
                                                    {'p', "--password"}};
  const auto name = word.size() > 1 && word[0] == '-' ? names.find(word[1]) : names.end();
  if (name == names.end()) return word;
  return name->second + (word.size() == 2 || word[2] == '=' ? "" : "=") + word.substr(2);
}

Error unknown_flag_value(const std::string& what, const ShellWord& word) {
  return Error(what + " depends on " + word.unresolved + ", which only the running script knows");
}

std::string content_of_file(const std::string& flag, const std::string& path, const FileLookup& files) {
  auto content = files(path);
  if (!content) throw Error("the file of " + flag + " " + path + " is not mounted from a ConfigMap or Secret");
  return std::move(*content);
}

void add_values(const HelmLine::Flag& flag, const FileLookup& files, std::vector<ValuesSource>& values) {
  if (!flag.value.is_known()) throw unknown_flag_value(flag.name, flag.value);
  if (flag.name != "--values" && flag.name != "--set-file") return values.push_back({flag.name, flag.value.text});
  for (const std::string& item : split(flag.value.text, ',')) {
    if (flag.name == "--values") {
      values.push_back({flag.name, content_of_file(flag.name, item, files), item});
    } else {
      const size_t path = item.find('=') + 1;
      values.push_back({"--set-literal", item.substr(0, path) + content_of_file(flag.name, item.substr(path), files)});
    }
  }
}

}  // namespace

std::optional<ShellWord> HelmLine::flag(std::string_view name) const {
  const auto found = std::find_if(flags.rbegin(), flags.rend(), [&](const Flag& given) { return given.name == name; });
  return found == flags.rend() ? std::nullopt : std::optional(found->value);
}

bool HelmLine::has_switch(std::string_view name) const {
  const auto value = flag(name);
  if (value && !value->is_known()) throw unknown_flag_value(std::string(name), *value);
  return value && !is_one_of(lowercase(value->text), {"false", "f", "0", "none"});
}

std::optional<ShellWord> HelmLine::argument(size_t index) const {
  return index < arguments.size() ? std::optional(arguments[index]) : std::nullopt;
}

bool HelmLine::starts_with(Keys words) const {
  return arguments.size() >= words.size() &&
         std::equal(words.begin(), words.end(), arguments.begin(),
                    [](std::string_view word, const ShellWord& given) { return word == given.text; });
}

HelmLine parse_helm_line(const ShellCommand& words) {
  HelmLine line;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string word = long_form(words[i].text);
    const size_t sign = word.find('=');
    const bool takes_next = takes_value(word) && i + 1 < words.size() && !words[i + 1].text.starts_with("--");
    const bool name_is_known = words[i].is_known() || sign != std::string::npos || takes_next;
    if (!word.starts_with('-') || !name_is_known) {
      line.arguments.push_back(words[i]);
    } else if (sign != std::string::npos) {
      line.flags.push_back({word.substr(0, sign), {word.substr(sign + 1), words[i].unresolved}});
    } else if (takes_next) {
      line.flags.push_back({word, words[++i]});
    } else {
      line.flags.push_back({word, {"true"}});
    }
  }
  return line;
}

std::optional<HelmLine> as_helm_line(const ShellCommand& command) {
  // Variables and wrappers such as exec, timeout or a retry function may come first; messages may mention helm.
  const auto base_name = [](const ShellWord& word) { return word.text.substr(word.text.rfind('/') + 1); };
  const auto program = std::ranges::find_if(command, [](const ShellWord& word) { return !contains(word.text, "="); });
  if (program == command.end() || contains_any(lowercase(base_name(*program)), {"echo", "print", "log", "info", "warn",
                                                                                "err", "die", "say", "debug", ":"})) {
    return std::nullopt;
  }
  const auto helm = std::find_if(program, command.end(), [&](const ShellWord& word) {
    return is_one_of(base_name(word), {"helm", "helm3", "helm4"});
  });
  return helm == command.end() ? std::nullopt : std::optional(parse_helm_line({helm + 1, command.end()}));
}

void apply_upgrade_flags(const HelmLine& line, const FileLookup& files, UpgradeFlags& flags) {
  if (line.flag("--post-renderer")) throw Error("it uses --post-renderer, which driftgate cannot run");
  // Unless the words are just `upgrade`, the release and the chart, an unknown one may be any flag.
  const auto unknown = std::ranges::find_if_not(line.arguments.rbegin(), line.arguments.rend(), &ShellWord::is_known);
  if (line.arguments.size() != 3 && unknown != line.arguments.rend()) throw unknown_flag_value("the line", *unknown);

  // Of several modes, Helm takes the last here.
  for (const ValuesMode mode : {ValuesMode::kResetThenReuse, ValuesMode::kReuse, ValuesMode::kReset}) {
    if (line.has_switch("--" + to_string(mode))) flags.values_mode = mode;
  }
  for (const HelmLine::Flag& flag : line.flags) {
    if (flag.name == "--values" || flag.name.starts_with("--set")) add_values(flag, files, flags.values);
  }
  if (const auto method = line.flag("--server-side")) {
    flags.server_side = method->text == "auto" ? std::nullopt : std::optional(line.has_switch("--server-side"));
  }
  flags.force_conflicts |= line.has_switch("--force-conflicts");
  flags.force_replace |= line.has_switch("--force") || line.has_switch("--force-replace");
  flags.take_ownership |= line.has_switch("--take-ownership");
  flags.rolls_back |= line.has_switch("--atomic") || line.has_switch("--rollback-on-failure");
  flags.no_hooks |= line.has_switch("--no-hooks");
  flags.skip_schema_validation |= line.has_switch("--skip-schema-validation");
}

}  // namespace driftgate
