#include "model/remedy.hpp"

#include "support/catch.hpp"

namespace driftgate {

TEST_CASE("each word of a command is quoted once, so a user's text never becomes shell") {
  const Commands commands = {{Strings{"helm", "a b", "&&", "it's"}}, {Strings{"wc"}, true}, {Strings{"echo", "..."}}};
  CHECK(typed(commands) == R"(helm 'a b' '&&' 'it'\''s' | wc && echo "...")");
}

TEST_CASE("remedies line up behind their labels") {
  const Commands run = {{Strings{"run"}}};
  CHECK(remedy_lines({{"Fix it", "try:", run, "(soon)"}, {"", "", run}, {"A label that is too long", "x"}}) ==
        Strings{"Fix it:            try: run  (soon)", "                   run", "A label that is too long: x"});
  CHECK(remedy_lines({{.prose = "Nothing to do."}}) == Strings{"Nothing to do."});
}

}  // namespace driftgate
