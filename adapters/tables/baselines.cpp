#include "adapters/tables/baselines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "adapters/tables/header_words.hpp"
#include "adapters/tables/table_builder.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/units.hpp"

namespace kinetrace {
namespace {

/// Each is compared with every series.
constexpr std::size_t most_controls = 256;

/// Not "NO", which is nitric oxide.
bool says_untreated(std::string_view word) {
  return (means_untreated(word) && !is_one_of(word, {"blank", "no"})) ||
         is_one_of(word, {"basal", "baseline", "t0"});
}

/// A control serves the series that have all its other words. A replicate's number comes last.
int agreement(const Sample& control, const Sample& series) {
  const auto own = words_beside_control(control.name);
  const auto words = words_of(series.name);
  const auto is_shared = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
  if (!own || control.group != series.group || control.plate != series.plate ||
      !std::ranges::all_of(*own, is_shared))
    return -1;
  return 2 * static_cast<int>(own->size()) + (!own->empty() && own->back() == words.back() ? 1 : 0);
}

/// Programs number tracks and replicates from 0. Only under the header of a treatment is that a dose.
bool counts_from_zero(const Grid& grid, CellAddress heading) {
  const std::string_view header = grid.cell(heading.row, heading.column);
  if (dose_unit(name_and_unit(header).second) || names_a_ligand(header) || names_a_reagent(header) ||
      has_word(header, {"dose", "conc", "concentration", "condition", "treatment", "stimulus"}))
    return false;
  for (std::size_t row = heading.row + 1; row < grid.rows(); ++row) {
    const std::string_view cell = grid.cell(row, heading.column);
    if (cell.ends_with('0') && words_of(cell).back() == "0") return true;
  }
  return false;
}

/// For each series, the control that begins it, or no_index.
std::vector<Index> find_baselines(const Dataset& dataset, const Grid& grid, std::size_t header_row,
                                  std::span<const std::size_t> labels) {
  const std::vector<Sample>& samples = dataset.description.samples;
  std::vector<bool> has_start(samples.size()), goes_on(samples.size());
  for (const Reading& reading : dataset.frames[0].readings) {
    if (reading.flag != Flag::missing) has_start[reading.sample] = true;
  }
  if (std::ranges::count(has_start, false) == 0) return {};
  for (const Frame& frame : std::span(dataset.frames).subspan(1)) {
    for (const Reading& reading : frame.readings) {
      if (reading.flag != Flag::missing) goes_on[reading.sample] = true;
    }
  }
  std::vector<Index> controls;
  for (Index sample = 0; sample < samples.size(); ++sample) {
    if (has_start[sample] && !goes_on[sample] && words_beside_control(samples[sample].name) &&
        std::ranges::count(dataset.frames[0].inputs, sample, &InputChange::sample) == 0)
      controls.push_back(sample);
  }
  if (controls.empty() || controls.size() > most_controls) return {};
  const bool has_counter = std::ranges::any_of(
      labels, [&](std::size_t column) { return counts_from_zero(grid, {header_row, column}); });
  std::erase_if(controls, [&](Index control) {
    const std::string& name = samples[control].name;
    return (has_counter || heads_numbered_series(name)) &&
           !std::ranges::any_of(words_of(name), says_untreated);
  });
  std::vector<Index> baselines(samples.size(), no_index);
  std::vector<int> agreements(controls.size());
  for (Index sample = 0; sample < samples.size(); ++sample) {
    if (has_start[sample] || !goes_on[sample]) continue;
    std::ranges::transform(controls, agreements.begin(),
                           [&](Index control) { return agreement(samples[control], samples[sample]); });
    if (const auto closest = closest_baseline(agreements)) baselines[sample] = controls[*closest];
  }
  return baselines;
}

/// The inputs in a series' first row were given at its new start.
void start_with_controls(std::span<const Index> baselines, std::span<Frame> frames) {
  const std::vector<Reading> first = std::exchange(frames[0].readings, {});
  for (Index sample = 0; sample < baselines.size(); ++sample) {
    const Index source = baselines[sample] == no_index ? sample : baselines[sample];
    for (auto reading = std::ranges::lower_bound(first, source, {}, &Reading::sample);
         reading != first.end() && reading->sample == source; ++reading)
      frames[0].readings.emplace_back(*reading).sample = sample;
  }
  std::vector<bool> has_begun(baselines.size());
  for (Frame& frame : frames.subspan(1)) {
    const auto is_first = [&](const InputChange& change) {
      return baselines[change.sample] != no_index && !has_begun[change.sample];
    };
    for (const InputChange& change : frame.inputs) {
      if (is_first(change))
        frames[0].inputs.push_back({change.sample, change.input, first[0].time, change.value});
    }
    std::erase_if(frame.inputs, is_first);
    for (const Reading& reading : frame.readings) has_begun[reading.sample] = true;
  }
  std::ranges::stable_sort(frames[0].inputs, {}, &InputChange::sample);
}

void remove_series(const std::set<Index>& removed, Dataset& dataset) {
  std::vector<Sample>& samples = dataset.description.samples;
  std::vector<Index> positions;
  for (Sample& sample : std::exchange(samples, {})) {
    const bool stays = !removed.contains(static_cast<Index>(positions.size()));
    positions.push_back(stays ? static_cast<Index>(samples.size()) : no_index);
    if (stays) samples.push_back(std::move(sample));
  }
  const auto renumber = [&](auto& events) {
    for (auto& event : events) event.sample = positions[event.sample];
    std::erase_if(events, [](const auto& event) { return event.sample == no_index; });
  };
  for (Frame& frame : dataset.frames) {
    renumber(frame.readings);
    renumber(frame.inputs);
  }
}

}  // namespace

std::optional<std::vector<std::string_view>> words_beside_control(std::string_view name) {
  std::vector<std::string_view> words = words_of(name);
  const auto is_control = [&](std::string_view word) {
    // Not the "0" of "0.5".
    return word == "0" ? name.find("0.") == name.npos && name.find("0,") == name.npos : says_untreated(word);
  };
  return std::erase_if(words, is_control) > 0 ? std::optional(words) : std::nullopt;
}

std::optional<std::size_t> closest_baseline(std::span<const int> agreements) {
  const auto best = std::ranges::max_element(agreements);
  if (best == agreements.end() || *best < 0 || std::ranges::count(agreements, *best) > 1) return {};
  return best - agreements.begin();
}

void share_baselines(Dataset& dataset, const Grid& grid, std::size_t header_row,
                     std::span<const std::size_t> labels) {
  if (dataset.frames.size() < 2) return;
  const std::vector<Index> baselines = find_baselines(dataset, grid, header_row, labels);
  std::set<Index> controls(baselines.begin(), baselines.end());
  controls.erase(no_index);
  if (controls.empty()) return;
  std::vector<std::string_view> names;
  names.reserve(controls.size());
  for (const Index control : controls) names.emplace_back(dataset.description.samples[control].name);
  dataset.provenance.notes.push_back(
      fmt::format("Controls with only the first time begin the series that lack it: {}.", quoted_few(names)));
  start_with_controls(baselines, dataset.frames);
  remove_series(controls, dataset);
}

}  // namespace kinetrace
