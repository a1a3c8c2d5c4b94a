#pragma once

#include <string>

#include "plan/session.hpp"

namespace driftgate::adopt {

struct AdoptRequest {
  bool as_kustomize = false;
  std::string file_name;  ///< That the output goes to; empty where that is not known.
  redact::Reader reader =
      redact::Reader::kAnyone;  ///< Of the messages. The file is the same for all, but for its comments.
};

/// What `driftgate adopt` prints.
struct Adopted {
  std::string file;
  Strings warnings;  ///< For the terminal, as are the next steps.
  Strings next_steps;
  bool keeps_all = false;     ///< With no other change to the upgrade than that it is given the file.
  bool lacks_values = false;  ///< A person would be told more.
};

/// Writes nothing to the cluster. Throws where the upgrade cannot be planned.
Adopted adopt(const plan::Scope& scope, const AdoptRequest& request);

}  // namespace driftgate::adopt
