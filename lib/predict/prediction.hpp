#pragma once
// What can be asked of a refined result's model. Any thread may ask.
#include <span>
#include <vector>

#include "lib/core/experiment.hpp"
#include "lib/core/refusal.hpp"
#include "lib/model/model.hpp"
#include "lib/model/treatment.hpp"

namespace kinetrace {

class Predictor;

/// The ways in which a question goes beyond the data. Each widens the intervals.
struct Novelty {
  /// An agent for each; no_index if there is none.
  Index unused_input = no_index;
  Index untried_dose = no_index;
  Index untried_timing = no_index;
  /// A species is inhibited for the first time, and cycles do not account for the run.
  Index unmodelled_inhibitor = no_index;
  bool after_last_reading = false;
};

struct Prediction {
  /// By species, then time: the median and the 90% interval of the amount without reading noise.
  std::vector<double> mean, low, high;
  /// The run had this very treatment.
  bool measured = false;
  Novelty novelty;
  /// What is wrong with the question. Then all numbers are no_value.
  Refusal refusal;
};

/// One for each treatment, at rising times. Series rest until the run's first time.
std::vector<Prediction> predict(const Predictor& predictor, std::span<const Treatment> treatments,
                                std::span<const double> times);

/// The times to which the run's readings were joined.
std::span<const double> usual_times(const Predictor& predictor);

/// A bounded menu of stimuli and inhibitors, crossed and predicted beforehand.
struct WhatIf {
  std::vector<double> times;
  std::vector<Index> species;
  std::vector<Treatment> stimuli;
  struct Inhibitor {
    Treatment treatment;
    std::vector<Index> blocks;
    bool tried = true;
  };
  /// The first is none.
  std::vector<Inhibitor> inhibitors;
  /// By stimulus, then inhibitor, and of `species` alone.
  std::vector<Prediction> cases;
};
WhatIf what_if(const Predictor& predictor);

/// The likeliest network of cycles, and what it was fitted to.
struct FittedModel {
  Model model;
  /// By source. After the inputs comes whatever began with every series and was not recorded.
  std::span<const SignalUnits> units;
  std::span<const Input> inputs;
  /// The signals of untreated cells, in one row.
  Signals rest;

  /// The mean of a condition's cleaned readings about one time, with its standard error.
  struct Mean {
    Index condition = 0;
    Index species = 0;
    double time = 0;
    double amount = 0;
    double sd = 0;
  };
  std::span<const Treatment> conditions;
  std::vector<Mean> means;
};

/// Whether cycles account for the run.
bool has_rate_equations(const Predictor& predictor);
/// Of a predictor that has rate equations, to which it refers.
FittedModel fitted_model(const Predictor& predictor);

}  // namespace kinetrace
