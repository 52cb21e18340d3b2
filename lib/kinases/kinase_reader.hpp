#pragma once
#include <memory>
#include <vector>

#include "lib/core/experiment.hpp"
#include "lib/effects/responses.hpp"

namespace kinetrace {

class KinaseFit;

/// A kinase with fewer sites in a sample is not estimated there.
inline constexpr Index least_substrates = 3;

/// Turns one group's observations of sites into observations of their kinases, as 2 to the power of the
/// activity. Sites are set against the first time, unless they are ratios already. So what it gives depends
/// on earlier observations alone.
class KinaseReader {
 public:
  /// `kinases` describes the result. `substrates` is as KinaseFit takes it, `log2_per_unit` as in Options.
  KinaseReader(const Experiment& kinases, std::span<const MeasurementWeight> substrates, Index sites,
               double log2_per_unit);
  ~KinaseReader();

  /// Takes the observations of one moment. What it returns lasts until the next call.
  std::span<const Observation> read(std::span<const Observation> moment);
  const std::vector<KinaseActivity>& activities() const { return activities_; }

 private:
  void choose_reference(std::span<const Observation> moment);
  double logarithm(const Observation& observation, Index site) const;

  std::unique_ptr<const KinaseFit> fit_;
  std::vector<Input::Kind> inputs_;
  Index kinases_;
  Index sites_;
  /// 0 for amounts.
  double log2_per_unit_;
  /// The log2 of each site that counts as no change; empty before the first moment.
  std::vector<double> reference_;
  std::vector<double> values_;
  std::vector<Observation> observations_;
  std::vector<KinaseActivity> activities_;
};

/// The pairs of kinases, the lower first, that share so many sites that they move together whatever the
/// cells do.
std::vector<std::pair<Index, Index>> entangled_kinases(std::span<const MeasurementWeight> substrates,
                                                       Index sites, Index kinases);

}  // namespace kinetrace
