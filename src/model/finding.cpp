#include "model/finding.hpp"

#include "base/encoding.hpp"

namespace driftgate {
namespace {

/// The longest first, since one quote may be a part of another.
std::string without_quotes(std::string text, const Finding& finding) {
  std::vector<std::pair<std::string, std::string>> quotes(finding.quotes.begin(), finding.quotes.end());
  std::ranges::stable_sort(quotes, std::greater(), [](const auto& quote) { return quote.first.size(); });
  for (const auto& [for_person, for_anyone] : quotes) text = replace_all(text, for_person, for_anyone);
  return text;
}

void take_quotes_from(Json& facts, const Finding& finding) {
  if (facts.is_string()) facts = without_quotes(plain_text(facts), finding);
  if (!facts.is_structured()) return;
  for (Json& part : facts) take_quotes_from(part, finding);
}

}  // namespace

std::string Finding::quote(const std::string& for_person, const std::string& for_anyone) {
  if (for_person != for_anyone && !for_person.empty()) quotes[for_person] = for_anyone;
  return for_person;
}

std::string Finding::quote_error(const std::string& error, const Redactor& redactor) {
  return quote(as_one_line(redactor.scrub_error(error)), as_one_line(redactor.scrub_error(error, Reader::kAnyone)));
}

Finding redacted(Finding finding, const Redactor& redactor, Reader reader) {
  if (reader == Reader::kPerson) finding.quotes.clear();
  const auto screen = [&](std::string& text) { text = redactor.without_secrets(without_quotes(text, finding)); };
  for (std::string* text : {&finding.path, &finding.summary, &finding.detail, &finding.cause}) screen(*text);
  for (std::string& obstacle : finding.keep.obstacles) screen(obstacle);
  for (Remedy& remedy : finding.remedy) {
    screen(remedy.prose);
    remedy = redacted(std::move(remedy), redactor, reader);
  }
  take_quotes_from(finding.facts, finding);
  finding.facts = redactor.without_secrets_in(finding.facts, true);
  for (ConnectionChange& change : finding.connections) change.flow = redactor.without_secrets_in(change.flow, true);
  if (auto& patch = finding.patch) {
    for (Json* value : {&patch->shipped, &patch->live, &patch->after})
      *value = redactor.without_secrets_in(reader == Reader::kPerson ? *value : patch->position.typed_part_of(*value));
  }
  finding.quotes.clear();
  finding.former_id.clear();
  return finding;
}

const Strings& action_names() {
  static const Strings names = {"hold", "unknown", "warn", "info"};
  return names;
}

std::string to_string(Action action) { return action_names()[static_cast<size_t>(action)]; }

std::string to_string(ConnectionChange::Kind kind) {
  return std::array{"cut", "opened", "kept-open", "kept-closed"}.at(static_cast<size_t>(kind));
}

Finding make_finding(const Rule& rule, const std::optional<ObjectRef>& object, const std::string& path,
                     const std::string& content) {
  const std::string identity = join({std::string(rule.name), object ? object->identity() : "", path, content}, "\n");
  return {.rule = rule, .action = rule.action, .id = sha256_hex(identity).substr(0, 8), .object = object, .path = path};
}

}  // namespace driftgate
