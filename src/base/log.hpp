#pragma once

#include <string>

namespace driftgate::inline base {

/// Logs go to standard error. Debug lines appear only when `verbose`.
void start_logging(bool verbose, bool colour);

/// From now on each line is a JSON object with `time`, `level` and `message`.
void log_as_json();

/// While one exists, this thread logs no debug lines.
class MutedDebugLog {
 public:
  MutedDebugLog();
  MutedDebugLog(const MutedDebugLog&) = delete;
  MutedDebugLog& operator=(const MutedDebugLog&) = delete;
  ~MutedDebugLog();
};

void log_debug(const std::string& message);
void log_progress(const std::string& message);
void log_warning(const std::string& message);
void log_error(const std::string& message);

}  // namespace driftgate::inline base
