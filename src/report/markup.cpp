#include "report/markup.hpp"

#include "base/text.hpp"

namespace driftgate::report {

Markup::Markup(std::string_view text)
    : html_(replace_all(replace_all(replace_all(printable(text), "&", "&amp;"), "<", "&lt;"), ">", "&gt;")) {}

Markup::Markup(std::string_view tag, const Markup& content) {
  Strings classes = split(tag, '.');
  const std::string name = classes.front();
  classes.erase(classes.begin());
  html_ = "<" + name + (classes.empty() ? "" : " class=\"" + join(classes, " ") + "\"") + ">" + content.html_ + "</" +
          name + ">";
}

Markup& Markup::operator+=(const Markup& more) {
  html_ += more.html_;
  return *this;
}

}  // namespace driftgate::report
