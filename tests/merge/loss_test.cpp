#include "merge/loss.hpp"

#include "support/catch.hpp"
#include "support/schemas.hpp"

namespace driftgate::merge {
namespace {

struct Edit {
  const char* story;
  const char* before;
  const char* edited;
  const char* after;
};

bool is_kept(const Edit& edit) {
  return losses(yaml(edit.before), yaml(edit.edited), yaml(edit.after), workload_schema()).empty();
}

bool is_kept_in_text(const Edit& edit) { return losses(edit.before, edit.edited, edit.after, {}).empty(); }

}  // namespace

TEST_CASE("an edit is kept where the later value has it, whatever changes beside it") {
  for (const Edit& edit : std::vector<Edit>{
           {"a field", "{a: 1, b: 1}", "{a: 2, b: 1}", "{a: 2, b: 2}"},
           {"an added element", "[a]", "[a, b]", "[c, b, a]"},
           {"a removed element", "[a, b]", "[a]", "[a, c]"},
           {"a removed list", "[a]", "null", "[]"},
           {"a flag in its other spelling", "[--p, '1']", "[--p, '2']", "[--p=2, --q]"},
           {"an order", "[a, b]", "[b, a]", "[b, c, a]"},
           {"one of two copies removed", "[a, b, a]", "[a, b]", "[a, c]"},
           {"a field of an element", "[{a: 1, b: 1, c: 1}]", "[{a: 2, b: 1, c: 1}]", "[{a: 2, b: 1, c: 2}]"},
           {"a keyed element", "env: []", "env: [{name: A, value: a}]", "env: [{name: B}, {name: A, value: a}]"},
           {"a script", R"([sh, "a\nb"])", R"([sh, "a\nb\nc"])", R"([sh, "z\nb\nc"])"},
       }) {
    CAPTURE(edit.story);
    CHECK(is_kept(edit));
  }
}

TEST_CASE("an edit is lost where the later value only resembles it") {
  for (const Edit& edit : std::vector<Edit>{
           {"a third value", "1", "2", "3"},
           {"another type", "[a]", "[a, b]", "b"},
           {"a removed field returns changed", "{a: 1}", "{b: 1}", "{a: 2, b: 1}"},
           {"a second copy goes", "[a]", "[a, a]", "[a, b]"},
           {"the value is another flag's", "[--p, '1']", "[--p, '2']", "[--p, '1', --q, '2']"},
           {"a removed flag returns changed", "[a, --debug]", "[a]", "[a, --debug=true]"},
           {"a later flag overrides it", "[--level=info]", "[--level=debug]", "[--level=debug, --level=warn]"},
           {"an added element is narrowed", "[]", "[{to: a}]", "[{to: a, port: 1}]"},
           {"an empty selector is narrowed", "{}", "{selector: {}}", "{selector: {app: a}}"},
           {"an emptied list is filled", "[a]", "[]", "[b]"},
           {"the order goes, the addition stays", "[a, b]", "[b, a, c]", "[a, b, c]"},
           {"the order goes, and an element changes", "[a, b]", "[b, a]", "[a, c]"},
           {"the order around a middle element goes", "[a, m, b]", "[b, m, a]", "[m, b, a]"},
           {"another element has the change", "[{name: a, p: 1, q: 1, r: 1}]", "[{name: a, p: 2, q: 1, r: 1}]",
            "[{name: b, p: 2, q: 1, r: 1}]"},
           {"a twin has the change", "[{h: a, p: 1, q: 1, r: 1}]", "[{h: a, p: 2, q: 1, r: 1}]",
            "[{h: a, p: 1, q: 9, r: 1}, {h: b, p: 2, q: 1, r: 1}]"},
           {"the original returns beside the edit", "[{p: 1, q: 1, r: 1}]", "[{p: 2, q: 1, r: 1}]",
            "[{p: 2, q: 1, r: 1}, {p: 1, q: 1, r: 2}]"},
           {"a removed element returns while its neighbour changes", "[{h: a, p: 1, q: 1}, {h: b, p: 1, q: 1}]",
            "[{h: b, p: 1, q: 1}]", "[{h: a, p: 1, q: 1, r: 1}, {h: b, p: 1, q: 1, r: 1}]"},
           {"a removed element returns with only its name", "[a, {name: a, p: 1, q: 1}]", "[a]",
            "[a, {name: a, p: 2, q: 2}]"},
           {"a later variable shadows it", "env: []", "env: [{name: A, value: a}]",
            "env: [{name: A, value: a}, {name: A, value: b}]"},
           {"the port has another protocol", "ports: []", "ports: [{port: 53}]", "ports: [{port: 53, protocol: UDP}]"},
       }) {
    CAPTURE(edit.story);
    CHECK_FALSE(is_kept(edit));
  }
}

TEST_CASE("an edited line is kept where the later text has it in the same block") {
  for (const Edit& edit : std::vector<Edit>{
           {"changed", "a=1\nb=1", "a=2\nb=1", "a=2\nb=2\nc=1"},
           {"removed", "a=1\nb=1\nc=1", "a=1\nc=1", "a=2\nc=1"},
           {"its old text is in a new block", "a:\n on: 0", "a:\n on: 1", "a:\n on: 1\nb:\n on: 0"},
           {"a block is removed and another added", "a {\n p\n}\nb {\n q\n}", "a {\n p\n}", "a {\n p\n}\nc {\n r\n}"},
       }) {
    CAPTURE(edit.story);
    CHECK(is_kept_in_text(edit));
  }
}

TEST_CASE("an edited line is lost where the later text has it only somewhere else") {
  for (const Edit& edit : std::vector<Edit>{
           {"under another key", "a:\n on: 0\nb:\n on: 0", "a:\n on: 1\nb:\n on: 0", "a:\n on: 0\nb:\n on: 1"},
           {"in another section", "[a]\n[b]", "[a]\nx=1\n[b]", "[a]\n[b]\nx=1"},
           {"in a section of the same name", "[[s]]\na\n[[s]]\nb", "[[s]]\na\nx\n[[s]]\nb", "[[s]]\na\n[[s]]\nb\nx"},
           {"in a block that opens alike", "s {\n a\n}\ns {\n b\n}", "s {\n a\n x\n}\ns {\n b\n}",
            "s {\n a\n}\ns {\n b\n x\n}"},
           {"commented out", "a\nb", "a\nb\nc", "a\nb\n# c"},
           {"a removed command is back in a branch", "a\nb\nwipe", "a\nb", "a\nb\nif c; then\n  wipe\nfi"},
           {"white space alone", "a\nb", "a \nb", "a\nb\nc"},
       }) {
    CAPTURE(edit.story);
    CHECK_FALSE(is_kept_in_text(edit));
  }
}

TEST_CASE("an added statement must keep its place, and an added setting need not") {
  CHECK_FALSE(is_kept_in_text(
      {"", "listen 80\nallow all", "listen 80\ndeny bad\nallow all", "listen 80\nallow all\ndeny bad"}));
  CHECK(is_kept_in_text({"", "a: 1\nb: 2", "a: 1\nc: 3\nb: 2", "a: 1\nb: 2\nc: 3"}));
}

TEST_CASE("a loss names the element that is gone or back") {
  const std::vector<Loss> lost = losses(yaml("[a, b]"), yaml("[a, c]"), yaml("[a, b]"), {});
  REQUIRE(lost.size() == 2);
  CHECK((lost[0].kind == Loss::Kind::kGone && lost[0].part == "c"));
  CHECK((lost[1].kind == Loss::Kind::kBack && lost[1].part == "b"));
}

TEST_CASE("going back to the value before an edit always loses it") {
  Dice dice(4);
  const Strings lines = {"a\n", "b=1\n", "b=2\n", " c\n", "[s]\n", "\n"};
  const Strings pieces = {"a", "b", "name", "\n"};
  for (int i = 0; i < 2000; ++i) {
    const Json before = i % 2 == 0 ? Json(dice.text(lines, 5)) : Json::array({dice.value(pieces, 2), "z"});
    const Json edited = i % 2 == 0 ? Json(dice.text(lines, 5)) : Json::array({dice.value(pieces, 2), "z"});
    CAPTURE(to_text(before), to_text(edited));
    REQUIRE(losses(before, edited, before, {}).empty() == (before == edited));
  }
}

}  // namespace driftgate::merge
