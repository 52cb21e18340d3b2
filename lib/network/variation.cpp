#include "lib/network/variation.hpp"

namespace kinetrace {

Variation::Variation(Arena& arena, Index species, Index inputs)
    : species_(species),
      still_(species + inputs),
      first_(arena.take<double>(still_, no_value)),
      varies_(arena.take<bool>(still_)) {}

Variation::Variation(Arena& arena, const History& history)
    : Variation(arena, history.species(), history.input_count()) {
  for (History::Id id = history.begin(); arena.holds() && id < history.end(); ++id) add(history, id);
}

void Variation::note(Index source, double value) {
  if (std::isnan(first_[source])) first_[source] = value;
  // A mean over an interval may be rounded.
  if (varies_[source] || !(std::abs(value - first_[source]) > 1e-12 * std::abs(value))) return;
  varies_[source] = true;
  --still_;
}

void Variation::add(const History& history, History::Id id) {
  if (still_ == 0) return;
  for (Index species = 0; species < species_; ++species) note(species, history.cells(id)[species].reading);
  const History::Id previous = history.entry(id).previous;
  for (Index input = 0; previous != History::none && input < history.input_count(); ++input)
    note(species_ + input, history.inputs_before(id)[input]);
}

void Variation::assume_species_vary() {
  for (Index species = 0; species < species_; ++species) {
    note(species, 0);
    note(species, 1);
  }
}

void Variation::rule_out(Index target, std::span<float> odds) const {
  for (Index source = 0; still_ > 0 && source < varies_.size(); ++source) {
    if (!varies_[source] || !varies_[target]) odds[source] = 0;
  }
}

}  // namespace kinetrace
