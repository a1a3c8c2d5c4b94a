#include "cli/terminal.hpp"

#include <unistd.h>

#include <iostream>

#include "base/error.hpp"
#include "base/files.hpp"

namespace driftgate {

bool wants_colour(int descriptor) {
  return isatty(descriptor) != 0 && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
}

void print(const std::string& text) {
  if (!(std::cout << text << std::flush)) throw Error("cannot write to standard output: " + last_system_error());
}

}  // namespace driftgate
