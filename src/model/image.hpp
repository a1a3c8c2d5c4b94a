#pragma once

#include <string>

namespace driftgate::inline model {

struct Image {
  std::string registry;
  std::string path;
  std::string tag;
  std::string digest;

  std::string repository() const { return registry.empty() ? path : registry + "/" + path; }
  /// The repository, without the parts that may be left out.
  std::string name() const;
};
Image parse_image(std::string reference);

}  // namespace driftgate::inline model
