#include "checks/workloads/faults.hpp"

namespace driftgate::checks::workloads {
namespace {

bool satisfies_reference(const Json& object, const kube::Reference& reference) {
  return !object.is_null() && (reference.key.empty() || is_listed(reference.key, kube::data_keys(object)));
}

bool has_reference(const Json& object, const kube::Reference& wanted) {
  return std::ranges::any_of(kube::required_references(object), [&](const kube::Reference& reference) {
    return reference.to.identity() == wanted.to.identity() && (wanted.key.empty() || reference.key == wanted.key);
  });
}

Strings secrets_made_for(const Json& object) {
  const ObjectRef ref = reference_to(object);
  const auto or_own_name = [&](Keys keys) { return text_at(object, keys).empty() ? ref.name : text_at(object, keys); };
  const Json& annotations = at(object, {"metadata", "annotations"});
  if (ref.is("cert-manager.io", "Certificate")) return {text_at(object, {"spec", "secretName"})};
  if (ref.is("external-secrets.io", "ExternalSecret")) return {or_own_name({"spec", "target", "name"})};
  if (ref.is("bitnami.com", "SealedSecret")) return {or_own_name({"spec", "template", "metadata", "name"})};
  if (ref.is("", "Service")) return {text_at(annotations, {"service.beta.openshift.io/serving-cert-secret-name"})};
  const bool asks_for_certificates =
      ref.kind == "Ingress" && contains_any(to_text(annotations), {"cert-manager.io/", "tls-acme"});
  Strings names;
  if (asks_for_certificates || ref.kind == "SecretProviderClass") {
    for (const Json& entry : list_at(object, {"spec", asks_for_certificates ? "tls" : "secretObjects"})) {
      names.push_back(text_at(entry, {"secretName"}));
    }
  }
  return names;
}

bool controller_makes(const Json& object, const ObjectRef& made) {
  const ObjectRef ref = reference_to(object);
  if (ref.is("trust.cert-manager.io", "Bundle"))
    return is_one_of(made.kind, {"ConfigMap", "Secret"}) && made.name == ref.name;
  if (ref.namespace_name != made.namespace_name) return false;
  if (made.kind == "PersistentVolumeClaim") {
    return std::ranges::any_of(list_at(object, {"spec", "volumeClaimTemplates"}), [&](const Json& claim) {
      return made.name.starts_with(text_at(claim, {"metadata", "name"}) + "-" + ref.name + "-");
    });
  }
  if (made.kind != "Secret") return false;
  // Kubernetes fills in the keys of a token.
  if (ref.identity() == made.identity()) return text_at(object, {"type"}) == "kubernetes.io/service-account-token";
  return is_listed(made.name, secrets_made_for(object));
}

/// What a Job is told to do: its commands, its plain variables, and the ConfigMaps that it takes.
std::string instructions_of_job(Inventory& inventory, const ReleaseObject& job) {
  std::string text;
  for (const kube::PlacedContainer& container : kube::placed_containers(job.target)) {
    for (const char* list : {"command", "args"}) text += " " + join(strings_at(*container.spec, {list}), " ");
    for (const Json& variable : list_at(*container.spec, {"env"})) text += " " + text_at(variable, {"value"});
  }
  for (const kube::Reference& reference : kube::required_references(job.target)) {
    const Json* source = reference.to.kind == "ConfigMap" ? inventory.seen_by(job, reference.to) : nullptr;
    if (source == nullptr) continue;
    for (const auto& [key, value] : map_at(*source, {"data"})) text += " " + plain_text(value);
  }
  return text;
}

/// Not as a part of a longer name: `app-regcred` does not mention `regcred`.
bool mentions_whole_name(const std::string& text, const std::string& name) {
  const auto continues = [&](size_t at) { return at < text.size() && (is_alphanumeric(text[at]) || text[at] == '-'); };
  for (size_t at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
    // The shell's ${NAME:-default}.
    const bool starts = at == 0 || !continues(at - 1) || (at > 1 && text.compare(at - 2, 2, ":-") == 0);
    if (starts && !continues(at + name.size())) return true;
  }
  return false;
}

std::optional<ObjectRef> possible_maker_of(Inventory& inventory, const ReleaseObject& user, const ObjectRef& ref) {
  for (const ReleaseObject& object : inventory.scenario().objects) {
    if (&object == &user || object.target.is_null()) continue;
    if (object.ref.is("batch", "Job") || (object.hook && object.ref.is("", "Pod"))) {
      if (will_run_pods(object) && mentions_whole_name(instructions_of_job(inventory, object), ref.name))
        return object.ref;
    } else if (contains(object.ref.group(), ".") && !object.ref.group().ends_with(".k8s.io") &&
               !is_one_of(object.ref.group(), {"monitoring.coreos.com", "cert-manager.io", "external-secrets.io"}) &&
               pod_template(object.target).is_null()) {
      // Operators name what they make after the resource, or as it tells them to.
      // A resource that the upgrade leaves as it is has made its own already.
      const bool is_news =
          object.hook || object.live.is_null() || at(object.live, {"spec"}) != at(object.expected(), {"spec"});
      const bool named_after = is_news && !object.ref.name.empty() && contains(ref.name, object.ref.name);
      if (named_after || contains(to_text(at(object.target, {"spec"})), '"' + ref.name + '"')) return object.ref;
    }
  }
  return std::nullopt;
}

std::string near_object_name(Inventory& inventory, const ObjectRef& wanted) {
  std::vector<ObjectRef> candidates;
  for (const ReleaseObject& object : inventory.scenario().objects) {
    if (!object.expected().is_null()) candidates.push_back(object.ref);
  }
  const std::vector<ObjectRef>& neighbours = inventory.outside().neighbours;
  append(candidates, neighbours);
  Strings names;
  for (const ObjectRef& ref : candidates) {
    if (ref.kind != wanted.kind || ref.namespace_name != wanted.namespace_name || ref.name == wanted.name) continue;
    if (ref.name.ends_with("-" + wanted.name) || wanted.name.ends_with("-" + ref.name)) return ref.name;
    names.push_back(ref.name);
  }
  return nearest_word(wanted.name, names).value_or("");
}

std::optional<Dangling> check_reference(Inventory& inventory, const ReleaseObject& user, kube::Reference reference) {
  const Json* found = inventory.seen_by(user, reference.to);
  if (found == nullptr || satisfies_reference(*found, reference)) return std::nullopt;
  if (is_made_by_controller(inventory, reference.to)) return std::nullopt;
  const kube::Reference named = reference;
  if (found->is_null()) reference.key.clear();
  Dangling dangling{.user = &user, .reference = reference};
  dangling.exists_now = satisfies_reference(*inventory.now(reference.to), reference);
  dangling.is_old = !dangling.exists_now &&
                    (was_named_before(inventory, user, named) || was_named_before(inventory, user, reference));
  dangling.comes_later = satisfies_reference(*inventory.after(reference.to), reference);
  dangling.near = found->is_null() ? near_object_name(inventory, reference.to)
                                   : nearest_word(reference.key, kube::data_keys(*found)).value_or("");
  dangling.possible_maker = possible_maker_of(inventory, user, reference.to);
  return dangling;
}

}  // namespace

bool is_made_by_controller(const Inventory& inventory, const ObjectRef& ref) {
  return std::ranges::any_of(inventory.scenario().objects,
                             [&](const ReleaseObject& object) { return controller_makes(object.expected(), ref); }) ||
         std::ranges::any_of(inventory.outside().makers,
                             [&](const Json& maker) { return controller_makes(maker, ref); });
}

bool was_named_before(const Inventory& inventory, const ReleaseObject& user, const kube::Reference& reference) {
  if (!running_version(user).is_null()) return has_reference(running_version(user), reference);
  const auto names_it = [&](const Json& hook) { return has_reference(hook, reference); };
  if (user.hook && std::ranges::any_of(inventory.outside().earlier_hooks, names_it)) return true;
  return std::ranges::any_of(inventory.scenario().objects, [&](const ReleaseObject& other) {
    return has_reference(running_version(other), reference);
  });
}

std::vector<Dangling> find_dangling(Inventory& inventory) {
  std::vector<Dangling> all;
  for (const ReleaseObject& user : inventory.scenario().objects) {
    if (!will_run_pods(user) && !user.ref.is("", "ServiceAccount")) continue;
    for (const kube::Reference& reference : kube::required_references(user.expected())) {
      auto dangling = check_reference(inventory, user, reference);
      const auto same = [&](const Dangling& other) {
        return other.user == &user && other.reference.names_the_same(dangling->reference);
      };
      if (dangling && std::ranges::none_of(all, same)) all.push_back(std::move(*dangling));
    }
  }
  return all;
}

}  // namespace driftgate::checks::workloads
