#pragma once

#include <string>
#include <string_view>

namespace driftgate::report {

/// A piece of HTML. Every string that becomes one is escaped, so text from the cluster stays text.
class Markup {
 public:
  Markup() = default;
  explicit Markup(std::string_view text);
  /// `tag` is a name and then its classes, "div.way.cut". It is the program's own, never the cluster's.
  Markup(std::string_view tag, const Markup& content);
  Markup(std::string_view tag, std::string_view text) : Markup(tag, Markup(text)) {}

  Markup& operator+=(const Markup& more);
  friend Markup operator+(Markup first, const Markup& second) { return first += second; }

  bool empty() const { return html_.empty(); }
  const std::string& html() const { return html_; }

 private:
  std::string html_;
};

}  // namespace driftgate::report
