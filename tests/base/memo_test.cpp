#include "base/memo.hpp"

#include <thread>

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

TEST_CASE("a slow failure is remembered, however short a result's life") {
  Memo<int> memo(2, std::chrono::milliseconds(0));
  int tries = 0;
  const auto fail_slowly = [&]() -> int {
    ++tries;
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    throw Error("no answer");
  };
  for (int i = 0; i < 2; ++i) CHECK(error_of([&] { memo.get("host", fail_slowly); }).cause() == "no answer");
  CHECK(tries == 1);
}

}  // namespace driftgate
