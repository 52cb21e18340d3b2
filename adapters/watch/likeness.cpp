#include "adapters/watch/likeness.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <cmath>
#include <iterator>
#include <set>
#include <tuple>
#include <utility>

namespace kinetrace {

Opening::Opening(const RunDescription& description, std::span<const Frame> all_frames) {
  std::vector<std::size_t> samples(description.samples.size());
  std::ranges::transform(description.samples, samples.begin(), [](const Sample& sample) {
    return boost::hash_value(std::tie(sample.plate, sample.name));
  });
  std::vector<std::size_t> channels(description.channels.size());
  std::ranges::transform(description.channels, channels.begin(), std::hash<std::string>());
  const auto first_frames = all_frames.first(std::min(frames, all_frames.size()));
  if (!first_frames.empty()) values_.reserve(first_frames.size() * first_frames[0].readings.size());
  for (const Frame& frame : first_frames) {
    for (const Reading& reading : frame.readings) {
      if (reading.flag != Flag::ok || std::isnan(reading.value)) continue;
      std::size_t key = samples[reading.sample];
      boost::hash_combine(key, channels[reading.channel]);
      boost::hash_combine(key, reading.time);
      values_.emplace_back(key, reading.value);
    }
  }
}

const Opening::Values& Opening::sorted_by_place() const {
  if (!std::exchange(is_sorted_, true)) std::ranges::sort(values_);
  return values_;
}

Opening::Likeness Opening::compare(const Opening& other) const {
  std::size_t shared = 0;
  std::size_t equal = 0;
  std::set<double> equal_values;
  for (auto left = sorted_by_place().begin(), right = other.sorted_by_place().begin();
       left != values_.end() && right != other.values_.end();) {
    if (left->first == right->first) {
      ++shared;
      if (const double value = (left++)->second; value == (right++)->second) {
        ++equal;
        equal_values.insert(value);
      }
    } else {
      ++(left->first < right->first ? left : right);
    }
  }
  if (shared == 0) return Likeness::disjoint;
  return 2 * equal > shared && equal_values.size() >= shared - equal ? Likeness::same : Likeness::different;
}

bool Opening::shares_values(const Opening& other) const {
  const auto sorted_values = [](const Opening& opening) {
    std::vector<double> values;
    values.reserve(opening.values_.size());
    for (const auto& [key, value] : opening.values_) values.push_back(value);
    std::ranges::sort(values);
    return values;
  };
  std::vector<double> shared;
  std::ranges::set_intersection(sorted_values(*this), sorted_values(other), std::back_inserter(shared));
  return shared.size() > 1 && 10 * shared.size() >= 9 * std::min(values_.size(), other.values_.size());
}

}  // namespace kinetrace
