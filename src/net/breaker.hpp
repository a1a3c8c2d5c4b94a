#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "base/error.hpp"

namespace driftgate {

/// Keeps a run from waiting again and again for a server that does not answer.
class Breaker {
 public:
  /// Runs `question`, which throws an Error where the server that `key` stands for did not answer. Once that has
  /// happened twice in a row, it throws the same at once, for ten times as long as those failures took.
  void ask(const std::string& key, const std::function<void()>& question);

 private:
  using Clock = std::chrono::steady_clock;

  struct Streak {
    int failures = 0;
    Clock::duration wasted{};
    Clock::time_point ended;
    std::optional<Error> last;
  };

  std::mutex mutex_;
  std::map<std::string, Streak> streaks_;
};

}  // namespace driftgate
