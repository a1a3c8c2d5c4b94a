#pragma once

#include <string>

namespace driftgate {

/// Only on a terminal, and not under NO_COLOR.
bool wants_colour(int descriptor);

/// To standard output. Throws where it cannot all be written.
void print(const std::string& text);

}  // namespace driftgate
