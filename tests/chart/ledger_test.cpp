#include "chart/ledger.hpp"

#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate::chart {
namespace {

Sighting sighted(const std::string& version, const std::string& hash, size_t files = 1) {
  Sighting sighting{"app", version};
  for (size_t i = 0; i < files; ++i) sighting.content.working["templates/" + std::to_string(i)] = hash;
  return sighting;
}

}  // namespace

TEST_CASE("the ledger keeps the first content until a changed version is installed") {
  Sighting later = sighted("1.0.0", "b");
  Json ledger = with_sightings(with_sightings(nullptr, {sighted("1.0.0", "a")}), {later});
  CHECK(first_sighting(ledger, "app", "1.0.0").value().content == sighted("1.0.0", "a").content);
  CHECK(with_sightings(ledger, {later}) == ledger);
  later.installed = true;
  ledger = with_sightings(ledger, {later});
  CHECK(first_sighting(ledger, "app", "1.0.0").value().content == later.content);
}

TEST_CASE("the ledger stays small, and drops what it saw longest ago") {
  const size_t files = GENERATE(1U, 3000U);
  Json ledger;
  for (size_t minor = 1; minor <= (files == 1 ? 40 : 6); ++minor) {
    ledger = with_sightings(ledger, {sighted("1.0.0", "a"), sighted("1." + std::to_string(minor) + ".0", "a", files)});
    CHECK(to_text(ledger).size() < size_t{129} << 10U);
  }
  CHECK(first_sighting(ledger, "app", "1.0.0"));
  CHECK_FALSE(first_sighting(ledger, "app", "1.1.0"));
}

TEST_CASE("a change to the last file of a very large chart is still seen") {
  Content content = sighted("1.0.0", "a", 3000).content;
  const Content before = abridged(content);
  content.working.rbegin()->second = "b";
  CHECK(compare_content(before, abridged(content)).working == Strings{"(other files)"});
}

TEST_CASE("a ledger from a newer driftgate is left alone, and a damaged one is mended") {
  const Json newer = yaml("{format: 2, other: 1}");
  CHECK(contains(ledger_problem(newer), "newer"));
  CHECK(with_sightings(newer, {sighted("1.0.0", "a")}) == newer);
  const Json damaged = yaml("{format: 1, sightings: [7]}");
  CHECK(contains(ledger_problem(damaged), "damaged"));
  CHECK(ledger_problem(with_sightings(damaged, {sighted("1.0.0", "a")})).empty());
}

}  // namespace driftgate::chart
