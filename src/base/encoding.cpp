#include "base/encoding.hpp"

#include <absl/strings/escaping.h>
#include <curl/curl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>
#include <vector>

#include "base/error.hpp"
#include "base/log.hpp"

namespace driftgate::inline base {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

const unsigned char* as_bytes(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }

}  // namespace

std::string base64_encode(std::string_view bytes) { return absl::Base64Escape({bytes.data(), bytes.size()}); }

std::optional<std::string> base64_decode(std::string_view text) {
  std::string packed(text);
  std::erase_if(packed, [](char c) { return c == '\n' || c == '\r'; });
  // Go insists on the padding, and refuses the blanks and dots that Abseil lets pass.
  if (packed.size() % 4 != 0 || std::ranges::any_of(packed, [](char c) { return c <= ' ' || c == '.'; })) return {};
  std::string bytes;
  return absl::Base64Unescape(packed, &bytes) ? std::optional(std::move(bytes)) : std::nullopt;
}

std::string gzip(std::string_view bytes) {
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    throw Error("cannot start to pack gzip data");
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> end_stream(&stream, deflateEnd);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = const_cast<Bytef*>(as_bytes(bytes));
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  return packed;
}

bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

std::string gunzip(std::string_view bytes, size_t limit) {
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + 16) != Z_OK) throw Error("cannot start to unpack gzip data");
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> end_stream(&stream, inflateEnd);
  stream.next_in = const_cast<Bytef*>(as_bytes(bytes));
  stream.avail_in = static_cast<uInt>(bytes.size());

  std::string unpacked;
  std::array<char, 65536> buffer{};
  for (int status = Z_OK; status != Z_STREAM_END;) {
    stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream.avail_out = buffer.size();
    status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) throw Error("its gzip data is damaged or cut off");
    unpacked.append(buffer.data(), buffer.size() - stream.avail_out);
    if (unpacked.size() > limit) throw Error(fmt::format("it unpacks to more than {} MiB", limit >> 20U));
  }
  return unpacked;
}

size_t compressed_size(std::string_view bytes, size_t of_interest) {
  const auto packed_size = [](std::string_view part, int level) {
    std::vector<Bytef> packed(compressBound(part.size()));
    uLongf size = packed.size();
    compress2(packed.data(), &size, as_bytes(part), part.size(), level);
    return size_t{size};
  };
  // The best packing is slow. Packing a few pieces fast usually shows that the whole is small.
  constexpr size_t kPiece = size_t{128} << 10U;
  size_t most = bytes.size();
  for (size_t start = 0; most >= of_interest; start += kPiece) {
    if (start >= bytes.size()) return packed_size(bytes, Z_BEST_COMPRESSION);
    const std::string_view piece = bytes.substr(start, kPiece);
    most = most - piece.size() + packed_size(piece, Z_BEST_SPEED);
  }
  return 0;
}

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, 32> digest{};
  if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_sha256(), nullptr) != 1)
    throw Error("OpenSSL cannot hash with SHA-256");
  return {digest.begin(), digest.end()};
}

std::string sha256_hex(std::string_view bytes) { return absl::BytesToHexString(sha256(bytes)); }

std::string url_encode(std::string_view text) {
  const CurlText encoded(curl_easy_escape(nullptr, std::string(text).c_str(), static_cast<int>(text.size())),
                         curl_free);
  if (!encoded) throw Error("a text is too long for a URL");
  return encoded.get();
}

std::string url_decode(std::string_view text) {
  int size = 0;
  const CurlText decoded(curl_easy_unescape(nullptr, std::string(text).c_str(), 0, &size), curl_free);
  return {decoded.get(), static_cast<size_t>(size)};
}

// Helm and kubectl take a file for UTF-16 by its byte-order mark, so the same files must open here.
std::string to_utf8(std::string_view bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) return std::string(bytes.substr(3));
  if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) return std::string(bytes);
  const size_t high = bytes.starts_with('\xFE') ? 0 : 1;
  std::u16string units;
  for (size_t i = 2; i + 1 < bytes.size(); i += 2)
    units += static_cast<char16_t>((static_cast<uint8_t>(bytes[i + high]) << 8U) |
                                   static_cast<uint8_t>(bytes[i + 1 - high]));
  try {
    // Unlike iconv, this needs no modules of the system's, which the image and the archive do not have.
    if (bytes.size() % 2 == 0) return std::filesystem::path(units).string();
  } catch (const std::filesystem::filesystem_error& error) {
    log_debug(error.what());
  }
  throw Error("it starts as UTF-16 but is damaged", "Save it as UTF-8.");
}

}  // namespace driftgate::inline base
