#include "lib/pathway/graded_likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "lib/core/moments.hpp"

namespace kinetrace::pathway {
namespace {

/// Degrees of freedom of the noise, so that one bad well does not bend the fit.
constexpr float freedom = 20;

double log_of_product(Lanes four) { return std::log(double{four[0]} * four[1] * four[2] * four[3]); }

/// Cuts the sorted values into equal parts, and gives two values with each part's mean and variance.
std::vector<std::pair<Index, double>> summarised(Index place, std::vector<double>& values) {
  constexpr std::size_t parts = GradedLikelihood::most_replicates / 2;
  std::ranges::sort(values);
  std::array<Moments, parts> moments;
  for (std::size_t rank = 0; rank < values.size(); ++rank)
    moments[rank * parts / values.size()].add(values[rank]);
  std::vector<std::pair<Index, double>> result;
  for (const Moments& part : moments)
    for (const double sign : {-1, 1})
      result.emplace_back(place, part.mean() + sign * std::sqrt(part.variance()));
  return result;
}

/// A node's readout in single precision.
struct ReadoutLanes {
  ReadoutLanes(const Readout& readout, const NodeRange& range)
      : least(Lanes{} + static_cast<float>(range.least / range.width)),
        low_above_least(Lanes{} + static_cast<float>(readout.low - range.least / range.width)),
        span(Lanes{} + static_cast<float>(readout.span)),
        squared_floor(Lanes{} + static_cast<float>(readout.noise_floor * readout.noise_floor)),
        squared_share(Lanes{} + static_cast<float>(readout.noise_share * readout.noise_share)) {}

  Lanes scale(Lanes product) const { return squared_floor + squared_share * product; }

  Lanes least, low_above_least, span, squared_floor, squared_share;
};

}  // namespace

struct GradedLikelihood::Residuals {
  Residuals(const Pack& pack, const Lanes* activities, const ReadoutLanes& readout)
      : activity{GradedBatch::at(activities, pack.places[0]), GradedBatch::at(activities, pack.places[1]),
                 GradedBatch::at(activities, pack.places[2]), GradedBatch::at(activities, pack.places[3])} {
    const Lanes mean_above_least = readout.low_above_least + readout.span * activity;
    const Lanes mean = mean_above_least + readout.least;
    residual = pack.used * (pack.above_least - mean_above_least);
    product_by_mean = mean < 0 ? -pack.size : pack.size;
    product = product_by_mean * mean;
    scale = readout.scale(product);
  }

  Lanes activity;
  /// y - m, |y m|, its slope by m, and s(y, m).
  Lanes residual{}, product{}, product_by_mean{}, scale{};
};

GradedLikelihood::GradedLikelihood(const GradedNetwork& network)
    : training_(network.training), packs_of_node_(training_.problem.nodes) {
  const GradedBatch batch(network, training_.cases);
  std::vector<std::map<Index, std::vector<double>>> replicates(training_.problem.nodes);
  for (const auto [in_case, node, value] : training_.readings)
    replicates[node][batch.place(in_case)].push_back(value);
  for (const Index node : training_.measured) {
    // One replicate of every case at a time, so that neighbours add their slopes to different places.
    std::array<std::vector<std::pair<Index, double>>, most_replicates> rounds;
    for (auto& [place, values] : replicates[node]) {
      if (values.size() > most_replicates) {
        add_packs(node, summarised(place, values), static_cast<float>(values.size()) / most_replicates);
      } else {
        for (std::size_t round = 0; round < values.size(); ++round)
          rounds[round].emplace_back(place, values[round]);
      }
    }
    std::vector<std::pair<Index, double>> single;
    for (const auto& round : rounds) single.insert(single.end(), round.begin(), round.end());
    add_packs(node, single, 1);
  }
}

void GradedLikelihood::add_packs(Index node, std::span<const std::pair<Index, double>> readings,
                                 float count) {
  const NodeRange& range = training_.ranges[node];
  for (std::size_t index = 0; index < readings.size(); ++index) {
    const std::size_t lane = index % lanes;
    if (lane == 0) packs_of_node_[node].push_back({.count = count});
    Pack& pack = packs_of_node_[node].back();
    const auto [place, value] = readings[index];
    pack.above_least[lane] = static_cast<float>((value - range.least) / range.width);
    pack.size[lane] = static_cast<float>(std::abs(value) / range.width);
    pack.used[lane] = 1;
    pack.places[lane] = place;
  }
}

std::size_t GradedLikelihood::size() const {
  std::size_t packs = 0;
  for (const std::vector<Pack>& of_node : packs_of_node_) packs += of_node.size();
  return packs * lanes;
}

double GradedLikelihood::noise_variance(const Readout& readout, double mean) {
  return (std::pow(readout.noise_floor, 2) + std::pow(readout.noise_share * mean, 2)) * freedom /
         (freedom - 2);
}

GradedLikelihood::NodeFit GradedLikelihood::fit_of(Index node, const GradedBatch& batch,
                                                   const GradedValues& values) const {
  const NodeRange& range = training_.ranges[node];
  if (!range.read()) return {};
  const ReadoutLanes readout(values.readouts[node], range);
  const Lanes* activities = batch.activities(node);
  double logarithms = 0;
  double squares = 0;
  for (const Pack& pack : packs_of_node_[node]) {
    const Residuals found(pack, activities, readout);
    const Lanes squared = found.residual * found.residual;
    logarithms += pack.count * log_of_product(1 + squared / (freedom * found.scale));
    squares += pack.count * total(squared);
  }
  return {-(freedom + 1) / 2 * logarithms,
          range.sum_of_squares > 0 ? squares * range.width * range.width / range.sum_of_squares : 0};
}

double GradedLikelihood::log_likelihood(const GradedBatch& batch, const GradedValues& values) const {
  double sum = 0;
  for (const Index node : training_.measured) {
    sum += fit_of(node, batch, values).log_likelihood;
    const ReadoutLanes readout(values.readouts[node], training_.ranges[node]);
    for (const Pack& pack : packs_of_node_[node])
      sum -=
          pack.count * log_of_product(pack.used * readout.scale(pack.size * pack.size) + (1 - pack.used)) / 2;
  }
  return sum;
}

void GradedLikelihood::differentiate(GradedBatch& batch, const GradedValues& values,
                                     GradedValues& slopes) const {
  for (const Index node : training_.measured) {
    const Readout& given = values.readouts[node];
    const ReadoutLanes readout(given, training_.ranges[node]);
    const Lanes* activities = batch.activities(node);
    Lanes* by_activities = batch.activity_slopes(node);
    Lanes by_low{};
    Lanes by_span{};
    Lanes by_floor{};
    Lanes by_share{};
    for (const Pack& pack : packs_of_node_[node]) {
      const Residuals found(pack, activities, readout);
      const Lanes pull = pack.count * (freedom + 1) * found.residual /
                         (freedom * found.scale + found.residual * found.residual);
      const Lanes widen = pull * found.residual / found.scale;
      const Lanes narrow = pack.count * pack.used / readout.scale(pack.size * pack.size);
      const Lanes by_mean = pull + widen * readout.squared_share * found.product_by_mean / 2;
      by_low += by_mean;
      by_span += by_mean * found.activity;
      by_floor += widen - narrow;
      by_share += widen * found.product - narrow * pack.size * pack.size;
      const Lanes by_activity = by_mean * readout.span;
#pragma GCC unroll 4
      for (Index lane = 0; lane < lanes; ++lane)
        GradedBatch::at(by_activities, pack.places[lane]) += by_activity[lane];
    }
    slopes.readouts[node] = {total(by_low), total(by_span), total(by_floor) * given.noise_floor,
                             total(by_share) * given.noise_share};
  }
  batch.differentiate(values, slopes);
}

}  // namespace kinetrace::pathway
