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
  return file.bytes().substr(0, 20).find("=====process=====") != std::string_view::npos;
}

class BiolectorProReader {
 public:
  explicit BiolectorProReader(const std::string& file_name) : file_name_(file_name) {}

  Dataset read(std::string_view text) && {
    const bool is_whole = is_line_end(text.back());
    for (line_ = 1; !text.empty(); ++line_) {
      const std::string_view line = take_line(text);
      if (line.starts_with('[')) read_setting(line);
      if (!line.starts_with("M;")) continue;
      if (text.empty() && !is_whole)
        throw UnfinishedInput("{} line {}: the file ends in the middle of a row. Copy it again.", file_name_,
                              line_);
      read_measurement(line);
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
    constexpr double no_reading = -9999;
    std::array<std::string_view, calibrated_field + 1> fields;
    for (std::string_view& field : fields) {
      field = line.substr(0, line.find(';'));
      line.remove_prefix(std::min(line.size(), field.size() + 1));
    }
    const auto well = wells_.find(fields[well_field]);
    const auto filter = filters_.find(fields[filter_field]);
    if (well == wells_.end() || filter == filters_.end())
      throw InputError("{} line {}: its well or filter set is not listed above. Copy the file again.",
                       file_name_, line_);
    const std::string_view text =
        fields[is_one_of(filter->second.type, {"pH", "DO"}) ? calibrated_field : referenced_field];
    const double value = text.ends_with("OVERLD") ? no_reading : number(text);
    const Flag lacking = text == "OVERLD" ? Flag::saturated : Flag::missing;
    readings_.add(readings_.sample(well->second), channel_of(filter->second), number(fields[time_field]),
                  value == no_reading ? CellValue{no_value, lacking} : CellValue{value, Flag::ok});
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
  SampleReadings readings_;
};

Dataset read_biolector_pro(const SourceFile& file, const LoadOptions& /*options*/) {
  return BiolectorProReader(file.name()).read(decode_text(file.bytes(), file.name()));
}

}  // namespace

constinit const Format biolector_pro_format =
    dataset_format<read_biolector_pro>("BioLector II", is_biolector_pro);

}  // namespace kinetrace
