#include "net/silent_servers.hpp"

#include <thread>

#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate::net {

TEST_CASE("a host is left alone once it has not answered twice in a row") {
  SilentServers silent(2);
  const auto ask = [&](const std::string& host, bool answers) {
    const auto question = [&] {
      if (answers) return;
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
      throw Error("no answer", "", Error::Kind::kSilence);
    };
    return error_of([&] { silent.ask(host, host, question); }).cause();
  };
  CHECK(ask("a", false) == "no answer");
  CHECK(ask("a", true) == "no error");
  CHECK(ask("a", false) == "no answer");
  CHECK(ask("a", false) == "no answer");
  CHECK(ask("a", true) == "no answer came earlier in this run from a");
  CHECK(ask("b", true) == "no error");
}

TEST_CASE("a refusal is an answer") {
  SilentServers silent(1);
  const auto refuse = [] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    throw Error("refused");
  };
  for (int round = 0; round < 2; ++round) CHECK(error_of([&] { silent.ask("a", "a", refuse); }).cause() == "refused");
}

}  // namespace driftgate::net
