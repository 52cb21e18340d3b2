#pragma once
#include <cstdint>
#include <vector>

#include "lib/run/events.hpp"

namespace kinetrace {

/// A bounded record of what each well read in each channel: every reading at first, then every second, every
/// fourth and so on. Its memory is taken at the start.
class WellLog {
 public:
  WellLog() = default;
  WellLog(std::size_t samples, Index channels);

  void add(const Reading& reading);
  /// By sample, channel and time.
  std::vector<Reading> readings() const;

 private:
  struct Entry {
    Reading reading;
    /// How many readings of its well and channel came before it.
    std::uint64_t number = 0;
  };

  Index channels_ = 0;
  /// A power of two.
  std::uint64_t stride_ = 1;
  std::vector<std::uint64_t> counts_;
  std::vector<Entry> entries_;
};

}  // namespace kinetrace
