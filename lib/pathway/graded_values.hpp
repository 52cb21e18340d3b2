#pragma once
// From the graded model's standard normal parameters to its weights, and gradients back again.
#include <span>
#include <vector>

#include "lib/core/random.hpp"
#include "lib/pathway/graded_network.hpp"

namespace kinetrace::pathway {

/// A measured node's reading, in units of the width of its range.
struct Readout {
  double low = 0;
  double span = 0;
  double noise_floor = 0;
  double noise_share = 0;

  double reading(double activity) const { return low + span * activity; }
};

/// The quantities in the model's equations, or the derivatives of something with respect to them.
class GradedValues {
 public:
  explicit GradedValues(const GradedNetwork& network);

  /// By time. A term's weights are 0 at all times or at none.
  std::span<float> weights(Index term) { return {&weights_[term * times_], times_}; }
  std::span<const float> weights(Index term) const { return {&weights_[term * times_], times_}; }
  bool is_open(Index term) const { return weights_[term * times_] != 0; }
  std::span<float> efficacies(Index treatment) { return {&efficacies_[treatment * times_], times_}; }
  std::span<const float> efficacies(Index treatment) const {
    return {&efficacies_[treatment * times_], times_};
  }

  /// By node.
  std::vector<double> steepness;
  std::vector<Readout> readouts;

 private:
  std::size_t times_;
  std::vector<float> weights_, efficacies_;
};

class GradedParameters {
 public:
  explicit GradedParameters(const GradedNetwork& network);

  /// Near the prior pathway, with nothing added.
  std::vector<double> starting_point(Random& random) const;
  void to_values(std::span<const double> parameters, GradedValues& values) const;
  /// The chain rule, given the values at these parameters and the slopes with respect to the values.
  void to_gradient(std::span<const double> parameters, const GradedValues& values, const GradedValues& slopes,
                   std::span<double> gradient) const;

 private:
  double opening(std::span<const double> parameters, Index term) const;

  const GradedNetwork& network_;
  Index times_;
  // Where each kind of parameter starts. A term or treatment has one, and then one for each time.
  Index treatments_, nodes_, readouts_, shifts_, spreads_, shared_noise_;
};

}  // namespace kinetrace::pathway
