#pragma once
// What a run's description and settings come to: how to prepare its readings, and what engines to build.
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "adapters/session/arrangement.hpp"
#include "adapters/session/channel_guess.hpp"
#include "adapters/session/name_index.hpp"
#include "lib/run/run_results.hpp"

namespace kinetrace {

/// What each Input::blocks_several refers to. A copy keeps the same memory alive.
using TargetLists = std::vector<std::shared_ptr<const std::vector<Index>>>;

struct Blueprint {
  struct Group {
    std::string name;
    std::vector<std::string> series;
    std::vector<double> initial_states;
    /// Of each series; empty if the group has only one.
    std::vector<Index> batches;
  };

  Arrangement arrangement;
  ChannelGuess guess;
  Plan plan;
  /// Empty while the run has nothing to observe.
  std::vector<Group> groups;
  /// What an observation's values are: the species or, with a measurement matrix, the channels.
  std::vector<std::string> value_names;
  std::vector<std::string> species;
  /// Pairs of species, the lower first, whose edges and couplings would come from how they are read.
  std::set<std::pair<Index, Index>> unlinkable;
  /// How many species only repeat another.
  std::size_t repeated_species = 0;
  std::vector<std::string> input_names;
  std::string time_unit;
  std::vector<InputUnit> dose_units;
  std::vector<Input> inputs;
  TargetLists target_lists;
  std::vector<PriorEdge> prior;
  /// Empty if nothing is known of any species.
  std::vector<SpeciesFacts> facts;
  std::vector<ForbiddenEdge> forbidden;
  std::vector<MeasurementWeight> measurement_matrix;
  /// If there are any, the values are sites and the species their kinases.
  std::vector<MeasurementWeight> substrates;
  /// As Options::log2_per_unit, but of the values.
  double log2_per_value = no_value;
  MenuKind menu_kind = MenuKind::inputs;
  std::vector<Action> menu;
  Index most_combined = 1;
  Options options;
  std::vector<std::string> notes;

  Experiment experiment(const Group& group) const;
  /// A network takes three distinct species.
  bool has_too_few_species() const { return species.size() < 3 + repeated_species; }
};

/// Throws InputError if the settings do not fit the run, or if preparing it would pass the memory limit.
Blueprint draw_blueprint(const Ledger& ledger, const ChannelSurvey& survey);

/// Throws InputError if preparation and the engines together would pass the memory limit.
void check_memory(const Blueprint& blueprint, const Ledger& ledger);

/// What the settings say of the channels, and for a plate what they leave to be recognised.
ChannelGuess settle_channels(const Ledger& ledger, const ChannelSurvey& survey);

// The parts of draw_blueprint, in their order.
void plan_samples(const Ledger& ledger, Blueprint& blueprint);
void plan_channels(const Ledger& ledger, Blueprint& blueprint);
void plan_experiment(const Ledger& ledger, Blueprint& blueprint);
/// Part of plan_experiment: makes the kinases whose sites are read the species.
void plan_kinases(const Ledger& ledger, Blueprint& blueprint);

/// With so many notes, no more are made about single names.
inline constexpr std::size_t most_name_notes = 50;

/// A setting names something that the run does not have. That is an InputError, unless it may yet come: a
/// mass spectrometer sees new analytes with each injection. Then it is a note.
void report_unknown(std::string_view key, std::string_view name, const std::vector<std::string>& known,
                    const Ledger& ledger, std::vector<std::string>& notes);

}  // namespace kinetrace
