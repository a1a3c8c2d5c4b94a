#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "redact/text_set.hpp"

namespace driftgate::redact {

using TextSearch = std::function<std::vector<Stretch>(std::string_view)>;

/// What `search` finds in the text, and each run of base64 in which it finds something, at whatever alignment.
std::vector<Stretch> find_also_in_base64(std::string_view text, const TextSearch& search);

}  // namespace driftgate::redact
