#include "lib/response/clean_history.hpp"

#include "lib/core/moments.hpp"
#include "lib/network/spikes.hpp"
#include "lib/response/batches.hpp"
#include "lib/response/bleaching.hpp"
#include "lib/response/shared_errors.hpp"

namespace kinetrace {

CleanHistory::CleanHistory(const History& raw, const Experiment& experiment, Workers& workers)
    : raw_(raw), batches_(experiment.batches), history_(raw), scaling_(raw.species()), variation_(raw) {
  calibrate();
  Conditions conditions(*history_);
  if (!batches_.empty()) remove_batches(conditions);
  remove_bleaching(conditions);
  response_ = std::make_unique<ResponseFit>(std::move(conditions), *scaling_);
  if (response_->fit(workers)) remove_shared_errors();
}

CleanHistory::~CleanHistory() = default;

// Spikes distort the scales by which they are found, so the two take turns.
void CleanHistory::calibrate() {
  History& judged = *history_;
  for (History::Id id = judged.begin(); id < judged.end(); ++id) {
    for (Cell& cell : judged.cells(id)) cell.spike = false;
  }
  constexpr Index calibration_sample = 4096;
  OnHeap<Calibration> calibration(calibration_sample);
  for (Index turn = 0; turn < 3; ++turn) {
    calibration->start(judged, *scaling_, false);
    calibration->advance(~std::uint64_t{0});
    if (turn == 2) break;
    SpikeFinder finder(judged);
    const std::uint64_t marked_before = finder.marked();
    for (History::Id id = judged.begin(); id < judged.end(); ++id) finder.judge(judged, *scaling_, id);
    spike_rate_ = finder.rate(judged);
    if (finder.marked() == marked_before) break;
  }
}

void CleanHistory::remove_batches(const Conditions& conditions) {
  batch_offsets_ = batch_offsets(conditions, *scaling_, batches_);
  for (History::Id id = history_->begin(); id < history_->end(); ++id) {
    const double* offsets =
        &batch_offsets_[std::size_t{batches_[history_->entry(id).series]} * raw_.species()];
    for (Index species = 0; species < raw_.species(); ++species) {
      const Scale& scale = scaling_->scales[species];
      double& reading = history_->cells(id)[species].reading;
      reading = scale.amount(scale.level(reading) - offsets[species]);
    }
  }
}

void CleanHistory::remove_bleaching(const Conditions& conditions) {
  bleaching_rates_ = bleaching_rates(conditions);
  if (bleaching_rates_.empty()) return;
  for (History::Id id = history_->begin(); id < history_->end(); ++id) {
    for (Index species = 0; species < raw_.species(); ++species)
      history_->cells(id)[species].reading /= unbleached_share(species, history_->entry(id).time);
  }
}

double CleanHistory::unbleached_share(Index species, double time) const {
  return bleaching_rates_.empty()
             ? 1
             : std::exp(-bleaching_rates_[species] * (time - raw_.entry(raw_.begin()).time));
}

void CleanHistory::remove_shared_errors() {
  SharedErrors errors = find_shared_errors(*response_);
  own_variances_.resize(raw_.species());
  double own = 0;
  double shared = 1e-100;
  for (const Index species : response_->witnesses()) {
    const ByCell& fitted = response_->curve(species).fitted;
    const OwnVariation variation = own_variation(*response_, errors, species);
    own_variances_[species] = variation.usual;
    // A species that no treatment moves is all noise, of which the liveliest knots have the most by chance.
    // So each counts by how much of it the curves explain.
    const double explained = (fitted.array() - fitted.mean()).square().mean();
    own += explained * variation.liveliest;
    shared += explained * explained;
  }
  own_share_ = own / (own + shared);
  bool changed = !batches_.empty() || bleaches();
  for (History::Id id = history_->begin(); id < history_->end(); ++id) {
    const double error =
        errors.of_samples[id - history_->begin()] + errors.of_series[history_->entry(id).series];
    if (error == 0) continue;
    changed = true;
    for (Cell& cell : history_->cells(id)) cell.reading = response_->without_error(cell.reading, error);
  }
  sample_variance_ = errors.sample_variance;
  series_errors_ = std::move(errors.of_series);
  sample_errors_ = std::move(errors.of_samples);
  if (changed) calibrate();
}

void CleanHistory::remove_sample_errors(std::span<const double> errors) {
  for (std::size_t place = 0; place < errors.size(); ++place) {
    sample_errors_[place] += errors[place];
    for (Cell& cell : history_->cells(raw_.begin() + place))
      cell.reading = response_->without_error(cell.reading, errors[place]);
  }
  calibrate();
}

double CleanHistory::noise_variance(Index species) const {
  const Scale& scale = scaling_->scales[species];
  const Curve& curve = response_->curve(species);
  if (curve.fitted.size() == 0) return scale.reading_variance();
  const double amount = scale.amount(0);
  return curve.noise_variance *
         std::pow(response_->scale(species).amount_per_level(amount) / scale.typical_unit, 2);
}

double CleanHistory::as_read(Index series, Index species, double time, double amount) const {
  amount = response_->without_error(amount, -series_errors_[series]) * unbleached_share(species, time);
  if (batches_.empty()) return amount;
  const Scale& scale = response_->scale(species);
  return scale.amount(scale.level(amount) +
                      batch_offsets_[std::size_t{batches_[series]} * raw_.species() + species]);
}

double CleanHistory::series_sd() const {
  Moments errors;
  for (const double error : series_errors_) errors.add(error);
  return std::sqrt(errors.variance());
}

}  // namespace kinetrace
