#pragma once
// The lines above a plate-shaped grid, which give its time and title.
#include <optional>
#include <string>
#include <vector>

#include "adapters/tables/grid.hpp"
#include "lib/run/events.hpp"

namespace kinetrace {

/// Where a grid stands, among any others beside it.
struct MatrixColumns {
  /// Those with the plate's column numbers.
  std::size_t first = 0;
  std::size_t end = 0;
  /// Those above which its caption stands.
  std::size_t caption_first = 0;
  std::size_t caption_end = no_index;
};

/// What the lines above a grid say.
struct Caption {
  std::optional<double> time_s;
  std::optional<double> read_number;
  /// The topmost line that gave either.
  std::optional<std::size_t> first_row;
  /// What stands on one line with the time.
  std::string channel;
  /// The other lines of one cell, nearest first.
  std::vector<std::size_t> titles;
  std::string_view nearest_title;
  /// The time ends a title, as in "OD600 10 min".
  bool is_doubtful = false;
};

/// Takes "Read#3", "- Time 3" or "Cycle 3" off the end of a title. Gen5 calls a step "Read 3", so that one
/// needs its "#" or a time.
std::optional<double> take_read_number(std::string_view& title, bool has_time);

/// Looks from the grid's row of column numbers, `head`, up to `floor`. With `any_title`, the nearest line may
/// end in a time whatever stands before it, if no other line gives one.
Caption read_caption(const Grid& grid, std::size_t head, const MatrixColumns& columns, std::size_t floor,
                     bool any_title);

}  // namespace kinetrace
