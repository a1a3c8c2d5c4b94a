#include "netpol/box.hpp"

#include <algorithm>

namespace driftgate::netpol {

namespace {

constexpr std::array<bool, 2> kNowherePlain{};

}  // namespace

Box::Box()
    : axes_{{Axis::place(End::kFrom), anywhere()}, {Axis::place(End::kTo), anywhere()}, {Axis::port(), any_port()}} {}

const ValueSet& Box::on(const Axis& axis) const {
  static const ValueSet open = ValueSet::all();
  static const ValueSet absent = label_absent();
  if (const auto found = axes_.find(axis); found != axes_.end()) return found->second;
  return axis.kind == Axis::Kind::kPodLabel && is_plain(axis.end) ? absent : open;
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
  if (values.edges().size() == 1 && values.edges().front().empty() && !is_plain(axis.end)) {
    axes_.erase(axis);
  } else {
    axes_[axis] = std::move(values);
  }
}

Box Box::only_end(End end) const {
  Box box = is_plain(end) ? Box().plain(end) : Box();
  for (const auto& [axis, values] : axes_) {
    if (axis.end == end) box.set(axis, values);
  }
  return box;
}

Box Box::plain(End end) const {
  Box box = *this;
  box.plain_.at(static_cast<size_t>(end)) = true;
  std::erase_if(box.axes_, [&](const auto& side) {
    return side.first.end == end && side.first.kind == Axis::Kind::kPodLabel && side.second.has("");
  });
  return box;
}

bool Box::empty() const {
  return std::ranges::any_of(axes_, [](const auto& side) { return side.second.empty(); });
}

bool Box::contains(const Box& other) const {
  if (!std::ranges::all_of(axes_, [&](const auto& side) { return side.second.contains(other.on(side.first)); }))
    return false;
  if (plain_ == kNowherePlain) return true;
  return plain_[0] <= other.plain_[0] && plain_[1] <= other.plain_[1] &&
         std::ranges::all_of(other.axes_, [&](const auto& side) { return on(side.first).contains(side.second); });
}

bool Box::meets(const Box& other) const {
  if (plain_ != kNowherePlain &&
      !std::ranges::all_of(other.axes_, [&](const auto& side) { return side.second.meets(on(side.first)); }))
    return false;
  return std::ranges::all_of(axes_, [&](const auto& side) { return side.second.meets(other.on(side.first)); });
}

Box Box::operator&(const Box& other) const {
  Box box = *this;
  box.plain_ = {plain_[0] || other.plain_[0], plain_[1] || other.plain_[1]};
  for (const Box* either : {this, &other}) {
    for (const auto& [axis, values] : either->axes_) box.set(axis, on(axis) & other.on(axis));
  }
  return box;
}

}  // namespace driftgate::netpol
