// The BioLector II, Pro and XT's own file: thousands of lines "[key] value", and then a line for each
// reading. The two parts have different separators, so the file is read by line.
#include <algorithm>
#include <array>
#include <map>

#include "adapters/plate/formats.hpp"
#include "adapters/plate/sample_readings.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

bool is_biolector_pro(const SourceFile& file) {
  const std::string_view start = file.bytes().substr(0, 24);
  return start.find("=====process=====") != start.npos || start.find("=====parameters=====") != start.npos;
}

class BiolectorProReader {
 public:
  explicit BiolectorProReader(const std::string& file_name) : file_name_(file_name) {}

  Dataset read(std::string_view text) && {
    const bool is_whole = is_line_end(text.back());
    for (line_ = 1; !text.empty(); ++line_) {
      const std::string_view line = take_line(text);
      if (line.starts_with('[')) read_setting(line);
      if (line.starts_with("T;")) read_times(line);
      if (!line.starts_with("M;")) continue;
      if (text.empty() && !is_whole)
        throw UnfinishedInput("{} line {}: the file ends in the middle of a row. Copy it again.", file_name_,
                              line_);
      if (times_s_.empty()) {
        read_measurement(line);
      } else {
        read_course(line);
      }
    }
    return std::move(readings_).finish(file_name_);
  }

 private:
  struct FilterSet {
    std::string_view name, type, gain;
    Index channel = no_index;
  };

  /// "[03_name] pH(HP8)" describes filter set 3, and "[012_well] D04" well 12.
  void read_setting(std::string_view line) {
    line.remove_prefix(1);
    const std::string_view number = take_digits(line);
    const std::string_view key = line.substr(0, line.find(']'));
    const std::string_view value = trimmed(line.substr(std::min(line.size(), key.size() + 1)));
    if (key == "_well") wells_[number] = value;
    if (key == "_name") filters_[number].name = value;
    if (key == "_filter_type") filters_[number].type = value;
    if (key == "_gain_1") filters_[number].gain = value;
  }

  /// Two filter sets with one name differ in gain.
  Index channel_of(FilterSet& filter) {
    if (filter.channel != no_index) return filter.channel;
    const auto namesakes =
        std::ranges::count_if(filters_, [&](const auto& other) { return other.second.name == filter.name; });
    return filter.channel =
               readings_.channel(namesakes == 1 ? std::string(filter.name)
                                                : fmt::format("{} gain {}", filter.name, filter.gain));
  }

  /// "M;Cycle;Well;Filterset;Time;Amp_1;Amp_2;AmpRef_1;AmpRef_2;Phase;Cal", and then the chamber's state.
  void read_measurement(std::string_view line) {
    constexpr std::size_t well_field = 2, filter_field = 3, time_field = 4, referenced_field = 7,
                          calibrated_field = 10;
    std::array<std::string_view, calibrated_field + 1> fields;
    for (std::string_view& field : fields) field = take_field(line);
    const auto well = wells_.find(fields[well_field]);
    const auto filter = filters_.find(fields[filter_field]);
    if (well == wells_.end() || filter == filters_.end())
      throw InputError("{} line {}: its well or filter set is not listed above. Copy the file again.",
                       file_name_, line_);
    const std::string_view text =
        fields[is_one_of(filter->second.type, {"pH", "DO"}) ? calibrated_field : referenced_field];
    readings_.add(readings_.sample(well->second), channel_of(filter->second), number(fields[time_field]),
                  reading(text));
  }

  static std::string_view take_field(std::string_view& line) {
    const std::string_view field = line.substr(0, line.find(';'));
    line.remove_prefix(std::min(line.size(), field.size() + 1));
    return field;
  }

  /// BioLection's transformed file has times across: "T;;;;;Time [h]->;0.013;0.15".
  void read_times(std::string_view line) {
    const std::size_t label = line.find("[h]->;");
    if (label == line.npos) return;
    line.remove_prefix(line.find(';', label) + 1);
    for (times_s_.clear(); !line.empty();) times_s_.push_back(hour_s * number(take_field(line)));
  }

  /// "M;A01;X1;;1;[1] Biomass Gain=3", and then a value for each time.
  void read_course(std::string_view line) {
    std::array<std::string_view, 6> fields;
    for (std::string_view& field : fields) field = take_field(line);
    const std::string_view name = fields.back();
    const Index sample = readings_.sample(fields[1]);
    const Index channel =
        readings_.channel(trimmed(name.substr(name.starts_with('[') ? name.find(']') + 1 : 0)));
    for (const double time_s : times_s_) {
      if (const std::string_view text = take_field(line); !text.empty())
        readings_.add(sample, channel, time_s, reading(text));
    }
    if (line.find_first_not_of(';') != line.npos)
      throw InputError("{} line {}: more readings than times. Export the file again.", file_name_, line_);
  }

  CellValue reading(std::string_view text) const {
    constexpr double no_reading = -9999;
    const double value = text.ends_with("OVERLD") || means_missing(text) ? no_reading : number(text);
    if (value != no_reading) return {value, Flag::ok};
    return {no_value, text == "OVERLD" ? Flag::saturated : Flag::missing};
  }

  double number(std::string_view text) const {
    if (const auto value = parse_number(text)) return *value;
    throw InputError("{} line {}: \"{:.40}\" is not a number. Delete the line, or copy the file again.",
                     file_name_, line_, text);
  }

  const std::string& file_name_;
  std::size_t line_ = 0;
  /// By their numbers, as written.
  std::map<std::string_view, std::string_view> wells_;
  std::map<std::string_view, FilterSet> filters_;
  std::vector<double> times_s_;
  SampleReadings readings_;
};

Dataset read_biolector_pro(const SourceFile& file, const LoadOptions& /*options*/) {
  return BiolectorProReader(file.name()).read(decode_text(file.bytes(), file.name()));
}

}  // namespace

constinit const Format biolector_pro_format =
    dataset_format<read_biolector_pro>("BioLector II", is_biolector_pro);

}  // namespace kinetrace
