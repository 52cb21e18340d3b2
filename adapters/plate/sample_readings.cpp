#include "adapters/plate/sample_readings.hpp"

#include <algorithm>
#include <cmath>

#include "adapters/plate/blocks.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

/// Those that start with a number, and are neither a sample nor the time.
void note_unused_columns(const Grid& grid, CellAddress time_header,
                         const std::vector<std::pair<std::size_t, std::string>>& samples,
                         std::vector<std::string>& notes) {
  std::vector<bool> is_used(grid.width(time_header.row));
  is_used.at(time_header.column) = true;
  for (const auto& sample : samples) is_used.at(sample.first) = true;
  std::vector<std::string_view> names;
  for (std::size_t column = 0; column < is_used.size(); ++column) {
    if (!is_used[column] && grid.try_number(filled_row_after(grid, time_header.row), column))
      names.push_back(grid.cell(time_header.row, column));
  }
  if (names.size() == 1)
    notes.push_back(fmt::format("Column \"{}\" holds no readings and was left out.", names[0]));
  if (names.size() > 1)
    notes.push_back(fmt::format("{} columns, from \"{}\" to \"{}\", hold no readings and were left out.",
                                names.size(), names[0], names.back()));
}

}  // namespace

Index SampleReadings::sample(std::string_view name) {
  if (const auto known = samples_.find(name); known != samples_.end()) return known->second;
  const auto well = parse_well(name);
  const std::string plain = well ? well_name(*well) : std::string(name);
  std::vector<Sample>& samples = dataset.description.samples;
  const auto [entry, is_new] = samples_.try_emplace(plain, samples.size());
  if (is_new) samples.push_back({plain});
  return samples_.try_emplace(std::string(name), entry->second).first->second;
}

Index SampleReadings::channel(std::string_view name) {
  std::vector<std::string>& channels = dataset.description.channels;
  const auto index = static_cast<Index>(std::ranges::find(channels, name) - channels.begin());
  if (index == channels.size()) channels.emplace_back(name);
  return index;
}

void SampleReadings::add_columns(const Grid& grid, CellAddress time_header, std::string_view unit,
                                 std::string_view channel,
                                 const std::vector<std::pair<std::size_t, std::string>>& samples) {
  note_unused_columns(grid, time_header, samples, dataset.provenance.notes);
  const Index own_channel = this->channel(channel);
  std::vector<std::pair<std::size_t, Index>> columns;
  columns.reserve(samples.size());
  for (const auto& [column, name] : samples) columns.emplace_back(column, sample(name));
  const std::vector<std::size_t> rows = data_rows(grid, time_header.row);
  check_table_size(grid, rows.size() * columns.size());
  readings_.reserve(readings_.size() + rows.size() * columns.size());
  std::vector<double> numbers;
  double last_s = -HUGE_VAL;
  for (const std::size_t row : rows) {
    const double time_s = unwrapped_s(
        read_time_s(grid, {row, time_header.column}, seconds_per(unit).value_or(no_value)), last_s);
    if (time_s < std::exchange(last_s, time_s))
      throw InputError("{}: the time is earlier than the one before. Correct it, or export the file again.",
                       grid.place(row));
    grid.try_numbers(row, numbers);
    for (const auto& [column, own] : columns)
      add(own, own_channel, time_s, read_value(grid, row, column, numbers));
  }
}

Dataset SampleReadings::finish(const std::string& file_name) && {
  if (readings_.empty()) throw UnfinishedInput("{}: holds no readings yet.", file_name);
  std::vector<Sample>& samples = dataset.description.samples;
  std::ranges::sort(samples, natural_less, &Sample::name);
  std::vector<Index> rank(samples.size());
  for (Index at = 0; at < samples.size(); ++at) rank[samples_.at(samples[at].name)] = at;
  for (Reading& reading : readings_) reading.sample = rank[reading.sample];
  if (!std::ranges::is_sorted(readings_, {}, &Reading::time))
    std::ranges::stable_sort(readings_, {}, &Reading::time);
  dataset.description.instrument = RunDescription::Instrument::plate_reader;
  dataset.description.time_unit = std::string("s");
  CycleCutter cutter(samples.size());
  auto first = readings_.begin();
  for (auto start = readings_.begin(), end = start; start != readings_.end(); start = end) {
    end = std::find_if(start, readings_.end(),
                       [&](const Reading& reading) { return reading.time != start->time; });
    if (!cutter.starts_cycle({start, end}) || start == first) continue;
    dataset.frames.push_back({{first, start}});
    first = start;
  }
  dataset.frames.push_back({{first, readings_.end()}});
  return std::move(dataset);
}

double read_time_s(const Grid& grid, CellAddress cell, double unit_s) {
  const std::string_view text = grid.cell(cell.row, cell.column);
  if (const auto number = grid.try_number(text)) {
    if (std::isnan(unit_s))
      throw InputError("{}: the time \"{}\" has no unit. Give one with --time-unit.",
                       grid.place(cell.row, cell.column), text);
    return *number * unit_s;
  }
  const auto time_s = std::ranges::count(text, ':') == 1 ? std::nullopt : parse_elapsed_s(text);
  if (time_s) return *time_s;
  // This refuses a number with the other decimal mark as such.
  if (is_number_by_any_mark(text)) grid.number(cell.row, cell.column);
  throw InputError("{}: \"{:.40}\" is not a time. Export the file again.", grid.place(cell.row, cell.column),
                   text);
}

}  // namespace kinetrace
