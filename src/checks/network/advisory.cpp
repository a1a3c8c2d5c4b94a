#include "base/yaml.hpp"
#include "embedded/advisories.hpp"

namespace driftgate::checks::network {

Strings isolation_advisories(const std::string& server_version, const std::string& direction) {
  const Json known = parse_yaml(embedded::advisories, "the built-in advisories");
  Strings texts;
  for (const Json& advisory : list_at(known, {"advisories"})) {
    const auto names_server = [&](const std::string& pattern) { return glob_matches(pattern, server_version); };
    if (text_at(advisory, {"isolation"}) == direction &&
        std::ranges::any_of(strings_at(advisory, {"servers"}), names_server)) {
      texts.push_back(text_at(advisory, {"text"}));
    }
  }
  return texts;
}

}  // namespace driftgate::checks::network
