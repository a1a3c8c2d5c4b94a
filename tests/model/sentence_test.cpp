#include "model/sentence.hpp"

#include "support/case.hpp"
#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate {

// What `"words" + a_string` makes.
static_assert(!std::is_constructible_v<Text, std::string>);

TEST_CASE("each kind of piece is shown as its reader may see it") {
  redact::Redactor redactor;
  redactor.learn("hunter22");
  redactor.learn_overrides(yaml("{team: otters}"));
  const std::string words = "otters hunter22";
  const std::vector<std::tuple<Text, std::string, std::string>> rows = {
      {"otters hunter22", "otters hunter22", "otters hunter22"},
      {words, "otters (redacted)", "(redacted) (redacted)"},
      {as_name(words), "otters (redacted)", "otters (redacted)"},
      {as_free_text(words, "two words"), "otters (redacted)", "two words"},
      {as_message("no\n  otters: hunter22"), "no otters: (redacted)", "no (redacted): (redacted)"},
      {as_command({"helm", "--set", "team=otters"}), "helm --set team=otters",
       "(the command has values that are not for a log; a plan on a terminal shows it)"},
      {json_quoted(as_free_text("a\"b", "c\"d")), R"("a\"b")", R"("c\"d")"},
      {counted(2, "key") + ": " + some_names({"a", "b", "c"}, 1), "2 keys: a and 2 more", "2 keys: a and 2 more"}};
  for (const auto& [text, for_person, for_log] : rows) {
    CHECK(text.shown(redactor, redact::Reader::kPerson) == for_person);
    CHECK(text.shown(redactor, redact::Reader::kAnyone) == for_log);
    CHECK(shown_json({{"fact", text}}, redactor, redact::Reader::kAnyone) == Json{{"fact", for_log}});
  }
}

TEST_CASE("a rule that says nothing about a string cannot leak it, in any part of a finding") {
  redact::Redactor redactor;
  redactor.learn("hunter22");
  redactor.learn_overrides(yaml("{team: otters, password: swordfish}"));
  const std::string value = "otters swordfish hunter22";
  const Draft draft{.path = value,
                    .summary = value,
                    .detail = value,
                    .remedy = {{value, value, {}, value, value}},
                    .facts = {{"list", Json::array({value})}},
                    .cause = value};
  for (const auto& [reader, shown] : {std::pair(redact::Reader::kPerson, "otters (redacted) (redacted)"),
                                      std::pair(redact::Reader::kAnyone, "(redacted) (redacted) (redacted)")}) {
    const Finding finding = redacted(draft, redactor, reader);
    const Remedy& remedy = finding.remedy.at(0);
    CHECK(Strings{finding.path, finding.summary, finding.detail, finding.cause, plain_text(finding.facts["list"][0]),
                  remedy.label, remedy.prose, remedy.aside, remedy.promise} == Strings(9, shown));
  }
}

TEST_CASE("a Secret that holds one of our own words garbles no sentence and no command") {
  const auto told = [](Case upgrade) {
    const Finding finding = upgrade.plan().findings.at(0);
    return Strings{finding.summary, finding.detail} + remedy_lines(finding.remedy);
  };
  const auto with_secrets = [](Case& it) {
    for (const char* word : {"upgrade", "would", "the", "patched", "accept", "driftgate", "chart", "delete", "fail"})
      it.redactor.learn(word);
  };
  const Json claim = object_of_kind("PersistentVolumeClaim", "data", "spec: {resources: {requests: {storage: 1Gi}}}");
  for (const Case& upgrade : {scaled(5, 1, 1), Case().changes(claim, nullptr)}) {
    CHECK(told(upgrade).front().starts_with("The upgrade would "));
    CHECK(told(Case(upgrade).with(with_secrets)) == told(upgrade));
  }
}

}  // namespace driftgate
