#pragma once
// The CPU's vectors of doubles. For the kernel library's own files only: their width differs by variant.
#include <cstddef>
#include <cstring>
#include <type_traits>
#include <utility>

namespace kinetrace::kernels {

#ifdef __AVX__
inline constexpr std::size_t lane_count = 4;
#else
inline constexpr std::size_t lane_count = 2;
#endif
using Lanes = double __attribute__((vector_size(lane_count * sizeof(double))));
using NarrowLanes = float __attribute__((vector_size(lane_count * sizeof(float))));

/// `Count` registers of type `Value` side by side in a row: Lanes, or double at the row's end.
template <class Value, std::size_t Count>
struct Strip {
  using Register = Value;
  static constexpr std::size_t count = Count;
  static constexpr std::size_t step = std::is_same_v<Value, double> ? 1 : lane_count;

  static Value load(const double* row, std::size_t index = 0) {
    Value value;
    std::memcpy(&value, row + index * step, sizeof value);
    return value;
  }
  static void store(double* row, std::size_t index, Value value) {
    std::memcpy(row + index * step, &value, sizeof value);
  }

  /// Floats are for storage: the arithmetic stays in doubles.
  static Value load(const float* row, std::size_t index = 0) {
    return widen(row + index * step, std::make_index_sequence<step>());
  }
  static void store(float* row, std::size_t index, Value value) {
    if constexpr (step == 1) {
      row[index] = static_cast<float>(value);
    } else {
      const auto narrow = __builtin_convertvector(value, NarrowLanes);
      std::memcpy(row + index * step, &narrow, sizeof narrow);
    }
  }

 private:
  template <std::size_t... Lane>
  static Value widen(const float* values, std::index_sequence<Lane...> /*lanes*/) {
    return Value{values[Lane]...};
  }
};

/// Covers columns first .. end - 1 with calls of visit(strip, column), widest strips first.
template <class Visit>
inline __attribute__((always_inline)) void for_each_strip(std::size_t first, std::size_t end, Visit visit) {
  std::size_t column = first;
  for (; column + 3 * lane_count <= end; column += 3 * lane_count) visit(Strip<Lanes, 3>{}, column);
  if (column + 2 * lane_count <= end) {
    visit(Strip<Lanes, 2>{}, column);
    column += 2 * lane_count;
  } else if (column + lane_count <= end) {
    visit(Strip<Lanes, 1>{}, column);
    column += lane_count;
  }
  if constexpr (lane_count > 2) {
    if (end - column == 3) visit(Strip<double, 3>{}, column);
    if (end - column == 2) visit(Strip<double, 2>{}, column);
  }
  if (end - column == 1) visit(Strip<double, 1>{}, column);
}

/// The same with one register at a time.
template <class Visit>
inline __attribute__((always_inline)) void for_each_vector(std::size_t columns, Visit visit) {
  std::size_t column = 0;
  for (; column + lane_count <= columns; column += lane_count) visit(Strip<Lanes, 1>{}, column);
  for (std::size_t left = columns % lane_count; left > 0; --left) visit(Strip<double, 1>{}, column++);
}

/// Covers `count` things with calls of visit(size, first), where `size` is a constant of at most `Most`.
template <std::size_t Most, class Visit>
inline __attribute__((always_inline)) void for_each_group(std::size_t count, Visit visit,
                                                          std::size_t first = 0) {
  for (; first + Most <= count; first += Most) visit(std::integral_constant<std::size_t, Most>(), first);
  if constexpr (Most > 1) for_each_group<Most - 1>(count, visit, first);
}

}  // namespace kinetrace::kernels
