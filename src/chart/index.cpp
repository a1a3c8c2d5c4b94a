#include "chart/index.hpp"

#include <yaml.h>

#include <memory>

#include "base/error.hpp"
#include "chart/index_builder.hpp"
#include "helm/traits.hpp"

namespace driftgate::chart {
namespace {

constexpr size_t kEventsPerDeadlineCheck = 65536;

std::string_view yaml_text(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

void take_yaml_event(const yaml_event_t& event, IndexBuilder& builder) {
  switch (event.type) {
    case YAML_SCALAR_EVENT:
      return builder.scalar(yaml_text(event.data.scalar.value), event.data.scalar.plain_implicit != 0,
                            yaml_text(event.data.scalar.anchor));
    case YAML_MAPPING_START_EVENT:
      return builder.open(true, yaml_text(event.data.mapping_start.anchor));
    case YAML_SEQUENCE_START_EVENT:
      return builder.open(false, yaml_text(event.data.sequence_start.anchor));
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
      return builder.close();
    case YAML_ALIAS_EVENT:
      return builder.alias(std::string(yaml_text(event.data.alias.anchor)));
    default:
      return;
  }
}

/// Like Helm, it reads the first document alone.
Json stream_yaml_index(std::FILE* file, const std::string& chart, const Deadline& deadline) {
  yaml_parser_t parser;
  yaml_parser_initialize(&parser);
  const std::unique_ptr<yaml_parser_t, decltype(&yaml_parser_delete)> end_parser(&parser, yaml_parser_delete);
  yaml_parser_set_input_file(&parser, file);
  IndexBuilder builder(chart);
  for (size_t events = 1;; ++events) {
    if (events % kEventsPerDeadlineCheck == 0) deadline.check("reading the index");
    yaml_event_t event;
    if (yaml_parser_parse(&parser, &event) == 0) {
      const size_t line = (parser.error == YAML_READER_ERROR ? parser.mark.line : parser.problem_mark.line) + 1;
      throw Error("line " + std::to_string(line) + ": " + (parser.problem == nullptr ? "bad YAML" : parser.problem));
    }
    const std::unique_ptr<yaml_event_t, decltype(&yaml_event_delete)> end_event(&event, yaml_event_delete);
    if (event.type == YAML_DOCUMENT_END_EVENT || event.type == YAML_STREAM_END_EVENT) return builder.take();
    take_yaml_event(event, builder);
  }
}

/// JSON has escapes and white space that YAML refuses, and `helm repo index --json` writes it.
class JsonIndexEvents : public nlohmann::json_sax<Json> {
 public:
  explicit JsonIndexEvents(IndexBuilder& builder) : builder_(builder) {}

  bool null() override { return scalar("null", true); }
  bool boolean(bool value) override { return scalar(value ? "true" : "false", true); }
  bool number_integer(number_integer_t value) override { return scalar(std::to_string(value), true); }
  bool number_unsigned(number_unsigned_t value) override { return scalar(std::to_string(value), true); }
  bool number_float(number_float_t /*value*/, const string_t& text) override { return scalar(text, true); }
  bool string(string_t& text) override { return scalar(text, false); }
  bool key(string_t& text) override { return scalar(text, false); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(size_t /*size*/) override { return open(true); }
  bool start_array(size_t /*size*/) override { return open(false); }
  bool end_object() override { return end_array(); }
  bool end_array() override {
    builder_.close();
    return true;
  }
  bool parse_error(size_t /*at*/, const std::string& /*token*/, const Json::exception& /*error*/) override {
    return false;
  }

 private:
  bool scalar(std::string_view text, bool plain) {
    builder_.scalar(text, plain);
    return true;
  }
  bool open(bool is_map) {
    builder_.open(is_map);
    return true;
  }

  IndexBuilder& builder_;
};

Json stream_index(std::FILE* file, const std::string& chart, const Deadline& deadline) {
  const auto from_the_start = [&] {
    if (std::fseek(file, 0, SEEK_SET) != 0) throw Error("the temporary folder has no room for it");
    return file;
  };
  IndexBuilder builder(chart);
  JsonIndexEvents events(builder);
  if (Json::sax_parse(from_the_start(), &events)) return builder.take();
  return stream_yaml_index(from_the_start(), chart, deadline);
}

}  // namespace

ChartIndex read_index(std::FILE* file, const std::string& chart, const std::string& name, const Deadline& deadline) {
  Json index;
  try {
    index = stream_index(file, chart, deadline);
    if (index_field(index, "apiversion").is_null()) throw Error("it has no apiVersion");
  } catch (const Error& error) {
    if (!error.cure().empty()) throw;
    throw Error(name + " is not a readable chart index: " + error.cause(),
                "Check the repository's URL; `helm repo index` writes a new index.");
  }
  std::vector<IndexEntry> entries;
  for (const Json& entry : list_at(index_field(index, "entries"), {chart})) {
    if (!is_valid_entry(entry)) continue;
    const Strings urls = strings_at(index_field(entry, "urls"), {});
    const std::string digest = lowercase(text_at(index_field(entry, "digest"), {}));
    entries.push_back({plain_text(index_field(entry, "version")), urls.empty() ? "" : urls.front(),
                       digest.substr(digest.find(':') + 1)});
  }
  Strings others;
  for (const auto& [other, versions] : map_at(index_field(index, "entries"), {})) {
    if (other != chart) others.push_back(other);
  }
  return {std::move(entries), std::move(others)};
}

std::vector<IndexEntry> best_entries(const std::vector<IndexEntry>& entries, const std::string& wanted,
                                     const HelmSpan& helm) {
  const auto range = VersionRange::parse(wanted.empty() ? "*" : wanted);
  if (!range) throw Error("\"" + wanted + "\" is not a version or a range", "Try 1.2.3, ~1.2 or \">=1.2 <2\".");
  const bool is_listed_exactly = std::ranges::count(entries, wanted, &IndexEntry::version) > 0;
  const auto pick = [&](bool loosely) {
    std::vector<IndexEntry> best;
    std::optional<Version> newest;
    for (const IndexEntry& entry : entries) {
      const auto version = parse_version(entry.version);
      const bool fits = is_listed_exactly ? entry.version == wanted : version && range->admits(*version, loosely);
      if (!fits || version < newest) continue;
      if (version > newest) best.clear();
      newest = version;
      if (std::ranges::count(best, entry) == 0) best.push_back(entry);
    }
    return best;
  };
  const std::vector<IndexEntry> strict = pick(false);
  // A range without a pre-release admits none either way.
  const std::vector<IndexEntry> loose = contains(wanted, "-") ? pick(true) : strict;
  return loose != strict && helm::has_trait(helm, helm::Trait::kLoosePrereleases) ? loose : strict;
}

}  // namespace driftgate::chart
