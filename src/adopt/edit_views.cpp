#include "adopt/edit_views.hpp"

#include <algorithm>

#include "adopt/edits.hpp"
#include "base/error.hpp"
#include "base/lists.hpp"
#include "base/yaml.hpp"
#include "merge/stored_form.hpp"

namespace driftgate::adopt {
namespace {

Strings field_names(const merge::Path& path) {
  Strings names;
  for (const merge::Step& step : path) {
    if (!step.is_element()) names.push_back(step.field);
  }
  return names;
}

/// Nobody would write down what the server fills in.
Json without_defaults(Json value, const merge::Schema& schema) {
  if (value.is_array())
    return mapped(value, [&](const Json& item) { return without_defaults(item, schema.element()); });
  if (!value.is_object()) return value;
  const Json defaults = merge::likely_stored(Json::object(), nullptr, nullptr, schema);
  Json kept = Json::object();
  for (const auto& [name, field] : map_at(value, {})) {
    if (field != at(defaults, {name})) kept[name] = without_defaults(field, schema.field(name));
  }
  return kept;
}

/// Null unless the text is a map in YAML or JSON.
Json document_in(const Json& text) {
  try {
    const Json document = parse_yaml(text_at(text, {}), "");
    return document.is_object() ? document : Json();
  } catch (const Error&) {
    return nullptr;
  }
}

class Viewer {
 public:
  std::vector<EditView> views;

  void look_at(const merge::Path& outer, const Json& from, const Json& to, const merge::Schema& schema) {
    // Taken apart by its keys, a list would not show that one element takes the place of another.
    for (const merge::Difference& part :
         merge::differences(from, to, from.is_array() ? merge::Schema() : merge::schema_at(schema, outer))) {
      const merge::Path path = outer + part.path;
      const Json brief = without_defaults(part.to, merge::schema_at(schema, path));
      look_at_difference(
          path, brief == part.to ? part.from : without_defaults(part.from, merge::schema_at(schema, path)), brief, 0);
      if (brief != part.to) look_at_difference(path, part.from, part.to, 1);
    }
  }

 private:
  void look_at_difference(const merge::Path& path, const Json& from, const Json& to, double doubt) {
    const Strings names = field_names(path);
    if (!path.empty() && path.back().is_element()) return look_at_hunk(names, {}, run_of(from), run_of(to), doubt);
    look_at_value(names, from, to, doubt);
    // A field of a named element: the name may be a key, or a later element of that name may outrank this one.
    const auto element = std::find_if(path.rbegin(), path.rend(), std::mem_fn(&merge::Step::is_element));
    if (element == path.rend() || !element->key.contains("name")) return;
    const Strings list = field_names({path.begin(), element.base()});
    const Strings rest = field_names({element.base(), path.end()});
    const Strings named = list + Strings{plain_text(element->key["name"])};
    if (rest != Strings{"value"}) return look_at_value(named + rest, from, to, doubt + 1);
    look_at_value(named, from, to, doubt);
    if (!to.is_null())
      views.push_back(
          {EditView::Kind::kElements, list, Json::array(), run_of({{"name", named.back()}, {"value", to}}), {}, 5});
  }

  static Json::array_t run_of(const Json& element) {
    return element.is_null() ? Json::array_t() : Json::array_t(1, element);
  }

  void look_at_value(const Strings& names, const Json& from, const Json& to, double doubt) {
    const bool is_list = from.is_array() || to.is_array();
    const bool is_text = is_text_of_lines(from) || is_text_of_lines(to);
    // To replace all of it would hide what later versions of the chart put there.
    views.push_back(
        {EditView::Kind::kValue, names, from, to, {}, doubt + ((is_list || is_text) && !from.empty() ? 4 : 0)});
    if (!names.empty() && names.back() == "image" && from.is_string() && to.is_string())
      look_at_image(names, parse_image(plain_text(from)), parse_image(plain_text(to)), doubt);
    if (from.is_null() && to.is_object()) {
      for (const auto& [name, field] : map_at(to, {})) look_at_value(names + Strings{name}, nullptr, field, doubt + 2);
    }
    if (is_text) look_at_text(names, from, to, doubt);
    const Json::array_t before = list_at(from, {});
    for (const Hunk& hunk : is_list ? hunks_between(from, to) : std::vector<Hunk>())
      look_at_hunk(names, {before.begin(), before.begin() + static_cast<ptrdiff_t>(hunk.start)}, hunk.gone, hunk.come,
                   doubt);
  }

  void look_at_image(const Strings& names, const Image& from, const Image& to, double doubt) {
    const auto add = [&](const std::string& part, const std::string& before, const std::string& after) {
      if (before != after)
        views.push_back({EditView::Kind::kValue, names + Strings{part}, before, after, {}, doubt - 1});
    };
    add("registry", from.registry, to.registry);
    add("repository", from.repository(), to.repository());
    add("repository", from.path, to.path);
    add("tag", from.tag, to.tag);
    add("digest", from.digest, to.digest);
    if (to.digest.empty()) return;
    add("sha", from.digest, to.digest.substr(to.digest.find(':') + 1));
    add("tag", from.tag, to.tag + "@" + to.digest);
  }

  void look_inside(const Strings& names, const Json& from, const Json& to, double doubt) {
    for (const merge::Difference& part : merge::differences(from, to, {}))
      look_at_value(names + field_names(part.path), part.from, part.to, doubt);
  }

  void look_at_hunk(const Strings& names, const Json::array_t& above, const Json::array_t& gone,
                    const Json::array_t& come, double doubt) {
    views.push_back({EditView::Kind::kElements, names, gone, come, above, doubt});
    if (!names.empty() && names.back() == "command")
      look_at_hunk(Strings(names.begin(), names.end() - 1) + Strings{"args"}, above, gone, come, doubt);
    for (size_t i = 0; i < std::max(gone.size(), come.size()); ++i) {
      const Json from = i < gone.size() ? gone[i] : Json();
      const Json to = i < come.size() ? come[i] : Json();
      if (gone.size() > 1 || come.size() > 1)
        views.push_back({EditView::Kind::kElements, names, run_of(from), run_of(to), above, doubt + 1});
      if (from.is_object() && to.is_object()) look_inside(names, from, to, doubt);
      if (from.is_string() && to.is_string()) {
        // The value of a flag may be an element of its own.
        const Pair flag = pair_in(above.empty() ? "" : text_at(above.back(), {}));
        const bool is_its_value = flag.value == "true" && !plain_text(to).starts_with('-');
        look_at_value(is_its_value ? names + Strings{flag.key} : names, from, to, doubt + (is_its_value ? 0 : 2));
      }
      const std::string name = text_at(to.is_null() ? from : to, {"name"});
      if (!name.empty()) look_at_value(names + Strings{name}, unnamed(from), unnamed(to), doubt + 0.5);
    }
    look_at_pairs(names, gone, come, doubt + 0.5);
  }

  static Json unnamed(Json element) {
    erase_at(element, {"name"});
    return element.size() == 1 && element.contains("value") ? element["value"] : element;
  }

  void look_at_pairs(const Strings& names, const Json::array_t& gone, const Json::array_t& come, double doubt) {
    std::map<std::string, std::pair<Json, Json>> pairs;
    for (const auto& [pieces, side] :
         {std::pair(&gone, &std::pair<Json, Json>::first), {&come, &std::pair<Json, Json>::second}}) {
      for (const Json& piece : *pieces) {
        if (const Pair pair = pair_in(text_at(piece, {})); !pair.key.empty() && !is_text_of_lines(piece))
          pairs[pair.key].*side = pair.value;
      }
    }
    for (const auto& [key, values] : pairs) {
      if (values.first == values.second) continue;
      views.push_back({EditView::Kind::kValue, names + Strings{key}, values.first, values.second, {}, doubt});
      if (contains(key, "."))
        views.push_back(
            {EditView::Kind::kValue, names + split(key, '.'), values.first, values.second, {}, doubt + 0.5});
    }
  }

  void look_at_text(const Strings& names, const Json& from, const Json& to, double doubt) {
    const Json before = document_in(from);
    const Json after = document_in(to);
    if (!before.is_null() && !after.is_null()) look_inside(names, before, after, doubt);
    const Json::array_t lines = pieces_of(from);
    for (const Hunk& hunk : hunks_between(from, to)) {
      const Json::array_t above(lines.begin(), lines.begin() + static_cast<ptrdiff_t>(hunk.start));
      views.push_back({EditView::Kind::kLines, names, hunk.gone, hunk.come, above, doubt + 1});
      // A chart may take the extra lines of a file as a list.
      const auto trimmed = [](const Json& line) { return Json(trim(plain_text(line))); };
      if (hunk.gone.empty())
        views.push_back({EditView::Kind::kElements, names, Json::array(), mapped(hunk.come, trimmed), {}, doubt + 1.5});
      Strings section;
      for (const Json& line : above + hunk.come) {
        if (plain_text(line).starts_with('[')) section = {between(plain_text(line), "[", "]").value_or("")};
      }
      look_at_pairs(names + section, hunk.gone, hunk.come, doubt + 0.5);
      if (hunk.gone.size() == 1 && hunk.come.size() == 1)
        views.push_back({EditView::Kind::kValue,
                         names,
                         trim(plain_text(hunk.gone[0])),
                         trim(plain_text(hunk.come[0])),
                         {},
                         doubt + 2});
    }
  }
};

}  // namespace

std::vector<EditView> views_of(const merge::Path& path, const Json& from, const Json& to,
                               const merge::Schema& object_schema) {
  Viewer viewer;
  viewer.look_at(path, from, to, object_schema);
  return std::move(viewer.views);
}

}  // namespace driftgate::adopt
