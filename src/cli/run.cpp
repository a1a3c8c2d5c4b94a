#include "cli/run.hpp"

#include <unistd.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/log.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "redact/redactor.hpp"

namespace driftgate {
namespace {

int run_verb(const Options& options) {
  switch (options.verb) {
    case Verb::kStatus:
      return run_status(options);
    case Verb::kAccept:
      return run_accept(options);
    case Verb::kHold:
      return run_hold(options);
    case Verb::kResume:
      return run_resume(options);
    case Verb::kKeep:
      return run_keep(options);
    case Verb::kNetpolDiff:
      return run_netpol_diff(options);
    case Verb::kNetpolCheck:
      return run_netpol_check(options);
    case Verb::kChartCheck:
      return run_chart_check(options);
    case Verb::kPlan:
    case Verb::kReconcile:
      break;
  }
  return run_plan(options);
}

}  // namespace

int run(int argc, const char* const* argv) {
  start_logging(!environment("DRIFTGATE_DEBUG").empty(), wants_colour(STDERR_FILENO));
  try {
    const auto parsed = parse_options(argc, argv);
    if (const int* finished = std::get_if<int>(&parsed)) return *finished;
    stop_on_signals();
    return run_verb(std::get<Options>(parsed));
  } catch (const Error& error) {
    log_error(error.sentence());
  } catch (const std::exception& error) {
    log_error("unexpected fault, please report it as a bug: " + Redactor().scrub(error.what()));
  }
  return kExitError;
}

}  // namespace driftgate
