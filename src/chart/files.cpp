#include "chart/files.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <memory>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/yaml.hpp"

namespace driftgate {
namespace {

constexpr size_t kLargestUnpackedChart = size_t{100} << 20U;  // Helm's own limit.

ChartFiles require_chart(ChartFiles files, const std::string& name) {
  if (!files.by_path.contains("Chart.yaml")) throw Error(name + " has no Chart.yaml", "Give a Helm chart.");
  return files;
}

}  // namespace

Json ChartFiles::yaml(const std::string& path) const {
  const auto file = by_path.find(path);
  if (file == by_path.end()) return nullptr;
  const std::vector<Json> documents = parse_yaml_documents(file->second, "the chart's " + path);
  return documents.empty() ? Json() : documents.front();
}

std::string ChartFiles::fingerprint() const {
  std::string listing;
  for (const auto& [path, content] : by_path) listing += sha256_hex(content) + " " + path + "\n";
  return sha256_hex(listing);
}

ChartFiles read_chart_archive(std::string_view bytes, const std::string& name) {
  const auto unreadable = [&](const std::string& why) {
    return Error(name + " is not a readable chart archive: " + why, "Package and publish it again.");
  };
  std::string tar;
  try {
    tar = gunzip(bytes, kLargestUnpackedChart);
  } catch (const Error& error) {
    throw unreadable(error.cause());
  }

  const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(), archive_read_free);
  archive_read_support_format_tar(reader.get());
  if (archive_read_open_memory(reader.get(), tar.data(), tar.size()) != ARCHIVE_OK) throw unreadable("it is not tar");
  ChartFiles files;
  archive_entry* entry = nullptr;
  for (int status = 0; (status = archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF;) {
    if (status < ARCHIVE_WARN || archive_entry_pathname(entry) == nullptr) throw unreadable("its tar data is damaged");
    if (archive_entry_filetype(entry) != AE_IFREG) continue;
    const auto size = static_cast<size_t>(archive_entry_size(entry));
    if (size > tar.size()) throw unreadable("a file in it is larger than the archive");
    std::string content(size, '\0');
    if (archive_read_data(reader.get(), content.data(), size) != static_cast<ssize_t>(size)) {
      throw unreadable("its tar data is cut off");
    }
    const std::string path = archive_entry_pathname(entry);
    files.by_path[path.substr(path.find('/') + 1)] = std::move(content);
  }
  return require_chart(std::move(files), name);
}

ChartFiles read_chart_folder(const std::filesystem::path& folder) {
  namespace fs = std::filesystem;
  ChartFiles files;
  if (!fs::exists(folder / "Chart.yaml")) return require_chart(files, folder.string());
  for (const auto& entry : fs::recursive_directory_iterator(folder, fs::directory_options::follow_directory_symlink)) {
    if (entry.is_regular_file()) files.by_path[entry.path().lexically_relative(folder)] = read_file(entry.path());
  }
  return files;
}

}  // namespace driftgate
