#include "adapters/watch/likeness.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <cmath>
#include <iterator>
#include <set>

namespace kinetrace {

Opening::Opening(const RunDescription& description, std::span<const Frame> all_frames) {
  for (const Frame& frame : all_frames.first(std::min(frames, all_frames.size()))) {
    for (const Reading& reading : frame.readings) {
      if (reading.flag != Flag::ok || std::isnan(reading.value)) continue;
      std::size_t key = 0;
      boost::hash_combine(key, description.samples[reading.sample].plate);
      boost::hash_combine(key, description.samples[reading.sample].name);
      boost::hash_combine(key, description.channels[reading.channel]);
      boost::hash_combine(key, reading.time);
      values_.emplace_back(key, reading.value);
    }
  }
  std::ranges::sort(values_);
}

Opening::Likeness Opening::compare(const Opening& other) const {
  std::size_t shared = 0;
  std::size_t equal = 0;
  std::set<double> equal_values;
  for (auto left = values_.begin(), right = other.values_.begin();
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
