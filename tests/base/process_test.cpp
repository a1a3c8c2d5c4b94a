#include "base/process.hpp"

#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate {
namespace {

CommandResult run_briefly(const Command& command) { return run_command(command, Deadline(std::chrono::seconds(30))); }

}  // namespace

TEST_CASE("a child's two streams and its exit code come back apart") {
  const CommandResult result = run_briefly({.program = "/bin/sh", .arguments = {"-c", "echo a; echo b >&2; exit 3"}});
  CHECK(result.out == "a\n");
  CHECK(result.err == "b\n");
  CHECK(result.status == 3);
  CHECK(run_briefly({.program = "/bin/sh", .arguments = {"-c", "kill $$"}}).status == 143);
}

TEST_CASE("arguments reach a child untouched by any shell") {
  CHECK(run_briefly({.program = *find_program("printf"), .arguments = {"%s", "$HOME; *"}}).out == "$HOME; *");
}

TEST_CASE("a child's environment can be added to and taken from") {
  const Command command{.program = "/bin/sh",
                        .arguments = {"-c", "echo $ADDED ${HOME-none}"},
                        .environment = {{"ADDED", "1"}, {"HOME", std::nullopt}}};
  CHECK(run_briefly(command).out == "1 none\n");
}

TEST_CASE("a child reads an attached file, even one larger than a pipe") {
  const std::string content(300000, 'x');
  Command command{.program = *find_program("cat")};
  command.arguments = {command.attach(content)};
  CHECK(run_briefly(command).out.size() == content.size());
}

TEST_CASE("a child is ended at the deadline") {
  const Command command{.program = *find_program("sleep"), .arguments = {"600"}};
  CHECK(
      contains(error_of([&] { run_command(command, Deadline(std::chrono::milliseconds(50))); }).cause(), "timed out"));
}

TEST_CASE("a folder or a missing file is not a program") {
  const TemporaryFolder folder;
  CHECK_FALSE(find_program(folder.path()));
  CHECK_FALSE(find_program(folder.path() / "helm"));
}

}  // namespace driftgate
