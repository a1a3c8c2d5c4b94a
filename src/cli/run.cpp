#include "cli/run.hpp"

#include <unistd.h>

#include <iostream>

#include "base/log.hpp"
#include "base/process.hpp"
#include "cli/commands.hpp"
#include "cli/reader.hpp"
#include "helm/program.hpp"
#include "query/query.hpp"
#include "reconcile/reconcile.hpp"
#include "redact/urls.hpp"

namespace driftgate::cli {
namespace {

int run_control(const Options& options) {
  plan::Session session(options.scope, Deadline(options.scope.timeout));
  const auto say = [](const std::string& line) { print(printable(line) + "\n"); };
  if (options.withdraws) {
    reconcile::withdraw_acceptances(session, options.findings, options.reason, say);
  } else if (options.verb == Verb::kAccept) {
    reconcile::accept_findings(session, options.findings, options.reason, options.how_long, say);
  }
  if (options.verb == Verb::kHold) reconcile::hold_by_hand(session, options.reason, options.how_long, say);
  if (options.verb == Verb::kResume)
    (options.takes_over ? reconcile::take_over_pause : reconcile::lift_hold)(session, options.reason, say);
  return kExitOk;
}

int answer(const query::Reply& reply, const Options& options) {
  print(options.output == "json" ? to_text(reply.json, 2) + "\n" : reply.text);
  if (reply.is_unknown) return kExitError;
  return reply.is_clear ? kExitOk : kExitHold;
}

}  // namespace

int run_verb(const Options& options) {
  const plan::Scope& scope = options.scope;
  switch (options.verb) {
    case Verb::kUpgrade:
      return run_upgrade(options);
    case Verb::kHelm:
      become({helm::find_helm(scope.request.helm, 0), options.helm_words});
    case Verb::kDrift:
      return run_drift(options);
    case Verb::kAdopt:
      return run_adopt(options);
    case Verb::kStatus:
      return run_status(options);
    case Verb::kAccept:
    case Verb::kHold:
    case Verb::kResume:
      return run_control(options);
    case Verb::kKeep:
      return run_keep(options);
    case Verb::kNetpolDiff:
      return answer(query::diff_policies(options.paths[0], options.paths[1], scope.request.namespace_name), options);
    case Verb::kNetpolCheck:
      return answer(query::check_connection(scope, options.paths, options.from, scope.request.to, options.port),
                    options);
    case Verb::kChartCheck:
      return answer(query::check_chart_version(scope, options.paths[0], options.against), options);
    case Verb::kPlan:
    case Verb::kReconcile:
    case Verb::kCompletion:
      break;
  }
  return run_plan(options);
}

int run(int argc, const char* const* argv) {
  start_logging(!environment("DRIFTGATE_DEBUG").empty(), wants_colour(STDERR_FILENO));
  redact::Reader reader = reader_of_run(false);
  try {
    const auto parsed = parse_options(argc, argv);
    if (const int* finished = std::get_if<int>(&parsed)) return *finished;
    reader = reader_of_run(std::get<Options>(parsed).shows_values);
    stop_on_signals();
    return run_verb(std::get<Options>(parsed));
  } catch (const Error& error) {
    const std::string cause = redact::with_urls_redacted(error.cause(), reader);
    log_error(Error(cause, error.cure()).sentence());
    if (reader == redact::Reader::kAnyone && contains(cause, redact::kRedacted)) log_progress(kValuesLeftOut);
  } catch (const std::exception& error) {
    log_error("unexpected fault, please report it as a bug: " +
              redact::Redactor().scrub(redact::with_urls_redacted(error.what(), reader)));
  }
  return kExitError;
}

int exit_code(Verdict verdict) {
  if (verdict == Verdict::kPermit) return kExitOk;
  return verdict == Verdict::kHold ? kExitHold : kExitError;
}

bool wants_colour(int descriptor) {
  return isatty(descriptor) != 0 && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
}

void print(const std::string& text) {
  if (!(std::cout << text << std::flush)) throw Error("cannot write to standard output: " + last_system_error());
}

}  // namespace driftgate::cli
