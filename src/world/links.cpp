#include "world/links.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <span>

namespace driftgate::world {
namespace {

/// One way in which a kind links to another. In a path, `[]` is each element of a list, and `**` is any depth.
struct Row {
  const char* api_version;
  const char* kind;  ///< `*` is every custom resource.
  Relation relation;
  const char* holder;     ///< The path of the map that names the other object. Its `kind` and `namespace` count.
  const char* name = "";  ///< The field of that map that has the name.
  const char* to = "v1/Service";
  const char* hosts = "";  ///< Of a route: paths that start at the nearest map around the holder that has them.
  const char* paths = "";
};

constexpr const char* kGateway = "gateway.networking.k8s.io/v1";
constexpr const char* kAdmission = "admissionregistration.k8s.io/v1";

constexpr auto kRows = std::to_array<Row>({
    {"networking.k8s.io/v1", "Ingress", Relation::kRoutes, "spec.rules.[].http.paths.[].backend.service", "name",
     "v1/Service", "host", "path"},
    {"networking.k8s.io/v1", "Ingress", Relation::kRoutes, "spec.defaultBackend.service", "name"},
    {kGateway, "HTTPRoute", Relation::kRoutes, "spec.rules.[].backendRefs.[]", "name", "v1/Service", "hostnames.[]",
     "matches.[].path.value"},
    {kGateway, "GRPCRoute", Relation::kRoutes, "spec.rules.[].backendRefs.[]", "name", "v1/Service", "hostnames.[]"},
    {"route.openshift.io/v1", "Route", Relation::kRoutes, "spec.to", "name", "v1/Service", "host", "path"},
    {"traefik.io/v1alpha1", "IngressRoute", Relation::kRoutes, "spec.routes.[].services.[]", "name", "v1/Service",
     "match"},
    {"networking.istio.io/v1beta1", "VirtualService", Relation::kRoutes, "spec.http.[].route.[].destination", "host",
     "v1/Service", "hosts.[]", "match.[].uri.prefix"},

    {kAdmission, "MutatingWebhookConfiguration", Relation::kCalls, "webhooks.[].clientConfig.service", "name"},
    {kAdmission, "ValidatingWebhookConfiguration", Relation::kCalls, "webhooks.[].clientConfig.service", "name"},
    {"apiregistration.k8s.io/v1", "APIService", Relation::kCalls, "spec.service", "name"},
    {"apiextensions.k8s.io/", "CustomResourceDefinition", Relation::kCalls,
     "spec.conversion.webhook.clientConfig.service", "name"},

    {"autoscaling/v2", "HorizontalPodAutoscaler", Relation::kScales, "spec.scaleTargetRef", "name",
     "apps/v1/Deployment"},
    {"keda.sh/v1alpha1", "ScaledObject", Relation::kScales, "spec.scaleTargetRef", "name", "apps/v1/Deployment"},

    {kGateway, "HTTPRoute", Relation::kNames, "spec.parentRefs.[]", "name", "gateway.networking.k8s.io/v1/Gateway"},
    {"apps/v1", "StatefulSet", Relation::kNames, "spec", "serviceName"},
    {"networking.k8s.io/v1", "Ingress", Relation::kNames, "spec.tls.[]", "secretName", "v1/Secret"},
    {"networking.k8s.io/v1", "Ingress", Relation::kNames, "spec", "ingressClassName",
     "networking.k8s.io/v1/IngressClass"},

    {"", "*", Relation::kStores, "spec.**.volumeClaimTemplate"},
    {"", "*", Relation::kStores, "spec.**.volumeClaimTemplates.[]"},
    {"", "*", Relation::kStores, "spec.**.dataVolumeClaimSpec"},
    {"", "*", Relation::kStores, "spec.**.storage.size"},
    {"", "*", Relation::kStores, "spec.**.storage.volumes.[].size"},
    {"", "*", Relation::kStores, "spec.**.persistence.size"},
    {"", "*", Relation::kStores, "spec.**.storage"},
    {"", "*", Relation::kStores, "spec.volume.size"},
    {"snapshot.storage.k8s.io/", "VolumeSnapshot", Relation::kStores, "spec.source"},
});

/// Custom resources that only configure something.
constexpr auto kConfigurationKinds = std::to_array<std::string_view>(
    {"ServiceMonitor", "PodMonitor", "PrometheusRule", "Probe", "ScrapeConfig", "Certificate", "Issuer",
     "ClusterIssuer", "CiliumNetworkPolicy", "SecurityContextConstraints", "Middleware", "DestinationRule"});

bool is_custom(const ObjectRef& ref) { return contains(ref.group(), ".") && !ref.group().ends_with(".k8s.io"); }

bool applies(const Row& row, const ObjectRef& ref, Relation relation) {
  if (row.relation != relation) return false;
  return std::string_view(row.kind) == "*" ? is_custom(ref) : ref.is(ObjectRef{row.api_version}.group(), row.kind);
}

/// The values on the way from the top of an object, the last of them being the one that was looked for.
using Trail = std::vector<const Json*>;

void follow(std::span<const std::string> steps, Trail& trail, std::vector<Trail>& found) {
  const Json& here = *trail.back();
  if (is_blank(here)) return;
  if (steps.empty()) return found.push_back(trail);
  const auto enter = [&](const Json& inner, size_t taken) {
    trail.push_back(&inner);
    follow(steps.subspan(taken), trail, found);
    trail.pop_back();
  };
  if (steps.front() == "[]") {
    for (const Json& element : list_at(here, {})) enter(element, 1);
  } else if (steps.front() != "**") {
    enter(at(here, {steps.front()}), 1);
  } else if (here.is_structured()) {
    follow(steps.subspan(1), trail, found);
    for (const Json& inner : here) enter(inner, 0);
  }
}

std::vector<Trail> trails_to(const Json& top, std::string_view path) {
  Trail trail = {&top};
  std::vector<Trail> found;
  if (!path.empty()) follow(split(path, '.'), trail, found);
  return found;
}

/// With none, one trail to a null value.
std::vector<Trail> nearest(const Trail& trail, std::string_view path) {
  static const Json none;
  // The holder's own fields are about the other object.
  for (auto around = trail.rbegin() + 1; around != trail.rend(); ++around) {
    if (auto found = trails_to(**around, path); !found.empty()) return found;
  }
  return {{&none, &none}};
}

/// Without a name where the holder points out of the cluster, or at a kind that it gives no version for.
ObjectRef linked_object(const Row& row, const Json& holder, const std::string& home) {
  const std::string_view usual = row.to;
  const size_t slash = usual.rfind('/');
  const auto given = [&](const char* field, std::string_view fallback) {
    return text_at(holder, {field}).empty() ? std::string(fallback) : text_at(holder, {field});
  };
  ObjectRef to{given("apiVersion", usual.substr(0, slash)), given("kind", usual.substr(slash + 1)),
               given("namespace", home), text_at(holder, {row.name})};
  if (to.kind != usual.substr(slash + 1) && row.relation != Relation::kScales) return {};
  if (to.kind.ends_with("Class")) to.namespace_name.clear();
  if (to.kind != "Service" || !contains(to.name, ".")) return to;
  const Strings parts = split(to.name, '.');
  return parts.size() == 2 || parts[2] == "svc" ? ObjectRef{"v1", "Service", parts[1], parts[0]} : ObjectRef{};
}

Json port_of(const Json& holder) {
  const Json& port = at(holder, {"port"});
  return port.is_object() ? at(port, {port.contains("number") ? "number" : "name"}) : port;
}

std::string ingress_class_of(const Json& object) {
  const std::string named = text_at(object, {"metadata", "annotations", "kubernetes.io/ingress.class"});
  return named.empty() ? text_at(object, {"spec", "ingressClassName"}) : named;
}

void add_links(const Row& row, const Json& object, const Trail& trail, std::vector<Link>& links) {
  const auto fails_open = [](const Json* around) { return text_at(*around, {"failurePolicy"}) == "Ignore"; };
  const ObjectRef to = linked_object(row, *trail.back(), reference_to(object).namespace_name);
  // A route that leads out of the cluster still serves its host.
  if ((to.name.empty() && row.relation != Relation::kRoutes) || std::ranges::any_of(trail, fails_open)) return;
  const std::string field = replace_all(row.holder, ".[]", "") + "." + row.name;
  for (const Trail& host : nearest(trail, row.hosts)) {
    for (const Trail& path : nearest(trail, row.paths)) {
      const Json& match = **(path.end() - 2);
      const bool is_exact = text_at(match, {"pathType"}) == "Exact" || text_at(match, {"type"}) == "Exact";
      links.push_back({to,
                       to.kind == "Service" ? port_of(*trail.back()) : Json(),
                       field,
                       {text_at(*host.back(), {}), text_at(*path.back(), {}), is_exact, ingress_class_of(object)}});
    }
  }
}

}  // namespace

std::vector<Link> links_of(const Json& object, Relation relation) {
  const ObjectRef ref = reference_to(object);
  std::vector<Link> links;
  for (const Row& row : kRows) {
    if (!applies(row, ref, relation)) continue;
    for (const Trail& trail : trails_to(object, row.holder)) add_links(row, object, trail, links);
  }
  return links;
}

bool has_links(const ObjectRef& kind, Relation relation) {
  return std::ranges::any_of(kRows, [&](const Row& row) { return applies(row, kind, relation); });
}

bool is_linked_to(const ObjectRef& kind, Relation relation) {
  return std::ranges::any_of(kRows, [&](const Row& row) {
    return row.relation == relation && std::string_view(row.to).ends_with("/" + kind.kind);
  });
}

Kinds kinds_with(Relation relation) {
  Kinds kinds;
  for (const Row& row : kRows) {
    const bool has_version = !std::string_view(row.api_version).ends_with('/') && *row.api_version != 0;
    if (row.relation == relation && has_version && (kinds.empty() || kinds.back().kind != row.kind))
      kinds.push_back({row.api_version, row.kind});
  }
  return kinds;
}

bool asks_for_storage(const Json& object) {
  const ObjectRef ref = reference_to(object);
  return std::ranges::any_of(kRows, [&](const Row& row) {
    // A field `storage` has many uses, and counts only as a size.
    const auto counts = [&](const Trail& trail) {
      return !std::string_view(row.holder).ends_with(".storage") || is_digits(plain_text(*trail.back()).substr(0, 1));
    };
    return applies(row, ref, Relation::kStores) && std::ranges::any_of(trails_to(object, row.holder), counts);
  });
}

bool declares_data(const Json& object) {
  const auto has = [&](const char* path) { return !trails_to(object, path).empty(); };
  return asks_for_storage(object) ||
         (is_custom(reference_to(object)) && (has("spec.**.storageClassName") || has("spec.**.storageClass")));
}

bool may_be_operated(const ObjectRef& ref) {
  return is_custom(ref) && std::ranges::count(kConfigurationKinds, ref.kind) == 0 &&
         !has_links(ref, Relation::kRoutes) && !has_links(ref, Relation::kScales);
}

}  // namespace driftgate::world
