#pragma once
#include <string>

namespace kinetrace {

/// Appends what printf's "%.*g" gives. Result files are mostly such numbers, and for those that need no
/// exponent this is several times as fast as std::to_chars.
void append_rounded(std::string& text, double value, int digits);

}  // namespace kinetrace
