#include "chart/repository.hpp"

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/yaml.hpp"

namespace driftgate {
namespace {

constexpr size_t kLargestIndex = size_t{256} << 20U;
constexpr size_t kLargestArchive = size_t{32} << 20U;
constexpr int kMostRedirects = 10;

Url repository_url(const std::string& text) {
  const auto url = parse_url(text.ends_with('/') ? text : text + "/");
  if (!url || !is_one_of(url->scheme, {"http", "https"})) {
    throw Error("the chart repository is not an http:// or https:// URL", "Correct --repo or the upgrader's REPO_URL.");
  }
  return *url;
}

}  // namespace

Repository::Repository(const std::string& url, const Deadline& deadline)
    : url_(repository_url(url)), deadline_(deadline), http_({}) {}

std::string Repository::fetch(const std::string& reference, size_t largest) {
  auto url = resolve_url(url_.text, reference);
  for (int redirects = 0; url && redirects <= kMostRedirects; ++redirects) {
    HttpRequest request{.url = url->text, .largest_response = largest};
    if (!url_.user.empty() && url->same_origin(url_)) {
      request.headers.push_back("Authorization: Basic " + base64_encode(url_.user + ":" + url_.password));
    }
    HttpResponse response = http_.send(request, deadline_);
    if (response.ok()) return std::move(response.body);
    if (response.status / 100 != 3) {
      throw Error("cannot fetch " + url->text.substr(0, url->text.find('?')) + ": " +
                      (response.status == 0 ? response.failure : "HTTP status " + std::to_string(response.status)),
                  "Check the repository's URL, its credentials, the network and any proxy.");
    }
    url = resolve_url(url->text, response.headers["location"]);
  }
  throw Error("the repository " + url_.text + " leads to a malformed URL or a loop of redirects", "Check its index.");
}

std::vector<IndexEntry> Repository::versions_of(const std::string& chart) {
  const Json index = parse_yaml(fetch("index.yaml", kLargestIndex), url_.text + "index.yaml");
  std::vector<IndexEntry> entries;
  for (const Json& entry : list_at(index, {"entries", chart})) {
    const Strings urls = strings_at(entry, {"urls"});
    if (!urls.empty())
      entries.push_back({plain_text(at(entry, {"version"})), urls.front(), text_at(entry, {"digest"})});
  }
  if (entries.empty()) {
    throw Error("the index of " + url_.text + " lists no chart named " + chart, "Check --chart and --repo.");
  }
  return entries;
}

std::string Repository::download(const IndexEntry& entry) { return fetch(entry.url, kLargestArchive); }

}  // namespace driftgate
