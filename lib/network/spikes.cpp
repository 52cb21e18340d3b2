#include "lib/network/spikes.hpp"

#include "lib/core/tuned.hpp"
#include "lib/network/rounds.hpp"

namespace kinetrace {
namespace {

/// In usual steps.
constexpr double leap_size = 4;
/// Before this many observations the usual step is not known.
constexpr History::Id least_observations = 40;
constexpr History::Id neighbours_each_side = 16;

/// An observation and its series' two on either side, and the third after it.
class Window {
 public:
  Window(const History& history, History::Id id) {
    cells_[2] = history.cells(id).data();
    History::Id before = id;
    History::Id after = id;
    for (std::size_t away = 1; away <= 2; ++away) {
      before = history.holds(before) ? history.entry(before).previous : History::none;
      after = history.holds(after) ? history.entry(after).next : History::none;
      if (history.holds(before)) cells_[2 - away] = history.cells(before).data();
      if (history.holds(after)) cells_[2 + away] = history.cells(after).data();
    }
    if (history.holds(after) && history.holds(history.entry(after).next))
      cells_[5] = history.cells(history.entry(after).next).data();
  }

  /// no_value where there is no reading. Neighbours that are spikes count as filled in.
  double level(const Scale& scale, Index species, std::size_t place) const {
    const Cell* cells = cells_[place];
    if (cells == nullptr || !cells[species].measured()) return no_value;
    return scale.level(place == 2 ? cells[species].reading : cells[species].level());
  }

  /// How far the middle reading lies from the running median, which keeps steps and slopes as they are.
  double excess(const Scale& scale, Index species) const {
    const double middle = level(scale, species, 2);
    std::array<double, 5> levels{};
    std::size_t count = 0;
    std::size_t position = 0;
    for (std::size_t place = 0; place < levels.size(); ++place) {
      if (place == 2) position = count;
      levels[count] = level(scale, species, place);
      count += std::isnan(levels[count]) ? 0 : 1;
    }
    if (count < 3 || std::isnan(middle)) return 0;
    if (position == 0 || position == count - 1) {
      // At an end, a leap may be the start of a decay or a rise; then the next step is large too.
      const double near = levels[position == 0 ? 1 : count - 2];
      const double far = levels[position == 0 ? 2 : count - 3];
      // If the series comes back to its first reading, the two in between are the errors.
      if (position == 0 && std::abs(middle - level(scale, species, 5)) < 0.5 * std::abs(middle - near))
        return 0;
      return std::abs(middle - near) > 6 * std::abs(near - far) ? middle - near : 0;
    }
    if (count < levels.size()) {
      const auto [low, high] = std::minmax(levels[position - 1], levels[position + 1]);
      return middle - std::clamp(middle, low, high);
    }
    std::ranges::sort(levels);
    return middle - levels[2];
  }

 private:
  std::array<const Cell*, 6> cells_{};
};

/// Whether some species' step into an observation is large, and much larger than its step before.
bool leaps_into(const History& history, const Scaling& scaling, History::Id id) {
  if (!history.holds(id)) return false;
  const Window window(history, id);
  for (Index species = 0; species < history.species(); ++species) {
    const Scale& scale = scaling.scales[species];
    const double last = window.level(scale, species, 1);
    const double step = std::abs(window.level(scale, species, 2) - last);
    if (step > leap_size * scale.usual_step && !(step < 2 * std::abs(last - window.level(scale, species, 0))))
      return true;
  }
  return false;
}

}  // namespace

bool may_answer_treatment(const History& history, History::Id id, double error_rate) {
  if (error_rate > tuned::common_error_rate) return false;
  bool treated = false;
  History::Id later = id;
  for (Index back = 0; back < 3 && history.holds(history.entry(later).previous); ++back) {
    const History::Id earlier = history.entry(later).previous;
    treated |= !std::ranges::equal(history.inputs_before(later), history.inputs_before(earlier));
    later = earlier;
  }
  if (!treated) return false;
  bool alone = true;
  for_each_in_round(history, id, neighbours_each_side, [&](History::Id other) {
    alone &= !std::ranges::equal(history.inputs_before(other), history.inputs_before(id));
  });
  return alone;
}

SpikeFinder::SpikeFinder(const History& history) : first_(history.begin()) {
  for (History::Id id = history.begin(); id < history.end(); ++id)
    marked_ += std::ranges::count(history.cells(id), true, &Cell::spike);
}

bool SpikeFinder::is_shared(const History& history, const Scaling& scaling, History::Id id, Index species,
                            double excess) const {
  double others = 0;
  double alike = 0;
  for_each_in_round(history, id, neighbours_each_side, [&](History::Id other) {
    ++others;
    alike += Window(history, other).excess(scaling.scales[species], species) / excess > 0.5 ? 1 : 0;
  });
  return is_shared_leap(alike, others, rate(history));
}

void SpikeFinder::judge(History& history, const Scaling& scaling, History::Id id) {
  if (history.end() < least_observations || !history.holds(id)) return;
  const Window window(history, id);
  for (Index species = 0; species < history.species(); ++species) {
    const Scale& scale = scaling.scales[species];
    Cell& cell = history.cells(id)[species];
    const double excess = window.excess(scale, species);
    const bool spike = std::abs(excess) > leap_size * scale.usual_step &&
                       !may_answer_treatment(history, id, rate(history)) &&
                       !is_shared(history, scaling, id, species, excess);
    if (spike == cell.spike) continue;
    cell.spike = spike;
    cell.mean = spike ? scale.amount(scale.level(cell.reading) - excess) : cell.reading;
    marked_ = spike ? marked_ + 1 : marked_ - std::min<std::uint64_t>(marked_, 1);
  }
}

bool SpikeFinder::is_settled(const History& history, History::Id id) {
  const History::Entry& entry = history.entry(id);
  if (entry.next == History::none)
    return !entry.leaps && !(history.holds(entry.previous) && history.entry(entry.previous).leaps);
  return !entry.leaps || history.entry(entry.next).next != History::none;
}

History::Id SpikeFinder::follow(History& history, const Scaling& scaling, History::Id newest) {
  if (history.end() < least_observations) return newest;
  const auto before = [&](History::Id id) {
    return history.holds(id) ? history.entry(id).previous : History::none;
  };
  const History::Id second = before(newest);
  const History::Id third = before(second);
  history.entry(newest).leaps = leaps_into(history, scaling, newest);
  const auto leaps = [&](History::Id id) { return history.holds(id) && history.entry(id).leaps; };
  // A series' first reading shows itself only by the leap out of it.
  if (leaps(third) || (leaps(second) && before(third) == History::none)) judge(history, scaling, third);
  if (leaps(second) || leaps(third)) judge(history, scaling, second);
  return leaps(second) ? third : leaps(newest) ? second : newest;
}

}  // namespace kinetrace
