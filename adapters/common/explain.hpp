#pragma once
#include <exception>
#include <new>
#include <string>

namespace kinetrace {

/// A failure in words for the user.
inline std::string explain(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) == nullptr) return error.what();
  return "Out of memory. Close other programs, use fewer --threads, or use a computer with more memory.";
}

}  // namespace kinetrace
