#include <algorithm>
#include <array>

#include "adapters/layout/plan.hpp"
#include "adapters/tables/csv_writer.hpp"
#include "adapters/tables/wells.hpp"

namespace kinetrace {
namespace {

std::string schedule_text(const Schedule& schedule, const RunDescription& description, Index input) {
  const auto unit = std::ranges::find(description.dose_units, description.inputs[input], &InputUnit::input);
  std::string text;
  for (const auto& [time, level] : schedule) {
    if (!text.empty()) text += "; ";
    text += unit == description.dose_units.end()
                ? fmt::format("{}", level)
                : fmt::format("{:.12g} {}", level * unit->dose_per_level, unit->unit);
    if (time != 0) text += fmt::format(" at {}{}", time, description.time_unit);
  }
  return text.empty() ? "0" : text;
}

}  // namespace

std::string layout_csv(const RunDescription& description) {
  const std::vector<Sample>& samples = description.samples;
  const bool is_sheet = description.instrument == RunDescription::Instrument::mass_spectrometer;
  const bool is_plate = !is_sheet && std::ranges::all_of(samples, [](const Sample& sample) {
    return parse_well(sample.name).has_value();
  });
  const bool has_times =
      is_sheet || std::ranges::any_of(samples, [](const Sample& sample) { return sample.time.has_value(); });
  std::vector<std::pair<std::string_view, std::string Sample::*>> columns = {
      {"plate", &Sample::plate},     {"condition", &Sample::condition}, {"series", &Sample::series},
      {"culture", &Sample::culture}, {"group", &Sample::group},         {"species", &Sample::species},
      {"batch", &Sample::batch}};
  std::erase_if(columns, [&](const auto& column) {
    const bool is_offered = column.first == "condition" || (is_sheet && column.first == "series");
    return !is_offered && std::ranges::all_of(
                              samples, [&](const Sample& sample) { return (sample.*column.second).empty(); });
  });
  std::map<std::pair<Index, Index>, Schedule> schedules;
  for (const InputChange& change : description.planned_inputs) {
    schedules[{change.sample, change.input}][change.time] = change.value;
  }

  CsvWriter csv;
  csv.text(is_plate ? "well" : "run").text("role");
  for (const auto& column : columns) csv.text(column.first);
  if (has_times) csv.text(description.time_unit.empty() ? "time" : "time (" + description.time_unit + ")");
  for (const std::string& input : description.inputs) csv.text(input);
  csv.end_row();
  constexpr std::array<std::string_view, 4> role_words = {"sample", "blank", "vehicle", "unused"};
  for (Index index = 0; index < samples.size(); ++index) {
    const Sample& sample = samples[index];
    csv.text(sample.name).text(role_words.at(static_cast<std::size_t>(sample.role)));
    for (const auto& column : columns) csv.text(sample.*column.second);
    if (has_times) csv.number(sample.time.value_or(no_value));
    for (Index input = 0; input < description.inputs.size(); ++input) {
      csv.text(schedule_text(schedules[{index, input}], description, input));
    }
    csv.end_row();
  }
  return csv.take();
}

}  // namespace kinetrace
