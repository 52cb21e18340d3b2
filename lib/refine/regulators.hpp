#pragma once
#include <vector>

#include "lib/refine/target_noise.hpp"

namespace kinetrace {

/// What one target's readings say about one of its regulators: in each fitted row, a Gaussian factor on how
/// far the regulator lies from what its own readings say.
struct Testimony {
  Index source = 0;
  /// The share of recent draws in which the source was a parent. The factor is already scaled by it.
  double share = 0;
  std::vector<float> precision;
  /// The factor's mean times its precision.
  std::vector<float> information;
};

/// One regulator over the interval of each row: its level, and the acting amount of its Hill terms.
struct Acting {
  std::span<const double> levels;
  std::span<const float> amounts;
};

/// The same over the fitted rows, as one target is shown it.
struct PrivateActing {
  std::vector<double> levels;
  std::vector<float> amounts;
};

/// Every species' level as it acts on others over each interval.
///
/// A regulator's readings are noisy, and its targets know more of its true course. If that were ignored, one
/// target would seem to drive another, being a second reading of their regulator. So the targets' testimony
/// is added, as in expectation propagation, and each target is shown the level without its own.
class Regulators {
 public:
  explicit Regulators(const Courses& courses);

  /// Takes a species' smoothed levels: in every row or, with `gaps_only`, where no reading is or was used.
  /// Different species may be set at once. Like all changes, it has no effect before refresh().
  void set(Index species, std::span<const Smoothed> smoothed, double noise_variance, const TargetNoise& noise,
           bool gaps_only);
  /// Where in an interval regulators are read: 0 at its start, 1 at its end.
  void set_lead(double lead);
  double lead() const { return lead_; }
  /// Gives `found` the weight `share` in a target's testimony.
  void hear(Index target, std::span<const Testimony> found, double share);
  enum class Showing : std::uint8_t {
    all,
    own,       ///< without testimony
    shuffled,  ///< without testimony, and each series in another's place: a control in which none can act
  };
  void refresh(Showing showing);

  /// At the rows' own times.
  std::span<const double> smoothed(Index species) const { return row_of(smoothed_, species); }

  /// In the fitted rows, by the species' own readings alone.
  std::span<const double> own_levels(Index species) const {
    return std::span(own_).subspan(first_fitted(species), courses_.fitted_rows());
  }
  /// In every row, with all testimony.
  Acting acting(Index species) const { return {row_of(levels_, species), row_of(amounts_, species)}; }
  std::span<const float> variances(Index species) const { return row_of(own_variances_, species); }

  std::span<const Testimony> testimony_of(Index target) const {
    return showing_ == Showing::all ? testimonies_[target] : std::span<const Testimony>();
  }
  void leave_out(const Testimony& testimony, PrivateActing& out) const;

 private:
  template <class T>
  std::span<const T> row_of(const std::vector<T>& all, Index species) const {
    return {&all[species * courses_.rows().size()], courses_.rows().size()};
  }
  std::size_t first_fitted(Index species) const { return std::size_t{species} * courses_.fitted_rows(); }
  void interpolate(Index species);
  void find_amounts(Index species, std::span<const double> levels, std::span<float> amounts) const;

  const Courses& courses_;
  double lead_ = 0;
  Showing showing_ = Showing::all;
  std::vector<std::vector<Testimony>> testimonies_;
  /// Species by row, at the rows' times.
  std::vector<double> smoothed_;
  std::vector<float> smoothed_variances_;
  std::vector<std::uint8_t> gaps_;
  /// By species: those have changed, or the lead has, since the last refresh().
  std::vector<std::uint8_t> changed_;
  /// Species by row, over the rows' intervals.
  std::vector<double> levels_;
  std::vector<float> amounts_, own_variances_;
  /// The same by fitted row.
  std::vector<double> own_;
  std::vector<float> precision_, information_;
};

}  // namespace kinetrace
