#include "model/required_flow.hpp"

namespace driftgate::inline model {
namespace {

netpol::Endpoint read_endpoint(const ConfigValue& end) {
  end.allow_keys({"labels", "namespace", "cidr"});
  netpol::Endpoint endpoint;
  if (const ConfigValue cidr = end.field("cidr"); cidr.is_set()) {
    if (end.json().size() > 1) throw end.mistake("`cidr` goes without `labels` and `namespace`");
    endpoint.addresses = parse_addresses(cidr.text());
    if (!endpoint.addresses)
      throw cidr.mistake("`" + cidr.text() + "` is not an address range", "Write it like 10.0.0.0/8.");
    return endpoint;
  }
  const ConfigValue labels = end.required_field("labels");
  if (!labels.json().is_object()) throw labels.mistake("`labels` must be a map", "Write it like {role: worker}.");
  for (const auto& [key, value] : map_at(labels.json(), {})) {
    if (value.is_boolean())
      throw labels.field(key).mistake("the label `" + key + "` reads as a boolean", "Quote its value.");
    endpoint.labels[key] = labels.field(key).text();
  }
  if (end.field("namespace").is_set()) endpoint.namespace_name = end.field("namespace").text();
  return endpoint;
}

}  // namespace

std::optional<Cidr> parse_addresses(const std::string& text) {
  const auto address = parse_ip(text);
  return address ? Cidr{*address, address->bits()} : parse_cidr(text);
}

RequiredFlow read_required_flow(const ConfigValue& entry) {
  entry.allow_keys({"name", "from", "to", "port", "expect"});
  RequiredFlow flow{.from = read_endpoint(entry.required_field("from")),
                    .to = read_endpoint(entry.required_field("to"))};
  if (flow.from.addresses && flow.to.addresses) throw entry.mistake("one end of a flow must be pods");
  if (entry.field("name").is_set()) flow.name = entry.field("name").text();
  if (entry.field("expect").is_set()) flow.allowed = entry.field("expect").choice({"allowed", "denied"}) == 0;
  const ConfigValue port = entry.required_field("port");
  const auto ports = netpol::parse_port_range(port.text());
  if (!ports) throw port.mistake("`" + port.text() + "` is not a port", "Write it like TCP/8888 or UDP/8000-8100.");
  flow.ports = *ports;
  return flow;
}

}  // namespace driftgate::inline model
