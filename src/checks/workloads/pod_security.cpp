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

/// The control of the baseline level that a security context breaks, whether a pod's or a container's.
std::string broken_by_context(const Json& context) {
  if (flag_at(context, {"privileged"}) || flag_at(context, {"windowsOptions", "hostProcess"})) return "privileged";
  if (!is_one_of(text_at(context, {"procMount"}), {"", "Default"})) return "procMount";
  for (const char* profile : {"seccompProfile", "appArmorProfile"}) {
    if (text_at(context, {profile, "type"}) == "Unconfined") return profile;
  }
  const Json& selinux = at(context, {"seLinuxOptions"});
  if (!is_one_of(text_at(selinux, {"type"}),
                 {"", "container_t", "container_init_t", "container_kvm_t", "container_engine_t"}) ||
      !(text_at(selinux, {"user"}) + text_at(selinux, {"role"})).empty())
    return "seLinuxOptions";
  for (const std::string& added : strings_at(context, {"capabilities", "add"})) {
    if (!is_one_of(added, {"AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD",
                           "NET_BIND_SERVICE", "SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"}))
      return "non-default capabilities";
  }
  for (const Json& sysctl : list_at(context, {"sysctls"})) {
    const std::string name = text_at(sysctl, {"name"});
    if (!name.starts_with("net.ipv4.tcp_keepalive_") &&
        !is_one_of(name,
                   {"kernel.shm_rmid_forced", "net.ipv4.ip_local_port_range", "net.ipv4.ip_unprivileged_port_start",
                    "net.ipv4.tcp_syncookies", "net.ipv4.ping_group_range", "net.ipv4.ip_local_reserved_ports",
                    "net.ipv4.tcp_fin_timeout", "net.ipv4.tcp_rmem", "net.ipv4.tcp_wmem"}))
      return "forbidden sysctls";
  }
  return "";
}

std::string broken_restriction(const Json& pod, const Json& container) {
  const auto setting = [&](const char* name) -> const Json& {
    const Json& own = at(container, {"securityContext", name});
    return own.is_null() ? at(pod, {"securityContext", name}) : own;
  };
  if (setting("runAsNonRoot") != true) return "runAsNonRoot != true";
  if (setting("runAsUser") == 0) return "runAsUser=0";
  if (text_at(pod, {"os", "name"}) == "windows") return "";
  if (setting("allowPrivilegeEscalation") != false) return "allowPrivilegeEscalation != false";
  if (text_at(setting("seccompProfile"), {"type"}).empty()) return "seccompProfile";
  const Strings added = strings_at(setting("capabilities"), {"add"});
  const bool drops_all = is_listed("ALL", strings_at(setting("capabilities"), {"drop"}));
  return drops_all && (added.empty() || added == Strings{"NET_BIND_SERVICE"}) ? "" : "unrestricted capabilities";
}

bool is_harmless_volume(const std::string& type) {
  return is_one_of(type, {"name", "configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image",
                          "persistentVolumeClaim", "projected", "secret"});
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
      if (!is_harmless_volume(type)) parts.insert(Json::array({type, at(source, {"path"})}));
    }
  }
  return parts;
}

std::string broken_control(const Json& pod, int level) {
  if (level < kBaseline) return "";
  Strings broken = {broken_by_context(at(pod, {"securityContext"}))};
  if (flag_at(pod, {"hostNetwork"}) || flag_at(pod, {"hostPID"}) || flag_at(pod, {"hostIPC"}))
    broken.emplace_back("host namespaces");
  for (const Json& volume : list_at(pod, {"volumes"})) {
    for (const auto& [type, source] : map_at(volume, {})) {
      if (type == "hostPath" || (level > kBaseline && !is_harmless_volume(type))) broken.push_back(type + " volumes");
    }
  }
  for (const Json& container : containers_of({{"spec", pod}})) {
    broken.push_back(broken_by_context(at(container, {"securityContext"})));
    for (const Json& port : list_at(container, {"ports"}))
      broken.emplace_back(integer_at(port, {"hostPort"}) == 0 ? "" : "hostPort");
    if (level > kBaseline) broken.push_back(broken_restriction(pod, container));
  }
  std::erase(broken, "");
  return broken.empty() ? "" : broken.front();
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
  const bool is_refused = violated <= enforced || !broken_control(pod, enforced).empty();
  return is_refused ? "the pod " + *warning : "";
}

}  // namespace driftgate::checks::workloads
