#include "base/log.hpp"
#include "merge/owners.hpp"
#include "reconcile/receiver.hpp"

namespace driftgate::reconcile {
namespace {

constexpr size_t kLongestEventMessage = 1000;
constexpr std::chrono::milliseconds kLongestEventWrite{5000};

Json event_object(const SwitchState& upgrader, const Event& event, Time time) {
  const std::string now = format_time(time);
  // Named here and not by the server, so that a request that is retried makes no second Event.
  const std::string name =
      upgrader.ref.name + "." + std::to_string(std::chrono::system_clock::now().time_since_epoch().count());
  Json object = {{"apiVersion", "v1"},
                 {"kind", "Event"},
                 {"type", event.warning ? "Warning" : "Normal"},
                 {"reason", event.reason},
                 {"message", shorten(printable(event.message), kLongestEventMessage)},
                 {"involvedObject", as_json(upgrader.ref)},
                 {"firstTimestamp", now},
                 {"lastTimestamp", now},
                 {"count", 1}};
  object["metadata"]["name"] = name;
  object["involvedObject"]["uid"] = upgrader.uid;
  object["source"]["component"] = merge::kOwnManager;
  return object;
}

}  // namespace

void record_event(kube::ApiClient& api, net::SilentServers& silent, const Subject& subject, const Event& event) {
  if (!subject.upgrader) return;
  kube::ApiClient hasty = api;
  hasty.set_deadline(Deadline(std::min(api.deadline().left(), kLongestEventWrite)));
  try {
    silent.ask("events", "the API for Events", [&] {
      const kube::ApiResponse response =
          hasty.send({"POST", kube::api_path("v1", "events", subject.upgrader->ref.namespace_name),
                      event_object(*subject.upgrader, event, api.now())});
      if (!response.ok() && response.kind != kube::ApiResponse::Kind::kConflict)
        throw response.error("record the Event " + event.reason);
    });
  } catch (const Error& error) {
    log_warning(error.sentence());
  }
}

}  // namespace driftgate::reconcile
