#include "lib/core/validity.hpp"

namespace kinetrace {
namespace {

// Far above real use, and low enough that no size in bytes overflows.
constexpr std::uint64_t count_limit = 16'777'216;
constexpr std::uint64_t states_limit = 4'294'967'296;
constexpr Index window_frames_limit = 1'048'576;
constexpr Index covariance_block_limit = 16'384;
/// Removing batches takes time cubic in their number.
constexpr Index batch_limit = 1000;

constexpr const char* not_a_species = "is not a species of the experiment";
constexpr const char* not_a_source = "is neither a species nor the number of species plus an input";
constexpr const char* above_count_limit = "is above the limit of 16777216";

bool is_empty_or(std::size_t size, std::uint64_t expected) { return size == 0 || size == expected; }

Refusal check_sizes(const Experiment& experiment) {
  const std::uint64_t states = std::uint64_t{experiment.series} * experiment.species;
  return first_refusal(
      {require(experiment.species > 0, "Experiment::species", "is 0"),
       require(experiment.species <= count_limit, "Experiment::species", above_count_limit),
       require(experiment.series > 0, "Experiment::series", "is 0"),
       require(experiment.series <= count_limit, "Experiment::series", above_count_limit),
       require(states <= states_limit, "Experiment::series", "times species is above the limit of 2^32"),
       require(experiment.inputs.size() <= count_limit, "Experiment::inputs.size()", above_count_limit),
       require(experiment.channels <= count_limit, "Experiment::channels", above_count_limit),
       require(is_empty_or(experiment.initial_states.size(), states), "Experiment::initial_states",
               "must be empty, or have one value for each species in each series"),
       require(is_empty_or(experiment.facts.size(), experiment.species), "Experiment::facts",
               "must be empty, or have one entry for each species"),
       require(is_empty_or(experiment.batches.size(), experiment.series), "Experiment::batches",
               "must be empty, or have one number for each series"),
       check_each(experiment.batches, [](Index batch) {
         return require(batch < batch_limit, "Experiment::batches[]", "is above the limit of 999");
       })});
}

bool has_repeats(std::span<const Index> values) {
  if (std::ranges::adjacent_find(values, std::ranges::greater_equal()) == values.end()) return false;
  return std::ranges::any_of(values, [&](Index value) { return std::ranges::count(values, value) > 1; });
}

Refusal check_input(const Input& input, Index species) {
  const auto is_species = [&](Index index) { return index < species; };
  return first_refusal(
      {require(input.kind <= Input::Kind::inhibitor, "Experiment::inputs[].kind", "is no Input::Kind"),
       require(input.blocks == no_index || is_species(input.blocks), "Experiment::inputs[].blocks",
               not_a_species),
       require(std::ranges::all_of(input.blocks_several, is_species), "Experiment::inputs[].blocks_several",
               "lists what is not a species of the experiment"),
       require(!has_repeats(input.blocks_several), "Experiment::inputs[].blocks_several",
               "lists a species twice"),
       require(input.kind == Input::Kind::inhibitor || !input.has_known_targets(),
               "Experiment::inputs[].kind", "is stimulus, but only an inhibitor blocks species")});
}

Refusal check_prior_edge(const PriorEdge& edge, const Experiment& experiment) {
  return first_refusal(
      {require(edge.source < experiment.species + experiment.inputs.size(), "Experiment::prior[].source",
               not_a_source),
       require(edge.target < experiment.species, "Experiment::prior[].target", not_a_species),
       require(edge.confidence >= 0 && edge.confidence <= 1, "Experiment::prior[].confidence",
               "is not between 0 and 1"),
       require(edge.sign >= -1 && edge.sign <= 1, "Experiment::prior[].sign", "is not 1, -1 or 0")});
}

Refusal check_forbidden_edge(const ForbiddenEdge& edge, const Experiment& experiment) {
  return first_refusal(
      {require(edge.source < experiment.species + experiment.inputs.size(), "Experiment::forbidden[].source",
               not_a_source),
       require(edge.target < experiment.species, "Experiment::forbidden[].target", not_a_species)});
}

Refusal check_weight(const MeasurementWeight& entry, const Experiment& experiment) {
  return first_refusal(
      {require(entry.channel < experiment.channels, "Experiment::measurement_matrix[].channel",
               "is not below Experiment::channels"),
       require(entry.species < experiment.species, "Experiment::measurement_matrix[].species", not_a_species),
       require(std::isfinite(entry.weight), "Experiment::measurement_matrix[].weight", "is not finite")});
}

/// `action` is an element of the experiment's menu.
Refusal check_action(const Action& action, const Experiment& experiment) {
  const bool follows_on =
      &action == experiment.menu.data() ? action.option == 0 : action.option - (&action - 1)->option <= 1;
  return first_refusal(
      {require(follows_on, "Experiment::menu[].option", "is out of order: options count from 0 without gaps"),
       require(action.kind <= Action::Kind::kick, "Experiment::menu[].kind", "is no Action::Kind"),
       action.kind == Action::Kind::input
           ? require(action.subject < experiment.inputs.size(), "Experiment::menu[].subject",
                     "is not an input of the experiment")
           : require(action.subject < experiment.species, "Experiment::menu[].subject", not_a_species),
       require(std::isfinite(action.amount), "Experiment::menu[].amount", "is not finite"),
       require(std::isfinite(action.time), "Experiment::menu[].time", "is not finite"),
       require(action.cost >= 0, "Experiment::menu[].cost", "is negative or not a number")});
}

Refusal check_options(const Options& options, Index species) {
  return first_refusal(
      {require(options.half_life >= 0, "Options::half_life", "is negative or not a number"),
       require(!std::isinf(options.log2_per_unit), "Options::log2_per_unit", "is infinite"),
       require(options.least_response > 0 && is_usable(options.least_response), "Options::least_response",
               "is not a number above 0"),
       require(options.history_capacity <= count_limit, "Options::history_capacity", above_count_limit),
       require(options.window_frames <= window_frames_limit, "Options::window_frames",
               "is above the limit of 1048576"),
       require(std::min(options.covariance_block, species) <= covariance_block_limit,
               "Options::covariance_block", "is above the limit of 16384")});
}

}  // namespace

Refusal validate(const Experiment& experiment, const Options& options) noexcept {
  return first_refusal(
      {check_sizes(experiment), check_each(experiment.inputs, check_input, experiment.species),
       check_each(experiment.prior, check_prior_edge, experiment),
       check_each(experiment.forbidden, check_forbidden_edge, experiment),
       require(experiment.channels == 0 || !experiment.measurement_matrix.empty(),
               "Experiment::measurement_matrix", "is empty, but channels is not 0"),
       check_each(experiment.measurement_matrix, check_weight, experiment),
       require(experiment.menu_kind <= MenuKind::listed, "Experiment::menu_kind", "is no MenuKind"),
       check_each(experiment.menu, check_action, experiment), check_options(options, experiment.species)});
}

Refusal validate(const Observation& observation, const Experiment& experiment) noexcept {
  constexpr const char* empty_or_as_values = "must be empty, or as long as the values";
  constexpr const char* unusable_level = "has a level that is not a number, or beyond 1e30";
  const std::size_t values = experiment.channels != 0 ? experiment.channels : experiment.species;
  const std::size_t inputs = experiment.inputs.size();
  if (observation.series >= experiment.series) return {"frame[].series", "is not below Experiment::series"};
  if (!is_usable(observation.time)) return {"frame[].time", "is not a number, or beyond 1e30"};
  if (observation.values.size() != values)
    return {"frame[].values", experiment.channels != 0 ? "must have one value for each channel"
                                                       : "must have one value for each species"};
  if (!is_empty_or(observation.flags.size(), values)) return {"frame[].flags", empty_or_as_values};
  if (!is_empty_or(observation.replicates.size(), values)) return {"frame[].replicates", empty_or_as_values};
  if (observation.inputs.size() != inputs) return {"frame[].inputs", "must have one level for each input"};
  if (!std::ranges::all_of(observation.inputs, is_usable)) return {"frame[].inputs", unusable_level};
  if (!is_empty_or(observation.inputs_since_last.size(), inputs))
    return {"frame[].inputs_since_last", "must be empty, or have one level for each input"};
  return require(std::ranges::all_of(observation.inputs_since_last, is_usable), "frame[].inputs_since_last",
                 unusable_level);
}

}  // namespace kinetrace
