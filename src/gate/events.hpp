#pragma once

#include <string>

#include "kube/client.hpp"
#include "model/snapshot.hpp"

namespace driftgate {

struct Event {
  std::string reason;  ///< One word, in the style of Kubernetes: "UpgradeHeld".
  std::string message;
  bool warning = false;
};

/// Creates an Event on the upgrader, if there is one. A failure is only logged: nothing depends on an Event.
void record_event(ApiClient& api, const Subject& subject, const Event& event);

}  // namespace driftgate
