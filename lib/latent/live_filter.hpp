#pragma once
#include "lib/core/arena.hpp"
#include "lib/latent/model.hpp"

namespace kinetrace::latent {

/// Runs a Model over interleaved series, one observation at a time, without allocating. The model must
/// outlive it.
///
/// A missing value acts on the next step, so the state is (x, the values missing at the step before, those
/// missing now). The p readings are first collapsed into as many numbers as the state has (Jungbacker and
/// Koopman), so no p x p matrix is formed.
class LiveFilter {
 public:
  LiveFilter(Arena& arena, const Model& model, Index series);

  /// The series' next step will be a first one.
  void reset(Index series) noexcept { tracks_[series].states = no_index; }
  /// Takes scaled values, not finite where missing, and the mean inputs since the last step. Returns
  /// uncorrelated innovations of unit variance, which last until the next step; no_value where there is none.
  std::span<const double> step(Index series, std::span<const double> values,
                               std::span<const double> inputs) noexcept;

 private:
  /// What a series' last step left.
  struct Track {
    Index states = no_index;
    std::span<double> mean_storage;
    std::span<double> covariance_storage;
    std::span<double> values;

    MatrixView mean() const { return {mean_storage.data(), states, 1}; }
    MatrixView covariance() const { return {covariance_storage.data(), states, states}; }
  };
  Track take_track(Arena& arena) const;

  /// The part of the state that the readings depend on.
  std::size_t seen_states() const noexcept { return shape_.hidden + missing_before_.size(); }
  ConstMatrixView past() const noexcept { return {past_.data(), past_.size(), 1}; }
  void write_loadings(Index species, double* row) const noexcept;
  void predict(const Track& before) noexcept;
  void predict_seen(const Track& before) noexcept;
  void predict_missing() noexcept;
  bool collapse() noexcept;
  bool update(std::span<const double> values) noexcept;
  void standardise_innovations() noexcept;

  const Model* model_;
  Shape shape_;
  std::span<Track> tracks_;

  // The step being taken.
  Track now_;
  std::span<double> past_;
  std::span<Index> missing_storage_;
  std::span<const Index> missing_before_;
  std::span<const Index> missing_;

  // With the loadings H of the readings on the state: l l' = H' inverse(R) H, and the projection
  // inverse(l) H' inverse(R) turns readings into l' state + noise of unit covariance.
  std::span<double> precisions_;
  std::span<double> root_;
  std::span<double> projection_;
  bool collapsed_for_complete_ = false;

  std::span<double> loadings_;
  std::span<double> residuals_;
  std::span<double> collapsed_;
  std::span<double> collapsed_innovations_;
  std::span<double> between_;
  std::span<double> innovation_covariance_;
  std::span<double> innovations_;
};

}  // namespace kinetrace::latent
