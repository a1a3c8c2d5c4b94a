#pragma once

#include <chrono>
#include <string>

namespace driftgate {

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

/// Makes SIGTERM, SIGINT and SIGHUP end every Deadline, so that child processes and files are cleaned up.
void stop_on_signals();
bool stop_requested();

}  // namespace driftgate
