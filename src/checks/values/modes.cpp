#include "checks/values/modes.hpp"

namespace driftgate::checks::values {
namespace {

/// Null and an empty map both set nothing.
bool same_setting(const Json& a, const Json& b) {
  const auto unset = [](const Json& value) { return value.is_null() || value == Json::object(); };
  return a == b || (unset(a) && unset(b));
}

/// Whether the values set this key, or put something other than a map in its way.
bool settles(const Json& values, helm::ValueKey key) {
  if (helm::has_key(values, key)) return true;
  while (!key.empty() && !helm::has_key(values, key)) key.pop_back();
  return !key.empty() && !helm::value_under(values, key).is_object();
}

}  // namespace

std::vector<helm::ValueKey> replaced_overrides(const Json& overrides, const Json& given) {
  std::vector<helm::ValueKey> keys = helm::leaf_keys(overrides);
  std::erase_if(keys, [&](const helm::ValueKey& key) {
    const Json& value = helm::value_under(overrides, key);
    return value == Json::object() || !settles(given, key) || same_setting(value, helm::value_under(given, key));
  });
  return keys;
}

std::vector<helm::ValueKey> lost_overrides(const Json& overrides, const Json& given, const Json& defaults) {
  std::vector<helm::ValueKey> keys = helm::leaf_keys(overrides);
  std::erase_if(keys, [&](const helm::ValueKey& key) {
    const Json& value = helm::value_under(overrides, key);
    return value == Json::object() || settles(given, key) || same_setting(value, helm::value_under(defaults, key));
  });
  return keys;
}

std::map<std::string, std::string> departures_from(const Json& intended, const Json& stored, const Json& overrides,
                                                   const Json& defaults) {
  const Json actual = helm::overlaid(stored, map_at(overrides, {}));
  std::map<std::string, std::string> departures;
  for (const helm::ValueKey& key : helm::leaf_keys(intended)) {
    const Json& wanted = helm::value_under(intended, key);
    if (wanted == Json::object() || same_setting(wanted, helm::value_under(actual, key))) continue;
    departures[helm::key_text(key)] = settles(overrides, key) ? "differs" : "missing";
  }
  for (const helm::ValueKey& key : lost_overrides(overrides, intended, defaults))
    departures[helm::key_text(key)] = "extra";
  return departures;
}

}  // namespace driftgate::checks::values
