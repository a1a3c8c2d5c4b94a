#include "checks/values/pins.hpp"

#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate::checks {

TEST_CASE("an override is told of only when the default moves under an image, or comes to equal it") {
  for (const auto& [overrides, earlier, next, told] : std::vector<std::array<const char*, 4>>{
           {"image: {tag: v5}", "image: {tag: v1}", "image: {tag: v2}", "pinned image.tag"},
           {"image: {tag: v5}", "image: {tag: v1}", "image: {tag: v1}", ""},
           {"image: {tag: v5}", "image: {tag: ''}", "image: {tag: ''}", "pinned image.tag"},
           {"image: {tag: a2}", "image: {tag: ''}", "image: {tag: ''}", "needless image.tag"},
           {"image: {digest: x}", "image: {tag: v1}", "image: {tag: v2}", "pinned image.digest"},
           {"image: {repository: mirror}", "image: {repository: a, tag: v1}", "image: {repository: a, tag: v2}", ""},
           {"image: {pullPolicy: Never}", "image: {pullPolicy: Always}", "image: {pullPolicy: IfNotPresent}", ""},
           {"initImage: 'b:5'", "initImage: 'b:1'", "initImage: 'b:2'", "pinned initImage"},
           {"size: 3", "size: 1", "size: 3", "needless size"},
           {"size: 3", "size: 3", "size: 3", ""},
           {"size: 3", "size: 1", "size: 2", ""},
       }) {
    CAPTURE(overrides, earlier, next);
    const values::Pins pins = values::pins_among(yaml(overrides), {.all = yaml(earlier), .app_versions = {{{}, "a1"}}},
                                                 {.all = yaml(next), .app_versions = {{{}, "a2"}}});
    std::string said;
    for (const values::Pins::Image& image : pins.images) said += "pinned " + image.key;
    for (const std::string& key : pins.needless) said += "needless " + key;
    CHECK(said == told);
  }
}

}  // namespace driftgate::checks
