#pragma once

#include "cli/options.hpp"

// Each returns its exit code, or throws an Error.
namespace driftgate::cli {

/// Whichever command the options name.
int run_verb(const Options& options);

/// --plan and reconcile.
int run_plan(const Options& options);

/// Returns only where it does not run Helm.
int run_upgrade(const Options& options);
int run_drift(const Options& options);
int run_adopt(const Options& options);
int run_status(const Options& options);
int run_keep(const Options& options);

/// Prints the report, and writes the files of --report-dir. False where those could not be written.
bool show(const Report& made, const Options& options, const Deadline& whole_run);

/// In the form that -o names.
std::string render_report(const Report& report, const Options& options, int descriptor = 1);

int exit_code(Verdict verdict);

/// Only on a terminal, and not under NO_COLOR.
bool wants_colour(int descriptor);

/// To standard output. Throws where it cannot all be written.
void print(const std::string& text);

}  // namespace driftgate::cli
