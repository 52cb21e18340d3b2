// BioTek (Agilent) Gen5.
#include <algorithm>

#include "adapters/plate/formats.hpp"
#include "adapters/plate/loops.hpp"
#include "adapters/plate/scan.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

bool is_gen5(const SourceFile& file) {
  return has_header_cell(file, [](std::string_view cell) {
    return is_one_of(cell, {"Experiment File Path:", "Protocol File Path:", "Reader Type:",
                            "Procedure Details", "Reader Serial Number:", "Start Kinetic", "Kinetic read"}) ||
           !channel_in_temperature_label(cell).empty() || starts_ignoring_case(cell, "Kinetic read ");
  });
}

void read_gen5_line(const std::vector<std::string_view>& cells, RunHeader& header) {
  if (equals_ignoring_case(cells[0], "Start Kinetic")) {
    header.kinetic = true;
    const std::string line = fmt::format("{} ", fmt::join(cells, " "));
    if (const std::size_t key = line.find("Interval "); key != std::string::npos) {
      const std::string_view rest = std::string_view(line).substr(line.find(' ', key) + 1);
      if (const auto interval_s = parse_duration_s(rest.substr(0, rest.find_first_of(" ,]"))))
        header.intervals_s.insert(*interval_s);
    }
  }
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

/// Which kinetic loop each step of the procedure is in.
class Gen5Procedure {
 public:
  void read_line(const std::vector<std::string_view>& cells) {
    if (cells[0] == "Procedure Details") loops_ = steps_ = 0;
    if (cells[0] == "Start Kinetic") loop_ = ++loops_;
    if (cells[0] == "End Kinetic") loop_ = 0;
    if (cells[0] != "Read" || cells.size() < 2) return;
    // A step without a label goes by its number.
    const std::string numbered = fmt::format("Read {}", ++steps_);
    if (loop_ == 0) return;
    loop_by_step_[numbered] = loop_;
    const auto [step, is_new] = loop_by_step_.try_emplace(std::string(cells[1]), loop_);
    if (step->second != loop_) step->second = 0;
  }

  /// 0 if it is not known.
  int loop_of(std::string_view channel) const {
    const auto step = loop_by_step_.find(std::string(channel.substr(0, channel.rfind(':'))));
    return step == loop_by_step_.end() ? 0 : step->second;
  }

 private:
  std::map<std::string, int> loop_by_step_;
  int loops_ = 0, loop_ = 0, steps_ = 0;
};

void join_gen5_loops(PlateExport& plates, const Gen5Procedure& procedure) {
  std::map<std::string, std::string> optics;
  std::map<std::string, int> loops;
  for (const std::string& channel : plates.channels()) {
    if (const int loop = procedure.loop_of(channel); loop > 0) loops[channel] = loop;
    const std::size_t colon = channel.rfind(':');
    if (colon == std::string::npos) continue;
    // Two luciferases are told apart by their reagents, and so only by the steps' labels.
    const bool is_light = channel.ends_with(":Lum");
    optics[channel] =
        (is_light ? channel.substr(0, channel.find_first_of(" _.:0123456789")) : "") + channel.substr(colon);
  }
  const bool has_moved = line_up_loops(plates, loops);
  join_loops(plates, optics, LoopClock::shared);
  // The listing then no longer has the file's times either.
  if (has_moved) plates.apply_joined_names();
}

/// Gen5 names what it calculates after its source: "Blank OD:600", "Corrected [OD:600]", and "Parallel
/// Intensity" for "485,528 [Parallel]".
bool is_calculated_from(std::string_view channel, std::string_view source) {
  const std::size_t space = channel.find(' ');
  if (channel.ends_with(" Intensity") && source.ends_with(fmt::format("[{}]", channel.substr(0, space))))
    return true;
  return space != std::string_view::npos &&
         is_one_of(channel.substr(0, space), {"Blank", "Corrected", "Delta", "Normalized"}) &&
         (channel.substr(space + 1) == source || channel.substr(space + 1) == fmt::format("[{}]", source));
}

/// What Gen5 reads off a standard curve, or works out to correct other readings.
bool is_gen5_result(std::string_view channel) {
  const auto is_result = [](std::string_view word) { return is_one_of(word, {"conc", "concentration"}); };
  return channel.ends_with(":Pathlength") ||
         (!is_gen5_title(channel) && std::ranges::any_of(words_of(channel), is_result));
}

PlateExport read_gen5(const SourceFile& file, const LoadOptions& options) {
  Gen5Procedure procedure;
  const auto read_line = [&](const std::vector<std::string_view>& cells, RunHeader& header) {
    procedure.read_line(cells);
    read_gen5_line(cells, header);
  };
  PlateExport plates =
      scan_blocks(file, options, {.day_fractions = true, .is_own_title = is_gen5_title}, read_line);
  const auto channels = plates.channels();
  const bool has_raw = std::ranges::any_of(channels, is_gen5_title);
  for (const std::string& channel : channels) {
    const auto is_its_source = [&](const std::string& other) { return is_calculated_from(channel, other); };
    if (std::ranges::any_of(channels, is_its_source) || (has_raw && is_gen5_result(channel))) {
      plates.calculated.insert(channel);
    } else if (has_raw && !is_gen5_title(channel)) {
      plates.notes.push_back(
          fmt::format("\"{}\" is not named as Gen5 names a read. If it is a formula that you do not want as "
                      "a species, set ignore under [prepare].",
                      channel));
    }
  }
  join_gen5_loops(plates, procedure);
  return plates;
}

}  // namespace

constinit const Format gen5_format = plate_format<read_gen5>("BioTek Gen5", is_gen5);

}  // namespace kinetrace
