#include "reconcile/receiver.hpp"

#include "base/encoding.hpp"
#include "net/url.hpp"
#include "redact/urls.hpp"

namespace driftgate::reconcile {
namespace {

/// A receiver that hangs must leave time for the next one.
constexpr std::chrono::milliseconds kLongestDelivery{5000};

}  // namespace

Receiver::Receiver(const std::string& name, std::string url, const std::string& source, net::SilentServers& silent)
    : url_(std::move(url)), silent_(silent) {
  const auto parsed = net::parse_url(url_);
  if (!parsed || !is_one_of(parsed->scheme, {"http", "https"}) || split_words(url_).size() != 1) {
    throw Error(source + " does not hold one http:// or https:// URL", "Correct it. Nothing is sent until then.");
  }
  name_ = name + " at " + redact::public_host(parsed->host);
}

void Receiver::post_json(const std::string& body, const Deadline& deadline) const {
  send("POST", url_, "application/json", body, deadline);
}

void Receiver::put_metrics(const std::string& namespace_name, const std::string& release, const std::string& metrics,
                           const Deadline& deadline) const {
  const std::string group =
      "metrics/job/driftgate/namespace/" + url_encode(namespace_name) + "/release/" + url_encode(release);
  send("PUT", url_ + (url_.ends_with('/') ? "" : "/") + group, "text/plain; version=0.0.4", metrics, deadline);
}

void Receiver::send(const std::string& method, const std::string& url, const std::string& type, const std::string& body,
                    const Deadline& deadline) const {
  net::HttpResponse response;
  silent_.ask(url_, name_, [&] {
    try {
      response = net::HttpClient({}).send({method, url, {"Content-Type: " + type}, body, size_t{1} << 20U},
                                          Deadline(std::min(deadline.left(), kLongestDelivery)));
    } catch (const Error&) {
      // Its text names the URL.
      throw Error(name_ + " did not answer in time", "", Error::Kind::kSilence);
    }
    if (response.status == 0) throw Error("cannot reach " + name_ + ": " + response.failure, "", Error::Kind::kSilence);
  });
  if (!response.ok()) throw Error(name_ + " answered " + std::to_string(response.status));
}

}  // namespace driftgate::reconcile
