#include "base/deadline.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>

#include "base/error.hpp"

namespace driftgate {
namespace {

std::atomic<bool> stop_signalled = false;

extern "C" void note_stop_signal(int /*signal*/) { stop_signalled = true; }

}  // namespace

std::chrono::milliseconds Deadline::left() const {
  const auto rest = std::chrono::ceil<std::chrono::milliseconds>(end_ - std::chrono::steady_clock::now());
  return std::max(rest, std::chrono::milliseconds(0));
}

void Deadline::check(const std::string& doing) const {
  if (stop_requested()) throw Error("stopped by a signal while " + doing, "Run it again.");
  if (left().count() == 0) throw Error("timed out while " + doing, "Check that it answers, or raise --timeout.");
}

void stop_on_signals() {
  struct sigaction action = {};
  action.sa_handler = note_stop_signal;
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) sigaction(signal, &action, nullptr);
  action.sa_handler = SIG_IGN;
  sigaction(SIGPIPE, &action, nullptr);
}

bool stop_requested() { return stop_signalled; }

}  // namespace driftgate
