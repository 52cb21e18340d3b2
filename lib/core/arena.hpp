#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace kinetrace {

/// Hands out 64-byte-aligned pieces of one buffer, and never takes them back.
///
/// Past the end of the buffer it keeps counting and returns empty spans. So constructing something on an
/// arena without a buffer measures it, and a constructor must write to its pieces only if `holds()`.
class Arena {
 public:
  /// Sums over a misaligned buffer round differently, which would break bit-exact replay.
  static constexpr std::size_t alignment = 64;

  Arena() = default;
  explicit Arena(std::span<std::byte> buffer) {
    void* start = buffer.data();
    std::size_t size = buffer.size();
    if (std::align(alignment, 0, start, size) != nullptr) buffer_ = {static_cast<std::byte*>(start), size};
  }

  template <class T>
  std::span<T> take(std::size_t count, const T& fill = T{}) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= alignment);
    const std::uint64_t start = used_;
    used_ += (std::uint64_t{count} * sizeof(T) + alignment - 1) / alignment * alignment;
    if (!holds()) return {};
    T* first = reinterpret_cast<T*>(buffer_.data() + start);
    std::uninitialized_fill_n(first, count, fill);
    return {first, count};
  }

  template <class T>
  std::span<T> copy(std::span<const T> values) {
    const std::span<T> piece = take<T>(values.size());
    if (holds()) std::copy(values.begin(), values.end(), piece.begin());
    return piece;
  }

  /// Whether everything taken so far fitted.
  bool holds() const { return buffer_.data() != nullptr && used_ <= buffer_.size(); }
  /// The size of a buffer, at any address, that holds everything taken so far.
  std::uint64_t bytes_needed() const { return used_ + alignment; }

 private:
  std::span<std::byte> buffer_;
  std::uint64_t used_ = 0;
};

/// A T whose constructor takes `(Arena&, arguments...)`, with a heap buffer of the right size.
template <class T>
class OnHeap {
 public:
  template <class... Arguments>
  explicit OnHeap(const Arguments&... arguments)
      : size_(bytes_needed(arguments...)),
        buffer_(std::make_unique_for_overwrite<std::byte[]>(size_)),
        arena_({buffer_.get(), size_}),
        value_(arena_, arguments...) {}
  OnHeap(const OnHeap&) = delete;
  OnHeap& operator=(const OnHeap&) = delete;

  template <class... Arguments>
  static std::uint64_t bytes_needed(const Arguments&... arguments) {
    Arena measure;
    [[maybe_unused]] const T value(measure, arguments...);
    return measure.bytes_needed();
  }

  T& operator*() { return value_; }
  const T& operator*() const { return value_; }
  T* operator->() { return &value_; }
  const T* operator->() const { return &value_; }

 private:
  std::size_t size_;
  std::unique_ptr<std::byte[]> buffer_;
  Arena arena_;
  T value_;
};

}  // namespace kinetrace
