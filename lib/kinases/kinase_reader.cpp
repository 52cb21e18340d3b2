#include "lib/kinases/kinase_reader.hpp"

#include "lib/core/moments.hpp"
#include "lib/core/tuned.hpp"
#include "lib/effects/log_readings.hpp"
#include "lib/engine/intake.hpp"
#include "lib/kinases/kinase_fit.hpp"

namespace kinetrace {
namespace {

ReadingKind kind_of_moment(std::span<const Observation> moment, double log2_per_unit) {
  OnHeap<History> history(static_cast<Index>(moment.front().values.size()),
                          static_cast<Index>(moment.front().inputs.size()),
                          static_cast<Index>(moment.size()));
  for (const Observation& observation : moment) {
    const History::Id id = history->append({observation.series, observation.time});
    std::ranges::copy(observation.inputs, history->inputs(id).begin());
    write_readings(observation, history->cells(id));
  }
  return {Conditions(*history), *history, log2_per_unit};
}

}  // namespace

KinaseReader::KinaseReader(const Experiment& kinases, std::span<const MeasurementWeight> substrates,
                           Index sites, double log2_per_unit)
    : fit_(std::make_unique<KinaseFit>(substrates, sites, kinases.species)),
      kinases_(kinases.species),
      sites_(sites),
      log2_per_unit_(log2_per_unit) {
  for (const Input& input : kinases.inputs) inputs_.push_back(input.kind);
}

KinaseReader::~KinaseReader() = default;

double KinaseReader::logarithm(const Observation& observation, Index site) const {
  const double value = observation.values[site];
  if (!observation.flags.empty() && observation.flags[site] != Flag::ok) return no_value;
  return log2_per_unit_ > 0 ? log2_per_unit_ * value : value > 0 ? std::log2(value) : no_value;
}

// The reference is the mean of the samples that have had the fewest treatments. At time 0 a stimulus is none.
void KinaseReader::choose_reference(std::span<const Observation> moment) {
  const ReadingKind kind = kind_of_moment(moment, log2_per_unit_);
  log2_per_unit_ = kind.are_amounts ? 0 : kind.factor;
  reference_.assign(sites_, 0);
  if (kind.are_ratios) return;
  const auto treatments = [&](const Observation& observation) {
    Index count = 0;
    for (Index input = 0; input < inputs_.size(); ++input) {
      const bool has_acted = observation.time > 0 || inputs_[input] == Input::Kind::inhibitor;
      count += observation.inputs[input] != 0 && has_acted ? 1 : 0;
    }
    return std::pair(observation.time, count);
  };
  const auto fewest = treatments(std::ranges::min(moment, {}, treatments));
  std::vector<Moments> means(sites_);
  for (const Observation& observation : moment) {
    for (Index site = 0; site < sites_ && treatments(observation) == fewest; ++site) {
      if (const double level = logarithm(observation, site); !std::isnan(level)) means[site].add(level);
    }
  }
  std::ranges::transform(means, reference_.begin(),
                         [](const Moments& site) { return site.weight() > 0 ? site.mean() : no_value; });
}

std::span<const Observation> KinaseReader::read(std::span<const Observation> moment) {
  if (reference_.empty() && !moment.empty()) choose_reference(moment);
  observations_.clear();
  values_.assign(moment.size() * kinases_, no_value);
  std::vector<double> changes(sites_);
  for (const Observation& sites : moment) {
    for (Index site = 0; site < sites_; ++site) changes[site] = logarithm(sites, site) - reference_[site];
    const KinaseFit::Activities found = fit_->fit(changes);
    const std::span<double> values = std::span(values_).subspan(observations_.size() * kinases_, kinases_);
    for (Index kinase = 0; kinase < kinases_; ++kinase) {
      if (found.substrates[kinase] < least_substrates) continue;
      values[kinase] = std::exp2(found.readings[kinase]);
      activities_.push_back({sites.series, kinase, sites.time, found.means[kinase], found.sds[kinase],
                             found.substrates[kinase]});
    }
    observations_.push_back(
        {sites.series, sites.time, values, sites.inputs, {}, {}, sites.inputs_since_last});
  }
  return observations_;
}

std::vector<std::pair<Index, Index>> entangled_kinases(std::span<const MeasurementWeight> substrates,
                                                       Index sites, Index kinases) {
  const KinaseFit fit(substrates, sites, kinases);
  std::vector<std::pair<Index, Index>> pairs;
  for (Index a = 0; a < kinases; ++a) {
    for (Index b = a + 1; b < kinases; ++b) {
      if (fit.overlap(a, b) > tuned::entangling_overlap) pairs.emplace_back(a, b);
    }
  }
  return pairs;
}

}  // namespace kinetrace
