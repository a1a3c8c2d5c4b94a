#include "support/catch.hpp"
#include "support/scripts.hpp"
#include "support/values.hpp"

namespace driftgate {
namespace {

/// Words between bars, and "?" for one that is unknown.
std::string spelled(const ShellCommand& command) {
  Strings words;
  for (const ShellWord& word : command) words.push_back(word.is_known() ? word.text : "?");
  return join(words, "|");
}

}  // namespace

TEST_CASE("a script's words are read as a shell would read them") {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"a \\\n  b # c", "a|b"},
      {R"(a '$NAME' "$NAME x" \$NAME "" b#c)", "a|$NAME|web x|$NAME||b#c"},
      {R"(a $FLAGS "$FLAGS" $EMPTY)", "a|-a|-b|-a -b"},
      {"a ${EMPTY:-b} ${EMPTY-c} ${NAME:+d} ${NAME:?e} ${OTHER:-$NAME}", "a|b|d|web|web"},
      {"a >log 2>&1 b <in", "a|b"},
      {"a <<-'END'\nhelm upgrade\n\tEND\n", "a"},
      {"if b; then a; fi", "a"},
      {"X=$NAME-1; a $X", "a|web-1"},
      {"export NAME=b OTHER; a $NAME", "a|b"},
      {"declare -r NAME=b; a $NAME", "a|b"},
      {"case b in c) d;; esac; NAME=e; a $NAME", "a|e"},
      {"NAME=b c; a $NAME", "a|web"},
      {"a $OTHER $(b) `c` $((1)) $1 $@ ${NAME%b}", "a|?|?|?|?|?|?|?"},
  };
  for (const auto& [script, last] : cases) {
    CAPTURE(script);
    CHECK(spelled(commands_of(script).back()) == last);
  }
}

TEST_CASE("a variable is unknown once the script may have changed it") {
  for (const std::string change :
       {"if b; then NAME=c; fi", "b && NAME=c", "b ||\n NAME=c", "f() { NAME=c; }", "function f {\n NAME=c\n}",
        "(NAME=c)", "b $(NAME=c)", "NAME+=c", "NAME=(b c)", "NAME=$(b)", "for NAME in b; do c; done", "read -r NAME",
        "while IFS= read NAME; do b; done", "unset NAME"}) {
    CAPTURE(change);
    CHECK(spelled(commands_of(change + "\na $NAME").back()) == "a|?");
  }
}

TEST_CASE("a quoted word reads back as itself") {
  Dice dice(7);
  for (int i = 0; i < 300; ++i) {
    const std::string word = dice.text({"a", " ", "'", "\"", "$NAME", "\\", "\n", "#", ";", "`", ">"}, 6);
    REQUIRE(spelled(commands_of("a " + shell_quote(word)).back()) == "a|" + word);
  }
}

TEST_CASE("no jumble of shell syntax hangs the reader or hides an earlier command") {
  const Strings pieces = {"a", "1", " ", "\n", "'",  "\"", "\\", "$", "$(", "${",   "(",
                          ")", "{", "}", "`",  "<<", ">",  "&",  "=", ":-", "for ", "function "};
  Dice dice(8);
  for (int i = 0; i < 3000; ++i) {
    const std::string script = "first\n" + dice.text(pieces, 12);
    CAPTURE(script);
    REQUIRE(spelled(commands_of(script).front()) == "first");
  }
  CHECK_FALSE(commands_of("a " + replace_all(std::string(5000, 'x'), "x", "$(")).empty());
}

}  // namespace driftgate
