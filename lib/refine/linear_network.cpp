#include "lib/refine/linear_network.hpp"

#include <map>

#include "lib/core/decay.hpp"
#include "lib/network/dictionary.hpp"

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
/// Each bends the paths for the next, and leaves a small share of the error of straight ones.
constexpr int continuous_fits = 4;
/// A less probable link bends no path.
constexpr double least_bending_link = 0.05;

/// The variance of a change over so many median steps, relative to that over one. Half is taken to come from
/// random pushes, which add up, and half from the readings at the two ends, which also stand in the rate.
double change_variance(double steps) {
  const auto of_readings = [](double length) { return 1 + std::pow(step_share * length / 2, 2); };
  return (steps + of_readings(steps) / of_readings(1)) / 2;
}

}  // namespace

LinearNetwork::Scratch::Scratch(Index columns)
    : ridge(columns + 1), regression(RidgeFit::Capacity{columns + 2, ParentSet::capacity + 1, 96}, columns) {}

LinearNetwork::LinearNetwork(const History& history, const Experiment& experiment, const Recovery& recovery,
                             const Options& options, double effort, Workers& workers)
    : history_(history),
      experiment_(experiment),
      recovery_(recovery),
      options_(options),
      workers_(workers),
      averaging_moves_(static_cast<Index>(std::max(effort * averaging_moves, 30.0))),
      edges_(experiment),
      target_places_(experiment.species, no_index) {
  for (Index species = 0; species < experiment.species; ++species) {
    if (!recovery.displacements().stands_out(species)) continue;
    const double noise = recovery.displacements().posterior_variance(species);
    target_places_[species] = static_cast<Index>(targets_.size());
    targets_.push_back({species, noise, noise});
    if (history.size() > rows_for_curves) curves_.insert(curves_.end(), 2, {.source = species, .slope = 0});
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

double LinearNetwork::bend(std::size_t row, Index species) const {
  if (bends_.empty() || species >= experiment_.species || target_places_[species] == no_index) return 0;
  return bends_[row * targets_.size() + target_places_[species]];
}

double LinearNetwork::source_level(std::size_t row, Index source) const {
  const double above = bend(row, source);
  if (above == 0) return intervals_->acting(row, source);
  const Dictionary dictionary{.species = experiment_.species, .inputs = experiment_.inputs};
  return intervals_->acting(row, source) +
         above * (1 - dictionary.blocked(source, doses_in(*intervals_, row)));
}

// The curves are Hermite polynomials, which add nothing to the mean slope of a normally spread source.
double LinearNetwork::value_at(std::size_t row, Index column, std::span<const Moments> spreads) const {
  if (column <= constant()) return column == constant() ? 1 : source_level(row, column);
  const Index curve = column - constant() - 1;
  const double away = source_level(row, curves_[curve].source) - spreads[curve].mean();
  const double variance = spreads[curve].variance();
  return curve % 2 == 0 ? away * away - variance : away * (away * away - 3 * variance);
}

void LinearNetwork::lay_out_rows(System system) {
  intervals_ =
      std::make_unique<Intervals>(history_, experiment_.inputs, system == System::continuous ? 0.5 : 0);
  const Intervals& intervals = *intervals_;
  step_ = intervals.median_duration();
  const std::size_t width = constant() + 1 + curves_.size();
  std::vector<Moments> spreads(curves_.size());
  for (std::size_t row = 0; row < intervals.size(); ++row)
    for (std::size_t curve = 0; curve < curves_.size(); ++curve)
      spreads[curve].add(source_level(row, curves_[curve].source));
  row_counts_.clear();
  change_weights_.clear();
  source_weights_.clear();
  shared_.clear();
  sizes_.assign(width, 0);
  rows_ = source_rows_ = 0;
  double latest = -HUGE_VAL;
  for (std::size_t row = 0; row < intervals.size(); ++row) latest = std::max(latest, intervals.end_time(row));
  for (std::size_t row = 0; row < intervals.size(); ++row) {
    const double count = remembered_share(latest - intervals.end_time(row), options_.half_life);
    rows_ += row_counts_.emplace_back(count);
    const double steps = intervals.duration(row) / step_;
    // What acts from the start of an interval has partly decayed by its end.
    const double reach = system == System::continuous ? steps : Pace{.known = true}.reach(steps);
    change_weights_.push_back(std::sqrt(count / change_variance(steps)));
    source_weights_.push_back(change_weights_.back() * reach);
    source_rows_ += std::pow(source_weights_.back(), 2);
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
  if (recovery_.starts_known() || rows_ == 0) return;
  const double kept = std::max(1 - experiment_.series / rows_, 0.5);
  rows_ *= kept;
  source_rows_ *= kept;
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
    products.own[row] =
        source_weights_[row] * (intervals_->level(row, target.species) + bend(row, target.species));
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
    const auto found = scratch.regression->search(candidates, set.parents, 0, averaging_moves_, random);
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
  for (double& entry : covariance_) entry *= source_rows_;
}

std::vector<LinearRate> LinearNetwork::fitted_rates() const {
  std::vector<LinearRate> rates;
  for (const Target& target : targets_) {
    LinearRate& rate = rates.emplace_back(LinearRate{target.species, target.own / step_});
    for (Index place = 0; place < targets_.size(); ++place) {
      const SourcePosterior& link = target.posteriors[targets_[place].species];
      if (link.probability > least_bending_link)
        rate.links.push_back({place, link.probability * link.weight});
    }
  }
  return rates;
}

void LinearNetwork::bend_paths() {
  bends_ = path_bends(*intervals_, experiment_.inputs, fitted_rates());
  lay_out_rows(System::continuous);
}

// In a continuous system the end of an interval also stands in its mean. A target's residual then moves by
// z / (exp(z) - 1) times its reading, with z = own x duration, and the density of the readings has that
// factor.
double LinearNetwork::log_evidence(System system) const {
  double sum = 0;
  for (const Target& target : targets_) {
    sum += target.score;
    for (std::size_t row = 0; system == System::continuous && row < intervals_->size(); ++row) {
      const double z = std::clamp(target.own * intervals_->duration(row) / step_, -50.0, 50.0);
      sum -= row_counts_[row] * std::log(Decay(-z).mean);
    }
  }
  return sum;
}

// Leaves the rows and the targets of the better system. False if cancelled.
bool LinearNetwork::fit_better_system() {
  lay_out_rows(System::discrete);
  if (intervals_->size() == 0) targets_.clear();
  const std::vector<Target> unfitted = targets_;
  if (!fit_all("Linking species")) return false;
  const double discrete_evidence = log_evidence(System::discrete);
  std::vector<Target> discrete = std::exchange(targets_, unfitted);

  lay_out_rows(System::continuous);
  for (int fit = 1; fit <= continuous_fits; ++fit) {
    if (!fit_all("Following the levels between readings")) return false;
    // Straight paths would lose unfairly, so the two are compared after the first bend.
    if (fit == 2 && !(log_evidence(System::continuous) > discrete_evidence)) {
      targets_ = std::move(discrete);
      bends_.clear();
      lay_out_rows(System::discrete);
      break;
    }
    bend_paths();
  }
  return true;
}

bool LinearNetwork::run() {
  learn_odds();
  if (!fit_better_system()) return false;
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
