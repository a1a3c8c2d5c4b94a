#pragma once

#include "kube/client.hpp"

namespace driftgate {

/// Calls `work` for each number below `count`, on at most `jobs` threads. Each thread has its own connection, and the
/// calling thread keeps that of `api`.
void for_each_in_parallel(const ApiClient& api, size_t jobs, size_t count,
                          const std::function<void(ApiClient&, size_t)>& work);

}  // namespace driftgate
