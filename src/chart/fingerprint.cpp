#include "base/encoding.hpp"
#include "chart/files.hpp"

namespace driftgate::chart {
namespace {

std::string short_hash(const std::string& text) { return sha256_hex(text).substr(0, 16); }

/// As `helm package` rewrites Chart.yaml: every scalar a string on one line, and nothing that is empty.
Json as_packaged(const Json& value) {
  if (!value.is_structured()) {
    return value.is_null() || value == false ? Json() : text_or_null(join(split_words(plain_text(value)), " "));
  }
  Json packaged;
  for (const auto& [key, child] : value.items()) {
    Json kept = as_packaged(child);
    if (kept.is_null()) continue;
    if (value.is_array()) {
      packaged.push_back(std::move(kept));
    } else {
      packaged[key] = std::move(kept);
    }
  }
  return packaged;
}

std::string hash_of_fields(const Json& metadata, Keys names) {
  Json fields = Json::object();
  for (const std::string_view name : names) fields[std::string(name)] = at(metadata, {name});
  return short_hash(to_text(fields));
}

bool is_test_hook_line(const std::string& line) {
  const Strings words = split_words(replace_all(replace_all(line, "\"", ""), "'", ""));
  return words.size() > 1 && words[0] == "helm.sh/hook:" &&
         is_one_of(words[1], {"test", "test-success", "test-failure"});
}

/// Whether a template may read the file with .Files, by a name that it spells out or takes from the values.
bool may_be_read(const std::string& path, const std::string& templates, const std::string& values) {
  if (!contains(templates, "Files")) return false;
  const std::string start = split(path, '/').front();
  const std::string name = "\"" + start + (start == path ? "\"" : "/");
  return contains(templates, name) || contains(values, name) ||
         contains_any(templates, {"Glob \"" + start, "Glob \"*", "Glob \"{"});
}

bool is_inert(const std::string& path, const std::string& text, const std::string& templates,
              const std::string& values) {
  const Strings parts = split(lowercase(path), '/');
  if (parts.front() == "templates") {
    if (path == "templates/NOTES.txt") return true;
    // Any other template in tests/ is installed like the rest.
    size_t kinds = 0;
    size_t test_hooks = 0;
    for (const std::string& line : split(text, '\n')) {
      if (line.starts_with("kind:")) ++kinds;
      if (is_test_hook_line(line)) ++test_hooks;
    }
    return test_hooks > 0 && test_hooks >= kinds && !contains(text, "define ");
  }
  const bool looks_inert = path.starts_with('.') ||
                           (parts.size() > 1 ? is_one_of(parts[0], {"docs", "doc", "tests", "test", "ci", "examples"})
                                             : parts[0].ends_with(".md") ||
                                                   is_one_of(split(parts[0], '.')[0],
                                                             {"readme", "license", "notice", "changelog", "owners"}));
  return looks_inert && !may_be_read(path, templates, values);
}

void add_content(const ChartFiles& files, const std::string& prefix, Content& content) {
  const std::string values = to_text(map_at(files.yaml("values.yaml"), {}));
  std::string templates;
  for (const auto& [path, text] : files.by_path) {
    if (path.starts_with("templates/")) templates += text;
  }
  for (const auto& [path, text] : files.by_path) {
    // A lock file has the time of its making, and the subcharts that it pins are compared themselves.
    if (path.starts_with("charts/") || is_one_of(path, {"Chart.yaml", "Chart.lock", "requirements.lock"})) continue;
    const bool inert = path == "values.yaml" || is_inert(path, text, templates, values);
    (inert ? content.inert : content.working)[prefix + path] = short_hash(text);
  }
  content.working[prefix + "values.yaml"] = short_hash(values);

  Json metadata = as_packaged(files.yaml("Chart.yaml"));
  if (!metadata.contains("apiVersion")) metadata["apiVersion"] = "v1";
  if (prefix.empty()) metadata.erase("version");
  content.working[prefix + "Chart.yaml"] =
      hash_of_fields(metadata, {"apiVersion", "name", "version", "appVersion", "kubeVersion", "type", "dependencies"});
  const bool reads_annotations = contains(templates, ".Chart.Annotations");
  if (reads_annotations) content.working[prefix + "Chart.yaml"] += hash_of_fields(metadata, {"annotations"});
  content.inert[prefix + "Chart.yaml"] = hash_of_fields(
      metadata, {"description", "home", "icon", "keywords", "sources", "maintainers", "annotations", "deprecated"});

  for (const auto& [name, subchart] : files.subcharts())
    add_content(subchart, prefix + "charts/" + name + "/", content);
}

}  // namespace

Content content_of(const ChartFiles& files) {
  Content content;
  add_content(files, "", content);
  return content;
}

Content recordable_content_of(ChartFiles files) {
  Json metadata = files.yaml("Chart.yaml");
  metadata.erase("dependencies");
  files.by_path["Chart.yaml"] = to_text(metadata);
  std::erase_if(files.by_path, [](const auto& file) {
    return file.first.starts_with("charts/") || is_one_of(file.first, {"values.yaml", "requirements.yaml"});
  });
  return content_of(files);
}

}  // namespace driftgate::chart
