#pragma once

#include <cstdint>
#include <optional>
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
  /// The first number of the version in its tag. Nothing for a date, a commit or a word.
  std::optional<int64_t> major_version() const;
};
Image parse_image(std::string reference);

}  // namespace driftgate::inline model
