#include "report/document.hpp"

#include "report/forms.hpp"
#include "support/catch.hpp"

namespace driftgate::report::doc {

TEST_CASE("a block is written only in its views, also within a card") {
  const Blocks body = {Block{kEssential, Paragraph{"vital"}}, Block{kDetail, Paragraph{"particular"}},
                       Block{kPage, Paragraph{"remote"}}};
  const Document document{.articles = {{.blocks = {Block{kEssential, Card{Tone::kHold, "4be1a09c", "What", body}}}}}};
  const auto words_in = [](const std::string& text) {
    Strings words = {"vital", "particular", "remote"};
    std::erase_if(words, [&](const std::string& word) { return !contains(text, word); });
    return join(words, " ");
  };
  CHECK(words_in(write_text(document, false, false)) == "vital");
  CHECK(words_in(write_text(document, true, false)) == "vital particular");
  CHECK(words_in(write_markdown(document)) == "vital particular");
  CHECK(words_in(write_html(document)) == "vital particular remote");
}

TEST_CASE("the text keeps the order of blocks, and Markdown sorts them under the headings that have any") {
  const Blocks blocks = {Block{kEssential, Paragraph{"b"}, "Second"}, Block{kEssential, Paragraph{"a"}, "First"}};
  const Document document{.articles = {{.blocks = blocks, .sections = {"First", "Empty", "Second"}}}};
  CHECK(write_text(document, false, false) == "b\na\n");
  CHECK(write_markdown(document) == "## First\n\na\n\n## Second\n\nb\n");
}

TEST_CASE("Markdown has the words under the headline before the cards, and those in their own order") {
  const Blocks blocks = {Block{kEssential, Card{Tone::kHold, "1", "a"}, "Second"},
                         Block{kEssential, Card{Tone::kWarn, "2", "b"}, "First"}, Block{kEssential, Paragraph{"c"}}};
  CHECK(write_markdown({.articles = {{.blocks = blocks, .sections = {"First", "Second"}}}}) ==
        "c\n\n## hold: a\n\n## warn: b\n");
}

TEST_CASE("the short text has the first five errors, and names a shared cure once") {
  Plan plan{.subject = {.namespace_name = "lab", .name = "web"}};
  for (const char* cause : {"a", "b", "c", "d", "e", "f"})
    plan.errors.emplace_back(Error(cause, *cause == 'a' ? "Wait." : "Retry."), redact::Redactor());
  CHECK(report_text({.releases = {plan}}, {}, "The end.") == R"(UNKNOWN  lab/web

error     a
          Wait.

error     b
error     c
error     d
error     e
          Retry.
          And 1 more error (-v shows them).

Auto-upgrade: no upgrader is known, so nothing is paused or resumed.
The end.
)");
}

}  // namespace driftgate::report::doc
