#pragma once

#include "kube/client.hpp"

namespace driftgate::plan {

/// Calls `work` for each number below `count`, on at most `jobs` threads. Each thread has its own connection, and the
/// calling thread keeps that of `api`.
void for_each_in_parallel(const kube::ApiClient& api, size_t jobs, size_t count,
                          const std::function<void(kube::ApiClient&, size_t)>& work);

}  // namespace driftgate::plan
