#include "base/cipher.hpp"

#include <openssl/evp.h>

#include <array>
#include <memory>

#include "base/encoding.hpp"
#include "base/error.hpp"

namespace driftgate::inline base {
namespace {

constexpr size_t kNonceBytes = 12;
constexpr size_t kTagBytes = 16;
constexpr size_t kLargestDecrypted = size_t{16} << 20U;

unsigned char* writable(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

/// In place. Encrypting writes the tag, and decrypting checks it.
bool run_gcm(bool encrypts, const std::string& key, std::string nonce, std::string& bytes, std::string& tag) {
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context(EVP_CIPHER_CTX_new(),
                                                                                EVP_CIPHER_CTX_free);
  std::string raw_key = sha256(key);
  std::array<unsigned char, EVP_MAX_BLOCK_LENGTH> rest{};
  int size = 0;
  const auto pass_tag = [&](int how) { return EVP_CIPHER_CTX_ctrl(context.get(), how, kTagBytes, tag.data()) == 1; };
  return EVP_CipherInit_ex(context.get(), EVP_aes_256_gcm(), nullptr, writable(raw_key), writable(nonce),
                           encrypts ? 1 : 0) == 1 &&
         EVP_CipherUpdate(context.get(), writable(bytes), &size, writable(bytes), static_cast<int>(bytes.size())) ==
             1 &&
         (encrypts || pass_tag(EVP_CTRL_GCM_SET_TAG)) && EVP_CipherFinal_ex(context.get(), rest.data(), &size) == 1 &&
         (!encrypts || pass_tag(EVP_CTRL_GCM_GET_TAG));
}

}  // namespace

std::string encrypt(const std::string& text, const std::string& key) {
  std::string bytes = gzip(text);
  // It follows from the key and the bytes, so no two texts share one.
  const std::string nonce = sha256(sha256_hex("nonce " + key) + bytes).substr(0, kNonceBytes);
  std::string tag(kTagBytes, '\0');
  if (!run_gcm(true, key, nonce, bytes, tag)) throw Error("OpenSSL cannot encrypt with AES-256-GCM");
  return base64_encode(nonce + tag + bytes);
}

std::optional<std::string> decrypt(const std::string& encrypted, const std::string& key) {
  const std::string whole = base64_decode(encrypted).value_or("");
  if (whole.size() <= kNonceBytes + kTagBytes) return std::nullopt;
  std::string tag = whole.substr(kNonceBytes, kTagBytes);
  std::string bytes = whole.substr(kNonceBytes + kTagBytes);
  if (!run_gcm(false, key, whole.substr(0, kNonceBytes), bytes, tag)) return std::nullopt;
  return gunzip(bytes, kLargestDecrypted);
}

}  // namespace driftgate::inline base
