#include "base/time.hpp"

#include "support/catch.hpp"

namespace driftgate {

using namespace std::chrono_literals;

TEST_CASE("a time with any fraction and offset is brought to UTC") {
  for (const char* text : {"2026-01-02T03:04:05Z", "2026-01-02T03:04:05.999Z", "2026-01-01T22:34:05-04:30"}) {
    CHECK(format_time(parse_time(text).value()) == "2026-01-02T03:04:05Z");
  }
  for (const char* text : {"", "2026-01-02", "2026-01-02T03:04:05", "2026-13-02T03:04:05Z", "2026-01-02T03:04:05Zx",
                           "2026-02-30T03:04:05Z", "infinite-future"}) {
    CHECK_FALSE(parse_time(text));
  }
}

TEST_CASE("durations are read as Go spells them, with days and bare seconds") {
  CHECK(parse_duration("1h30m") == 90min);
  CHECK(parse_duration("1.5d") == 36h);
  CHECK(parse_duration("250ms") == 250ms);
  CHECK(parse_duration("90") == 90s);
  for (const char* text : {"", "h", "-1s", "1w", "1h30", "1.2.3s", ".s", "99999999d"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_duration(text));
  }
}

TEST_CASE("an age is rounded down to one unit and is never negative") {
  CHECK(describe_duration(-5s) == "0 s");
  CHECK(describe_duration(119s) == "1 min");
  CHECK(describe_duration(47h) == "47 h");
  CHECK(describe_duration(48h) == "2 days");
}

}  // namespace driftgate
