#pragma once

#include "model/scenario.hpp"

namespace driftgate::predict {

/// One run of a hook. A hook for both events runs twice.
struct HookRun {
  size_t index = 0;     ///< Of its object.
  bool before = false;  ///< pre-upgrade; else post-upgrade.
};

/// In Helm's order.
std::vector<HookRun> hook_runs(const std::vector<ReleaseObject>& objects);

/// Whether Helm deletes this hook once all the hooks of its event have succeeded.
bool is_deleted_on_success(const ReleaseObject& hook);

/// A sentence that lists them; empty where there are none.
std::string note_on_hooks(const Scenario& scenario);

/// A hook with pods, before the upgrade or after it, whose manifest or scripts have all these words. Null for none.
const ReleaseObject* hook_that_mentions(const Scenario& scenario, bool before, const Strings& words);

}  // namespace driftgate::predict
