#include "reconcile/history.hpp"
#include "support/catch.hpp"

namespace driftgate::histories {

TEST_CASE("random histories keep the gate's invariant, and every pause ends once nothing holds") {
  constexpr int64_t kHistoriesInCi = 100;
  const int64_t first = parse_integer(environment("DRIFTGATE_FIRST_HISTORY")).value_or(1);
  const int64_t count = parse_integer(environment("DRIFTGATE_HISTORIES")).value_or(kHistoriesInCi);
  std::string failure;
  std::map<std::string, int> seen;
  {
    Bench bench;
    for (int64_t seed = first; seed < first + count && failure.empty(); ++seed) {
      History history(bench, static_cast<unsigned>(seed));
      history.play();
      const std::string output = bench.take_output();
      for (const auto& [what, times] : history.oracle().seen) seen[what] += times;
      if (history.oracle().violations.empty()) continue;
      failure = "seed " + std::to_string(seed) + ": " + join(history.oracle().violations, "; ") + "\n  " +
                join(history.steps(), "\n  ") + (count == 1 ? "\n\n" + output : "");
    }
  }
  if (!failure.empty()) FAIL(failure);

  // A model in which nothing ever happens would pass too.
  if (count < kHistoriesInCi) return;
  for (const char* what :
       {"a run resumes", "a run resumes after an overlap", "a run is overtaken", "a run follows a killed one",
        "a run leaves a person's pause", "a run holds for patch-reverted", "a run holds for upgrade-fails",
        "a run holds for version-rolled-back", "a run holds for version-withdrawn", "a run holds for held-by-hand",
        "a run holds for unknown", "a withdrawn version's hold ends", "the guard permits", "the guard refuses",
        "the guard judges a version that no run saw", "a version goes unjudged"}) {
    INFO(what);
    CHECK(seen[what] > 0);
  }
}

}  // namespace driftgate::histories
