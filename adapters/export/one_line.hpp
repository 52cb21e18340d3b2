#pragma once
#include <algorithm>
#include <string>

namespace kinetrace {

/// With spaces for control characters, which a name from a file must not bring to a terminal or a graph file.
inline std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return text;
}

/// The same, for an XML attribute or element.
inline std::string as_xml(const std::string& text) {
  std::string escaped;
  for (const char c : on_one_line(text)) {
    if (std::string_view("<>&\"").find(c) == std::string_view::npos) {
      escaped += c;
    } else {
      escaped += "&#" + std::to_string(int{c}) + ';';
    }
  }
  return escaped;
}

}  // namespace kinetrace
