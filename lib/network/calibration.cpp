#include "lib/network/calibration.hpp"

#include <algorithm>

#include "lib/core/moments.hpp"
#include "lib/core/quantile.hpp"
#include "lib/core/random.hpp"
#include "lib/network/rounds.hpp"

namespace kinetrace {
namespace {

constexpr std::array<double, hill_shapes> hill_quantiles{0.05, 0.25, 0.85};
/// The knee, as a share of the upper quartile.
constexpr double knee_share = 0.05;

double knee_of(std::span<const double> sorted) {
  if (sorted.empty()) return 1;
  const double largest = std::max(-sorted.front(), sorted.back());
  return largest == 0 ? 1 : knee_share * std::max(quantile(sorted, 0.75), 0.02 * largest);
}

/// Whether zero is the species' floor, give or take noise.
bool is_amount(std::span<const double> sorted) {
  return !sorted.empty() && quantile(sorted, 0.02) > -0.1 * quantile(sorted, 0.98);
}

template <class Value>
ByTransform each_transform(const Value& value) {
  return {value(0), value(1), value(2)};
}

ByTransform transformed_each(double knees) {
  return each_transform([&](std::size_t choice) { return transformed(transforms[choice], knees); });
}

// Mean squared changes V(k) over k steps, extrapolated to k = 0 by a parabola, leave twice the reading noise.
double noise_share_of(double second_lag, double third_lag) {
  return std::clamp(3 - 3 * second_lag + third_lag, 0.0, 0.9);
}

}  // namespace

Calibration::Calibration(Arena& arena, Index sample_capacity)
    : chain_storage_(arena.take<Chain>(sample_capacity)),
      values_(arena.take<double>(sample_capacity)),
      changes_(arena.take<Change>(sample_capacity)) {}

void Calibration::start(const History& history, Scaling& result, bool keep_linear) {
  history_ = &history;
  result_ = &result;
  result.pace = {};
  pooled_ = {};
  chains_end_ = history.end();
  starts_end_ = history.begin();
  while (starts_end_ < std::min(history.end(), history.begin() + 512) &&
         history.entry(starts_end_).previous == History::none)
    ++starts_end_;
  done_ = keep_linear ? history.species() : 0;
  chains_ = chain_storage_.first(std::min<std::size_t>(chain_storage_.size(), history.size()));

  // One observation from each stretch of the history: a fixed stride could keep meeting the same series.
  Random random;
  std::size_t intervals = 0;
  for (std::size_t i = 0; i < chains_.size(); ++i) {
    const History::Id from = History::Id{history.size()} * i / chains_.size();
    const History::Id to = History::Id{history.size()} * (i + 1) / chains_.size();
    Chain& chain = chains_[i];
    chain[0] = history.begin() + from + random.below(static_cast<Index>(to - from));
    for (Index lag = 1; lag <= lags; ++lag) {
      chain[lag] = history.holds(chain[lag - 1]) ? history.entry(chain[lag - 1]).previous : History::none;
    }
    if (history.holds(chain[1]))
      values_[intervals++] = history.entry(chain[0]).time - history.entry(chain[1]).time;
  }
  peer_count_ = 0;
  for (std::size_t i = 0; i < chains_.size(); i += (chains_.size() + peers_.size() - 1) / peers_.size()) {
    if (const History::Id peer = peer_of(chains_[i][0]); peer != History::none)
      peers_[peer_count_++] = {chains_[i][0], peer};
  }
  const std::span<double> steps = values_.first(intervals);
  result.pace.known = intervals > 0;
  if (result.pace.known) result.pace.step = select_rank(steps, intervals / 2);
  result.pace.first_step = result.pace.step;
  if (history.size() == 0) return;
  const History::Entry& first = history.entry(history.begin());
  if (history.holds(first.next)) result.pace.first_step = history.entry(first.next).time - first.time;
}

bool Calibration::advance(std::uint64_t cells) {
  const Index species = history_->species();
  const Index passes = 3 * species;
  // A pass costs about as much as reading three cells of each chain.
  for (std::uint64_t read = 0; done_ < passes && read <= cells; read += 3 * chains_.size()) {
    if (done_ < species) {
      judge_transforms(done_);
    } else if (done_ < 2 * species) {
      standardise(done_ - species);
    } else {
      measure_steps(done_ - 2 * species);
    }
    if (++done_ == passes) conclude();
  }
  return done_ == passes;
}

std::span<double> Calibration::gather_sorted(Index species) {
  std::size_t count = 0;
  for (const Chain& chain : chains_) {
    const Cell& cell = history_->cells(chain[0])[species];
    if (cell.trusted()) values_[count++] = cell.reading;
  }
  std::ranges::sort(values_.first(count));
  return values_.first(count);
}

double Calibration::trusted_reading(History::Id id, Index species) const {
  if (!history_->holds(id)) return no_value;
  const Cell& cell = history_->cells(id)[species];
  return cell.trusted() ? cell.reading : no_value;
}

// The likelihood of each transform, Jacobian included, if a level is its predecessor plus Laplace noise.
// Those heavy tails let the many small steps decide, which are noise, and not the few responses.
void Calibration::judge_transforms(Index species) {
  const std::span<const double> sorted = gather_sorted(species);
  if (!is_amount(sorted) || sorted.front() == sorted.back()) return;
  const double knee = knee_of(sorted);
  const std::span<Change> changes = changes_.first(chains_.size());
  std::ranges::transform(chains_, changes.begin(), [&](const Chain& chain) {
    const ByTransform now = transformed_each(trusted_reading(chain[0], species) / knee);
    const ByTransform before = transformed_each(trusted_reading(chain[1], species) / knee);
    return Change{each_transform([&](std::size_t choice) { return std::abs(now[choice] - before[choice]); }),
                  (std::max(now.back(), 0.0) + std::max(before.back(), 0.0)) / 2};
  });
  // The second pass leaves out steps that are gross under every transform.
  ByTransform mean_change = each_transform([](std::size_t) { return HUGE_VAL; });
  double log_amounts = 0;
  double count = 0;
  for (Index pass = 0; pass < 2; ++pass) {
    ByTransform total{};
    log_amounts = count = 0;
    for (const Change& change : changes) {
      if (std::ranges::equal(change.sizes, mean_change,
                             [](double one, double mean) { return !(one <= 6 * mean); }))
        continue;
      total = each_transform([&](std::size_t choice) { return total[choice] + change.sizes[choice]; });
      log_amounts += change.log_amount;
      ++count;
    }
    if (!(total[0] > 0)) return;
    mean_change = each_transform([&](std::size_t choice) { return total[choice] / count; });
  }
  pooled_.log_likelihood = each_transform([&](std::size_t choice) {
    const double log_jacobian = (power_of(transforms[choice]) - 1) * log_amounts;
    // A transform bends linear dynamics, so it must earn its place.
    const double price = transforms[choice] == Transform::identity ? 0 : 0.015;
    return pooled_.log_likelihood[choice] + log_jacobian - count * (std::log(mean_change[choice]) + price);
  });
  const auto best = std::ranges::max_element(pooled_.log_likelihood) - pooled_.log_likelihood.begin();
  result_->pace.transform = transforms[static_cast<std::size_t>(best)];
}

void Calibration::standardise(Index species) {
  const std::span<const double> sorted = gather_sorted(species);
  Scale& scale = result_->scales[species];
  scale = {.known = !sorted.empty(),
           .transform = is_amount(sorted) ? result_->pace.transform : Transform::identity,
           .knee = knee_of(sorted)};
  if (sorted.empty()) return;

  Moments transformed;
  for (const double amount : sorted) transformed.add(scale.transformed(amount));
  scale.centre = transformed.mean();
  if (sorted.back() - sorted.front() > 1e-12 * scale.knee) scale.spread = std::sqrt(transformed.variance());
  scale.typical_unit = scale.amount_per_level(scale.amount(0));

  scale.origin = is_amount(sorted) ? 0 : sorted.front();
  const double least_half = 1e-3 * std::max(sorted.back() - scale.origin, scale.knee);
  for (Index k = 0; k < hill_shapes; ++k) {
    const double half = std::max(quantile(sorted, hill_quantiles[k]) - scale.origin, 0.0) + least_half;
    scale.steepness[k] = scale.knee / half;
  }
  std::array<double, shape_count> sums{};
  std::array<double, shape_count> products{};
  for (const double amount : sorted) {
    const auto shapes = scale.shapes(scale.level(amount));
    for (Index k = 0; k < shape_count; ++k) {
      sums[k] += shapes[k];
      products[k] += shapes[k] * shapes[0];
    }
  }
  for (Index k = 1; k < shape_count; ++k) {
    scale.shape_mean[k] = sums[k] / static_cast<double>(sorted.size());
    scale.shape_slope[k] = products[k] / static_cast<double>(sorted.size());
  }
}

void Calibration::measure_steps(Index species) {
  Scale& scale = result_->scales[species];
  std::array<double, lags + 1> squares{};
  Moments steps;
  std::size_t count = 0;
  for (const Chain& chain : chains_) {
    std::array<double, lags + 1> level{};
    for (Index lag = 0; lag <= lags; ++lag) level[lag] = scale.level(trusted_reading(chain[lag], species));
    if (std::isnan(level[0] + level[1])) continue;
    values_[count] = std::abs(level[0] - level[1]);
    steps.add(values_[count] * values_[count]);
    ++count;
    if (std::isnan(level[2] + level[3])) continue;
    // Each lag is centred on the same stretch of time.
    const auto square = [&](Index a, Index b) { return (level[a] - level[b]) * (level[a] - level[b]); };
    squares[1] += (square(0, 1) + square(1, 2) + square(2, 3)) / 3;
    squares[2] += (square(0, 2) + square(1, 3)) / 2;
    squares[3] += square(0, 3);
  }
  if (follows_treatments(species)) ++pooled_.species_at_rest;
  if (count == 0) return;
  constexpr double least_step = 1e-6;
  constexpr double upper_quartile_of_absolute_normal = 1.15;
  std::ranges::sort(values_.first(count));
  scale.usual_step =
      std::max(quantile(values_.first(count), 0.75) / upper_quartile_of_absolute_normal, least_step);
  scale.step_variance = std::max(steps.mean(), least_step * least_step);
  if (steps.mean() == 0) return;
  pooled_.persistence += 1 - steps.mean() / 2;
  ++pooled_.moving_species;
  if (squares[1] == 0) return;
  scale.noise_share = noise_share_of(squares[2] / squares[1], squares[3] / squares[1]);
  pooled_.second_lag += squares[2] / squares[1];
  pooled_.third_lag += squares[3] / squares[1];
  ++pooled_.lagged_species;
}

History::Id Calibration::peer_of(History::Id id) const {
  const History::Entry& entry = history_->entry(id);
  if (!history_->holds(entry.previous)) return History::none;
  History::Id peer = History::none;
  for_each_in_round(*history_, id, 32, [&](History::Id other) {
    if (other < id && history_->entry(other).stimuli == entry.stimuli) peer = other;
  });
  return peer;
}

// Levels have a variance of 1, so two that have nothing in common differ by 2 in the mean square.
bool Calibration::follows_treatments(Index species) const {
  const Scale& scale = result_->scales[species];
  Moments starts;
  for (History::Id id = history_->begin(); id < starts_end_; ++id) {
    const double level = scale.level(trusted_reading(id, species));
    if (!std::isnan(level)) starts.add(level);
  }
  if (starts.variance() >= 0.25) return false;
  Moments differences;
  for (const auto& [one, other] : std::span(peers_).first(peer_count_)) {
    const double difference =
        scale.level(trusted_reading(one, species)) - scale.level(trusted_reading(other, species));
    if (!std::isnan(difference)) differences.add(difference * difference);
  }
  return differences.mean() < 1;
}

void Calibration::conclude() {
  Pace& pace = result_->pace;
  const History::Id starts = starts_end_ - history_->begin();
  const bool too_early = history_->input_count() > 0 && chains_end_ < history_->begin() + 3 * starts;
  pace.from_rest =
      starts > 1 && (too_early || (peer_count_ > 0 && 4 * pooled_.species_at_rest >= history_->species()));
  if (pooled_.moving_species > 0)
    pace.persistence = std::clamp(pooled_.persistence / pooled_.moving_species, 0.5, 0.95);
  if (pooled_.lagged_species == 0) return;
  const double second_lag = pooled_.second_lag / pooled_.lagged_species;
  pace.noise_share = noise_share_of(second_lag, pooled_.third_lag / pooled_.lagged_species);
  pace.smoothness = std::clamp(second_lag / 2 - 1, 0.0, 0.95);
  for (Scale& scale : result_->scales) scale.noise_share = (scale.noise_share + pace.noise_share) / 2;
}

}  // namespace kinetrace
