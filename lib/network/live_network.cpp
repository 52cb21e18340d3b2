#include "lib/network/live_network.hpp"

#include <bit>

namespace kinetrace {
namespace {

constexpr Index live_calibration_sample = 256;
/// Multiply-adds that take as long as calibrating on one cell.
constexpr std::uint64_t calibration_cell_cost = 100;

}  // namespace

LiveNetwork::LiveNetwork(Arena& arena, const Experiment& experiment, const Options& options)
    : dictionary_{experiment.species,
                  Evidence::fits_sums(experiment.species) && experiment.channels == 0 ? shape_count : 1,
                  experiment.inputs},
      recovered_(experiment.channels != 0),
      evidence_{Evidence(arena, dictionary_, experiment.series, options),
                Evidence(arena, dictionary_, experiment.series, options)},
      calibration_(arena, std::min(live_calibration_sample, options.history_capacity)),
      search_(arena, dictionary_, experiment, options.seed) {}

void LiveNetwork::begin(const History& history) {
  evidence_[active_].clear();
  calibration_.start(history, evidence_[active_].scaling(), recovered_);
  calibration_.advance(~std::uint64_t{0});
}

void LiveNetwork::add(History& history) {
  const History::Id id = history.end() - 1;
  const History::Id settled = recovered_ ? id : spikes_.follow(history, scaling(), id);
  if (history.holds(settled)) evidence_[active_].add(history, settled);
  advance_spare(history);
  search_.advance(evidence(), history);
}

bool LiveNetwork::calibration_is_due(const History& history) const {
  // Starting within the first half of the history leaves time to finish before any of it is overwritten.
  if ((history_changed_ || std::bit_width(history.end()) > std::bit_width(calibrated_at_)) &&
      history.end() <= history.capacity() / 2)
    return true;
  if (!scaling().pace.known && history.entry(history.end() - 1).previous != History::none) return true;
  // A species that is first read late would otherwise stay without a scale.
  if (history.end() - calibrated_at_ <= history.size() / 4) return false;
  const std::span<const Cell> cells = history.cells(history.end() - 1);
  for (Index species = 0; species < dictionary_.species; ++species) {
    if (cells[species].measured() && !scaling().scales[species].known) return true;
  }
  return false;
}

void LiveNetwork::advance_spare(History& history) {
  if (phase_ == Phase::idle && calibration_is_due(history)) {
    calibrated_at_ = history.end();
    history_changed_ = false;
    calibration_.start(history, spare().scaling(), recovered_);
    phase_ = Phase::calibrating;
  }
  if (phase_ == Phase::calibrating) {
    // In many small species-sized pieces the first calibrations would come too late to matter.
    if (!calibration_.advance(
            std::max<std::uint64_t>(search_.budget() / calibration_cell_cost, 64 * dictionary_.species)))
      return;
    spare().clear();
    rebuilt_ = history.begin();
    phase_ = Phase::rebuilding;
  }
  if (phase_ != Phase::rebuilding) return;
  const History::Id end = history.end();
  const std::uint64_t rows = std::clamp<std::uint64_t>(search_.budget() / spare().sums().add_cost(), 4, 16);
  rebuilt_ = std::max(rebuilt_, history.begin());
  for (const History::Id stop = std::min(end, rebuilt_ + rows); rebuilt_ < stop; ++rebuilt_) {
    if (!recovered_ && history.entry(rebuilt_).next != History::none)
      spikes_.judge(history, spare().scaling(), rebuilt_);
    if (SpikeFinder::is_settled(history, rebuilt_)) spare().add(history, rebuilt_);
  }
  if (rebuilt_ < end) return;
  active_ = 1 - active_;
  ++epoch_;
  phase_ = Phase::idle;
}

}  // namespace kinetrace
