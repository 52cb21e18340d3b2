#include "lib/maxent/rolling.hpp"

#include <new>

#include "lib/maxent/rolling_state.hpp"

namespace kinetrace {
namespace {

constexpr std::size_t live_couplings = 200;

/// In the units of CouplingSolver::advance: 2 thousand at 8 species, 100 thousand at 100, 50 million at
/// 10,000.
std::int64_t coupling_work_per_observation(std::int64_t species) {
  return 1000 + std::min(10 * species * species, 70'000 + 200 * species) + species * species / 2;
}

}  // namespace

Index RollingCouplings::capacity(Index species, Index series, const Options& options) noexcept {
  if (options.window_frames > 0)
    return std::clamp<std::uint64_t>(std::uint64_t{options.window_frames} * series, 1, no_index);
  // The work is cubic in the smaller of species and observations, so with many species the window is short.
  constexpr Index observations = 512;
  series = std::max<Index>(series, 1);
  return series * std::max<Index>((observations + series - 1) / series, species <= observations ? 16 : 1);
}

RollingCouplings::State::State(Arena& arena, Index species_count, Index capacity, bool use_pseudo_inverse)
    : species(species_count),
      pseudo_inverse(use_pseudo_inverse),
      keeps_sums(capacity > species),
      window(arena, std::size_t{capacity} * species),
      sums(arena, keeps_sums ? species : 0),
      fresh_sums(arena, keeps_sums ? species : 0),
      solver(arena, species, std::min(capacity, species), live_couplings, pseudo_inverse),
      strongest(arena.take<Coupling>(
          std::min<std::uint64_t>(live_couplings, std::uint64_t{species} * species / 2))) {}

RollingCouplings::RollingCouplings(Arena& arena, Index species, Index series, const Options& options) {
  const std::span<std::byte> place = arena.take<std::byte>(sizeof(State));
  const auto make = [&] {
    return State(arena, std::max<Index>(species, 1), capacity(species, series, options),
                 options.pseudo_inverse_couplings);
  };
  // It owns nothing outside the arena, so it is never destroyed.
  if (arena.holds() && species > 0) {
    state_ = new (place.data()) State(make());
  } else {
    make();
  }
  if (!arena.holds()) state_ = nullptr;
}

void RollingCouplings::State::push(std::span<const double> values) {
  if (keeps_sums) sums.add(values, 1);
  if (keeps_sums && window->full()) {
    sums.add(row(0), -1);
    fresh_sums.add(values, 1);
    if (fresh_sums.rows() == rows()) {
      std::swap(sums, fresh_sums);
      fresh_sums.clear();
    }
  }
  for (const double value : values) window->push_back(value);
}

std::size_t RollingCouplings::State::start_pass() {
  if (rows() > species) {
    sums.centre_into(solver.start_from_cross_products(rows()));
    return std::size_t{species} * species / 2;
  }
  const MatrixView copy = solver.start_from_rows(rows());
  for (std::size_t i = 0; i < copy.rows; ++i) std::ranges::copy(row(i), copy.row(i));
  return window->size() / 2;
}

void RollingCouplings::add(std::span<const double> values) noexcept {
  if (state_ == nullptr || values.size() != state_->species) return;
  State& state = *state_;
  state.push(values);
  state.credit = std::min<std::int64_t>(state.credit, 0) + coupling_work_per_observation(state.species);
  if (state.solver.done()) state.credit -= state.start_pass();
  while (state.credit > 0 && !state.solver.done()) state.credit -= state.solver.advance();
  if (!state.solver.done()) return;
  std::ranges::copy(state.solver.strongest(), state.strongest.begin());
  state.strongest_count = state.solver.strongest().size();
}

std::span<const Coupling> RollingCouplings::strongest() const noexcept {
  if (state_ == nullptr) return {};
  return state_->strongest.first(state_->strongest_count);
}

}  // namespace kinetrace
