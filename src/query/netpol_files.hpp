#pragma once

#include "kube/network_objects.hpp"

namespace driftgate {

struct SourcedObject {
  Json object;
  std::string file;
};

/// Reads files, folders and, for "-", standard input. In a folder, a file that is not valid YAML or JSON is
/// passed over unless it looks like a policy. Throws an Error that names the file.
std::vector<SourcedObject> read_objects(const Strings& paths);

/// The namespace of all the policies that name one, if there is just one.
std::optional<std::string> sole_namespace(const std::vector<const std::vector<SourcedObject>*>& sides);

NetworkObjects network_objects(const std::vector<SourcedObject>& objects, const std::string& default_namespace);

}  // namespace driftgate
