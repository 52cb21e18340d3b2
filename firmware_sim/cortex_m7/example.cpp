// The engine on a static arena: a pulsed stimulus runs down a cascade of 8 species, and the engine finds it.
#include <array>
#include <kinetrace.hpp>

#include "firmware_sim/cortex_m7/board.hpp"
#include "lib/core/random.hpp"

namespace {

using kinetrace::Index;

constexpr Index species = 8;
constexpr Index time_points = 300;

alignas(kinetrace::Arena::alignment) std::array<std::byte, 384 * 1024> memory;

/// Stands in for a detector. Each species follows the one before it, and the first follows the stimulus.
class Cascade {
 public:
  Cascade() { levels_.fill(1); }

  void advance(double dose) {
    constexpr int pieces = 10;
    for (int piece = 0; piece < pieces; ++piece) {
      for (Index index = 0; index < species; ++index) {
        const double drive = index == 0 ? dose : levels_[index - 1] - 1;
        levels_[index] += 0.4 / pieces * (1 + 0.9 * drive - levels_[index]) + 0.01 * random_.normal();
      }
    }
  }
  std::span<const double> levels() const { return levels_; }

 private:
  std::array<double, species> levels_{};
  kinetrace::Random random_;
};

/// Prints the likely edges, and returns whether they include the whole cascade and few others.
bool report_edges(const kinetrace::Engine& engine) {
  Index right = 0;
  Index wrong = 0;
  for (Index target = 0; target < species; ++target) {
    for (const kinetrace::Edge& edge : engine.edges_into(target)) {
      if (edge.probability < 0.5) continue;
      ++(edge.source == (target == 0 ? species : target - 1) && edge.weight > 0 ? right : wrong);
      edge.source == species ? board::print("stimulus") : board::print(edge.source);
      board::print(" -> ");
      board::print(target);
      board::print(": ");
      board::print(static_cast<std::size_t>(100 * edge.probability));
      board::print("%\n");
    }
  }
  return right == species && wrong <= species / 2;
}

}  // namespace

bool run_example() {
  const std::array<kinetrace::Input, 1> inputs = {};
  kinetrace::Arena arena(memory);
  kinetrace::Engine engine(arena, {.species = species, .inputs = inputs},
                           {.history_capacity = 128, .window_frames = 64});
  board::print("arena bytes: ");
  board::print(arena.bytes_needed());
  board::print("\n");
  if (engine.refusal()) return false;

  Cascade cascade;
  for (Index time = 0; time < time_points; ++time) {
    const double dose = time % 23 < 9 ? 1 : 0;
    const kinetrace::Observation observation = {
        .time = 1.0 * time, .values = cascade.levels(), .inputs = {&dose, 1}};
    engine.step({&observation, 1});
    cascade.advance(dose);
  }
  board::print("stack bytes: ");
  board::print(board::stack_bytes_used());
  board::print("\n");
  return report_edges(engine);
}
