#include "model/remedy.hpp"

#include "redact/urls.hpp"

namespace driftgate::inline model {
namespace {

/// Stands for a secret. It is no JSON, so a --set-json with it fails where it is pasted as it is.
constexpr const char* kBlank = "VALUE";

bool is_set_flag(const std::string& word) { return word.starts_with("--set") && !contains(word, "="); }

/// A --set and its argument, with a blank for each value that the reader may not see.
Strings set_with_blanks(const std::string& flag, const std::string& argument, const redact::Redactor& redactor,
                        redact::Reader reader) {
  const auto is_readable = [&](const std::string& assignment) {
    const std::string value = assignment.substr(assignment.find('=') + 1);
    if (flag == "--set-file") return redact::with_urls_redacted(value, reader) == value;
    // With escapes in it, the value is not spelled as the redactor knows it.
    return redactor.by_origin(value, reader) == value && (reader == redact::Reader::kPerson || !contains(value, "\\"));
  };
  if (is_readable(argument)) return {flag, argument};
  // Only where no comma can be a part of a value are the assignments told apart.
  const bool is_simple = is_one_of(flag, {"--set", "--set-string"}) && !contains_any(argument, {"\\", "{"});
  Strings words;
  for (const std::string& one : is_simple ? split(argument, ',') : Strings{argument})
    append(words,
           is_readable(one) ? Strings{flag, one} : Strings{"--set-json", one.substr(0, one.find('=') + 1) + kBlank});
  return words;
}

Strings with_blanks(const Strings& argv, const redact::Redactor& redactor, redact::Reader reader) {
  Strings words;
  for (size_t i = 0; i < argv.size(); ++i) {
    if (is_set_flag(argv[i]) && i + 1 < argv.size()) {
      append(words, set_with_blanks(argv[i], argv[i + 1], redactor, reader));
      ++i;
    } else if (contains(argv[i], "{")) {
      words.push_back(argv[i]);
    } else {
      const bool is_secret_place =
          i > 0 && argv[i - 1] == "--repo" && redactor.without_secrets(argv[i]) == redact::kRedacted;
      const bool is_whole =
          !contains(argv[i], redact::kRedacted) && redact::with_urls_redacted(argv[i], reader) == argv[i];
      words.push_back(is_whole && !is_secret_place ? argv[i] : "URL");
    }
  }
  return words;
}

/// Whether it works as it is, and has nothing of the user's own that a log must not have.
bool is_fit_for_log(const Invocation& run, const redact::Redactor& redactor) {
  if (run.has_free_text || with_blanks(run.argv, redactor, redact::Reader::kAnyone) != run.argv) return false;
  return std::ranges::adjacent_find(run.argv, [](const std::string& flag, const std::string& word) {
           // A plain `--set KEY=VALUE` is driftgate's own advice to try a value.
           return is_one_of(word, {kBlank, "URL"}) ||
                  (is_set_flag(flag) && flag != "--set" && word.ends_with("=VALUE")) ||
                  is_one_of(flag, {"--username", "--description", "--labels", "-l", "--post-renderer-args"});
         }) == run.argv.end();
}

std::string without_its_command(const Remedy& remedy) {
  const Strings& argv = remedy.commands.front().argv;
  if (remedy.accepts()) {
    return argv[1] == "accept" ? "run `driftgate accept " + argv[2] + " --reason TEXT` with the flags of this run"
                               : "run this again with `--accept " + argv[3] + "`";
  }
  return trim(remedy.prose + " (the command has values that are not for a log; a plan on a terminal shows it)");
}

}  // namespace

Remedy redacted(Remedy remedy, const redact::Redactor& redactor, redact::Reader reader) {
  const auto repeats_secret = [&](const std::string& word) {
    return contains(word, "{") && redactor.without_secrets(word) != word;
  };
  for (Invocation& run : remedy.commands) {
    if (reader == redact::Reader::kAnyone && !is_fit_for_log(run, redactor))
      return {remedy.label, without_its_command(remedy)};
    run.argv = with_blanks(run.argv, redactor, reader);
    if (std::ranges::any_of(run.argv, repeats_secret))
      return {remedy.label, "make that change by hand; the command is not shown, as it would repeat a Secret's data"};
  }
  return remedy;
}

std::string typed(const Strings& argv) {
  return join(
      mapped(argv, [&](const std::string& word) { return word == kUsersWords ? '"' + word + '"' : shell_quote(word); }),
      " ");
}

std::string typed(const Commands& commands) {
  std::string line;
  for (const Invocation& run : commands) line += (line.empty() ? "" : run.piped ? " | " : " && ") + typed(run.argv);
  return line;
}

Strings remedy_lines(const Remedies& remedies) {
  constexpr size_t kLabelWidth = 19;
  Strings lines;
  for (const auto& [label, prose, commands, aside, promise, must_lift] : remedies) {
    std::string line = label.empty() ? "" : label + ": ";
    if (!label.empty() || !lines.empty()) line.resize(std::max(line.size(), kLabelWidth), ' ');
    lines.push_back(line + trim(prose + " " + typed(commands)) + (aside.empty() ? "" : "  " + aside));
  }
  return lines;
}

}  // namespace driftgate::inline model
