#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace driftgate::inline base {

using Time = std::chrono::sys_seconds;

Time current_time();
/// RFC 3339 in UTC: 2026-01-02T03:04:05Z.
std::string format_time(Time time);
/// RFC 3339, with any fraction and offset.
std::optional<Time> parse_time(std::string_view text);
/// Of the header Date.
std::optional<Time> parse_http_time(const std::string& text);

/// As Go spells it, and days too: 90s, 1h30m, 7d. A bare number is seconds.
std::optional<std::chrono::milliseconds> parse_duration(std::string_view text);
/// Rounded down to one unit: "40 s", "2 h", "3 days".
std::string describe_duration(std::chrono::seconds duration);

}  // namespace driftgate::inline base
