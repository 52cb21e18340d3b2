#pragma once
// For lib's own source files: it includes Eigen.
#include "lib/effects/responses.hpp"
#include "lib/network/edge_table.hpp"
#include "lib/predict/predictor.hpp"

namespace kinetrace {

/// What a series would tell about the doubtful edges, by the draws that also make predictions.
///
/// A target's regulators will be measured, so every draw's cycle of that target is run on the same predicted
/// regulators. An edge is settled as far as the draws that have it then part from those that lack it.
class Contrasts {
 public:
  /// The predictor has draws, and must outlive it. No question is asked about the regulators of a
  /// species that responds to nothing.
  Contrasts(const Predictor& predictor, const EdgeTable& belief, std::span<const ResponseRow> responses);

  /// The doubt that each question holds, in bits.
  const Eigen::ArrayXf& bits() const { return bits_; }
  /// Questions by treatments: the log of the factor by which each would cut that doubt. Incomplete if
  /// cancelled.
  Eigen::ArrayXXf evidence(std::span<const Treatment> treatments, Workers& workers) const;
  /// Sets the edge, its rival, and the two outcomes at the time after the last addition when they differ
  /// most.
  void explain(Index question, const Treatment& treatment, Suggestion& suggestion) const;

 private:
  struct Doubt {
    Index source = 0;
    Index target = no_index;
    /// 1 for each draw that has the edge. Empty for all that the draws cannot say of a source, because they
    /// agree on its other edges or it has never been given. The target is then the most doubtful, if any.
    Eigen::VectorXf present;
  };

  /// The treatments with the species at their predicted levels.
  Stage predicted(std::span<const Treatment> treatments) const;
  /// For each draw a column: the target's signal in these rows of the stage, one after the other.
  Eigen::MatrixXf outcomes(const Stage& stage, Index target, std::span<const std::size_t> rows) const;
  /// The same at the knots, in standard deviations.
  Eigen::MatrixXf standard_outcomes(const Stage& stage, Index target) const;
  /// Questions by treatments: squared distances between the two outcomes, in standard deviations.
  Eigen::ArrayXXf separations(std::span<const Treatment> treatments) const;
  float exposure_of(const Stage& stage, Index source, std::size_t column) const;
  Index rival_in(const Doubt& doubt) const;

  const Predictor& predictor_;
  const CycleAccount& cycles_;
  /// Those on which the draws differ come first, by target.
  std::vector<Doubt> doubts_;
  Eigen::Index contrasted_ = 0;
  Eigen::ArrayXf bits_;
};

}  // namespace kinetrace
