#pragma once

#include <map>

#include "base/text.hpp"

namespace driftgate::cli {

/// driftgate's own words of a command line, told apart but not yet understood.
struct Arguments {
  Strings words;                         ///< The command's name, and then its arguments.
  std::map<std::string, Strings> flags;  ///< By name, the values in their order. A switch has "true".

  bool has(const std::string& flag) const { return flags.contains(flag); }
  /// The last value; empty where the flag was not given.
  std::string text(const std::string& flag) const { return has(flag) ? flags.at(flag).back() : ""; }
  Strings all(const std::string& flag) const { return has(flag) ? flags.at(flag) : Strings(); }
  /// Of a switch, which may be written as --flag=false.
  bool is_on(const std::string& flag) const;
};

/// Takes the flags of all commands, wherever they stand. Throws for any other, and for a value that is none of its
/// flag's choices.
Arguments parse_arguments(const Strings& words);

}  // namespace driftgate::cli
