#include <algorithm>
#include <bit>

#include "base/files.hpp"
#include "netpol/brute_force.hpp"
#include "netpol/describe.hpp"
#include "netpol/keep.hpp"
#include "support/catch.hpp"

namespace driftgate::netpol {
namespace {

/// Two sets of policies. Namespace b's labels are known; a's are in some cases.
struct RandomPair {
  std::vector<brute::Policy> before;
  std::vector<brute::Policy> after;
  std::vector<int> teams_of_a;
  int team_of_b = brute::kAbsent;
  std::shared_ptr<Facts> facts = std::make_shared<Facts>();
  Json before_objects = Json::array();
  Json after_objects = Json::array();

  explicit RandomPair(unsigned seed) {
    std::mt19937 random(seed);
    before = brute::random_policies(random);
    after = brute::mutated(before, random);
    const auto known = [&](const char* name) {
      const int team = std::array{brute::kAbsent, 1, 3}.at(random() % 3);
      facts->namespaces[name] =
          team == brute::kAbsent ? Labels() : Labels{{"team", brute::kValues.at(static_cast<size_t>(team))}};
      return team;
    };
    team_of_b = known("b");
    teams_of_a = random() % 4 == 0 ? std::vector{brute::kAbsent, 1, 3} : std::vector{known("a")};
    for (const brute::Policy& policy : before)
      before_objects.push_back(brute::as_object(policy, before_objects.size()));
    for (const brute::Policy& policy : after) after_objects.push_back(brute::as_object(policy, after_objects.size()));
  }

  Network network(const Json& objects, const std::vector<Json>& more = {}) const {
    std::vector<Policy> policies;
    for (const Json& object : objects) policies.push_back(parse_policy(object, ""));
    for (const Json& object : more) policies.push_back(parse_policy(object, ""));
    return {policies, facts};
  }
};

template <size_t Size>
int index_in(const std::array<const char*, Size>& names, const std::string& name) {
  return static_cast<int>(
      std::min<size_t>(static_cast<size_t>(std::ranges::find(names, name) - names.begin()), Size - 1));
}

brute::Endpoint endpoint_of(const Json& example) {
  if (example.contains("ip")) {
    // The last of the nested ranges that has it stands for it.
    const IpAddress address = *parse_ip(text_at(example, {"ip"}));
    brute::Endpoint end;
    for (size_t i = 0; i < brute::kRanges.size(); ++i) {
      if (parse_cidr(brute::kRanges.at(i).text)->contains(address)) end.address = static_cast<int>(i);
    }
    return end;
  }
  return {-1, index_in(brute::kNamespaces, text_at(example, {"namespace"})),
          index_in(brute::kValues, text_at(example, {"namespaceLabels", "team"})),
          index_in(brute::kValues, text_at(example, {"labels", "app"})),
          index_in(brute::kValues, text_at(example, {"labels", "tier"}))};
}

bool witness_differs(const Json& example, const std::vector<brute::Policy>& from,
                     const std::vector<brute::Policy>& to) {
  const std::vector ends = {endpoint_of(example["from"]), endpoint_of(example["to"])};
  const bool one_namespace = ends[0].address < 0 && ends[1].address < 0 && ends[0].place == ends[1].place;
  const brute::Ports port = brute::port_bit(index_in(brute::kProtocols, example["protocol"]), example["port"],
                                            text_at(example, {"portName"}) == "http");
  return (!one_namespace || ends[0].team == ends[1].team) &&
         (brute::allowed(from, ends)[0][1] & ~brute::allowed(to, ends)[0][1] & port) != 0;
}

Box connection_box(const brute::Endpoint& from, const brute::Endpoint& to, int bit) {
  const auto label = [](int value) {
    return value == brute::kAbsent ? label_absent() : label_is(brute::kValues.at(static_cast<size_t>(value)));
  };
  const int number = 80 + (bit % 8 / 2);
  Box box;
  box.set(Axis::port(), on_ports({static_cast<Protocol>(bit / 8), number, number}));
  box.set(Axis::port_name(), bit % 2 == 1 ? label_is("http") : label_absent());
  for (const auto& [end, at] : {std::pair(End::kFrom, from), std::pair(End::kTo, to)}) {
    if (at.address >= 0) {
      const IpAddress address = *parse_ip(brute::kAddresses.at(static_cast<size_t>(at.address)));
      box.set(Axis::place(end), in_range({address, address.bits()}));
      continue;
    }
    box.set(Axis::place(end), in_namespace(brute::kNamespaces.at(static_cast<size_t>(at.place))));
    box.set({end, Axis::Kind::kNamespaceLabel, "team"}, label(at.team));
    box.set({end, Axis::Kind::kPodLabel, "app"}, label(at.app));
    box.set({end, Axis::Kind::kPodLabel, "tier"}, label(at.tier));
  }
  return box;
}

bool is_listed_in(const Flows& flows, const Box& connection) {
  return std::ranges::any_of(flows, [&](const Flow& flow) {
    return flow.box.contains(connection) &&
           std::ranges::none_of(flow.except, [&](const Box& hole) { return hole.contains(connection); });
  });
}

/// Whether any connection is lost. A few of them, spread over the world, must each be on a reported line.
bool loses_by_brute_force(const RandomPair& pair, bool forwards, const Flows& reported) {
  size_t lost = 0;
  for (const int team : pair.teams_of_a) {
    const std::vector<brute::Endpoint> ends = brute::world(team, pair.team_of_b);
    const auto wider = brute::allowed(forwards ? pair.before : pair.after, ends);
    const auto narrower = brute::allowed(forwards ? pair.after : pair.before, ends);
    for (size_t i = 0; i < ends.size() * ends.size(); ++i) {
      const size_t from = i / ends.size();
      const size_t to = i % ends.size();
      const brute::Ports ports = wider[from][to] & ~narrower[from][to];
      if (ports == 0 || lost++ % 199 != 0) continue;
      const Box connection =
          connection_box(ends[from], ends[to], lost % 2 == 0 ? std::countr_zero(ports) : 31 - std::countl_zero(ports));
      if (!is_listed_in(reported, connection)) FAIL("not reported: " << describe(connection, ""));
    }
  }
  return lost > 0;
}

unsigned random_pairs() { return environment("DRIFTGATE_LONG").empty() ? 2000 : 10000; }

}  // namespace

TEST_CASE("the difference of two sets of policies agrees with trying every connection") {
  size_t differing = 0;
  const unsigned pairs = random_pairs();
  for (unsigned seed = 0; seed < pairs; ++seed) {
    const RandomPair pair(seed);
    CAPTURE(seed);
    const Network before = pair.network(pair.before_objects);
    const Network after = pair.network(pair.after_objects);
    size_t lines = 0;
    for (const bool forwards : {true, false}) {
      const Flows flows = forwards ? lost_between(before, after) : lost_between(after, before);
      REQUIRE(loses_by_brute_force(pair, forwards, flows) == !flows.empty());
      for (const Flow& flow : flows) {
        const Json example = flow_json(flow, *pair.facts, "")["example"];
        if (!witness_differs(example, forwards ? pair.before : pair.after, forwards ? pair.after : pair.before)) {
          FAIL("a false witness: " << example);
        }
      }
      lines += flows.size();
    }
    differing += lines > 0 ? 1 : 0;
  }
  // Both answers must be common, or the test shows little.
  CHECK(differing > pairs * 3 / 10);
  CHECK(differing < pairs * 7 / 10);
}

TEST_CASE("the policies that keep connections change nothing now, and keep them all unless they say why not") {
  size_t complete = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    const RandomPair pair(seed);
    CAPTURE(seed);
    const Network live = pair.network(pair.before_objects);
    const Network after = pair.network(pair.after_objects);
    const Keep keep = keep_flows(lost_between(live, after), live, after, "p", "");

    const Network live_and_kept = pair.network(pair.before_objects, keep.policies);
    const Network after_and_kept = pair.network(pair.after_objects, keep.policies);
    REQUIRE(lost_between(live, live_and_kept).empty());
    REQUIRE(lost_between(live_and_kept, live).empty());
    REQUIRE(lost_between(after, after_and_kept).empty());
    if (keep.obstacles.empty()) REQUIRE(lost_between(live, after_and_kept).empty());
    complete += keep.is_complete() ? 1U : 0U;
  }
  CHECK(complete > 50);
}

}  // namespace driftgate::netpol
