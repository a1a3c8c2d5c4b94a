#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <vector>

namespace driftgate::inline base {

/// What `make` returns for each element.
template <typename Range, typename Make>
auto mapped(Range&& elements, const Make& make) {
  std::vector<std::decay_t<std::invoke_result_t<Make, decltype(*std::begin(elements))>>> made;
  made.reserve(std::size(elements));
  for (auto&& element : elements) made.push_back(std::invoke(make, element));
  return made;
}

template <typename Element>
std::vector<Element> operator+(std::vector<Element> first, const std::vector<Element>& more) {
  first.insert(first.end(), more.begin(), more.end());
  return first;
}

template <typename Element>
void append(std::vector<Element>& list, std::vector<Element> more) {
  std::ranges::move(more, std::back_inserter(list));
}

}  // namespace driftgate::inline base
