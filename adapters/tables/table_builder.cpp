#include "adapters/tables/table_builder.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>

#include "adapters/common/large_buffer.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"
#include "adapters/tables/wells.hpp"

namespace kinetrace {

std::optional<std::string> input_name(std::string_view header) {
  const std::size_t colon = header.find(':');
  if (colon == std::string_view::npos) return {};
  const std::string_view kind = trimmed(header.substr(0, colon));
  const std::string name(trimmed(header.substr(colon + 1)));
  if (is_one_of(kind, {"stim", "stimulus"})) return "stim:" + name;
  if (is_one_of(kind, {"inhibit", "inhibitor"})) return "inhibit:" + name;
  return {};
}

double read_level(const Grid& grid, CellAddress cell, std::string_view input) {
  const std::string_view text = grid.cell(cell.row, cell.column);
  if (is_one_of(text, {"true", "yes", "on"})) return 1;
  if (is_one_of(text, {"false", "no", "off", "none", "-"})) return 0;
  const double level = grid.number(cell.row, cell.column);
  if (input.starts_with("inhibit:") && (level < 0 || level > 1)) {
    throw InputError("{}: {} is {}, but an inhibitor's level is the share that it blocks, from 0 to 1.",
                     grid.place(cell.row, cell.column), input, text);
  }
  return level;
}

std::vector<std::size_t> data_rows(const Grid& grid, std::size_t header_row,
                                   std::optional<std::size_t> header_width) {
  const auto header = grid.row(header_row);
  std::vector<std::size_t> rows;
  reserve_large(rows, grid.rows());
  for (std::size_t row = header_row + 1; row < grid.rows(); ++row) {
    const std::size_t width = grid.width(row);
    const std::string_view first = grid.cell(row, 0);
    // Perseus describes its columns in rows that start with "#!{".
    if (width == 0 || first.starts_with("```") || first.starts_with("#!{") ||
        (first.starts_with('#') && width < header.size()))
      continue;
    if (first == header[0] && std::ranges::equal(grid.row(row), header)) continue;
    if (header_width ? width > *header_width && !grid.cell(row, *header_width).empty()
                     : width > header.size()) {
      throw InputError(
          "{}: {} cells, but the header has {}. Name every column, and quote cells that hold the separator.",
          grid.place(row), width, header.size());
    }
    rows.push_back(row);
  }
  const auto is_note = [&](std::size_t row) {
    return grid.width(row) == 1 && grid.cell(row, 0).find(' ') != std::string_view::npos &&
           !parse_duration_s(grid.cell(row, 0));
  };
  const auto is_total = [&](std::size_t row) {
    const auto cells = grid.row(row);
    const std::size_t column = std::ranges::find_if_not(cells, &std::string_view::empty) - cells.begin();
    return is_one_of(cells[column],
                     {"total", "sum", "mean", "average", "avg", "median", "sd", "sem", "stdev"}) &&
           grid.cell(row - 1, column) != cells[column];
  };
  while (!rows.empty() && (is_note(rows.back()) || (rows.size() > 2 && is_total(rows.back()))))
    rows.pop_back();
  if (rows.empty()) throw UnfinishedInput("{}: no rows follow the header.", grid.place(header_row));
  if (grid.row_is_cut(rows.back())) refuse_cut_row(grid);
  grid.mark_read(header_row);
  for (const std::size_t row : rows) grid.mark_read(row);
  return rows;
}

void refuse_empty_label(const Grid& grid, std::size_t header_row, CellAddress cell) {
  throw InputError("{}: \"{}\" is empty. Fill it in on every row.", grid.place(cell.row, cell.column),
                   grid.cell(header_row, cell.column));
}

void refuse_cut_row(const Grid& grid) {
  throw UnfinishedInput(
      "{}: the file ends in the middle of a row or table. Copy or export it again. If it is whole, end it "
      "with a line break.",
      grid.place(grid.rows() - 1));
}

void check_table_size(const Grid& grid, std::size_t readings) {
  std::size_t cells = 0;
  for (std::size_t row = 0; row < grid.rows(); ++row) cells += grid.width(row);
  if (readings > 1'000'000 + 20 * cells) {
    throw InputError("{}: most rows are far shorter than the header. Use a long table for sparse readings.",
                     grid.file_name());
  }
}

Dataset load_one_sheet(const SourceFile& file, const std::function<bool(const Grid&)>& holds_table,
                       const std::function<Dataset(const Grid&)>& read) {
  std::optional<Dataset> dataset;
  for (const Grid& grid : file.grids()) {
    if (!holds_table(grid)) continue;
    if (dataset) {
      dataset->provenance.notes.push_back(
          fmt::format("Only the first table was read; sheet \"{}\" was left out.", grid.sheet_name()));
    } else {
      dataset = read(grid.with_merged_cells_filled());
    }
  }
  if (!dataset) throw InputError("{}: no table was found.", file.name());
  return *std::move(dataset);
}

Index TableBuilder::sample(const Sample& sample) {
  auto& samples = dataset.description.samples;
  const auto [entry, added] = samples_.try_emplace(sample.plate + '\n' + sample.name, samples.size());
  if (added) samples.push_back(sample);
  return entry->second;
}

std::vector<std::vector<Reading>*> TableBuilder::make_room(std::span<const double> times,
                                                           std::size_t readings) {
  std::vector<std::vector<Reading>*> frames;
  frames.reserve(times.size());
  for (const double time : times) {
    Slot& slot = slot_at(time);
    slot.expected_readings += readings;
    frames.push_back(&slot.readings);
  }
  for (auto& [time, slot] : frames_) slot.readings.reserve(slot.expected_readings);
  return frames;
}

void TableBuilder::set_input(const InputChange& level, std::size_t row) {
  if (std::isnan(level.value)) {
    has_empty_levels_ = true;
    return;
  }
  if (level.sample >= levels_.size()) levels_.resize(level.sample + 1);
  levels_[level.sample].push_back({level.time, level.value, level.input, static_cast<std::uint32_t>(row)});
}

void TableBuilder::add_input_changes(const Grid& grid, Index sample, std::vector<Level> levels) {
  const RunDescription& run = dataset.description;
  const auto key = [](const Level& level) { return std::tie(level.time, level.input, level.row); };
  if (!std::ranges::is_sorted(levels, {}, key)) std::ranges::sort(levels, {}, key);
  std::map<Index, const Level*> latest;
  for (const Level& level : levels) {
    const Level* const last = std::exchange(latest[level.input], &level);
    if (level.value == (last != nullptr ? last->value : 0)) continue;
    if (last != nullptr && last->time == level.time) {
      throw InputError(
          "{}: {} differs from an earlier row of series \"{}\" at time {}. Give each condition its own name "
          "in a column \"series\".",
          grid.place(level.row), run.inputs[level.input], run.samples[sample].name, level.time);
    }
    frames_[level.time].inputs.push_back({sample, level.input, level.time, level.value});
  }
}

Dataset TableBuilder::finish(const Grid& grid) && {
  auto& samples = dataset.description.samples;
  std::ranges::sort(samples, [](const Sample& a, const Sample& b) {
    return a.plate != b.plate ? natural_less(a.plate, b.plate) : natural_less(a.name, b.name);
  });
  std::vector<Index> rank(samples.size());
  levels_.resize(samples.size());
  for (Index i = 0; i < samples.size(); ++i) {
    const Index as_added = samples_.at(samples[i].plate + '\n' + samples[i].name);
    rank[as_added] = i;
    add_input_changes(grid, i, std::move(levels_[as_added]));
  }
  if (has_empty_levels_)
    dataset.provenance.notes.emplace_back("Where an input's cell is empty, the input stays as it was.");
  // Replicates are sorted too: sums depend on their order in the last bit.
  const auto key = [](const Reading& reading) {
    return std::tuple(reading.sample, reading.channel, std::bit_cast<std::uint64_t>(reading.value),
                      reading.flag);
  };
  for (auto& [time, frame] : frames_) {
    for (Reading& reading : frame.readings) reading.sample = rank[reading.sample];
    if (!std::ranges::is_sorted(frame.readings, {}, key)) std::ranges::sort(frame.readings, {}, key);
    dataset.frames.push_back(static_cast<Frame&&>(frame));
  }
  return std::move(dataset);
}

void note_replicates(Dataset& dataset) {
  const RunDescription& run = dataset.description;
  const auto are_alike = [](const Reading& a, const Reading& b) {
    return a.sample == b.sample && a.channel == b.channel;
  };
  for (const Frame& frame : dataset.frames) {
    const auto found = std::ranges::adjacent_find(frame.readings, are_alike);
    if (found == frame.readings.end()) continue;
    dataset.provenance.notes.push_back(
        fmt::format("Readings with the same series and time, as of \"{}\" in \"{}\" at {:g}, were taken as "
                    "replicates. If they are not, name their series in a column \"series\".",
                    run.channels[found->channel], run.samples[found->sample].name, found->time));
    return;
  }
}

bool CycleCutter::starts_cycle(std::span<const Reading> readings) {
  const auto cycle_of = [&](const Reading& reading) -> std::size_t& {
    std::vector<std::size_t>& own = last_cycles_[reading.sample];
    if (reading.channel >= own.size()) own.resize(reading.channel + 1);
    return own[reading.channel];
  };
  const bool starts = cycle_ == 0 || std::ranges::any_of(readings, [&](const Reading& reading) {
                        return cycle_of(reading) == cycle_;
                      });
  cycle_ += starts ? 1 : 0;
  for (const Reading& reading : readings) cycle_of(reading) = cycle_;
  return starts;
}

void take_as_plate(Dataset& dataset) {
  std::vector<Sample>& samples = dataset.description.samples;
  if (!std::ranges::all_of(samples, [](const Sample& sample) { return parse_well(sample.name).has_value(); }))
    return;
  for (Sample& sample : samples) std::erase(sample.name, ' ');
  dataset.description.instrument = RunDescription::Instrument::plate_reader;
  std::vector<Frame> cycles;
  CycleCutter cutter(samples.size());
  for (Frame& taken : dataset.frames) {
    const Frame frame = std::move(taken);
    if (cutter.starts_cycle(frame.readings)) cycles.emplace_back();
    std::ranges::copy(frame.readings, std::back_inserter(cycles.back().readings));
    std::ranges::copy(frame.inputs, std::back_inserter(cycles.back().inputs));
  }
  dataset.frames = std::move(cycles);
}

Listing list_table(Dataset dataset) {
  const RunDescription& run = dataset.description;
  Listing listing{run.samples, run.channels};
  listing.channels.insert(listing.channels.end(), run.inputs.begin(), run.inputs.end());
  const auto first_input = static_cast<Index>(run.channels.size());
  if (const double unit_s = seconds_per(run.time_unit).value_or(1); unit_s != 1) {
    for (Frame& frame : dataset.frames) {
      for (Reading& reading : frame.readings) reading.time *= unit_s;
      for (InputChange& change : frame.inputs) change.time *= unit_s;
    }
  }
  listing.replay = [frames = std::move(dataset.frames), first_input](const Listing::Take& take) {
    std::vector<Reading> changes;
    for (const Frame& frame : frames) {
      take(frame.readings);
      changes.clear();
      for (const InputChange& change : frame.inputs)
        changes.push_back({change.sample, first_input + change.input, change.time, change.value});
      if (!changes.empty()) take(changes);
    }
  };
  listing.notes = std::move(dataset.provenance.notes);
  return listing;
}

}  // namespace kinetrace
