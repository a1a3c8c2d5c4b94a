#include "base/encoding.hpp"

#include <iconv.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <zlib.h>

#include <array>
#include <memory>

#include "base/error.hpp"
#include "base/text.hpp"

namespace driftgate {
namespace {

const unsigned char* as_bytes(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }
unsigned char* as_buffer(char* text) { return reinterpret_cast<unsigned char*>(text); }

std::string hex_byte(unsigned char byte, std::string_view digits) { return {digits[byte >> 4U], digits[byte & 0xFU]}; }

std::string from_utf16(std::string bytes, const char* encoding) {
  std::string text(bytes.size() * 2, '\0');
  char* in = bytes.data();
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) == -1) throw Error("it is UTF-16, which this system cannot convert");
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left != 0) throw Error("it starts as UTF-16 but is damaged", "Save it as UTF-8.");
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

std::string base64_encode(std::string_view bytes) {
  std::string text((4 * ((bytes.size() + 2) / 3)) + 1, '\0');
  const int size = EVP_EncodeBlock(as_buffer(text.data()), as_bytes(bytes), static_cast<int>(bytes.size()));
  text.resize(static_cast<size_t>(size));
  return text;
}

std::optional<std::string> base64_decode(std::string_view text) {
  std::string packed(text);
  std::erase_if(packed, [](char c) { return c == '\n' || c == '\r'; });
  const size_t padding = packed.size() - (packed.find_last_not_of('=') + 1);
  if (packed.size() % 4 != 0 || padding > 2) return std::nullopt;
  // OpenSSL takes '=' anywhere, as zero bits.
  if (packed.find('=') < packed.size() - padding) return std::nullopt;
  std::string bytes(packed.size() / 4 * 3, '\0');
  const int size = EVP_DecodeBlock(as_buffer(bytes.data()), as_bytes(packed), static_cast<int>(packed.size()));
  if (size < 0 || static_cast<size_t>(size) != bytes.size()) return std::nullopt;
  bytes.resize(bytes.size() - padding);
  return bytes;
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
    stream.next_out = as_buffer(buffer.data());
    stream.avail_out = buffer.size();
    status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) throw Error("its gzip data is damaged or cut off");
    unpacked.append(buffer.data(), buffer.size() - stream.avail_out);
    if (unpacked.size() > limit) throw Error("it unpacks to more than " + std::to_string(limit >> 20U) + " MiB");
  }
  return unpacked;
}

std::string sha256_hex(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(as_bytes(bytes), bytes.size(), digest.data());
  std::string hex;
  for (const unsigned char byte : digest) hex += hex_byte(byte, "0123456789abcdef");
  return hex;
}

std::string url_encode(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    if (is_alphanumeric(c) || c == '-' || c == '.' || c == '_' || c == '~') {
      encoded += c;
    } else {
      encoded += "%" + hex_byte(static_cast<unsigned char>(c), "0123456789ABCDEF");
    }
  }
  return encoded;
}

std::string url_decode(std::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool escape = text[i] == '%' && i + 2 < text.size() && text[i + 1] != '-';
    const auto byte = escape ? parse_integer(text.substr(i + 1, 2), 16) : std::nullopt;
    decoded += byte ? static_cast<char>(*byte) : text[i];
    if (byte) i += 2;
  }
  return decoded;
}

std::string to_utf8(std::string_view bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) return std::string(bytes.substr(3));
  if (bytes.starts_with("\xFF\xFE")) return from_utf16(std::string(bytes.substr(2)), "UTF-16LE");
  if (bytes.starts_with("\xFE\xFF")) return from_utf16(std::string(bytes.substr(2)), "UTF-16BE");
  return std::string(bytes);
}

}  // namespace driftgate
