// Agilent Seahorse, as Wave exports it: the sheet "Rate" has a row for each well and measurement, in minutes.
#include <algorithm>

#include "adapters/plate/formats.hpp"
#include "adapters/plate/sample_readings.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

std::optional<Header> seahorse_header(const Grid& grid) {
  return Header::find(grid, {"Measurement", "Well", "Time", "OCR"});
}

bool is_seahorse(const SourceFile& file) {
  return std::ranges::any_of(file.grids(),
                             [](const Grid& grid) { return seahorse_header(grid).has_value(); });
}

Dataset read_rates(const Grid& grid, const Header& header) {
  const std::size_t well = header.at("Well"), time = header.at("Time");
  const auto group = header.column({"Group"});
  SampleReadings readings;
  std::vector<std::pair<std::size_t, Index>> rates;
  for (const std::string_view name : {"OCR", "ECAR"}) {
    if (const auto column = header.column({name})) rates.emplace_back(*column, readings.channel(name));
  }
  if (header.column({"PER"}))
    readings.dataset.provenance.notes.emplace_back("\"PER\" is calculated from ECAR and was left out.");
  for (const std::size_t row : data_rows(grid, header.row())) {
    const Index index = readings.sample(grid.cell(row, well));
    Sample& sample = readings.dataset.description.samples[index];
    if (group) sample.condition = grid.cell(row, *group);
    // The background has been subtracted from the rates already.
    if (sample.condition == "Background") sample.role = Sample::Role::unused;
    for (const auto& [column, channel] : rates)
      readings.add(index, channel, read_time_s(grid, {row, time}, 60), read_value(grid, row, column));
  }
  return std::move(readings).finish(grid.file_name());
}

Dataset read_seahorse(const SourceFile& file, const LoadOptions& /*options*/) {
  return load_one_sheet(
      file, [](const Grid& grid) { return seahorse_header(grid).has_value(); },
      [](const Grid& grid) { return read_rates(grid, seahorse_header(grid).value_or(Header())); });
}

}  // namespace

constinit const Format seahorse_format = dataset_format<read_seahorse>("Seahorse", is_seahorse);

}  // namespace kinetrace
