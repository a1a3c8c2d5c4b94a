#include "netpol/question.hpp"

#include <algorithm>

namespace driftgate::netpol {
namespace {

Box endpoint_box(End end, const Endpoint& endpoint) {
  if (endpoint.addresses) return Box().narrow(Axis::place(end), in_range(*endpoint.addresses));
  return exactly(end, endpoint.namespace_name, endpoint.labels);
}

/// Takes all that is not known as absent, and says so.
void assume_nothing_more(const Regions& regions, const std::string& far_namespace, Answer& answer) {
  for (const Region* region : regions) {
    for (const Box* box : region->boxes()) {
      if (!box->meets(answer.box)) continue;
      for (const auto& [axis, values] : box->axes()) {
        if (axis.kind != Axis::Kind::kPortName && axis.kind != Axis::Kind::kNamespaceLabel) continue;
        answer.box.set(axis, label_absent());
        answer.assumptions.push_back(
            axis.kind == Axis::Kind::kPortName
                ? "no known destination gives the port name `" + label_values(values).names.at(0) + "` this number"
                : "namespace " + far_namespace + " is not known; taken to have no label " + axis.key);
      }
    }
  }
}

Ruling ruling_at(Search& search, const Network& network, End end, const Box& box) {
  const Condition allowed = search.allowed_at(network, end, box);
  return {.allows_all = !search.find(box, {search.denied_at(network, end, box)}),
          .allows_some = search.find(box, {allowed}).has_value(),
          .isolating = allowed.isolated,
          .granting = allowed.granted};
}

}  // namespace

Box exactly(End end, const std::string& namespace_name, const Labels& labels) {
  return pods_at(end, namespace_name, selector_of(labels)).plain(end);
}

Answer ask(const Network& network, const Endpoint& from, const Endpoint& to, const PortRange& ports) {
  Search search(network.size());
  Answer answer{.box = endpoint_box(End::kFrom, from) & endpoint_box(End::kTo, to)};
  answer.box.narrow(Axis::port(), on_ports(ports));
  assume_nothing_more(search.meeting(network.side(End::kFrom).granted, answer.box), to.namespace_name, answer);
  assume_nothing_more(search.meeting(network.side(End::kTo).granted, answer.box), from.namespace_name, answer);

  const Box& box = answer.box;
  answer.egress = ruling_at(search, network, End::kFrom, box);
  answer.ingress = ruling_at(search, network, End::kTo, box);
  answer.all_allowed = answer.egress.allows_all && answer.ingress.allows_all;
  answer.some_allowed =
      search.find(box, {search.allowed_at(network, End::kFrom, box), search.allowed_at(network, End::kTo, box)})
          .has_value();
  return answer;
}

}  // namespace driftgate::netpol
