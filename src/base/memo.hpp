#pragma once

#include <chrono>
#include <future>
#include <list>
#include <mutex>
#include <string>

namespace driftgate {

/// Remembers the last few results by key, failures too. Threads that want the same key wait for the one that makes it.
template <typename Value>
class Memo {
 public:
  /// A result is made again once it is older than `fresh_for`.
  Memo(size_t most, std::chrono::seconds fresh_for) : most_(most), fresh_for_(fresh_for) {}

  template <typename Make>
  Value get(const std::string& key, const Make& make) {
    std::shared_future<Value> result;
    {
      const std::scoped_lock lock(mutex_);
      const auto now = std::chrono::steady_clock::now();
      std::erase_if(entries_, [&](const Entry& entry) { return now - entry.made > fresh_for_; });
      for (const Entry& entry : entries_) {
        if (entry.key == key) result = entry.result;
      }
      if (!result.valid()) {
        result = std::async(std::launch::deferred, make).share();
        entries_.push_front({key, now, result});
        if (entries_.size() > most_) entries_.pop_back();
      }
    }
    return result.get();
  }

 private:
  struct Entry {
    std::string key;
    std::chrono::steady_clock::time_point made;
    std::shared_future<Value> result;
  };

  size_t most_;
  std::chrono::seconds fresh_for_;
  std::mutex mutex_;
  std::list<Entry> entries_;
};

}  // namespace driftgate
