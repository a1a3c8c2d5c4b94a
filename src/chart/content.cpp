#include "chart/content.hpp"

#include <set>

#include "base/encoding.hpp"

namespace driftgate::chart {
namespace {

using FileHashes = std::map<std::string, std::string>;

Strings differing_files(const FileHashes& a, const FileHashes& b) {
  std::set<std::string> paths;
  for (const FileHashes* side : {&a, &b}) {
    for (const auto& [path, hash] : *side) {
      if (!a.contains(path) || !b.contains(path) || a.at(path) != b.at(path)) paths.insert(path);
    }
  }
  return {paths.begin(), paths.end()};
}

}  // namespace

std::string Content::fingerprint() const {
  std::string listing;
  for (const FileHashes* files : {&working, &inert}) {
    for (const auto& [path, hash] : *files) listing += hash + " " + path + "\n";
  }
  return sha256_hex(listing);
}

std::string ContentChange::text() const {
  Strings paths = working;
  append(paths, inert);
  return join_some(paths, 8);
}

ContentChange compare_content(const Content& a, const Content& b) {
  ContentChange change{differing_files(a.working, b.working), differing_files(a.inert, b.inert)};
  // Chart.yaml and values.yaml have a part of each kind.
  std::erase_if(change.inert, [&](const std::string& path) { return is_listed(path, change.working); });
  return change;
}

Content without_files(Content content, std::string_view prefix) {
  for (FileHashes* files : {&content.working, &content.inert}) {
    std::erase_if(*files, [&](const auto& file) { return file.first.starts_with(prefix); });
  }
  return content;
}

}  // namespace driftgate::chart
