#include "judge/wording.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <span>

namespace driftgate {
namespace {

constexpr size_t kLongestShownValue = 4000;

/// The key or variable that holds the value at `path`.
std::string holder_name(const Path& path) {
  if (path.empty()) return "";
  std::string holder;
  for (const Step& step : std::span(path).first(path.size() - 1)) {
    if (!step.is_element()) holder = holder_within(holder, step.field);
  }
  if (path.back().is_element()) return holder;
  const bool is_variable = path.back().field == "value" && path.size() > 1 && path[path.size() - 2].is_element();
  if (is_variable && !names_a_secret(holder)) return text_at(path[path.size() - 2].key, {"name"});
  return path.size() <= 2 && path.back().field == "key" ? "key" : holder_within(holder, path.back().field);
}

/// Of a long text, only the lines that are not in every version.
void keep_differing_lines(const std::array<Json*, 3>& versions) {
  std::map<std::string, size_t> seen_in;
  size_t texts = 0;
  for (const Json* version : versions) {
    if (!version->is_string()) continue;
    const Strings lines = split(plain_text(*version), '\n');
    for (const std::string& line : std::set(lines.begin(), lines.end())) ++seen_in[line];
    ++texts;
  }
  const auto common = std::ranges::count_if(seen_in, [&](const auto& line) { return line.second == texts; });
  if (texts < 2 || common < 8) return;
  for (Json* version : versions) {
    if (!version->is_string()) continue;
    Strings kept;
    for (const std::string& line : split(plain_text(*version), '\n')) {
      const std::string shown = seen_in[line] == texts ? "..." : line;
      if (shown != "..." || kept.empty() || kept.back() != "...") kept.push_back(shown);
    }
    *version = join(kept, "\n");
  }
}

}  // namespace

std::string name_of(const Snapshot& snapshot, const ObjectRef& ref) {
  return ref.describe(snapshot.subject.namespace_name);
}

std::string target_name(const Snapshot& snapshot) {
  return snapshot.rendered && snapshot.subject.target != snapshot.subject.installed ? snapshot.subject.target
                                                                                    : "the chart";
}

std::string when_and_who(const Snapshot& snapshot, const std::optional<Owner>& author) {
  if (!author) return "";
  return (author->time ? describe_duration(snapshot.taken_at - *author->time) + " ago " : "") + "(" + author->manager +
         ")";
}

ObjectRef policy_ref(const std::string& policy) {
  const Strings parts = split(policy, '/');
  return {"networking.k8s.io/v1", "NetworkPolicy", parts.front(), parts.back()};
}

Finding target_finding(const Snapshot& snapshot, Rule rule, const std::optional<ObjectRef>& object,
                       const std::string& path, const std::string& content) {
  return make_finding(rule, object, path, snapshot.subject.target + snapshot.target_fingerprint + content);
}

PatchFacts patch_facts(const Snapshot& snapshot, const ReleaseObject& object, const Patch& patch, const Json& after) {
  PatchFacts facts{.shipped = patch.change.from, .live = patch.change.to, .after = after};
  if (patch.author) {
    facts.manager = patch.author->manager;
    facts.time = patch.author->time;
  }
  const std::array versions = {&facts.shipped, &facts.live, &facts.after};
  for (Json* version : versions) {
    // Even a Secret's labels and annotations may repeat its data.
    const bool hidden = object.ref.kind == "Secret" && !version->is_null();
    *version = hidden ? Json(kRedacted) : snapshot.redactor.scrub_value(*version, holder_name(patch.change.path));
  }
  keep_differing_lines(versions);
  for (Json* version : versions) {
    if (plain_text(*version).size() > kLongestShownValue) *version = shorten(plain_text(*version), kLongestShownValue);
  }
  return facts;
}

}  // namespace driftgate
