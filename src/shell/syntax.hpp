#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace driftgate::shell {

struct Statement;
struct Part;
using Word = std::vector<Part>;

/// A stretch of a word.
struct Part {
  enum class Kind {
    kText,
    kEscapes,     ///< $'text', which not every shell has.
    kTilde,       ///< One that stands for the home directory, if its place allows.
    kParameter,   ///< ${text[subscript] operation operand}
    kOutput,      ///< $(commands)
    kPipe,        ///< <(commands)
    kArithmetic,  ///< $((operand))
    kArray,       ///< The (items) of an assignment, which are the words of `commands`.
  };
  Kind kind = Kind::kText;
  bool quoted = false;
  std::string text;
  std::string subscript;
  std::string operation;  ///< ":-", "##" and so on; "length"; "other" for one that is not understood.
  Word operand;
  std::shared_ptr<const Statement> commands;
};

struct Redirection {
  int descriptor = 0;
  std::string sign;
  std::shared_ptr<Word> target;  ///< For "<<", the document, which the parser reaches later.
};

struct Statement {
  enum class Kind {
    kSimple,
    kList,
    kAndOr,  ///< `text` has a '&' or a '|' for each child after the first.
    kNot,
    kPipeline,
    kBackground,
    kSubshell,
    kIf,  ///< Pairs of a condition and a body, and perhaps a last body.
    kWhile,
    kUntil,
    kFor,         ///< `text` is the variable.
    kCase,        ///< Each child is a list whose `words` are its patterns.
    kFunction,    ///< `text` is the name.
    kTest,        ///< One comparison within [[ ]].
    kArithmetic,  ///< ((word))
    kUnreadable,  ///< `text` is the rest of a script, from the first command that is outside the grammar.
  };
  Kind kind = Kind::kList;
  std::string text;
  std::vector<Word> words;
  std::vector<Statement> children;
  std::vector<Redirection> redirections;
};

/// Throws only where the script nests too deeply.
Statement parse_script(std::string_view script);
/// A simple command over any number of lines, or an unreadable node.
Statement parse_words(std::string_view text);

bool is_name_character(char c);
bool is_name(std::string_view text);
/// The text of a word that has no quotes and no expansions; else nothing.
std::string_view bare_text(const Word& word);
/// The length of the "NAME=" or "NAME+=" with which the text starts; else 0.
size_t assignment_length(std::string_view text);
size_t assignment_length(const Word& word);

}  // namespace driftgate::shell
