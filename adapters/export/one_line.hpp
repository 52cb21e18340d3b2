#pragma once
#include <algorithm>
#include <string>

namespace kinetrace {

/// With spaces for control characters, which a name from a file must not bring to a terminal or a graph file.
inline std::string on_one_line(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return text;
}

}  // namespace kinetrace
