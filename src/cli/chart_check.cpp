#include "base/error.hpp"
#include "cli/commands.hpp"

namespace driftgate {

int run_chart_check(const Options& /*options*/) { throw Error("this build has no chart check"); }

}  // namespace driftgate
