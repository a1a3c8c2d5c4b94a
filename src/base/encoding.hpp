#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace driftgate::inline base {

std::string base64_encode(std::string_view bytes);
/// Ignores line breaks, as Go does. Nothing where the text is not base64.
std::optional<std::string> base64_decode(std::string_view text);

std::string gzip(std::string_view bytes);
bool is_gzip(std::string_view bytes);
/// Throws where the data is damaged or unpacks to more than `limit` bytes.
std::string gunzip(std::string_view bytes, size_t limit);

std::string sha256(std::string_view bytes);
std::string sha256_hex(std::string_view bytes);

std::string url_encode(std::string_view text);
std::string url_decode(std::string_view text);

/// UTF-8 without a byte-order mark, from UTF-8 or from the UTF-16 that PowerShell writes.
std::string to_utf8(std::string_view bytes);

/// How many bytes gzip at its best makes of them, give or take its header. May be 0 where that is below `of_interest`.
size_t compressed_size(std::string_view bytes, size_t of_interest);

}  // namespace driftgate::inline base
