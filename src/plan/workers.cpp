#include "plan/workers.hpp"

#include <atomic>
#include <thread>

namespace driftgate::plan {

void for_each_in_parallel(const kube::ApiClient& api, size_t jobs, size_t count,
                          const std::function<void(kube::ApiClient&, size_t)>& work) {
  std::atomic<size_t> next = 0;
  const auto run = [&](kube::ApiClient own) {
    for (size_t i = next++; i < count; i = next++) work(own, i);
  };
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 < std::min(jobs, count)) helpers.emplace_back([&] { run(api.sibling()); });
  run(api);
}

}  // namespace driftgate::plan
