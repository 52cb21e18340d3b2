#pragma once
#include <boost/circular_buffer.hpp>
#include <cassert>
#include <new>

#include "lib/core/arena.hpp"

namespace kinetrace {

/// A boost::circular_buffer that lies wholly in an arena, and can be used if that holds. Like a span, this
/// only refers to it. An item stays in its slot, whose number can index other tables.
template <class T>
class Ring {
 public:
  /// Gives the buffer, which allocates once, the piece of the arena that was set aside for it.
  struct PieceAllocator {
    using value_type = T;
    T* piece = nullptr;

    T* allocate(std::size_t) const noexcept { return piece; }
    void deallocate(T*, std::size_t) const noexcept {}
    bool operator==(const PieceAllocator&) const = default;
  };
  using Buffer = boost::circular_buffer<T, PieceAllocator>;

  Ring(Arena& arena, std::size_t capacity)
      : slots_(arena.take<T>(capacity)),
        buffer_(reinterpret_cast<Buffer*>(arena.take<std::byte>(sizeof(Buffer)).data())) {
    if (arena.holds()) clear();
  }

  Buffer& operator*() { return *buffer_; }
  const Buffer& operator*() const { return *buffer_; }
  Buffer* operator->() { return buffer_; }
  const Buffer* operator->() const { return buffer_; }

  /// Unlike the buffer's own clear(), it starts again from slot 0.
  void clear() {
    // The bound lets the compiler drop Boost's length_error, which needs a heap.
    const std::size_t capacity = std::min<std::size_t>(slots_.size(), PTRDIFF_MAX / sizeof(T));
    buffer_ = new (buffer_) Buffer(capacity, PieceAllocator{slots_.data()});
  }

  /// Returns the item's slot, which was the oldest item's if the ring was full.
  std::size_t push(const T& item) {
    assert(!slots_.empty());
    buffer_->push_back(item);
    return slot_of(buffer_->back());
  }
  std::size_t slot_of(const T& item) const { return static_cast<std::size_t>(&item - slots_.data()); }
  /// The items by slot, not by age.
  std::span<T> by_slot() { return slots_.first(buffer_->size()); }
  std::span<const T> by_slot() const { return slots_.first(buffer_->size()); }

 private:
  std::span<T> slots_;
  Buffer* buffer_;
};

}  // namespace kinetrace
