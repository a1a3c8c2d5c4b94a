#include "cli/reader.hpp"

#include <unistd.h>

#include "base/files.hpp"

namespace driftgate::cli {

redact::Reader reader_of_run(bool shows_values) {
  const bool has_terminal = isatty(STDIN_FILENO) == 1 || isatty(STDOUT_FILENO) == 1 || isatty(STDERR_FILENO) == 1;
  // Some CI systems give a job a terminal, for the colours.
  return shows_values || (has_terminal && environment("CI").empty()) ? redact::Reader::kPerson
                                                                     : redact::Reader::kAnyone;
}

}  // namespace driftgate::cli
