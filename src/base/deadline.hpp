#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <thread>

namespace driftgate::inline base {

/// The moment by which work must stop. Every wait in the program goes by one.
class Deadline {
 public:
  explicit Deadline(std::chrono::milliseconds allowed) : end_(std::chrono::steady_clock::now() + allowed) {}

  std::chrono::milliseconds left() const;
  /// Throws where time is up or the program was asked to stop; `doing` completes "timed out while ...".
  void check(const std::string& doing) const;

 private:
  std::chrono::steady_clock::time_point end_;
};

/// While it lives, it ends the program with status 1 a few seconds after the deadline or a stop signal. That is for
/// work which goes by no Deadline: a file system that hangs, or a computation that nobody thought could take long.
class Watchdog {
 public:
  /// `last_resort` runs just before the end, on the watchdog's thread.
  explicit Watchdog(const Deadline& deadline, std::function<void()> last_resort = {});

 private:
  std::jthread thread_;
};

/// Makes SIGTERM, SIGINT and SIGHUP end every Deadline, so that child processes and files are cleaned up.
void stop_on_signals();
/// Undoes that, for a program that takes this one's place.
void release_signals();
bool stop_requested();

}  // namespace driftgate::inline base
