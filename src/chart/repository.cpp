#include "chart/repository.hpp"

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/memo.hpp"
#include "chart/fingerprint.hpp"
#include "chart/registry.hpp"
#include "helm/program.hpp"
#include "model/version.hpp"
#include "net/breaker.hpp"

namespace driftgate {
namespace {

constexpr size_t kLargestIndex = size_t{256} << 20U;
constexpr int kMostRedirects = 10;

std::string without_query(const std::string& url) { return url.substr(0, url.find('?')); }

Url repository_url(const std::string& text) {
  const std::string path = without_query(text);
  const auto url = parse_url(path + (path.ends_with('/') ? "" : "/") + text.substr(path.size()));
  if (!url || !is_one_of(url->scheme, {"http", "https"})) {
    throw Error("the chart repository is not an http://, https:// or oci:// URL",
                "Correct --repo or the upgrader's REPO_URL.");
  }
  return *url;
}

// The releases of a fleet share downloads, for a few seconds only: a resume must go by what is published now.
constexpr std::chrono::seconds kSharedFor{5};

/// What one login fetched is not for another.
std::string sharing_key(const ChartSource& source, const std::string& what) {
  const Access& access = source.access;
  return sha256_hex(join({source.repository, what, access.username, access.password, access.tls.ca_pem,
                          access.tls.client_key_pem, access.tls.verify ? "verified" : ""},
                         "\n"));
}

/// By repository and login, since one host may serve some well and others not.
Breaker& silent_repositories() {
  static Breaker breaker;
  return breaker;
}

Error fetch_error(const Url& url, const std::string& why) {
  return Error("cannot fetch " + without_query(url.text) + ": " + why,
               "Check the repository's URL, the network and any proxy. For a private one, give its credentials "
               "with --username and --password-file, and its CA with --ca-file.");
}

/// Has no name, so nothing is left of it however the program ends.
std::shared_ptr<std::FILE> temporary_file() {
  const TemporaryFolder folder;
  std::FILE* file = std::fopen((folder.path() / "index").c_str(), "w+e");
  if (file == nullptr)
    throw Error("cannot make a temporary file: " + last_system_error(), "Set TMPDIR to a writable folder.");
  return {file, std::fclose};
}

/// One download serves every chart of the repository.
struct SharedIndex {
  std::shared_ptr<std::FILE> file = temporary_file();
  std::mutex reading;
};

std::optional<Pulled> pull_shared(const ChartSource& source, const std::string& reference, const std::string& wanted,
                                  const Access& access, const Deadline& deadline) {
  static Memo<std::optional<Pulled>> pulls(4, kSharedFor);
  return pulls.get(sharing_key(source, join({reference, wanted, source.helm, access.username}, " ")), [&] {
    std::optional<Pulled> pulled;
    std::optional<Error> refusal;
    silent_repositories().ask(sharing_key(source, reference.substr(0, reference.rfind('/'))), [&] {
      try {
        pulled = pull_chart(find_helm(source.helm, 0), reference, wanted, access, deadline);
      } catch (const Error& error) {
        if (contains_any(error.cause(), {"timed out", "timeout", "dial tcp"})) throw;
        refusal = error;
      }
    });
    if (refusal) throw Error(*refusal);
    return pulled;
  });
}

std::string cache_key(const IndexEntry& entry) { return entry.version + " " + entry.url + " " + entry.digest; }

}  // namespace

void fold_registry_into_chart(std::string& repository, std::string& chart) {
  if (!repository.starts_with("oci://")) return;
  chart = repository.substr(0, repository.find_last_not_of('/') + 1) + "/" + chart;
  repository.clear();
}

bool Published::matches_digest() const { return entry.digest.empty() || entry.digest == sha256_hex(archive); }

Repository::Repository(ChartSource source, const Deadline& deadline)
    : source_(std::move(source)), deadline_(deadline), http_(source_.access.tls) {
  if (!source_.repository.empty()) url_ = repository_url(source_.repository);
}

std::string Repository::get(const std::string& reference, size_t largest, std::FILE* spool) {
  // Helm carries the repository's query, which may be a signature, over to relative references.
  const std::string query = url_->text.substr(without_query(url_->text).size());
  const bool takes_query = !query.empty() && !contains(reference, "//");
  auto url = resolve_url(url_->text, takes_query ? without_query(reference) + query : reference);
  const Access& access = source_.access;
  for (int redirects = 0; url && redirects <= kMostRedirects; ++redirects) {
    HttpRequest request{.url = url->text, .largest_response = largest, .spool = spool};
    if (!access.username.empty() && url->same_origin(*url_)) {
      request.headers.push_back("Authorization: Basic " + base64_encode(access.username + ":" + access.password));
    }
    HttpResponse response;
    silent_repositories().ask(sharing_key(source_, url->host + ":" + url->port), [&] {
      response = http_.send(request, deadline_);
      if (response.status == 0) throw fetch_error(*url, response.failure);
    });
    if (response.ok()) return std::move(response.body);
    if (response.status / 100 != 3) throw fetch_error(*url, "HTTP status " + std::to_string(response.status));
    url = resolve_url(url->text, response.headers["location"]);
  }
  throw Error("the repository " + without_query(url_->text) + " leads to a malformed URL or a loop of redirects",
              "Check its index.");
}

std::vector<IndexEntry> Repository::best(const std::string& wanted) {
  if (!url_) return best_in_registry(wanted);
  static Memo<std::shared_ptr<SharedIndex>> downloads(4, kSharedFor);
  static Memo<std::vector<IndexEntry>> indexes(8, kSharedFor);
  const auto download = [&] {
    auto index = std::make_shared<SharedIndex>();
    get("index.yaml", kLargestIndex, index->file.get());
    return index;
  };
  const auto read = [&] {
    const std::shared_ptr<SharedIndex> index = downloads.get(sharing_key(source_, "index.yaml"), download);
    const std::scoped_lock lock(index->reading);
    return read_index(index->file.get(), source_.chart, without_query(url_->text) + "index.yaml", deadline_);
  };
  if (!index_) index_ = indexes.get(sharing_key(source_, source_.chart), read);
  return best_entries(*index_, wanted, source_.helm_version);
}

std::vector<IndexEntry> Repository::best_in_registry(const std::string& wanted) {
  best_entries({}, wanted, "");  // Refuses a malformed range in the same words.
  for (const auto& [key, published] : fetched_) {
    if (published.entry.version == wanted) return {published.entry};
  }
  // A reference that names its tag is the target; other versions are beside it.
  const std::string reference = wanted.empty() ? source_.chart : untagged(source_.chart);
  auto pulled = pull_shared(source_, reference, wanted, source_.access, deadline_);
  if (!pulled) return {};
  if (!parse_version(pulled->version)) pulled->version = read_chart_archive(pulled->archive, reference).version();
  return {keep({pulled->version, untagged(reference)}, std::move(pulled->archive)).entry};
}

std::string Repository::pull(const std::string& reference, const std::string& version) {
  Access access = source_.access;
  const auto registry = parse_url(url_->scheme + reference.substr(reference.find(':')));
  if (!registry || !registry->same_origin(*url_)) access.username = access.password = "";
  auto pulled = pull_shared(source_, reference, version, access, deadline_);
  if (!pulled) throw Error("the index lists " + reference + ", which the registry does not have", "Publish it again.");
  return std::move(pulled->archive);
}

const Published& Repository::keep(const IndexEntry& entry, std::string archive) {
  ChartFiles files = read_chart_archive(archive, source_.chart + " " + entry.version);
  Content content = content_of(files);
  return fetched_[cache_key(entry)] = {entry, std::move(archive), std::move(files), std::move(content)};
}

const Published& Repository::fetch(const IndexEntry& entry) {
  if (const auto known = fetched_.find(cache_key(entry)); known != fetched_.end()) return known->second;
  if (entry.url.empty()) {
    throw Error("the index gives no URL for " + source_.chart + " " + entry.version, "Publish it again.");
  }
  static Memo<std::string> archives(4, kSharedFor);
  return keep(entry, archives.get(sharing_key(source_, cache_key(entry)), [&] {
    return entry.url.starts_with("oci://") ? pull(entry.url, entry.version) : get(entry.url, kLargestArchive);
  }));
}

}  // namespace driftgate
