#pragma once
// For lib's own source files: it includes Eigen.
#include "lib/predict/measured_curves.hpp"
#include "lib/predict/prediction.hpp"

namespace kinetrace {

/// A treatment on the run's knots: a row for each knot, and the mean levels in the interval that ends there.
/// The first row repeats the second, since what was added beforehand may show at once.
struct Exposure {
  /// By input, on a logarithmic scale from 0 to 1 at its highest dose.
  Eigen::ArrayXXf inputs;
  /// The species that are inhibited in a way that the run has not tried, with the share blocked.
  std::vector<std::pair<Index, Eigen::ArrayXf>> blocked;
};

/// How the run has used its inputs, and how near other treatments come to that.
class Exposures {
 public:
  /// Both must outlive it.
  Exposures(const MeasuredCurves& curves, std::span<const Input> inputs);

  Exposure of(const Treatment& treatment) const;
  const Exposure& measured(Index condition) const { return measured_[condition]; }
  bool is_stimulus(Index input) const { return inputs_[input].kind == Input::Kind::stimulus; }
  /// The different doses above 0 in size, rising; none if the input was never given.
  std::span<const double> doses(Index input) const { return doses_[input]; }
  /// When the input was most often first added.
  double usual_start(Index input) const { return starts_[input]; }
  /// That of the run's inhibitors, or else the start.
  double usual_inhibitor_start() const;

  /// Knots by conditions: how much the stimuli, and the inhibitors, have differed so far. Giving one in place
  /// of nothing counts 1.
  struct Distances {
    Eigen::ArrayXXf stimuli, inhibitors;
  };
  Distances distances(const Exposure& exposure) const;
  /// The condition that had it, or no_index.
  Index find(const Exposure& exposure) const;

  /// Knots by inputs, from 0 to 1: how far each input has so far been from any use that the run made of it.
  Eigen::ArrayXXf strangeness(const Exposure& exposure, Novelty& novelty) const;

 private:
  float scaled(Index input, double dose) const;
  float strangeness_of_dose(Index input, float level) const;

  const MeasuredCurves& curves_;
  std::span<const Input> inputs_;
  std::vector<std::vector<double>> doses_;
  std::vector<double> starts_;
  std::vector<Exposure> measured_;
};

}  // namespace kinetrace
