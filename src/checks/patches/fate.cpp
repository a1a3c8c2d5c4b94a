#include "checks/patches/fate.hpp"

namespace driftgate::checks::patches {
namespace {

Fate fate_under(const Prediction& prediction, const ReleaseObject& object, const predict::Patch& patch) {
  const merge::Difference& change = patch.change;
  Fate fate;
  if (patch.is_deletion()) {
    if (!prediction.after.is_null()) fate.lost.push_back({merge::Loss::Kind::kBack});
  } else if (prediction.after.is_null()) {
    fate.deletes_object = true;
    fate.lost.push_back({merge::Loss::Kind::kGone, change.to});
  } else {
    fate.after = merge::value_at(prediction.after, change.path);
    fate.lost = merge::losses(change.from, change.to, fate.after, merge::schema_at(object.schema, change.path));
    std::ranges::copy_if(
        prediction.conflicts, std::back_inserter(fate.conflicts),
        [&](const merge::Conflict& conflict) { return merge::overlaps_server_field(change.path, conflict.field); });
  }
  if (!fate.lost.empty()) fate.kind = Fate::Kind::kReverted;
  return fate;
}

/// For a patch that the upgrade keeps: whether that is the chart's own doing.
bool target_has(const ReleaseObject& object, const predict::Patch& patch) {
  const Json& wanted = merge::value_at(object.target, patch.change.path);
  if (patch.change.to.is_null()) return is_blank(wanted) && (patch.is_deletion() || !object.target.is_null());
  return !wanted.is_null() && wanted != merge::value_at(object.shipped, patch.change.path);
}

}  // namespace

Fate fate_of(const ReleaseObject& object, const predict::Patch& patch) {
  Fate fate = fate_under(*object.upgrade, object, patch);
  if (fate.kind == Fate::Kind::kReverted || !fate.conflicts.empty()) return fate;
  if (object.rollback) {
    Fate first = fate_under(*object.rollback, object, patch);
    first.by_rollback = true;
    if (first.kind == Fate::Kind::kReverted || !first.conflicts.empty()) return first;
  }
  if (target_has(object, patch)) fate.kind = Fate::Kind::kAdopted;
  return fate;
}

void overrule(Fate& fate, ConnectionFate connections) {
  if (!connections.lost.empty()) {
    fate.kind = Fate::Kind::kReverted;
  } else if (fate.kind == Fate::Kind::kReverted) {
    fate.kind = Fate::Kind::kAdopted;
  }
  if (fate.conflicts.empty()) fate.by_rollback = connections.by_rollback;
  fate.connections = std::move(connections);
}

}  // namespace driftgate::checks::patches
