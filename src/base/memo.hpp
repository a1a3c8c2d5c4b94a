#pragma once

#include <algorithm>
#include <chrono>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

namespace driftgate::inline base {

/// Remembers the last few results by key. Threads that want the same key wait for the one that makes it. A failure is
/// only its maker's, who may have run out of time: the next thread tries for itself.
template <typename Value>
class Memo {
 public:
  /// A result is made again once it has been there for `fresh_for`.
  Memo(size_t most, std::chrono::milliseconds fresh_for) : most_(most), fresh_for_(fresh_for) {}

  template <typename Make>
  Value get(const std::string& key, const Make& make) {
    const std::shared_ptr<Entry> entry = entry_for(key);
    const std::scoped_lock lock(entry->making);
    if (!entry->result || Clock::now() - entry->made > fresh_for_) {
      entry->result.reset();
      entry->result.emplace(make());
      entry->made = Clock::now();
    }
    return *entry->result;
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct Entry {
    std::string key;
    std::mutex making;
    std::optional<Value> result;
    Clock::time_point made;
  };

  std::shared_ptr<Entry> entry_for(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    if (const auto known = std::ranges::find(entries_, key, &Entry::key); known != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, known);
    } else {
      entries_.emplace_front(std::make_shared<Entry>())->key = key;
      if (entries_.size() > most_) entries_.pop_back();
    }
    return entries_.front();
  }

  size_t most_;
  std::chrono::milliseconds fresh_for_;
  std::mutex mutex_;
  std::list<std::shared_ptr<Entry>> entries_;  ///< The last used first.
};

}  // namespace driftgate::inline base
