#pragma once

#include <array>
#include <map>
#include <string>

#include "netpol/values.hpp"

namespace driftgate::netpol {

using Labels = std::map<std::string, std::string>;

enum class End : uint8_t { kFrom, kTo, kBoth };

inline End other(End end) { return end == End::kFrom ? End::kTo : End::kFrom; }
/// "from" or "to".
inline std::string end_name(End end) { return end == End::kFrom ? "from" : "to"; }

/// One property of a connection.
struct Axis {
  enum class Kind : uint8_t {
    kPlace,
    kPodLabel,
    kNamespaceLabel,  ///< At End::kBoth: of the namespace that both ends are in.
    kPort,
    kPortName,  ///< What the destination calls the port.
  };
  End end = End::kBoth;
  Kind kind = Kind::kPort;
  std::string key;

  static Axis place(End end) { return {end, Kind::kPlace}; }
  static Axis port() { return {}; }
  static Axis port_name() { return {End::kBoth, Kind::kPortName}; }

  auto operator<=>(const Axis&) const = default;
};

/// The connections whose every property lies in a given set: what one peer of one rule matches.
class Box {
 public:
  /// Every connection.
  Box();

  const ValueSet& on(const Axis& axis) const;
  /// The axes that are narrowed; the places and the port are always among them.
  const std::map<Axis, ValueSet>& axes() const { return axes_; }
  bool has_pod_labels(End end) const;

  Box& narrow(const Axis& axis, const ValueSet& values);
  void set(const Axis& axis, ValueSet values);
  /// With the other end and the port left open.
  Box only_end(End end) const;
  /// The pods at `end` that have no label but those which the box demands.
  Box plain(End end) const;
  bool is_plain(End end) const { return end != End::kBoth && plain_.at(static_cast<size_t>(end)); }

  bool empty() const;
  bool contains(const Box& other) const;
  bool meets(const Box& other) const;
  Box operator&(const Box& other) const;

  auto operator<=>(const Box&) const = default;

 private:
  std::map<Axis, ValueSet> axes_;
  /// For each end, whether a pod label with no axis is absent. Listing those labels would make each box as large as the
  /// whole network.
  std::array<bool, 2> plain_{};
};

}  // namespace driftgate::netpol
