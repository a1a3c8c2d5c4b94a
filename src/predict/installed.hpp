#pragma once

#include "predict/renderer.hpp"

namespace driftgate::predict {

/// How the installed chart departs from the one published under its version.
struct DarkChange {
  chart::ContentChange change;
  std::string fingerprint;  ///< Of what is published.
  Strings not_compared;
};

/// The installed chart against what is published under its version.
struct InstalledChart {
  std::optional<helm::Defaults> defaults;  ///< The published ones; unset where they cannot be read.
  std::optional<DarkChange> dark;
  std::optional<chart::Content> content;  ///< What is published, where it is the same in all that works.
};

/// An installed version that cannot be read must not hold back a newer one, so that is only listed as skipped.
InstalledChart compare_installed(kube::ApiClient& api, const Inputs& inputs, const Json& ledger,
                                 const redact::Redactor& redactor, Remarks& remarks);

}  // namespace driftgate::predict
