#include "lib/core/refusal.hpp"

namespace kinetrace {

std::string Refusal::text() const {
  if (!*this) return {};
  std::string sentence = place;
  if (const std::size_t brackets = sentence.find("[]"); brackets != std::string::npos)
    sentence.insert(brackets + 1, std::to_string(element));
  return sentence + " " + cause + ".";
}

}  // namespace kinetrace
