// Tecan i-control and SparkControl, whose exports have the same build.
#include <algorithm>

#include "adapters/plate/formats.hpp"
#include "adapters/plate/loops.hpp"
#include "adapters/plate/scan.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

bool is_icontrol(const SourceFile& file) {
  return has_header_cell(file,
                         [](std::string_view cell) { return contains_ignoring_case(cell, "i-control"); });
}

bool is_spark(const SourceFile& file) {
  return has_header_cell(file,
                         [](std::string_view cell) { return contains_ignoring_case(cell, "SparkControl"); });
}

void read_tecan_line(const std::vector<std::string_view>& cells, RunHeader& header) {
  // In any language, the last date with a time of day above a block is its start.
  if (cells.size() >= 2 && cells[1].find(':') != std::string_view::npos) {
    // An export as text keeps the apostrophe that would tell Excel to leave the date alone.
    const std::string_view date = cells[1].substr(cells[1].starts_with('\'') ? 1 : 0);
    if (!parse_date_time_s(date).empty()) header.date = date;
  }
  if (const auto plate = keyed_value(cells, {"Plate-ID (Stacker)", "Platten-ID (Stapler)", "Barcode"})) {
    header.plate = *plate;
  }
  // Before any mode, "Name" is the plate's.
  const auto label = keyed_value(cells, {"Label"});
  const auto name = label || header.gains.empty() ? label : keyed_value(cells, {"Name"});
  if (name && std::ranges::count(header.names, *name) == 0) {
    header.names.emplace_back(*name);
    header.names_replace_titles = label.has_value();
  }
  if (const auto mode = keyed_value(cells, {"Mode", "Modus"});
      mode && !starts_ignoring_case(*mode, "kineti")) {
    header.gains.emplace_back();
  }
  if (is_one_of(cells[0], {"Gain", "Verstärkung"}) && cells.size() > 1 && !header.gains.empty()) {
    header.gains.back() = cells[1];
  }
}

/// Each label's mode and wavelengths, which stand below its "Label:", or between the mode and the next.
class TecanOptics {
 public:
  void read_line(const std::vector<std::string_view>& cells) {
    const auto label = keyed_value(cells, {"Label"});
    const auto mode = keyed_value(cells, {"Mode", "Modus"});
    if (label || (mode && !(is_labelled_ && optics_.empty()))) {
      name_ = label.value_or("");
      optics_.clear();
      is_labelled_ = label.has_value();
    }
    if (const auto name = keyed_value(cells, {"Name"}); name && !optics_.empty()) name_ = *name;
    if (mode) optics_ = *mode;
    const bool is_wavelength =
        contains_ignoring_case(cells[0], "wavelength") || contains_ignoring_case(cells[0], "wellenl");
    if (!is_wavelength || cells.size() < 2 || name_.empty()) return;
    optics_ += fmt::format(" {}", cells[1]);
    by_channel[name_] = optics_;
  }

  std::map<std::string, std::string> by_channel;

 private:
  std::string name_;
  std::string optics_;
  bool is_labelled_ = false;
};

PlateExport read_tecan(const SourceFile& file, const LoadOptions& options) {
  TecanOptics optics;
  PlateExport plates =
      scan_blocks(file, options, {.strict_titles = true}, [&](const auto& cells, RunHeader& header) {
        optics.read_line(cells);
        read_tecan_line(cells, header);
      });
  // A read with a reference wavelength comes as three tables.
  const auto channels = plates.channels();
  if (std::ranges::count(channels, "Reference") > 0 && std::ranges::count(channels, "Difference") > 0)
    plates.calculated.insert("Difference");
  join_loops(plates, optics.by_channel, LoopClock::by_start_times);
  return plates;
}

}  // namespace

constinit const Format icontrol_format = plate_format<read_tecan>("Tecan i-control", is_icontrol);
constinit const Format spark_format = plate_format<read_tecan>("Tecan Spark", is_spark);

}  // namespace kinetrace
