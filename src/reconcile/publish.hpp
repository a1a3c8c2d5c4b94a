#pragma once

#include "reconcile/receiver.hpp"
#include "reconcile/store.hpp"

namespace driftgate::reconcile {

/// Who is told, besides the cluster.
struct Audience {
  std::string webhook_url_file;
  std::string webhook_format = "json";
  std::string pushgateway;
};

/// Tells the world what `reconcile` found: the state ConfigMap, Events, the webhook and the Pushgateway.
class Publisher {
 public:
  /// A mistake in a URL is logged and not thrown, since it must not keep the gate from closing.
  explicit Publisher(const Audience& audience);

  bool is_misconfigured() const { return misconfigured_; }

  /// Stores the report, announces what is news, and leaves the stored state in `planned`. Throws where the state cannot
  /// be written. `claim` sees the state first; where it returns false, nothing is done, and false is returned.
  bool publish(kube::ApiClient& api, plan::Planned& planned, const StateChange& claim);
  /// With no memory to tell what is news, a move of the switch is: it happens once, and must not be silent.
  void announce_move(kube::ApiClient& api, const Plan& plan);
  /// A failure is only logged: the metrics' age raises its own alert.
  void push_metrics(const Report& report, const Deadline& deadline) const;

 private:
  /// In order, up to the first that fails. Returns the ids of those that were taken.
  Strings deliver(const std::vector<Json>& notices, const Deadline& deadline) const;

  net::SilentServers silent_{1};  ///< Waiting for one again would use up the time that other releases need.
  bool wants_webhook_ = false;
  bool for_slack_ = false;
  bool misconfigured_ = false;
  std::optional<Receiver> webhook_;
  std::optional<Receiver> pushgateway_;
};

}  // namespace driftgate::reconcile
