#pragma once

#include "kube/response.hpp"
#include "model/scenario.hpp"
#include "redact/redactor.hpp"

// How to read the server's "no" to a dry-run.
namespace driftgate {

/// The reason, without the values that the server quotes.
Refusal read_refusal(const ApiResponse& response, const Redactor& redactor);

/// None unless it is a conflict of server-side apply.
std::vector<Conflict> read_conflicts(const ApiResponse& response);

/// The object that the same upgrade makes or changes earlier, and whose absence explains the answer to
/// objects[index]. A dry-run cannot see it, so that answer is no failure.
std::optional<ObjectRef> unseen_prerequisite(const std::vector<ReleaseObject>& objects, size_t index,
                                             const ApiResponse& response);

}  // namespace driftgate
