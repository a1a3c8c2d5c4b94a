#include "base/diff.hpp"

#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate {

TEST_CASE("a unified diff has three lines around each change, and counts an empty text from line 0") {
  CHECK(unified_hunks(split("a b c d e f", ' '), split("a b c d X f", ' ')) ==
        Strings{"@@ -2,5 +2,5 @@", " b", " c", " d", "-e", "+X", " f"});
  CHECK(unified_hunks({}, {"a"}) == Strings{"@@ -0,0 +1,1 @@", "+a"});
  CHECK(unified_hunks({"a"}, {"a"}).empty());
}

TEST_CASE("both texts can be read back from their diff") {
  Dice dice(12);
  for (int round = 0; round < 300; ++round) {
    const Strings before = split_words(dice.text({"a ", "b ", "c "}, 12));
    const Strings after = split_words(dice.text({"a ", "b ", "d "}, 12));
    std::pair<Strings, Strings> read;
    for (const auto& [mark, text] : diff_lines(before, after)) {
      if (mark != '+') read.first.push_back(text);
      if (mark != '-') read.second.push_back(text);
    }
    CHECK(read == std::pair(before, after));
  }
}

}  // namespace driftgate
