#include "lib/refine/effort.hpp"

#include "lib/core/tuned.hpp"
#include "lib/network/coarsening.hpp"

namespace kinetrace {

// Small problems get more rounds for the same time.
Effort effort_for(const Courses& courses, double share, double trust_in_cycles) {
  const Index species = courses.dictionary().species;
  const double round_cost = static_cast<double>(species) * (courses.fitted_rows() + 100);
  const double importance = std::lerp(1, tuned::second_opinion_effort, trust_in_cycles);
  const bool is_second_opinion = trust_in_cycles > 0.95;
  // Parents and noise settle together, which takes some rounds. With too few rows there is nothing to settle.
  const bool identifiable = static_cast<double>(courses.history().size()) > rows_needed(species);
  const double least_rounds = !identifiable ? 7 : species > 2000 || is_second_opinion ? 12 : 18;
  const auto all_rounds =
      static_cast<Index>(std::max(importance * std::min(1.7e6 / round_cost, 224.0), least_rounds));
  const Index starts = std::clamp<Index>(all_rounds / 26, 1, 8);
  const Index burn_in = std::max<Index>(all_rounds * 9 / (20 * starts), 3);

  const auto cut = [share](Index rounds, Index least) {
    return std::max(static_cast<Index>(std::min(share, 1.0) * rounds), std::min(rounds, least));
  };
  const Index rounds = cut(all_rounds / starts - burn_in, 5);
  const std::size_t affordable_draws = (1U << 22U) / (courses.rows().size() * species);
  return {static_cast<Index>(std::lround(starts * std::max(share, 1.0))), cut(burn_in, 4), rounds,
          static_cast<Index>(std::clamp<std::size_t>(affordable_draws, 1, std::min<Index>(rounds, 10))),
          !is_second_opinion};
}

}  // namespace kinetrace
