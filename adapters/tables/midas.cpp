#include "adapters/tables/midas.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "adapters/tables/table_builder.hpp"
#include "adapters/tables/tables.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

struct MidasColumn {
  std::size_t position = 0;
  std::string_view name;
};

struct MidasColumns {
  std::vector<MidasColumn> cell_lines, treatments, times, values;
  std::vector<std::string> inputs;
};

std::optional<std::size_t> find_midas_header(const Grid& grid) {
  for (std::size_t row = 0; row < std::min<std::size_t>(grid.rows(), 200); ++row) {
    if (grid.try_number(row, 1) && grid.try_number(row, 2)) continue;
    const auto has = [&](std::string_view prefix) {
      return std::ranges::any_of(grid.row(row),
                                 [&](auto cell) { return starts_ignoring_case(cell, prefix); });
    };
    if (has("TR:") ? has("DA:") || has("DV:") : has("DA:") && has("DV:")) return row;
  }
  return {};
}

void add_treatment(MidasColumns& columns, MidasColumn column, bool in_capitals) {
  const std::size_t colon = column.name.find(':');
  const std::string kind = colon == std::string_view::npos ? "" : folded(column.name.substr(colon + 1));
  const bool is_stimulus = is_one_of(kind, {"stimuli", "stimulus", "cytokine"});
  const bool is_inhibitor = kind.starts_with("inhibitor");
  const bool names_cells = kind.starts_with("cell");
  if (is_stimulus || is_inhibitor || names_cells) column.name = column.name.substr(0, colon);
  if (names_cells) return columns.cell_lines.push_back(column);
  if (is_one_of(column.name, {"NOINHIB", "NO-INHIB", "NOCYTO", "NO-CYTO", "NOLIG", "NO-LIG"})) return;
  const bool marked =
      !is_stimulus && column.name.size() > 1 && column.name.ends_with(in_capitals ? 'I' : 'i');
  columns.treatments.push_back(column);
  columns.inputs.push_back(fmt::format("{}:{}", marked || is_inhibitor ? "inhibit" : "stim",
                                       column.name.substr(0, column.name.size() - (marked ? 1 : 0))));
}

MidasColumns find_midas_columns(const Grid& grid, std::size_t row) {
  const auto header = grid.row(row);
  const bool in_capitals = std::ranges::any_of(header, [](auto cell) { return cell.ends_with(":CELLLINE"); });
  MidasColumns columns;
  for (std::size_t position = 0; position < header.size(); ++position) {
    const std::string_view cell = header[position];
    const MidasColumn column{position, trimmed(cell.substr(std::min<std::size_t>(3, cell.size())))};
    if (starts_ignoring_case(cell, "TR:")) add_treatment(columns, column, in_capitals);
    if (starts_ignoring_case(cell, "DA:")) columns.times.push_back(column);
    if (starts_ignoring_case(cell, "DV:")) columns.values.push_back(column);
  }
  return columns;
}

/// For each channel, the column of its times.
std::vector<std::size_t> match_time_columns(const Grid& grid, std::size_t row, const MidasColumns& columns,
                                            const std::vector<std::string>& channels) {
  std::map<std::string, std::size_t> by_name;
  for (const MidasColumn& column : columns.times) by_name.emplace(folded(column.name), column.position);
  std::map<std::string_view, int> uses;
  std::vector<std::size_t> positions;
  for (const std::string& channel : channels) {
    if (++uses[channel] > 1)
      throw InputError("{}: a second column for {}. Rename it.", grid.place(row), channel);
    auto match = by_name.find(folded(channel));
    if (match == by_name.end()) match = by_name.find("all");
    if (match == by_name.end()) {
      throw InputError("{}: DV:{} has no times. Add a column DA:{} or DA:ALL.", grid.place(row), channel,
                       channel);
    }
    positions.push_back(match->second);
  }
  return positions;
}

void read_treatment(const Grid& grid, std::size_t row, const MidasColumns& columns, MidasTable::Row& result) {
  for (const MidasColumn& column : columns.cell_lines) {
    if (!(grid.number(row, column.position) > 0)) continue;
    if (!result.cell_line.empty()) {
      throw InputError(
          "{}: the row is of two cell lines, {} and {}. Mark one of them with 1, and the other with 0.",
          grid.place(row), result.cell_line, column.name);
    }
    result.cell_line = column.name;
  }
  for (const MidasColumn& column : columns.treatments) {
    const double level = read_level(grid, {row, column.position}, "");
    result.levels.push_back(std::isnan(level) ? 0 : level);
    if (result.levels.back() == 0) continue;
    result.treatment.append(result.treatment.empty() ? "" : "+").append(column.name);
    if (level != 1) result.treatment += fmt::format("={}", level);
  }
  if (result.treatment.empty()) result.treatment = "no treatment";
}

void scale_inhibitors(MidasTable& table) {
  for (std::size_t input = 0; input < table.inputs.size(); ++input) {
    if (!table.inputs[input].starts_with("inhibit:")) continue;
    double largest = 1;
    for (const auto& row : table.rows) largest = std::max(largest, row.levels[input]);
    for (auto& row : table.rows) row.levels[input] /= largest;
  }
}

/// "p-Erk" reports the node Erk, unless the table has that as well.
void name_by_nodes(std::vector<std::string>& channels) {
  const std::set<std::string> written(channels.begin(), channels.end());
  for (std::string& name : channels) {
    if (name.size() > 2 && name.starts_with("p-") && !written.contains(name.substr(2))) name.erase(0, 2);
  }
}

using MidasRows = std::vector<const MidasTable::Row*>;

bool is_baseline(const MidasTable::Row& row) { return std::ranges::count(row.times, 0.0) > 0; }

/// MIDAS files often give time 0 once for many treatments, since no stimulus has acted yet. A treatment
/// without its own takes the rows with the same inhibitors and no stimulus, or else the untreated ones.
MidasRows shared_baseline(const MidasTable& table, const MidasRows& baselines,
                          const MidasTable::Row& treated) {
  std::vector<double> levels = treated.levels;
  for (const std::string_view left_out : {"stim:", "inhibit:"}) {
    for (std::size_t input = 0; input < levels.size(); ++input) {
      if (table.inputs[input].starts_with(left_out)) levels[input] = 0;
    }
    MidasRows found;
    std::ranges::copy_if(baselines, std::back_inserter(found), [&](const MidasTable::Row* row) {
      return row->cell_line == treated.cell_line && row->levels == levels;
    });
    if (!found.empty()) return found;
  }
  return {};
}

void add_midas_row(TableBuilder& builder, Index sample, const MidasTable::Row& row, bool only_baseline) {
  for (Index channel = 0; channel < row.times.size(); ++channel) {
    const double time = row.times[channel];
    if (std::isnan(time) || (only_baseline && time != 0)) continue;
    builder.readings_at(time).push_back(
        {sample, channel, time, row.values[channel].value, row.values[channel].flag});
  }
}

Dataset midas_dataset(const Grid& grid, const LoadOptions& options, bool as_written) {
  MidasTable table = read_midas(grid);
  TableBuilder builder;
  RunDescription& run = builder.dataset.description;
  run.time_unit = canonical_time_unit(options.time_unit);
  run.channels = table.channels;
  if (!as_written) run.inputs = table.inputs;
  std::erase_if(table.rows, [](const MidasTable::Row& row) {
    return std::ranges::all_of(row.times, [](double time) { return std::isnan(time); });
  });
  const bool several_lines = std::ranges::any_of(
      table.rows, [&](const auto& row) { return row.cell_line != table.rows[0].cell_line; });

  std::map<Index, MidasRows> series;
  MidasRows baselines;
  for (const auto& row : table.rows) {
    const Index sample = builder.sample({.name = (several_lines ? row.cell_line + " " : "") + row.treatment,
                                         .group = several_lines ? row.cell_line : "",
                                         .condition = row.treatment});
    add_midas_row(builder, sample, row, false);
    series[sample].push_back(&row);
    if (is_baseline(row)) baselines.push_back(&row);
  }
  if (as_written) return std::move(builder).finish(grid);
  for (const auto& [sample, rows] : series) {
    for (Index input = 0; input < table.inputs.size(); ++input) {
      builder.set_input({sample, input, 0, rows[0]->levels[input]}, 0);
    }
    if (std::ranges::any_of(rows, [](const auto* row) { return is_baseline(*row); })) continue;
    const MidasRows shared = shared_baseline(table, baselines, *rows[0]);
    for (const auto* row : shared) add_midas_row(builder, sample, *row, true);
    if (!shared.empty()) ++builder.dataset.provenance.counters["series_with_shared_time_zero"];
  }
  return std::move(builder).finish(grid);
}

bool has_midas_header(const Grid& grid) { return find_midas_header(grid).has_value(); }

Dataset load_midas(const SourceFile& file, const LoadOptions& options, bool as_written) {
  return load_one_sheet(file, has_midas_header,
                        [&](const Grid& grid) { return midas_dataset(grid, options, as_written); });
}

}  // namespace

MidasTable read_midas(const Grid& grid) {
  const auto header_row = find_midas_header(grid);
  if (!header_row) throw InputError("{}: not MIDAS, as no header has TR: and DA: columns.", grid.file_name());
  const MidasColumns columns = find_midas_columns(grid, *header_row);
  const bool has_values = !columns.values.empty();
  MidasTable table{columns.inputs};
  for (const MidasColumn& column : has_values ? columns.values : columns.times)
    table.channels.emplace_back(column.name);
  const auto time_columns = match_time_columns(grid, *header_row, columns, table.channels);
  const auto rows = data_rows(grid, *header_row);
  check_table_size(grid, rows.size() * grid.row(*header_row).size());
  for (const std::size_t row : rows) {
    MidasTable::Row& result = table.rows.emplace_back();
    read_treatment(grid, row, columns, result);
    for (std::size_t channel = 0; channel < table.channels.size(); ++channel) {
      result.values.push_back(has_values ? read_value(grid, row, columns.values[channel].position)
                                         : CellValue{});
      result.times.push_back(grid.number(row, time_columns[channel]));
      if (std::isnan(result.times.back()) && result.values.back().flag != Flag::missing) {
        throw InputError("{}: the time is missing. Fill it in.", grid.place(row, time_columns[channel]));
      }
    }
  }
  scale_inhibitors(table);
  name_by_nodes(table.channels);
  return table;
}

const Format midas_format{
    "MIDAS", [](const SourceFile& file) { return std::ranges::any_of(file.grids(), has_midas_header); },
    [](const SourceFile& file, const LoadOptions& options) {
      return list_table(load_midas(file, options, true));
    },
    [](const SourceFile& file, const LoadOptions& options) { return load_midas(file, options, false); }};

}  // namespace kinetrace
