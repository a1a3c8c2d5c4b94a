#pragma once

#include <string>

#include "adopt/adoption.hpp"

namespace driftgate::adopt {

/// The values as YAML, each under comments that say what it keeps, what else it changes and what it pins. `whole` has
/// the adopted values, and any overrides of the release that the file has to repeat.
std::string values_file_text(const Adoption& adoption, const std::vector<Goal>& goals, const Json& whole,
                             const Baseline& baseline);

/// "Also changes spec.replicas of Deployment web."
Strings effect_lines(const std::vector<SideEffect>& effects, const rules::Context& context);

/// Lines of YAML that stay comments, whatever is in the text.
std::string as_comments(const Strings& lines, const std::string& indent = "");

}  // namespace driftgate::adopt
