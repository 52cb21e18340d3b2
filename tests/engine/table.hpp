#pragma once
// Time courses that a test can change before an engine sees them.
#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

#include "firmware_sim/assay.hpp"
#include "lib/engine/snapshot.hpp"

namespace kinetrace::testing {

struct CourseTable {
  struct Row {
    Index series = 0;
    double time = 0;
    std::vector<double> values;
    std::vector<double> inputs;
    std::vector<Flag> flags;
  };
  Index species = 0;
  Index series = 0;
  std::vector<Input> inputs;
  std::vector<PriorEdge> prior;
  std::vector<Row> rows;
  std::vector<SpeciesFacts> facts;
  std::vector<ForbiddenEdge> forbidden;
  std::vector<Index> batches;

  static CourseTable of(const sim::CellOptions& cell, const sim::AssayOptions& options) {
    return of(sim::Assay(sim::Cell(cell), options));
  }

  static CourseTable of(sim::Assay assay) {
    const Experiment experiment = assay.experiment();
    CourseTable table{
        experiment.species, experiment.series, {experiment.inputs.begin(), experiment.inputs.end()}};
    while (!assay.finished()) {
      for (const Observation& o : assay.read()) {
        table.rows.push_back({o.series,
                              o.time,
                              {o.values.begin(), o.values.end()},
                              {o.inputs.begin(), o.inputs.end()},
                              {o.flags.begin(), o.flags.end()}});
      }
    }
    return table;
  }

  /// At times 0, 1, ...; `value(series, time, species)` is called in the order of the rows.
  static CourseTable of(Index species, Index series, Index times,
                        const std::function<double(Index, Index, Index)>& value) {
    CourseTable table{species, series};
    for (Index time = 0; time < times; ++time) {
      for (Index s = 0; s < series; ++s) {
        table.rows.push_back({s, static_cast<double>(time)});
        for (Index column = 0; column < species; ++column)
          table.rows.back().values.push_back(value(s, time, column));
      }
    }
    return table;
  }

  Experiment experiment() const {
    return {.species = species,
            .series = series,
            .inputs = inputs,
            .prior = prior,
            .facts = facts,
            .forbidden = forbidden,
            .batches = batches};
  }
  std::vector<Observation> observations() const {
    std::vector<Observation> all;
    all.reserve(rows.size());
    for (const Row& row : rows) all.push_back({row.series, row.time, row.values, row.inputs, row.flags});
    return all;
  }
  Results results(Tempo tempo, const Options& options = {.history_capacity = 4096}) const {
    OnHeap<Engine> engine(experiment(), options);
    engine->step(observations());
    Workers workers;
    return tempo == Tempo::step ? live_results(*engine) : *refine(*take_snapshot(*engine), workers);
  }
};

inline Edge edge_of(const Results& results, Index source, Index target) {
  for (const Edge& edge : results.edges) {
    if (edge.source == source && edge.target == target) return edge;
  }
  return {source, target};
}

inline std::size_t confident_links(const Results& results, Index species) {
  return std::ranges::count_if(
      results.edges, [&](const Edge& edge) { return edge.source < species && edge.probability > 0.9; });
}

}  // namespace kinetrace::testing
