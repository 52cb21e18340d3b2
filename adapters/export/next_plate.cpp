#include "adapters/export/next_plate.hpp"

#include <map>
#include <set>

#include "adapters/json/json.hpp"
#include "adapters/layout/layout.hpp"
#include "adapters/settings/settings.hpp"
#include "adapters/tables/wells.hpp"
#include "lib/core/random.hpp"
#include "lib/design/menu.hpp"
#include "lib/run/describe.hpp"

namespace kinetrace {
namespace {

using Purpose = NextPlate::Purpose;

constexpr std::size_t wells_per_control = 12;
constexpr std::size_t wells_per_blank = 16;

struct Filling {
  NextPlate::Well well;
  /// Without actions it is untreated.
  Suggestion treatment;
  /// In a reporter library.
  std::string species;
  /// There, the wells of one replicate form a series.
  std::string series;
};

/// The same series without its inhibitors, to compare it with. It also ties the plate to the one before.
Suggestion uninhibited(const Suggestion& suggestion, const Names& names) {
  Suggestion control;
  for (const Action& action : actions_of(suggestion)) {
    if (action.kind == Action::Kind::input && !names.inputs[action.subject].starts_with("inhibit:"))
      control.actions[control.action_count++] = action;
  }
  return control;
}

/// So many treatments of one group. What is too little for all replicates of one more is left untreated.
std::vector<Filling> choose_fillings(const RunResults& results, std::size_t number, std::size_t count,
                                     std::size_t replicates) {
  const GroupResults& group = results.groups[number];
  std::span<const Suggestion> suggestions = group.results.suggestions;
  if (const auto own = std::ranges::count(suggestions, false, &Suggestion::to_obtain); own > 0)
    suggestions = suggestions.first(own);
  std::vector<Filling> fillings((count + wells_per_control - 1) / wells_per_control,
                                {{Purpose::control, number}});
  std::set<std::string> laid_out{describe_treatment(Suggestion(), group.names)};
  for (std::size_t taken = 0; fillings.size() < count; ++taken) {
    if (taken > 0 && taken % replicates == 0 && count - fillings.size() < replicates) break;
    const std::size_t rank = taken / replicates % suggestions.size();
    fillings.push_back({{Purpose::experiment, number, rank}, suggestions[rank]});
    laid_out.insert(describe_treatment(suggestions[rank], group.names));
    const Suggestion control = uninhibited(suggestions[rank], group.names);
    if ((taken + 1) % replicates != 0 || !laid_out.insert(describe_treatment(control, group.names)).second)
      continue;
    fillings.resize(std::min(fillings.size() + replicates, count), {{Purpose::control, number}, control});
  }
  fillings.resize(count, {{Purpose::control, number}});
  return fillings;
}

void add_well(NextPlate& plate, const std::string& well, const Filling& filling, const RunDescription& run,
              const GroupResults& group) {
  RunDescription& layout = plate.layout;
  plate.wells.push_back(filling.well);
  if (filling.well.purpose == Purpose::blank)
    return layout.samples.push_back({.name = well, .condition = "blank", .role = Sample::Role::blank});
  const bool is_vehicle = filling.treatment.action_count == 0 &&
                          std::ranges::count(run.samples, Sample::Role::vehicle, &Sample::role) > 0;
  const auto sample = static_cast<Index>(layout.samples.size());
  layout.samples.push_back({.name = well,
                            .series = filling.series,
                            .group = group.group,
                            .condition = describe_treatment(filling.treatment, group.names),
                            .species = filling.species,
                            .role = is_vehicle ? Sample::Role::vehicle : Sample::Role::measured});
  for (const Action& action : actions_of(filling.treatment)) {
    if (action.kind == Action::Kind::kick) continue;
    const std::string name = action.kind == Action::Kind::input
                                 ? group.names.inputs[action.subject]
                                 : "inhibit:" + group.names.species[action.subject];
    const auto input = static_cast<Index>(std::ranges::find(layout.inputs, name) - layout.inputs.begin());
    if (input == layout.inputs.size()) layout.inputs.push_back(name);
    layout.planned_inputs.push_back({sample, input, action.time, action.amount});
  }
}

/// One empty name if the run is no reporter library.
std::set<std::string> reporters_of(const RunDescription& run) {
  std::set<std::string> reporters;
  for (const Sample& sample : run.samples) {
    if (!sample.species.empty()) reporters.insert(sample.species);
  }
  if (reporters.empty()) reporters.emplace();
  return reporters;
}

}  // namespace

std::size_t wells_per_series(const RunDescription& run) { return reporters_of(run).size(); }

std::vector<std::string> wells_of_plate(const RunDescription& run) {
  unsigned rows = 8;
  unsigned columns = 12;
  for (const Sample& sample : run.samples) {
    const auto well =
        run.instrument == RunDescription::Instrument::plate_reader ? parse_well(sample.name) : std::nullopt;
    while (well && (well->row >= rows || well->column >= columns)) {
      rows *= 2;
      columns *= 2;
    }
  }
  std::vector<std::string> wells;
  for (unsigned row = 0; row < rows; ++row)
    for (unsigned column = 0; column < columns; ++column) wells.push_back(well_name({row, column}));
  return wells;
}

NextPlate lay_out_plate(const RunDescription& run, const RunResults& results,
                        std::span<const std::string> wells, std::size_t replicates) {
  std::vector<std::size_t> groups;
  for (std::size_t group = 0; group < results.groups.size(); ++group) {
    if (!results.groups[group].results.suggestions.empty()) groups.push_back(group);
  }
  if (groups.empty()) {
    throw InputError(
        "There is nothing to suggest: no treatment on the menu would teach more. Offer others with --menu.");
  }
  const std::set<std::string> reporters = reporters_of(run);
  const std::size_t least = 2 * groups.size() * reporters.size();
  if (wells.size() < least)
    throw InputError("It takes at least {} wells: a control and an experiment for each group.", least);

  const bool has_blanks = run.instrument != RunDescription::Instrument::mass_spectrometer;
  const std::size_t blanks =
      has_blanks ? std::min((wells.size() + wells_per_blank - 1) / wells_per_blank, wells.size() - least) : 0;
  std::size_t left = (wells.size() - blanks) / reporters.size();
  std::vector<Filling> fillings;
  for (std::size_t place = 0; place < groups.size(); ++place) {
    const std::size_t share = left / (groups.size() - place);
    left -= share;
    std::map<std::string, std::size_t> repeats;
    for (const Filling& filling : choose_fillings(results, groups[place], share, replicates)) {
      const std::string treatment =
          describe_treatment(filling.treatment, results.groups[groups[place]].names);
      const std::string series = fmt::format("{}, replicate {}", treatment, ++repeats[treatment]);
      for (const std::string& species : reporters)
        fillings.push_back({filling.well, filling.treatment, species, species.empty() ? "" : series});
    }
  }
  fillings.resize(wells.size(), {{Purpose::blank}});
  // So that a plate's edges and gradients do not fall on one treatment.
  Random(parse_settings(run.settings).options.seed).shuffle(std::span(fillings));
  NextPlate plate{{.instrument = RunDescription::Instrument::plate_reader,
                   .time_unit = run.time_unit,
                   .dose_units = run.dose_units}};
  for (std::size_t well = 0; well < wells.size(); ++well)
    add_well(plate, wells[well], fillings[well], run, results.groups[fillings[well].well.group]);
  return plate;
}

std::string next_plate_json(const RunDescription& run, const RunResults& results) {
  NextPlate plate;
  try {
    plate = lay_out_plate(run, results, wells_of_plate(run));
  } catch (const InputError&) {
    return "null";
  }
  constexpr std::array purposes = {"experiment", "control", "blank"};
  auto wells = nlohmann::ordered_json::array();
  for (std::size_t place = 0; place < plate.wells.size(); ++place) {
    const Sample& sample = plate.layout.samples[place];
    const NextPlate::Well& well = plate.wells[place];
    wells.push_back({{"well", sample.name},
                     {"role", purposes.at(static_cast<std::size_t>(well.purpose))},
                     {"group", sample.group},
                     {"treatment", sample.condition},
                     {"suggestion", nullptr}});
    if (well.purpose == Purpose::experiment) wells.back()["suggestion"] = well.suggestion + 1;
  }
  return json_line({{"wells", wells}, {"csv", layout_csv(plate.layout)}});
}

}  // namespace kinetrace
