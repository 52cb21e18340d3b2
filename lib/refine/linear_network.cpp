#include "lib/refine/linear_network.hpp"

#include <map>
#include <numeric>

namespace kinetrace {
namespace {

/// The prior sd of what a source adds in one step, as a share of the target's size.
constexpr double step_share = 0.3;
/// The recovery's error counts as this many rows of evidence about a target's noise.
constexpr double noise_rows = 2;
/// With more observations than this, a curved response would otherwise be explained by false edges.
constexpr Index rows_for_curves = 60;
constexpr Index averaging_moves = 300;
/// A still species with a link this probable is active.
constexpr double least_active_link = 0.02;

}  // namespace

LinearNetwork::Scratch::Scratch(Index columns)
    : ridge(columns + 1), regression(RidgeFit::Capacity{columns + 2, ParentSet::capacity + 1, 96}, columns) {}

LinearNetwork::LinearNetwork(const History& history, const Experiment& experiment, const Recovery& recovery,
                             const Options& options, Workers& workers)
    : history_(history),
      experiment_(experiment),
      recovery_(recovery),
      options_(options),
      workers_(workers),
      edges_(experiment) {
  for (Index species = 0; species < experiment.species; ++species) {
    if (!recovery.displacements().stands_out(species)) continue;
    const double noise = recovery.displacements().posterior_variance(species);
    targets_.push_back({species, noise, noise});
    if (history.size() > rows_for_curves) curves_.insert(curves_.end(), 2, {{species, no_index}, {0, 0}});
  }
  for (std::size_t worker = 0; worker < workers.count(); ++worker)
    scratch_.push_back(std::make_unique<Scratch>(constant() + 1 + static_cast<Index>(curves_.size())));
}

// Where the starting levels are unknown, each series has an offset of its own in every column.
void LinearNetwork::take_off_series_means(double* values, std::size_t stride) const {
  if (recovery_.starts_known()) return;
  std::map<Index, Moments> means;
  for (std::size_t row = 0; row < intervals_->size(); ++row)
    means[intervals_->series(row)].add(values[row * stride] / source_weights_[row],
                                       std::pow(source_weights_[row], 2));
  for (std::size_t row = 0; row < intervals_->size(); ++row)
    values[row * stride] -= source_weights_[row] * means[intervals_->series(row)].mean();
}

// The curves are Hermite polynomials, which add nothing to the mean slope of a normally spread source.
double LinearNetwork::value_at(std::size_t row, Index column, std::span<const Moments> spreads) const {
  if (column <= constant()) return column == constant() ? 1 : intervals_->acting(row, column);
  const Index curve = column - constant() - 1;
  const double away = intervals_->acting(row, curves_[curve].sources[0]) - spreads[curve].mean();
  const double variance = spreads[curve].variance();
  return curve % 2 == 0 ? away * away - variance : away * (away * away - 3 * variance);
}

void LinearNetwork::lay_out_rows(double lead) {
  intervals_ = std::make_unique<Intervals>(history_, experiment_.inputs, lead);
  const Intervals& intervals = *intervals_;
  step_ = intervals.median_duration();
  const std::size_t width = constant() + 1 + curves_.size();
  std::vector<Moments> spreads(curves_.size());
  for (std::size_t row = 0; row < intervals.size(); ++row)
    for (std::size_t curve = 0; curve < curves_.size(); ++curve)
      spreads[curve].add(intervals.acting(row, curves_[curve].sources[0]));
  change_weights_.clear();
  source_weights_.clear();
  shared_.clear();
  sizes_.assign(width, 0);
  rows_ = 0;
  double latest = -HUGE_VAL;
  for (std::size_t row = 0; row < intervals.size(); ++row) latest = std::max(latest, intervals.end_time(row));
  for (std::size_t row = 0; row < intervals.size(); ++row) {
    const double half_lives =
        options_.half_life > 0 ? (latest - intervals.end_time(row)) / options_.half_life : 0;
    const double count = std::exp2(-std::min(half_lives, 100.0));
    rows_ += count;
    change_weights_.push_back(std::sqrt(count));
    source_weights_.push_back(std::sqrt(count) * Pace{.step = step_}.reach(intervals.duration(row)));
    for (Index column = 0; column < width; ++column) {
      const double value = value_at(row, column, spreads);
      shared_.push_back(source_weights_.back() * value);
      sizes_[column] += value * value / static_cast<double>(intervals.size());
    }
  }
  for (Index column = 0; column < width; ++column) {
    sizes_[column] = sizes_[column] > 0 ? std::sqrt(sizes_[column]) : 1;
    if (!shared_.empty()) take_off_series_means(&shared_[column], width);
  }
  if (!recovery_.starts_known()) rows_ = std::max(rows_ - experiment_.series, rows_ / 2);
}

void LinearNetwork::fill_odds(const Target& target, std::vector<float>& odds) const {
  odds = odds_;
  edges_->prior().set_listed_odds(target.species, std::span(odds).first(constant()));
}

void LinearNetwork::start_fit(const Target& target, Scratch& scratch) const {
  LinearProducts& products = scratch.products;
  const std::size_t rows = intervals_->size();
  products.shared = {shared_.data(), rows, sizes_.size()};
  products.target = target.species;
  products.uncertainty = {active_, places_, {covariance_.data(), active_.size(), active_.size()}};
  products.noise_squares = noise_rows * target.least_noise;
  products.own.resize(rows);
  products.changes.resize(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    products.own[row] = source_weights_[row] * intervals_->level(row, target.species);
    products.changes[row] = change_weights_[row] * intervals_->change(row, target.species);
  }
  take_off_series_means(products.own.data(), 1);
  take_off_series_means(products.changes.data(), 1);

  const double own_ridge = target.noise / (step_share * step_share);
  for (std::size_t column = 0; column < sizes_.size(); ++column)
    scratch.ridge[column] = own_ridge * std::pow(sizes_[column] / sizes_[target.species], 2);
  scratch.ridge.back() = own_ridge / 4;
  scratch.regression->fit().start(products, scratch.ridge, 1, rows_ + noise_rows);
}

void LinearNetwork::search(Target& target, Scratch& scratch) const {
  RidgeFit& fit = scratch.regression->fit();
  start_fit(target, scratch);
  target.sets = best_parent_sets(fit, scratch.odds, fit.rows() * target.least_noise);
  target.score = target.sets.front().score;
  for (const Index term : target.sets.front().parents.span()) fit.add(term);
  std::array<double, ParentSet::capacity + 1> weights{};
  fit.weights(weights);
  target.own = weights[0];
  target.noise = std::max(fit.residual() / fit.rows(), 1e-3 * target.least_noise);
}

// A chain from each of the best sets, counted by that set's posterior.
void LinearNetwork::average(Target& target, Scratch& scratch) const {
  const std::vector<double> slopes(sizes_.size(), 1.0);
  const Candidates candidates{constant() + 1, 1, slopes, curves_, scratch.odds};
  Random random(options_.seed, target.species);
  std::vector<Moments> weights(constant() + 1);
  double total = 0;
  for (ScoredParents set : target.sets) {
    const double share = std::exp(set.score - target.score);
    if (!(share > 1e-4)) break;
    total += share;
    start_fit(target, scratch);
    const auto found = scratch.regression->search(candidates, set.parents, 0, averaging_moves, random);
    for (std::size_t column = 0; column < found.size(); ++column)
      weights[column].mix(found[column].weight, found[column].variance, share * found[column].probability);
  }
  target.posteriors.clear();
  for (const Moments& weight : weights)
    target.posteriors.push_back({total > 0 ? weight.weight() / total : 0, weight.mean() / step_,
                                 weight.variance() / (step_ * step_)});
}

bool LinearNetwork::fit_all(std::string_view stage) {
  return workers_.run(stage, targets_.size(), [&](std::size_t index, std::size_t worker) {
    fill_odds(targets_[index], scratch_[worker]->odds);
    search(targets_[index], *scratch_[worker]);
    average(targets_[index], *scratch_[worker]);
  });
}

// Moving species, still ones, inputs and the constant each have their own chance of being a parent. It starts
// from a guess that counts as four targets.
void LinearNetwork::learn_odds() {
  const auto kind_of = [&](Index column) {
    if (column >= experiment_.species) return column == constant() ? 3 : 2;
    return recovery_.displacements().stands_out(column) ? 0 : 1;
  };
  constexpr double guessed_targets = 4;
  std::array parents{1.5, 0.15, 0.3, 0.3};
  std::array<double, parents.size()> members{};
  for (double& count : parents) count *= guessed_targets;
  double targets = guessed_targets;
  for (const Target& target : targets_) {
    targets += target.posteriors.empty() ? 0 : 1;
    for (Index column = 0; column < target.posteriors.size(); ++column)
      parents[kind_of(column)] += target.posteriors[column].probability;
  }
  for (Index column = 0; column <= constant(); ++column) ++members[kind_of(column)];
  odds_.clear();
  for (Index column = 0; column <= constant(); ++column) {
    const double chance = std::min(parents[kind_of(column)] / targets / members[kind_of(column)],
                                   column == constant() ? 0.95 : 0.3);
    odds_.push_back(static_cast<float>(chance / (1 - chance)));
  }
}

void LinearNetwork::remove_silent_species() {
  places_.assign(sizes_.size(), no_index);
  for (Index species = 0; species < experiment_.species; ++species) {
    const auto driven = [&](const Target& target) {
      return target.posteriors[species].probability > least_active_link;
    };
    if (recovery_.displacements().stands_out(species) || std::ranges::any_of(targets_, driven)) {
      places_[species] = static_cast<Index>(active_.size());
      active_.push_back(species);
    } else {
      odds_[species] = 0;
    }
  }
  const std::size_t count = active_.size();
  std::vector<double> scratch(count * experiment_.channels);
  covariance_.resize(count * count);
  recovery_.displacements().covariance(active_, {covariance_.data(), count, count},
                                       {scratch.data(), count, experiment_.channels});
  for (double& entry : covariance_) entry *= rows_;
}

bool LinearNetwork::run() {
  // Sources act from the start of an interval in a discrete system, and over all of it in a continuous one.
  const auto total_score = [&] {
    return std::accumulate(targets_.begin(), targets_.end(), 0.0,
                           [](double sum, const Target& target) { return sum + target.score; });
  };
  learn_odds();
  const std::vector<Target> unfitted = targets_;
  lay_out_rows(0.5);
  if (intervals_->size() == 0) targets_.clear();
  if (!fit_all("Linking species")) return false;
  const double midway_score = total_score();
  std::vector<Target> midway = std::exchange(targets_, targets_.empty() ? targets_ : unfitted);
  lay_out_rows(0);
  if (!fit_all("Linking species")) return false;
  if (midway_score > total_score()) {
    targets_ = std::move(midway);
    lay_out_rows(0.5);
  }

  learn_odds();
  remove_silent_species();
  const std::vector<Target> first = targets_;
  if (!fit_all("Refining the active species")) return false;
  for (std::size_t index = 0; index < targets_.size(); ++index) {
    std::vector<Edge> found;
    for (Index source = 0; source < constant(); ++source) {
      const bool silent = source < experiment_.species && places_[source] == no_index;
      const SourcePosterior& posterior = (silent ? first : targets_)[index].posteriors[source];
      found.push_back({source, targets_[index].species, std::min(posterior.probability, 1.0),
                       posterior.weight, std::sqrt(posterior.variance)});
    }
    edges_->blend(targets_[index].species, found, 1);
  }
  return true;
}

double LinearNetwork::mean_posterior_variance() const {
  double sum = 0;
  for (const Target& target : targets_) {
    for (const Index source : active_) {
      const auto& [probability, weight, variance] = target.posteriors[source];
      sum += probability * (variance + (1 - probability) * weight * weight);
    }
  }
  return active_.empty() ? 0 : sum / static_cast<double>(active_.size() * active_.size());
}

double LinearNetwork::decay() const {
  Moments own;
  own.add(-0.3);
  for (const Target& target : targets_) own.add(std::clamp(target.own, -0.9, -0.01));
  return -std::log1p(own.mean());
}

}  // namespace kinetrace
