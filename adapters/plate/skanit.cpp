// Thermo SkanIt, with wells across. Each step has sheets of its own, headed by its name and wavelengths.
#include <algorithm>
#include <array>

#include "adapters/plate/formats.hpp"
#include "adapters/plate/scan.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

/// With a row for each well and reading, it is a long table.
bool is_skanit(const SourceFile& file) {
  const auto is_list = [](const Grid& grid) { return Header::find(grid, {"Well", "Reading"}).has_value(); };
  return has_header_cell(file, [](std::string_view cell) { return cell.ends_with(".skax"); }) &&
         has_header_cell(file, [](std::string_view cell) { return cell == "Reading"; }) &&
         !is_list(main_sheet(file));
}

/// "405" from "Wavelength: 405 nm", and "485,520" from "Ex: 485 nm, Em: 520 nm".
std::string skanit_wavelengths(std::string_view line) {
  std::string numbers;
  if (!line.ends_with(" nm") || line.find(':') == std::string_view::npos) return numbers;
  for (const std::string_view word : words_of(line)) {
    if (is_digit(word[0])) numbers.append(numbers.empty() ? "" : ",").append(word);
  }
  return numbers;
}

PlateExport read_skanit(const SourceFile& file, const LoadOptions& options) {
  std::set<std::string> calculated;
  std::string step;
  const auto read_line = [&](const std::vector<std::string_view>& cells, RunHeader& header) {
    const std::string_view line = cells[0];
    if (cells.size() > 2) return;
    if (line.starts_with("Plate ")) {
      header.plate = line;
    } else if (!parse_date_time_s(line).empty()) {
      header.date = line;
    } else if (std::string name = skanit_wavelengths(line); !name.empty()) {
      const auto is_step = [&](std::string_view word) { return contains_ignoring_case(step, word); };
      if (std::ranges::any_of(std::array{"subtraction", "correction", "normaliz", "ratio", "calculation"},
                              is_step))
        calculated.insert(name = fmt::format("{} {}", step, name));
      header.names = {name};
    } else if (!header.date.empty() && header.names.empty()) {
      step = line;
    }
    header.names_replace_titles = true;
  };
  PlateExport plates = scan_blocks(file, options, {}, read_line);
  if (calculated.size() < plates.channels().size()) plates.calculated = std::move(calculated);
  return plates;
}

}  // namespace

constinit const Format skanit_format = plate_format<read_skanit>("Thermo SkanIt", is_skanit);

}  // namespace kinetrace
