#pragma once

namespace driftgate::cli {

/// The whole program. Returns its exit code, and never throws.
int run(int argc, const char* const* argv);

}  // namespace driftgate::cli
