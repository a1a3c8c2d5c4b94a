#include "cli/arguments.hpp"

#include <CLI/CLI.hpp>
#include <span>

#include "base/error.hpp"
#include "base/lists.hpp"
#include "base/log.hpp"
#include "cli/command_table.hpp"
#include "helm/flags.hpp"
#include "redact/redactor.hpp"

namespace driftgate::cli {
namespace {

CLI::Option* declare(CLI::App& app, const FlagSpec& flag) {
  const std::string names = join(flag.spellings(), ",");
  CLI::Option* option = flag.value.empty() ? app.add_flag(names) : app.add_option(names);
  const bool may_lack_value =
      flag.is_helms && (helm::find_helm_flag(flag.name)->takes == helm::HelmFlag::Takes::kOptionalChoice ||
                        flag.name == "--server-side");
  if (may_lack_value) option->expected(0, 1)->default_str("true");
  return option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

/// `command` is null where none was named.
Error unknown_flag(const std::string& word, const CommandSpec* command) {
  const std::string name = word.substr(0, word.find('='));
  Strings known;
  for (const FlagSpec& flag : all_flags()) {
    if (command == nullptr || command->takes(flag)) known.push_back(flag.name);
  }
  const auto likely = nearest_word(name, known);
  return Error("unexpected argument " + name + (likely ? "; did you mean " + *likely + "?" : ""),
               "See driftgate " + (command == nullptr ? "" : command->name + " ") + "--help.");
}

}  // namespace

bool Arguments::is_on(const std::string& flag) const {
  const auto value = has(flag) ? helm::parse_switch(text(flag)) : false;
  if (!value) throw Error(flag + " takes no value", "Write it alone.");
  return *value;
}

Arguments parse_arguments(const Strings& words) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  const auto options = mapped(all_flags(), [&](const FlagSpec& flag) { return declare(app, flag); });
  std::string mistake;
  try {
    app.parse(Strings(words.rbegin(), words.rend()));
  } catch (const CLI::ParseError& error) {
    mistake = error.what();
  }
  Arguments given{.words = app.remaining()};
  for (size_t i = 0; i < options.size(); ++i) {
    if (options[i]->count() > 0) given.flags[all_flags()[i].name] = options[i]->results();
  }
  // First, so that a mistake in another flag is logged in that format too.
  if (given.text("--log-format") == "json") log_as_json();
  if (!mistake.empty()) throw Error(redact::Redactor().error_line(mistake), "See driftgate --help.");

  const auto dashes = std::ranges::find(given.words, "--");
  for (const std::string& word : std::span(given.words.begin(), dashes)) {
    if (word.starts_with('-') && word != "-")
      throw unknown_flag(word, find_command(given.has("--plan") ? Strings{"plan"} : given.words));
  }
  if (dashes != given.words.end()) given.words.erase(dashes);
  for (const auto& [name, values] : given.flags) {
    const Strings& choices = find_flag(name)->choices;
    if (!choices.empty() && !is_listed(values.back(), choices))
      throw Error(name + " cannot be " + values.back(), "Use one of: " + join(choices, ", ") + ".");
  }
  return given;
}

}  // namespace driftgate::cli
