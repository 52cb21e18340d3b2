// Species, inputs, menu and options: the settings' names as the engine's indices.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "adapters/session/plan_knowledge.hpp"
#include "adapters/settings/suggest.hpp"
#include "lib/core/tuned.hpp"

namespace kinetrace {
namespace {

void plan_species(const Ledger& ledger, Blueprint& blueprint) {
  const std::vector<SpeciesEntry>& entries = ledger.settings().measurement_matrix;
  blueprint.species = blueprint.value_names;
  if (entries.empty()) return;
  // A species that no channel reads still belongs to the network if it has an initial state.
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const SpeciesEntry& entry : entries) names.push_back(entry.species);
  const NameIndex measured(names);
  for (const SpeciesEntry& entry : ledger.settings().initial_state) {
    if (measured.find(entry.species) == no_index) names.push_back(entry.species);
  }
  blueprint.species = sorted_names(std::move(names));

  const NameIndex channels(blueprint.value_names);
  const NameIndex species(blueprint.species);
  std::map<std::pair<Index, Index>, double> weights;
  std::vector<std::string> absent;
  for (const SpeciesEntry& entry : entries) {
    const Index channel = channels.find(entry.row);
    if (channel == no_index) {
      absent.push_back(entry.row);
    } else if (!weights.emplace(std::pair(channel, species.find(entry.species)), entry.value).second) {
      throw InputError("The measurement matrix gives channel {} and species {} twice.", entry.row,
                       entry.species);
    }
  }
  for (Index channel = 0; channel < blueprint.value_names.size(); ++channel) {
    const auto first = weights.lower_bound({channel, 0});
    if (first != weights.end() && first->first.first == channel) continue;
    const std::string& name = blueprint.value_names[channel];
    if (species.find(name) == no_index) {
      throw InputError(
          "The measurement matrix has no row for channel \"{}\". Add it, or list it in ignore under "
          "[prepare].{}",
          name, suggest_name(name, sorted_names(absent)));
    }
    weights[{channel, species.find(name)}] = 1;
  }
  for (const auto& [cell, weight] : weights)
    blueprint.measurement_matrix.push_back({cell.first, cell.second, weight});
  if (!absent.empty()) {
    blueprint.notes.push_back(fmt::format("The measurement matrix has channels that were not read: {}.",
                                          list_some(sorted_names(absent))));
  }
}

void plan_initial_states(const Ledger& ledger, const NameIndex& species, Blueprint& blueprint) {
  const std::vector<SpeciesEntry>& entries = ledger.settings().initial_state;
  if (entries.empty() || blueprint.groups.empty()) return;
  const std::size_t width = blueprint.species.size();
  // The rows for each name that a series goes by. The empty name stands for all.
  std::map<std::string, std::vector<std::span<double>>> rows;
  for (Blueprint::Group& group : blueprint.groups)
    group.initial_states.assign(group.series.size() * width, no_value);
  for (std::size_t index = 0; index < blueprint.plan.series.size(); ++index) {
    const SeriesPlan& place = blueprint.plan.series[index];
    if (place.number == no_index) continue;
    const Arrangement::Series& series = blueprint.arrangement.series[index];
    std::vector<std::string> names = {"", series.name};
    for (const Index sample : series.samples)
      names.push_back(series_name_of(ledger.description().samples[sample], false));
    for (const std::string& name : sorted_names(names))
      rows[name].push_back(
          std::span(blueprint.groups[place.group].initial_states).subspan(place.number * width, width));
  }
  std::vector<std::string> absent;
  for (const SpeciesEntry& entry : entries) {
    const Index column = species.find(entry.species);
    const auto found = rows.find(entry.row);
    if (column == no_index) {
      report_unknown("initial_state", entry.species, blueprint.species, ledger, blueprint.notes);
    } else if (found != rows.end()) {
      for (const std::span<double> row : found->second) row[column] = entry.value;
    } else if (absent.empty() || absent.back() != entry.row) {
      absent.push_back(entry.row);
    }
  }
  if (!absent.empty()) {
    blueprint.notes.push_back(fmt::format("The initial state has series that are not in this run: {}.",
                                          list_some(sorted_names(absent))));
  }
}

void plan_batches(const Ledger& ledger, Blueprint& blueprint) {
  std::vector<std::vector<std::string>> names(blueprint.groups.size());
  for (std::size_t index = 0; index < blueprint.plan.series.size(); ++index) {
    const SeriesPlan& place = blueprint.plan.series[index];
    if (place.number == no_index) continue;
    names[place.group].resize(blueprint.groups[place.group].series.size());
    names[place.group][place.number] =
        ledger.description().samples[blueprint.arrangement.series[index].samples.front()].batch;
  }
  for (std::size_t group = 0; group < names.size(); ++group) {
    const std::vector<std::string> batches = sorted_names(names[group]);
    if (batches.size() < 2) continue;
    constexpr std::size_t most_batches = 200;
    if (batches.size() > most_batches)
      throw InputError("The run has {} batches, and the limit is {}. Join some, or leave the column out.",
                       batches.size(), most_batches);
    const NameIndex numbers(batches);
    for (const std::string& name : names[group])
      blueprint.groups[group].batches.push_back(numbers.find(name));
  }
}

void plan_inputs(const Ledger& ledger, const NameIndex& species, Blueprint& blueprint) {
  const std::vector<std::string>& described = ledger.description().inputs;
  const NameIndex known(described);
  std::vector<std::string> untried;
  for (const MenuOption& option : ledger.settings().menu) {
    for (const MenuOption::Part& part : option.parts) {
      const bool is_on_species =
          part.action.starts_with("kick:") ||
          (part.action.starts_with("inhibit:") && species.find(subject_of(part.action)) != no_index);
      if (!is_on_species && known.find(part.action) == no_index) untried.push_back(part.action);
    }
  }
  untried = sorted_names(std::move(untried));
  if (!untried.empty())
    blueprint.notes.push_back(
        fmt::format("The menu offers inputs that this run has not used: {}.", list_some(untried)));
  untried.insert(untried.end(), described.begin(), described.end());
  blueprint.input_names = sorted_names(std::move(untried));

  const NameIndex positions(blueprint.input_names);
  for (const std::string& name : described) blueprint.plan.input_positions.push_back(positions.find(name));
  blueprint.time_unit = ledger.description().time_unit;
  blueprint.dose_units = ledger.description().dose_units;
  blueprint.plan.inputs = static_cast<Index>(blueprint.input_names.size());
}

void plan_menu(const Ledger& ledger, const NameIndex& species, Blueprint& blueprint) {
  const Settings& settings = ledger.settings();
  blueprint.menu_kind = settings.menu_kind;
  blueprint.most_combined = settings.most_combined;
  if (settings.menu_kind != MenuKind::listed) return;
  const NameIndex inputs(blueprint.input_names);
  Index number = 0;
  for (const MenuOption& option : settings.menu) {
    std::vector<Action> actions;
    for (const MenuOption::Part& part : option.parts) {
      Action action{number, Action::Kind::input, inputs.find(part.action), part.amount,
                    option.cost / static_cast<double>(option.parts.size())};
      if (action.subject == no_index) {
        action.kind = part.action.starts_with("kick:") ? Action::Kind::kick : Action::Kind::inhibit;
        action.subject = species.find(subject_of(part.action));
      }
      if (action.subject == no_index) {
        report_unknown("menu", subject_of(part.action), blueprint.species, ledger, blueprint.notes);
      } else {
        actions.push_back(action);
      }
    }
    if (actions.size() < option.parts.size()) continue;
    blueprint.menu.insert(blueprint.menu.end(), actions.begin(), actions.end());
    ++number;
  }
}

/// As in Options. A mass spectrometer's logarithms were turned back when they were read.
double log2_per_unit(const Ledger& ledger) {
  const std::string& scale = ledger.settings().load.scale;
  const PrepareSettings& prepare = ledger.settings().prepare;
  const bool subtracts = prepare.baseline == Reference::subtract || prepare.vehicle == Reference::subtract;
  if (subtracts &&
      (scale.empty() || scale == "linear" || ledger.instrument() != RunDescription::Instrument::table))
    return -1;
  if (ledger.instrument() != RunDescription::Instrument::table || scale == "linear") return 0;
  return scale.empty()     ? no_value
         : scale == "ln"   ? std::numbers::log2e
         : scale == "log2" ? 1
                           : std::log2(10.0);
}

}  // namespace

void plan_experiment(const Ledger& ledger, Blueprint& blueprint) {
  plan_species(ledger, blueprint);
  plan_kinases(ledger, blueprint);
  const NameIndex species(blueprint.species);
  plan_initial_states(ledger, species, blueprint);
  plan_batches(ledger, blueprint);
  plan_inputs(ledger, species, blueprint);
  const Proteins proteins(ledger, blueprint);
  const InhibitedNames inhibited = plan_drugs(ledger, proteins, blueprint);
  plan_ruled_out(ledger, proteins, blueprint);
  plan_prior(ledger, proteins, inhibited, blueprint);
  plan_menu(ledger, species, blueprint);
  blueprint.options = ledger.settings().options;
  blueprint.log2_per_value = log2_per_unit(ledger);
  blueprint.options.log2_per_unit = blueprint.substrates.empty() ? blueprint.log2_per_value : 0;
  if (!blueprint.substrates.empty()) blueprint.options.least_response = tuned::least_kinase_response;
  blueprint.options.half_life =
      ledger.settings().half_life.in_unit(ledger.description().time_unit, "half_life");
}

}  // namespace kinetrace
