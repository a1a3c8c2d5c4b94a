#pragma once

#include <optional>
#include <vector>

#include "model/inventory.hpp"
#include "model/references.hpp"

namespace driftgate {

/// A reference to an object or a key that will not be there.
struct Dangling {
  const ReleaseObject* user = nullptr;
  Reference reference;       ///< Without a key where the whole object is missing.
  bool is_old = false;       ///< It dangles now too.
  bool exists_now = false;   ///< So the upgrade removes it.
  bool comes_later = false;  ///< The upgrade makes it, but after this hook.
  std::string near;          ///< A name or key that may be meant.
  /// A Job or a custom resource of the release that may make it, so that nothing is shown.
  std::optional<ObjectRef> possible_maker;
};

std::vector<Dangling> find_dangling(Inventory& inventory);

}  // namespace driftgate
