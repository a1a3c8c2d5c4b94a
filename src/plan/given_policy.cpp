#include "plan/given_policy.hpp"

#include "base/files.hpp"
#include "plan/checks.hpp"
#include "plan/stored.hpp"

namespace driftgate::plan {

std::optional<Policy> GivenPolicy::gives_way_to(const State& state, Time now) const {
  return policy.file.is_null() && !mistake ? pods_policy(state, now) : std::nullopt;
}

GivenPolicy load_policy(const std::string& file) {
  try {
    return file.empty() ? GivenPolicy{} : GivenPolicy{parse_policy(read_file(file), file, all_rules())};
  } catch (const Error& error) {
    return {.mistake = error};
  }
}

}  // namespace driftgate::plan
