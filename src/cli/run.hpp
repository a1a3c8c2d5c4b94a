#pragma once

namespace driftgate {

/// The whole program. Returns its exit code, and never throws.
int run(int argc, const char* const* argv);

}  // namespace driftgate
