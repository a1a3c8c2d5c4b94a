#include "base/time.hpp"

#include <absl/time/time.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "base/text.hpp"

namespace driftgate::inline base {

Time current_time() { return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()); }

std::string format_time(Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixSeconds(time.time_since_epoch().count()),
                          absl::UTCTimeZone());
}

std::optional<Time> parse_time(std::string_view text) {
  absl::Time time;
  // Abseil would also read "infinite-future".
  if (!is_digits(text.substr(0, 4)) || !absl::ParseTime(absl::RFC3339_full, std::string(text), &time, nullptr))
    return {};
  return Time(std::chrono::seconds(absl::ToUnixSeconds(time)));
}

std::optional<Time> parse_http_time(const std::string& text) {
  absl::Time time;
  if (!absl::ParseTime("%a, %d %b %Y %H:%M:%S GMT", text, &time, nullptr)) return {};
  return Time(std::chrono::seconds(absl::ToUnixSeconds(time)));
}

// By hand, because it must read durations as Go and Helm spell them, and days too, which Abseil's parser lacks.
std::optional<std::chrono::milliseconds> parse_duration(std::string_view text) {
  static const std::map<std::string_view, double> units = {
      {"ms", 1}, {"s", 1e3}, {"m", 60e3}, {"h", 3600e3}, {"d", 86400e3}};
  constexpr double kCentury = 100 * 365 * 86400e3;
  const std::string whole = std::string(text) + (is_digits(text) ? "s" : "");
  if (whole.empty()) return std::nullopt;
  double total = 0;
  for (size_t start = 0; start < whole.size();) {
    const size_t unit_start = whole.find_first_not_of("0123456789.", start);
    if (unit_start == start || unit_start == std::string::npos) return std::nullopt;
    const size_t end = std::min(whole.find_first_of("0123456789.", unit_start), whole.size());
    const auto unit = units.find(std::string_view(whole).substr(unit_start, end - unit_start));
    if (unit == units.end()) return std::nullopt;
    const std::string number = whole.substr(start, unit_start - start);
    char* rest = nullptr;
    total += std::strtod(number.c_str(), &rest) * unit->second;
    if (*rest != '\0') return std::nullopt;
    start = end;
  }
  if (total > kCentury) return std::nullopt;
  return std::chrono::milliseconds(static_cast<int64_t>(total));
}

std::string describe_duration(std::chrono::seconds duration) {
  const int64_t seconds = std::max<int64_t>(duration.count(), 0);
  if (seconds < 60) return fmt::format("{} s", seconds);
  if (seconds < 3600) return fmt::format("{} min", seconds / 60);
  if (seconds < int64_t{48} * 3600) return fmt::format("{} h", seconds / 3600);
  return fmt::format("{} days", seconds / 86400);
}

}  // namespace driftgate::inline base
