#include "adapters/sources/unknown.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "adapters/layout/layout.hpp"
#include "adapters/plate/scan.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/unread_numbers.hpp"

namespace kinetrace {
namespace {

constexpr std::size_t rows_to_judge = 200;

void refuse_other_document(const SourceFile& file) {
  const std::string_view first = file.grids()[0].cell(0, 0);
  // The corner of a Tecan's grid.
  if (first == "<>") return;
  const std::string_view kind = first.starts_with("<")      ? "XML or HTML"
                                : first.starts_with("{")    ? "JSON"
                                : first.starts_with("%PDF") ? "a PDF"
                                                            : "";
  if (!kind.empty())
    throw InputError("{}: this is {}, not a table. Export the readings as text, CSV or xlsx.", file.name(),
                     kind);
}

/// A well, perhaps after its plate's name, and then a number.
bool lists_a_well(const Grid& grid, std::size_t row) {
  const std::string_view name = grid.cell(row, 0);
  return parse_well(trimmed(name.substr(name.find(": ") + 1))) && grid.try_number(row, 1);
}

/// `row` is the first that holds several numbers.
[[noreturn]] void refuse_numbers(const Grid& grid, std::size_t row) {
  if (find_matrix(grid, row)) {
    throw InputError(
        "{}: a plate's grid, but nothing above it says when it was read. Export it with the instrument's "
        "header, or head "
        "each grid with its time, such as \"10 min\". If it is a layout, give it with --layout.",
        grid.place(row));
  }
  const auto above = filled_row_before(grid, row, 0);
  // Remarks may stand beside a table, without a header of their own.
  const bool has_header =
      above && (grid.width(*above) >= grid.width(row) ||
                filled_cells(grid, *above, grid.width(row)).size() > count_numbers(grid, row));
  if (!has_header && parse_elapsed_s(grid.cell(row, first_filled_column(grid, row)))) {
    throw InputError(
        "{}: the readings have times, but no names of wells. Export them again with the well positions, or "
        "add a header.",
        grid.place(row));
  }
  if (!has_header) {
    throw InputError(
        "{}: these numbers have no header. Put a line above them that names each column: time, and each "
        "species or well.",
        grid.place(row));
  }
  std::vector<std::string> names;
  for (const std::string_view name : filled_cells(grid, *above, 6))
    names.push_back(fmt::format("\"{:.30}\"", name));
  throw InputError(
      "{}: a table whose columns begin {}, but none of them is a column \"time\". Head the times so, or set "
      "time = \"THEIR "
      "HEADER\" under [columns] in the settings. If it is a matrix with a column for each sample, give its "
      "rows "
      "names that are not numbers.",
      grid.place(*above), fmt::join(names, ", "));
}

}  // namespace

std::string_view unread_export(const SourceFile& file) {
  const auto has = [&](std::string_view start) {
    return has_header_cell(file, [&](std::string_view cell) { return cell.starts_with(start); });
  };
  if (has_header_cell(file, [](std::string_view cell) { return contains_ignoring_case(cell, "XFluor4"); }))
    return "an export of Tecan's XFluor, which is not read as it is. Put each cycle's time, such as \"10 "
           "min\", on a line of its own directly above its grid.";
  if (has("Protocol") && has("Read 1") && has("Step"))
    return "this seems to be a GloMax's export, whose reads have no times. Replace each title such as \"Read "
           "1\" with what was read and when, such as \"Firefly 10 min\".";
  if (file.grids()[0].cell(0, 0) == "Results" && has("Well ID"))
    return "this seems to be Gen5's list of results, without the header that says when the plate was read. "
           "Export it again with the procedure and the raw reads.";
  return {};
}

void refuse_two_separators(const SourceFile& file) {
  const Grid& grid = file.grids()[0];
  const auto is_mixed = [&](std::size_t row) {
    return grid.width(row) > 2 && grid.cell(row, 0).find('\t') != std::string_view::npos;
  };
  for (std::size_t row = 0; row < std::min(grid.rows(), rows_to_judge); ++row) {
    if (!is_mixed(row) || !is_mixed(row + 1)) continue;
    throw InputError("{}: some columns are parted by tabs and others are not. Use one separator throughout.",
                     grid.place(row));
  }
}

void refuse_unknown_file(const SourceFile& file) {
  refuse_other_document(file);
  refuse_two_separators(file);
  if (const std::string_view cause = unread_export(file); !cause.empty())
    throw InputError("{}: {}", file.name(), cause);
  if (find_layout(file)) {
    throw InputError(
        "{}: this is a layout or sample sheet, not readings. Give it with --layout or --samples, beside the "
        "instrument's export.",
        file.name());
  }
  for (const Grid& grid : file.grids()) {
    for (std::size_t row = 0; row < std::min(grid.rows(), rows_to_judge); ++row) {
      if (lists_a_well(grid, row) && lists_a_well(grid, row + 1) && grid.width(row) == 2) {
        throw InputError(
            "{}: a list with one reading of each well, as a PHERAstar writes it. Keep only the wells (A1, "
            "A2...) and their numbers, below a first line \"well,RFU\". Give a file for each read, in one "
            "folder, with --interval.",
            grid.place(row));
      }
      // A line of the instrument's header may have two numbers too, but the next line then has not.
      if (count_numbers(grid, row) >= 2 && (count_numbers(grid, filled_row_after(grid, row)) >= 2 ||
                                            filled_row_after(grid, row) == grid.rows()))
        refuse_numbers(grid, row);
    }
  }
  throw InputError(
      "{}: holds no table of numbers. If the run has not begun, wait for its first readings. Otherwise "
      "export the raw "
      "data, or give a table with a column \"time\" and one for each species.",
      file.name());
}

}  // namespace kinetrace
