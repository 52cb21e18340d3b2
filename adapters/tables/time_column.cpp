// Wide and long tables: both have a column of times, and columns that say which series a row belongs to.
#include <algorithm>
#include <cmath>

#include "adapters/common/large_buffer.hpp"
#include "adapters/tables/baselines.hpp"
#include "adapters/tables/cell_value.hpp"
#include "adapters/tables/petab.hpp"
#include "adapters/tables/table_series.hpp"
#include "adapters/tables/table_times.hpp"
#include "adapters/tables/tables.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/time_header.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

std::string_view chosen_time(const LoadOptions& options) {
  const auto chosen = options.columns.find("time");
  return chosen == options.columns.end() ? std::string_view() : chosen->second;
}

class TimeColumnReader {
 public:
  TimeColumnReader(const Grid& grid, TableOutline table) : grid_(grid), table_(std::move(table)) {}

  Dataset read(const LoadOptions& options) && {
    notes() = table_.notes;
    if (table_.titles.empty()) leave_out_steady_states(grid_, time_, table_.rows, notes());
    std::vector<CellAddress> cells;
    reserve_large(cells, rows_.size());
    for (const std::size_t row : rows_) cells.push_back({row, time_.column});
    times_ = read_times(
        grid_, cells,
        table_.time_unit.empty() ? table_.names[time_.column] : fmt::format("time {}", table_.time_unit),
        options);
    columns_ = find_table_columns(grid_, table_, times_.values, options);
    notes().insert(notes().end(), columns_.notes.begin(), columns_.notes.end());
    titles_name_species_ = !columns_.channel && titles_name_species(table_.titles, columns_.across, notes());
    run().time_unit = times_.unit;
    samples_ = find_table_series(
        grid_, table_, columns_, times_.values,
        std::span(table_.titles).first(titles_name_species_ ? 0 : table_.titles.size()), builder_);
    for (const auto& [column, name] : columns_.inputs) run().inputs.push_back(name);
    follow_clock(grid_, cells, samples_, columns_.date, times_, notes());
    if (!columns_.across.series.empty()) spread_series_across();
    watch_for_repeated_levels();

    if (columns_.channel) {
      read_long(*columns_.channel);
    } else {
      read_wide();
    }
    if (run().channels.empty())
      throw InputError("{}: the table has inputs, but no readings.", grid_.place(time_.row));
    Dataset dataset = std::move(builder_).finish(grid_);
    if (!columns_.series && !columns_.from_convert) note_replicates(dataset);
    if (!columns_.series && !columns_.names_wells) share_baselines(dataset, grid_, time_.row, columns_.names);
    if (columns_.names_wells) take_as_plate(dataset);
    const bool is_plate = dataset.description.instrument == RunDescription::Instrument::plate_reader;
    if (is_plate && columns_.from_convert && times_.unit.empty())
      dataset.description.time_unit = std::string("s");
    return dataset;
  }

 private:
  RunDescription& run() { return builder_.dataset.description; }

  std::vector<std::string>& notes() { return builder_.dataset.provenance.notes; }

  /// Where each column is a cell or a condition, every series so far becomes one for each of them.
  void spread_series_across() {
    const std::vector<Sample> whole = run().samples;
    builder_.forget_samples();
    series_in_row_ = static_cast<Index>(columns_.across.series.size());
    const bool has_names = !columns_.names.empty() || !columns_.courses.empty() ||
                           (!table_.titles.empty() && !titles_name_species_);
    for (const Sample& sample : whole) {
      for (const std::string& name : columns_.across.series) {
        Sample part = sample;
        part.name = has_names ? spaced(sample.name, name) : name;
        builder_.sample(part);
      }
    }
    if (run().samples.size() != whole.size() * series_in_row_)
      throw InputError("{}: two series would have one name. Rename a column.", grid_.place(time_.row));
    for (Index& sample : samples_) sample *= series_in_row_;
  }

  /// Takes the numbers of data row `i`, and sets its inputs.
  void start_row(std::size_t i) {
    grid_.try_numbers(rows_[i], numbers_);
    numbers_.resize(table_.names.size(), no_value);
    for (Index input = 0; input < columns_.inputs.size(); ++input) {
      const std::size_t column = columns_.inputs[input].first;
      double level = numbers_[column];
      if (!(level >= 0 && (level <= 1 || run().inputs[input].starts_with("stim:"))))
        level = read_level(grid_, {rows_[i], column}, run().inputs[input]);
      for (Index part = 0; part < series_in_row_; ++part)
        set_input({samples_[i] + part, input, times_.values[i], level}, rows_[i]);
    }
  }

  /// Where each series' rows are in order of time, a row that repeats a level need not be kept.
  void watch_for_repeated_levels() {
    std::vector<double> latest(run().samples.size(), -HUGE_VAL);
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (std::exchange(latest[samples_[i]], times_.values[i]) > times_.values[i]) return;
    }
    if (latest.size() * columns_.inputs.size() <= rows_.size())
      last_levels_.resize(latest.size() * columns_.inputs.size(), {.value = no_value});
  }

  void set_input(const InputChange& level, std::size_t row) {
    if (last_levels_.empty() || std::isnan(level.value)) return builder_.set_input(level, row);
    const InputChange last =
        std::exchange(last_levels_[level.sample * columns_.inputs.size() + level.input], level);
    if (last.value == level.value) return;
    // Two levels at one time are for the builder to refuse.
    if (last.time == level.time && !std::isnan(last.value)) builder_.set_input(last, row - 1);
    builder_.set_input(level, row);
  }

  void read_wide() {
    builder_.dataset.provenance.format = "wide table";
    const std::vector<std::size_t>& columns = columns_.readings;
    const std::vector<ReadingNames::Place>& places = columns_.across.places;
    if (!titles_name_species_) run().channels = columns_.across.species;
    check_table_size(grid_, rows_.size() * table_.names.size());
    constexpr std::size_t rows_ahead = 8;
    const auto frames = builder_.make_room(times_.values, columns.size());
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      // Rows that follow one another mostly go to different frames, which are far apart in memory.
      const std::vector<Reading>& ahead = *frames[std::min(i + rows_ahead, rows_.size() - 1)];
      for (std::size_t at = 0; at <= std::min(columns.size(), rows_ahead); at += 2)
        __builtin_prefetch(ahead.data() + ahead.size() + std::min(at, ahead.capacity() - ahead.size()), 1);
      start_row(i);
      const double time = times_.values[i];
      const Index sample = samples_[i];
      const Index title = titles_name_species_ ? position_among(run().channels, table_.titles[i]) : 0;
      for (Index at = 0; at < columns.size(); ++at) {
        const CellValue cell = read_value(grid_, rows_[i], columns[at], numbers_);
        append_reading(*frames[i], sample + places[at].series, title + places[at].species, time, cell);
      }
    }
  }

  CellValue flagged(CellValue cell, std::size_t row, std::size_t column) const {
    const std::string_view flag = grid_.cell(row, column);
    if (flag.empty() || equals_ignoring_case(flag, "ok")) return cell;
    if (const auto marked = try_marked_value(flag)) return {cell.value, marked->flag};
    throw InputError("{}: the flag \"{:.60}\" is not ok, missing, saturated or excluded.",
                     grid_.place(row, column), flag);
  }

  void read_long(std::size_t channel_column) {
    builder_.dataset.provenance.format = "long table";
    check_table_size(
        grid_, rows_.size() * (columns_.inputs.empty() ? columns_.readings.size() : table_.names.size()));
    const auto targets = name_long_channels(channel_column);
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const std::size_t row = rows_[i];
      if (!columns_.inputs.empty()) start_row(i);
      const double time = times_.values[i];
      const auto [index, is_input] = targets.at(long_name(row, channel_column));
      if (is_input) {
        for (Index part = 0; part < series_in_row_; ++part) {
          const auto at = std::ranges::find(columns_.across.places, part, &ReadingNames::Place::series) -
                          columns_.across.places.begin();
          builder_.set_input({samples_[i] + part, index, time,
                              read_level(grid_, {row, columns_.readings[at]}, run().inputs[index])},
                             row);
        }
        continue;
      }
      for (std::size_t at = 0; at < columns_.readings.size(); ++at) {
        CellValue cell = read_value(grid_, row, columns_.readings[at]);
        if (columns_.flag) cell = flagged(cell, row, *columns_.flag);
        append_reading(builder_.readings_at(time), samples_[i] + columns_.across.places[at].series, index,
                       time, cell);
      }
    }
  }

  /// A channel and its site, if any.
  using LongName = std::pair<std::string_view, std::string_view>;
  LongName long_name(std::size_t row, std::size_t column) const {
    return {grid_.cell(row, column), columns_.site ? grid_.cell(row, *columns_.site) : ""};
  }

  /// Each name's position among the channels or, if `second`, the inputs. The order of rows plays no part.
  std::map<LongName, std::pair<Index, bool>> name_long_channels(std::size_t column) {
    std::map<LongName, std::pair<Index, bool>> targets;
    std::vector<std::pair<std::string, LongName>> names;
    for (const std::size_t row : rows_) {
      const LongName parts = long_name(row, column);
      if (parts.first.empty())
        throw InputError("{}: the channel is empty. Fill it in.", grid_.place(row, column));
      if (!targets.try_emplace(parts).second) continue;
      names.emplace_back(fmt::format("{}{}{}", parts.first, parts.second.empty() ? "" : "_", parts.second),
                         parts);
    }
    std::ranges::sort(names, natural_less, [](const auto& name) { return std::string_view(name.first); });
    for (const auto& [name, parts] : names) {
      const auto input = input_name(name);
      auto& list = input ? run().inputs : run().channels;
      targets[parts] = {static_cast<Index>(list.size()), input.has_value()};
      list.push_back(input.value_or(name));
    }
    return targets;
  }

  const Grid& grid_;
  TableOutline table_;
  CellAddress time_ = table_.time;
  const std::vector<std::size_t>& rows_ = table_.rows;
  TableColumns columns_;
  std::vector<double> numbers_;
  TableTimes times_;
  std::vector<Index> samples_;
  /// A row's series are this many, from its entry in `samples_` on.
  Index series_in_row_ = 1;
  TableBuilder builder_;
  /// By sample and input; empty if every level is kept.
  std::vector<InputChange> last_levels_;
  bool titles_name_species_ = false;
};

Dataset load_time_column(const SourceFile& file, const LoadOptions& options) {
  const auto header_of = [&](const Grid& grid) { return find_time_header(grid, chosen_time(options)); };
  const auto has_header = [&](const Grid& grid) { return header_of(grid).has_value(); };
  if (std::ranges::none_of(file.grids(), has_header))
    throw InputError("{}: no header has the column \"{}\", which the settings name.", file.name(),
                     chosen_time(options));
  return load_one_sheet(file, has_header, [&](const Grid& grid) {
    return TimeColumnReader(
               grid, outline_table(grid, header_of(grid).value_or(CellAddress{}), chosen_time(options)))
        .read(options);
  });
}

bool has_time_column(const Grid& grid) { return find_time_header(grid, "").has_value(); }

bool has_own_header(const SourceFile& file) {
  const Grid& grid = file.grids()[0];
  return (folds_to(grid.cell(0, 0), {"series"}) && time_header_unit(grid.cell(0, 1)) &&
          grid.try_number(1, 1)) ||
         (grid.cell(0, 0) == "sample" && grid.cell(0, 1) == "channel" && grid.cell(0, 2) == "time");
}

Listing list_time_column(const SourceFile& file, const LoadOptions& options) {
  return list_table(load_time_column(file, options));
}

constexpr std::string_view time_column_name = "wide or long table";

}  // namespace

const Format own_table_format{time_column_name, has_own_header, list_time_column, load_time_column};

const Format time_column_format{
    time_column_name,
    [](const SourceFile& file) { return std::ranges::any_of(file.grids(), has_time_column); },
    list_time_column, load_time_column};

}  // namespace kinetrace
