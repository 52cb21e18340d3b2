#include "tools/convert/layout_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "adapters/common/error.hpp"
#include "adapters/session/name_index.hpp"
#include "adapters/tables/wells.hpp"
#include "lib/run/describe.hpp"
#include "lib/run/number_words.hpp"

namespace kinetrace::cli {
namespace {

using Lines = std::vector<std::string>;

/// A run that has just the layout's samples, and no readings yet.
Dataset run_of(const Layout& layout, const LoadOptions& options) {
  Dataset dataset;
  RunDescription& run = dataset.description;
  for (const Layout::Row& row : layout.rows) run.samples.push_back({row.sample, row.plate});
  const bool is_plate =
      std::ranges::all_of(run.samples, [](const Sample& one) { return parse_well(one.name).has_value(); });
  run.instrument =
      is_plate ? RunDescription::Instrument::plate_reader : RunDescription::Instrument::mass_spectrometer;
  if (is_plate) run.time_unit = std::string("s");
  apply_layout(dataset, layout, options);
  return dataset;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string roles_line(std::span<const Sample> samples, std::string_view noun) {
  const auto with = [&](Sample::Role role) { return std::ranges::count(samples, role, &Sample::role); };
  return fmt::format("{}: {} measured, {} vehicle, {} blank, {} unused.", counted(samples.size(), noun),
                     with(Sample::Role::measured), with(Sample::Role::vehicle), with(Sample::Role::blank),
                     with(Sample::Role::unused));
}

void add_lists(const RunDescription& run, Lines& lines) {
  const auto list = [&](std::string_view title, const Lines& items) {
    if (!items.empty()) lines.push_back(fmt::format("{} ({}): {}.", title, items.size(), list_some(items)));
  };
  for (const auto& [title, member] :
       {std::pair("Groups", &Sample::group), {"Batches", &Sample::batch}, {"Reporters", &Sample::species}}) {
    Lines names;
    for (const Sample& sample : run.samples)
      if (!(sample.*member).empty()) names.push_back(sample.*member);
    list(title, sorted_names(std::move(names)));
  }
  std::set<double> times;
  for (const Sample& sample : run.samples)
    if (sample.time) times.insert(*sample.time);
  Lines words;
  for (const double time : times) words.push_back(time_in_words(time, run.time_unit));
  list("Times", words);
}

/// The layout's own name for a condition is shown where the treatment alone does not tell it from another.
void add_conditions(const RunDescription& run, std::size_t listed, std::string_view noun, Lines& lines) {
  constexpr std::size_t most_shown = 40;
  const Names names{.inputs = run.inputs, .time_unit = run.time_unit, .dose_units = run.dose_units};
  std::vector<Treatment> treatments(run.samples.size());
  for (const InputChange& change : run.planned_inputs)
    treatments[change.sample].push_back({change.time, change.input, change.value});
  struct Members {
    std::size_t samples = 0;
    std::set<std::string> series;
  };
  std::map<std::string, std::map<std::string, Members>> by_treatment;
  for (std::size_t index = 0; index < listed; ++index) {
    const Sample& sample = run.samples[index];
    if (sample.role == Sample::Role::blank || sample.role == Sample::Role::unused) continue;
    Members& members = by_treatment[(sample.group.empty() ? "" : sample.group + ": ") +
                                    describe_treatment(treatments[index], names)][sample.condition];
    ++members.samples;
    members.series.insert(sample.series.empty() ? sample.plate + sample.name : sample.series);
  }
  Lines rows;
  for (const auto& [treatment, conditions] : by_treatment) {
    for (const auto& [name, members] : conditions) {
      rows.push_back(fmt::format("  {}{}: {} in {} series", treatment,
                                 conditions.size() > 1 && !name.empty() ? " [" + name + "]" : "",
                                 counted(members.samples, noun), members.series.size()));
    }
  }
  lines.push_back(fmt::format("Conditions ({}):", rows.size()));
  std::copy_n(rows.begin(), std::min(rows.size(), most_shown), std::back_inserter(lines));
  if (rows.size() > most_shown) lines.push_back(fmt::format("  and {} more", rows.size() - most_shown));
}

}  // namespace

Lines summarise_layout(const Layout& layout, const LoadOptions& options) {
  Dataset dataset;
  try {
    dataset = run_of(layout, options);
  } catch (const InputError& error) {
    return {fmt::format("With an instrument's export, this layout would be refused: {}", error.what())};
  }
  const RunDescription& run = dataset.description;
  const char* noun = run.instrument == RunDescription::Instrument::plate_reader ? "well" : "sample";
  // Samples beyond the layout's rows are copies of a baseline that several series share.
  Lines lines{roles_line(std::span(run.samples).first(layout.rows.size()), noun)};
  add_lists(run, lines);
  add_conditions(run, layout.rows.size(), noun, lines);
  lines.insert(lines.end(), dataset.provenance.notes.begin(), dataset.provenance.notes.end());
  return lines;
}

}  // namespace kinetrace::cli
