#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace driftgate::redact {

/// Shorter texts are found only as whole words, or "admin" would eat "administrator".
inline constexpr size_t kShortestPartOfAWord = 8;

/// A stretch of a text.
struct Stretch {
  size_t start = 0;
  size_t end = 0;
};

/// Texts to search for. A search takes as long for a million of them as for a hundred, and only hashes are kept.
class TextSet {
 public:
  /// A long text is known in pieces, so it is found even where only some of it is quoted. One under 3 bytes is ignored.
  void add(std::string_view text);

  /// Ordered by their start; of those that start together, the longest.
  std::vector<Stretch> find_in(std::string_view text) const;

 private:
  size_t slot_of(uint64_t hash) const;
  bool has(uint64_t hash) const { return slots_[slot_of(hash)] != 0; }
  void insert(uint64_t hash);

  /// Open addressing, with 0 for a free slot: a std::unordered_set takes three times the memory, and misses the cache.
  std::vector<uint64_t> slots_;
  size_t used_ = 0;
  std::unordered_map<uint64_t, uint64_t> lengths_;  ///< By the hash of the first bytes, a bit for each length.
};

}  // namespace driftgate::redact
