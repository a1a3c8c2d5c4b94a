#pragma once

#include <vector>

#include "merge/path.hpp"

namespace driftgate::merge {

/// A value that differs. Null stands for absent.
struct Difference {
  Path path;
  Json from;
  Json to;
};

/// The places where two values differ. It descends through maps and keyed lists; an atomic list, or a
/// whole structure that only one side has, is one difference.
std::vector<Difference> differences(const Json& from, const Json& to, const Schema& schema);

/// The same for two versions of an object, leaving out status and the server's bookkeeping.
std::vector<Difference> object_differences(const Json& from, const Json& to, const Schema& schema);

}  // namespace driftgate::merge
