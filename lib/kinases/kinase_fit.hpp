#pragma once
// For lib's own source files: it includes Eigen.
#include <Eigen/Core>
#include <vector>

#include "lib/core/experiment.hpp"

namespace kinetrace {

/// The activities of kinases from the changes of their sites in one sample:
///
///   change of a site = mean activity of its kinases + error.
///
/// All kinases are fitted together, so a shared site is accounted for once. Errors and activities both have
/// Student's t distribution: a single wild site moves no kinase, and a kinase whose sites agree is hardly
/// shrunk. Kinases are taken to move alike as far as they share sites, as the members of a family do.
class KinaseFit {
 public:
  /// Each weight joins a site, its `channel`, to a kinase. No pair stands twice, and every kinase has a site.
  KinaseFit(std::span<const MeasurementWeight> substrates, Index sites, Index kinases);

  struct Activities {
    Eigen::VectorXd means, sds;
    /// The means, shrunk less. Whatever models a time course takes the noise from how quiet readings scatter.
    Eigen::VectorXd readings;
    /// How many of each kinase's sites were read.
    std::vector<Index> substrates;
  };
  /// `changes` has every site, also those of no kinase, which show the noise; no_value where not read.
  Activities fit(std::span<const double> changes) const;

  /// The sites that two kinases share, over the geometric mean of their numbers.
  double overlap(Index a, Index b) const { return overlaps_(a, b); }

 private:
  Eigen::ArrayXd first_guess(std::span<const Index> read, const Eigen::ArrayXd& values) const;

  std::vector<std::vector<Index>> kinases_of_;
  Eigen::MatrixXd overlaps_, prior_precision_;
  Eigen::ArrayXd usual_variances_;
};

}  // namespace kinetrace
