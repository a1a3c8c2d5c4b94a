#pragma once

#include "model/config_reader.hpp"
#include "netpol/question.hpp"

namespace driftgate::inline model {

/// A connection that a policy file demands or forbids. An end with no namespace is in the release's.
struct RequiredFlow {
  std::string name;
  netpol::Endpoint from;
  netpol::Endpoint to;
  netpol::PortRange ports;
  bool allowed = true;
};

RequiredFlow read_required_flow(const ConfigValue& entry);

/// An address or a range of them.
std::optional<Cidr> parse_addresses(const std::string& text);

}  // namespace driftgate::inline model
