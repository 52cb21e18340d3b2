#pragma once
#include "lib/kinetics/measured_signals.hpp"

namespace kinetrace {

/// How well a waveform explains one species' readings.
///
/// What it leaves unexplained is taken to be a share of what the response model allows the species: the same
/// patterns of conditions and the same smoothness. With a share of 1 the waveform has explained nothing. So
/// conditions in which the species does the same thing repeat one error, and count as one piece of evidence.
class CurveLikelihood {
 public:
  /// Values by mode of time and of condition, in which errors are independent.
  using Modes = std::vector<float>;

  CurveLikelihood(const ResponseFit& response, const MeasuredSignals& signals, Index species);

  std::size_t size() const { return readings_.size(); }
  /// Readings are in the units of the species' signal.
  const Modes& readings() const { return readings_; }
  const Modes& ones() const { return ones_; }
  void to_modes(const Waveform& waveform, float* out);

  /// The unexplained shares that are considered, falling.
  Index shares() const { return static_cast<Index>(log_normalisers_.size()); }
  double share(Index which) const;
  const float* precisions(Index which) const { return &precisions_[which * size()]; }

  struct Fit {
    Index likeliest_share = 0;
    double log_likelihood = 0;
  };
  /// Of residuals with these squares, raised to `power` and summed over the shares.
  Fit judge(const Modes& squares, double power);

 private:
  void transform(float* out);

  const MeasuredSignals& signals_;
  std::size_t knots_;
  std::size_t conditions_;
  /// Knot by condition: where in a waveform each cell is read, and its levels for each unit of signal.
  std::vector<Index> places_;
  std::vector<float> slopes_;
  std::vector<float> time_modes_, condition_modes_;
  Modes readings_, ones_;
  std::vector<float> precisions_;
  std::vector<double> log_normalisers_, misfits_;
  std::vector<float> cells_, halfway_;
};

}  // namespace kinetrace
