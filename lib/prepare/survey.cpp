#include "lib/prepare/survey.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "lib/core/moments.hpp"

namespace kinetrace {

constexpr std::size_t most_surveyed_cycles = 4096;

ChannelSurvey::ChannelSurvey(std::size_t samples, Index channels)
    : channels_(channels <= channel_limit ? channels : 0),
      ranges_(channels_),
      pairs_(std::size_t{channels_} * channels_),
      values_(samples * channels_, no_value),
      courses_(channels_) {
  for (PlateCourse& course : courses_) {
    course.times.reserve(most_surveyed_cycles);
    course.means.reserve(most_surveyed_cycles);
  }
}

void ChannelSurvey::Pair::add(double a, double b) {
  const double step_a = a - mean_a;
  const double step_b = b - mean_b;
  const double share = 1 / ++count;
  mean_a += step_a * share;
  mean_b += step_b * share;
  aa += step_a * (a - mean_a);
  ab += step_a * (b - mean_b);
  bb += step_b * (b - mean_b);
}

void ChannelSurvey::add(const Moment& moment) {
  if (channels_ == 0) return;
  ++moments_;
  std::array<Moments, channel_limit> plate;
  for (const Reading& reading : moment.readings) {
    if (reading.flag != Flag::ok) continue;
    Range& range = ranges_[reading.channel];
    range = {std::min(range.least, reading.value), std::max(range.most, reading.value),
             range.has_fractions || reading.value != std::floor(reading.value)};
    values_[std::size_t{reading.sample} * channels_ + reading.channel] = reading.value;
    plate[reading.channel].add(reading.value);
  }
  for (Index channel = 0; channel < channels_; ++channel) {
    if (plate[channel].weight() == 0 || courses_[channel].means.size() == most_surveyed_cycles) continue;
    courses_[channel].times.push_back(moment.time);
    courses_[channel].means.push_back(plate[channel].mean());
  }
  for (std::size_t first = 0; first < values_.size(); first += channels_) {
    for (std::size_t a = 0; a < channels_; ++a) {
      const double value = std::exchange(values_[first + a], no_value);
      for (std::size_t b = a + 1; b < channels_ && !std::isnan(value); ++b) {
        if (!std::isnan(values_[first + b])) pairs_[a * channels_ + b].add(value, values_[first + b]);
      }
    }
  }
}

bool ChannelSurvey::holds_counts(Index channel) const {
  return channel < channels_ && !ranges_[channel].has_fractions && ranges_[channel].most >= 10;
}

bool ChannelSurvey::holds_absorbances(Index channel) const {
  if (channel >= channels_) return false;
  const Range& range = ranges_[channel];
  return range.has_fractions && range.least > -0.5 && range.most < 5;
}

ChannelSurvey::Pair ChannelSurvey::pair(Index a, Index b) const {
  if (a >= channels_ || b >= channels_) return {};
  if (a < b) return pairs_[std::size_t{a} * channels_ + b];
  const Pair& other = pairs_[std::size_t{b} * channels_ + a];
  return {other.count, other.mean_b, other.mean_a, other.bb, other.ab, other.aa};
}

double ChannelSurvey::correlation(Index a, Index b) const {
  constexpr double fewest_pairs = 16;
  const Pair sums = pair(a, b);
  if (sums.count < fewest_pairs || sums.aa <= 0 || sums.bb <= 0) return 0;
  return sums.ab / std::sqrt(sums.aa * sums.bb);
}

Duplicate ChannelSurvey::fit(Index channel, Index of) const {
  const Pair sums = pair(channel, of);
  if (sums.ab <= 0) return {channel, of, 0, 0};
  // Noise in a regressor flattens the line, so the channel with the higher gain is the regressor.
  const double gain = sums.aa > sums.bb ? sums.aa / sums.ab : sums.ab / sums.bb;
  return {channel, of, gain, sums.mean_a - gain * sums.mean_b};
}

}  // namespace kinetrace
