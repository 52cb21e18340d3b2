// Actimetrics LumiCycle: a file for each dish, with the date, the time of day, and the days since the start.
#include "adapters/plate/formats.hpp"
#include "adapters/plate/sample_readings.hpp"
#include "adapters/plate/scan.hpp"

namespace kinetrace {
namespace {

/// A table that a lab has put together from several dishes has further columns, and is read as any other.
std::optional<Header> lumicycle_header(const Grid& grid) {
  const auto header = Header::find(grid, {"Date", "Time (hr:min)", "Time (days)", "counts/sec"});
  if (!header) return {};
  return grid.width(header->row()) == (header->column({"Baseline"}) ? 5 : 4) ? header : std::nullopt;
}

bool is_lumicycle(const SourceFile& file) { return lumicycle_header(main_sheet(file)).has_value(); }

Dataset read_lumicycle(const SourceFile& file, const LoadOptions& /*options*/) {
  const Grid& grid = main_sheet(file);
  const Header header = lumicycle_header(grid).value_or(Header());
  SampleReadings readings;
  readings.add_columns(grid, {header.row(), header.at("Time (days)")}, "d", "counts/sec",
                       {{header.at("counts/sec"), "dish"}});
  return std::move(readings).finish(grid.file_name());
}

}  // namespace

constinit const Format lumicycle_format = dataset_format<read_lumicycle>("LumiCycle", is_lumicycle);

}  // namespace kinetrace
