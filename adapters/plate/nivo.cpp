// PerkinElmer (Revvity) Victor Nivo: wells down, below a row of times. Each operation has a table.
#include "adapters/plate/formats.hpp"
#include "adapters/plate/scan.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

bool is_nivo(const SourceFile& file) {
  return has_header_cell(file, [](std::string_view cell) { return cell == "MEASUREMENT START DATE"; });
}

void read_nivo_line(const std::vector<std::string_view>& cells, RunHeader& header) {
  if (cells.size() < 2) return;
  if (cells[0] == "MEASUREMENT START DATE") header.date = cells[1];
  if (cells[0] == "Plate" && cells.size() == 2) header.plate = cells[1];
  // "3 OPERATION | ABS (F) - Kinetics"
  if (!cells[0].ends_with(" OPERATION")) return;
  std::string_view technique = cells[1];
  for (const std::string_view dash : {" - ", " – ", " — "})
    technique = technique.substr(0, technique.rfind(dash));
  header.names = {fmt::format("{} {}", trimmed(technique), cells[0].substr(0, cells[0].find(' ')))};
  header.names_replace_titles = true;
  header.kinetic = header.kinetic || contains_ignoring_case(cells[1], "kinetics");
}

PlateExport read_nivo(const SourceFile& file, const LoadOptions& options) {
  return scan_blocks(file, options, {}, read_nivo_line);
}

}  // namespace

constinit const Format nivo_format = plate_format<read_nivo>("Victor Nivo", is_nivo);

}  // namespace kinetrace
