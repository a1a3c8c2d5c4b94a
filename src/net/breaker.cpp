#include "net/breaker.hpp"

namespace driftgate {

void Breaker::ask(const std::string& key, const std::function<void()>& question) {
  std::unique_lock lock(mutex_);
  const Clock::time_point start = Clock::now();
  if (const Streak& streak = streaks_[key];
      streak.last && streak.failures >= 2 && start < streak.ended + 10 * streak.wasted) {
    throw Error("no answer came earlier in this run: " + streak.last->cause(), streak.last->cure());
  }
  lock.unlock();
  try {
    question();
  } catch (const Error& error) {
    lock.lock();
    Streak& streak = streaks_[key];
    streak = {streak.failures + 1, streak.wasted + (Clock::now() - start), Clock::now(), error};
    throw;
  }
  lock.lock();
  streaks_.erase(key);
}

}  // namespace driftgate
