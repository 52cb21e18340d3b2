#pragma once
// For lib's own source files: it includes Eigen.
#include <array>

#include "lib/effects/evidence.hpp"

namespace kinetrace {

/// The prior of a response: a mixture of zero-mean Gaussians over curves, each a shape at a size.
///
/// A shape is either one fixed curve, a step or a pulse, times a normal amplitude; or a Gaussian process over
/// the logarithm of time, which can be anything smooth. Sizes are multiples of the noise, whose variance is
/// integrated out, so that each component's likelihood has a closed form. Shapes are weighed by family.
class Shapes {
 public:
  /// Early, middle and late steps; the same of pulses; a standing difference; and four processes.
  static constexpr Index families = 11;
  /// The standard deviation of a peak, in standard errors of one knot.
  static constexpr std::array sizes{3.0, 6.0, 12.0, 36.0, 150.0, 1000.0};
  using ByKind = Eigen::Array<float, families, sizes.size()>;

  /// Responses begin at `start`. With `acts_before` they may be there already.
  Shapes(std::span<const double> knots, double start, bool acts_before);

  /// The weights before any data, which sum to 1: equal for the families that there are, and less for sizes
  /// that few instruments reach.
  const ByKind& even_weights() const { return even_weights_; }
  /// The times on which curves are drawn: the start, the later knots, and some between them.
  std::span<const double> times() const { return times_; }
  /// Each knot's place among those; no_index before the start.
  std::span<const Index> places() const { return places_; }
  /// How many places there are from one knot to the next.
  Index steps_between_knots() const { return steps_; }
  /// The time at a fractional place.
  double time_at(double place) const;

  /// How well each component accounts for some evidence.
  struct Match {
    /// A row for each shape and a column for each size: the share of the squares that is left, and the
    /// likelihood over that of no response, divided by exp(log_scale).
    Eigen::ArrayXXf left, likelihoods;
    double log_scale = 0;
    /// The variance of one knot, over that of the noise.
    double unit = 1;
  };
  /// The evidence must inform.
  Match match(const CurveEvidence& evidence) const;
  ByKind by_kind(const Match& match) const;
  /// The squares that are expected to be left, if no response is as likely beforehand as some.
  double expected_left(const CurveEvidence& evidence, const Match& match) const;

  static constexpr Index most_draws = 240;
  struct Draws {
    /// A row for each of times() and a column for each draw.
    Eigen::MatrixXf curves;
    double noise_variance = 0;
  };
  /// From the posterior, given that there is a response. They use fixed random numbers.
  Draws draw(const CurveEvidence& evidence, const Match& match, const ByKind& weights, Index count) const;

 private:
  struct Process {
    /// curve = root z + bridge, where z is standard normal and the bridge is 0 at the knots.
    Eigen::MatrixXd root_at_knots, transposed_root;
    Eigen::MatrixXf root, bridge_draws;
  };
  void add_fixed_curves(bool acts_before);
  void add_process(Index family, double reach, bool from_zero);
  Eigen::MatrixXd at_knots(const Eigen::MatrixXd& curves) const;
  Eigen::ArrayXXf posterior(const Match& match, const ByKind& weights) const;

  std::vector<double> times_, clock_;
  double time_unit_ = 1;
  Index steps_ = 1;
  std::vector<Index> places_;
  Eigen::MatrixXf fixed_;
  Eigen::MatrixXd fixed_at_knots_;
  /// Row s holds the products of curve s with itself at each pair of knots, so that a quadratic form of all
  /// curves is one product.
  Eigen::MatrixXd fixed_pairs_;
  std::vector<Process> processes_;
  /// Of the fixed curves and then the processes: the family, and the share of it.
  std::vector<Index> family_;
  Eigen::ArrayXf share_;
  ByKind even_weights_ = ByKind::Zero();
  /// A column for each draw. The first row is for the noise.
  Eigen::MatrixXd normals_;
};

}  // namespace kinetrace
