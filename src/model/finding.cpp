#include "model/finding.hpp"

#include "base/encoding.hpp"

namespace driftgate {

const Strings& action_names() {
  static const Strings names = {"hold", "warn", "info"};
  return names;
}

std::string to_string(Action action) { return action_names()[static_cast<size_t>(action)]; }

std::string to_string(ConnectionChange::Kind kind) {
  return std::array{"cut", "opened", "kept-open", "kept-closed"}.at(static_cast<size_t>(kind));
}

Finding make_finding(const Rule& rule, const std::optional<ObjectRef>& object, const std::string& path,
                     const std::string& content) {
  const std::string identity = join({std::string(rule.name), object ? object->identity() : "", path, content}, "\n");
  return {.rule = rule, .action = rule.action, .id = sha256_hex(identity).substr(0, 8), .object = object, .path = path};
}

}  // namespace driftgate
