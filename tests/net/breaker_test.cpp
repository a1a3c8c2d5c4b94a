#include "net/breaker.hpp"

#include <thread>

#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate {

TEST_CASE("a host is left alone once it has not answered twice in a row") {
  Breaker breaker;
  const auto ask = [&](const std::string& host, bool answers) {
    const auto question = [&] {
      if (answers) return;
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
      throw Error("no answer");
    };
    return error_of([&] { breaker.ask(host, question); }).cause();
  };
  CHECK(ask("a", false) == "no answer");
  CHECK(ask("a", true) == "no error");
  CHECK(ask("a", false) == "no answer");
  CHECK(ask("a", false) == "no answer");
  CHECK(ask("a", true) == "no answer came earlier in this run: no answer");
  CHECK(ask("b", true) == "no error");
}

}  // namespace driftgate
