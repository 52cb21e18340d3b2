// Tables with a row for each channel, and times such as "0min, 2min, 4min" for a header.
#include <algorithm>
#include <cmath>
#include <set>

#include "adapters/tables/baselines.hpp"
#include "adapters/tables/cell_value.hpp"
#include "adapters/tables/header_words.hpp"
#include "adapters/tables/row_names.hpp"
#include "adapters/tables/table_outline.hpp"
#include "adapters/tables/table_times.hpp"
#include "adapters/tables/tables.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

/// The first line of a table has numbers that rise, and no row letters below them, as a plate's grid has.
bool may_be_bare_times(const Grid& grid, const TimeRow& found) {
  for (std::size_t row = 0; row < found.row; ++row) {
    if (grid.width(row) >= found.end_column) return false;
  }
  for (std::size_t row = found.row + 1; row < std::min<std::size_t>(grid.rows(), 200); ++row) {
    // Text below a time is another table's header.
    const std::string_view cell = grid.cell(row, found.column);
    if (!cell.empty() && !is_reading(cell)) return false;
  }
  std::vector<double> numbers;
  grid.try_numbers(found.row, numbers);
  const auto times = std::span(numbers).subspan(found.column, found.end_column - found.column);
  const std::string_view below = grid.cell(found.row + 1, found.column - 1);
  return times.size() > 2 && std::ranges::none_of(times, [](double time) { return std::isnan(time); }) &&
         std::ranges::is_sorted(times) && times.front() < times.back() && !(times[0] == 1 && below == "A");
}

/// The first row with times side by side.
std::optional<TimeRow> find_time_row(const Grid& grid) {
  for (std::size_t row = 0; row < std::min<std::size_t>(grid.rows(), 200); ++row) {
    const auto cells = grid.row(row);
    const auto is_time = [&](std::size_t column) {
      return grid.try_number(row, column) || parse_duration_s(cells[column]);
    };
    TimeRow found{row, 0, cells.size()};
    while (found.end_column > 0 && !is_time(found.end_column - 1)) --found.end_column;
    std::size_t bare = 0;
    for (found.column = found.end_column; found.column > 0 && is_time(found.column - 1); --found.column) {
      if (grid.try_number(row, found.column - 1).value_or(0) != 0) ++bare;
    }
    if (found.end_column < found.column + 2) {
      const auto heads_times = [](std::string_view cell) { return table_time_unit(cell).has_value(); };
      if (std::ranges::any_of(cells, heads_times) && (cells.size() > 2 || found.end_column == 0)) return {};
      continue;
    }
    if (found.column == 0) return {};
    const std::string_view word = cells[found.column - 1];
    // "Time, 1, 2, 3" above a column of times numbers wells or cells.
    for (std::size_t column = 0; column < found.column; ++column) {
      const std::string_view below = grid.cell(row + 1, column);
      if (table_time_unit(cells[column]) && (bare > 0 || column + 1 == found.column) &&
          (grid.try_number(below) || parse_duration_s(below)))
        return {};
    }
    const bool announced =
        table_time_unit(word) || heads_channels(word) || heads_series(word) || is_one_of(word, {"name"});
    const bool has_units = bare == 0 && !grid.try_number(row, found.end_column - 1);
    found.is_bare = !announced && !has_units;
    return !found.is_bare || may_be_bare_times(grid, found) ? std::optional(found) : std::nullopt;
  }
  return {};
}

std::vector<std::string> notes_on_other_columns(std::span<const std::string_view> header,
                                                const TimeRow& first, const RowLabels& labels) {
  std::vector<std::string> notes;
  for (std::size_t column = 0; column < header.size(); ++column) {
    if (std::ranges::count(labels.series, column) + std::ranges::count(labels.channel, column) > 0 ||
        (column >= first.column && column < first.end_column) || header[column].empty())
      continue;
    notes.push_back(fmt::format("Column \"{}\" has no time and was left out.", header[column]));
  }
  return notes;
}

/// Where the times start again, a line above may name each stretch, perhaps in merged cells. Empty without
/// one.
std::vector<std::string_view> series_above(const Grid& grid, const TimeRow& first,
                                           std::span<const double> times) {
  std::vector<std::string_view> names;
  if (first.row == 0 || grid.cell(first.row - 1, first.column).empty() ||
      std::set(times.begin(), times.end()).size() == times.size())
    return names;
  grid.mark_read(first.row - 1);
  for (std::size_t column = first.column; column < first.end_column; ++column) {
    const std::string_view name = grid.cell(first.row - 1, column);
    names.push_back(name.empty() ? names.back() : name);
  }
  return names;
}

/// Tables below one another may each have their title beside their times. Takes those lines out of `rows`.
std::vector<std::string_view> take_corner_titles(const Grid& grid, const TimeRow& first,
                                                 std::vector<std::size_t>& rows) {
  const auto times = grid.row(first.row).subspan(first.column);
  const auto is_header = [&](std::size_t row) {
    return times.size() > 2 && grid.cell(row, first.column) == times[0] &&
           std::ranges::equal(grid.row(row).subspan(first.column), times);
  };
  if (std::ranges::none_of(rows, is_header)) return {};
  std::vector<std::string_view> titles;
  std::string_view title = grid.cell(first.row, first.column - 1);
  for (const std::size_t row : rows) {
    if (is_header(row)) {
      title = grid.cell(row, first.column - 1);
    } else {
      titles.push_back(title);
    }
  }
  if (std::ranges::count(titles, "") > 0)
    throw InputError("{}: several tables follow, but not each has a title. Give each one.",
                     grid.place(first.row));
  std::erase_if(rows, is_header);
  return titles;
}

Dataset read_time_row(const Grid& grid, const LoadOptions& options, bool sample_for_each_column) {
  const TimeRow first = *find_time_row(grid);
  const auto header = grid.row(first.row);
  if (first.is_bare && options.time_unit.empty()) {
    throw InputError(
        "{}: nothing says what the numbers in this header are. If they are times, give their unit with "
        "--time-unit. If they name samples, give a sample sheet with --samples. If a column holds the times, "
        "head it \"time\".",
        grid.place(first.row));
  }
  std::vector<CellAddress> cells;
  for (std::size_t column = first.column; column < first.end_column; ++column)
    cells.push_back({first.row, column});
  const auto corner = header.first(first.column);
  const auto time_word = std::ranges::find_if(corner.rbegin(), corner.rend(), [](std::string_view cell) {
    return table_time_unit(cell).has_value();
  });
  const TableTimes times =
      read_times(grid, cells, time_word == corner.rend() ? corner.back() : *time_word, options);
  auto rows = data_rows(grid, first.row);
  auto titles = take_titles(grid, {first.row, first.column - 1}, rows);
  if (titles.empty()) titles = take_corner_titles(grid, first, rows);
  check_table_size(grid, rows.size() * cells.size());
  const RowLabels labels = find_row_labels(grid, first, rows, titles, options.names_are);
  const bool has_series = !labels.series.empty();
  const auto above = series_above(grid, first, times.values);

  const std::size_t batch_column = std::ranges::find(header, "batch", folded) - header.begin();

  TableBuilder builder;
  RunDescription& run = builder.dataset.description;
  run.time_unit = times.unit;
  builder.dataset.provenance.notes = notes_on_other_columns(header, first, labels);
  const std::vector<RowName> row_names =
      name_rows(grid, first, rows, titles, labels, options, builder.dataset.provenance.notes);
  std::map<std::string, Index> positions;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const std::size_t row = rows[at];
    const auto& [series, name] = row_names[at];
    const std::string batch(batch_column < first.column ? grid.cell(row, batch_column) : "");
    const auto input = input_name(name);
    auto& names = input ? run.inputs : run.channels;
    const auto [entry, added] = positions.try_emplace(name, names.size());
    if (added) names.push_back(input.value_or(name));
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::size_t column = cells[i].column;
      const double time = times.values[i];
      std::string own = spaced(series, above.empty() ? "" : above[i]);
      if (own.empty()) own = sample_for_each_column ? header[column] : "1";
      const Index sample = builder.sample({.name = std::move(own), .batch = batch});
      if (input) {
        builder.set_input({sample, entry->second, time, read_level(grid, {row, column}, *input)}, row);
      } else {
        const CellValue cell = read_value(grid, row, column);
        builder.readings_at(time).push_back({sample, entry->second, time, cell.value, cell.flag});
      }
    }
  }
  Dataset dataset = std::move(builder).finish(grid);
  note_replicates(dataset);
  const bool has_conditions = !row_names[0].series.empty() || !above.empty();
  if (has_conditions && std::ranges::count(header, "series", folded) == 0)
    share_baselines(dataset, grid, first.row, labels.series);
  if (has_series && folded(header[labels.series[0]]) == "well") take_as_plate(dataset);
  return dataset;
}

bool has_time_row(const Grid& grid) { return find_time_row(grid).has_value(); }

Dataset load_time_row(const SourceFile& file, const LoadOptions& options, bool sample_for_each_column) {
  return load_one_sheet(file, has_time_row, [&](const Grid& grid) {
    return read_time_row(grid, options, sample_for_each_column);
  });
}

}  // namespace

const Format time_row_format{
    "table with times across",
    [](const SourceFile& file) { return std::ranges::any_of(file.grids(), has_time_row); },
    [](const SourceFile& file, const LoadOptions& options) {
      return list_table(load_time_row(file, options, true));
    },
    [](const SourceFile& file, const LoadOptions& options) { return load_time_row(file, options, false); }};

}  // namespace kinetrace
