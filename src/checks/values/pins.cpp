#include "checks/values/pins.hpp"

#include <algorithm>

#include "base/lists.hpp"

namespace driftgate::checks::values {
namespace {

bool is_about_an_image(const helm::ValueKey& key) {
  const std::string name = lowercase(key.back());
  return std::ranges::any_of(key, [](const std::string& part) { return contains(lowercase(part), "image"); }) &&
         (is_one_of(name, {"repository", "name", "version"}) || contains_any(name, {"tag", "digest", "sha"}) ||
          name.ends_with("image"));
}

/// Where a tag is left empty, that of the nearest chart's appVersion.
Json default_at(const helm::Defaults& defaults, helm::ValueKey key) {
  const Json& value = helm::value_under(defaults.all, key);
  if (!is_blank(value) || !is_about_an_image(key) || !lowercase(key.back()).ends_with("tag")) return value;
  while (!key.empty() && !defaults.app_versions.contains(key)) key.pop_back();
  return defaults.app_versions.contains(key) ? Json(defaults.app_versions.at(key)) : value;
}

}  // namespace

Pins pins_among(const Json& overrides, const helm::Defaults& earlier, const helm::Defaults& next) {
  Pins pins;
  for (const helm::ValueKey& key : helm::leaf_keys(overrides)) {
    const Json& value = helm::value_under(overrides, key);
    if (value.is_null() || value == Json::object()) continue;
    // A digest outranks the tag beside it.
    const bool hides_tag = contains_any(lowercase(key.back()), {"digest", "sha"}) && is_about_an_image(key) &&
                           is_blank(helm::value_under(next.all, key)) && !is_blank(value);
    const helm::ValueKey followed = hides_tag ? helm::ValueKey(key.begin(), key.end() - 1) + Strings{"tag"} : key;
    const Json before = default_at(earlier, followed);
    const Json after = default_at(next, followed);
    if (before == after) continue;
    if (plain_text(value) == plain_text(after)) {
      pins.needless.push_back(helm::key_text(key));
    } else if (is_about_an_image(key) && !is_blank(value) && !is_blank(before) && !is_blank(after)) {
      pins.images.push_back({helm::key_text(key), plain_text(after)});
    }
  }
  return pins;
}

}  // namespace driftgate::checks::values
