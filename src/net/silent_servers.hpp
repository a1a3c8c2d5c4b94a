#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <string>

namespace driftgate::net {

/// Keeps a run from waiting again and again for a server that does not answer.
class SilentServers {
 public:
  explicit SilentServers(int patience) : patience_(patience) {}

  /// Runs `question`, which throws an Error of Kind::kSilence where the server that `key` stands for did not answer.
  /// Once that has happened `patience` times in a row, it throws at once, for ten times as long as those failures took.
  /// `name` is for that message.
  void ask(const std::string& key, const std::string& name, const std::function<void()>& question);

 private:
  using Clock = std::chrono::steady_clock;

  struct Streak {
    int failures = 0;
    Clock::duration wasted{};
    Clock::time_point ended;
    std::string cure;
  };

  int patience_;
  std::mutex mutex_;
  std::map<std::string, Streak> streaks_;
};

}  // namespace driftgate::net
