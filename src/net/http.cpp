#include "net/http.hpp"

#include <curl/curl.h>
#include <unistd.h>

#include <algorithm>
#include <list>
#include <random>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/log.hpp"
#include "base/time.hpp"
#include "net/proxy.hpp"
#include "net/url.hpp"
#include "redact/urls.hpp"

namespace driftgate::net {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kMostInFlight = 16;
constexpr int kMostAttempts = 4;
constexpr int kMostInvitedAttempts = 11;  // With Retry-After. As many as client-go makes for Helm.
constexpr int64_t kLongestRetryAfterSeconds = 10;
constexpr long kConnectSeconds = 10;
constexpr long kStallSeconds = 35;  // Above the 30 s that an admission webhook may take.

/// The file that helm would trust. libcurl knows only that of the distribution which it was built on.
std::string system_authorities() {
  for (const std::string& file :
       Strings{environment("SSL_CERT_FILE"), "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
               "/etc/ssl/ca-bundle.pem", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (access(file.c_str(), R_OK) == 0) return file;
  }
  return "";
}

/// One attempt at one request.
class Transfer {
 public:
  Transfer(CURLM* connections, const HttpOptions& options, const HttpRequest& request)
      : connections_(connections), largest_(request.largest_response), spool_(request.spool) {
    if (spool_ != nullptr && (std::fseek(spool_, 0, SEEK_SET) != 0 || ftruncate(fileno(spool_), 0) != 0)) {
      throw Error("cannot empty a temporary file: " + last_system_error(), "Check the folder that TMPDIR names.");
    }
    set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
    if (request.method != "GET") {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
      set(CURLOPT_POSTFIELDS, request.body.data());
    }
    for (const std::string& header : request.headers) headers_ = curl_slist_append(headers_, header.c_str());
    headers_ = curl_slist_append(headers_, "Expect:");
    set(CURLOPT_HTTPHEADER, headers_);
    set(CURLOPT_USERAGENT, "driftgate");
    set(CURLOPT_ACCEPT_ENCODING, request.url.ends_with("gz") ? nullptr : "gzip");
    set(CURLOPT_NOSIGNAL, 1L);
#if LIBCURL_VERSION_NUM >= 0x075700
    set(CURLOPT_QUICK_EXIT, 1L);  // Else giving up a request waits for a name server that does not answer.
#endif
    set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, kStallSeconds);
    set(CURLOPT_WRITEFUNCTION, &Transfer::on_body);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_HEADERFUNCTION, &Transfer::on_header);
    set(CURLOPT_HEADERDATA, this);
    set_route(options, request.url);
    set_tls(options);
    curl_multi_add_handle(connections_, handle_);
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() {
    curl_multi_remove_handle(connections_, handle_);
    curl_easy_cleanup(handle_);
    curl_slist_free_all(headers_);
    curl_slist_free_all(connect_to_);
  }

  bool is(const CURL* handle) const { return handle == handle_; }

  HttpResponse finish(CURLcode code) {
    if (code == CURLE_OK) {
      curl_easy_getinfo(handle_, CURLINFO_RESPONSE_CODE, &response_.status);
    } else if (code == CURLE_WRITE_ERROR && received_ <= largest_ && spool_ != nullptr) {
      response_ = {.failure = "the temporary folder has no room for the answer"};
    } else if (code == CURLE_WRITE_ERROR) {
      response_ = {.failure = "the answer is larger than " + std::to_string(largest_ >> 20U) + " MiB"};
    } else if (code == CURLE_PEER_FAILED_VERIFICATION) {
      response_ = {.failure = "its TLS certificate is not from a trusted authority, or not for this name"};
    } else {
      response_ = {.failure = curl_easy_strerror(code) + by_way_of_};
    }
    return std::move(response_);
  }

 private:
  template <typename Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(handle_, option, value);
  }

  void set_pem(CURLoption option, const std::string& pem) {
    curl_blob blob{const_cast<char*>(pem.data()), pem.size(), CURL_BLOB_NOCOPY};
    if (!pem.empty()) set(option, &blob);
  }

  void set_route(const HttpOptions& options, std::string address) {
    const Url url = parse_url(address).value_or(Url{});
    if (!options.server_name.empty()) {
      const std::string host = contains(url.host, ":") ? "[" + url.host + "]" : url.host;
      connect_to_ = curl_slist_append(nullptr, ("::" + host + ":" + url.port).c_str());
      set(CURLOPT_CONNECT_TO, connect_to_);
      const size_t path = std::min(address.find('/', url.scheme.size() + 3), address.size());
      address = url.scheme + "://" + options.server_name + ":" + url.port + address.substr(path);
    }
    set(CURLOPT_URL, address.c_str());
#if LIBCURL_VERSION_NUM >= 0x075500
    set(CURLOPT_PROTOCOLS_STR, "http,https");
#else
    set(CURLOPT_PROTOCOLS, static_cast<long>(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
    const std::string proxy = options.proxy.value_or(proxy_for(proxy_settings(environment), url));
    set(CURLOPT_PROXY, proxy.c_str());
    if (const auto parsed = parse_url(proxy))
      by_way_of_ = " (through the proxy " + parsed->host + ":" + parsed->port + ")";
    set(CURLOPT_NOPROXY, "");
    // Waiting for the first connection puts parallel requests on it as HTTP/2 streams.
    set(CURLOPT_PIPEWAIT, url.scheme == "https" ? 1L : 0L);
  }

  void set_tls(const HttpOptions& options) {
    set_pem(CURLOPT_CAINFO_BLOB, options.ca_pem);
    set_pem(CURLOPT_SSLCERT_BLOB, options.client_certificate_pem);
    set_pem(CURLOPT_SSLKEY_BLOB, options.client_key_pem);
    if (!options.ca_pem.empty()) {
      set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    } else {
      const std::string file = system_authorities();
      set(CURLOPT_CAINFO, file.empty() ? nullptr : file.c_str());
      if (const std::string folder = environment("SSL_CERT_DIR"); !folder.empty()) set(CURLOPT_CAPATH, folder.c_str());
    }
    set(CURLOPT_SSL_VERIFYPEER, options.verify ? 1L : 0L);
    set(CURLOPT_SSL_VERIFYHOST, options.verify ? 2L : 0L);
  }

  static size_t on_body(const char* data, size_t /*one*/, size_t size, Transfer* self) {
    self->received_ += size;
    if (self->received_ > self->largest_) return 0;
    if (self->spool_ != nullptr) return std::fwrite(data, 1, size, self->spool_);
    self->response_.body.append(data, size);
    return size;
  }

  static size_t on_header(const char* data, size_t /*one*/, size_t size, Transfer* self) {
    const std::string_view line(data, size);
    if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
      const std::string name = lowercase(line.substr(0, colon));
      std::string& value = self->response_.headers[name];
      // The API server sends each warning in a header of its own.
      value = (name == "warning" && !value.empty() ? value + "\n" : "") + trim(line.substr(colon + 1));
    }
    return size;
  }

  CURLM* connections_;
  size_t largest_;
  std::FILE* spool_;
  size_t received_ = 0;
  std::string by_way_of_;
  CURL* handle_ = curl_easy_init();
  curl_slist* headers_ = nullptr;
  curl_slist* connect_to_ = nullptr;
  HttpResponse response_;
};

/// A request that has no final answer yet.
struct Pending {
  size_t index = 0;
  int attempts = 0;
  Clock::time_point not_before;
  std::unique_ptr<Transfer> transfer;
};

bool worth_retrying(CURLcode code, const HttpResponse& response) {
  if (code == CURLE_OK) return response.status == 429 || response.status >= 500;
  return code != CURLE_PEER_FAILED_VERIFICATION && code != CURLE_WRITE_ERROR && code != CURLE_SSL_CERTPROBLEM &&
         code != CURLE_SSL_CACERT_BADFILE && code != CURLE_URL_MALFORMAT && code != CURLE_UNSUPPORTED_PROTOCOL;
}

Clock::duration retry_delay(int attempts, const HttpResponse& response) {
  thread_local std::minstd_rand random{std::random_device{}()};
  const int64_t step = int64_t{25} << static_cast<unsigned>(std::min(attempts, kMostAttempts - 1));
  const auto header = response.headers.find("retry-after");
  const int64_t asked = header == response.headers.end() ? 0 : parse_integer(header->second).value_or(0);
  return std::chrono::seconds(std::clamp<int64_t>(asked, 0, kLongestRetryAfterSeconds)) +
         std::chrono::milliseconds(std::uniform_int_distribution<int64_t>(step, 2 * step)(random));
}

/// A query may hold a signature, and the authority a password.
std::string loggable(const std::string& address) {
  const std::string text = parse_url(address).value_or(Url{}).text;
  return text.substr(0, text.find('?'));
}

}  // namespace

HttpClient::HttpClient(HttpOptions options) : options_(std::move(options)) {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK) throw Error(std::string("cannot start libcurl: ") + curl_easy_strerror(started));
  connections_ = std::shared_ptr<void>(curl_multi_init(), curl_multi_cleanup);
}

HttpResponse HttpClient::send(const HttpRequest& request, const Deadline& deadline) {
  return std::move(send_all({request}, deadline).front());
}

std::vector<HttpResponse> HttpClient::send_all(const std::vector<HttpRequest>& requests, const Deadline& deadline) {
  auto* connections = static_cast<CURLM*>(connections_.get());
  std::vector<HttpResponse> responses(requests.size());
  std::list<Pending> window;

  for (size_t next = 0; next < requests.size() || !window.empty();) {
    while (next < requests.size() && window.size() < kMostInFlight) window.push_back({.index = next++});
    deadline.check("waiting for " + loggable(requests[window.front().index].url));
    for (Pending& pending : window) {
      if (pending.transfer || Clock::now() < pending.not_before) continue;
      pending.transfer = std::make_unique<Transfer>(connections, options_, requests[pending.index]);
    }

    int count = 0;
    curl_multi_perform(connections, &count);
    bool progressed = false;
    while (const CURLMsg* message = curl_multi_info_read(connections, &count)) {
      const CURLcode code = message->data.result;
      const auto done = std::ranges::find_if(window, [&](const Pending& pending) {
        return pending.transfer && pending.transfer->is(message->easy_handle);
      });
      const HttpRequest& request = requests[done->index];
      const HttpResponse& response = responses[done->index] = done->transfer->finish(code);
      log_debug(request.method + " " + redact::with_urls_redacted(loggable(request.url), redact::Reader::kAnyone) +
                ": " + (response.status == 0 ? response.failure : std::to_string(response.status)));
      done->transfer.reset();
      const int most = response.headers.contains("retry-after") ? kMostInvitedAttempts : kMostAttempts;
      if (++done->attempts < most && worth_retrying(code, response)) {
        done->not_before = Clock::now() + retry_delay(done->attempts, response);
      } else {
        window.erase(done);
      }
      progressed = true;
    }
    if (!progressed) curl_multi_poll(connections, nullptr, 0, 20, nullptr);
  }
  return responses;
}

}  // namespace driftgate::net
