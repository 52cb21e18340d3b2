#pragma once
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "lib/run/events.hpp"

namespace kinetrace {

/// A file's readings as they stand in it, before stitching, filtering or integration: what `convert` prints.
struct Listing {
  using Take = std::function<void(std::span<const Reading>)>;

  /// Only their names and plates count.
  std::vector<Sample> samples;
  std::vector<std::string> channels;
  /// Hands over all readings, some at a time, so that they are never held twice. A time is in seconds, or
  /// no_value if the file gives none.
  std::function<void(const Take&)> replay;
  /// What was assumed or left out, as whole sentences.
  std::vector<std::string> notes;
};

}  // namespace kinetrace
