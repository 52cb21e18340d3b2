#include "firmware_sim/cell.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "firmware_sim/midpoint.hpp"

namespace kinetrace::sim {
namespace {

constexpr double longest_step_min = 0.5;
constexpr double hidden_strength = 1;

std::vector<Index> shuffled_species(Index count, Random& random) {
  std::vector<Index> order(count);
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(std::span(order));
  return order;
}

}  // namespace

Cell::Cell(const CellOptions& options) : VirtualCell(options) {
  Random random(options.seed, 0);
  for (Index species = 0; species < options.species; ++species) {
    resting_.push_back(std::exp(random.uniform(-0.5, 0.5)));
    decay_.push_back(random.uniform(0.04, 0.1));
  }
  draw_species_links(random);
  stabilise();
  draw_stimulus_links(random);

  rewired_links_ = links_;
  Link& moved = rewired_links_.front();
  for (const Index source : shuffled_species(options.species, random))
    if (source != moved.target && !linked(source, moved.target)) moved.source = source;

  hidden_targets_ = shuffled_species(options.species, random);
  hidden_targets_.resize(std::min(options.hidden_targets, options.species));
  std::ranges::sort(hidden_targets_);
}

bool Cell::linked(Index source, Index target) const {
  return std::ranges::any_of(links_, [&](const Link& l) { return l.source == source && l.target == target; });
}

void Cell::draw_species_links(Random& random) {
  const Index species = options_.species;
  const double wanted = species * std::min(std::max(options_.parents, 1.0), species - 1.0);
  while (static_cast<double>(links_.size()) < wanted) {
    const auto drawn = static_cast<Index>(links_.size());
    const Index target = drawn < species ? drawn : random.below(species);
    // Copying the source of an earlier link makes hubs.
    const Index source =
        drawn > 0 && random.chance(0.3) ? links_[random.below(drawn)].source : random.below(species);
    if (source == target || linked(source, target)) continue;
    const double sign = random.chance(0.7) ? 1 : -1;
    links_.push_back({source, target, sign * random.uniform(0.5, 1), random.chance(0.5) ? 2 : 3});
  }
}

void Cell::draw_stimulus_links(Random& random) {
  const std::vector<Index> receptors = shuffled_species(options_.species, random);
  std::size_t next = 0;
  for (Index stimulus = 0; stimulus < options_.stimuli; ++stimulus)
    for (Index left = 1 + random.below(2); left > 0; --left)
      links_.push_back(
          {options_.species + stimulus, receptors[next++ % receptors.size()], random.uniform(0.8, 1.5)});
}

// For any positive v, max_i (|S| v)_i / v_i bounds the spectral radius of |S| (Collatz-Wielandt), and so
// that of S with any columns scaled down. Power iteration makes the bound tight.
void Cell::stabilise() {
  std::vector<double> vector(options_.species, 1.0);
  double radius = 0;
  for (int round = 0; round < 100; ++round) {
    std::vector<double> next = vector;
    for (const Link& link : links_) next[link.target] += std::abs(link.strength) * vector[link.source];
    radius = 0;
    for (Index i = 0; i < options_.species; ++i) radius = std::max(radius, next[i] / vector[i] - 1);
    for (Index i = 0; i < options_.species; ++i) vector[i] = next[i] / (1 + radius);
  }
  for (Link& link : links_) link.strength *= std::min(1.0, 0.85 / radius);
}

const std::vector<Cell::Link>& Cell::links_at(double time) const {
  return time < options_.rewire_time ? links_ : rewired_links_;
}

std::vector<Edge> Cell::edges(double time) const {
  std::vector<Edge> result;
  for (const Link& link : links_at(time)) {
    const double source_unit = link.source < options_.species ? resting_[link.source] : 1;
    const double weight = decay_[link.target] * link.strength * resting_[link.target] / source_unit;
    result.push_back({link.source, link.target, 1, weight, 0});
  }
  return result;
}

Culture Cell::culture(std::uint64_t stream, double time) const { return untreated(resting_, stream, time); }

void Cell::kick(Culture& culture, Index species, double share) const {
  double& level = culture.levels[species];
  level = std::max(0.0, level + share * resting_[species]);
}

double Cell::drive(const Link& link, const Culture& culture, std::span<const double> levels) const {
  const bool linear = options_.kinetics == Kinetics::linear;
  if (link.source >= options_.species) {
    const double dose = culture.doses[link.source - options_.species];
    return link.strength * (linear ? dose : 2 * dose / (1 + std::abs(dose)));
  }
  const double r = (1 - culture.blocked[link.source]) * levels[link.source] / resting_[link.source];
  if (linear) return link.strength * (r - 1);
  const double power = r <= 0 ? 0 : r * r * (link.hill_exponent == 3 ? r : 1);
  return link.strength * (power / (1 + power) - 0.5) * 4 / link.hill_exponent;
}

void Cell::rates(const Culture& culture, std::span<const double> levels, std::span<double> result) const {
  std::ranges::fill(result, 1.0);
  for (const Link& link : links_at(culture.time)) result[link.target] += drive(link, culture, levels);
  if (culture.time >= options_.hidden_from && culture.time < options_.hidden_to)
    for (const Index target : hidden_targets_) result[target] += hidden_strength;
  for (Index i = 0; i < options_.species; ++i) {
    const double production = options_.kinetics == Kinetics::hill ? std::max(0.0, result[i]) : result[i];
    result[i] = decay_[i] * (production * resting_[i] - levels[i]);
  }
}

void Cell::advance(Culture& culture, double to_time) const {
  const auto rates_at = [&](std::span<const double> levels, std::span<double> result) {
    rates(culture, levels, result);
  };
  const auto add_noise = [&](double step) {
    for (Index i = 0; i < options_.species; ++i) {
      const double sd = options_.process_noise * resting_[i] * std::sqrt(2 * decay_[i] * step);
      culture.levels[i] += sd * culture.random.normal();
      if (options_.kinetics == Kinetics::hill) culture.levels[i] = std::abs(culture.levels[i]);
    }
  };
  follow_by_midpoints(culture.levels, culture.time, to_time, longest_step_min, rates_at, add_noise);
}

}  // namespace kinetrace::sim
