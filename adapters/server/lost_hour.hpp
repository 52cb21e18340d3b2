#pragma once
#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/core/observation.hpp"

namespace kinetrace::server {

/// Tells a sender's clock that was put forward by an hour from a pause of an hour, which looks the same in
/// the frames: if they have been arriving as they were taken, a pause delays the next arrival too.
class LostHourWatch {
 public:
  /// Takes each frame's time and arrival. Returns whether an hour was lost just before it.
  bool note(double time_s, double arrived_s) {
    constexpr int steps_of_proof = 3;
    if (time_s == time_s_) return false;
    const double step_s = time_s - std::exchange(time_s_, time_s);
    const double waited_s = arrived_s - std::exchange(arrived_s_, arrived_s);
    const auto took = [&](double span_s) {
      return std::abs(span_s - waited_s) < std::fmin(0.25 * span_s, 300);
    };
    const bool has_lost_hour = timely_steps_ >= steps_of_proof && took(step_s - 3600);
    timely_steps_ = took(step_s) ? std::min(timely_steps_ + 1, steps_of_proof) : 0;
    return has_lost_hour;
  }

 private:
  double time_s_ = no_value;
  double arrived_s_ = no_value;
  int timely_steps_ = 0;
};

}  // namespace kinetrace::server
