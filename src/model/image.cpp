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

std::string Image::name() const {
  std::string name = repository();
  for (const std::string_view implied : {"docker.io/", "library/"}) {
    if (name.starts_with(implied)) name.erase(0, implied.size());
  }
  return name;
}

}  // namespace driftgate::inline model
