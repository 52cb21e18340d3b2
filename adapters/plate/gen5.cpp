// BioTek (Agilent) Gen5.
#include <algorithm>

#include "adapters/plate/formats.hpp"
#include "adapters/plate/scan.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

bool is_gen5(const SourceFile& file) {
  return has_header_cell(file, [](std::string_view cell) {
    return is_one_of(cell, {"Experiment File Path:", "Protocol File Path:", "Reader Type:",
                            "Procedure Details", "Reader Serial Number:", "Start Kinetic", "Kinetic read"}) ||
           cell.starts_with("T° ");
  });
}

void read_gen5_line(const std::vector<std::string_view>& cells, RunHeader& header) {
  if (equals_ignoring_case(cells[0], "Start Kinetic")) header.kinetic = true;
  if (cells.size() < 2) return;
  if (const auto plate = keyed_value(cells, {"Plate Number", "Plattennummer"})) header.plate = *plate;
  if (const auto date = keyed_value(cells, {"Date", "Datum"})) {
    header.date = *date;
    header.time_of_day.clear();
  }
  const auto time = keyed_value(cells, {"Time", "Zeit", "Uhrzeit", "Heure"});
  if (time && header.time_of_day.empty()) header.time_of_day = *time;
}

/// "600", "GFP:485,528" or "Read 2:Lum".
bool is_gen5_title(std::string_view text) {
  std::string_view optics = text.substr(text.rfind(':') + 1);
  if (optics == "Lum") return true;
  return take_digits(optics).size() == 3 &&
         optics.find_first_not_of("0123456789,/[]") == std::string_view::npos;
}

/// A protocol that reads, dispenses and reads on has two loops, "Read 1:485,528" and "Read 2:485,528".
void join_kinetic_loops(PlateExport& plates) {
  std::map<std::string, std::pair<double, double>> spans;
  for (const PlateSegment& segment : plates.segments) {
    for (const PlateRead& read : segment.reads) {
      auto& [first_s, last_s] = spans.try_emplace(read.channel, read.time_s, read.time_s).first->second;
      first_s = std::min(first_s, read.time_s);
      last_s = std::max(last_s, read.time_s);
    }
  }
  std::map<std::string, std::string> first_by_optics;
  for (const std::string& channel : plates.channels()) {
    if (!starts_ignoring_case(channel, "Read ") || channel.find(':') == std::string::npos) continue;
    const std::string& first =
        first_by_optics.try_emplace(channel.substr(channel.find(':')), channel).first->second;
    // After a single read, the next step may as well be a second gain.
    if (spans[first].first == spans[first].second || !(spans[channel].first > spans[first].second)) continue;
    plates.continues[channel] = first;
    spans[first].second = spans[channel].second;
  }
}

/// Gen5 names what it calculates after its source: "Blank OD:600", "Corrected [OD:600]".
bool is_calculated_from(std::string_view channel, std::string_view source) {
  const std::size_t space = channel.find(' ');
  return space != std::string_view::npos &&
         is_one_of(channel.substr(0, space), {"Blank", "Corrected", "Delta", "Normalized"}) &&
         (channel.substr(space + 1) == source || channel.substr(space + 1) == fmt::format("[{}]", source));
}

PlateExport read_gen5(const SourceFile& file, const LoadOptions& options) {
  PlateExport plates =
      scan_blocks(file, options, {.day_fractions = true, .is_own_title = is_gen5_title}, read_gen5_line);
  const auto channels = plates.channels();
  for (const std::string& channel : channels) {
    const auto is_its_source = [&](const std::string& other) { return is_calculated_from(channel, other); };
    if (std::ranges::any_of(channels, is_its_source)) plates.calculated.insert(channel);
  }
  join_kinetic_loops(plates);
  return plates;
}

}  // namespace

constinit const Format gen5_format = plate_format<read_gen5>("BioTek Gen5", is_gen5);

}  // namespace kinetrace
