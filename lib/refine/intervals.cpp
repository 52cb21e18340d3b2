#include "lib/refine/intervals.hpp"

#include "lib/core/quantile.hpp"
#include "lib/core/random.hpp"
#include "lib/network/dictionary.hpp"

namespace kinetrace {

Intervals::Intervals(const History& history, std::span<const Input> inputs, double lead)
    : history_(history), lead_(lead) {
  const auto was_read = [&](History::Id id) {
    return history.holds(id) && std::ranges::any_of(history.cells(id), &Cell::measured);
  };
  for (History::Id id = history.begin(); id < history.end(); ++id)
    if (was_read(id) && was_read(history.entry(id).previous)) ends_.push_back(id);
  // At random, since a fixed stride could keep meeting the same series.
  const std::size_t most = std::clamp<std::size_t>((1U << 20U) / sources(), 128, 4096);
  if (ends_.size() > most) {
    Random().shuffle(std::span(ends_));
    ends_.resize(most);
    std::ranges::sort(ends_);
  }

  const Dictionary dictionary{.species = species(), .inputs = inputs};
  acting_.reserve(size() * sources());
  for (std::size_t row = 0; row < size(); ++row) {
    const std::span<const double> doses = history.inputs_before(ends_[row]);
    for (Index index = 0; index < species(); ++index) acting_.push_back(level(row, index));
    acting_.insert(acting_.end(), doses.begin(), doses.end());
    dictionary.for_each_blocked(doses, [&](Index source, double share) {
      acting_[row * sources() + source] = (1 - share) * level(row, source);
    });
  }
}

double Intervals::level(std::size_t row, Index species) const {
  const double level = history_.cells(ends_[row])[species].level() - (1 - lead_) * change(row, species);
  return std::isnan(level) ? 0 : level;
}

double Intervals::change(std::size_t row, Index species) const {
  const History::Id end = ends_[row];
  const double change =
      history_.cells(end)[species].level() - history_.cells(history_.entry(end).previous)[species].level();
  return std::isnan(change) ? 0 : change;
}

double Intervals::duration(std::size_t row) const {
  return end_time(row) - history_.entry(history_.entry(ends_[row]).previous).time;
}

double Intervals::median_duration() const {
  std::vector<double> durations;
  durations.reserve(size());
  for (std::size_t row = 0; row < size(); ++row) durations.push_back(duration(row));
  return durations.empty() ? 1 : select_rank(durations, size() / 2);
}

}  // namespace kinetrace
