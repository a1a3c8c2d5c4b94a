#include "base/time.hpp"

#include <array>
#include <cstdlib>
#include <ctime>
#include <map>

#include "base/text.hpp"

namespace driftgate {

Time current_time() { return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()); }

std::string format_time(Time time) {
  const std::time_t seconds = time.time_since_epoch().count();
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  std::array<char, 40> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", &parts)};
}

std::optional<Time> parse_time(std::string_view text) {
  const std::string whole(text);
  std::tm parts{};
  const char* rest = strptime(whole.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  if (rest == nullptr) return std::nullopt;
  while (*rest == '.' || (*rest >= '0' && *rest <= '9')) ++rest;
  std::tm zone{};
  rest = strptime(rest, "%z", &zone);
  if (rest == nullptr || *rest != '\0') return std::nullopt;
  return Time(std::chrono::seconds(timegm(&parts) - zone.tm_gmtoff));
}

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
  if (seconds < 60) return std::to_string(seconds) + " s";
  if (seconds < 3600) return std::to_string(seconds / 60) + " min";
  if (seconds < int64_t{48} * 3600) return std::to_string(seconds / 3600) + " h";
  return std::to_string(seconds / 86400) + " days";
}

}  // namespace driftgate
