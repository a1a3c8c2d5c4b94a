#pragma once

#include <cstdio>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/deadline.hpp"
#include "base/text.hpp"

namespace driftgate::net {

struct HttpOptions {
  std::string ca_pem;  ///< Replaces the system's authorities.
  std::string client_certificate_pem;
  std::string client_key_pem;
  std::string server_name;  ///< The name to ask for and verify, where it is not the URL's host.
  bool verify = true;
  std::optional<std::string> proxy;  ///< Empty for none. Unset, the environment decides, by Go's rules.
};

struct HttpRequest {
  std::string method = "GET";
  std::string url;
  Strings headers;
  std::string body;
  size_t largest_response = size_t{128} << 20U;
  std::FILE* spool = nullptr;  ///< Takes the body in place of the response; each attempt empties it first.
};

struct HttpResponse {
  long status = 0;  ///< Zero where no whole answer came; `failure` then says why.
  std::string failure;
  std::map<std::string, std::string> headers;  ///< By lower-case name.
  std::string body;

  bool ok() const { return status >= 200 && status < 300; }
};

/// Keeps its connections open between calls. For one thread at a time. Redirects are not followed.
class HttpClient {
 public:
  explicit HttpClient(HttpOptions options);

  /// Sends several at once, and retries passing faults (429, 5xx, a broken connection) a few times,
  /// so every request must be safe to repeat. Answers are in the order of the requests.
  /// Throws only at the deadline.
  std::vector<HttpResponse> send_all(const std::vector<HttpRequest>& requests, const Deadline& deadline);
  HttpResponse send(const HttpRequest& request, const Deadline& deadline);

 private:
  HttpOptions options_;
  std::shared_ptr<void> connections_;
};

}  // namespace driftgate::net
