#include "lib/core/regression.hpp"

#include <algorithm>

#include "lib/kernels/rows.hpp"
#include "lib/kernels/term_chances.hpp"

namespace kinetrace {
namespace {

constexpr Index empty_slot = ParentSet::capacity;
constexpr Index floats_in_line = Arena::alignment / sizeof(float);

/// The term at which the chances add up to `point` or, if rounding leaves them short, the last with a chance.
Index draw_term(std::span<const float> chances, float point) {
  // Whole blocks are summed without waiting for each other.
  constexpr Index block = 8;
  Index term = 0;
  for (; term + block < chances.size(); term += block) {
    const float* c = &chances[term];
    const float sum = ((c[0] + c[1]) + (c[2] + c[3])) + ((c[4] + c[5]) + (c[6] + c[7]));
    if (sum > point) break;
    point -= sum;
  }
  for (; term < chances.size(); ++term) {
    point -= chances[term];
    if (point < 0) return term;
  }
  while (term > 0 && chances[term - 1] == 0) --term;
  return term == 0 ? no_index : term - 1;
}

}  // namespace

Regression::Regression(Arena& arena, const RidgeFit::Capacity& capacity, Index sources)
    : fit_(arena, capacity),
      stride_((capacity.columns / floats_in_line + 1) * floats_in_line),
      chances_(arena.take<float>(conditionals_.size() * stride_)),
      first_odds_(arena.take<float>(stride_)),
      term_mass_(arena.take<float>(stride_)),
      scratch_(arena.take<float>(stride_)),
      freed_(arena.take<double>(capacity.columns)),
      weights_(arena.take<double>(capacity.terms)),
      contrast_(arena.take<double>(capacity.terms)),
      present_(arena.take<bool>(sources)),
      tallies_(arena.take<Tally>(sources)),
      posteriors_(arena.take<SourcePosterior>(sources)) {}

std::span<const SourcePosterior> Regression::search(const Candidates& candidates, ParentSet& start,
                                                    Index burn_in, Index moves, Random& random) {
  candidates_ = candidates;
  sweeps_ = 0;
  conditionals_.fill({});
  std::fill_n(term_mass_.begin(), candidates.terms(), 0.0F);
  std::fill_n(tallies_.begin(), candidates.source_odds.size(), Tally{});
  const float share = 1.0F / static_cast<float>(candidates.shapes);
  for (Index shape = 0; shape < candidates.shapes; ++shape) {
    float* odds = first_odds_.data() + shape * candidates.regular_sources;
    for (Index source = 0; source < candidates.regular_sources; ++source) {
      odds[source] = share * candidates.source_odds[source];
    }
  }
  for (const Index term : start.span()) add_parent(term);
  for (Index done = 0; done < burn_in + moves; ++done) move(done >= burn_in, random);
  tally_conditionals();
  conclude(moves);
  start.size = static_cast<Index>(parents().size());
  std::ranges::copy(parents(), start.terms.begin());
  return posteriors_.first(candidates.source_odds.size());
}

std::span<float> Regression::chances_of(Index slot) const {
  return chances_.subspan(std::size_t{slot} * stride_, candidates_.terms());
}

void Regression::add_parent(Index term) {
  parent_terms_[parents().size()] = candidates_.describe(term);
  fit_.add(term);
}

void Regression::remove_parent(Index slot) {
  std::shift_left(parent_terms_.begin() + slot, parent_terms_.begin() + std::ssize(parents()), 1);
  fit_.remove(fit_.fixed() + slot);
}

void Regression::mark_sources(Index without_slot, bool present) {
  for (Index slot = 0; slot < parents().size(); ++slot) {
    if (slot != without_slot) present_[parent_terms_[slot].source] = present;
  }
}

float Regression::odds_of(const ExtraTerm& term) const {
  if (present_[term.source]) return term.odds * candidates_.further_odds;
  const bool is_regular = term.source < candidates_.regular_sources;
  return term.odds * (is_regular ? first_odds_[term.source] : candidates_.source_odds[term.source]);
}

void Regression::set_regular_terms(Index source, float value, std::span<float> chances) const {
  if (source >= candidates_.regular_sources) return;
  for (Index term = source; term < candidates_.regular_terms(); term += candidates_.regular_sources)
    chances[term] = value;
}

void Regression::compute_conditional(Index slot) {
  const std::span<float> chances = chances_of(slot);
  const Index regular = candidates_.regular_terms();
  std::copy_n(first_odds_.begin(), regular, chances.begin());
  mark_sources(slot, true);
  for (Index term = regular; term < chances.size(); ++term)
    chances[term] = odds_of(candidates_.extras[term - regular]);
  for (const ExtraTerm& parent : parent_terms()) {
    if (present_[parent.source]) set_regular_terms(parent.source, candidates_.further_odds, chances);
  }
  mark_sources(slot, false);
  Index others = 0;
  for (Index other = 0; other < parents().size(); ++other) {
    if (other == slot) continue;
    chances[parents()[other]] = 0;
    ++others;
  }

  const std::size_t columns = fit_.spread().size();
  if (slot == empty_slot) {
    std::fill_n(freed_.begin(), columns, 0.0);
  } else {
    fit_.direction_of(fit_.fixed() + slot, freed_);
  }
  const kernels::Candidates left{chances.size(), fit_.spread().data(), fit_.match().data(), fit_.residual(),
                                 freed_.data(),  freed_[columns - 1],  fit_.ridge().data(), fit_.rows()};
  // A parent set can lie in the slots in many ways; these odds for staying empty cancel that count.
  const auto empty_odds = static_cast<float>(ParentSet::capacity - others);
  conditionals_[slot] = {true, kernels::term_chances(left, empty_odds, chances.data(), scratch_.data()), 0};
  ++sweeps_;
}

void Regression::move(bool counted, Random& random) {
  Index slot = random.below(ParentSet::capacity);
  if (slot >= parents().size()) slot = empty_slot;
  Conditional& conditional = conditionals_[slot];
  if (!conditional.known) compute_conditional(slot);
  conditional.draws += counted ? 1 : 0;

  const Index old_term = slot == empty_slot ? no_index : parents()[slot];
  const float point = static_cast<float>(random.uniform()) - conditional.empty;
  const Index term = point < 0 ? no_index : draw_term(chances_of(slot), point);
  if (term == old_term) return;

  tally_conditionals();
  if (old_term != no_index) remove_parent(slot);
  if (term != no_index) add_parent(term);
}

// Adds up the conditionals drawn from since the parent set last changed, and forgets them.
void Regression::tally_conditionals() {
  const Index regular = candidates_.regular_terms();
  double all_draws = 0;
  for (Index slot = 0; slot < conditionals_.size(); ++slot) {
    const auto draws = static_cast<float>(std::exchange(conditionals_[slot], {}).draws);
    if (draws == 0) continue;
    all_draws += draws;
    const std::span<float> chances = chances_of(slot);
    mark_sources(slot, true);
    for (Index term = regular; term < chances.size(); ++term) {
      const Index source = candidates_.extras[term - regular].source;
      if (!present_[source]) tallies_[source].presence += draws * chances[term];
    }
    for (const ExtraTerm& parent : parent_terms()) {
      if (!std::exchange(present_[parent.source], false)) continue;
      tallies_[parent.source].presence += draws;
      set_regular_terms(parent.source, 0, chances);
    }
    kernels::add_rows_roughly({chances.data(), 1, regular}, &draws, term_mass_.data());
  }
  if (all_draws > 0) tally_weights(all_draws);
}

void Regression::tally_weights(double draws) {
  fit_.weights(weights_);
  const std::span<const ExtraTerm> terms = parent_terms();
  mark_sources(empty_slot, true);
  for (const ExtraTerm& parent : terms) {
    if (!std::exchange(present_[parent.source], false)) continue;
    std::fill_n(contrast_.begin(), fit_.fixed(), 0.0);
    double weight = 0;
    for (Index slot = 0; slot < terms.size(); ++slot) {
      const double slope = terms[slot].source == parent.source ? terms[slot].slope : 0;
      contrast_[fit_.fixed() + slot] = slope;
      weight += slope * weights_[fit_.fixed() + slot];
    }
    Tally& tally = tallies_[parent.source];
    tally.draws += draws;
    tally.weight += draws * weight;
    tally.square += draws * (weight * weight + fit_.variance_of(contrast_));
  }
}

void Regression::conclude(Index moves) {
  const double noise = fit_.noise_variance();
  // For a source that was never drawn: the weight that its term would get beside the last parent set.
  const auto if_added = [&](Index term, double slope) {
    const double per_spread = slope / std::max(fit_.spread()[term], fit_.ridge()[term]);
    return SourcePosterior{0, fit_.match()[term] * per_spread, noise * slope * per_spread};
  };
  const Index regular = candidates_.regular_terms();
  // Backwards, so that an input is left with its plain term.
  for (Index term = candidates_.terms(); term-- > regular;) {
    const ExtraTerm& extra = candidates_.extras[term - regular];
    posteriors_[extra.source] = if_added(term, extra.slope);
  }
  for (Index source = 0; source < candidates_.source_odds.size(); ++source) {
    Tally& tally = tallies_[source];
    SourcePosterior& posterior = posteriors_[source];
    if (source < candidates_.regular_sources) {
      Index likeliest = source;
      for (Index term = source; term < regular; term += candidates_.regular_sources) {
        tally.presence += term_mass_[term];
        if (term_mass_[term] > term_mass_[likeliest]) likeliest = term;
      }
      posterior = if_added(likeliest, candidates_.slopes[likeliest]);
    }
    posterior.probability = std::min(tally.presence / moves, 1.0);
    if (tally.draws == 0) continue;
    posterior.weight = tally.weight / tally.draws;
    posterior.variance = std::max(tally.square / tally.draws - posterior.weight * posterior.weight, 0.0);
  }
}

}  // namespace kinetrace
