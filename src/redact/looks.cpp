#include "redact/looks.hpp"

#include <algorithm>
#include <array>

#include "redact/redactor.hpp"

namespace driftgate::redact {
namespace {

constexpr size_t kShortestRandomWord = 24;
constexpr std::string_view kWordEnds = " \t\n\"'";
/// How well-known services start the tokens that they issue, and how a JWT starts.
constexpr std::array kTokenPrefixes = {"sk_live_", "sk_test_", "rk_live_",    "sk-",    "ghp_",
                                       "gho_",     "ghs_",     "github_pat_", "glpat-", "xoxb-",
                                       "xoxp-",    "AKIA",     "ASIA",        "AIza",   "eyJ"};
constexpr size_t kShortestIssuedToken = 12;
constexpr size_t kNowhere = std::string_view::npos;

class Looks {
 public:
  explicit Looks(std::string_view text) : text_(text) {}

  std::vector<Stretch> found() { return std::move(found_); }

  void hide_url_credentials() {
    for (size_t at = text_.find("://"), end = 0; at != kNowhere; at = text_.find("://", end)) {
      const size_t start = at + 3;
      end = std::min(text_.find_first_of(kWordEnds, start), text_.size());
      const std::string_view rest = text_.substr(start, end - start);
      // A password may have a slash in it; a path may have an @, as in oci://host/chart@sha256:...
      const size_t digest = rest.rfind("@sha256:");
      const size_t sign = digest == rest.rfind('@') ? rest.substr(0, digest).rfind('@') : rest.rfind('@');
      if (sign != kNowhere) hide(start, start + sign);
      if (contains(rest, "?")) hide_tokens_in_query(start + rest.find('?') + 1, end);
    }
  }

  /// `user:password@host` without a scheme, and curl's way to take a password.
  void hide_inline_credentials() {
    std::string previous;
    for (size_t start = text_.find_first_not_of(kWordEnds); start != kNowhere;) {
      const size_t end = std::min(text_.find_first_of(kWordEnds, start), text_.size());
      const std::string_view word = text_.substr(start, end - start);
      const size_t colon = word.find(':');
      const size_t sign = word.rfind('@');
      if (colon < sign && sign != kNowhere && !word.substr(sign).starts_with("@sha256:") && !contains(word, "://")) {
        hide(start + colon + 1, start + sign);
      }
      if (colon != kNowhere && is_one_of(previous, {"-u", "--user"})) hide(start + colon + 1, end);
      previous = word;
      start = text_.find_first_not_of(kWordEnds, end);
    }
  }

  /// A secret that is not on its name's line: a block under `password: |`, or the `value` after a `name`.
  void hide_values_below_names() {
    bool next_is_secret = false;
    size_t block_indent = kNowhere;
    for (size_t start = 0, end = 0; start < text_.size(); start = end + 1) {
      end = std::min(text_.find('\n', start), text_.size());
      const std::string_view line = text_.substr(start, end - start);
      const size_t indent = line.find_first_not_of(" \t");
      if (indent == kNowhere) continue;
      // YAML lets a list stand as far left as its key.
      if (block_indent != kNowhere && indent + (line.substr(indent).starts_with("- ") ? 1 : 0) > block_indent) {
        hide(start + indent, end);
        continue;
      }
      std::string spaced(line);
      std::ranges::replace_if(spaced, [](char c) { return contains("\"':=,<>{}[]|", std::string_view(&c, 1)); }, ' ');
      const Strings words = split_words(spaced);
      const bool opens = words.size() == 1 && names_a_secret(words[0]) && contains(line, ":");
      block_indent = opens ? indent : kNowhere;
      const bool names_one = std::ranges::adjacent_find(words, [](const std::string& first, const std::string& second) {
                               return is_one_of(first, {"name", "key"}) && names_a_secret(second);
                             }) != words.end();
      const size_t value = line.find("value");
      if ((names_one || next_is_secret) && value != kNowhere && is_listed("value", words)) hide(start + value + 6, end);
      next_is_secret = names_one;
    }
  }

  void hide_private_keys() {
    for (size_t at = text_.find("PRIVATE KEY-----"); at != kNowhere; at = text_.find("PRIVATE KEY-----", at + 1)) {
      const size_t line = text_.rfind("-----", at);
      if (line != kNowhere && text_.substr(line).starts_with("-----BEGIN")) hide(at + 16, text_.find("-----END", at));
    }
  }

  void hide_random_words() {
    for_each_word([&](std::string_view word, size_t start) {
      if (looks_random(word) && !text_.substr(0, start).ends_with("@sha256:")) hide(start, start + word.size());
    });
  }

  void hide_values_after_names() {
    for_each_word([&](std::string_view word, size_t start) {
      if (introduces_secret(word, start)) hide_assigned_value(word, start + word.size());
    });
  }

 private:
  template <typename Visit>
  void for_each_word(const Visit& visit) const {
    const auto in_word = [](char c) { return is_alphanumeric(c) || c == '_' || c == '-' || c == '+'; };
    for (size_t start = 0, end = 0; start < text_.size(); start = end + 1) {
      for (end = start; end < text_.size() && in_word(text_[end]);) ++end;
      if (end > start) visit(text_.substr(start, end - start), start);
    }
  }

  /// A signed URL, whatever its parameters are called.
  void hide_tokens_in_query(size_t start, size_t end) {
    for (const std::string& parameter : split(text_.substr(start, end - start), '&')) {
      const size_t value = parameter.find('=') + 1;
      if (may_hold_a_token(replace_all(parameter.substr(value), "-", "")))
        hide(start + value, start + parameter.size());
      start += parameter.size() + 1;
    }
  }

  static bool looks_random(std::string_view word) {
    const auto starts_it = [&](std::string_view prefix) { return word.starts_with(prefix); };
    if (word.size() >= kShortestIssuedToken && std::ranges::any_of(kTokenPrefixes, starts_it)) return true;
    const Strings runs = split(word, '-');
    return std::ranges::any_of(runs, [](const std::string& run) {
      return run.size() >= kShortestRandomWord && std::ranges::count_if(run, [](char c) { return c <= '9'; }) >= 3;
    });
  }

  /// Not a part of a path, and not `key`, which mostly names a label or a file.
  bool introduces_secret(std::string_view word, size_t start) const {
    const bool in_path = start > 0 && text_[start - 1] == '/';
    return word == "Bearer" || (!in_path && names_a_secret(word) && !is_one_of(word, {"Secret", "secrets", "key"}));
  }

  void hide_assigned_value(std::string_view name, size_t from) {
    size_t at = text_.find_first_not_of("\"' \t", from);
    if (at == kNowhere) return;
    const bool assigned = text_[at] == '=' || text_[at] == ':' || text_[at] == '>';
    // Without a sign: a flag, a header, or a line of a file such as redis.conf.
    const bool spaced = text_[from] == ' ' && (name.starts_with("--") || name == "Bearer" || name.ends_with("pass") ||
                                               name == "password" || name == "masterauth");
    if (!assigned && !spaced) return;
    const bool tight = text_[from] == '=' && from + 1 < text_.size() && !contains(" \"'", text_.substr(from + 1, 1));
    if (assigned) at = text_.find_first_not_of(" \t", at + 1);
    // Many names in one long line would each search for its end.
    size_t& covered = tight ? end_of_hidden_word_ : end_of_hidden_line_;
    if (at == kNowhere || at < covered) return;
    // A script or a pod gets the secret from elsewhere; or the flag is a switch, and another follows.
    if (text_.substr(at + (text_[at] == '"' ? 1 : 0)).starts_with("$(") ||
        (!assigned && text_.substr(at).starts_with("--")))
      return;
    covered = text_.find_first_of(tight ? " \n" : "\n", at);
    hide(at, covered);
  }

  void hide(size_t start, size_t end) {
    if (start < std::min(end, text_.size())) found_.push_back({start, std::min(end, text_.size())});
  }

  std::vector<Stretch> found_;
  std::string_view text_;
  size_t end_of_hidden_word_ = 0;
  size_t end_of_hidden_line_ = 0;
};

}  // namespace

bool may_hold_a_token(std::string text) {
  constexpr size_t kFewestTurns = 4;
  std::ranges::replace_if(text, [](char c) { return !is_alphanumeric(c); }, ' ');
  return std::ranges::any_of(split_words(text), [](const std::string& word) {
    size_t turns = 0;  // Between letters and digits.
    for (size_t i = 1; i < word.size(); ++i) turns += (word[i] <= '9') != (word[i - 1] <= '9') ? 1U : 0U;
    if (word.size() >= kShortestPartOfAWord && turns >= kFewestTurns) return true;
    // One digit alone is mostly a part of a name, as in s3ForcePathStyle.
    const auto digits = std::ranges::count_if(word, [](char c) { return c <= '9'; });
    return turns > 0 && word.size() >= (digits > 1 ? kShortestIssuedToken : kShortestRandomWord);
  });
}

std::vector<Stretch> find_credentials(std::string_view text) {
  Looks looks(text);
  looks.hide_url_credentials();
  looks.hide_private_keys();
  looks.hide_random_words();
  return looks.found();
}

std::vector<Stretch> find_named_secrets(std::string_view text) {
  Looks looks(text);
  looks.hide_inline_credentials();
  looks.hide_values_below_names();
  looks.hide_values_after_names();
  return looks.found();
}

}  // namespace driftgate::redact
