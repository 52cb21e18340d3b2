// Molecular Devices SoftMax Pro: sections from "Plate:" to "~End", as plate grids or as columns of wells.
#include <algorithm>
#include <cmath>

#include "adapters/plate/formats.hpp"
#include "adapters/plate/scan.hpp"
#include "adapters/plate/softmax.hpp"
#include "adapters/tables/cell_value.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

PlateLine read_plate_line(const Grid& grid, std::size_t row) {
  const bool fluorescence = !is_one_of(grid.cell(row, 6), {"Raw", "Reduced", "Both"});
  const bool absorbance = starts_ignoring_case(grid.cell(row, 5), "Abs");
  const std::size_t wavelengths = fluorescence ? 16 : 15;
  const auto count = [&](std::size_t column) {
    return static_cast<unsigned>(std::clamp(grid.try_number(row, column).value_or(0), 0.0, 1536.0));
  };
  PlateLine line{.kinetic = is_one_of(grid.cell(row, 4), {"Kinetic", "Flex"}),
                 .flex = equals_ignoring_case(grid.cell(row, 4), "Flex"),
                 .reduced = equals_ignoring_case(grid.cell(row, fluorescence ? 7 : 6), "Reduced"),
                 .interval_s = grid.try_number(row, wavelengths - 5).value_or(0)};
  line.stretch = StretchedTimes(line.interval_s);
  for (const std::string_view word : words_of(grid.cell(row, wavelengths))) line.channels.emplace_back(word);
  // Plates are two wells high for every three wide.
  line.plate_rows = static_cast<unsigned>(std::lround(std::sqrt(count(wavelengths + 3) / 1.5)));
  const std::size_t first_row = wavelengths + (absorbance ? 4 : 13);
  if (count(first_row) > 0 && count(first_row + 1) > 0 &&
      count(first_row) + count(first_row + 1) <= line.plate_rows + 1) {
    line.first_row = count(first_row) - 1;
    line.rows = count(first_row + 1);
  }
  const auto excitations = words_of(fluorescence ? grid.cell(row, wavelengths + 4) : "");
  std::map<std::string, int> uses;
  for (std::size_t i = 0; i < line.channels.size(); ++i) {
    std::string& name = line.channels[i];
    if (i < excitations.size()) name = fmt::format("{}{}{}", excitations[i], line.flex ? '/' : ',', name);
    if (name == "0") name = grid.cell(row, 5);
    if (const int use = ++uses[name]; use > 1) name += fmt::format(" [{}]", use);
  }
  return line;
}

/// Each wavelength's rows follow the last one's, with or without the wells' names again. Then come reduced
/// values.
std::vector<PlateRead> read_softmax_columns(const Grid& grid, const PlateLine& line, std::size_t head,
                                            std::size_t end, LoadOptions options,
                                            std::vector<std::string>& notes) {
  if (line.flex) options.time_unit = std::string("s");
  std::vector<PlateRead> reads;
  bool has_reduced = false;
  const std::size_t wavelengths = std::max<std::size_t>(line.channels.size(), 1);
  for (std::size_t first = 0; head < end && first < wavelengths;) {
    const auto table = find_well_table(grid, head, head, end);
    if (!table || !table->wells_across) break;
    std::vector<BlockRead> found;
    if (line.kinetic)
      found = read_well_table(grid, *table,
                              {.stacked = true,
                               .minutes_first = true,
                               .stated_interval_s = line.interval_s,
                               .options = &options})
                  .reads;
    for (std::size_t row = filled_row_after(grid, head); !line.kinetic && row < table->end_record;
         row = filled_row_after(grid, row)) {
      found.push_back({{}, found.size()});
      for (const auto& entry : table->wells)
        add_reading(found.back(), grid, {row, entry.position}, entry.well);
    }
    const std::size_t offset = first;
    for (BlockRead& read : found) {
      has_reduced = has_reduced || offset + read.stack >= wavelengths;
      if (offset + read.stack >= wavelengths) continue;
      first = std::max(first, offset + read.stack + 1);
      read.channel = line.channel(offset + read.stack);
      reads.push_back(std::move(static_cast<PlateRead&>(read)));
    }
    head = table->end_record;
  }
  if (has_reduced)
    notes.push_back(fmt::format("The reduced values above {} were left out.", grid.place(end)));
  return reads;
}

/// The wells of a header "A1T, A1, A2T, A2", by the column of their readings. Each well's time stands before
/// it.
std::vector<std::pair<std::size_t, Well>> wells_with_own_times(const Grid& grid, std::size_t head) {
  std::vector<std::pair<std::size_t, Well>> wells;
  const auto cells = grid.row(head);
  for (std::size_t column = 1; column < cells.size(); ++column) {
    const auto well = parse_well(cells[column]);
    if (well && cells[column - 1] == fmt::format("{}T", cells[column])) wells.emplace_back(column, *well);
  }
  return wells;
}

/// Each wavelength's rows follow the last one's, with the clock started again. Then come reduced values.
std::vector<PlateRead> read_flex_columns(const Grid& grid, const PlateLine& line, std::size_t head,
                                         std::size_t end) {
  const auto wells = wells_with_own_times(grid, head);
  std::vector<PlateRead> reads;
  std::vector<double> numbers;
  std::size_t wavelength = 0;
  for (std::size_t row = head + 1; row < end; ++row) {
    grid.try_numbers(row, numbers);
    numbers.resize(grid.width(head), no_value);
    const auto first =
        std::ranges::find_if(wells, [&](const auto& well) { return !std::isnan(numbers[well.first - 1]); });
    if (first == wells.end()) continue;
    const double time_s = numbers[first->first - 1];
    if (!reads.empty() && time_s <= reads.back().time_s) {
      if (!grid.row_is_empty(row - 1) && grid.is_read(row - 1) && time_s > reads[0].time_s + 1)
        throw InputError("{}: the time is earlier than the one before. Export the file again.",
                         grid.place(row));
      if (++wavelength >= std::max<std::size_t>(line.channels.size(), 1)) break;
    }
    PlateRead& read = reads.emplace_back(PlateRead{line.channel(wavelength), time_s});
    read.readings.reserve(wells.size());
    grid.mark_read(row);
    for (const auto& [column, well] : wells) {
      if (std::isnan(numbers[column]) && grid.cell(row, column).empty()) continue;
      const double delay_s = numbers[column - 1] - time_s;
      if (!(std::abs(delay_s) < day_s))
        throw InputError("{}: a reading without its time. Export the file again.", grid.place(row, column));
      read.add(well, read_value(grid, row, column, numbers), delay_s);
    }
  }
  return reads;
}

/// One block of reduced values for several wavelengths is made of them all, as the ratio of Fura-2 is.
void name_reduced_reads(const PlateLine& line, std::vector<PlateRead>& reads,
                        std::vector<std::string>& notes) {
  const auto is_first = [&](const PlateRead& read) { return read.channel == line.channels[0]; };
  if (!line.reduced || line.channels.size() < 2 || !std::ranges::all_of(reads, is_first)) return;
  const std::string name = fmt::format("reduced {}", fmt::join(line.channels, " and "));
  for (PlateRead& read : reads) read.channel = name;
  notes.push_back(
      fmt::format("\"{}\" holds what SoftMax calculated from those wavelengths, such as their ratio. Export "
                  "the raw data to get each.",
                  name));
}

PlateSegment read_softmax_plate(const Grid& grid, std::size_t row, std::size_t end,
                                const LoadOptions& options, std::vector<std::string>& notes) {
  grid.mark_read(row);
  const PlateLine line = read_plate_line(grid, row);
  const std::size_t head = filled_row_after(grid, row);
  PlateSegment segment{std::string(grid.cell(row, 1)), grid.sheet_name()};
  if (head >= end) return segment;
  if (line.flex && !wells_with_own_times(grid, head).empty()) {
    segment.reads = read_flex_columns(grid, line, head, end);
  } else if (find_well_table(grid, head, head, head + 1)) {
    segment.reads = read_softmax_columns(grid, line, head, end, options, notes);
  } else if (line.flex && std::ranges::count(grid.row(row), "TimeTags") > 0) {
    throw InputError("{}: a Flex read with each well's times, arranged as plates. Export it as columns.",
                     grid.place(row));
  } else {
    segment.reads = read_softmax_grids(grid, line, head, end);
  }
  name_reduced_reads(line, segment.reads, notes);
  if (line.flex) note_additions(options, notes);
  return segment;
}

/// Each endpoint read of a plate is a section with a name of its own.
void join_by_interval(std::vector<PlateSegment>& segments, double interval_s) {
  PlateSegment plate;
  std::map<std::string, double> reads_so_far;
  for (PlateSegment& segment : segments) {
    for (PlateRead& read : segment.reads) {
      read.time_s = interval_s * reads_so_far[read.channel]++;
      plate.reads.push_back(std::move(read));
    }
  }
  segments.clear();
  segments.push_back(std::move(plate));
}

PlateExport read_softmax(const SourceFile& file, const LoadOptions& options) {
  PlateExport plates;
  std::vector<double> saved_s;
  for (const Grid& grid : file.grids()) {
    for (std::size_t row = 0; row < grid.rows(); ++row) {
      const std::string_view first = grid.cell(row, 0);
      if (starts_ignoring_case(first, "Original Filename")) {
        const std::string_view last = grid.row(row).back();
        saved_s = parse_date_time_s(trimmed(last.substr(last.rfind(": ") + 1)));
      }
      if (!equals_ignoring_case(first, "Plate:")) continue;
      std::size_t end = row;
      while (end < grid.rows() && !equals_ignoring_case(grid.cell(end, 0), "~End")) ++end;
      if (end == grid.rows()) {
        throw UnfinishedInput(
            "{}: the file ends in the middle of the plate \"{}\", before its line \"~End\". Copy or export "
            "it again.",
            grid.place(end - 1), grid.cell(row, 1));
      }
      if (is_one_of(grid.cell(row, 4), {"Kinetic", "Endpoint", "Flex"})) {
        plates.segments.push_back(read_softmax_plate(grid, row, end, options, plates.notes));
      } else {
        plates.notes.push_back(
            fmt::format("\"{}\" is no kinetic, Flex or endpoint read and was left out.", grid.cell(row, 1)));
      }
      row = end;
    }
  }
  if (plates.segments.empty() && !plates.notes.empty())
    throw InputError(
        "{}: holds only spectra or well scans, which have no times. Export a kinetic, Flex or endpoint read.",
        file.name());
  const auto is_endpoint = [](const PlateSegment& segment) {
    return segment.reads.empty() || std::isnan(segment.reads[0].time_s);
  };
  if (!std::ranges::all_of(plates.segments, is_endpoint)) {
    if (std::erase_if(plates.segments, is_endpoint) > 0)
      plates.notes.emplace_back("Endpoint plates were left out.");
    if (plates.segments.size() > 1) {
      plates.notes.emplace_back(
          "Each kinetic section starts its own clock, so they were taken as different plates.");
    }
  } else if (plates.segments.size() == 1) {
    // The file has no other clock, and an automatic export is saved as its read ends.
    plates.segments[0].started_s = saved_s;
  } else if (options.interval_s) {
    join_by_interval(plates.segments, *options.interval_s);
  } else {
    plates.notes.emplace_back(
        "The plates have no times, so they were taken as different plates. If they are one plate that was "
        "read again and again, give --interval.");
  }
  return plates;
}

bool is_softmax(const SourceFile& file) {
  return has_header_cell(file, [](std::string_view cell) {
    return starts_ignoring_case(cell, "##BLOCKS") || is_one_of(cell, {"PlateFormat", "TimeFormat"});
  });
}

/// Kinetic grids that were copied without the lines above them.
bool is_bare_softmax(const SourceFile& file) {
  const Grid& grid = main_sheet(file);
  return heads_softmax_times(grid, {0, 0}) && grid.cell(0, 2) == "1" && grid.cell(0, 3) == "2" &&
         grid.cell(2, 0).empty();
}

PlateExport read_bare_softmax(const SourceFile& file, const LoadOptions& options) {
  const Grid& grid = main_sheet(file);
  std::vector<std::string_view> times;
  std::size_t end = 1;
  for (; end < grid.rows() && grid.cell(end, 0) != "~End"; ++end) {
    if (grid.row_is_cut(end)) refuse_cut_row(grid);
    if (!grid.cell(end, 0).empty()) times.push_back(grid.cell(end, 0));
  }
  const PlateLine line{.kinetic = true, .stretch = {grid, {0, 0}, times, options}};
  return {.segments = {{.sheet = grid.sheet_name(), .reads = read_softmax_grids(grid, line, 0, end)}}};
}

}  // namespace

constinit const Format bare_softmax_format =
    plate_format<read_bare_softmax>("SoftMax Pro's grids", is_bare_softmax);
constinit const Format softmax_format = plate_format<read_softmax>("SoftMax Pro", is_softmax);

}  // namespace kinetrace
