#include "query/netpol_files.hpp"

#include <array>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/log.hpp"
#include "base/yaml.hpp"

namespace driftgate::query {
namespace {

namespace fs = std::filesystem;

/// In a fixed order, and without what is hidden, such as .git.
std::vector<fs::path> manifest_files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code fault;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink, fault);
       !fault && entry != end(entry); entry.increment(fault)) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (is_one_of(lowercase(entry->path().extension().string()), {".yaml", ".yml", ".json"}) &&
               !entry->is_directory()) {
      files.push_back(entry->path());
    }
  }
  if (fault)
    throw Error("cannot read the folder " + folder.string() + ": " + fault.message(), "Check its permissions.");
  std::ranges::sort(files);
  return files;
}

void read_objects_in(const std::string& path, bool may_be_stray, std::vector<SourcedObject>& found) {
  const std::string name = path == "-" ? "standard input" : path;
  const std::string text = read_file(path);
  const bool mentions_policy = contains(replace_all(text, std::string(1, '\0'), ""), "NetworkPolicy");
  try {
    std::vector<Json> objects = kube::objects_in_file(text, name);
    // An empty file is no policies; one with something else in it is more likely a mistake.
    if (objects.empty() && !may_be_stray && !contains(text, "items") && !parse_yaml_documents(text, name).empty() &&
        !parse_yaml(text, name).empty()) {
      throw Error(name + " has no Kubernetes objects", "Give manifests, or the output of kubectl get -o yaml.");
    }
    for (Json& object : objects) found.push_back({std::move(object), name});
  } catch (const Error& error) {
    if (!may_be_stray || mentions_policy) throw;
    log_warning("passed over " + error.cause());
  }
}

/// One policy of any API, as each of two sides writes it.
struct PolicyTexts {
  ObjectRef ref;
  std::array<Json, 2> sides;

  bool differs() const { return sides[0] != sides[1]; }
};

}  // namespace

std::vector<SourcedObject> read_objects(const Strings& paths) {
  std::vector<SourcedObject> found;
  for (const std::string& path : paths) {
    std::error_code ignored;
    if (!fs::is_directory(path, ignored)) {
      read_objects_in(path, false, found);
      continue;
    }
    for (const fs::path& file : manifest_files_in(path)) read_objects_in(file, true, found);
  }
  return found;
}

std::optional<std::string> sole_namespace(const std::vector<const std::vector<SourcedObject>*>& sides) {
  std::set<std::string> named;
  for (const std::vector<SourcedObject>* side : sides) {
    for (const SourcedObject& found : *side) {
      if (kube::is_network_policy(found.object)) named.insert(text_at(found.object, {"metadata", "namespace"}));
    }
  }
  named.erase("");
  return named.size() == 1 ? std::optional(*named.begin()) : std::nullopt;
}

kube::NetworkObjects network_objects(const std::vector<SourcedObject>& objects, const std::string& default_namespace) {
  kube::NetworkObjects network;
  for (const auto& [object, file] : objects) {
    try {
      network.add(object, default_namespace);
    } catch (const Error& error) {
      throw error.within(file);
    }
  }
  for (const std::string& name : network.repeated)
    log_warning("NetworkPolicy " + name + " stands more than once; the last counts");
  return network;
}

std::vector<ObjectRef> other_policies_at_stake(const std::vector<SourcedObject>& before,
                                               const std::vector<SourcedObject>& after,
                                               const std::string& default_namespace) {
  std::map<std::string, PolicyTexts> policies;
  for (const size_t side : {0U, 1U}) {
    for (const auto& [object, file] : side == 0 ? before : after) {
      const ObjectRef ref = kube::placed_policy(object, default_namespace);
      if (!kube::is_network_policy(object) && !kube::is_other_policy(ref)) continue;
      PolicyTexts& policy = policies.try_emplace(ref.identity(), PolicyTexts{ref}).first->second;
      policy.sides.at(side).push_back(kube::policy_text(object));
    }
  }
  // Even a NetworkPolicy that allows everything counts, once another policy isolates its pods.
  std::set<std::string> rewritten;
  for (const auto& [identity, policy] : policies) {
    if (policy.differs() && !kube::is_other_policy(policy.ref))
      rewritten.insert({policy.ref.namespace_name, std::string()});
  }
  std::vector<ObjectRef> at_stake;
  for (const auto& [identity, policy] : policies) {
    if (kube::is_other_policy(policy.ref) && (policy.differs() || rewritten.contains(policy.ref.namespace_name)))
      at_stake.push_back(policy.ref);
  }
  return at_stake;
}

}  // namespace driftgate::query
