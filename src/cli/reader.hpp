#pragma once

#include "redact/redactor.hpp"

namespace driftgate::cli {

/// Who reads all that this run prints and writes: a person at a terminal, or else whoever can read a log.
redact::Reader reader_of_run(bool shows_values);

/// For whoever reads a log that lacks something.
inline constexpr const char* kValuesLeftOut =
    "Values that may be secret are left out, since this run is taken for a log. --show-values shows them.";

}  // namespace driftgate::cli
