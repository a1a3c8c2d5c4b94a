#include "base/memo.hpp"

#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate {

TEST_CASE("a memo keeps the results that were used last") {
  Memo<int> memo(2, std::chrono::hours(1));
  int made = 0;
  std::vector<int> results;
  for (const char* key : {"a", "b", "a", "c", "a", "b"}) results.push_back(memo.get(key, [&] { return ++made; }));
  CHECK(results == std::vector<int>{1, 2, 1, 3, 1, 4});
}

TEST_CASE("one caller's failure is not served to the next") {
  Memo<int> memo(2, std::chrono::hours(1));
  CHECK(error_of([&] { memo.get("a", []() -> int { throw Error("timed out"); }); }).cause() == "timed out");
  CHECK(memo.get("a", [] { return 7; }) == 7);
}

}  // namespace driftgate
