#include "adapters/tables/series_columns.hpp"

#include <algorithm>
#include <set>

#include "adapters/tables/header_words.hpp"
#include "adapters/tables/measured_columns.hpp"
#include "adapters/tables/petab.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/units.hpp"
#include "adapters/tables/wells.hpp"

namespace kinetrace {
namespace {

/// A well that is read again and again needs no other name, if the other labels only say what it holds.
void name_by_wells(ColumnSearch& search, std::size_t well) {
  std::vector<std::size_t> place{well};
  if (search.found.plate) place.push_back(*search.found.plate);
  const auto describes_wells = [&](std::size_t column) {
    return column == well || search.cells.follows_from(column, place);
  };
  if (search.found.names.size() > 1 &&
      !search.cells.any(well, [](std::string_view name) { return !parse_well(name); }) &&
      !search.cells.names_samples(well) && std::ranges::all_of(search.found.names, describes_wells))
    search.found.names = {well};
}

}  // namespace

void take_named_labels(ColumnSearch& search) {
  TableColumns& found = search.found;
  found.series = search.take_named({"series", "seriesid"});
  found.from_convert = search.first_named({"sample"}) && search.first_named({"flag"});
  found.names_wells = search.first_named({"well"}) || found.from_convert;
  found.plate = search.take_named({"plate"});
  found.date = search.take_named({"date", "datum"});
  found.culture = search.take_named({"culture"});
  found.group = search.take_named({"group", "cellline", "strain"});
  found.condition = search.take_named({"condition", "treatment"});
  if (found.series) found.names.insert(found.names.begin(), *found.series);
  const OptionalColumn experiment = search.take_named({"experiment"}), well = search.take_named({"well"}),
                       sample = search.take_named({"sample", "sampleid", "id"});
  for (const auto column : {found.group, found.condition, found.culture, experiment, well, sample,
                            search.take_named({"replicate", "rep"})}) {
    if (found.series || !column) continue;
    if (column != well && !found.from_convert && search.cells.names_samples(*column)) {
      search.sample_names.push_back(*column);
    } else if (search.cells.repeats(*column)) {
      found.names.push_back(*column);
    }
  }
  if (well && std::ranges::count(found.names, *well) > 0) name_by_wells(search, *well);
  found.batch = search.take_named({"batch"});
}

void take_petab_labels(ColumnSearch& search) {
  TableColumns& found = search.found;
  if (found.series || !search.first_named({"observableid"})) return;
  const std::size_t observable = search.take(search.first_named({"observableid"}).value_or(0));
  found.channel = observable;
  const OptionalColumn series = search.take_named({"simulationconditionid", "experimentid"});
  // PEtab 2 leaves the experiment empty if there is only one.
  if (series && !search.cells.is_empty(*series)) {
    found.series = series;
    found.names = {*series};
  }
  const OptionalColumn before = search.take_named({"preequilibrationconditionid"});
  if (before && search.parts_replicates(*before)) found.names.push_back(*before);
  const OptionalColumn parameters = search.take_named({"observableparameters"});
  if (parameters) found.scales = petab_scales(search.grid, search.table.rows, observable, *parameters);
  if (found.scales.empty()) return;
  found.notes.emplace_back(
      "Measurements of one observable differ in \"observableParameters\", as those of different gels do. "
      "Each scale was made a batch with series of its own.");
}

void take_as_label(ColumnSearch& search, std::size_t column) {
  search.found.names.push_back(search.take(column));
  if (!dose_unit(name_and_unit(search.header[column]).second) || !search.holds_steady(column))
    search.guessed_labels.push_back(column);
}

void take_other_labels(ColumnSearch& search) {
  // Most tables go through the same times again and again.
  std::set<double> all_times;
  for (std::size_t i = 0, earlier = 0; i < search.times.size(); ++i) {
    if (search.times[i] == search.times[0]) earlier = 0;
    if (earlier < i && search.times[i] == search.times[earlier]) {
      ++earlier;
    } else {
      all_times.insert(all_times.end(), search.times[i]);
    }
  }
  if (all_times.size() == search.table.rows.size()) return;
  for (const std::size_t column : search.columns_left()) {
    const std::string_view name = search.header[column];
    if (name.empty() || heads_no_readings(name)) continue;
    if ((heads_series(name) || has_word(name, {"sample", "name", "label", "file"})) &&
        search.cells.names_samples(column)) {
      search.sample_names.push_back(column);
      continue;
    }
    const bool is_label = heads_series(name) ? search.cells.repeats(column)
                                             : holds_few_doses(search.table, search.cells, column) ||
                                                   search.cells.describes_courses(column) ||
                                                   search.cells.recurs_like_label(column, all_times);
    if (!is_label || !search.parts_replicates(column)) continue;
    take_as_label(search, column);
  }
}

void take_courses_from_samples(ColumnSearch& search) {
  TableColumns& found = search.found;
  for (const std::size_t column : search.sample_names) {
    const bool is_design = column == found.group || column == found.condition;
    if (found.courses.empty()) found.courses = search.cells.courses_in_names(column, search.reading_labels());
    if (!found.courses.empty() && !search.courses_column) {
      search.courses_column = search.take(column);
    } else if (is_design && search.cells.repeats(column) && search.parts_replicates(column)) {
      found.names.push_back(column);
      continue;
    } else if (is_design) {
      search.taken[column] = false;
    }
    for (OptionalColumn* label : {&found.group, &found.condition, &found.culture}) {
      if (*label == column) label->reset();
    }
  }
}

}  // namespace kinetrace
