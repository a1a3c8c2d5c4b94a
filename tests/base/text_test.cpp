#include "base/text.hpp"

#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate {

TEST_CASE("split keeps empty pieces and split_words drops them") {
  CHECK(split("a,,b,", ',') == Strings{"a", "", "b", ""});
  CHECK(split("", ',') == Strings{""});
  CHECK(split({}, ',') == Strings{""});
  CHECK(split_words(" a \t b\r\n") == Strings{"a", "b"});
  CHECK(split_words(" \n").empty());
}

TEST_CASE("joining what was split gives the text back") {
  Dice dice(1);
  for (int i = 0; i < 200; ++i) {
    const std::string text = dice.text({"a", ",", " "}, 8);
    REQUIRE(join(split(text, ','), ",") == text);
  }
}

TEST_CASE("replacing goes from left to right and never looks at what it put in") {
  CHECK(replace_all("aaa", "aa", "a") == "aa");
  CHECK(replace_all("ab", "", "x") == "ab");
}

TEST_CASE("a count takes the plural unless it is one") {
  CHECK(count_of(0, "warning") == "0 warnings");
  CHECK(count_of(1, "patch", "patches") == "1 patch");
  CHECK(count_of(2, "patch", "patches") == "2 patches");
}

TEST_CASE("a star in a pattern matches any run, and nothing else is special") {
  CHECK(glob_matches("web-*", "web-"));
  CHECK(glob_matches("*a*b", "xaab"));
  CHECK(glob_matches("env[name=*]", "env[name=A]"));
  CHECK(glob_matches("a\\*", "a\\.b/c"));
  CHECK_FALSE(glob_matches("ab*ba", "aba"));
  CHECK_FALSE(glob_matches("w?b", "web"));
  CHECK_FALSE(glob_matches("web", "web-1"));
}

TEST_CASE("an integer is read only where it is the whole text and fits") {
  CHECK(parse_integer("-12") == -12);
  for (const char* text : {"", "1x", " 1", "1.0", "9223372036854775808"}) CHECK_FALSE(parse_integer(text));
}

TEST_CASE("shortening never cuts a character") {
  CHECK(shorten("abc", 3) == "abc");
  CHECK(shorten("a\u20acb", 3) == "a...");
  CHECK(join_some({"a", "b", "c"}, 2) == "a, b and 1 more");
}

TEST_CASE("a misspelt word gets a suggestion and an unrelated one gets none") {
  CHECK(nearest_word("acton", {"match", "action"}) == "action");
  CHECK_FALSE(nearest_word("banana", {"match", "action"}));
}

TEST_CASE("control characters are shown, not sent to the terminal") {
  CHECK(printable("a\x1b[2J\n\x7f") == "a\\x1b[2J\\n\\x7f");
  CHECK(printable("\xc2\x9b") == "\\x9b");
  CHECK(printable("caf\u00e9") == "caf\u00e9");
}

}  // namespace driftgate
