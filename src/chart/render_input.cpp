#include "chart/render_input.hpp"

namespace driftgate::chart {
namespace {

Strings words_of_action(std::string_view text) {
  std::string bare;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == 0 && (c == '"' || c == '`')) {
      quote = c;
    } else if (quote == '"' && c == '\\') {
      ++i;
    } else if (c == quote) {
      quote = 0;
    } else if (quote == 0) {
      bare += c == '|' || c == '(' || c == ')' ? ' ' : c;
    }
  }
  return split_words(bare);
}

void add_actions(const std::string& path, std::string_view text, std::vector<TemplateAction>& actions) {
  for (size_t start = text.find("{{"); start != std::string_view::npos; start = text.find("{{", start)) {
    start = std::min(text.find_first_not_of("{- \t\r\n", start), text.size());
    const bool is_comment = text.substr(start).starts_with("/*");
    const size_t end = std::min(text.find(is_comment ? "*/" : "}}", start), text.size());
    const std::string_view inside = text.substr(start, end - start);
    if (!is_comment) actions.push_back({path, std::string(inside), words_of_action(inside)});
    start = end;
  }
}

void add_actions_in_values(const Json& value, std::vector<TemplateAction>& actions) {
  if (value.is_string()) add_actions("a value", value.get_ref<const std::string&>(), actions);
  if (!value.is_structured()) return;
  for (const Json& inner : value) add_actions_in_values(inner, actions);
}

bool walks_a_map(const TemplateAction& action) {
  return action.has_any({"toYaml", "toYamlPretty", "mustToYaml", "toJson", "mustToJson", "toPrettyJson", "toRawJson",
                         "toToml", "range", "keys", "len", "include", "template"});
}

/// Whether the action takes the whole of the map with that path, such as ".Values.a".
bool names_map(const TemplateAction& action, const std::string& map) {
  return std::ranges::any_of(action.words, [&](const std::string& word) { return word.ends_with(map); });
}

bool shows_null_in(const std::vector<TemplateAction>& actions, const helm::ValueKey& key) {
  std::string map = ".Values";
  for (size_t depth = 0; depth < key.size(); map += "." + key[depth++]) {
    for (size_t i = 0; i < actions.size(); ++i) {
      const TemplateAction& action = actions[i];
      if (!names_map(action, map)) continue;
      const bool is_named = contains(action.text, "\"" + key.back() + "\"");
      if (action.has_any({"hasKey", "dig"}) && is_named) return true;
      // A helper that is given a map, as a rule, picks from it; one that renders it is given it as "value".
      const bool picks = action.has_any({"include", "template"}) && !contains_any(action.text, {"\"value", "toYaml"});
      if (walks_a_map(action) && !picks) return true;
      const bool passes_on = action.has_any({"with", ":=", "="}) && i + 1 < actions.size();
      if (passes_on && walks_a_map(actions[i + 1]) && !actions[i + 1].has_any({"include", "template"})) return true;
    }
  }
  return false;
}

bool schema_minds_null(const Json& schema, const helm::ValueKey& key) {
  const Json* parent = &schema;
  for (size_t i = 0; i + 1 < key.size(); ++i) parent = &at(*parent, {"properties", key[i]});
  const Json& own = at(*parent, {"properties", key.back()});
  const Json& rule = own.is_null() ? at(*parent, {"additionalProperties"}) : own;
  const Json& type = at(rule, {"type"});
  return rule == false || (!type.is_null() && !contains(to_text(type), "null")) ||
         is_listed(key.back(), strings_at(*parent, {"required"}));
}

/// The key as the chart under `prefix` has it; empty where it is not that chart's.
helm::ValueKey key_within(const helm::ValueKey& key, const helm::ValueKey& prefix) {
  if (key.size() <= prefix.size() || !std::equal(prefix.begin(), prefix.end(), key.begin())) return {};
  return {key.begin() + std::ssize(prefix), key.end()};
}

}  // namespace

bool TemplateAction::has_any(std::initializer_list<std::string_view> wanted) const {
  return std::ranges::any_of(words, [&](const std::string& word) { return is_one_of(word, wanted); });
}

RenderInput::RenderInput(const ChartFiles& chart, const Json& given)
    : files(chart), values(given), defaults(defaults_of(chart)) {
  for (const auto& [path, text] : chart.by_path) {
    const bool is_template = path.starts_with("templates/") || contains(path, "/templates/");
    const bool is_inert = path.ends_with(".md") || path.ends_with("values.yaml") || path.starts_with("crds/");
    if (is_template || !is_inert) add_actions(path, text, actions);
  }
  add_actions_in_values(helm::overlaid(defaults.all, map_at(given, {})), actions);
  for (ValuesReader& reader : values_readers_of(chart)) {
    if (reader.schema.is_object()) schemas.emplace_back(std::move(reader.prefix), std::move(reader.schema));
  }
}

bool RenderInput::shows_null_at(const helm::ValueKey& key) const {
  const auto in_subchart = [&](const helm::ValueKey& prefix) {
    return shows_null_in(actions, key_within(key, prefix));
  };
  const auto in_schema = [&](const auto& schema) {
    const helm::ValueKey own = key_within(key, schema.first);
    return !own.empty() && schema_minds_null(schema.second, own);
  };
  return shows_null_in(actions, key) || std::ranges::any_of(defaults.subcharts, in_subchart) ||
         std::ranges::any_of(schemas, in_schema);
}

}  // namespace driftgate::chart
