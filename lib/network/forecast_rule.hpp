#pragma once
// For lib's own source files: it includes Eigen.
//
// A forecast is the last level plus a weighted sum of clues. The weights, and the size of the errors, are
// those that the same forecast would have had over the last observations (stacking; Wolpert 1992). So a
// network counts only as far as it has lately been right, and without any good clue the last value stands.
#include <Eigen/Core>

#include "lib/network/forecast.hpp"
#include "lib/network/recent_rows.hpp"
#include "lib/network/scale.hpp"

namespace kinetrace {

/// One species in each of the recent rows, in levels.
struct Clues {
  enum Kind : Index {
    last_step,
    short_trend,
    long_trend,
    /// From the level to its recent mean, and to that of the whole run.
    recent_gap,
    whole_gap,
    network_step,
    kinds,
  };
  using Row = Eigen::Matrix<double, kinds, 1>;

  /// `network_steps` is what the network expects from each row to the next.
  Clues(const RecentRows& recent, Index species, const Scale& scale,
        const Eigen::Ref<const Eigen::VectorXd>& network_steps);
  /// Takes out the means of each row's peers, for series whose peers have been read further.
  void subtract_peers(const RecentRows& recent);

  /// A column for each row.
  Eigen::Matrix<double, kinds, Eigen::Dynamic> values;
  /// The change that followed, over one observation and more; no_value where it is not known.
  Eigen::Array<double, forecast_horizon, Eigen::Dynamic> changes;
  /// What the changes were measured from: the level, with the peers' changes if those were taken out.
  Eigen::Array<double, forecast_horizon, Eigen::Dynamic> starts;
  /// The size of recent steps. Errors are taken to be in proportion to it.
  Eigen::ArrayXd unrest;
  /// How many rows must come before one that is tried: by itself, a series' first reading is no clue.
  Index least_before = 1;

 private:
  void measure_unrest(const RecentRows& recent);
  double least_unrest_;
};

/// How to forecast so many observations ahead.
struct ForecastRule {
  /// What is assumed before any has been tried.
  static ForecastRule untried(Index ahead);

  /// Learns from the tried rows of some species. This rule counts as much as `firmness` of their rows.
  ForecastRule learn(const RecentRows& recent, std::span<const Clues> species, double firmness) const;

  /// From 0, for the next observation.
  Index ahead = 0;
  Clues::Row weights;
  /// The mean absolute error, as a multiple of the unrest.
  double error = 1;
};

}  // namespace kinetrace
