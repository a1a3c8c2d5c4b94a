#include "shell/interpreter.hpp"

namespace driftgate::shell {
namespace {

/// The last part of a path, as far as it is known.
std::string program_name(const Value& word) {
  const std::string& end = word.is_known() ? word.text : word.ending;
  return word.is_known() || contains(end, "/") ? end.substr(end.rfind('/') + 1) : "";
}

bool is_helm(const std::string& name) { return is_one_of(name, {"helm", "helm3", "helm4"}); }

bool is_shell(const std::string& name) { return is_one_of(name, {"sh", "bash", "ash", "dash"}); }

/// Programs that run the rest of their words as they are, and do nothing else that matters here.
bool is_plain_wrapper(const std::string& name) {
  return is_one_of(name, {"timeout", "nice", "nohup", "time", "tini", "dumb-init", "flock", "stdbuf", "setsid",
                          "busybox", "sudo", "gosu", "su-exec", "ionice"});
}

/// Whether the word, were a shell to run it, would run helm: "helm uninstall web", or "cd /x && helm ...".
bool is_helm_command(const Value& word) {
  std::string text = word.text;
  std::ranges::replace_if(text, [](char c) { return contains("&|(\n", std::string(1, c)); }, ';');
  return std::ranges::any_of(split(text, ';'), [&](const std::string& command) {
    const Strings words = split_words(command);
    return words.size() > (word.is_known() ? 1U : 0U) && is_helm(program_name(known(words[0])));
  });
}

/// The program that a script's first line names, and its options; "sh" where it names none.
Values interpreter_of(const std::string& script) {
  const Strings words = script.starts_with("#!") ? split_words(script.substr(2, script.find('\n') - 2)) : Strings();
  const auto program = std::ranges::find_if(words, [](const std::string& word) {
    return !word.starts_with('-') && !is_one_of(program_name(known(word)), {"env", "busybox"});
  });
  return mapped(program == words.end() ? Strings{"sh"} : Strings(program, words.end()), known);
}

/// Where a program may be mounted.
Values places_of(const Value& program, const State& state) {
  if (!program.is_known() || is_plain_tool(program.text)) return {};
  if (contains(program.text, "/")) return {program};
  const Value path = state.get("PATH").value();
  Values places;
  for (const std::string& folder : split(path.text + ":" + path.ending + ":/usr/local/bin:/usr/bin", ':')) {
    if (folder.starts_with('/')) places.push_back(known(folder + "/" + program.text));
  }
  if (program.text.ends_with(".sh")) places.push_back(known("./" + program.text));
  return places;
}

}  // namespace

bool is_plain_tool(const std::string& name) {
  return is_one_of(name,
                   {"curl", "wget",  "echo",  "printf",  "cat",    "grep",     "sed",    "awk",     "cut",   "tr",
                    "sort", "head",  "tail",  "tee",     "jq",     "yq",       "date",   "sleep",   "mkdir", "mktemp",
                    "rm",   "mv",    "cp",    "ln",      "ls",     "chmod",    "tar",    "install", "touch", "wc",
                    "seq",  "which", "type",  "hash",    "apk",    "apt-get",  "base64", "git",     "diff",  "cmp",
                    "wait", "umask", "uname", "dirname", "logger", "basename", "test"});
}

Outcome Interpreter::run_program(const Values& words, State state) {
  spend(size_of(words));
  descend();
  Outcome outcome = run_named_program(words, std::move(state));
  --depth_;
  return outcome;
}

Outcome Interpreter::run_named_program(const Values& words, State state) {
  const std::string name = program_name(words[0]);
  for (const Value& place : places_of(words[0], state)) {
    const auto script = mounted(place, state);
    if (!script) continue;
    const Values program = interpreter_of(*script);
    if (is_shell(program_name(program[0]))) return run_shell(program + Values{place} + after(words, 1), state);
    return run_script(program[0], known(*script), words, state, state.inherited());
  }
  if (is_helm(name)) return run_helm(after(words, 1), std::move(state));
  if (is_shell(name) || is_one_of(name, {"zsh", "ksh"})) return run_shell(words, state);
  if (name == "env") return run_env(words, state);
  if (name == "which" && words.size() == 2 && is_helm(program_name(words[1]))) {
    extend(state.output, unknown("$(...)"));
    return printing(known("/helm\n"), Truth::kMaybe, std::move(state));
  }
  if (name == "cat" && state.output.is_known() && words.size() <= 2) {
    const Value text = words.size() == 2 ? content_of(words[1], state) : context_.input.value_or(unknown("$(cat)"));
    return printing(text, text.is_known() ? Truth::kYes : Truth::kMaybe, std::move(state));
  }
  if (name == "dirname" && words.size() == 2 && words[1].is_known() && words[1].text.starts_with('/') &&
      !words[1].text.ends_with('/') && !contains(words[1].text, "//")) {
    const size_t end = std::max<size_t>(words[1].text.rfind('/'), 1);
    return printing(known(words[1].text.substr(0, end) + "\n"), Truth::kYes, std::move(state));
  }
  return run_other_program(words, std::move(state));
}

/// Any program may be a wrapper: where helm, a shell or a script is among its arguments, that is taken to run.
Outcome Interpreter::run_other_program(const Values& words, State state) {
  const std::string name = program_name(words[0]);
  const bool is_tool = is_plain_tool(name);
  const std::string what = words[0].is_known() ? "`" + shorten(name, 80) + "`" : words[0].unresolved;
  for (size_t i = 1; i < words.size() && !is_tool; ++i) {
    const std::string inner = program_name(words[i]);
    const bool is_script = inner.ends_with(".sh") || (is_plain_wrapper(name) && contains(words[i].text, "/"))
                               ? mounted(words[i], state).has_value()
                               : words[i].text.starts_with('/') && content_of(words[i], state).text.starts_with("#!");
    if (is_helm(inner) || is_shell(inner) || inner == "env" || inner == "xargs" || is_script) {
      return run_wrapped(name, after(words, i), std::move(state));
    }
    const bool is_code = words[i - 1].is("-c") || words[i - 1].is("--command");
    const bool may_be_helm = is_plain_wrapper(name) && (words[i].origins & kHelmText) != 0;
    if ((is_code && contains(words[i].text, "helm ")) || may_be_helm || is_helm_command(words[i])) unreadable_ = what;
  }
  const bool is_path = contains(words[0].text, "/") || contains(words[0].ending, "/");
  // It may be a function or a built-in command, or set an item of an array.
  if (!is_path && (!words[0].is_known() || contains(name, "]="))) {
    return give_up(what, std::move(state), has_word(words, {"upgrade"}) ? kHelmText : origins_of(words));
  }
  if (is_path && (content_of(words[0], state).origins & kHelmText) != 0) unreadable_ = what;
  note_effects(name, words, state);
  if (is_tool || is_one_of(name, {"dpkg", "xargs"})) return run_filter(name, words, std::move(state));
  return run_unknown_program(words, std::move(state));
}

Outcome Interpreter::run_wrapped(const std::string& wrapper, Values command, State state) {
  if (is_one_of(wrapper, {"xargs", "parallel", "find", "ssh", "kubectl", "oc", "docker"})) {
    // These run it elsewhere, or put arguments of their own in any place, though hardly in that of the subcommand.
    const unsigned origins = origins_of(command) | (context_.input ? origins_of(*context_.input) : 0U);
    command.resize(is_helm(program_name(command[0])) && command.size() > 1 && is_name(command[1].text) ? 2 : 1);
    command.push_back(unknown_words("what `" + wrapper + "` passes", origins));
  }
  if (!is_plain_wrapper(wrapper)) {
    write(unknown("a wrapper"), {}, state);
    extend(state.output, unknown("$(...)"));
  }
  Outcome outcome = run_program(command, state);
  if (assumption_ == Assumption::kNone) outcome.add(ended(Truth::kMaybe, std::move(state)));
  return outcome;
}

Outcome Interpreter::run_env(const Values& words, const State& state) {
  return in_process(state, state.inherited(), [&](State child) {
    for (size_t i = 1; i < words.size(); ++i) {
      Value word = words[i];
      if (const size_t length = word.may_split ? 0 : assignment_length(word.text); length > 0) {
        word.text.erase(0, length);
        child.put(words[i].text.substr(0, length - 1), {{word}, Truth::kYes, Truth::kYes});
      } else if (word.text.starts_with('-') || program_name(word).empty()) {
        doubt("an argument of `env`");
        return run_other_program(Values{known("timeout")} + after(words, i), std::move(child));
      } else {
        return run_program(after(words, i), std::move(child));
      }
    }
    return printing(unknown("$(env)"), Truth::kYes, std::move(child));
  });
}

Outcome Interpreter::run_shell(const Values& words, const State& state) {
  State child = state.inherited();
  std::string options;
  size_t i = 1;
  for (; i < words.size() && words[i].is_known() && contains_any(words[i].text.substr(0, 1), {"-", "+"}); ++i) {
    const std::string& word = words[i].text;
    if (word.starts_with("--")) continue;
    if (word[0] == '-') options += word;
    if (!contains_any(word, {"o", "O"})) continue;
    ++i;
    if (i < words.size() && words[i].is("allexport")) options += "a";
  }
  child.exports_all = truth(contains(options, "a"));
  const Values rest = after(words, i);
  if (contains(options, "c") && !rest.empty()) {
    return run_script(words[0], rest[0], rest.size() > 1 ? after(rest, 1) : Values{words[0]}, state, std::move(child));
  }
  if (rest.empty() || contains(options, "s")) {
    return run_script(words[0], context_.input.value_or(Value()), Values{words[0]} + rest, state, std::move(child));
  }
  const auto script = mounted(rest[0], state);
  Value text = script ? known(*script) : content_of(rest[0], state);
  if (!rest[0].is_known()) text.origins |= origins_of(after(rest, 1));
  return run_script(words[0], text, rest, state, std::move(child));
}

/// `arguments` starts with $0.
Outcome Interpreter::run_script(const Value& shell, const Value& text, const Values& arguments, const State& state,
                                State child) {
  const std::string name = program_name(shell);
  if (!text.is_known() || !is_shell(name)) {
    if ((origins_of(text) & kHelmText) != 0)
      unreadable_ = text.is_known() ? "a script for " + shorten(name, 80) : text.unresolved;
    State end = state;
    write(unknown("a script that cannot be read"), {}, end);
    return printing(unknown("$(...)", origins_of(arguments)), Truth::kMaybe, std::move(end));
  }
  child.script = arguments[0].may_split ? unknown(arguments[0].unresolved) : arguments[0];
  child.arguments = arguments[0].may_split ? Values{unknown_words(arguments[0].unresolved, origins_of(arguments))}
                                           : after(arguments, 1);
  return in_process(state, std::move(child), [&](State start) {
    context_ = {.is_bash = name == "bash", .input = context_.input};
    if (context_.is_bash && contains(start.script.text, "/") && mounted(start.script, start) == text.text) {
      start.put("BASH_SOURCE", {{start.script}});
    }
    if (context_.is_bash && start.get("BASH_ENV").set != Truth::kNo) doubt("the file in $BASH_ENV");
    return run_code(text, "", std::move(start));
  });
}

Outcome Interpreter::run_helm(const Values& words, State state) {
  HelmRun run{.words = {words.begin(), words.end()}, .directory = state.directory};
  if (!doubt_.empty()) run.directory = unknown(doubt_);
  run.kubeconfig_change = kubeconfig_change_;
  for (const auto& [path, content] : state.files)
    run.written[path] = distrusts_files_ || !doubt_.empty() ? unknown("a write") : content;
  if (context_.input) run.input = *context_.input;
  Strings names = state.surroundings->helm_variables ? state.surroundings->helm_variables() : Strings();
  names.emplace_back("KUBECONFIG");
  for (const auto& entry : state.variables) {
    if (entry.first.starts_with("HELM_")) names.push_back(entry.first);
  }
  for (const std::string& name : names) {
    const Variable variable = state.get(name);
    spend(4 * size_of(variable.items));
    if (variable.exported == Truth::kNo || variable.set == Truth::kNo) continue;
    const Value value = variable.value();
    const bool is_certain =
        doubt_.empty() && variable.exported == Truth::kYes && variable.set == Truth::kYes && !variable.is_array;
    run.environment[name] =
        is_certain ? value : unknown(value.is_known() ? "$" + name + ", which may not be exported" : value.unresolved);
  }
  // Kubernetes fills in $(NAME) as it starts the pod.
  for (const std::string& name : state.surroundings->unknown_variables) {
    for (ShellWord& word : run.words) {
      const size_t start = word.text.find("$(" + name + ")");
      if (start != std::string::npos) word = {word.text.substr(0, start), "$(" + name + ")", word.may_split};
    }
  }
  runs_.push_back(std::move(run));
  note_effects("helm", Values{known("helm")} + words, state);
  return answer_of_helm(words, std::move(state));
}

}  // namespace driftgate::shell
