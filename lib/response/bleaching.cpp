#include "lib/response/bleaching.hpp"

#include "lib/core/moments.hpp"
#include "lib/core/tuned.hpp"

namespace kinetrace {
namespace {

/// What each species loses, as a logarithm, from the first third of a condition's time to the second, and
/// from that to the last. no_value where that is not known.
std::vector<std::array<double, 2>> losses_by_thirds(const Conditions& conditions, Index condition,
                                                    double third) {
  const History& history = conditions.history();
  std::vector<std::array<Moments, 3>> means(history.species());
  for (History::Id id = history.begin(); id < history.end(); ++id) {
    if (conditions.of_series(history.entry(id).series) != condition) continue;
    const double part = std::clamp((history.entry(id).time - conditions.times().front()) / third, 0.0, 2.0);
    for (Index species = 0; species < history.species(); ++species) {
      const Cell& cell = history.cells(id)[species];
      if (cell.trusted()) means[species][static_cast<std::size_t>(part)].add(cell.reading);
    }
  }
  std::vector<std::array<double, 2>> losses;
  losses.reserve(means.size());
  for (const std::array<Moments, 3>& thirds : means) {
    const bool known =
        std::ranges::all_of(thirds, [](const Moments& one) { return one.weight() >= 3 && one.mean() > 0; });
    const auto loss = [&](std::size_t to) {
      return known ? std::log(thirds[to - 1].mean() / thirds[to].mean()) : no_value;
    };
    losses.push_back({loss(1), loss(2)});
  }
  return losses;
}

}  // namespace

// Cells that settle from a disturbed start slow down, whereas bleaching goes on as it began.
std::vector<double> bleaching_rates(const Conditions& conditions) {
  const auto is_untreated = [&](Index condition) {
    for (Index input = 0; input < conditions.history().input_count(); ++input) {
      if (conditions.dose(condition, input) != 0) return false;
    }
    return true;
  };
  Index control = 0;
  while (control < conditions.size() && !is_untreated(control)) ++control;
  if (conditions.size() < 2 || conditions.knots() < 3 || control == conditions.size() ||
      conditions.history().species() < 4)
    return {};

  const double third = (conditions.times().back() - conditions.times().front()) / 3;
  std::vector<double> rates;
  std::size_t falling = 0;
  std::size_t rising = 0;
  for (const auto& [early, late] : losses_by_thirds(conditions, control, third)) {
    rates.push_back(late > 0 ? late / third : 0);
    if (late > tuned::least_bleaching && early < 2.5 * late && early > late / 2.5) ++falling;
    if (late < -tuned::least_bleaching) ++rising;
  }
  return 2 * falling > rates.size() && 8 * rising <= rates.size() ? rates : std::vector<double>();
}

}  // namespace kinetrace
