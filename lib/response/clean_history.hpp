#pragma once
#include <memory>
#include <vector>

#include "lib/core/experiment.hpp"
#include "lib/core/workers.hpp"
#include "lib/network/calibration.hpp"
#include "lib/network/variation.hpp"

namespace kinetrace {

class Conditions;
class ResponseFit;

/// The readings without what is not biology: batch, bleaching, loading, the gain of a well and gross errors.
/// It is what every estimator of refinement reads.
class CleanHistory {
 public:
  /// `raw` and `experiment` must outlive it. It is incomplete if the workers were cancelled.
  CleanHistory(const History& raw, const Experiment& experiment, Workers& workers);
  ~CleanHistory();

  const History& raw() const { return raw_; }
  const History& history() const { return *history_; }
  const Scaling& scaling() const { return *scaling_; }
  const Variation& variation() const { return *variation_; }
  /// The share of readings that look like gross errors.
  double spike_rate() const { return spike_rate_; }
  const ResponseFit& response() const { return *response_; }
  /// The share of all variation, apart from reading noise, in which replicates of one condition differ.
  double own_share() const { return own_share_; }
  /// Of how one species' series stray from their condition's curve for longer than a reading, in its levels.
  double own_variance(Index species) const { return own_variances_[species]; }

  /// Of one reading, in levels.
  double noise_variance(Index species) const;

  /// A clean amount as one series would read it, apart from each sample's own error.
  double as_read(Index series, Index species, double time, double amount) const;
  /// The standard deviations of the errors that were removed, as shares of a reading.
  double sample_sd() const { return std::sqrt(sample_variance_); }
  double sample_error(History::Id id) const { return sample_errors_[id - raw_.begin()]; }
  /// Removes a further error from each observation.
  void remove_sample_errors(std::span<const double> errors);
  double series_sd() const;
  bool bleaches() const { return !bleaching_rates_.empty(); }

 private:
  void calibrate();
  void remove_batches(const Conditions& conditions);
  void remove_bleaching(const Conditions& conditions);
  void remove_shared_errors();
  double unbleached_share(Index species, double time) const;

  const History& raw_;
  std::span<const Index> batches_;
  OnHeap<History> history_;
  OnHeap<Scaling> scaling_;
  OnHeap<Variation> variation_;
  double spike_rate_ = 0;
  std::vector<double> batch_offsets_, bleaching_rates_, series_errors_, sample_errors_, own_variances_;
  double own_share_ = 0;
  double sample_variance_ = 0;
  std::unique_ptr<ResponseFit> response_;
};

}  // namespace kinetrace
