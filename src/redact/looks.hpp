#pragma once

#include <string_view>
#include <vector>

#include "redact/text_set.hpp"

// What has the look of a secret. That is a guess, so it only narrows what a person sees; a log goes by origin.
namespace driftgate::redact {

/// Shapes that no prose has: a login or a token in a URL, a private key, an issued token, a long random word.
std::vector<Stretch> find_credentials(std::string_view text);

/// What a name or a flag introduces as a secret: `password: x`, `--token x`, `-u me:x`. Only for the text of a value,
/// since advice is full of such words.
std::vector<Stretch> find_named_secrets(std::string_view text);

}  // namespace driftgate::redact
