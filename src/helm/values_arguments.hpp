#pragma once

#include "base/process.hpp"
#include "model/upgrade.hpp"
#include "redact/redactor.hpp"

namespace driftgate {

/// One leaf that a --set flag sets. The key stays in Helm's own syntax: `a.b[0].c\.d`.
struct Assignment {
  std::string key;
  Json value;  ///< A scalar, or an empty list or map that later assignments fill.
  bool from_json = false;
};

/// What the --set flags come to, in Helm's order of precedence, each key once. Throws where one is malformed.
std::vector<Assignment> assignments_of(const std::vector<ValuesSource>& sources);

/// The values that the files and flags come to together.
Json values_of(const std::vector<ValuesSource>& sources);

/// Gives helm the same values with no string on its command line: files and strings go through memory.
void add_values_arguments(const std::vector<ValuesSource>& sources, Command& command);

void learn_values_sources(const std::vector<ValuesSource>& sources, Redactor& redactor);

/// Each document is laid over those before it, as in Helm 4.
Json read_values_file(std::string_view text, const std::string& name);
/// Cuts each file down to its first document. Returns the names of those that had values after it.
Strings read_as_helm_3_does(std::vector<ValuesSource>& sources);

/// A --set flag as a suggested command repeats it: whole if nothing in it may be secret, else each value that may be
/// is left for the user to fill in. Throws where it is malformed.
Strings repeatable_words(const ValuesSource& flag);

}  // namespace driftgate
