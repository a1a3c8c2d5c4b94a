#pragma once

#include <string>
#include <vector>

#include "base/http.hpp"
#include "base/url.hpp"

namespace driftgate {

/// One published version, as the index lists it.
struct IndexEntry {
  std::string version;
  std::string url;
  std::string digest;
};

/// A chart repository over HTTP or HTTPS. Credentials in its URL go to its own host only.
class Repository {
 public:
  Repository(const std::string& url, const Deadline& deadline);

  /// Throws where the index cannot be read or does not list the chart.
  std::vector<IndexEntry> versions_of(const std::string& chart);
  std::string download(const IndexEntry& entry);

 private:
  std::string fetch(const std::string& reference, size_t largest);

  Url url_;
  Deadline deadline_;
  HttpClient http_;
};

}  // namespace driftgate
