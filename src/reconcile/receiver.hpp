#pragma once

#include "kube/client.hpp"
#include "model/scenario.hpp"
#include "net/silent_servers.hpp"

namespace driftgate::reconcile {

/// A webhook or a Pushgateway. Its URL may be a secret, so no message or log shows more of it than the host.
class Receiver {
 public:
  /// Throws where `url` is not one; `source` says where it came from, and `name` is for messages.
  Receiver(const std::string& name, std::string url, const std::string& source, net::SilentServers& silent);

  /// Each throws where it was not taken.
  void post_json(const std::string& body, const Deadline& deadline) const;
  /// Replaces a Pushgateway's group of metrics for one release.
  void put_metrics(const std::string& namespace_name, const std::string& release, const std::string& metrics,
                   const Deadline& deadline) const;

 private:
  void send(const std::string& method, const std::string& url, const std::string& type, const std::string& body,
            const Deadline& deadline) const;

  std::string name_;
  std::string url_;
  net::SilentServers& silent_;
};

struct Event {
  std::string reason;  ///< One word, in the style of Kubernetes: "UpgradeHeld".
  std::string message;
  bool warning = false;
};

/// Creates an Event on the upgrader, if there is one. A failure is only logged: nothing depends on an Event.
void record_event(kube::ApiClient& api, net::SilentServers& silent, const Subject& subject, const Event& event);

}  // namespace driftgate::reconcile
