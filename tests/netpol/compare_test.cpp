#include "kube/network_objects.hpp"
#include "netpol/describe.hpp"
#include "netpol/question.hpp"
#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate::netpol {
namespace {

const std::string proxy_pods = "podSelector: {matchLabels: {app: proxy}}";

std::string policy_of(const std::string& spec) { return "{kind: NetworkPolicy, spec: {" + spec + "}}\n---\n"; }

std::string worker_egress(const std::string& rules) {
  return policy_of("podSelector: {matchLabels: {role: worker}}, policyTypes: [Egress], egress: [" + rules + "]");
}

std::string to_proxy(const std::string& ports) { return "{to: [{" + proxy_pods + "}], ports: [" + ports + "]}"; }

std::string pod_with_port(const std::string& name, const std::string& labels, int http) {
  return "{kind: Pod, metadata: {name: " + name + ", labels: {" + labels +
         "}}, spec: {containers: [{ports: [{name: http, containerPort: " + std::to_string(http) + "}]}]}}\n---\n";
}

Network network_from(const std::string& text) {
  kube::NetworkObjects objects;
  for (const Json& object : kube::objects_in_file(text, "test")) objects.add(object, "lab");
  return {objects.policies, std::make_shared<Facts>(objects.facts)};
}

Strings lines_lost(const std::string& before, const std::string& after, const std::string& shared = "") {
  Strings lines;
  for (const Flow& flow : lost_between(network_from(before + shared), network_from(after + shared)))
    lines.push_back(describe(flow, "lab"));
  return lines;
}

}  // namespace

TEST_CASE("a line names just the part that is lost") {
  const std::vector<std::array<std::string, 3>> cases = {
      {to_proxy("{port: 8888}"), "", "app=proxy TCP/8888"},
      {to_proxy("{port: 80, endPort: 90}"), to_proxy("{port: 80, endPort: 85}"), "app=proxy TCP/86-90"},
      {to_proxy("{port: 53}, {port: 53, protocol: UDP}"), to_proxy("{port: 53}"), "app=proxy UDP/53"},
      {to_proxy(""), to_proxy("{port: 80}"), "app=proxy all ports but TCP/80"},
      {"{to: [{podSelector: {matchExpressions: [{key: app, operator: In, values: [proxy, db]}]}}]}", to_proxy(""),
       "app=db all ports"},
      {to_proxy(""), "{to: [{podSelector: {matchLabels: {app: proxy, tier: a}}}]}", "app=proxy,tier!=a all ports"},
      {"{to: [{ipBlock: {cidr: 10.0.0.0/8}}]}", "{to: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}}]}",
       "10.1.0.0/16 all ports"},
      {"{to: [{ipBlock: {cidr: 'fd00::/8', except: ['fd00:1::/32']}}]}", "", "fd00::/8 (but fd00:1::/32) all ports"},
      {"{to: [{ipBlock: {cidr: 010.0.0.0/08}}]}", "{to: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.000.0100.00/24]}}]}",
       "10.0.100.0/24 all ports"},
      {"{to: [{ipBlock: {cidr: '000fd00:00::/32'}}]}", "", "fd00::/32 all ports"},
      {"{to: [{ipBlock: {cidr: '::ffff:10.0.0.0/104', except: [10.128.0.0/9]}}]}", "", "10.0.0.0/9 all ports"},
      {"{}", "{to: [{namespaceSelector: {}}]}", "outside the cluster all ports"},
      {"{to: [{namespaceSelector: {matchLabels: {team: a}}}]}", "", "any pod in namespaces with team=a all ports"},
      {"{to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: db}}, " + proxy_pods + "}]}", "",
       "db:app=proxy all ports"},
      {"{}", to_proxy("{port: 80}"), "anywhere all ports (except to app=proxy on TCP/80)"},
  };
  for (const auto& [before, after, line] : cases) {
    CHECK(lines_lost(worker_egress(before), worker_egress(after)) == Strings{"role=worker -> " + line});
  }
}

TEST_CASE("an address block never stands for pods") {
  CHECK(
      lines_lost(worker_egress(to_proxy("{port: 80}")), worker_egress("{to: [{ipBlock: {cidr: 0.0.0.0/0}}]}")).size() ==
      1);
}

TEST_CASE("a rule whose other end refuses is no loss, and one lost at both ends is one line") {
  const std::string closed = policy_of(proxy_pods);
  const std::string open = policy_of(
      proxy_pods + ", ingress: [{from: [{podSelector: {matchLabels: {role: worker}}}], ports: [{port: 80}]}]");
  CHECK(lines_lost(worker_egress(to_proxy("")), worker_egress(""), closed).empty());
  CHECK(lines_lost(worker_egress(to_proxy("")) + open, worker_egress("") + closed) ==
        Strings{"role=worker -> app=proxy TCP/80"});
}

TEST_CASE("a port's name is its number on the known destination, and else is said to be unresolved") {
  const std::string numbered = worker_egress(to_proxy("{port: 8080}"));
  const std::string named = worker_egress(to_proxy("{port: http}"));
  CHECK(lines_lost(numbered, named, pod_with_port("a", "app: proxy", 8080)).empty());
  CHECK(lines_lost(named, numbered, pod_with_port("a", "app: proxy", 8080)).empty());
  CHECK(lines_lost(numbered, named, pod_with_port("a", "app: proxy", 9090)).size() == 1);
  CHECK(lines_lost(numbered, named, pod_with_port("a", "role: worker", 8080)).size() == 1);
  CHECK(lost_between(network_from(numbered), network_from(named)).at(0).unresolved_ports ==
        std::set<std::string>{"http"});
}

TEST_CASE("destinations that disagree on a port's name each get their own number") {
  const Network network = network_from(worker_egress(to_proxy("{port: http}")) + pod_with_port("a", "app: proxy", 80) +
                                       pod_with_port("b", "app: proxy, track: canary", 81));
  const auto reaches = [&](const Labels& labels, int port) {
    return ask(network, {"lab", {{"role", "worker"}}}, {"lab", labels}, {Protocol::kTcp, port, port}).all_allowed;
  };
  CHECK(reaches({{"app", "proxy"}}, 80));
  CHECK_FALSE(reaches({{"app", "proxy"}}, 81));
  CHECK(reaches({{"app", "proxy"}, {"track", "canary"}}, 81));
  CHECK_FALSE(reaches({{"app", "proxy"}, {"track", "canary"}}, 80));
}

TEST_CASE("a known namespace is the same by its name and by its labels") {
  const std::string by_name =
      worker_egress("{to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: db}}}]}");
  const std::string by_label = worker_egress("{to: [{namespaceSelector: {matchLabels: {team: a}}}]}");
  CHECK(lines_lost(by_name, by_label, "{kind: Namespace, metadata: {name: db, labels: {team: a}}}").empty());
  CHECK(lines_lost(by_name, by_label, "{kind: Namespace, metadata: {name: db, labels: {team: b}}}").size() == 1);
  CHECK(lines_lost(by_name, by_label).size() == 1);
}

TEST_CASE("a policy that the server would refuse is refused with its place") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"podSelector: {matchLabel: {a: b}}",
       "spec.podSelector: unknown field `matchLabel`; did you mean `matchLabels`?"},
      {"podSelector: {matchLabels: {a: 1.10}}", "a label's value must be a string"},
      {"egress: [{from: []}]", "spec.egress[0]: unknown field `from`"},
      {"egress: [{to: [{}]}]", "spec.egress[0].to[0] must have either selectors or an ipBlock"},
      {"egress: [{ports: [{port: '80'}]}]", "\"80\" is not a port's name"},
      {"egress: [{ports: [{port: 90, endPort: 80}]}]", "endPort is not below port"},
      {"egress: [{ports: [{protocol: tcp}]}]", "unknown protocol \"tcp\""},
      {"egress: [{to: [{ipBlock: {cidr: 10.0.0.0/8, except: [11.0.0.0/16]}}]}]", "11.0.0.0/16 is outside the cidr"},
      {"podSelector: {matchExpressions: [{key: a, operator: In}]}", "In needs values"},
  };
  for (const auto& entry : cases) {
    CAPTURE(entry.first);
    CHECK(contains(error_of([&] { network_from(policy_of(entry.first)); }).cause(), entry.second));
  }
}

TEST_CASE("policies that would take exponential time are refused") {
  // Eleven pigeons in ten holes: every pod matches some selector, and no short argument shows it.
  constexpr int kHoles = 10;
  std::string peers;
  for (int pigeon = 0; pigeon <= kHoles; ++pigeon) {
    const std::string key = "p" + std::to_string(pigeon);
    peers += "{podSelector: {matchExpressions: [{key: " + key +
             ", operator: NotIn, values: [h0,h1,h2,h3,h4,h5,h6,h7,h8,h9]}]}},";
    for (int place = 0; place < pigeon * kHoles; ++place) {
      const std::string hole = ": h" + std::to_string(place % kHoles);
      peers += "{podSelector: {matchLabels: {" + key + hole + ", p" + std::to_string(place / kHoles) + hole + "}}},";
    }
  }
  CHECK(contains(error_of([&] {
                   lines_lost(worker_egress("{to: [{podSelector: {}}]}"), worker_egress("{to: [" + peers + "]}"));
                 }).cause(),
                 "too many ways"));
}

}  // namespace driftgate::netpol
