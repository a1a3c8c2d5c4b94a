#include "cronjob/container.hpp"

#include <filesystem>

#include "base/encoding.hpp"
#include "helm/helm_line.hpp"
#include "model/object.hpp"

namespace driftgate::cronjob {
namespace {

/// Other programs have an `upgrade` too, as in `alembic upgrade head`.
bool are_arguments_of_helm(const Strings& words) {
  const helm::HelmLine line =
      helm::parse_helm_line({mapped(words, [](const std::string& word) { return shell::ShellWord{word}; })});
  const auto is_helms = [](const helm::HelmLine::Flag& flag) { return helm::find_helm_flag(flag.name) != nullptr; };
  return line.starts_with({"upgrade"}) && line.arguments.size() == 3 && std::ranges::all_of(line.flags, is_helms) &&
         (!line.flags.empty() || contains(line.arguments[2].text, "/"));
}

}  // namespace

Container::Container(kube::ApiClient& api, const Json& cron_job, Json spec, redact::Redactor& redactor)
    : api_(api),
      redactor_(redactor),
      namespace_name_(text_at(cron_job, {"metadata", "namespace"})),
      pod_(pod_template(cron_job)),
      spec_(std::move(spec)) {}

const Json& Container::stored(bool secret, const std::string& name) {
  const std::string path = kube::api_path("v1", secret ? "secrets" : "configmaps", namespace_name_, name);
  if (!sources_.contains(path)) {
    sources_[path] = api_.get(path, std::string("the upgrader's ") + (secret ? "Secret " : "ConfigMap ") + name);
    redactor_.learn_object(sources_[path]);
  }
  return at(sources_[path], {"data"});
}

std::optional<std::string> Container::stored_value(bool secret, const std::string& name, const std::string& key) {
  if (name.empty()) return std::nullopt;
  const Json& value = at(stored(secret, name), {key});
  if (!value.is_string()) return std::nullopt;
  return secret ? base64_decode(plain_text(value)) : plain_text(value);
}

/// Kubernetes replaces $(NAME) with a variable defined earlier, and $$ with $.
std::string Container::expand_references(const std::string& text, size_t end) {
  std::string expanded;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto name = text.compare(i, 2, "$(") == 0 ? between(text.substr(i), "$(", ")") : std::nullopt;
    const auto value = name && !contains(*name, " ") ? variable_before(*name, end) : std::nullopt;
    expanded += value.value_or(std::string(1, text[i]));
    if (value) {
      i += name->size() + 2;
    } else if (text.compare(i, 2, "$$") == 0) {
      ++i;
    }
  }
  return expanded;
}

std::optional<std::string> Container::variable_before(const std::string& name, size_t end) {
  const Json::array_t& variables = list_at(spec_, {"env"});
  for (size_t i = end; i-- > 0;) {
    if (text_at(variables[i], {"name"}) != name) continue;
    const Json& from = at(variables[i], {"valueFrom"});
    if (from.is_null()) return expand_references(text_at(variables[i], {"value"}), i);
    if (text_at(from, {"fieldRef", "fieldPath"}) == "metadata.namespace") return namespace_name_;
    const bool secret = from.contains("secretKeyRef");
    const Json& reference = at(from, {secret ? "secretKeyRef" : "configMapKeyRef"});
    return stored_value(secret, text_at(reference, {"name"}), text_at(reference, {"key"}));
  }
  std::optional<std::string> value;
  for (const Json& source : list_at(spec_, {"envFrom"})) {
    const std::string prefix = text_at(source, {"prefix"});
    if (!name.starts_with(prefix)) continue;
    const bool secret = source.contains("secretRef");
    const std::string holder = text_at(source, {secret ? "secretRef" : "configMapRef", "name"});
    if (const auto found = stored_value(secret, holder, name.substr(prefix.size()))) value = found;
  }
  return value;
}

std::optional<std::string> Container::variable(const std::string& name) {
  return variable_before(name, list_at(spec_, {"env"}).size());
}

std::optional<std::string> Container::file_in_volume(const Json& volume, const std::string& path) {
  // Of two sources with the same path, the kubelet keeps the later.
  const Json::array_t& sources = list_at(volume, {"projected", "sources"});
  for (size_t i = sources.size(); i-- > 0;) {
    if (auto content = file_in_volume(sources[i], path)) return content;
    const auto is_path = [&](const Json& item) { return text_at(item, {"path"}) == path; };
    if (std::ranges::any_of(list_at(sources[i], {"downwardAPI", "items"}), is_path)) return std::nullopt;
  }
  const bool secret = volume.contains("secret");
  const Json& source = at(volume, {secret ? "secret" : "configMap"});
  std::string key = list_at(source, {"items"}).empty() ? path : "";
  for (const Json& item : list_at(source, {"items"})) {
    if (text_at(item, {"path"}) == path) key = text_at(item, {"key"});
  }
  return stored_value(secret, text_at(source, {source.contains("secretName") ? "secretName" : "name"}), key);
}

/// The deepest mount that the path is in, which covers any other, and the path within it. Null where there is none.
std::pair<Json, std::string> Container::mount_of(const std::string& path) const {
  namespace fs = std::filesystem;
  const fs::path absolute = (fs::path("/") / text_at(spec_, {"workingDir"}) / path).lexically_normal();
  std::pair<Json, std::string> found = {nullptr, absolute};
  for (const Json& mount : list_at(spec_, {"volumeMounts"})) {
    const fs::path place = (fs::path("/") / text_at(mount, {"mountPath"})).lexically_normal();
    const fs::path inside = absolute.lexically_relative(place);
    if (inside.empty() || *inside.begin() == "..") continue;
    const std::string rest = inside == "." ? "" : inside.string();
    if (rest.size() <= found.second.size()) found = {mount, rest};
  }
  return found;
}

std::optional<std::string> Container::file(const std::string& path) {
  const auto [mount, rest] = mount_of(path);
  const std::string part =
      text_at(mount, {"subPath"}) + expand_references(text_at(mount, {"subPathExpr"}), list_at(spec_, {"env"}).size());
  const std::filesystem::path inside = rest.empty() ? std::filesystem::path(part) : std::filesystem::path(part) / rest;
  for (const Json& volume : list_at(pod_, {"spec", "volumes"})) {
    if (mount.is_null() || text_at(volume, {"name"}) != text_at(mount, {"name"})) continue;
    if (auto content = file_in_volume(volume, inside.lexically_normal())) return content;
  }
  if (path.ends_with("/run/secrets/kubernetes.io/serviceaccount/namespace")) return namespace_name_;
  return std::nullopt;
}

bool Container::shares(const std::string& path) const {
  const std::string volume = text_at(mount_of(path).first, {"name"});
  Json::array_t others = list_at(pod_, {"spec", "containers"});
  // Other init containers have ended by then.
  std::ranges::copy_if(list_at(pod_, {"spec", "initContainers"}), std::back_inserter(others),
                       [](const Json& other) { return text_at(other, {"restartPolicy"}) == "Always"; });
  return std::ranges::any_of(others, [&](const Json& other) {
    return other != spec_ && std::ranges::any_of(list_at(other, {"volumeMounts"}), [&](const Json& mount) {
             return text_at(mount, {"name"}) == volume && !flag_at(mount, {"readOnly"});
           });
  });
}

Strings Container::helm_variables() {
  Strings names = mapped(list_at(spec_, {"env"}), [](const Json& entry) { return text_at(entry, {"name"}); });
  for (const Json& source : list_at(spec_, {"envFrom"})) {
    const std::string prefix = text_at(source, {"prefix"});
    const bool secret = source.contains("secretRef");
    const std::string holder = text_at(source, {secret ? "secretRef" : "configMapRef", "name"});
    if (holder.empty() || !(prefix.starts_with("HELM_") || std::string_view("HELM_").starts_with(prefix))) continue;
    for (const auto& entry : stored(secret, holder).items()) names.push_back(prefix + entry.key());
  }
  std::erase_if(names, [](const std::string& name) { return !name.starts_with("HELM_"); });
  return names;
}

std::vector<shell::HelmRun> Container::helm_runs() {
  Strings command = strings_at(spec_, {"command"}) + strings_at(spec_, {"args"});
  // Without a command the image's entry point runs, which for a Helm image is helm.
  const bool names_change =
      std::ranges::any_of(command, [](const std::string& word) { return word == "upgrade" || changes_release(word); });
  if (list_at(spec_, {"command"}).empty() && names_change && !is_listed("helm", command) &&
      (contains(image(), "helm") || are_arguments_of_helm(command))) {
    command.insert(command.begin(), "helm");
  }
  for (std::string& word : command) word = expand_references(word, list_at(spec_, {"env"}).size());

  shell::ShellSurroundings surroundings{[this](const std::string& name) { return variable(name); },
                                        [this](const std::string& path) { return file(path); },
                                        [this] { return helm_variables(); }};
  for (const Json& entry : list_at(spec_, {"env"})) {
    const Json& from = at(entry, {"valueFrom"});
    const bool is_from_pod = from.contains("fieldRef") || from.contains("resourceFieldRef");
    if (is_from_pod && !variable(text_at(entry, {"name"}))) {
      surroundings.unknown_variables.push_back(text_at(entry, {"name"}));
    }
  }
  return shell::find_helm_runs(command, surroundings);
}

}  // namespace driftgate::cronjob
