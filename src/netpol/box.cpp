#include "netpol/box.hpp"

#include <algorithm>

namespace driftgate::netpol {

Box::Box()
    : axes_{{Axis::place(End::kFrom), anywhere()}, {Axis::place(End::kTo), anywhere()}, {Axis::port(), any_port()}} {}

const ValueSet& Box::on(const Axis& axis) const {
  static const ValueSet open = ValueSet::all();
  const auto found = axes_.find(axis);
  return found == axes_.end() ? open : found->second;
}

bool Box::has_pod_labels(End end) const {
  return std::ranges::any_of(
      axes_, [&](const auto& side) { return side.first.end == end && side.first.kind == Axis::Kind::kPodLabel; });
}

Box& Box::narrow(const Axis& axis, const ValueSet& values) {
  set(axis, on(axis) & values);
  return *this;
}

void Box::set(const Axis& axis, ValueSet values) {
  if (values.edges().size() == 1 && values.edges().front().empty()) {
    axes_.erase(axis);
  } else {
    axes_[axis] = std::move(values);
  }
}

Box Box::only_end(End end) const {
  Box box;
  for (const auto& [axis, values] : axes_) {
    if (axis.end == end) box.set(axis, values);
  }
  return box;
}

bool Box::empty() const {
  return std::ranges::any_of(axes_, [](const auto& side) { return side.second.empty(); });
}

bool Box::contains(const Box& other) const {
  return std::ranges::all_of(axes_, [&](const auto& side) { return side.second.contains(other.on(side.first)); });
}

bool Box::meets(const Box& other) const {
  return std::ranges::all_of(axes_, [&](const auto& side) { return side.second.meets(other.on(side.first)); });
}

Box Box::operator&(const Box& other) const {
  Box box = *this;
  for (const auto& [axis, values] : other.axes_) box.narrow(axis, values);
  return box;
}

}  // namespace driftgate::netpol
