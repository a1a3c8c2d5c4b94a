#pragma once

#include <optional>
#include <string>

namespace driftgate::inline base {

/// Compressed, encrypted with AES-256-GCM, and in base64. The same text and key give the same result.
std::string encrypt(const std::string& text, const std::string& key);

/// Nothing where it was made with another key, or has been changed.
std::optional<std::string> decrypt(const std::string& encrypted, const std::string& key);

}  // namespace driftgate::inline base
