#pragma once

#include "cli/options.hpp"

// Each returns its exit code, or throws an Error.
namespace driftgate {

/// --plan and reconcile.
int run_plan(const Options& options);

int run_status(const Options& options);
int run_accept(const Options& options);
int run_hold(const Options& options);
int run_resume(const Options& options);

int run_keep(const Options& options);
int run_netpol_diff(const Options& options);
int run_netpol_check(const Options& options);
int run_chart_check(const Options& options);

}  // namespace driftgate
