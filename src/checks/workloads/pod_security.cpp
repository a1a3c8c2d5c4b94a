#include "checks/workloads/admission.hpp"

namespace driftgate::checks::workloads {
namespace {

constexpr std::string_view kWarningStart = "would violate PodSecurity \"";
constexpr int kBaseline = 1;

int level_named(const std::string& name) {
  return name.empty() ? -1 : name == "privileged" ? 0 : name == "baseline" ? kBaseline : 2;
}

int level_of(const Json& name_space, const std::string& mode) {
  return level_named(text_at(name_space, {"metadata", "labels", "pod-security.kubernetes.io/" + mode}));
}

/// A warning for `restricted` names what breaks `baseline` too. But for volumes, capabilities and seccomp it names only
/// the stricter control, so there the pod itself has to tell.
bool breaks_baseline(const Json& pod, const std::string& warning) {
  const std::string security = to_text(security_of(pod));
  if (contains_any(security, {R"("hostPath")", R"("type":"Unconfined")"})) return true;
  for (const Json& container : containers_of({{"spec", pod}})) {
    for (const std::string& added : strings_at(container, {"securityContext", "capabilities", "add"})) {
      if (!is_one_of(added, {"AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD",
                             "NET_BIND_SERVICE", "SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"}))
        return true;
    }
  }
  // "...: CONTROL (details), CONTROL (details)".
  std::string controls;
  int depth = 0;
  for (const char c : warning.substr(warning.find("\": ") + 3)) {
    depth += static_cast<int>(c == '(');
    if (depth == 0) controls += c;
    depth -= static_cast<int>(c == ')');
  }
  return std::ranges::any_of(split(controls, ','), [](const std::string& control) {
    return !is_one_of(trim(control), {"allowPrivilegeEscalation != false", "unrestricted capabilities", "runAsUser=0",
                                      "restricted volume types", "runAsNonRoot != true", "seccompProfile"});
  });
}

}  // namespace

Json security_of(const Json& pod) {
  std::set<Json> parts = {Json::array({"pod", map_at(pod, {"securityContext"})})};
  for (const char* field : {"hostNetwork", "hostPID", "hostIPC"}) {
    if (flag_at(pod, {field})) parts.insert(field);
  }
  for (const Json& container : containers_of({{"spec", pod}})) {
    parts.insert(Json::array({"container", map_at(container, {"securityContext"})}));
    for (const Json& port : list_at(container, {"ports"})) {
      if (const int64_t number = integer_at(port, {"hostPort"}); number != 0) parts.insert(number);
    }
  }
  for (const Json& volume : list_at(pod, {"volumes"})) {
    for (const auto& [type, source] : map_at(volume, {})) {
      if (!is_one_of(type, {"name", "configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "persistentVolumeClaim",
                            "projected", "secret"}))
        parts.insert(Json::array({type, at(source, {"path"})}));
    }
  }
  return parts;
}

int enforced_level(const Json& name_space) { return level_of(name_space, "enforce"); }

std::optional<std::string> refusal_by_pod_security(const Json& pod, const Strings& warnings, const Json* name_space) {
  const auto warning =
      std::ranges::find_if(warnings, [](const std::string& text) { return text.starts_with(kWarningStart); });
  // A namespace warns at the level that it enforces, unless a label says otherwise.
  const int enforced = name_space == nullptr ? -1 : enforced_level(*name_space);
  const int warned = name_space == nullptr ? -1 : level_of(*name_space, "warn");
  if (warning == warnings.end()) return warned >= 0 && warned < enforced ? std::nullopt : std::optional(std::string());
  // With no label to go by, the level may be one that only warns.
  if (enforced < 0 && warned < 0) return std::nullopt;
  const int violated = level_named(between(*warning, kWarningStart, ":").value_or(""));
  const bool is_refused = violated <= enforced || (enforced == kBaseline && breaks_baseline(pod, *warning));
  return is_refused ? "the pod " + *warning : "";
}

}  // namespace driftgate::checks::workloads
