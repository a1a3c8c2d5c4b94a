#include "net/url.hpp"

#include <curl/curl.h>

#include <memory>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "redact/urls.hpp"

namespace driftgate::net {
namespace {

std::string url_part(CURLU* url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  if (curl_url_get(url, part, &text, flags) != CURLUE_OK) return "";
  const std::unique_ptr<char, decltype(&curl_free)> owned(text, curl_free);
  return text;
}

}  // namespace

std::optional<Url> parse_url(const std::string& text) { return resolve_url(text, ""); }

std::optional<Url> resolve_url(const std::string& base, const std::string& reference) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> handle(curl_url(), curl_url_cleanup);
  CURLU* url = handle.get();
  const auto set = [&](const std::string& text) {
    return curl_url_set(url, CURLUPART_URL, redact::as_one_word(text).c_str(), CURLU_NON_SUPPORT_SCHEME) == CURLUE_OK;
  };
  if (!set(base) || (!reference.empty() && !set(reference))) return std::nullopt;

  Url parsed{.scheme = url_part(url, CURLUPART_SCHEME),
             .user = url_decode(url_part(url, CURLUPART_USER)),
             .password = url_decode(url_part(url, CURLUPART_PASSWORD)),
             .host = lowercase(url_part(url, CURLUPART_HOST)),
             .port = url_part(url, CURLUPART_PORT, CURLU_DEFAULT_PORT)};
  if (parsed.host.starts_with('[')) parsed.host = parsed.host.substr(1, parsed.host.size() - 2);
  curl_url_set(url, CURLUPART_USER, nullptr, 0);
  curl_url_set(url, CURLUPART_PASSWORD, nullptr, 0);
  parsed.text = url_part(url, CURLUPART_URL);
  return parsed;
}

}  // namespace driftgate::net
