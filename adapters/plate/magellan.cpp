// Tecan Magellan. Channels are stacked without titles; their names are listed after "Well positions".
#include "adapters/plate/formats.hpp"
#include "adapters/plate/scan.hpp"
#include "adapters/plate/titles.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

bool is_well_positions(std::string_view cell) {
  return is_one_of(cell, {"Well positions", "Well-Positionen", "Wellpositionen"});
}

bool is_measurement_date(std::string_view cell) {
  return starts_ignoring_case(cell, "Date of measurement") || starts_ignoring_case(cell, "Datum der Messung");
}

bool is_magellan(const SourceFile& file) {
  return has_header_cell(file, is_well_positions) || has_header_cell(file, is_measurement_date, true);
}

/// "Date of measurement: 2020-06-21/Time of measurement: 11:55:44"
void read_measurement_date(std::string_view cell, RunHeader& header) {
  const std::string_view rest = trimmed(cell.substr(cell.find(':') + 1));
  const std::size_t colon = rest.find(": ");
  header.date = colon == std::string_view::npos ? rest : rest.substr(0, rest.rfind('/', colon));
  header.time_of_day = colon == std::string_view::npos ? "" : rest.substr(colon + 2);
}

PlateExport read_magellan(const SourceFile& file, const LoadOptions& options) {
  bool names_follow = false;
  const auto read_line = [&](const std::vector<std::string_view>& cells, RunHeader& header) {
    const bool starts_names = is_well_positions(cells[0]);
    if (starts_names) header.stacked.clear();
    if (is_measurement_date(cells[0])) read_measurement_date(cells[0], header);
    const bool has_remark = !starts_names && cells.size() == 2 && is_letter(cells[1][0]);
    names_follow =
        starts_names || (names_follow && (cells.size() == 1 || has_remark) && !is_measurement_date(cells[0]));
    for (std::size_t i = starts_names ? 1 : 0; names_follow && i < (has_remark ? 1 : cells.size()); ++i) {
      if (parse_elapsed_s(cells[i]) || is_one_of(cells[i], {"Layout", "Replicate Info", "Dilution factors"}))
        continue;
      const bool is_doubtful = has_remark || is_prose(cells[i]);
      header.stacked.push_back({std::string(cells[i]), is_doubtful});
    }
  };
  return scan_blocks(file, options, {.stacked = true, .counts_reads = true}, read_line);
}

}  // namespace

constinit const Format magellan_format = plate_format<read_magellan>("Tecan Magellan", is_magellan);

}  // namespace kinetrace
