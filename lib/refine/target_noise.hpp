#pragma once
#include <vector>

#include "lib/kernels/whiten.hpp"
#include "lib/refine/courses.hpp"
#include "lib/refine/dynamics.hpp"

namespace kinetrace {

/// One row of a target, given all of its series. Variances are relative to the noise variance.
struct Smoothed {
  double level = 0;
  double variance = 0;
  double force = 0;
  double force_variance = 0;
  /// The reading less what all the others predict for it: in levels, and in standard deviations.
  double miss = no_value;
  double surprise = no_value;
  /// The slope of the log-likelihood against this row's push, and minus its second derivative.
  double pull = 0;
  double curvature = 0;
};

/// The covariance of a target's readings about what its terms explain, factorised row by row. Diffusion,
/// the hidden force, reading noise, uneven steps and missing readings all act through it, and leave an
/// ordinary regression behind.
class TargetNoise {
 public:
  struct Readings {
    std::span<const Courses::Row> rows;
    Index moments = 0;
    std::span<const double> levels;
    std::span<const std::uint8_t> replicates;
    /// Rows to treat as missing, rising.
    std::span<const Index> outliers;
    /// Of each row's push, where its regulators are uncertain; or empty.
    std::span<const double> push_variances;
  };
  void factorise(const Readings& readings, const Dynamics& dynamics);

  std::span<const kernels::LevelStep> steps() const { return steps_; }
  /// The standardised innovations with no push, one for each row that is used.
  std::span<const double> innovations() const { return innovations_; }
  /// Sums over those rows, by weight.
  double rows() const { return rows_; }
  double precision() const { return precision_; }
  double log_determinant() const { return log_determinant_; }
  double reading_variance() const { return reading_variance_; }

  std::span<const Courses::Row> course_rows() const { return readings_.rows; }
  Index moments() const { return readings_.moments; }

  /// Adds the pushes that stand for each moment's shared effect, at its posterior mean.
  /// Returns each moment's mean standardised innovation.
  std::vector<double> add_shared_pushes(double variance, std::span<double> pushes) const;

  /// The fixed-interval smoother of de Jong (1989), given each row's push.
  void smooth(std::span<const double> pushes, std::vector<Smoothed>& out) const;

 private:
  /// Of level and force, before the row's reading.
  struct Covariance {
    double level = 0, both = 0, force = 0;
  };
  void find_gains(const Dynamics& dynamics);
  double noise_of(std::size_t row) const;
  double push_variance(std::size_t row) const {
    return readings_.push_variances.empty() ? 0 : readings_.push_variances[row];
  }
  /// After the row's reading.
  Covariance corrected(std::size_t row) const;

  Readings readings_;
  /// Each row's replicates; 0 for an outlier.
  std::vector<std::uint8_t> used_;
  std::vector<kernels::LevelStep> steps_;
  std::vector<Covariance> predicted_;
  std::vector<double> innovations_;
  double rows_ = 0;
  double precision_ = 0;
  double log_determinant_ = 0;
  double reading_variance_ = 1;
};

}  // namespace kinetrace
