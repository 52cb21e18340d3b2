#pragma once
#include <cstddef>
#include <initializer_list>
#include <string>

namespace kinetrace {

/// Why an argument was refused. It is false if nothing was. It owns no memory, so a step can return one.
struct Refusal {
  /// Such as "Experiment::inputs[].blocks", where `element` belongs between the brackets.
  const char* place = "";
  /// The rest of the sentence, such as "is not a species of the experiment".
  const char* cause = "";
  std::size_t element = 0;

  explicit operator bool() const noexcept { return *cause != '\0'; }
  /// The whole sentence; empty if nothing was refused. It allocates.
  std::string text() const;
};

inline Refusal require(bool holds, const char* place, const char* cause) noexcept {
  return holds ? Refusal{} : Refusal{place, cause};
}

/// The first refusal of `check(element, context...)`, with the element's number.
template <class Elements, class Check, class... Context>
Refusal check_each(const Elements& elements, Check check, const Context&... context) noexcept {
  for (std::size_t element = 0; element < elements.size(); ++element) {
    if (const Refusal refusal = check(elements[element], context...))
      return {refusal.place, refusal.cause, element};
  }
  return {};
}

/// All the checks have been made by then, so none may rely on one before it.
inline Refusal first_refusal(std::initializer_list<Refusal> checks) noexcept {
  for (const Refusal& check : checks) {
    if (check) return check;
  }
  return {};
}

}  // namespace kinetrace
