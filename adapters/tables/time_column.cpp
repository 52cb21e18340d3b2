// Wide and long tables: both have a column of times, and columns that say which series a row belongs to.
#include <algorithm>
#include <set>

#include <cmath>
#include "adapters/tables/cell_value.hpp"
#include "adapters/tables/header_words.hpp"
#include "adapters/tables/petab.hpp"
#include "adapters/tables/table_columns.hpp"
#include "adapters/tables/table_times.hpp"
#include "adapters/tables/tables.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

/// How surely a header names the times. One called "t" or "day" may be a species or a label, and "exp_time" a
/// length of exposure.
enum class TimeName : std::uint8_t { none, ending, word, outright, chosen };

TimeName time_name(std::string_view header, std::string_view next, std::string_view chosen) {
  if (!chosen.empty() && folded(header) == folded(chosen)) return TimeName::chosen;
  if (header.empty() || is_digit(header[0]) ||
      (equals_ignoring_case(header, "min") && equals_ignoring_case(next, "max")))
    return TimeName::none;
  if (table_time_unit(header)) {
    const bool is_outright = starts_ignoring_case(header, "time") && !contains_ignoring_case(header, "stamp");
    return is_outright ? TimeName::outright : TimeName::word;
  }
  const auto words = words_of(header);
  const bool ends_so = words.size() > 1 && words.size() < 4 &&
                       is_one_of(words.back(), {"time", "timepoint"}) &&
                       table_time_unit(fmt::format("{} s", header));
  return ends_so ? TimeName::ending : TimeName::none;
}

/// A row of data may hold a word like "T" or "sec" too, but no time follows it.
bool has_times_below(const Grid& grid, CellAddress head) {
  constexpr std::size_t most_rows = 5;
  std::size_t seen = 0;
  for (std::size_t row = head.row + 1; row < grid.rows() && seen < most_rows; ++row) {
    if (grid.row_is_empty(row)) continue;
    if (grid.cell(row, head.column).find_first_of("0123456789") != std::string_view::npos) return true;
    ++seen;
  }
  return seen == 0 && std::ranges::none_of(grid.row(head.row), is_number_by_any_mark);
}

OptionalColumn find_time_column(const Grid& grid, std::size_t row, std::string_view chosen) {
  OptionalColumn found;
  TimeName surest = TimeName::none;
  const auto cells = grid.row(row);
  for (std::size_t column = 0; column < cells.size(); ++column) {
    const TimeName name = time_name(cells[column], grid.cell(row, column + 1), chosen);
    if (name <= surest || (name < TimeName::outright && !has_times_below(grid, {row, column}))) continue;
    surest = name;
    found = column;
  }
  return found;
}

/// The unit of time, if the row has units such as "(min), a.u., a.u." instead of readings.
std::string_view unit_in_row(const Grid& grid, CellAddress time) {
  const auto words = words_of(grid.cell(time.row, time.column));
  if (words.size() != 1 || !seconds_per(words[0])) return {};
  return std::ranges::any_of(grid.row(time.row), is_number_by_any_mark) ? "" : words[0];
}

/// A title may have the word "time" in it too, so the widest candidate above the numbers is taken.
std::optional<CellAddress> find_time_header(const Grid& grid, std::string_view chosen) {
  std::optional<CellAddress> best;
  for (std::size_t row = 0; row < std::min<std::size_t>(grid.rows(), 200); ++row) {
    if (best && (grid.try_number(row, best->column) || !unit_in_row(grid, {row, best->column}).empty()))
      break;
    if (grid.row(row).size() < 2 || (best && grid.row(row).size() < grid.row(best->row).size())) continue;
    if (const auto column = find_time_column(grid, row, chosen)) {
      if (!best || !std::ranges::equal(grid.row(row), grid.row(best->row))) best = {row, *column};
    }
  }
  return best;
}

std::string_view chosen_time(const LoadOptions& options) {
  const auto chosen = options.columns.find("time");
  return chosen == options.columns.end() ? std::string_view() : chosen->second;
}

class TimeColumnReader {
 public:
  TimeColumnReader(const Grid& grid, CellAddress time)
      : grid_(grid), time_(time), header_(grid.row(time.row)), rows_(data_rows(grid, time.row)) {}

  Dataset read(const LoadOptions& options) && {
    std::string_view unit = rows_.size() > 1 ? unit_in_row(grid_, {rows_[0], time_.column}) : "";
    if (!unit.empty()) rows_.erase(rows_.begin());
    if (unit.empty()) unit = unit_in_column();
    check_single_header();
    leave_out_steady_states(grid_, time_, rows_, notes());
    std::vector<CellAddress> cells;
    cells.reserve(rows_.size());
    for (const std::size_t row : rows_) cells.push_back({row, time_.column});
    times_ =
        read_times(grid_, cells,
                   unit.empty() ? std::string(header_[time_.column]) : fmt::format("time {}", unit), options);
    columns_ = find_table_columns(grid_, time_, rows_, times_.values);
    notes().insert(notes().end(), columns_.notes.begin(), columns_.notes.end());
    if (time_name(header_[time_.column], "", chosen_time(options)) == TimeName::ending) {
      notes().push_back(
          fmt::format("Column \"{}\" was taken as the time. To choose another, set time under [columns].",
                      header_[time_.column]));
    }
    run().time_unit = times_.unit;
    read_samples();
    if (find_respellings()) {
      builder_.forget_samples();
      samples_.clear();
      read_samples();
    }
    for (const auto& [column, name] : columns_.inputs) run().inputs.push_back(name);
    follow_clock(grid_, cells, samples_, columns_.date, times_, notes());
    if (columns_.has_series_across) spread_series_across();
    watch_for_repeated_levels();

    if (columns_.channel) {
      read_long(*columns_.channel);
    } else {
      read_wide();
    }
    if (run().channels.empty())
      throw InputError("{}: the table has inputs, but no readings.", grid_.place(time_.row));
    Dataset dataset = std::move(builder_).finish(grid_);
    if (columns_.names_wells) take_as_plate(dataset);
    const bool is_plate = dataset.description.instrument == RunDescription::Instrument::plate_reader;
    if (is_plate && columns_.from_convert && times_.unit.empty())
      dataset.description.time_unit = std::string("s");
    return dataset;
  }

 private:
  RunDescription& run() { return builder_.dataset.description; }

  std::vector<std::string>& notes() { return builder_.dataset.provenance.notes; }

  /// Prism and others put groups, doses or replicates on further lines, which have no time.
  void check_single_header() const {
    if (rows_.size() < 2 || rows_[0] != time_.row + 1 || !grid_.cell(rows_[0], time_.column).empty()) return;
    const auto names = header_.subspan(time_.column);
    if (std::set(names.begin(), names.end()).size() == names.size()) return;
    throw InputError(
        "{}: the header goes on in this line, which has no time. Give each column one name in one line, or "
        "put conditions and replicates in rows, with a column \"series\".",
        grid_.place(rows_[0]));
  }

  /// Where each column is a cell or a replicate, every series so far becomes one for each of them.
  void spread_series_across() {
    const std::vector<Sample> whole = run().samples;
    builder_.forget_samples();
    series_in_row_ = static_cast<Index>(columns_.readings.size());
    for (const Sample& sample : whole) {
      for (const std::size_t column : columns_.readings) {
        Sample part = sample;
        part.name = columns_.names.empty() ? std::string(header_[column])
                                           : fmt::format("{} {}", sample.name, header_[column]);
        builder_.sample(part);
      }
    }
    if (run().samples.size() != whole.size() * series_in_row_)
      throw InputError("{}: two series would have one name. Rename a column.", grid_.place(time_.row));
    for (Index& sample : samples_) sample *= series_in_row_;
  }

  /// From a column "time unit"; empty without one.
  std::string_view unit_in_column() const {
    const std::size_t column = std::ranges::find_if(header_, heads_time_units) - header_.begin();
    if (column == header_.size()) return {};
    const std::string_view unit = grid_.cell(rows_[0], column);
    for (const std::size_t row : rows_) {
      const std::string_view own = grid_.cell(row, column);
      if (seconds_per(own) && seconds_per(own) == seconds_per(unit)) continue;
      throw InputError(
          "{}: the unit \"{:.40}\" is not the first row's, or not s, min, h or d. Give all times in one "
          "unit.",
          grid_.place(row, column), own);
    }
    return unit;
  }

  /// Names that differ only in case are one series, mistyped, unless they have a time in common.
  bool find_respellings() {
    std::map<std::string, std::vector<Index>> alike;
    for (Index sample = 0; sample < run().samples.size(); ++sample) {
      std::string key = run().samples[sample].plate + '\n' + run().samples[sample].name;
      std::ranges::transform(key, key.begin(), lower_case);
      alike[key].push_back(sample);
    }
    if (alike.size() == run().samples.size()) return false;
    std::vector<std::set<double>> times(run().samples.size());
    for (std::size_t i = 0; i < rows_.size(); ++i) times[samples_[i]].insert(times_.values[i]);
    for (const auto& [key, samples] : alike) {
      const Index usual = std::ranges::max(samples, {}, [&](Index sample) { return times[sample].size(); });
      for (const Index sample : samples) {
        const auto is_shared = [&](double time) { return times[usual].contains(time); };
        if (std::ranges::any_of(times[sample], is_shared)) continue;
        respelled_[{run().samples[sample].plate, run().samples[sample].name}] = run().samples[usual];
        notes().push_back(fmt::format("Series \"{}\" was taken to be \"{}\".", run().samples[sample].name,
                                      run().samples[usual].name));
      }
    }
    return !respelled_.empty();
  }

  /// A row mostly has the series that followed its predecessor's before: the same, or the next in turn.
  void read_samples() {
    std::vector<std::size_t> labels = columns_.names;
    for (const OptionalColumn column :
         {columns_.plate, columns_.culture, columns_.group, columns_.condition, columns_.batch}) {
      if (column) labels.push_back(*column);
    }
    struct Seen {
      std::vector<std::string_view> labels;
      Index next = 0;
    };
    std::vector<Seen> seen;
    std::vector<std::string_view> own(labels.size() + (columns_.scales.empty() ? 0 : 1));
    samples_.reserve(rows_.size());
    for (const std::size_t row : rows_) {
      const std::string_view scale =
          columns_.scales.empty() ? std::string_view() : columns_.scales[samples_.size()];
      if (!scale.empty()) own.back() = scale;
      std::ranges::transform(labels, own.begin(),
                             [&](std::size_t column) { return grid_.cell(row, column); });
      const Index last = samples_.empty() ? 0 : samples_.back();
      const bool is_foreseen = !seen.empty() && seen[seen[last].next].labels == own;
      const Index sample = is_foreseen ? seen[last].next : read_sample(row, scale);
      if (sample == seen.size()) seen.push_back({own, sample});
      seen[last].next = sample;
      samples_.push_back(sample);
    }
  }

  Index read_sample(std::size_t row, std::string_view scale) {
    const auto label = [&](OptionalColumn column) {
      return std::string(column ? grid_.cell(row, *column) : "");
    };
    Sample sample{.plate = label(columns_.plate),
                  .culture = label(columns_.culture),
                  .group = label(columns_.group),
                  .condition = label(columns_.condition),
                  .batch = label(columns_.batch)};
    if (!scale.empty()) sample.plate = sample.batch = scale;
    for (const std::size_t column : columns_.names) {
      if (!grid_.cell(row, column).empty())
        sample.name.append(sample.name.empty() ? "" : " ").append(label(column));
    }
    if (columns_.names.empty()) sample.name = "1";
    if (sample.name.empty()) refuse_empty_label(grid_, time_.row, {row, columns_.names[0]});
    if (const auto usual = respelled_.find({sample.plate, sample.name}); usual != respelled_.end())
      sample = usual->second;
    const Index index = builder_.sample(sample);
    if (const std::string& first = run().samples[index].batch; first != sample.batch) {
      if (!std::exchange(spans_batches_, true)) {
        notes().push_back(fmt::format(
            "A series whose rows are of several batches, such as \"{}\", counts as of its first row's.",
            sample.name));
      }
      sample.batch = first;
    }
    if (columns_.series && run().samples[index] != sample) {
      throw InputError(
          "{}: series \"{}\" has another group, culture or condition in an earlier row. Give each series a "
          "name of its own.",
          grid_.place(row), sample.name);
    }
    return index;
  }

  /// Takes the numbers of data row `i`, and sets its inputs.
  void start_row(std::size_t i) {
    grid_.try_numbers(rows_[i], numbers_);
    numbers_.resize(header_.size(), no_value);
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
    const bool is_across = columns_.has_series_across;
    for (const std::size_t column : columns) run().channels.emplace_back(header_[column]);
    if (is_across) run().channels = {"signal"};
    check_table_size(grid_, rows_.size() * header_.size());
    std::map<double, std::size_t> rows_at;
    auto latest = rows_at.end();
    for (const double time : times_.values) {
      if (latest == rows_at.end() || latest->first != time) latest = rows_at.try_emplace(time).first;
      ++latest->second;
    }
    for (const auto& [time, count] : rows_at) builder_.readings_at(time).reserve(count * columns.size());
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      start_row(i);
      const double time = times_.values[i];
      const Index sample = samples_[i];
      auto& readings = builder_.readings_at(time);
      for (Index at = 0; at < columns.size(); ++at) {
        const CellValue cell = read_value(grid_, rows_[i], columns[at], numbers_);
        append_reading(readings, is_across ? sample + at : sample, is_across ? 0 : at, time, cell);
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
    check_table_size(grid_,
                     rows_.size() * (columns_.inputs.empty() ? columns_.readings.size() : header_.size()));
    const auto targets = name_long_channels(channel_column);
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const std::size_t row = rows_[i];
      if (!columns_.inputs.empty()) start_row(i);
      const double time = times_.values[i];
      const auto [index, is_input] = targets.at(grid_.cell(row, channel_column));
      if (is_input) {
        builder_.set_input(
            {samples_[i], index, time, read_level(grid_, {row, columns_.readings[0]}, run().inputs[index])},
            row);
        continue;
      }
      for (const std::size_t column : columns_.readings) {
        CellValue cell = read_value(grid_, row, column);
        if (columns_.flag) cell = flagged(cell, row, *columns_.flag);
        append_reading(builder_.readings_at(time), samples_[i], index, time, cell);
      }
    }
  }

  /// Each name's position among the channels or, if `second`, the inputs. The order of rows plays no part.
  std::map<std::string_view, std::pair<Index, bool>> name_long_channels(std::size_t column) {
    std::map<std::string_view, std::pair<Index, bool>> targets;
    std::vector<std::string_view> names;
    for (const std::size_t row : rows_) {
      const std::string_view name = grid_.cell(row, column);
      if (name.empty()) throw InputError("{}: the channel is empty. Fill it in.", grid_.place(row, column));
      if (targets.try_emplace(name).second) names.push_back(name);
    }
    std::ranges::sort(names, natural_less);
    for (const std::string_view name : names) {
      const auto input = input_name(name);
      auto& list = input ? run().inputs : run().channels;
      targets[name] = {static_cast<Index>(list.size()), input.has_value()};
      list.push_back(input.value_or(std::string(name)));
    }
    return targets;
  }

  const Grid& grid_;
  CellAddress time_;
  std::span<const std::string_view> header_;
  std::vector<std::size_t> rows_;
  TableColumns columns_;
  std::vector<double> numbers_;
  TableTimes times_;
  std::vector<Index> samples_;
  /// A row's series are this many, from its entry in `samples_` on.
  Index series_in_row_ = 1;
  TableBuilder builder_;
  /// By sample and input; empty if every level is kept.
  std::vector<InputChange> last_levels_;
  /// By plate and name.
  std::map<std::pair<std::string, std::string>, Sample> respelled_;
  bool spans_batches_ = false;
};

Dataset load_time_column(const SourceFile& file, const LoadOptions& options) {
  const auto header_of = [&](const Grid& grid) { return find_time_header(grid, chosen_time(options)); };
  const auto has_header = [&](const Grid& grid) { return header_of(grid).has_value(); };
  if (std::ranges::none_of(file.grids(), has_header))
    throw InputError("{}: no header has the column \"{}\", which the settings name.", file.name(),
                     chosen_time(options));
  return load_one_sheet(file, has_header, [&](const Grid& grid) {
    return TimeColumnReader(grid, header_of(grid).value_or(CellAddress{})).read(options);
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
