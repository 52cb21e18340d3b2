#pragma once
// The rule for every format that is a table: a block of numbers is either used, or named in the notes.
// Readers mark the rows that they use with Grid::mark_read, so one that overlooks a block cannot hide it.
#include "adapters/tables/format.hpp"

namespace kinetrace {

/// How many of a row's cells are numbers.
std::size_t count_numbers(const Grid& grid, std::size_t row);

/// Adds one note that names the blocks whose rows were not marked. A block is a row of three numbers or more,
/// or several rows of two.
void note_unread_numbers(const SourceFile& file, std::vector<std::string>& notes);

}  // namespace kinetrace
