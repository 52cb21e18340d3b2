#include "lib/prepare/well_log.hpp"

#include <algorithm>
#include <tuple>

namespace kinetrace {
namespace {

/// Enough to draw each well of a 384-well plate, and little enough to send with every refinement.
constexpr std::size_t logged_readings = 60'000;

}  // namespace

WellLog::WellLog(std::size_t samples, Index channels) : channels_(channels) {
  if (2 * samples * channels > logged_readings) return;
  counts_.resize(samples * channels);
  entries_.reserve(logged_readings);
}

void WellLog::add(const Reading& reading) {
  if (counts_.empty()) return;
  const std::uint64_t number = counts_[std::size_t{reading.sample} * channels_ + reading.channel]++;
  const auto is_skipped = [this](const Entry& entry) { return (entry.number & (stride_ - 1)) != 0; };
  if (is_skipped({reading, number})) return;
  entries_.push_back({reading, number});
  if (entries_.size() < logged_readings) return;
  stride_ *= 2;
  std::erase_if(entries_, is_skipped);
}

std::vector<Reading> WellLog::readings() const {
  std::vector<Reading> sorted(entries_.size());
  std::ranges::transform(entries_, sorted.begin(), &Entry::reading);
  std::ranges::stable_sort(sorted, {},
                           [](const Reading& one) { return std::tuple(one.sample, one.channel, one.time); });
  return sorted;
}

}  // namespace kinetrace
