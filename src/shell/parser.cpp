#include "shell/parser.hpp"

#include "base/error.hpp"

namespace driftgate::shell {
namespace {

constexpr int kDeepestSyntax = 100;

Statement parent_of(Statement::Kind kind, Statement child) {
  Statement node{kind};
  node.children.push_back(std::move(child));
  return node;
}

}  // namespace

Statement parse_script(std::string_view script) { return Parser(script).script(); }

Statement parse_words(std::string_view text) { return Parser(text).words(); }

bool Parser::take(std::string_view text) {
  if (!rest_.starts_with(text)) return false;
  rest_.remove_prefix(text.size());
  return true;
}

std::string_view Parser::take_up_to(size_t length) {
  const std::string_view taken = rest_.substr(0, length);
  rest_.remove_prefix(taken.size());
  return taken;
}

bool Parser::at_any(std::string_view characters) const {
  return !rest_.empty() && characters.find(rest_[0]) != std::string_view::npos;
}

bool Parser::at_keyword(std::string_view keyword) const {
  return rest_.starts_with(keyword) && contains(" \t\n;&|()<>", rest_.substr(keyword.size(), 1));
}

bool Parser::take_keyword(std::string_view keyword) {
  skip_blanks();
  return at_keyword(keyword) && take(keyword);
}

void Parser::require(bool holds) {
  if (!holds) throw OutsideGrammar();
}

void Parser::skip_blanks() {
  while (take(" ") || take("\t") || take("\\\n")) {
  }
  if (at_any("#")) take_up_to(rest_.find('\n'));
}

void Parser::skip_lines() {
  for (skip_blanks(); take("\n"); skip_blanks()) read_documents();
}

void Parser::descend() {
  if (++depth_ > kDeepestSyntax) throw Error("its script nests too deeply to be read");
}

/// A shell runs each command before it reads the next, so what precedes a fault still counts.
Statement Parser::script() {
  Statement all;
  std::string_view start = rest_;
  try {
    for (skip_lines(); !rest_.empty(); skip_lines()) {
      start = rest_;
      all.children.push_back(statement());
    }
  } catch (const OutsideGrammar&) {
    all.children.push_back({Statement::Kind::kUnreadable, std::string(start)});
  }
  return all;
}

Statement Parser::words() {
  Statement all{Statement::Kind::kSimple};
  try {
    for (skip_lines(); !rest_.empty(); skip_lines()) all.words.push_back(word());
  } catch (const OutsideGrammar&) {
    return {Statement::Kind::kUnreadable};
  }
  return all;
}

Statement Parser::list() {
  const auto at_end = [&] {
    const auto closers = {"then", "else", "elif", "fi", "do", "done", "esac", "}"};
    return rest_.empty() || at_any(");") ||
           std::ranges::any_of(closers, [&](const char* closer) { return at_keyword(closer); });
  };
  Statement all;
  for (skip_lines(); !at_end(); skip_lines()) all.children.push_back(statement());
  return all;
}

Statement Parser::list_until(std::string_view keyword) {
  Statement all = list();
  require(take_keyword(keyword));
  return all;
}

Statement Parser::statement() {
  Statement node = chain(&Parser::pipeline, "&|");
  if (take("&")) return parent_of(Statement::Kind::kBackground, std::move(node));
  if (!rest_.starts_with(";;")) take(";");
  return node;
}

/// Operands with && or || between them, as far as `signs` has these.
Statement Parser::chain(Statement (Parser::*operand)(), std::string_view signs) {
  Statement node = parent_of(Statement::Kind::kAndOr, (this->*operand)());
  for (skip_blanks(); at_any(signs) && rest_.size() > 1 && rest_[1] == rest_[0]; skip_blanks()) {
    node.text += take_up_to(2)[0];
    skip_lines();
    node.children.push_back((this->*operand)());
  }
  if (node.text.empty()) return std::move(node.children[0]);
  return node;
}

Statement Parser::pipeline() {
  const bool negated = take_keyword("!");
  if (take_keyword("time")) take_keyword("-p");
  Statement stages = parent_of(Statement::Kind::kPipeline, command());
  while (!rest_.starts_with("||") && take("|")) {
    skip_lines();
    stages.children.push_back(command());
  }
  Statement node = std::move(stages.children.size() == 1 ? stages.children[0] : stages);
  if (negated) return parent_of(Statement::Kind::kNot, std::move(node));
  return node;
}

Statement Parser::command() {
  descend();
  Statement node = compound();
  while (redirection(node)) {
  }
  --depth_;
  return node;
}

Statement Parser::compound() {
  if (take_keyword("{")) return list_until("}");
  if (take_keyword("if")) return conditional();
  if (take_keyword("for")) return for_loop();
  if (take_keyword("case")) return case_choice();
  if (take("((")) return {Statement::Kind::kArithmetic, "", {arithmetic()}};
  if (take("(")) {
    Statement node = parent_of(Statement::Kind::kSubshell, list());
    require(take(")"));
    return node;
  }
  if (const bool until = take_keyword("until"); until || take_keyword("while")) {
    Statement node = parent_of(until ? Statement::Kind::kUntil : Statement::Kind::kWhile, list_until("do"));
    node.children.push_back(list_until("done"));
    return node;
  }
  if (take_keyword("[[")) {
    Statement node = chain(&Parser::comparisons, "|");
    require(take_keyword("]]"));
    return node;
  }
  if (take_keyword("function")) return function(std::string(bare_text(word())));
  for (const char* keyword : {"then", "else", "elif", "fi", "do", "done", "esac", "}", "!", "select", "coproc"}) {
    require(!at_keyword(keyword));
  }
  return simple();
}

Statement Parser::simple() {
  Statement node{Statement::Kind::kSimple};
  for (;;) {
    if (redirection(node)) continue;
    if (rest_.empty() || at_any("\n;&|)")) break;
    if (at_any("(") && node.words.size() == 1) return function(std::string(bare_text(node.words[0])));
    Word next = word();
    if (at_any("(") && bare_text(next).ends_with('=')) next.push_back(array());
    node.words.push_back(std::move(next));
  }
  require(!node.words.empty() || !node.redirections.empty());
  return node;
}

Statement Parser::function(std::string name) {
  require(!name.empty());
  skip_blanks();
  if (take("(")) {
    skip_blanks();
    require(take(")"));
  }
  skip_lines();
  Statement node = parent_of(Statement::Kind::kFunction, command());
  node.text = std::move(name);
  return node;
}

Statement Parser::conditional() {
  Statement node{Statement::Kind::kIf};
  do {
    node.children.push_back(list_until("then"));
    node.children.push_back(list());
  } while (take_keyword("elif"));
  if (take_keyword("else")) node.children.push_back(list());
  require(take_keyword("fi"));
  return node;
}

Statement Parser::for_loop() {
  Statement node{Statement::Kind::kFor};
  skip_blanks();
  if (take("((")) {
    node = parent_of(Statement::Kind::kWhile, {Statement::Kind::kArithmetic, "", {arithmetic()}});
  } else {
    node.text = bare_text(word());
    require(is_name(node.text));
    skip_lines();
    if (take_keyword("in")) {
      for (skip_blanks(); !at_any(";\n"); skip_blanks()) node.words.push_back(word());
    } else {
      node.words = {{{.kind = Part::Kind::kParameter, .quoted = true, .text = "@"}}};
    }
  }
  skip_blanks();
  take(";");
  skip_lines();
  require(take_keyword("do"));
  node.children.push_back(list_until("done"));
  return node;
}

Statement Parser::case_choice() {
  Statement node{Statement::Kind::kCase, "", {word()}};
  skip_lines();
  require(take_keyword("in"));
  for (skip_lines(); !take_keyword("esac"); skip_lines()) {
    take("(");
    std::vector<Word> patterns;
    do {
      patterns.push_back(word());
      skip_blanks();
    } while (take("|"));
    require(take(")"));
    node.children.push_back(list());
    node.children.back().words = std::move(patterns);
    require(take(";;") || at_keyword("esac"));
  }
  return node;
}

/// Within [[ ]], && binds more tightly than ||.
Statement Parser::comparisons() { return chain(&Parser::comparison, "&"); }

Statement Parser::comparison() {
  descend();
  skip_lines();
  Statement node{Statement::Kind::kTest};
  if (take_keyword("!")) {
    node = parent_of(Statement::Kind::kNot, comparison());
  } else if (take("(")) {
    node = chain(&Parser::comparisons, "|");
    require(take(")"));
  } else {
    for (; !at_keyword("]]") && !at_any("&|)"); skip_lines()) {
      if (!node.words.empty() && bare_text(node.words.back()) == "=~") {
        node.words.push_back(parts_until(" \t\n", Quoting::kNone));
      } else {
        node.words.push_back(at_any("<>") ? Word{{.text = std::string(take_up_to(1))}} : word());
      }
    }
  }
  --depth_;
  return node;
}

bool Parser::redirection(Statement& node) {
  skip_blanks();
  const size_t digits = at_any("0123456789") ? 1 : 0;
  const std::string_view ahead = rest_.substr(digits);
  if (ahead.starts_with("<(") || ahead.starts_with(">(")) return false;
  for (const std::string_view sign : {"<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">", "&>>", "&>"}) {
    if (!ahead.starts_with(sign) || (digits > 0 && sign[0] == '&')) continue;
    const int usual = sign[0] == '<' ? 0 : 1;
    Redirection found{digits > 0 ? rest_[0] - '0' : usual, std::string(sign)};
    take_up_to(digits + sign.size());
    found.target = std::make_shared<Word>(word());
    if (sign == "<<" || sign == "<<-") {
      Document document{"", false, sign == "<<-", found.target};
      for (const Part& part : *found.target) {
        require(part.kind == Part::Kind::kText);
        document.delimiter += part.text;
        document.is_literal |= part.quoted;
      }
      found.sign = "<<";
      found.target->clear();
      documents_.push_back(std::move(document));
    }
    node.redirections.push_back(std::move(found));
    return true;
  }
  return false;
}

}  // namespace driftgate::shell
