#include "lib/kernels/cycle.hpp"

#include "lib/kernels/lanes.hpp"

namespace kinetrace::kernels {
namespace {

using Floats = float __attribute__((vector_size(sizeof(Lanes))));
constexpr std::size_t float_count = sizeof(Floats) / sizeof(float);

Floats load_floats(const float* from) {
  Floats values;
  std::memcpy(&values, from, sizeof values);
  return values;
}
void store_floats(float* to, Floats values) { std::memcpy(to, &values, sizeof values); }

/// Over one step of x' = (aim - x) decays / step, with an aim that runs straight,
///   x1 = aim1 - mean (aim1 - aim0) + left (x0 - aim0),  left = exp(-decays),  mean = (1 - left) / decays.
/// The exponential is one over the first terms of its series, which is exact for slow and for fast steps.
template <class T>
struct Relaxation {
  explicit Relaxation(T decays) {
    const T series = 1 + decays * (0.5F + decays * (1.0F / 6 + decays * (1.0F / 24)));
    left = 1 / (1 + decays * series);
    mean = series * left;
  }
  Floats advance(Floats level, Floats aim_before, Floats aim) const {
    return aim - mean * (aim - aim_before) + left * (level - aim_before);
  }
  T left, mean;
};

/// Beyond this nothing is left, and the series still fits a float.
constexpr float most_decays = 1e6F;

/// A cycle's rate equation is x' = (aim - x) speed(x), where the aim is the steady state of Goldbeter and
/// Koshland (1981) and speed(x) is proportional to (base + tilt x) / ((1 + s x) (1 + s - s x)).
struct Drive {
  Drive() = default;
  Drive(Floats on, Floats off, float saturation) : tilt(saturation * (on - off)) {
    const Floats linear = on + off - tilt;
    const Floats square = linear * linear + 4 * tilt * on;
    Floats root{};
    for (std::size_t lane = 0; lane < float_count; ++lane)
      root[lane] = __builtin_sqrtf(__builtin_fabsf(square[lane]));
    base = 0.5F * (root + linear) + 1e-20F;
    aim = on / base;
  }
  Floats tilt{}, base{}, aim{};
};

// Each step waits for the one before, so several registers go side by side.
template <std::size_t Count>
void run_columns(ConstFloatView on, const float* off, const float* steps, const CycleRates& rates,
                 std::size_t column, float* out) {
  const float s = rates.saturation;
  const auto drive_at = [&](std::size_t at) {
    return Drive(rates.basal + load_floats(on.data + at),
                 1 + (off == nullptr ? Floats{} : load_floats(off + at)), s);
  };
  Drive before[Count];
  Floats levels[Count];
  for (std::size_t part = 0; part < Count; ++part) {
    before[part] = drive_at(column + part * float_count);
    levels[part] = before[part].aim;
  }
  for (std::size_t row = 0; row < on.rows; ++row, column += on.columns) {
    const float scale = 0.5F * rates.rate * steps[row] * (1 + 0.5F * s);
#pragma GCC unroll 3
    for (std::size_t part = 0; part < Count; ++part) {
      const Drive now = drive_at(column + part * float_count);
      const Floats base = scale * (now.base + before[part].base);
      const Floats tilt = scale * (now.tilt + before[part].tilt);
      const auto room = [&](Floats x) { return (1 + s * x) * (1 + s - s * x); };
      // The speed is taken halfway through the step, as far as the speed at its start can tell.
      const Floats level = levels[part];
      const Floats push = base + tilt * level;
      const Floats halfway =
          level + (0.5F * (now.aim + before[part].aim) - level) * push / (push + 2 * room(level));
      const Floats decays = (base + tilt * halfway) / room(halfway);
      levels[part] = Relaxation<Floats>(decays < most_decays ? decays : most_decays)
                         .advance(level, before[part].aim, now.aim);
      store_floats(out + column + part * float_count, levels[part]);
      before[part] = now;
    }
  }
}

/// The tile of `out` whose corner is at (top, left).
template <std::size_t Rows, std::size_t Count>
void multiply_tile(ConstFloatView a, ConstFloatView b, FloatView out, std::size_t top, std::size_t left) {
  Floats sums[Rows][Count] = {};
  for (std::size_t inner = 0; inner < b.rows; ++inner) {
    for (std::size_t row = 0; row < Rows; ++row) {
      for (std::size_t part = 0; part < Count; ++part)
        sums[row][part] += a(top + row, inner) * load_floats(&b(inner, left + part * float_count));
    }
  }
  for (std::size_t row = 0; row < Rows; ++row) {
    for (std::size_t part = 0; part < Count; ++part)
      store_floats(&out(top + row, left + part * float_count), sums[row][part]);
  }
}

}  // namespace

void saturate_waveform(ConstFloatView in, float half, float* out) noexcept {
  for (std::size_t at = 0; at < in.rows * in.columns; at += float_count) {
    const Floats x = load_floats(in.data + at);
    store_floats(out + at, x * (1 + half) / (half + x));
  }
}

void follow_waveform(ConstFloatView in, const float* steps, float rate, float* out) noexcept {
  for (std::size_t column = 0; column < in.columns; column += float_count) {
    Floats aim = load_floats(in.data + column);
    Floats level = aim;
    for (std::size_t row = 0, at = column; row < in.rows; ++row, at += in.columns) {
      const Floats before = std::exchange(aim, load_floats(in.data + at));
      level = Relaxation<float>(std::min(rate * steps[row], most_decays)).advance(level, before, aim);
      store_floats(out + at, level);
    }
  }
}

void mix_waveform(ConstFloatView in, float weight, float keep, float constant, const float* factors,
                  float* out) noexcept {
  for (std::size_t at = 0; at < in.rows * in.columns; at += float_count) {
    Floats sum = weight * load_floats(in.data + at) + constant;
    if (keep != 0) sum += keep * load_floats(out + at);
    sum = sum > 0 ? sum : 0;
    store_floats(out + at, factors == nullptr ? sum : sum * load_floats(factors + at));
  }
}

void run_cycle(ConstFloatView on, const float* off, const float* steps, const CycleRates& rates,
               float* out) noexcept {
  for_each_group<3>(on.columns / float_count, [&](auto count, std::size_t first) {
    run_columns<count>(on, off, steps, rates, first * float_count, out);
  });
}

void multiply_floats(ConstFloatView a, ConstFloatView b, FloatView out) noexcept {
  for_each_group<3>(b.columns / float_count, [&](auto count, std::size_t first) {
    for_each_group<4>(a.rows, [&, left = first * float_count](auto height, std::size_t top) {
      multiply_tile<height, decltype(count)::value>(a, b, out, top, left);
    });
  });
}

// Each sum waits for its last term, so several rows go side by side.
void weigh_float_rows(ConstFloatView rows, const float* weights, double* out) noexcept {
  for_each_group<4>(rows.rows, [&](auto height, std::size_t top) {
    Floats sums[height] = {};
    for (std::size_t at = 0; at < rows.columns; at += float_count) {
      for (std::size_t row = 0; row < height; ++row)
        sums[row] += load_floats(rows.row(top + row) + at) * load_floats(weights + at);
    }
    for (std::size_t row = 0; row < height; ++row) {
      float sum = 0;
      for (std::size_t lane = 0; lane < float_count; ++lane) sum += sums[row][lane];
      out[top + row] = sum;
    }
  });
}

}  // namespace kinetrace::kernels
