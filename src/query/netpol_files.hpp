#pragma once

#include "kube/network_objects.hpp"

namespace driftgate::query {

struct SourcedObject {
  Json object;
  std::string file;
};

/// Reads files, folders and, for "-", standard input. In a folder, a file that is not valid YAML or JSON is
/// passed over unless it looks like a policy. Throws an Error that names the file.
std::vector<SourcedObject> read_objects(const Strings& paths);

/// The namespace of all the policies that name one, if there is just one.
std::optional<std::string> sole_namespace(const std::vector<const std::vector<SourcedObject>*>& sides);

kube::NetworkObjects network_objects(const std::vector<SourcedObject>& objects, const std::string& default_namespace);

/// The policies of other APIs that keep two sides from being compared: those that differ, and those beside a
/// NetworkPolicy that differs.
std::vector<ObjectRef> other_policies_at_stake(const std::vector<SourcedObject>& before,
                                               const std::vector<SourcedObject>& after,
                                               const std::string& default_namespace);

}  // namespace driftgate::query
