#pragma once
// For lib's own source files: it includes Eigen.
#include <optional>

#include "lib/core/workers.hpp"
#include "lib/network/calibration.hpp"
#include "lib/response/loading.hpp"

namespace kinetrace {

/// How each species answers the treatments, with no network, and what in the readings is not biology.
class ResponseFit {
 public:
  static constexpr Index most_witnesses = 128;

  ResponseFit(Conditions conditions, const Scaling& scaling);

  /// False if cancelled.
  bool fit(Workers& workers);

  const Conditions& conditions() const { return conditions_; }
  const Scale& scale(Index species) const { return scales_[species]; }
  /// The species that have a curve: all, or of a great many an even sample, which is enough to find errors.
  std::vector<Index> witnesses() const { return some_species(most_witnesses); }
  const TimeModes& time_modes() const { return *time_; }
  const Curve& curve(Index species) const { return curves_[species]; }
  /// Fits any species, in any scale, to the history as it is now: its errors must have been removed.
  Curve curve_in(const Scale& scale, Index species) const;
  const Eigen::MatrixXd& patterns() const { return patterns_; }
  const Loading::Estimate& loading() const { return loading_; }

  bool adds_errors() const { return adds_errors_; }
  double without_error(double amount, double error) const {
    return adds_errors_ ? amount - error : amount * std::exp(-error);
  }
  /// How much a level rises for each unit of error.
  double error_slope(const Scale& scale, double amount) const {
    return (adds_errors_ ? 1 : amount) / scale.amount_per_level(amount);
  }

  struct Miss {
    /// no_value if there is no reading or no curve.
    double level = no_value;
    double error_slope = 1;
  };
  /// How far a reading, without `error`, lies above its condition's curve.
  Miss miss(History::Id id, Index species, double error) const;

 private:
  void read_cells(const Scale& scale, Index species, const ByCell& errors, Curve& curve) const;
  bool fit_curves(Workers& workers, Index rounds);
  void choose_time_modes(Workers& workers);
  void estimate_loading();
  /// Up to so many, evenly spread.
  std::vector<Index> some_species(Index most) const;

  Conditions conditions_;
  std::vector<Scale> scales_;
  /// Most species are logarithms or differences, to which an error is added. Otherwise it is a factor.
  bool adds_errors_;
  Eigen::MatrixXd patterns_;
  /// The samples in each cell are about sample_weights_[condition]^2 knot_counts_[knot].
  Eigen::VectorXd knot_counts_, sample_weights_;
  std::optional<TimeModes> time_;
  std::vector<Curve> curves_;
  Loading::Estimate loading_;
};

}  // namespace kinetrace
