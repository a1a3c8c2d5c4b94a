#include "gate/events.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>

#include "base/log.hpp"
#include "merge/owners.hpp"

namespace driftgate {
namespace {

constexpr size_t kLongestEventMessage = 1000;
constexpr std::chrono::milliseconds kLongestEventWrite{5000};

Json event_object(const Upgrader& upgrader, const Event& event) {
  const std::string now = format_time(current_time());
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
  object["source"]["component"] = kOwnManager;
  return object;
}

}  // namespace

void record_event(ApiClient& api, const Subject& subject, const Event& event) {
  // Events that hang must not use up the time of every release.
  static std::atomic<bool> hangs = false;
  if (!subject.upgrader || hangs) return;
  ApiClient hasty = api;
  hasty.set_deadline(Deadline(std::min(api.deadline().left(), kLongestEventWrite)));
  const bool had_time = api.deadline().left() > kLongestEventWrite;
  try {
    const ApiResponse response = hasty.send({"POST", api_path("v1", "events", subject.upgrader->ref.namespace_name),
                                             event_object(*subject.upgrader, event)});
    if (!response.ok() && response.status != 409) throw response.error("record the Event " + event.reason);
  } catch (const Error& error) {
    if (had_time && hasty.deadline().left().count() == 0) hangs = true;
    log_warning(error.sentence());
  }
}

}  // namespace driftgate
