// Tests of known text, and what an Assumption tells of the tests of Helm's answers.

#include <bit>
#include <compare>

#include "shell/interpreter.hpp"

namespace driftgate::shell {
namespace {

std::optional<int64_t> plain_number(const std::string& text) {
  return is_digits(text) && (text == "0" || text[0] != '0') ? parse_integer(text) : std::nullopt;
}

Truth holds(std::strong_ordering order, const std::string& sign) {
  if (is_one_of(sign, {"=", "==", "=~", "-eq"})) return truth(std::is_eq(order));
  if (is_one_of(sign, {"!=", "-ne"})) return truth(std::is_neq(order));
  if (is_one_of(sign, {"-lt", "-ge", "<"})) return truth(std::is_lt(order) == (sign != "-ge"));
  if (is_one_of(sign, {"-gt", "-le", ">"})) return truth(std::is_gt(order) == (sign != "-le"));
  return Truth::kMaybe;
}

bool has_option(const Values& words, char letter, std::string_view name) {
  return std::ranges::any_of(words, [&](const Value& word) {
    if (word.text.starts_with("--")) return contains(word.text, name);
    return word.text.starts_with('-') && word.text.find(letter) != std::string::npos;
  });
}

/// Whether the status of a healthy release is, or matches, this text.
Truth is_healthy_status(const Value& text) {
  const std::string status = lowercase(text.text);
  if (!text.is_known()) return Truth::kMaybe;
  if (contains(status, "deployed")) return Truth::kYes;
  return contains_any(status, {"pending", "failed"}) && !contains_any(status, {"!", "[^"}) ? Truth::kNo : Truth::kMaybe;
}

}  // namespace

/// `is_whole` says that the two are compared as whole versions, and not as text or by one of their numbers.
Truth Interpreter::assumed(const Value& left, const std::string& sign, const Value& right, bool is_whole) const {
  const unsigned origins = left.origins | right.origins;
  if (assumption_ == Assumption::kHealthy) {
    if ((origins & kStatus) == 0 || !is_one_of(sign, {"=", "==", "=~", "!="})) return Truth::kMaybe;
    const Truth same = is_healthy_status(left.is_known() ? left : right);
    return sign == "!=" ? negated(same) : same;
  }
  if (assumption_ != Assumption::kNone && left.origins == kCompared && right.is_known() &&
      is_one_of(right.text, {"-1", "0", "1"})) {
    // It prints 0 for equal versions. For an older one, the number is only known not to be that for a newer one.
    const bool asks_for_equal = right.is("0") && !is_one_of(sign, {"-lt", "-le", "-gt", "-ge"});
    if (asks_for_equal && assumption_ == Assumption::kOlderVersion) return Truth::kMaybe;
    if (!right.is("0") && !is_one_of(sign, {"=", "==", "!=", "-eq", "-ne"})) return Truth::kMaybe;
    return holds(right.is("0") ? std::strong_ordering::equal : std::strong_ordering::less, sign);
  }
  const auto is_one = [](const Value& value) { return std::has_single_bit(value.origins & kBothVersions); };
  const bool is_picked = (origins & kPicked) != 0;
  if (!is_one(left) || !is_one(right) || (!is_picked && (origins & kBothVersions) != kBothVersions))
    return Truth::kMaybe;
  if (assumption_ == Assumption::kSameVersion) return holds(std::strong_ordering::equal, sign);
  if (assumption_ != Assumption::kOlderVersion || !(is_whole || (is_picked && contains(sign, "="))))
    return Truth::kMaybe;
  return holds((left.origins & kInstalled) <=> (right.origins & kInstalled), sign);
}

/// The arguments of `test`.
Truth Interpreter::test(const Values& words, const State& state) {
  if (words.size() > 4) return Truth::kMaybe;
  if (words.size() > 2 && words[0].is("!")) {
    const bool is_plain = words.size() == 4 ? !words[1].is("!") && !words[2].is("==")
                                            : has_word({words[1]}, {"-n", "-z", "-e", "-f", "-r"});
    return is_plain ? negated(test(after(words, 1), state)) : Truth::kMaybe;
  }
  if (!all_known(words)) return words.size() == 3 ? assumed(words[0], words[1].text, words[2]) : Truth::kMaybe;
  if (words.size() < 2) return truth(!words.empty() && !words[0].is(""));
  if (words.size() == 2) {
    if (words[0].is("-n") || words[0].is("-z")) return truth(words[1].is("") == words[0].is("-z"));
    const bool asks_for_file = is_one_of(words[0].text, {"-e", "-f", "-r"}) && !words[1].is("/dev/null");
    return asks_for_file && content_of(words[1], state).is_known() ? Truth::kYes : Truth::kMaybe;
  }
  const std::string& sign = words[1].text;
  // dash has no ==, and fails on it.
  if (words.size() == 4 || (sign == "==" && !context_.is_bash && words[0] == words[2])) return Truth::kMaybe;
  if (is_one_of(sign, {"=", "==", "!="})) return holds(words[0].text <=> words[2].text, sign);
  const auto one = plain_number(words[0].text);
  const auto other = plain_number(words[2].text);
  return one && other && sign.starts_with('-') ? holds(*one <=> *other, sign) : Truth::kMaybe;
}

Outcome Interpreter::run_comparison(const Statement& node, State state) {
  const std::string_view sign = node.words.size() == 3 ? bare_text(node.words[1]) : "";
  const bool is_match = is_one_of(sign, {"=", "==", "!="});
  Values words;
  for (const Word& word : node.words) {
    const Pieces pieces = expand(word, state);
    words.push_back(is_match && words.size() == 2 ? pattern_of(pieces) : text_of(pieces));
  }
  // Other shells lack [[, or split its words.
  if (all_known(words) && !context_.is_bash) return ended(Truth::kMaybe, std::move(state));
  Truth found = is_match && all_known(words) ? matches(words[2], words[0]) : test(words, state);
  if (sign == "!=" && all_known(words)) found = negated(found);
  return ended(found, std::move(state));
}

/// Whatever its name, a program that is given the two versions is taken to say whether the published one is newer.
Outcome Interpreter::run_unknown_program(const Values& words, State state) const {
  const auto has_one = [&](unsigned version) {
    return std::ranges::count_if(words, [&](const Value& word) {
             return word.text.empty() && word.ending.empty() && (word.origins & (kBothVersions | kPicked)) == version;
           }) == 1;
  };
  const bool compares = has_one(kInstalled) && has_one(kPublished);
  const bool says_no =
      compares && (assumption_ == Assumption::kSameVersion || assumption_ == Assumption::kOlderVersion);
  return printing(unknown("$(...)", compares ? kCompared : 0U), says_no ? Truth::kNo : Truth::kMaybe, std::move(state));
}

/// A program that reads `input`, and whose own work is not followed.
Outcome Interpreter::run_filter(const std::string& name, const Values& words, State state) {
  const Value input = context_.input.value_or(unknown("its input"));
  const Values operands = after(words, 1);
  const bool downloads = is_one_of(name, {"curl", "wget"});
  Value output = unknown("$(...)", downloads ? 0U : origins_of(operands) | origins_of(input));
  if (input.is_answer() && all_known(words)) {
    output.pipeline = input.pipeline + std::vector<Strings>{mapped(words, &Value::text)};
  }
  Truth succeeds = Truth::kMaybe;
  const unsigned order = output.origins & (kAscending | kDescending);
  output.origins &= ~order;
  if (name == "sort" && (output.origins & kBothVersions) == kBothVersions && has_option(words, 'V', "version")) {
    output.origins |= has_option(words, 'r', "reverse") ? kDescending : kAscending;
  } else if (order != 0 && is_one_of(name, {"head", "tail"}) && is_one_of(joined(operands, "").text, {"-1", "-n1"})) {
    // Under either assumption about versions, the greater one is the installed one.
    output.origins = kPicked | ((name == "tail") == (order == kAscending) ? kInstalled : kPublished);
  } else if (name == "dpkg" && words.size() == 5 && words[1].is("--compare-versions")) {
    succeeds = assumed(words[2], "-" + words[3].text, words[4], true);
  } else if (name == "grep" && assumption_ != Assumption::kNone && !has_option(words, 'v', "invert") &&
             std::ranges::count_if(operands, [](const Value& word) { return !word.text.starts_with('-'); }) == 1) {
    succeeds = input.is("") ? Truth::kNo : assumed(input, "=", words.back());
    if (succeeds == Truth::kNo && !has_option(words, 'c', "count")) output = {};
  }
  return printing(output, succeeds, std::move(state));
}

/// What helm prints, and whether it succeeds.
Outcome Interpreter::answer_of_helm(const Values& words, State state) const {
  Value output = unknown("$(...)");
  const bool lists = has_word(words, {"list", "ls"});
  if (has_word(words, {"upgrade"})) {
    return printing(output, assumption_ == Assumption::kHealthy ? Truth::kYes : Truth::kMaybe, std::move(state));
  }
  if (has_word(words, {"search", "chart"})) {
    output.origins = kPublished;
    if (all_known(words)) output.pipeline = {mapped(words, &Value::text)};
  } else if (lists || has_word(words, {"status", "metadata"}) || contains(joined(words, " ").text + " ", " --max 1 ")) {
    output.origins = kInstalled | kStatus;
  } else if (has_word(words, {"history", "hist"})) {
    output.origins = kInstalled;
  }
  const bool lists_stuck = lists && has_word(words, {"--pending", "--failed"}) && has_word(words, {"-q", "--short"}) &&
                           !has_word(words, {"-a", "--all", "--deployed"});
  if (lists_stuck && assumption_ == Assumption::kHealthy) output = {};
  return printing(output, Truth::kMaybe, std::move(state));
}

}  // namespace driftgate::shell
