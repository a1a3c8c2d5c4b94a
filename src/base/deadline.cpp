#include "base/deadline.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <cstdlib>

#include "base/error.hpp"
#include "base/log.hpp"

namespace driftgate::inline base {
namespace {

constexpr std::chrono::seconds kWatchdogsPatience{3};

std::atomic<bool> stop_signalled = false;
std::array<std::pair<int, struct sigaction>, 4> earlier_actions = {
    {{SIGTERM, {}}, {SIGINT, {}}, {SIGHUP, {}}, {SIGPIPE, {}}}};

extern "C" void note_stop_signal(int /*signal*/) { stop_signalled = true; }

}  // namespace

std::chrono::milliseconds Deadline::left() const {
  const auto rest = std::chrono::ceil<std::chrono::milliseconds>(end_ - std::chrono::steady_clock::now());
  return std::max(rest, std::chrono::milliseconds(0));
}

void Deadline::check(const std::string& doing) const {
  if (stop_requested()) throw Error("stopped by a signal while " + doing, "Run it again.", Error::Kind::kFault);
  if (left().count() == 0) {
    throw Error("timed out while " + doing, "Check that it answers, or raise --timeout.", Error::Kind::kSilence);
  }
}

Watchdog::Watchdog(const Deadline& deadline, std::function<void()> last_resort)
    : thread_([deadline, last_resort = std::move(last_resort)](const std::stop_token& dismissed) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        const auto is_dismissed_within = [&](std::chrono::milliseconds time) {
          return std::condition_variable_any().wait_for(lock, dismissed, time,
                                                        [&] { return dismissed.stop_requested(); });
        };
        while (deadline.left().count() > 0 && !stop_requested()) {
          if (is_dismissed_within(std::chrono::milliseconds(200))) return;
        }
        if (is_dismissed_within(kWatchdogsPatience)) return;
        log_error(
            "gave up on work that does not end by --timeout or on a signal. Unless a file system hangs, that is a "
            "bug.");
        if (last_resort) last_resort();
        std::_Exit(1);
      }) {}

void stop_on_signals() {
  struct sigaction action = {};
  for (auto& [number, earlier] : earlier_actions) {
    action.sa_handler = number == SIGPIPE ? SIG_IGN : note_stop_signal;
    sigaction(number, &action, &earlier);
  }
}

void release_signals() {
  for (const auto& [number, earlier] : earlier_actions) sigaction(number, &earlier, nullptr);
}

bool stop_requested() { return stop_signalled; }

}  // namespace driftgate::inline base
