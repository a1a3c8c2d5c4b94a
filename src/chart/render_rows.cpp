#include "chart/render_rows.hpp"

#include <set>

#include "base/yaml.hpp"

namespace driftgate::chart {
namespace {

using FindUse = std::function<std::string(const RenderInput&)>;

constexpr size_t kLargestChartFile = size_t{5} << 20U;

FindUse in_action(const std::function<bool(const TemplateAction&)>& test) {
  return [test](const RenderInput& input) {
    const auto found = std::ranges::find_if(input.actions, test);
    return found == input.actions.end() ? "" : found->path + " depends on that";
  };
}

FindUse calling(std::string_view function, std::string_view other = "") {
  return in_action([=](const TemplateAction& action) { return action.has_any({function, other}); });
}

/// An empty `name` stands for every file.
FindUse in_file(std::string_view name, bool (*test)(const ChartFiles&, const std::string&)) {
  return [=](const RenderInput& input) -> std::string {
    for (const auto& [path, text] : input.files.by_path) {
      const Strings parts = split(path, '/');
      const bool is_own = parts.size() == 1 || (parts.size() > 2 && parts[parts.size() - 3] == "charts");
      if ((name.empty() || (is_own && parts.back() == name)) && test(input.files, path))
        return path + " is such a file";
    }
    return "";
  };
}

/// Whether some bounds of a range name a pre-release, and others do not.
bool mixes_prereleases(const std::string& range) {
  return std::ranges::any_of(split(range, '|'), [](const std::string& alternative) {
    std::set<bool> kinds;
    for (const std::string& word : split_words(replace_all(alternative, ",", " "))) {
      if (word.find_first_of("0123456789") != std::string::npos) kinds.insert(contains(word, "-"));
    }
    return kinds.size() > 1;
  });
}

std::string range_in(const TemplateAction& action) {
  const size_t call = action.text.find("semverCompare");
  return call == std::string::npos ? "" : between(action.text.substr(call), "\"", "\"").value_or("");
}

bool prints_chart(const TemplateAction& action) {
  return action.has_any({".Chart", "$.Chart"}) && action.has_any({"toYaml", "toJson", "toPrettyJson", "toRawJson"});
}

bool has_later_document(const ChartFiles& files, const std::string& path) {
  if (!contains(files.by_path.at(path), "\n---")) return false;
  const std::vector<Json> documents = parse_yaml_stream(files.by_path.at(path), "the chart's " + path);
  return documents.size() > 1 &&
         std::any_of(documents.begin() + 1, documents.end(), [](const Json& document) { return !document.empty(); });
}

bool is_too_large(const ChartFiles& files, const std::string& path) {
  return files.by_path.at(path).size() > kLargestChartFile;
}

std::string use_of_kube_version(const RenderInput& input) {
  return mixes_prereleases(text_at(input.files.metadata(), {"kubeVersion"})) ? "kubeVersion is such a range" : "";
}

std::string use_of_api_version(const RenderInput& input) {
  return is_one_of(text_at(input.files.metadata(), {"apiVersion"}), {"", "v1", "v2"}) ? "" : "this is such a chart";
}

std::string use_of_numbers(const RenderInput& input) {
  for (const Json* values : {&input.defaults.all, &input.values}) {
    for (const helm::ValueKey& key : helm::leaf_keys(*values)) {
      if (helm::value_under(*values, key).is_number()) return helm::key_text(key) + " is a number";
    }
  }
  return "";
}

FindUse null_where(bool (*test)(const RenderInput&, const helm::ValueKey&)) {
  return [test](const RenderInput& input) -> std::string {
    const Json all = helm::overlaid(input.defaults.all, map_at(input.values, {}));
    for (const helm::ValueKey& key : helm::leaf_keys(all)) {
      if (helm::value_under(all, key).is_null() && test(input, key)) return helm::key_text(key) + " is such a null";
    }
    return "";
  };
}

bool nulls_default_of_subchart(const RenderInput& input, const helm::ValueKey& key) {
  return key.size() > 1 && helm::has_key(input.values, key) &&
         !helm::value_under(input.defaults.of_subcharts, key).is_null();
}

bool is_unmatched_null(const RenderInput& input, const helm::ValueKey& key) {
  return key.size() > 1 && !helm::has_key(input.defaults.all, key) &&
         helm::value_under(input.defaults.all, {key.begin(), key.end() - 1}).is_object() && input.shows_null_at(key);
}

bool is_null_over_null(const RenderInput& input, const helm::ValueKey& key) {
  return key.size() > 1 && helm::has_key(input.values, key) && helm::has_key(input.defaults.all, key) &&
         helm::value_under(input.defaults.all, key).is_null() && input.shows_null_at(key);
}

bool is_null_default(const RenderInput& input, const helm::ValueKey& key) {
  return !helm::has_key(input.values, key) && input.shows_null_at(key);
}

/// `test` is given each schema within `schema`, and whether the file names a draft older than 2019.
using SchemaTest = bool (*)(const Json&, bool);

bool is_in_schema(const Json& schema, SchemaTest test, bool is_old_draft) {
  const auto is_in = [&](const Json& inner) { return is_in_schema(inner, test, is_old_draft); };
  if (schema.is_array()) return std::any_of(schema.begin(), schema.end(), is_in);
  if (!schema.is_object()) return false;
  return test(schema, is_old_draft) || std::ranges::any_of(map_at(schema, {}), [&](const auto& entry) {
           const auto& [keyword, inner] = entry;
           if (is_one_of(keyword, {"default", "const", "enum", "examples"})) return false;
           const bool has_names = is_one_of(keyword, {"properties", "patternProperties", "definitions", "$defs"});
           return has_names ? std::any_of(inner.begin(), inner.end(), is_in) : is_in(inner);
         });
}

FindUse in_schemas(SchemaTest test) {
  return [test](const RenderInput& input) -> std::string {
    for (const auto& [prefix, schema] : input.schemas) {
      if (is_in_schema(schema, test, contains(text_at(schema, {"$schema"}), "draft-0")))
        return "the schema of " + (prefix.empty() ? "the chart" : helm::key_text(prefix)) + " depends on that";
    }
    return "";
  };
}

bool depends_on_draft(const Json& schema, bool is_old_draft) {
  if (is_old_draft) return false;
  return std::ranges::any_of(map_at(schema, {}), [&](const auto& entry) {
    const auto& [keyword, value] = entry;
    const bool constrains = is_one_of(keyword, {"type", "required", "properties", "enum", "pattern", "minimum",
                                                "maximum", "minLength", "additionalProperties"});
    return is_one_of(keyword, {"format", "prefixItems", "unevaluatedProperties", "unevaluatedItems", "minContains",
                               "maxContains", "dependentRequired", "dependentSchemas"}) ||
           (keyword == "items" && value.is_array()) || (keyword.starts_with("exclusiveM") && value.is_boolean()) ||
           (constrains && schema.contains("$ref"));
  });
}

}  // namespace

const std::vector<RenderRow>& render_rows() {
  static const std::vector<RenderRow> rows = {
      {helm::Trait::kSha512Function, calling("sha512sum")},
      {helm::Trait::kPrettyYamlFunction, calling("toYamlPretty", "fromToml")},
      {helm::Trait::kMustYamlFunction, calling("mustToYaml")},
      {helm::Trait::kMustTomlFunction, calling("mustToToml")},
      {helm::Trait::kElseWith, in_action([](const auto& action) { return action.text.starts_with("else with "); })},
      {helm::Trait::kChartIsMap, in_action(prints_chart)},
      {helm::Trait::kLoosePrereleases,
       in_action([](const auto& action) { return mixes_prereleases(range_in(action)); })},
      {helm::Trait::kLoosePrereleases, use_of_kube_version},
      {helm::Trait::kChecksChartApiVersion, use_of_api_version},
      {helm::Trait::kLimitsFileSize, in_file("", is_too_large)},
      {helm::Trait::kAllValuesDocuments, in_file("values.yaml", has_later_document)},
      {helm::Trait::kNumbersAsText, use_of_numbers, true},
      {helm::Trait::kNullReachesSubchart, null_where(nulls_default_of_subchart)},
      {helm::Trait::kDropsUnmatchedNull, null_where(is_unmatched_null)},
      {helm::Trait::kKeepsNullOverNull, null_where(is_null_over_null)},
      {helm::Trait::kDropsNullDefaults, null_where(is_null_default)},
      {helm::Trait::kNewSchemaDrafts, in_schemas(depends_on_draft)},
      {helm::Trait::kRefusesRemoteSchema,
       in_schemas([](const Json& schema, bool) { return text_at(schema, {"$ref"}).starts_with("http"); }), true},
      {helm::Trait::kIgnoresUrnSchema,
       in_schemas([](const Json& schema, bool) { return text_at(schema, {"$ref"}).starts_with("urn:"); })},
  };
  return rows;
}

std::string find_use_of_helm_version(const RenderInput& input, const std::vector<HelmSpan>& helms) {
  return in_action([&](const TemplateAction& action) {
    const auto reads =
        std::ranges::count_if(action.words, [](const auto& word) { return contains(word, ".HelmVersion"); });
    if (reads == 0) return false;
    // A single bound that both ends of a span meet, or both miss, is the same for all between them.
    const std::string bound = replace_all(range_in(action), " ", "");
    const auto range = VersionRange::parse(bound);
    if (reads > 1 || !range || bound.find_last_of("<>") != 0 || contains_any(bound, {"|", ","})) return true;
    std::set<bool> answers;
    for (const HelmSpan& helm : helms) answers.insert({range->admits(helm.oldest), range->admits(helm.newest)});
    return answers.size() > 1;
  })(input);
}

}  // namespace driftgate::chart
