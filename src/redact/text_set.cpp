#include "redact/text_set.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace driftgate::redact {
namespace {

constexpr size_t kShortestSought = 3;
constexpr size_t kLongestSought = 64;
constexpr size_t kMilestone = 16;

/// FNV-1a, which can go on from the hash of the bytes before.
uint64_t running_hash(std::string_view bytes, uint64_t hash = 0xcbf29ce484222325) {
  for (const char c : bytes) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return hash;
}

}  // namespace

size_t TextSet::slot_of(uint64_t hash) const {
  const size_t mask = slots_.size() - 1;
  size_t slot = (hash ^ (hash >> 32U)) & mask;
  while (slots_[slot] != 0 && slots_[slot] != hash) slot = (slot + 1) & mask;
  return slot;
}

void TextSet::insert(uint64_t hash) {
  if (2 * used_ >= slots_.size()) {
    for (const uint64_t old : std::exchange(slots_, std::vector<uint64_t>(std::max<size_t>(16, 2 * slots_.size())))) {
      if (old != 0) slots_[slot_of(old)] = old;
    }
  }
  if (std::exchange(slots_[slot_of(hash)], hash) == 0) ++used_;
}

void TextSet::add(std::string_view text) {
  if (text.size() < kShortestSought) return;
  const size_t length = std::min(text.size(), kLongestSought);
  for (size_t start = 0; start < text.size(); start += length) {
    const std::string_view piece = text.substr(std::min(start, text.size() - length), length);
    insert(running_hash(piece));
    // The inverted hash says that some text goes on from here, which ends most searches early.
    if (length > kMilestone) insert(~running_hash(piece.substr(0, kMilestone)));
    lengths_[running_hash(piece.substr(0, kShortestSought))] |= uint64_t{1} << (length - 1);
  }
}

std::vector<Stretch> TextSet::find_in(std::string_view text) const {
  std::vector<Stretch> found;
  const auto is_edge = [&](size_t outside) { return outside >= text.size() || !is_alphanumeric(text[outside]); };
  for (size_t start = 0; used_ > 0 && start + kShortestSought <= text.size(); ++start) {
    const auto known = lengths_.find(running_hash(text.substr(start, kShortestSought)));
    if (known == lengths_.end()) continue;
    uint64_t hash = running_hash("");
    size_t longest = 0;
    size_t end = start;
    for (uint64_t lengths = known->second; lengths != 0 && end < text.size(); lengths >>= 1U) {
      if (end - start == kMilestone && !has(~hash)) break;
      hash = running_hash(text.substr(end++, 1), hash);
      if ((lengths & 1U) == 0 || !has(hash)) continue;
      if (end - start >= kShortestPartOfAWord || ((start == 0 || is_edge(start - 1)) && is_edge(end))) longest = end;
    }
    if (longest > 0) found.push_back({start, longest});
  }
  return found;
}

}  // namespace driftgate::redact
