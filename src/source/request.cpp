#include "source/request.hpp"

namespace driftgate::source {

Request Request::for_other_releases() const {
  Request other{.namespace_name = namespace_name,
                .cron_job = cron_job,
                .expected = expected,
                .helm = helm,
                .words = {.sign_in_flags = words.sign_in_flags},
                .only_looks = only_looks};
  const Strings& plan_flags = words.plan_flags;
  for (size_t i = 0; i + 1 < plan_flags.size(); ++i) {
    if (is_one_of(plan_flags[i], {"--helm", "--policy", "--predict"}))
      append(other.words.plan_flags, {plan_flags[i], plan_flags[i + 1]});
  }
  return other;
}

}  // namespace driftgate::source
