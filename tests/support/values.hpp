#pragma once

#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/yaml.hpp"

namespace driftgate {

inline Json yaml(std::string_view text) { return parse_yaml(text, "test.yaml"); }

/// The Error that `action` throws; one whose cause is "no error" where it throws none.
template <typename Action>
Error error_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  return Error("no error");
}

/// Random values for property tests: the same on every run and with every standard library.
class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  size_t below(size_t limit) { return engine_() % limit; }

  std::string one_of(const Strings& options) { return options[below(options.size())]; }

  std::string bytes(size_t longest) {
    std::string text(below(longest + 1), '\0');
    for (char& c : text) c = static_cast<char>(below(256));
    return text;
  }

  std::string text(const Strings& pieces, size_t most) {
    std::string joined;
    for (size_t left = below(most + 1); left > 0; --left) joined += one_of(pieces);
    return joined;
  }

  /// Never null. Keys and strings are made of `pieces`.
  Json value(const Strings& pieces, int depth) {
    const size_t kind = below(depth > 0 ? 7 : 3);
    if (kind == 0) return below(2) == 0;
    if (kind == 1) return static_cast<int>(below(5)) - 1;
    if (kind == 2) return text(pieces, 3);
    if (kind > 4) return map(pieces, depth);
    Json list = Json::array();
    for (size_t left = below(4); left > 0; --left) list.push_back(value(pieces, depth - 1));
    return list;
  }

  Json map(const Strings& pieces, int depth) {
    Json fields = Json::object();
    for (size_t left = below(4); left > 0; --left) {
      const std::string key = one_of(pieces);
      fields[key] = value(pieces, depth - 1);
    }
    return fields;
  }

 private:
  std::mt19937 engine_;
};

}  // namespace driftgate
