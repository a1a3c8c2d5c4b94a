#include "chart/target.hpp"

#include "base/error.hpp"
#include "chart/repository.hpp"
#include "model/version.hpp"

namespace driftgate {
namespace {

TargetChart local_chart(const std::string& chart) {
  const std::filesystem::path path = std::filesystem::absolute(chart);
  if (!std::filesystem::exists(path)) {
    throw Error("there is no chart folder or archive at " + chart, "Correct the path, or pass --repo URL with a name.");
  }
  TargetChart target{.files = is_directory(path) ? read_chart_folder(path) : read_chart_archive(read_file(path), chart),
                     .path = path};
  target.version = plain_text(at(target.files.yaml("Chart.yaml"), {"version"}));
  return target;
}

const IndexEntry& newest_entry(const std::vector<IndexEntry>& entries, const TargetRequest& request) {
  const auto range = VersionRange::parse(request.wanted.empty() ? "*" : request.wanted);
  if (!range) throw Error("\"" + request.wanted + "\" is not a version or a range", "Try 1.2.3, ~1.2 or \">=1.2 <2\".");
  const IndexEntry* newest = nullptr;
  for (const IndexEntry& entry : entries) {
    if (entry.version == request.wanted) return entry;
    const auto version = parse_version(entry.version);
    if (version && range->admits(*version) && (newest == nullptr || version > parse_version(newest->version))) {
      newest = &entry;
    }
  }
  if (newest == nullptr) {
    throw Error("the repository has no " + (request.wanted.empty() ? "stable version" : "version " + request.wanted) +
                    " of " + request.chart,
                "Pass --to with a published version.");
  }
  return *newest;
}

}  // namespace

std::optional<TargetChart> choose_target(const TargetRequest& request, const Deadline& deadline) {
  if (request.repository.empty()) return local_chart(request.chart);

  Repository repository(request.repository, deadline);
  const std::vector<IndexEntry> entries = repository.versions_of(request.chart);
  const IndexEntry& entry = newest_entry(entries, request);
  const auto order = parse_version(entry.version) <=> parse_version(request.installed);
  if (request.wanted.empty() && (order < 0 || (order == 0 && !request.even_if_installed))) return std::nullopt;

  const std::string archive = repository.download(entry);
  TargetChart target{.version = entry.version,
                     .files = read_chart_archive(archive, request.chart + " " + entry.version),
                     .download = std::make_shared<TemporaryFolder>()};
  target.path = target.download->path() / "chart.tgz";
  write_file_atomically(target.path, archive);
  return target;
}

}  // namespace driftgate
