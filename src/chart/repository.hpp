#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "chart/access.hpp"
#include "chart/files.hpp"
#include "chart/index.hpp"
#include "model/content.hpp"
#include "net/url.hpp"

namespace driftgate {

/// Where the versions of one chart are published.
struct ChartSource {
  std::string repository;  ///< A URL without credentials; empty where `chart` is an oci:// reference.
  std::string chart;
  Access access;
  std::string helm;          ///< The program that reaches registries; empty for the one on PATH.
  std::string helm_version;  ///< Of the Helm whose choice of version is to be matched.
};

/// Makes the repository oci://host/path and the chart NAME into the chart oci://host/path/NAME.
void fold_registry_into_chart(std::string& repository, std::string& chart);

/// One archive of a repository.
struct Published {
  IndexEntry entry;
  std::string archive;
  ChartFiles files;
  Content content;

  bool matches_digest() const;
};

/// A chart repository or an OCI registry. It fetches the index and each archive at most once, and sends
/// credentials to its own host only.
class Repository {
 public:
  Repository(ChartSource source, const Deadline& deadline);

  /// As best_entries. Empty where nothing matches; throws where the repository cannot be read.
  std::vector<IndexEntry> best(const std::string& wanted);
  /// False only where an index was read, and does not have the chart.
  bool lists_chart() const { return !index_ || !index_->empty(); }
  const Published& fetch(const IndexEntry& entry);

 private:
  std::vector<IndexEntry> best_in_registry(const std::string& wanted);
  std::string pull(const std::string& reference, const std::string& version);
  std::string get(const std::string& reference, size_t largest, std::FILE* spool = nullptr);
  const Published& keep(const IndexEntry& entry, std::string archive);

  ChartSource source_;
  std::optional<Url> url_;  ///< Unset for a registry.
  Deadline deadline_;
  HttpClient http_;
  std::optional<std::vector<IndexEntry>> index_;
  std::map<std::string, Published> fetched_;
};

}  // namespace driftgate
