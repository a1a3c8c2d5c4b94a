#include "net/silent_servers.hpp"

#include "base/error.hpp"

namespace driftgate::net {

void SilentServers::ask(const std::string& key, const std::string& name, const std::function<void()>& question) {
  std::unique_lock lock(mutex_);
  const Clock::time_point start = Clock::now();
  if (const Streak& streak = streaks_[key]; streak.failures >= patience_ && start < streak.ended + 10 * streak.wasted) {
    throw Error("no answer came earlier in this run from " + name, streak.cure, Error::Kind::kSilence);
  }
  lock.unlock();
  try {
    question();
  } catch (const Error& error) {
    lock.lock();
    Streak& streak = streaks_[key];
    streak = {streak.failures + 1, streak.wasted + (Clock::now() - start), Clock::now(), error.cure()};
    if (error.kind() != Error::Kind::kSilence) streaks_.erase(key);
    throw;
  }
  lock.lock();
  streaks_.erase(key);
}

}  // namespace driftgate::net
