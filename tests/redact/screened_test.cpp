#include "redact/screened.hpp"

#include "model/plan.hpp"
#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate::redact {

static_assert(!std::is_constructible_v<decltype(Plan::findings)::value_type, Finding>);
static_assert(!std::is_constructible_v<decltype(Plan::errors)::value_type, Error>);
static_assert(!std::is_constructible_v<decltype(Plan::skipped)::value_type, Skipped>);

TEST_CASE("a screened finding has free text only once it is revealed, and a Secret's data never") {
  Redactor redactor;
  redactor.learn("47110");
  Draft raw{.patch = PatchFacts{.shipped = "90s", .live = "sunshine", .after = 47110}};
  raw.facts["winner"] = raw.summary = as_free_text("sunshine", "a word") + " on TCP/" + as_number(47110);

  Screened<Finding> finding(raw, redactor);
  const auto texts = [&] {
    const PatchFacts patch = finding.patch.value();
    return Json{finding.summary, finding.facts["winner"], patch.shipped, patch.live, patch.after};
  };
  CHECK(texts() == Json{"a word on TCP/(redacted)", "a word on TCP/(redacted)", "90s", kRedacted, kRedacted});
  finding.reveal();
  CHECK(texts() == Json{"sunshine on TCP/(redacted)", "sunshine on TCP/(redacted)", "90s", "sunshine", kRedacted});
}

TEST_CASE("a log has a command whole or not at all, and a person gets a blank that fails for a secret") {
  Redactor redactor;
  redactor.learn("admin");
  redactor.learn_overrides(yaml("{team: trainer, wait: 600s}"));
  const auto shown = [&](const std::string& line, Reader reader) {
    return join(mapped(redacted(Remedy{.commands = {{split_words(line)}}}, redactor, reader).commands,
                       [](const Invocation& run) { return join(run.argv, " "); }),
                "");
  };
  for (const char* line :
       {"driftgate --context admin@lab --set wait=600s --set KEY=VALUE", "helm --repo http://[::1]:8"})
    CHECK(shown(line, Reader::kAnyone) == line);
  for (const char* line :
       {"helm --set team=trainer,wait=600s", "helm --repo https://h.io/otter", "helm --password VALUE",
        "helm --set-json token=VALUE", "helm --set-file a=https://h.io/otter", "helm --set a=b\\,c",
        "helm --post-renderer-args otter"}) {
    CHECK(shown(line, Reader::kPerson) == line);
    CHECK(shown(line, Reader::kAnyone).empty());
  }
  CHECK(shown("helm --set user=admin,wait=600s", Reader::kPerson) == "helm --set-json user=VALUE --set wait=600s");
  CHECK(shown("helm --repo https://h.io/7f3a91c2e8", Reader::kPerson) == "helm --repo URL");
  CHECK(shown(R"(kubectl patch -p {"user":"admin"})", Reader::kPerson).empty());
}

TEST_CASE("driftgate's own words are not searched for the looks of a secret") {
  const std::string words = "no repository is known; pass --repo, or a token: see --password-file";
  CHECK(Screened<Skipped>({"the version", words}, {}).cause == words);
  CHECK(Screened<Error>(Error(words), {}).cause() == words);
}

}  // namespace driftgate::redact
