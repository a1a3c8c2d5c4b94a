#pragma once

#include <map>
#include <utility>

#include "base/json.hpp"

namespace driftgate::chart {

/// Builds, from a parser's events, an index that has one chart and only the fields that choosing a version needs.
/// Of other charts it has the names. Values with an anchor are kept too, since the chart may refer to them. Throws
/// beyond its limits.
class IndexBuilder {
 public:
  explicit IndexBuilder(std::string chart) : chart_(std::move(chart)) {}

  /// `plain` is a YAML scalar without quotes; `anchor` is empty where there is none.
  void scalar(std::string_view text, bool plain, std::string_view anchor = {});
  void open(bool is_map, std::string_view anchor = {});
  void close();
  void alias(const std::string& anchor);

  Json take() { return std::move(root_); }

 private:
  /// How much of a value is kept. Of maintainers and dependencies, only their aliases bear on an entry's validity.
  enum class Part : uint8_t { kNone, kRoot, kCharts, kVersions, kEntry, kAliases, kAll };
  struct Frame {
    Part part = Part::kNone;
    bool is_map = false;
    std::string anchor;
    size_t kept_before = 0;
    Json value;
    std::optional<std::string> key;
    Part under_key = Part::kNone;
  };

  Part next_part() const;
  Part part_under(const Frame& parent, const std::string& name) const;
  void take_key(std::string name);
  void add(Json value);
  void count(size_t bytes);

  std::string chart_;
  Json root_;
  std::vector<Frame> open_;
  std::map<std::string, std::pair<Json, size_t>> anchors_;
  size_t kept_ = 0;
};

/// A field of the index. As in Go, its name may have any case.
const Json& index_field(const Json& map, std::string_view lower_name);

/// Whether Helm keeps an entry when it loads the index.
bool is_valid_entry(const Json& entry);

}  // namespace driftgate::chart
