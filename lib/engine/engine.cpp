#include "lib/engine/engine.hpp"

#include <cassert>
#include <new>
#include <utility>

#include "lib/core/digest.hpp"
#include "lib/core/validity.hpp"
#include "lib/engine/parts.hpp"

namespace kinetrace {

static_assert(std::is_trivially_destructible_v<EngineParts>, "An arena runs no destructors");

namespace {

constexpr Refusal small_arena = {"The arena", "is too small: it needs Arena::bytes_needed()"};
constexpr Refusal moved_away = {"The engine", "has been moved from"};

}  // namespace

Engine::Engine(Arena& arena, const Experiment& experiment, const Options& options)
    : refusal_(validate(experiment, options)) {
  if (refusal_) return;
  const std::span<std::byte> place = arena.take<std::byte>(sizeof(EngineParts));
  if (arena.holds()) {
    parts_ = new (place.data()) EngineParts(arena, experiment, options);
  } else {
    [[maybe_unused]] const EngineParts measured(arena, experiment, options);
  }
  if (arena.holds()) return;
  parts_ = nullptr;
  refusal_ = small_arena;
}

Engine::Engine(Engine&& other) noexcept { *this = std::move(other); }

Engine& Engine::operator=(Engine&& other) noexcept {
  parts_ = std::exchange(other.parts_, nullptr);
  refusal_ = std::exchange(other.refusal_, moved_away);
  return *this;
}

StepSummary Engine::step(std::span<const Observation> frame) noexcept {
  if (parts_ == nullptr) return {0, static_cast<Index>(frame.size()), refusal_};
  parts_->frame_start = parts_->history.end();
  parts_->network.forget_events();
  StepSummary summary;
  for (std::size_t element = 0; element < frame.size(); ++element) {
    const Refusal refusal = parts_->take(frame[element]);
    if (!refusal) {
      ++summary.accepted;
    } else if (summary.refused++ == 0) {
      summary.refusal = {refusal.place, refusal.cause, element};
    }
  }
  assert(parts_->history.end() == parts_->frame_start + summary.accepted);
  if (summary.accepted > 0) parts_->ranking.rank(parts_->network, parts_->menu, parts_->levels);
  return summary;
}

std::span<const Edge> Engine::edges_into(Index target) const noexcept {
  if (parts_ == nullptr || target >= parts_->experiment.species) return {};
  return parts_->network.search().edges().into(target);
}

std::span<const EdgeEvent> Engine::edge_events() const noexcept {
  if (parts_ == nullptr) return {};
  return parts_->network.search().events();
}

std::span<const Coupling> Engine::couplings() const noexcept {
  if (parts_ == nullptr) return {};
  return parts_->couplings.strongest();
}

std::span<const Suggestion> Engine::suggestions() const noexcept {
  if (parts_ == nullptr) return {};
  return parts_->ranking.suggestions();
}

Estimate Engine::estimate(Index series, Index species) const noexcept {
  if (parts_ == nullptr || series >= parts_->experiment.series || species >= parts_->experiment.species ||
      parts_->tracker.track(series).id == History::none)
    return {series, species, no_value, no_value, no_value};
  const History::Id id = parts_->tracker.track(series).id;
  const Cell& cell =
      (parts_->history.holds(id) ? parts_->history.cells(id) : parts_->tracker.cells(series))[species];
  return {series,    species, parts_->tracker.track(series).time,
          cell.mean, cell.sd, cell.measured() ? cell.reading : no_value};
}

std::uint64_t Engine::digest() const noexcept {
  if (parts_ == nullptr) return 0;
  std::uint64_t digest = parts_->state_digest ^ parts_->network.search().digest();
  for (const Coupling& coupling : couplings().first(std::min<std::size_t>(couplings().size(), 8))) {
    fold(digest, coupling.coupling);
  }
  for (const Suggestion& suggestion : suggestions()) fold(digest, suggestion.gain);
  return digest;
}

}  // namespace kinetrace
