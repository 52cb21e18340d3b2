#pragma once
#include "lib/pathway/graded_batch.hpp"

namespace kinetrace::pathway {

/// The likelihood of the training readings, given a batch that has evaluated the training cases.
///
/// For a reading y with the mean m, and with s(y, m) = a^2 + c^2 |y m|, up to a constant:
///
///     log p = -log(s(y, y)) / 2 - (nu + 1) / 2 log(1 + (y - m)^2 / (nu s(y, m)))
///
/// That is close to the density after a variance-stabilising transform. With s(m, m) in both places, a
/// reading far below its mean would pass cheaply as an outlier, and that is just what an inhibitor produces.
class GradedLikelihood {
 public:
  /// More readings of one node in one case are summarised by this many values.
  static constexpr Index most_replicates = 64;

  explicit GradedLikelihood(const GradedNetwork& network);

  /// How well one node's activities explain its readings.
  struct NodeFit {
    /// The second term of log p.
    double log_likelihood = 0;
    /// As a share of the readings' variance.
    double unexplained = 0;
  };
  NodeFit fit_of(Index node, const GradedBatch& batch, const GradedValues& values) const;
  double log_likelihood(const GradedBatch& batch, const GradedValues& values) const;
  /// The batch must hold no term.
  void differentiate(GradedBatch& batch, const GradedValues& values, GradedValues& slopes) const;

  /// The number of values that stand for the readings.
  std::size_t size() const;
  /// The variance of a reading around `mean`, both in units of the node's range.
  static double noise_variance(const Readout& readout, double mean);

 private:
  /// Four readings of a node, in units of its range.
  struct Pack {
    /// y less the least reading, which keeps the digits that matter; and |y|.
    Lanes above_least{};
    Lanes size{};
    /// 1, or 0 for a lane without a reading.
    Lanes used{};
    std::array<Index, lanes> places{};
    /// How many readings each stands for.
    float count = 1;
  };
  struct Residuals;
  void add_packs(Index node, std::span<const std::pair<Index, double>> readings, float count);

  const Training& training_;
  std::vector<std::vector<Pack>> packs_of_node_;
};

}  // namespace kinetrace::pathway
