#include "model/image.hpp"

#include "base/text.hpp"

namespace driftgate::inline model {

Image parse_image(std::string reference) {
  const auto take_after = [&](size_t mark) {
    if (mark == std::string::npos) return std::string();
    std::string taken = reference.substr(mark + 1);
    reference.erase(mark);
    return taken;
  };
  Image image;
  image.digest = take_after(reference.find('@'));
  image.tag = take_after(reference.find(':', reference.rfind('/') + 1));
  const std::string first = reference.substr(0, reference.find('/'));
  if (first != reference && (contains_any(first, {".", ":"}) || first == "localhost")) image.registry = first;
  image.path = reference.substr(image.registry.empty() ? 0 : first.size() + 1);
  return image;
}

std::optional<int64_t> Image::major_version() const {
  constexpr const char* kDigits = "0123456789";
  const size_t start = tag.find_first_of(kDigits);
  if (start == std::string::npos) return std::nullopt;
  const std::string number = tag.substr(start, tag.find_first_not_of(kDigits, start) - start);
  const std::string prefix = tag.substr(0, start);
  const std::string next = tag.substr(start + number.size(), 1);
  // After a word it must be dotted, as in `distroless-1.2`. In `latest-ubi9` and `alpine3.20` it is not the program's.
  const bool is_version = is_one_of(prefix, {"", "v", "pg"})
                              ? is_one_of(next, {"", ".", "-", "_"})
                              : (prefix.ends_with('-') || prefix.ends_with("-v")) && next == ".";
  const Strings parts = split(tag.substr(start), '.');
  const std::string second = parts.size() > 1 ? parts[1].substr(0, parts[1].find_first_not_of(kDigits)) : "";
  const bool is_month = number.size() == 2 && number >= "20" && second.size() == 2 && second >= "01" && second <= "12";
  // A longer number is a year, a date or a build's.
  return is_version && !is_month && number.size() <= (next == "." ? 3 : 2) ? parse_integer(number) : std::nullopt;
}

std::string Image::name() const {
  std::string name = repository();
  for (const std::string_view implied : {"docker.io/", "library/"}) {
    if (name.starts_with(implied)) name.erase(0, implied.size());
  }
  return name;
}

}  // namespace driftgate::inline model
