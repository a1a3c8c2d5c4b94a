#pragma once

#include "model/scenario.hpp"

namespace driftgate::predict {

/// What Helm sends under client-side apply.
struct ClientPatch {
  Json body;
  bool is_strategic = false;  ///< Else a JSON merge patch.
};

/// Helm would fail before it sends anything.
class PatchFailure : public Error {
 public:
  using Error::Error;
};

/// It depends on the Kubernetes types that this Helm was compiled with, which may be older than the server's.
ClientPatch client_patch(const ReleaseObject& object, const Json& from, const Json& target, const HelmSpan& helm);

}  // namespace driftgate::predict
