#include "base/text.hpp"

#include "support/catch.hpp"

namespace driftgate {

TEST_CASE("split keeps empty pieces and split_words drops them") {
  CHECK(split("a,,b,", ',') == Strings{"a", "", "b", ""});
  CHECK(split("", ',') == Strings{""});
  CHECK(split_words(" a \t b\r\n") == Strings{"a", "b"});
  CHECK(split_words(" \n").empty());
}

}  // namespace driftgate
