#include "adapters/export/tables.hpp"

#include <algorithm>
#include <cmath>

#include "adapters/common/error.hpp"
#include "adapters/export/result_table.hpp"

namespace kinetrace {
namespace {

/// Significant digits of estimates. Probabilities are exact, since edges are ranked by them.
constexpr int digits = 7;
/// Enough for any time as it was written, without the rounding errors of sums.
constexpr int time_digits = 15;

/// The items of all groups, largest key first.
template <class T, class Key>
std::vector<std::pair<const GroupResults*, const T*>> ranked(std::span<const GroupResults> groups,
                                                             std::vector<T> Results::* list, Key key) {
  std::vector<std::pair<const GroupResults*, const T*>> rows;
  for (const GroupResults& group : groups) {
    for (const T& item : group.results.*list) rows.emplace_back(&group, &item);
  }
  if (groups.size() > 1)
    std::ranges::stable_sort(rows, std::greater(), [&](const auto& row) { return key(*row.second); });
  return rows;
}

std::vector<std::string> as_cells(const std::vector<std::string>& names) {
  std::vector<std::string> cells;
  cells.reserve(names.size());
  for (const std::string& name : names) cells.push_back(CsvWriter().text(name).take());
  return cells;
}

/// The first cells of many rows, each written once.
class EstimateCells {
 public:
  explicit EstimateCells(const Names& names)
      : series_(as_cells(names.series)), species_(as_cells(names.species)) {}

  template <class T>
  CsvWriter& begin_row(CsvWriter& table, const T& estimate) {
    if (estimate.time != time_) time_cell_ = CsvWriter().number(estimate.time, time_digits).take();
    time_ = estimate.time;
    return table.cells(series_[estimate.series]).cells(time_cell_).cells(species_[estimate.species]);
  }

 private:
  std::vector<std::string> series_;
  std::vector<std::string> species_;
  double time_ = no_value;
  std::string time_cell_;
};

Names as_cells(const Names& names) { return {as_cells(names.species), as_cells(names.inputs), {}}; }

/// Room for the rows of a list, so that the text is seldom moved.
template <class T>
std::size_t expected_csv_bytes(std::span<const GroupResults> groups, std::vector<T> Results::* list) {
  constexpr std::size_t row_bytes = 80;
  std::size_t rows = 0;
  for (const GroupResults& group : groups) rows += (group.results.*list).size();
  return rows * row_bytes;
}

void write_edge(CsvWriter& table, const Names& cells, const Edge& edge) {
  table.cells(cells.source(edge.source)).cells(cells.species[edge.target]);
  table.number(edge.probability).number(edge.weight, digits).number(edge.sd, digits);
}

void write_absent_edges(ResultTable& table, const GroupResults& group, Supports supports) {
  constexpr std::size_t pair_limit = 50'000'000;
  const Names cells = as_cells(group.names);
  const std::size_t targets = cells.species.size();
  const std::size_t sources = targets + cells.inputs.size();
  if (sources * targets > pair_limit)
    throw InputError("--all-edges would list {} pairs; the limit is {}.", sources * targets, pair_limit);
  std::vector<bool> listed(sources * targets);
  for (const Edge& edge : group.results.edges) listed[edge.source * targets + edge.target] = true;
  for (Index source = 0; source < sources; ++source) {
    for (Index target = 0; target < targets; ++target) {
      if (source == target || listed[source * targets + target]) continue;
      table.cells(cells.source(source))
          .cells(cells.species[target])
          .cells(supports == Supports::written ? "0,0,0," : "0,0,0");
      table.end_row_of(group);
    }
  }
}

std::string estimates_csv(std::span<const GroupResults> groups, std::vector<Estimate> Results::* list) {
  ResultTable table(groups, {"series", "time", "species", "mean", "sd", "reading"});
  table.reserve(expected_csv_bytes(groups, list));
  for (const GroupResults& group : groups) {
    EstimateCells cells(group.names);
    for (const Estimate& state : group.results.*list) {
      cells.begin_row(table, state)
          .number(state.mean, digits)
          .number(std::isnan(state.mean) ? no_value : state.sd, digits)
          .number(state.reading, digits);
      table.end_row_of(group);
    }
  }
  return table.take();
}

/// With a column for the unit, if one is given.
std::string forecast_table(std::span<const GroupResults> groups, const std::string& time_unit) {
  std::vector<std::string_view> header{"series", "time", "species", "mean", "low", "high"};
  if (!time_unit.empty()) header.emplace_back("time_unit");
  ResultTable table(groups, header);
  for (const GroupResults& group : groups) {
    EstimateCells cells(group.names);
    for (const Forecast& forecast : group.results.forecasts) {
      cells.begin_row(table, forecast)
          .number(forecast.mean, digits)
          .number(forecast.low, digits)
          .number(forecast.high, digits);
      if (!time_unit.empty()) table.text(time_unit);
      table.end_row_of(group);
    }
  }
  return table.take();
}

}  // namespace

std::string edges_csv(std::span<const GroupResults> groups, bool all_edges, Supports supports) {
  ResultTable table =
      supports == Supports::written
          ? ResultTable(groups, {"source", "target", "probability", "weight", "sd", "support"})
          : ResultTable(groups, {"source", "target", "probability", "weight", "sd"});
  table.reserve(expected_csv_bytes(groups, &Results::edges));
  std::vector<Names> cells;
  for (const GroupResults& group : groups) cells.push_back(as_cells(group.names));
  for (const auto& [group, edge] :
       ranked(groups, &Results::edges, [](const Edge& e) { return e.probability; })) {
    write_edge(table, cells[group - groups.data()], *edge);
    if (supports == Supports::written) table.cells(support_word(edge->support));
    table.end_row_of(*group);
  }
  for (const GroupResults& group : groups) {
    if (all_edges) write_absent_edges(table, group, supports);
  }
  return table.take();
}

std::string states_csv(std::span<const GroupResults> groups) {
  return estimates_csv(groups, &Results::states);
}
std::string outliers_csv(std::span<const GroupResults> groups) {
  return estimates_csv(groups, &Results::outliers);
}

std::string couplings_csv(std::span<const GroupResults> groups) {
  ResultTable table(groups, {"a", "b", "coupling", "correlation"});
  for (const auto& [group, pair] :
       ranked(groups, &Results::couplings, [](const Coupling& c) { return std::abs(c.coupling); })) {
    table.text(group->names.species[pair->a]).text(group->names.species[pair->b]);
    table.number(pair->coupling, digits).number(pair->correlation, digits);
    table.end_row_of(*group);
  }
  return table.take();
}

std::string suggestions_csv(std::span<const GroupResults> groups, bool to_obtain) {
  ResultTable table(groups, {"rank", "action", "target", "gain", "reason"});
  for (const GroupResults& group : groups) {
    for (std::size_t place = 0, rank = 0; place < group.suggestion_texts.size(); ++place) {
      if (group.results.suggestions[place].to_obtain != to_obtain) continue;
      const SuggestionText& words = group.suggestion_texts[place];
      table.integer(++rank).text(words.action).text(words.target);
      table.number(group.results.suggestions[place].gain, digits).text(words.reason);
      table.end_row_of(group);
    }
  }
  return table.take();
}

std::string validation_csv(std::span<const GroupResults> groups) {
  ResultTable table(groups, {"condition", "error", "look_up_error", "covered"});
  for (const GroupResults& group : groups) {
    for (const Validation::Score& score : group.results.validation.conditions) {
      table.text(score.name).number(score.error, digits).number(score.look_up_error, digits);
      table.number(score.covered, digits);
      table.end_row_of(group);
    }
  }
  return table.take();
}

std::string forecasts_csv(std::span<const GroupResults> groups) { return forecast_table(groups, ""); }

std::string predictions_csv(std::span<const GroupResults> groups) {
  return forecast_table(groups, groups.empty() ? "" : groups.front().names.time_unit);
}

std::string edge_history_csv(std::span<const GroupResults> groups) {
  ResultTable table(groups, {"time", "event", "source", "target", "probability", "weight", "sd"});
  for (const GroupResults& group : groups) {
    const Names cells = as_cells(group.names);
    for (const EdgeEvent& event : group.edge_events) {
      table.number(event.time, time_digits)
          .text(event.kind == EdgeEvent::Kind::appeared ? "appeared" : "vanished");
      write_edge(table, cells, event.edge);
      table.end_row_of(group);
    }
  }
  return table.take();
}

std::string hidden_influences_csv(std::span<const GroupResults> groups) {
  ResultTable table(groups, {"series", "species", "from_time", "to_time", "score"});
  for (const GroupResults& group : groups) {
    for (const HiddenInfluence& influence : group.results.hidden_influences) {
      table.text(group.names.series[influence.series]).text(group.names.species[influence.species]);
      table.number(influence.from_time, time_digits)
          .number(influence.to_time, time_digits)
          .number(influence.score, digits);
      table.end_row_of(group);
    }
  }
  return table.take();
}

}  // namespace kinetrace
