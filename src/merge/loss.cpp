#include "merge/loss.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "merge/difference.hpp"

namespace driftgate::merge {
namespace {

using Elements = Json::array_t;

/// Where two structures are taken for versions of one another.
constexpr double kLeastLikeness = 0.5;

/// `these` without one occurrence of each of `those`.
Elements without(const Elements& these, const Elements& those) {
  std::multiset<Json> unmatched(those.begin(), those.end());
  Elements rest;
  for (const Json& element : these) {
    if (const auto match = unmatched.find(element); match != unmatched.end()) {
      unmatched.erase(match);
    } else {
      rest.push_back(element);
    }
  }
  return rest;
}

void collect_leaves(const Json& value, const std::string& path, std::set<std::string>& leaves) {
  if (!value.is_structured() || value.empty()) leaves.insert(path + "=" + to_text(value));
  for (const auto& [name, field] : map_at(value, {})) collect_leaves(field, path + "." + name, leaves);
  for (const Json& element : list_at(value, {})) collect_leaves(element, path, leaves);
}

/// What a line or an argument sets.
std::string subject_of_text(const Json& value) {
  const std::string text = plain_text(value);
  const size_t own_line = text.rfind('\n') + 1;
  return text.substr(0, text.find_first_of("=: ", text.find_first_not_of(" \t-", own_line)));
}

/// Strings are alike when they set the same thing: `--level=info` and `--level=warn`. Structures with the
/// same name are more alike than any others.
double likeness(const Json& a, const Json& b) {
  if (a.is_string() && b.is_string()) return subject_of_text(a) == subject_of_text(b) ? 1 : 0;
  std::set<std::string> ours;
  std::set<std::string> theirs;
  collect_leaves(a, "", ours);
  collect_leaves(b, "", theirs);
  const auto shared = std::ranges::count_if(ours, [&](const std::string& leaf) { return theirs.contains(leaf); });
  const bool same_name = !at(a, {"name"}).is_null() && at(a, {"name"}) == at(b, {"name"});
  return (same_name ? 1 : 0) + (2.0 * static_cast<double>(shared) / static_cast<double>(ours.size() + theirs.size()));
}

Elements most_alike(const Json& element, const Elements& candidates) {
  Elements best;
  double highest = kLeastLikeness;
  for (const Json& candidate : candidates) {
    const double score = likeness(element, candidate);
    if (score > highest) best.clear();
    if (score >= highest) best.push_back(candidate);
    highest = std::max(highest, score);
  }
  return best;
}

/// Counts the elements that are like a given one. A text may have many thousands of lines, so strings are looked up.
class Lookalikes {
 public:
  explicit Lookalikes(const Elements& elements) {
    for (const Json& element : elements) {
      if (element.is_string()) {
        ++by_subject_[subject_of_text(element)];
      } else {
        others_.push_back(&element);
      }
    }
  }

  ptrdiff_t count(const Json& element) const {
    if (!element.is_string()) {
      return std::ranges::count_if(others_,
                                   [&](const Json* other) { return likeness(element, *other) >= kLeastLikeness; });
    }
    const auto found = by_subject_.find(subject_of_text(element));
    return found == by_subject_.end() ? 0 : found->second;
  }

 private:
  std::map<std::string, ptrdiff_t> by_subject_;
  std::vector<const Json*> others_;
};

/// Whether the edit changed an element in place, and the later version has that change and others.
bool has_edited_element(const Json& element, const Elements& removed, const Elements& changed_later,
                        const Schema& schema) {
  if (!element.is_object()) return false;
  const Elements origins = most_alike(element, removed);
  const Elements successors = most_alike(element, changed_later);
  return origins.size() == 1 && !successors.empty() && std::ranges::all_of(successors, [&](const Json& successor) {
           return at(successor, {"name"}) == at(element, {"name"}) &&
                  losses(origins.front(), element, successor, schema).empty();
         });
}

/// Whether the elements that the edit moved are all still there, in the edit's order.
bool keeps_order(const Elements& before, const Elements& edited, const Elements& after) {
  std::map<Json, int> surplus;
  for (const Json& element : before) --surplus[element];
  for (const Json& element : edited) ++surplus[element];
  const auto shared = [&](Elements elements) {
    std::erase_if(elements, [&](const Json& element) { return surplus[element] != 0; });
    return elements;
  };
  const Elements old_order = shared(before);
  const Elements new_order = shared(edited);
  auto next = after.begin();
  for (size_t i = 0; i < new_order.size(); ++i) {
    if (new_order[i] == old_order[i]) continue;
    next = std::find(next, after.end(), new_order[i]);
    if (next == after.end()) return false;
    ++next;
  }
  // Those that kept their index may still have been jumped over.
  const Elements later_order = without(after, without(after, new_order));
  return old_order == new_order || later_order == without(new_order, without(new_order, after));
}

/// A line that says what to do, as opposed to a setting such as `level: debug`, which may stand anywhere.
bool is_statement(const Json& element) {
  const Strings words = split_words(split(text_at(element, {}), '\n').back());
  return words.size() > 1 && !words[0].ends_with(':') && !contains(words[0], "=") && !words[1].starts_with('=');
}

/// Whether each added statement is on the same side of the others as the edit put it: a `deny` after
/// `allow all` is not the one before it.
bool keeps_places(const Elements& added, const Elements& edited, const Elements& after) {
  std::map<Json, std::vector<size_t>> later_places;
  for (size_t i = 0; i < after.size(); ++i) later_places[after[i]].push_back(i);
  const auto sole_place = [&](const Json& element) {
    const auto found = later_places.find(element);
    return found != later_places.end() && found->second.size() == 1 ? std::optional(found->second[0]) : std::nullopt;
  };
  // The earliest later place of what follows each element.
  std::vector<size_t> earliest(edited.size() + 1, after.size());
  for (size_t i = edited.size(); i > 0; --i) {
    earliest[i - 1] = std::min(earliest[i], sole_place(edited[i - 1]).value_or(after.size()));
  }
  std::set<Json> unchecked(added.begin(), added.end());
  std::optional<size_t> latest;
  for (size_t i = 0; i < edited.size(); ++i) {
    const auto place = sole_place(edited[i]);
    const bool is_checked = unchecked.erase(edited[i]) > 0 && place && is_statement(edited[i]);
    if (is_checked && (latest >= place || earliest[i + 1] < *place)) return false;
    latest = std::max(latest, place);
  }
  return true;
}

std::vector<Loss> element_losses(const Elements& before, const Elements& edited, const Elements& after,
                                 const Schema& schema) {
  const Elements added = without(edited, before);
  const Elements removed = without(before, edited);
  const Elements missing_later = without(edited, after);
  const Elements new_later = without(after, edited);

  std::vector<Loss> lost;
  for (const Json& element : without(added, without(added, missing_later))) {
    if (!has_edited_element(element, removed, new_later, schema)) lost.push_back({Loss::Kind::kGone, element});
  }
  // A removed element is also back when it returns slightly changed: when more of its like come than go.
  const Elements candidates = without(new_later, before);
  const std::set<Json> returned(new_later.begin(), new_later.end());
  const Lookalikes coming(candidates);
  const Lookalikes going(missing_later);
  for (const Json& element : removed) {
    if (returned.contains(element) || coming.count(element) > going.count(element)) {
      lost.push_back({Loss::Kind::kBack, element});
    }
  }
  if (lost.empty() && !(keeps_order(before, edited, after) && keeps_places(added, edited, after)))
    lost.push_back({Loss::Kind::kGone, edited});
  return lost;
}

/// A flag and its value are one element: ["--port", "80"] and ["--port=80"] alike.
Elements list_elements(const Json& list) {
  Elements elements;
  bool after_flag = false;
  for (const Json& element : list_at(list, {})) {
    const std::string text = text_at(element, {});
    if (after_flag && element.is_string() && !text.starts_with('-') && !contains(text, "\n")) {
      elements.back() = plain_text(elements.back()) + "=" + text;
    } else {
      elements.push_back(element);
    }
    after_flag = text.starts_with('-') && !contains(text, "=");
  }
  return elements;
}

/// Each line under its [section] and the less indented lines above it, since `enabled: true` means
/// something else in another place. Blocks that open with the same line are told apart by their number.
Elements lines_in_context(const Json& text) {
  Elements lines;
  std::string section;
  std::map<std::string, int> seen;
  std::vector<std::pair<size_t, std::string>> parents;
  for (const std::string& raw : split(text_at(text, {}), '\n')) {
    const std::string line = trim(raw);
    if (line.empty()) continue;
    const size_t indent = raw.find_first_not_of(" \t");
    // A closing bracket belongs to the block that it closes.
    const size_t depth = indent + (line.find_first_of("}])") == 0 ? 1 : 0);
    while (!parents.empty() && parents.back().first >= depth) parents.pop_back();
    const bool is_header = indent == 0 && line.starts_with('[');
    std::string context = is_header ? "" : section;
    for (const auto& [ignored, parent] : parents) context += parent + "\n";
    lines.emplace_back(context + line);
    const std::string numbered = line + std::to_string(++seen[context + line]);
    if (is_header) section = numbered + "\n";
    if (depth > indent && !parents.empty() && parents.back().first == indent) parents.pop_back();
    parents.emplace_back(indent, numbered);
  }
  return lines;
}

bool is_multi_line(const Json& value) { return value.is_string() && contains(trim(plain_text(value)), "\n"); }

Elements without_context(Elements lines) {
  for (Json& line : lines) line = split(plain_text(line), '\n').back();
  return lines;
}

/// The lines that the edit took out with nothing in their place, and that are back under other lines:
/// a command that is now inside an `if`.
Elements lines_back_elsewhere(const Elements& before, const Elements& edited, const Elements& after) {
  const Elements added = without(edited, before);
  const Lookalikes replacements(added);
  const Elements new_later = without(after, edited);
  const std::set<Json> returned(new_later.begin(), new_later.end());
  Elements back = without(before, edited);
  std::erase_if(back, [&](const Json& line) {
    return std::ranges::none_of(plain_text(line), is_alphanumeric) || replacements.count(line) > 0 ||
           !returned.contains(line);
  });
  return back;
}

std::vector<Loss> line_losses(const Json& before, const Json& edited, const Json& after) {
  const Elements before_lines = lines_in_context(before);
  const Elements edited_lines = lines_in_context(edited);
  const Elements after_lines = lines_in_context(after);
  // An edit of white space alone cannot be followed line by line.
  if (before_lines == edited_lines) return {{Loss::Kind::kGone, edited}};
  std::vector<Loss> lost = element_losses(before_lines, edited_lines, after_lines, {});
  for (Loss& loss : lost) loss.part = loss.part.is_string() ? Json(split(plain_text(loss.part), '\n').back()) : edited;
  if (!lost.empty()) return lost;
  for (const Json& line : lines_back_elsewhere(without_context(before_lines), without_context(edited_lines),
                                               without_context(after_lines))) {
    lost.push_back({Loss::Kind::kBack, line});
  }
  return lost;
}

/// A script in `command` or `args` is one element, yet still compared line by line.
bool have_scripts_in_same_places(const Json& before, const Json& edited, const Json& after) {
  if (before.size() != edited.size() || after.size() != edited.size()) return false;
  for (size_t i = 0; i < edited.size(); ++i) {
    if (before[i] != edited[i] && !is_multi_line(edited[i])) return false;
  }
  return true;
}

void append_losses(std::vector<Loss>& all, const std::vector<Loss>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

}  // namespace

std::vector<Loss> losses(const Json& before, const Json& edited, const Json& after, const Schema& schema) {
  if (before == edited || edited == after) return {};
  const bool is_list = edited.is_array() || (edited.is_null() && before.is_array());
  if (edited.is_null() && (!is_list || !after.empty())) return {{Loss::Kind::kBack, after}};
  // Emptiness has a meaning of its own: `{}` selects everything, and `[]` allows nothing.
  if (edited.is_structured() && edited.empty() && !after.empty()) return {{Loss::Kind::kGone, edited}};

  std::vector<Loss> lost;
  if ((edited.is_object() && after.is_object()) || (is_list && !schema.list_keys().empty())) {
    const Json empty = is_list ? Json::array() : Json::object();
    for (const Difference& part : differences(before.type() == edited.type() ? before : empty, edited, schema)) {
      append_losses(lost, losses(part.from, part.to, value_at(after, part.path), schema_at(schema, part.path)));
    }
  } else if (is_list && before.is_array() && after.is_array() && have_scripts_in_same_places(before, edited, after)) {
    for (size_t i = 0; i < edited.size(); ++i) append_losses(lost, losses(before[i], edited[i], after[i], {}));
  } else if (is_list) {
    lost = element_losses(list_elements(before), list_elements(edited), list_elements(after), schema.element());
  } else if (edited.is_string() && after.is_string() && (is_multi_line(before) || is_multi_line(edited))) {
    lost = line_losses(before, edited, after);
  } else {
    lost.push_back({Loss::Kind::kGone, edited});
  }
  return lost;
}

}  // namespace driftgate::merge
