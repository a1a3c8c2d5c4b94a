#include "chart/files.hpp"

#include <archive.h>
#include <archive_entry.h>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/yaml.hpp"
#include "chart/folder.hpp"

namespace driftgate::chart {
namespace {

constexpr int kDeepestSubchart = 10;
constexpr std::string_view kSubchartFolder = "charts/";

/// Reads one chart with all its subcharts, which share one limit on size.
class ChartLoader {
 public:
  explicit ChartLoader(std::string name) : name_(std::move(name)) {}

  void add(ChartFiles& files, const std::string& path, std::string content) {
    if (content.size() > room_) throw unreadable("it unpacks to more than 100 MiB");
    room_ -= content.size();
    if (content.starts_with("\xEF\xBB\xBF")) content.erase(0, 3);
    files.by_path[path] = std::move(content);
  }

  ChartFiles unpack(std::string_view bytes) {
    std::string tar;
    try {
      tar = gunzip(bytes, kLargestUnpackedChart);
    } catch (const Error& error) {
      throw unreadable(error.cause());
    }
    // Archives within archives may hold little but padding, which takes as long to unpack as files do.
    unzipped_ += tar.size();
    if (unzipped_ > kLargestUnpackedChart) throw unreadable("it unpacks to more than 100 MiB");
    const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(), archive_read_free);
    archive_read_support_format_tar(reader.get());
    if (archive_read_open_memory(reader.get(), tar.data(), tar.size()) != ARCHIVE_OK) throw unreadable("it is not tar");
    ChartFiles files;
    archive_entry* entry = nullptr;
    for (int status = 0; (status = archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF;) {
      if (status < ARCHIVE_WARN || archive_entry_pathname(entry) == nullptr)
        throw unreadable("its tar data is damaged");
      if (archive_entry_filetype(entry) != AE_IFREG) continue;
      const auto size = static_cast<size_t>(archive_entry_size(entry));
      if (size > tar.size()) throw unreadable("a file in it is larger than the archive");
      std::string content(size, '\0');
      if (archive_read_data(reader.get(), content.data(), size) != static_cast<ssize_t>(size)) {
        throw unreadable("its tar data is cut off");
      }
      const std::string whole = replace_all(archive_entry_pathname(entry), "\\", "/");
      const std::string path = std::filesystem::path(whole.substr(whole.find('/') + 1)).lexically_normal();
      if (path.starts_with("..") || path.starts_with('/')) throw unreadable("it names a file outside the chart");
      add(files, path, std::move(content));
    }
    return files;
  }

  /// Puts each subchart where `helm package` does: unpacked, under its own name.
  ChartFiles with_subcharts_in_place(ChartFiles files, int depth = 0) {
    if (!files.yaml("Chart.yaml").is_object()) {
      throw Error(name_ + (depth == 0 ? "" : " has a subchart that") + " has no Chart.yaml, or an empty one",
                  "Give a Helm chart.");
    }
    if (depth > kDeepestSubchart) throw unreadable("its subcharts are nested more than 10 deep");
    std::map<std::string, ChartFiles> subcharts = files.subcharts();
    for (const auto& [path, content] : files.by_path) {
      const Strings parts = split(path, '/');
      if (parts.size() == 2 && path.starts_with(kSubchartFolder) && path.ends_with(".tgz") && !is_hidden(parts[1])) {
        subcharts[parts[1]] = unpack(content);
      }
    }
    std::erase_if(files.by_path, [](const auto& file) { return file.first.starts_with(kSubchartFolder); });
    for (auto& [found_as, subchart] : subcharts) {
      if (is_hidden(found_as)) continue;
      ChartFiles placed = with_subcharts_in_place(std::move(subchart), depth + 1);
      std::string folder = "charts/" + text_at(placed.yaml("Chart.yaml"), {"name"});
      if (files.by_path.contains(folder + "/Chart.yaml")) folder += "-" + placed.version();
      for (auto& [path, content] : placed.by_path) files.by_path[folder + "/" + path] = std::move(content);
    }
    return files;
  }

 private:
  static bool is_hidden(const std::string& name) { return name.starts_with('_') || name.starts_with('.'); }

  Error unreadable(const std::string& why) const {
    return Error(name_ + " is not a readable chart archive: " + why, "Package and publish it again.");
  }

  std::string name_;
  size_t room_ = kLargestUnpackedChart;
  size_t unzipped_ = 0;
};

}  // namespace

Json ChartFiles::yaml(const std::string& path) const {
  const auto file = by_path.find(path);
  if (file == by_path.end()) return nullptr;
  return parsed->get(path + sha256_hex(file->second), [&] {
    std::vector<Json> documents = parse_yaml_documents(file->second, "the chart's " + path);
    return documents.empty() ? Json() : std::move(documents.front());
  });
}

Json ChartFiles::metadata() const {
  Json fields = map_at(yaml("Chart.yaml"), {});
  if (Json listed = at(yaml("requirements.yaml"), {"dependencies"}); listed.is_array()) {
    fields["dependencies"] = std::move(listed);
  }
  return fields;
}

std::map<std::string, ChartFiles> ChartFiles::subcharts() const {
  std::map<std::string, ChartFiles> found;
  for (const auto& [path, content] : by_path) {
    const size_t end = path.find('/', kSubchartFolder.size());
    if (!path.starts_with(kSubchartFolder) || end == std::string::npos) continue;
    found.try_emplace(split(path, '/')[1], ChartFiles{.parsed = parsed}).first->second.by_path[path.substr(end + 1)] =
        content;
  }
  return found;
}

ChartFiles read_chart_archive(std::string_view bytes, const std::string& name) {
  ChartLoader loader(name);
  return loader.with_subcharts_in_place(loader.unpack(bytes));
}

ChartFiles read_chart_folder(const std::filesystem::path& folder, const Strings& left_out) {
  ChartLoader loader(folder.string());
  ChartFiles files;
  for (const std::string& path : list_chart_folder(folder, left_out + Strings{".git"}))
    loader.add(files, path, read_file(folder / path));
  return loader.with_subcharts_in_place(std::move(files));
}

std::map<std::string, std::string> crd_files(const ChartFiles& chart) {
  std::map<std::string, std::string> files;
  for (const auto& [path, content] : chart.by_path) {
    const Strings parts = split(path, '/');
    size_t top = 0;
    while (parts[top] == "charts" && top + 2 < parts.size()) top += 2;
    const bool is_manifest = is_one_of(std::filesystem::path(path).extension().string(), {".yaml", ".yml", ".json"});
    if (parts[top] == "crds" && is_manifest) files.emplace(path, content);
  }
  return files;
}

std::set<std::string> kinds_defined_by(const ChartFiles& chart) {
  std::set<std::string> kinds;
  for (const auto& [path, content] : crd_files(chart)) {
    for (const Json& crd : parse_yaml_documents(content, path))
      kinds.insert(text_at(crd, {"spec", "group"}) + "/" + text_at(crd, {"spec", "names", "kind"}));
  }
  return kinds;
}

ChartFiles read_recorded_chart(const Json& chart) {
  const auto decoded = [](const Json& text) { return base64_decode(text_at(text, {})).value_or(""); };
  ChartFiles files;
  for (const std::string_view part : {"templates", "files"}) {
    for (const Json& file : list_at(chart, {part}))
      files.by_path[text_at(file, {"name"})] = decoded(at(file, {"data"}));
  }
  if (!text_at(chart, {"schema"}).empty()) files.by_path["values.schema.json"] = decoded(at(chart, {"schema"}));
  Json metadata = at(chart, {"metadata"});
  // Helm rewrites the list as it renders: it drops those that are off, and renames those with an alias.
  metadata.erase("dependencies");
  files.by_path["Chart.yaml"] = to_text(metadata);
  return files;
}

}  // namespace driftgate::chart
