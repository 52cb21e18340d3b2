#include "lib/network/tracker.hpp"

#include <tuple>

namespace kinetrace {
namespace {

constexpr Index entries_in_row = ParentSet::capacity + 1;
/// So many standard deviations from its mean, a species is beyond anything that the model was fitted to.
constexpr double far_level = 10;

}  // namespace

std::pair<double, double> estimated_level(const Scale& scale, const Cell& cell) {
  if (std::isnan(cell.mean + cell.sd)) return {scale.level_or_typical(cell.mean), 1};
  const double sd = std::min(cell.sd / scale.amount_per_level(cell.mean), 10.0);
  return {scale.level(cell.mean), sd * sd + 1e-12};
}

Transition::Transition(Arena& arena, const Dictionary& dictionary)
    : terms_(arena.take<double>(dictionary.terms())),
      regulators_(arena.take<double>(dictionary.species)),
      predicted_(arena.take<double>(dictionary.species)),
      process_variances_(arena.take<double>(dictionary.species)),
      values_(arena.take<double>(std::size_t{dictionary.species} * entries_in_row)),
      starts_(arena.take<Index>(dictionary.species + 1)),
      columns_(arena.take<Index>(std::size_t{dictionary.species} * entries_in_row)) {}

void Transition::compute(const LiveNetwork& network, std::span<const double> levels,
                         std::span<const double> earlier, std::span<const double> inputs, double interval,
                         double stimulus_age) {
  const Dictionary& dictionary = network.dictionary();
  const Scaling& scaling = network.scaling();
  std::ranges::transform(levels, regulators_.begin(),
                         [](double level) { return std::clamp(level, -far_level, far_level); });
  dictionary.evaluate(scaling.scales, regulators_, inputs,
                      still_felt_live(scaling.pace, stimulus_age, interval), terms_);
  const double full_reach = scaling.pace.reach(interval);
  const double diffusion = scaling.pace.diffusion(interval);

  Index entry = 0;
  for (Index target = 0; target < dictionary.species; ++target) {
    const TargetModel& model = network.search().models()[target];
    const Scale& scale = scaling.scales[target];
    // Negative momentum only undoes reading noise, which the filter has removed already.
    const double momentum = std::clamp(model.fixed[Evidence::momentum], 0.0, 0.9);
    const double own = model.fixed[Evidence::own];
    // However long the interval, a level goes no further than to where it would rest.
    const double reach = own < 0 ? std::min(full_reach, -1 / own) : full_reach;
    const Index first_entry = entry;

    double push = model.fixed[Evidence::constant] + own * levels[target];
    columns_[entry] = target;
    values_[entry++] = 1 + reach * own;
    for (Index slot = 0; slot < model.parents.size; ++slot) {
      const Index term = model.parents.terms[slot];
      push += model.weights[slot] * terms_[term];
      const Index source = dictionary.source_of(term);
      if (source >= dictionary.species) continue;
      const double slope = scaling.scales[source].shape_slope[term / dictionary.species];
      columns_[entry] = source;
      values_[entry++] = reach * model.weights[slot] * slope * (1 - dictionary.blocked(source, inputs));
    }
    starts_[target + 1] = entry;

    // An unstable model must not run away while readings are missing: its gain and its range are limited.
    double gain = 0;
    for (Index i = first_entry; i < entry; ++i) gain += std::abs(values_[i]);
    for (Index i = first_entry; gain > 4 && i < entry; ++i) values_[i] *= 4 / gain;
    const double range = std::max(std::abs(levels[target]), far_level);
    const double change = reach * push + momentum * (levels[target] - earlier[target]);
    predicted_[target] = std::clamp(levels[target] + change, -range, range);

    const double error = std::isnan(model.error_variance) ? scale.step_variance : model.error_variance;
    process_variances_[target] =
        diffusion * std::max(error - 1.5 * scale.reading_variance(), 0.25 * error) + 1e-12;
  }
}

Tracker::Tracker(Arena& arena, const Dictionary& dictionary, Index series, Index covariance_block)
    : species_(dictionary.species),
      input_count_(static_cast<Index>(dictionary.inputs.size())),
      filter_(arena, series, species_, covariance_block),
      transition_(arena, dictionary),
      tracks_(arena.take<Track>(series)),
      cells_(arena.take<Cell>(std::size_t{series} * species_)),
      earlier_(arena.take<double>(std::size_t{series} * species_)),
      inputs_(arena.take<double>(std::size_t{series} * input_count_)),
      levels_(arena.take<double>(species_)),
      variances_(arena.take<double>(species_)),
      parted_means_(arena.take<double>(species_)),
      parted_variances_(arena.take<double>(species_)) {}

void Tracker::restart(const Scaling& scaling, Index series, std::span<const Cell> cells, bool from_readings) {
  for (Index species = 0; species < species_; ++species) {
    const Scale& scale = scaling.scales[species];
    const Cell& cell = cells[species];
    if (from_readings) {
      // Wide enough for the first reading to count almost alone.
      levels_[species] = cell.measured() ? scale.level(cell.reading) : 0;
      variances_[species] = cell.measured() ? 100 * scale.reading_variance() : 1;
    } else {
      std::tie(levels_[species], variances_[species]) = estimated_level(scale, cell);
    }
  }
  filter_.reset(series, levels_, variances_);
}

// Through the covariance, one absurd reading would throw every species as far. So then they part company
// first.
void Tracker::correct(Index series) {
  const auto is_absurd = [&](Index species) {
    const double miss = std::abs(levels_[species] - filter_.mean(series)[species]);
    return miss > far_level && miss * miss > 1e4 * (filter_.variance(series, species) + variances_[species]);
  };
  bool any_absurd = false;
  for (Index species = 0; species < species_; ++species) any_absurd |= is_absurd(species);
  if (any_absurd) {
    for (Index species = 0; species < species_; ++species) {
      parted_means_[species] = is_absurd(species) ? levels_[species] : filter_.mean(series)[species];
      parted_variances_[species] = filter_.variance(series, species);
    }
    filter_.reset(series, parted_means_, parted_variances_);
  }
  filter_.update(series, levels_, variances_);
}

void Tracker::follow(const LiveNetwork& network, const History& history) {
  const History::Id id = history.end() - 1;
  const Index series = history.entry(id).series;
  const double time = history.entry(id).time;
  const Scaling& scaling = network.scaling();
  const std::span<const Cell> now = history.cells(id);
  const std::span<Cell> last = slice(cells_, series, species_);
  const std::span<double> earlier = slice(earlier_, series, species_);
  const Track before = std::exchange(tracks_[series], {id, time, network.epoch()});

  const bool first = before.id == History::none;
  assert(before.id == history.entry(id).previous && (first || time > before.time));
  bool runaway = false;
  for (Index species = 0; species < species_; ++species)
    runaway |= !(filter_.variance(series, species) < 1e4) || !std::isfinite(filter_.mean(series)[species]);
  if (first || runaway || before.epoch != network.epoch())
    restart(scaling, series, first ? now : last, first);
  if (!first) {
    for (Index species = 0; species < species_; ++species) {
      levels_[species] = scaling.scales[species].level_or_typical(earlier[species]);
    }
    transition_.compute(network, filter_.mean(series), levels_, history.inputs_before(id), time - before.time,
                        time - history.entry(id).stimulated_at);
    filter_.predict(series, transition_.predicted(), transition_.jacobian(), transition_.process_variances());
  }

  for (Index species = 0; species < species_; ++species) {
    const Scale& scale = scaling.scales[species];
    const Cell& cell = now[species];
    // A lower bound informs only if the prediction is under it. NaN compares false.
    const double level = scale.level(cell.reading);
    levels_[species] = cell.measured() || level > filter_.mean(series)[species] ? level : no_value;
    variances_[species] = scale.reading_variance() / std::max<int>(cell.replicates, 1);
  }
  correct(series);

  for (Index species = 0; species < species_; ++species) {
    const Scale& scale = scaling.scales[species];
    Cell cell = now[species];
    cell.mean = scale.amount(filter_.mean(series)[species]);
    if (!cell.measured() && cell.reading > cell.mean) cell.mean = cell.reading;
    const double sd = std::sqrt(filter_.variance(series, species)) * scale.amount_per_level(cell.mean);
    cell.sd = static_cast<float>(std::min(sd, 1e38));
    if (!scale.known) cell = {cell.reading, cell.reading, static_cast<float>(no_value), cell.replicates};
    earlier[species] = first ? cell.mean : last[species].mean;
    last[species] = cell;
  }
  std::ranges::copy(history.inputs(id), slice(inputs_, series, input_count_).begin());
}

}  // namespace kinetrace
