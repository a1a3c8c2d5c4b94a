#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/deadline.hpp"
#include "base/files.hpp"
#include "chart/files.hpp"

namespace driftgate {

struct TargetRequest {
  std::string repository;  ///< May carry credentials. Empty where `chart` is a path.
  std::string chart;
  std::string wanted;  ///< A version or a range; empty for the newest stable version.
  std::string installed;
  bool even_if_installed = false;  ///< The values change, so the installed version is a target too.
};

/// The chart that the next upgrade would install.
struct TargetChart {
  std::string version;
  ChartFiles files;
  std::string path;  ///< For helm.
  std::shared_ptr<TemporaryFolder> download;
};

/// Nothing where the repository has no newer version.
std::optional<TargetChart> choose_target(const TargetRequest& request, const Deadline& deadline);

}  // namespace driftgate
