#pragma once

#include <string>

#include "base/text.hpp"
#include "helm/helm_line.hpp"
#include "redact/redactor.hpp"

// What may be repeated of the user's own helm line.

namespace driftgate::line {

/// The line's --repo or chart, if that is a URL without its scheme; else empty. Helm refuses it. It may carry a token,
/// and would not be known for a URL in a message, so nothing may repeat it.
std::string malformed_location(const helm::HelmLine& line);

/// For CommandWords::line. `helm` is the program, if the user has named one.
Strings repeatable_line(const helm::HelmLine& line, const std::string& helm, const redact::Redactor& redactor);

}  // namespace driftgate::line
