#pragma once
#include <memory>
#include <memory_resource>

#include "lib/core/observation.hpp"

namespace kinetrace {

/// Copies what observations refer to, and keeps it for as long as it lives.
class ObservationStore {
 public:
  Observation keep(Observation observation) {
    move_in(observation.values);
    move_in(observation.inputs);
    move_in(observation.flags);
    move_in(observation.replicates);
    move_in(observation.inputs_since_last);
    return observation;
  }
  std::size_t bytes() const { return bytes_; }

 private:
  template <class T>
  void move_in(std::span<const T>& values) {
    T* const copy = std::pmr::polymorphic_allocator<T>(memory_.get()).allocate(values.size());
    std::uninitialized_copy(values.begin(), values.end(), copy);
    values = {copy, values.size()};
    bytes_ += values.size_bytes();
  }

  std::unique_ptr<std::pmr::monotonic_buffer_resource> memory_ =
      std::make_unique<std::pmr::monotonic_buffer_resource>();
  std::size_t bytes_ = 0;
};

}  // namespace kinetrace
