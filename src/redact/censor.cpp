#include "redact/censor.hpp"

#include <algorithm>

#include "redact/looks.hpp"
#include "redact/redactor.hpp"

namespace driftgate::redact {
namespace {

constexpr size_t kLongestReference = 200;
constexpr size_t kShortestPieceOfAValue = 6;

/// Inside `.Values.a.b` or `chart/templates/x.yaml` in one of Helm's errors: the chart's text, not a value.
bool is_in_template_reference(std::string_view text, size_t at) {
  const std::string_view near = text.substr(at - std::min(at, kLongestReference), 2 * kLongestReference);
  at = std::min(at, kLongestReference);
  const size_t start = near.find_last_of(" \t\n\"'", at) + 1;
  const std::string_view word = near.substr(start, near.find_first_of(" \t\n\"'", at) - start);
  return word.starts_with("<.Values.") ||
         (contains(word, "/templates/") && contains_any(word, {".yaml", ".tpl"}) && !contains(word, "://"));
}

}  // namespace

Censor::Censor(std::string_view text, const std::vector<Stretch>& names) : text_(text), hidden_(text.size()) {
  for (const Stretch& name : names) {
    if (names_.empty() || name.end > names_.back().end) names_.push_back(name);
  }
}

bool Censor::is_in_name(size_t start, size_t end) const {
  const auto name = std::ranges::lower_bound(names_, end, {}, &Stretch::end);
  return name != names_.end() && name->start <= start;
}

void Censor::hide_known(const std::vector<Stretch>& found) {
  const bool has_references = !found.empty() && contains_any(text_, {"<.Values.", "/templates/"});
  for (const auto& [start, end] : found) {
    if (!is_in_name(start, end) && !(has_references && is_in_template_reference(text_, start))) hide(start, end);
  }
}

void Censor::hide_pieces_of(const std::set<std::string>& values) {
  for (size_t start = 0, end = 0; start < text_.size(); start = end + 1) {
    end = std::min(text_.find_first_of(" \t\n\"'`:,()", start), text_.size());
    std::string_view word = text_.substr(start, end - start);
    // Helm's YAML parser quotes the first seven bytes of a long value.
    const bool is_cut = word.ends_with("...");
    if (is_cut) word.remove_suffix(3);
    // A plain word such as "database" is often a part of an operator's value by chance.
    const bool is_plain = std::ranges::all_of(word, [](char c) { return c >= 'a' && c <= 'z'; });
    const auto is_whole = [&](const std::string& value) {
      return (is_cut || 4 * word.size() >= (is_plain ? 3 : 2) * value.size()) && contains(value, word);
    };
    if (word.size() >= kShortestPieceOfAValue && !is_in_name(start, end) && std::ranges::any_of(values, is_whole))
      hide(start, end);
  }
}

void Censor::hide_what_looks_secret() {
  hide_known(find_credentials(text_));
  for (const auto& [start, end] : find_named_secrets(text_)) hide(start, end);
}

void Censor::hide(size_t start, size_t end) {
  for (size_t i = start; i < std::min(end, text_.size()); ++i) hidden_[i] = true;
}

std::string Censor::result() const {
  std::string shown;
  for (size_t i = 0; i < text_.size(); ++i) {
    if (!hidden_[i]) {
      shown += text_[i];
    } else if (i == 0 || !hidden_[i - 1]) {
      shown += kRedacted;
    }
  }
  return shown;
}

}  // namespace driftgate::redact
