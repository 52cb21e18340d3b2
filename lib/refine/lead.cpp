#include "lib/refine/lead.hpp"

namespace kinetrace {

double LeadChoice::peak() const {
  const auto best = static_cast<std::size_t>(std::ranges::max_element(evidence_) - evidence_.begin());
  const std::size_t middle = std::clamp<std::size_t>(best, 1, leads.size() - 2);
  const double bend = 2 * evidence_[middle] - evidence_[middle - 1] - evidence_[middle + 1];
  if (!(bend > 0)) return leads[best];
  return std::clamp(leads[middle] + leads[1] / 2 * (evidence_[middle + 1] - evidence_[middle - 1]) / bend,
                    leads.front(), leads.back());
}

// A sample of targets search again at each lead: the parents found so far may be making up for a wrong one.
bool LeadChoice::choose(Searcher& searcher, std::span<const Chain> chains) {
  const std::vector<Chain> sample = sample_chains(chains, 24, [&](const Chain& chain) {
    return std::ranges::any_of(chain.draw.parents,
                               [&](const Term& term) { return term.source < searcher.species(); });
  });
  for (std::size_t choice = 0; choice < leads.size() && !sample.empty(); ++choice) {
    searcher.regulators().set_lead(leads[choice]);
    searcher.show(Regulators::Showing::own);
    std::vector<Chain> trials = sample;
    const auto search_twice = [&](Chain& chain, TargetSampler& sampler) {
      for (Index round = 0; round < 2; ++round) searcher.search(chain, sampler, false);
    };
    if (!searcher.for_each(trials, "Timing the regulators", search_twice)) return false;
    for (const Chain& trial : trials) evidence_[choice] += searcher.merit(trial.draw);
  }
  // Under reading noise a later look helps whichever way an edge points, so the evidence favours it too much.
  searcher.regulators().set_lead(peak() * (1 - 0.7 * searcher.courses().scaling().pace.noise_share));
  searcher.show(Regulators::Showing::all);
  return true;
}

}  // namespace kinetrace
