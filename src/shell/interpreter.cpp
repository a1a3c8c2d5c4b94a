#include "shell/interpreter.hpp"

#include "base/error.hpp"

namespace driftgate::shell {
namespace {

constexpr size_t kBudget = 100'000'000;  // Roughly, bytes copied.
constexpr int kDeepestCall = 200;
constexpr int kExactRounds = 40;

Outcome inverted(Outcome outcome) {
  auto succeeded = outcome.take(kSuccess);
  if (auto failed = outcome.take(kFailure)) outcome.add(kSuccess, std::move(*failed));
  if (succeeded) outcome.add(kFailure, std::move(*succeeded));
  return outcome;
}

/// Gives the state in which the next round starts, and adds to `after` the ways that leave the loop.
std::optional<State> end_round(Outcome outcome, Outcome& after) {
  outcome.land(Ending::Jump::kContinue);
  std::optional<State> next = outcome.take_next();
  if (auto left = outcome.take({Ending::Jump::kBreak})) after.add(ended(Truth::kMaybe, std::move(*left)));
  after.add(std::move(outcome));
  return next;
}

}  // namespace

void Interpreter::spend(size_t bytes) {
  spent_ += bytes;
  if (spent_ > kBudget) throw Error("its script is too long or too involved to be read");
}

void Interpreter::descend() {
  if (++depth_ > kDeepestCall) throw Error("its script nests too deeply to be read");
}

Outcome Interpreter::run(const Statement& node, State state) {
  spend(4 * state.size() + (context_.input ? context_.input->text.size() : 0));
  descend();
  const auto bare = [&](State start) { return run_bare(node, std::move(start)); };
  Outcome outcome = node.kind == Statement::Kind::kSimple ? run_simple(node, std::move(state))
                                                          : redirected(node, std::move(state), bare);
  for (auto& [ending, end] : outcome.states) end.has_succeeded = ending == kSuccess;
  --depth_;
  return outcome;
}

Outcome Interpreter::run_bare(const Statement& node, State state) {
  const auto first_child = [&](State start) { return run(node.children[0], std::move(start)); };
  switch (node.kind) {
    case Statement::Kind::kSimple:
    case Statement::Kind::kList:
      return run_list(node, std::move(state));
    case Statement::Kind::kAndOr:
      return run_and_or(node, std::move(state));
    case Statement::Kind::kNot:
      return inverted(run_tested(node.children[0], std::move(state)));
    case Statement::Kind::kPipeline:
      return run_pipeline(node, std::move(state));
    case Statement::Kind::kSubshell:
      return in_process(state, state, first_child);
    case Statement::Kind::kIf:
      return run_if(node, std::move(state));
    case Statement::Kind::kWhile:
    case Statement::Kind::kUntil:
      return run_while(node, std::move(state));
    case Statement::Kind::kFor:
      return run_for(node, std::move(state));
    case Statement::Kind::kCase:
      return run_case(node, std::move(state));
    case Statement::Kind::kTest:
      return run_comparison(node, std::move(state));
    case Statement::Kind::kBackground: {
      extend(state.output, unknown("a command in the background"));
      const size_t writes = writes_;
      in_process(state, state, first_child);
      distrusts_files_ |= writes_ != writes;
      break;
    }
    case Statement::Kind::kFunction:
      state.functions[node.text] = &node;
      break;
    case Statement::Kind::kArithmetic:
      expand_arithmetic(node.words[0], state);
      return ended(Truth::kMaybe, std::move(state));
    case Statement::Kind::kUnreadable:
      return give_up("shell syntax that driftgate does not read", std::move(state), origins_of(known(node.text)));
  }
  return ended(Truth::kYes, std::move(state));
}

Outcome Interpreter::run_tested(const Statement& node, State state) {
  const bool outer = std::exchange(context_.is_tested, true);
  Outcome outcome = run(node, std::move(state));
  context_.is_tested = outer;
  return outcome;
}

Outcome Interpreter::run_list(const Statement& node, State state) {
  Outcome outcome = ended(Truth::kYes, std::move(state));
  for (const Statement& child : node.children) {
    std::optional<State> next = outcome.take_next();
    if (!next) break;
    outcome.add(run(child, std::move(*next)));
    // Shells differ in where `set -e` applies, so a failure may always end the script, and may always be passed.
    const auto failed = outcome.states.find(kFailure);
    if (failed != outcome.states.end() && failed->second.output.is_known() && &child != &node.children.back()) {
      outcome.add({Ending::Jump::kExit, true}, failed->second);
    }
  }
  return outcome;
}

Outcome Interpreter::run_and_or(const Statement& node, State state) {
  Outcome outcome = run_tested(node.children[0], std::move(state));
  for (size_t i = 1; i < node.children.size(); ++i) {
    std::optional<State> next = outcome.take(node.text[i - 1] == '&' ? kSuccess : kFailure);
    if (!next) continue;
    const bool is_last = i + 1 == node.children.size();
    outcome.add(is_last ? run(node.children[i], std::move(*next)) : run_tested(node.children[i], std::move(*next)));
  }
  return outcome;
}

Outcome Interpreter::run_if(const Statement& node, State state) {
  Outcome outcome;
  std::optional<State> rest = std::move(state);
  size_t i = 0;
  for (; rest && i + 1 < node.children.size(); i += 2) {
    Outcome condition = run_tested(node.children[i], std::move(*rest));
    rest = condition.take(kFailure);
    if (auto chosen = condition.take(kSuccess)) outcome.add(run(node.children[i + 1], std::move(*chosen)));
    outcome.add(std::move(condition));
  }
  if (!rest) return outcome;
  outcome.add(i < node.children.size() ? run(node.children[i], std::move(*rest)) : ended(Truth::kYes, *rest));
  return outcome;
}

Outcome Interpreter::run_case(const Statement& node, State state) {
  const Value subject = text_of(expand(node.words[0], state));
  Outcome outcome;
  std::optional<State> rest = std::move(state);
  for (const Statement& choice : node.children) {
    std::optional<State> chosen;
    for (size_t i = 0; rest && i < choice.words.size(); ++i) {
      spend(4 * rest->size() + subject.text.size());
      const Value pattern = pattern_of(expand(choice.words[i], *rest));
      const Truth found = matches(pattern, subject);
      Outcome match = ended(found == Truth::kMaybe ? assumed(subject, "=", pattern) : found, std::move(*rest));
      rest = match.take(kFailure);
      merge_into(chosen, match.take(kSuccess));
    }
    if (chosen) outcome.add(run(choice, std::move(*chosen)));
  }
  if (rest) outcome.add(kSuccess, std::move(*rest));
  return outcome;
}

Outcome Interpreter::run_pipeline(const Statement& node, State state) {
  const Nested nested(*this);
  for (size_t i = 0; i + 1 < node.children.size(); ++i) {
    context_.input = output_of(node.children[i], state);
    if (node.children[i + 1].kind != Statement::Kind::kSimple) stop_sharing_input();
  }
  return in_process(state, state, [&](State start) { return run(node.children.back(), std::move(start)); });
}

std::optional<State> Interpreter::run_round(const Statement& body, State state, Outcome& after) {
  const bool outer = std::exchange(context_.is_in_loop, true);
  Outcome outcome = run(body, std::move(state));
  context_.is_in_loop = outer;
  return end_round(std::move(outcome), after);
}

/// Runs rounds until they show nothing new. After `exact_rounds`, each starts with what holds at the start of all.
void Interpreter::repeat(State state, int exact_rounds, const std::function<std::optional<State>(State)>& round) {
  const auto first = static_cast<std::ptrdiff_t>(runs_.size());
  for (;; --exact_rounds) {
    const auto earlier = static_cast<std::ptrdiff_t>(runs_.size());
    std::optional<State> next = round(state);
    const auto is_repeated = [&](const HelmRun& run) {
      spend(sizeof(HelmRun) * static_cast<size_t>(earlier - first));
      return std::find(runs_.begin() + first, runs_.begin() + earlier, run) != runs_.begin() + earlier;
    };
    runs_.erase(std::remove_if(runs_.begin() + earlier, runs_.end(), is_repeated), runs_.end());
    if (!next || *next == state) return;
    if (exact_rounds > 0) {
      state = std::move(*next);
      continue;
    }
    const State before = state;
    state.merge(*next);
    if (state == before) return;
  }
}

Outcome Interpreter::run_for(const Statement& node, State state) {
  Outcome outcome;
  const Values items = expand_all(node.words, state);
  std::optional<State> next = std::move(state);
  for (size_t i = 0; next && i < items.size(); ++i) {
    const auto round = [&](State start) {
      const Value item = items[i].may_split ? unknown(items[i].unresolved, origins_of(items[i])) : items[i];
      assign({node.text, false, false, {item}}, start);
      return run_round(node.children[0], std::move(start), outcome);
    };
    if (!items[i].may_split) {
      next = round(std::move(*next));
      continue;
    }
    repeat(*next, 0, [&](State start) {
      next = start;
      return round(std::move(start));
    });
  }
  if (next) outcome.add(ended(Truth::kMaybe, std::move(*next)));
  return outcome;
}

Outcome Interpreter::run_while(const Statement& node, State state) {
  Outcome outcome;
  repeat(std::move(state), kExactRounds, [&](State start) -> std::optional<State> {
    const bool outer = std::exchange(context_.is_in_loop, false);
    Outcome condition = run_tested(node.children[0], std::move(start));
    context_.is_in_loop = outer;
    if (node.kind == Statement::Kind::kUntil) condition = inverted(std::move(condition));
    if (auto done = condition.take(kFailure)) outcome.add(ended(Truth::kMaybe, std::move(*done)));
    std::optional<State> next = condition.take(kSuccess);
    outcome.add(std::move(condition));
    return next ? run_round(node.children[1], std::move(*next), outcome) : next;
  });
  return outcome;
}

}  // namespace driftgate::shell
