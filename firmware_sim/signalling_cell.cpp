#include "firmware_sim/signalling_cell.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "firmware_sim/midpoint.hpp"

namespace kinetrace::sim {
namespace {

constexpr double michaelis_constant = 0.5;
/// The active share at which a regulator has half its effect. At rest it is far below, so that a long cascade
/// stays quiet until a ligand comes.
constexpr double half_effect_share = 0.4;
constexpr double half_occupying_dose = 0.3;
constexpr double recycling_per_min = 0.01;
/// What an antibody reads of a protein that is not active, as an active share.
constexpr double background_share = 0.1;
constexpr Index proteins_for_each_feedback = 6;
/// The fastest protein relaxes at about 4 per minute.
constexpr double signalling_step_min = 0.2;
constexpr double settling_min = 400;

double hill_effect(double share) {
  return share * share / (share * share + half_effect_share * half_effect_share);
}

double occupancy(double dose) { return dose > 0 ? dose / (dose + half_occupying_dose) : 0; }

}  // namespace

SignallingCell::SignallingCell(const CellOptions& options) : VirtualCell(options) {
  Random random(options.seed, 0);
  draw_cascades(random);
  choose_measured(random);
  draw_feedback(random);
  rank_drug_targets(random);

  Culture settling = untreated({}, 0, 0);
  settling.unseen.assign(proteins_.size(), 0);
  settling.unseen.resize(proteins_.size() + receptors_.size(), 1);
  integrate(settling, settling_min, 0);
  rest_ = std::move(settling.unseen);
}

bool SignallingCell::regulates(Index source, Index target) const {
  return std::ranges::count(proteins_[target].regulators, source, &Regulator::protein) > 0;
}

// The cascades grow in turn, each mostly at its end and sometimes by a branch.
void SignallingCell::draw_cascades(Random& random) {
  std::vector<std::vector<Index>> cascades(options_.stimuli);
  for (Index index = 0; index < options_.species + options_.unmeasured; ++index) {
    Protein& protein = proteins_.emplace_back(Protein{.rate_per_min = random.uniform(0.1, 0.35),
                                                      .basal_kinase = random.uniform(0.06, 0.11),
                                                      .abundance = 6 * std::exp(random.uniform(-0.5, 0.5))});
    std::vector<Index>& cascade = cascades[index % options_.stimuli];
    if (cascade.empty()) {
      protein.rate_per_min *= 2;
      receptors_.push_back({random.uniform(2, 3), random.uniform(0.04, 0.1)});
    } else {
      const auto length = static_cast<Index>(cascade.size());
      const Index kinase = random.chance(0.6) ? cascade.back() : cascade[random.below(length)];
      protein.regulators.push_back({kinase, random.uniform(1.6, 2.4)});
      const Index other = random.below(index);
      if (other != kinase && random.chance(options_.parents - 1)) {
        // Two kinases share the work, or their resting activity would add up along the cascade.
        const bool activates = random.chance(0.7);
        if (activates) protein.regulators.front().strength *= 0.6;
        protein.regulators.push_back({other, activates ? random.uniform(0.9, 1.3) : -random.uniform(1, 2)});
      }
    }
    cascade.push_back(index);
  }
}

// Unmeasured proteins are those that pass a signal on, as far as there are such.
void SignallingCell::choose_measured(Random& random) {
  std::vector<bool> passes_on(proteins_.size());
  for (const Protein& protein : proteins_)
    for (const Regulator& regulator : protein.regulators) passes_on[regulator.protein] = true;
  std::vector<Index> candidates(proteins_.size() - receptors_.size());
  std::iota(candidates.begin(), candidates.end(), options_.stimuli);
  random.shuffle(std::span(candidates));
  std::stable_partition(candidates.begin(), candidates.end(), [&](Index index) { return passes_on[index]; });
  std::vector<bool> unmeasured(proteins_.size());
  for (const Index index : std::span(candidates).first(options_.unmeasured)) unmeasured[index] = true;
  for (Index index = 0; index < proteins_.size(); ++index) {
    if (unmeasured[index]) continue;
    proteins_[index].species = static_cast<Index>(protein_of_.size());
    protein_of_.push_back(index);
  }
}

// A protein turns off one that stands two or three places above it.
void SignallingCell::draw_feedback(Random& random) {
  std::vector<Index> sources = protein_of_;
  random.shuffle(std::span(sources));
  auto left = static_cast<Index>(proteins_.size() / proteins_for_each_feedback);
  for (const Index source : sources) {
    Index target = source;
    Index places = 0;
    for (const Index wanted = 2 + random.below(2); places < wanted && target >= receptors_.size(); ++places)
      target = proteins_[target].regulators.front().protein;
    if (left == 0 || places < 2 || regulates(source, target)) continue;
    proteins_[target].regulators.push_back({source, -random.uniform(0.8, 1.6)});
    --left;
  }
}

void SignallingCell::rank_drug_targets(Random& random) {
  std::vector<bool> is_kinase(proteins_.size());
  for (const Protein& protein : proteins_)
    for (const Regulator& regulator : protein.regulators)
      if (regulator.strength > 0) is_kinase[regulator.protein] = true;
  drug_targets_.resize(options_.species);
  std::iota(drug_targets_.begin(), drug_targets_.end(), 0);
  random.shuffle(std::span(drug_targets_));
  std::ranges::stable_sort(drug_targets_, {}, [&](Index species) {
    return !is_kinase[protein_of_[species]] ? 2 : species < receptors_.size() ? 1 : 0;
  });
}

double SignallingCell::level_of(Index species, const State& state) const {
  return proteins_[protein_of_[species]].abundance * (state[protein_of_[species]] + background_share);
}

double SignallingCell::protein_rate(Index protein, const State& state, const Culture& culture) const {
  double kinase = proteins_[protein].basal_kinase;
  double phosphatase = 1;
  if (protein < receptors_.size())
    kinase +=
        receptors_[protein].strength * occupancy(culture.doses[protein]) * state[proteins_.size() + protein];
  for (const auto& [regulator, strength] : proteins_[protein].regulators) {
    const Index species = proteins_[regulator].species;
    const double passed = species == no_index ? 1 : 1 - culture.blocked[species];
    (strength > 0 ? kinase : phosphatase) += std::abs(strength) * hill_effect(passed * state[regulator]);
  }
  const auto saturating = [](double substrate) { return substrate / (michaelis_constant + substrate); };
  return proteins_[protein].rate_per_min *
         (kinase * saturating(1 - state[protein]) - phosphatase * saturating(state[protein]));
}

// The slopes are measured on the rate equations themselves, by small differences.
std::vector<Edge> SignallingCell::edges(double /*time*/) const {
  constexpr double nudge = 1e-6;
  Culture probe = culture(0);
  const auto slope = [&](Index protein, double& cause) {
    const double before = protein_rate(protein, probe.unseen, probe);
    const double kept = std::exchange(cause, cause + nudge);
    const double after = protein_rate(protein, probe.unseen, probe);
    cause = kept;
    return (after - before) / nudge;
  };
  // For each protein, the slope of its rate against the level of each species that reaches it.
  std::vector<std::map<Index, double>> slopes(proteins_.size());
  std::vector<Edge> found;
  for (Index target = 0; target < proteins_.size(); ++target) {
    for (const Regulator& regulator : proteins_[target].regulators) {
      const Protein& source = proteins_[regulator.protein];
      const double direct = slope(target, probe.unseen[regulator.protein]);
      if (source.species != no_index) {
        slopes[target][source.species] += direct / source.abundance;
        continue;
      }
      const double relaxation = -slope(regulator.protein, probe.unseen[regulator.protein]);
      for (const auto& [species, above] : slopes[regulator.protein])
        slopes[target][species] += direct * above / relaxation;
    }
    if (target < receptors_.size())
      slopes[target][options_.species + target] = slope(target, probe.doses[target]);
    const Protein& protein = proteins_[target];
    for (const auto& [source, weight] : slopes[target]) {
      if (protein.species != no_index && source != protein.species)
        found.push_back({source, protein.species, 1, protein.abundance * weight, 0});
    }
  }
  return found;
}

Culture SignallingCell::culture(std::uint64_t stream, double time) const {
  Culture fresh = untreated({}, stream, time);
  fresh.unseen = rest_;
  for (Index species = 0; species < options_.species; ++species)
    fresh.levels.push_back(resting_level(species));
  return fresh;
}

void SignallingCell::kick(Culture& culture, Index species, double share) const {
  const Index protein = protein_of_[species];
  double& active = culture.unseen[protein];
  active = std::clamp(active + share * (rest_[protein] + background_share), 0.0, 1.0);
  culture.levels[species] = level_of(species, culture.unseen);
}

void SignallingCell::advance(Culture& culture, double to_time) const {
  integrate(culture, to_time, options_.process_noise);
  for (Index species = 0; species < options_.species; ++species)
    culture.levels[species] = level_of(species, culture.unseen);
}

void SignallingCell::integrate(Culture& culture, double to_time, double noise) const {
  const auto rates = [&](const State& state, std::span<double> result) {
    for (Index protein = 0; protein < proteins_.size(); ++protein)
      result[protein] = protein_rate(protein, state, culture);
    for (Index receptor = 0; receptor < receptors_.size(); ++receptor) {
      const double surface = state[proteins_.size() + receptor];
      result[proteins_.size() + receptor] =
          recycling_per_min * (1 - surface) -
          receptors_[receptor].uptake_per_min * occupancy(culture.doses[receptor]) * surface;
    }
  };
  const auto add_noise = [&](double step) {
    for (Index protein = 0; protein < proteins_.size(); ++protein) {
      double& active = culture.unseen[protein];
      const double sd = noise * active * std::sqrt(2 * proteins_[protein].rate_per_min * step);
      active = std::clamp(sd > 0 ? active + sd * culture.random.normal() : active, 0.0, 1.0);
    }
  };
  follow_by_midpoints(culture.unseen, culture.time, to_time, signalling_step_min, rates, add_noise);
}

}  // namespace kinetrace::sim
