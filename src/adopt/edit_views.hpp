#pragma once

#include <vector>

#include "merge/difference.hpp"

namespace driftgate::adopt {

/// One way to see an edit to an object, as a chart's values might say it. `--level=debug` in `args` is an element that
/// comes, and also the key `level` with the value `debug`.
struct EditView {
  enum class Kind : uint8_t {
    kValue,     ///< `from` becomes `to`. Null is absent.
    kElements,  ///< In a list, the elements `from` give way to the elements `to`.
    kLines,     ///< The same for the lines of a text.
  };

  Kind kind = Kind::kValue;
  Strings names;  ///< The keys that lead there, outermost first.
  Json from;
  Json to;
  Json::array_t above;  ///< The elements or lines that stay, up to that place.
  double doubt = 0;     ///< Is taken from the score of each guess.
};

/// For the edit that turns `from` into `to`, both at `path` of an object with this schema.
std::vector<EditView> views_of(const merge::Path& path, const Json& from, const Json& to,
                               const merge::Schema& object_schema);

}  // namespace driftgate::adopt
