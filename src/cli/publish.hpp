#pragma once

#include <optional>
#include <vector>

#include "cli/options.hpp"
#include "gate/receiver.hpp"
#include "kube/client.hpp"
#include "model/plan.hpp"
#include "model/policy.hpp"

namespace driftgate {

/// Tells the world what `reconcile` found: the state ConfigMap, Events, the webhook and the Pushgateway.
class Publisher {
 public:
  /// A mistake in a URL is logged and not thrown, since it must not keep the gate from closing.
  explicit Publisher(const Options& options);

  bool is_misconfigured() const { return misconfigured_; }

  /// Stores the report, and announces what is news. Throws where the state cannot be written.
  /// `with_policy` stores the Snapshot's policy too, for commands typed by hand.
  void publish(ApiClient& api, const Snapshot& snapshot, Plan& plan, Time now, bool with_policy) const;
  /// A failure is only logged: the metrics' age raises its own alert.
  void push_metrics(const Report& report, const Deadline& deadline) const;

 private:
  /// In order, up to the first that fails. Returns the ids of those that were taken.
  Strings deliver(const std::vector<Json>& notices, const Deadline& deadline) const;

  bool wants_webhook_ = false;
  bool for_slack_ = false;
  bool misconfigured_ = false;
  std::optional<Receiver> webhook_;
  std::optional<Receiver> pushgateway_;
};

/// The report in the form that -o names.
std::string render_report(const Report& report, const Options& options);

/// Makes the folder if need be. Each file is replaced atomically.
void write_report_folder(const Report& report, const Options& options);

}  // namespace driftgate
