#include "model/runs.hpp"

namespace driftgate::inline model {
namespace {

constexpr std::chrono::days kLongestMemoryOfRuns{30};

int64_t run_number_at(Time time) { return std::chrono::milliseconds(time.time_since_epoch()).count(); }

}  // namespace

int64_t Runs::next_number(Time now) const { return std::max({begun + 1, stored + 1, run_number_at(now)}); }

RunsByUpgrader read_runs(const Json& stored) {
  RunsByUpgrader runs;
  for (const auto& [upgrader, record] : map_at(stored, {})) {
    runs[upgrader] = {integer_at(record, {"begun"}), integer_at(record, {"stored"}), integer_at(record, {"scheduled"}),
                      parse_time(text_at(record, {"dueAt"})).value_or(Time())};
  }
  return runs;
}

Json as_json(const RunsByUpgrader& runs) {
  Json stored = Json::object();
  for (const auto& [upgrader, one] : runs) {
    stored[upgrader] = {{"begun", one.begun}, {"stored", one.stored}};
    if (one.has_unfinished())
      stored[upgrader].update({{"scheduled", one.scheduled}, {"dueAt", format_time(one.due_at)}});
  }
  return stored;
}

void forget_old_runs(RunsByUpgrader& runs, Time now) {
  std::erase_if(runs, [&](const auto& entry) {
    return std::max(entry.second.begun, entry.second.stored) < run_number_at(now - kLongestMemoryOfRuns);
  });
}

}  // namespace driftgate::inline model
