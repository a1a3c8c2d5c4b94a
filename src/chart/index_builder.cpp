#include "chart/index_builder.hpp"

#include "base/error.hpp"
#include "base/yaml.hpp"
#include "model/version.hpp"

namespace driftgate::chart {
namespace {

constexpr size_t kDeepestIndex = 100;
constexpr size_t kMostKeptBytes = size_t{128} << 20U;
constexpr size_t kBytesPerValue = 32;

}  // namespace

const Json& index_field(const Json& map, std::string_view lower_name) {
  for (const auto& [name, value] : map_at(map, {})) {
    if (name.size() == lower_name.size() && lowercase(name) == lower_name) return value;
  }
  return at(map, {lower_name});
}

bool is_valid_entry(const Json& entry) {
  const auto is_sound = [](const Json& item) {
    return !item.is_null() && std::ranges::all_of(text_at(index_field(item, "alias"), {}),
                                                  [](char c) { return is_alphanumeric(c) || c == '-' || c == '_'; });
  };
  const Json& name = index_field(entry, "name");
  return !name.is_null() && !plain_text(name).empty() && !contains(plain_text(name), "/") &&
         parse_version(plain_text(index_field(entry, "version"))) &&
         is_one_of(text_at(index_field(entry, "type"), {}), {"", "application", "library"}) &&
         std::ranges::all_of(list_at(index_field(entry, "maintainers"), {}), is_sound) &&
         std::ranges::all_of(list_at(index_field(entry, "dependencies"), {}), is_sound);
}

IndexBuilder::Part IndexBuilder::next_part() const {
  if (open_.empty()) return Part::kRoot;
  const Frame& parent = open_.back();
  if (parent.part == Part::kNone || parent.part == Part::kAll) return parent.part;
  if (!parent.is_map) return parent.part == Part::kVersions ? Part::kEntry : parent.part;
  return parent.key ? parent.under_key : Part::kAll;
}

IndexBuilder::Part IndexBuilder::part_under(const Frame& parent, const std::string& name) const {
  if (parent.part == Part::kAll || name == "<<") return parent.part;
  if (parent.part == Part::kCharts) return name == chart_ ? Part::kVersions : Part::kNone;
  const std::string key = lowercase(name);
  if (parent.part == Part::kRoot && key == "entries") return Part::kCharts;
  if (parent.part == Part::kRoot) return key == "apiversion" ? Part::kAll : Part::kNone;
  if (parent.part == Part::kAliases) return key == "alias" ? Part::kAll : Part::kNone;
  if (is_one_of(key, {"maintainers", "dependencies"})) return Part::kAliases;
  return is_one_of(key, {"name", "version", "urls", "digest", "type"}) ? Part::kAll : Part::kNone;
}

void IndexBuilder::take_key(std::string name) {
  Frame& parent = open_.back();
  parent.under_key = part_under(parent, name);
  parent.key = std::move(name);
}

void IndexBuilder::count(size_t bytes) {
  kept_ += bytes;
  if (kept_ > kMostKeptBytes) throw Error("this chart's entries and the anchors come to more than 128 MiB");
}

void IndexBuilder::scalar(std::string_view text, bool plain, std::string_view anchor) {
  const bool wanted = next_part() != Part::kNone;
  if (!wanted && anchor.empty()) {
    if (open_.back().part != Part::kNone) open_.back().key.reset();
    return;
  }
  count(kBytesPerValue + text.size());
  // Most scalars that get here are keys whose values are passed over. None that matters is spelled as a number is.
  const bool is_key = !open_.empty() && open_.back().is_map && !open_.back().key;
  if (wanted && is_key && anchor.empty() && open_.back().part != Part::kCharts) return take_key(std::string(text));
  // A digest of digits alone is no number.
  const bool typed = plain && text.size() < 32;
  Json value = typed ? resolve_plain_scalar(std::string(text)) : Json(text);
  if (!anchor.empty()) anchors_[std::string(anchor)] = {value, kBytesPerValue + text.size()};
  add(std::move(value));
}

void IndexBuilder::open(bool is_map, std::string_view anchor) {
  if (open_.size() >= kDeepestIndex) throw Error("it is nested more than 100 levels deep");
  Frame frame{anchor.empty() ? next_part() : Part::kAll, is_map, std::string(anchor), kept_};
  if (frame.part != Part::kNone) {
    count(kBytesPerValue);
    frame.value = is_map ? Json::object() : Json::array();
  }
  open_.push_back(std::move(frame));
}

void IndexBuilder::close() {
  Frame frame = std::move(open_.back());
  open_.pop_back();
  if (!frame.anchor.empty()) {
    const size_t weight = kept_ - frame.kept_before;
    count(weight);
    anchors_[frame.anchor] = {frame.value, weight};
  }
  if (frame.part == Part::kEntry && frame.is_map && open_.back().part == Part::kVersions) {
    if (!is_valid_entry(frame.value)) return;
    frame.value.erase("maintainers");
    frame.value.erase("dependencies");
  }
  add(std::move(frame.value));
}

void IndexBuilder::alias(const std::string& anchor) {
  const auto found = anchors_.find(anchor);
  if (found == anchors_.end()) throw Error("the alias *" + anchor + " has no anchor");
  if (next_part() == Part::kNone) return add(nullptr);
  // Each use counts double, which also bounds how deep aliases of aliases can nest.
  count(2 * found->second.second);
  add(found->second.first);
}

void IndexBuilder::add(Json value) {
  if (open_.empty()) {
    root_ = std::move(value);
    return;
  }
  Frame& parent = open_.back();
  if (parent.part == Part::kNone) return;
  if (!parent.is_map) return parent.value.push_back(std::move(value));
  if (!parent.key) return take_key(plain_text(value));
  if (*parent.key == "<<") {
    Json::array_t sources = value.is_array() ? list_at(value, {}) : Json::array_t{value};
    std::ranges::reverse(sources);  // The first one wins.
    for (const Json& source : sources) parent.value.update(map_at(source, {}));
  } else if (next_part() != Part::kNone) {
    parent.value[*parent.key] = std::move(value);
  } else if (parent.part == Part::kCharts) {
    parent.value[*parent.key] = nullptr;
  }
  parent.key.reset();
}

}  // namespace driftgate::chart
