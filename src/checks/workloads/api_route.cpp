#include "base/files.hpp"
#include "base/ip.hpp"
#include "checks/workloads/faults.hpp"
#include "net/proxy.hpp"

namespace driftgate::checks::workloads {
namespace {

using ObjectLookup = std::function<const Json*(const ObjectRef&)>;

/// Stands, within a value, for text from a Secret or from the running pod.
constexpr std::string_view kOpaqueText = "\x01";
/// Stands for `$(KUBERNETES_SERVICE_HOST)` where the kubelet expands it: in a `value`, and not in a ConfigMap.
constexpr std::string_view kServiceHostText = "\x02";

bool bears_on_proxy(const std::string& name) { return is_one_of(lowercase(name), {"https_proxy", "no_proxy"}); }

/// A container's variables as the kubelet would set them.
class PodEnvironment {
 public:
  PodEnvironment(const Json& container, std::string home, const ObjectLookup& lookup)
      : home_(std::move(home)), lookup_(lookup) {
    for (const Json& source : list_at(container, {"envFrom"})) {
      const bool secret = source.contains("secretRef");
      const Json* object = find(secret, at(source, {secret ? "secretRef" : "configMapRef"}));
      is_whole_ &= object != nullptr;
      if (object == nullptr) continue;
      for (const std::string& key : kube::data_keys(*object))
        values_[text_at(source, {"prefix"}) + key] = stored(*object, key);
    }
    const std::string all = to_text(at(container, {"env"}));
    for (const Json& variable : list_at(container, {"env"})) {
      const std::string name = text_at(variable, {"name"});
      if (bears_on_proxy(name) || name.starts_with("KUBERNETES_SERVICE_") || contains(all, "$(" + name + ")"))
        set(name, variable);
    }
  }

  /// False where an envFrom could not be read, which may set anything.
  bool is_whole() const { return is_whole_; }
  std::string value(const std::string& name) const { return values_.contains(name) ? values_.at(name) : ""; }

 private:
  const Json* find(bool secret, const Json& selector) const {
    const std::string name = text_at(selector, {"name"});
    return name.empty() ? nullptr : lookup_({"v1", secret ? "Secret" : "ConfigMap", home_, name});
  }

  static std::string stored(const Json& object, const std::string& key) {
    const std::string value = text_at(object, {"data", key}) + text_at(object, {"stringData", key});
    return text_at(object, {"kind"}) == "Secret" && !value.empty() ? std::string(kOpaqueText) : value;
  }

  void set(const std::string& name, const Json& variable) {
    const Json& from = at(variable, {"valueFrom"});
    if (from.is_null()) {
      std::string text = text_at(variable, {"value"});
      if (!values_.contains("KUBERNETES_SERVICE_HOST"))
        text = replace_all(text, "$(KUBERNETES_SERVICE_HOST)", kServiceHostText);
      for (const auto& [earlier, value] : values_) text = replace_all(text, "$(" + earlier + ")", value);
      values_[name] = text;
      return;
    }
    const bool secret = from.contains("secretKeyRef");
    const Json& selector = at(from, {secret ? "secretKeyRef" : "configMapKeyRef"});
    const Json* object = find(secret, selector);
    const std::string key = text_at(selector, {"key"});
    if (object == nullptr) {
      values_[name] = kOpaqueText;
      is_whole_ &= selector.is_null() || !bears_on_proxy(name);
    } else if (is_listed(key, kube::data_keys(*object))) {
      values_[name] = stored(*object, key);
    }
  }

  std::string home_;
  const ObjectLookup& lookup_;
  std::map<std::string, std::string> values_;
  bool is_whole_ = true;
};

bool mounts_api_token(const Json& pod, const Json& container, const std::string& home, const ObjectLookup& lookup) {
  for (const Json& volume : list_at(pod, {"volumes"})) {
    const auto is_mount = [&](const Json& mount) { return at(mount, {"name"}) == at(volume, {"name"}); };
    // A token for another audience is not for the API server.
    const auto is_token = [](const Json& source) {
      return source.contains("serviceAccountToken") && text_at(source, {"serviceAccountToken", "audience"}).empty();
    };
    if (std::ranges::any_of(list_at(volume, {"projected", "sources"}), is_token) &&
        std::ranges::any_of(list_at(container, {"volumeMounts"}), is_mount)) {
      return true;
    }
  }
  if (at(pod, {"automountServiceAccountToken"}).is_boolean()) return flag_at(pod, {"automountServiceAccountToken"});
  const std::string name = text_at(pod, {"serviceAccountName"});
  const Json* account = lookup({"v1", "ServiceAccount", home, name.empty() ? "default" : name});
  return account != nullptr && at(*account, {"automountServiceAccountToken"}) != false;
}

std::optional<ApiRoute> route_of_container(const ReleaseObject& object, const Json& version,
                                           const kube::PlacedContainer& container, const ObjectLookup& lookup) {
  const std::string& home = object.ref.namespace_name;
  const Json& pod = at(pod_template(version), {"spec"});
  if (at(pod, {"automountServiceAccountToken"}) == false && !mounts_api_token(pod, *container.spec, home, lookup))
    return std::nullopt;
  const PodEnvironment environment(*container.spec, home, lookup);
  const net::ProxySettings settings =
      net::proxy_settings([&](const std::string& name) { return environment.value(name); });
  if (!environment.is_whole() || settings.https.empty() || !mounts_api_token(pod, *container.spec, home, lookup))
    return std::nullopt;

  const bool lower_counts = environment.value("NO_PROXY").empty() && !settings.no_proxy.empty();
  ApiRoute route{.workload = &object,
                 .container = container,
                 .address = environment.value("KUBERNETES_SERVICE_HOST"),
                 .variable = lower_counts ? "no_proxy" : "NO_PROXY"};
  std::string port = environment.value("KUBERNETES_SERVICE_PORT");
  if (route.address.empty()) {
    if (contains(settings.no_proxy, kServiceHostText)) return std::nullopt;
    const Json* service = lookup(api_service());
    if (service == nullptr || service->is_null()) return std::nullopt;
    route.address = text_at(*service, {"spec", "clusterIP"});
    const auto& ports = list_at(*service, {"spec", "ports"});
    if (port.empty() && !ports.empty()) port = plain_text(at(ports.front(), {"port"}));
  }
  const auto ip = parse_ip(route.address);
  if (route.address == "localhost" || (ip && is_loopback(*ip))) return std::nullopt;
  if (const auto entry = net::no_proxy_entry(settings.no_proxy, route.address, port.empty() ? "443" : port)) {
    if (!parse_cidr(*entry)) return std::nullopt;
    route.kind = ApiRoute::Kind::kOnlyByRange;
    route.remark = *entry;
  } else if (contains(settings.no_proxy + route.address, kOpaqueText)) {
    route.remark = "its " + route.variable + " or the server's address comes from a Secret or from the running pod";
  } else if (contains(lowercase(to_text(at(*container.spec, {"command"})) + to_text(at(*container.spec, {"args"}))),
                      "no_proxy=")) {
    route.remark = "its command sets " + route.variable + " itself";
  } else {
    route.kind = ApiRoute::Kind::kCaptured;
  }
  return route;
}

/// A container that is new only repeats a fault that another has. Nothing where what runs now could not be read.
std::optional<bool> is_captured_now(Inventory& inventory, const ApiRoute& route) {
  bool is_known = true;
  const ObjectLookup now = [&](const ObjectRef& ref) {
    // A hook's ConfigMap or account may be there only while the hooks run.
    const ReleaseObject* hook = inventory.scenario().find(ref);
    if (hook != nullptr && hook->hook && hook->live.is_null()) return &*hook->shipped;
    const Json* found = inventory.now(ref);
    is_known &= found != nullptr;
    return found;
  };
  const auto captures = [&](const ReleaseObject& object, const kube::PlacedContainer& container) {
    const auto before = route_of_container(object, running_version(object), container, now);
    return before && before->kind == ApiRoute::Kind::kCaptured;
  };
  for (const kube::PlacedContainer& container : kube::placed_containers(running_version(*route.workload))) {
    if (container.name != route.container.name) continue;
    const bool captured = captures(*route.workload, container);
    return is_known ? std::optional(captured) : std::nullopt;
  }
  for (const Json& hook : inventory.outside().earlier_hooks) {
    for (const kube::PlacedContainer& container : kube::placed_containers(hook)) {
      const auto before = route_of_container(*route.workload, hook, container, now);
      if (route.workload->hook && before && before->kind == ApiRoute::Kind::kCaptured) return true;
    }
  }
  return std::ranges::any_of(inventory.scenario().objects, [&](const ReleaseObject& object) {
    return std::ranges::any_of(kube::placed_containers(running_version(object)),
                               [&](const kube::PlacedContainer& container) { return captures(object, container); });
  });
}

}  // namespace

std::vector<ApiRoute> find_api_routes(Inventory& inventory) {
  std::vector<ApiRoute> routes;
  for (const ReleaseObject& object : inventory.scenario().objects) {
    if (!will_run_pods(object)) continue;
    const ObjectLookup then = [&](const ObjectRef& ref) { return inventory.seen_by(object, ref); };
    for (const kube::PlacedContainer& container : kube::placed_containers(object.expected())) {
      auto route = route_of_container(object, object.expected(), container, then);
      if (!route) continue;
      if (route->kind == ApiRoute::Kind::kCaptured) {
        const std::optional<bool> is_old = is_captured_now(inventory, *route);
        if (!is_old) continue;
        route->is_old = *is_old;
      }
      routes.push_back(std::move(*route));
    }
  }
  return routes;
}

}  // namespace driftgate::checks::workloads
