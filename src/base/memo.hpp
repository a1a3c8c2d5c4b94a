#pragma once

#include <algorithm>
#include <chrono>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <string>

namespace driftgate {

/// Remembers the last few results by key, failures too. Threads that want the same key wait for the one that makes it.
template <typename Value>
class Memo {
 public:
  /// A result is made again once it has been there for `fresh_for`. A failure stays for ten times as long as it took,
  /// so that a host which never answers is not waited for again and again.
  Memo(size_t most, std::chrono::milliseconds fresh_for) : most_(most), fresh_for_(fresh_for) {}

  template <typename Make>
  Value get(const std::string& key, const Make& make) {
    std::unique_lock lock(mutex_);
    entries_.remove_if([](const auto& entry) { return Clock::now() > entry->stale_at; });
    const auto known = std::ranges::find(entries_, key, &Entry::key);
    if (known != entries_.end()) {
      const std::shared_future<Value> result = (*known)->result;
      entries_.splice(entries_.begin(), entries_, known);
      lock.unlock();
      return result.get();
    }
    std::promise<Value> promise;
    const auto entry = entries_.emplace_front(std::make_shared<Entry>(Entry{key, promise.get_future().share()}));
    if (entries_.size() > most_) entries_.pop_back();
    lock.unlock();

    const Clock::time_point start = Clock::now();
    Clock::duration kept_for = fresh_for_;
    try {
      promise.set_value(make());
    } catch (...) {
      promise.set_exception(std::current_exception());
      kept_for = 10 * (Clock::now() - start);
    }
    lock.lock();
    entry->stale_at = Clock::now() + kept_for;
    const std::shared_future<Value> result = entry->result;
    lock.unlock();
    return result.get();
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct Entry {
    std::string key;
    std::shared_future<Value> result;
    Clock::time_point stale_at = Clock::time_point::max();
  };

  size_t most_;
  std::chrono::milliseconds fresh_for_;
  std::mutex mutex_;
  std::list<std::shared_ptr<Entry>> entries_;  ///< The last used first.
};

}  // namespace driftgate
