#pragma once

#include <string>

namespace driftgate {

/// Logs go to standard error. Debug lines appear only when `verbose`.
void start_logging(bool verbose, bool colour);

void log_debug(const std::string& message);
void log_progress(const std::string& message);
void log_warning(const std::string& message);
void log_error(const std::string& message);

}  // namespace driftgate
