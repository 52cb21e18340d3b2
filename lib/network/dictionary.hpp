#pragma once
#include <algorithm>
#include <span>

#include "lib/core/experiment.hpp"
#include "lib/network/fading.hpp"

namespace kinetrace {

/// The terms that all targets share: each shape of each species, shape by shape, then the inputs as they
/// are, and as they fade over each of `fading_times`.
struct Dictionary {
  Index species = 0;
  Index shapes = shape_count;
  std::span<const Input> inputs;

  Index sources() const { return species + static_cast<Index>(inputs.size()); }
  Index first_input_term() const { return species * shapes; }
  Index terms() const { return first_input_term() + input_shapes() * static_cast<Index>(inputs.size()); }
  /// Many inputs are a screen, in which each has too few series to show how it fades.
  Index input_shapes() const { return inputs.size() <= 16 && shapes > 1 ? 1 + fading_times.size() : 1; }
  Index source_of(Index term) const {
    return term < first_input_term()
               ? term % species
               : species + (term - first_input_term()) % static_cast<Index>(inputs.size());
  }

  /// The share of a species' effect on others that the inhibitors block.
  double blocked(Index source, std::span<const double> input_levels) const {
    double passed = 1;
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      if (input_levels[input] != 0 && is_target(source, inputs[input]))
        passed *= 1 - blocked_share(input_levels[input]);
    }
    return 1 - passed;
  }

  /// Whether some inhibitor is known to block this species.
  bool blockable(Index source) const {
    return std::ranges::any_of(inputs, [source](const Input& input) { return is_target(source, input); });
  }

  /// Calls visit(species, blocked(species, input_levels)) for the targets of the inhibitors that are present,
  /// which is quicker than asking for every species. A target of two inhibitors is visited twice.
  template <class Visit>
  void for_each_blocked(std::span<const double> input_levels, Visit visit) const {
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      if (input_levels[input] == 0) continue;
      for (const Index target : inputs[input].unseen_targets())
        if (target < species) visit(target, blocked(target, input_levels));
    }
  }

  /// All terms, for regulators at `levels`.
  void evaluate(std::span<const Scale> scales, std::span<const double> levels,
                std::span<const double> input_levels, const Fading& felt, std::span<double> out) const {
    const auto put = [&](Index source, double share_blocked) {
      const auto values = scales[source].shapes(levels[source], share_blocked);
      for (Index shape = 0; shape < shapes; ++shape) out[shape * species + source] = values[shape];
    };
    for (Index source = 0; source < species; ++source) put(source, 0);
    for_each_blocked(input_levels, put);
    auto term = std::copy_n(input_levels.begin(), inputs.size(), out.begin() + first_input_term());
    for (Index fading = 0; fading + 1 < input_shapes(); ++fading) {
      for (std::size_t input = 0; input < inputs.size(); ++input)
        *term++ = inputs[input].kind == Input::Kind::stimulus ? felt[fading] * input_levels[input] : 0;
    }
  }

 private:
  static bool is_target(Index source, const Input& input) {
    return std::ranges::count(input.unseen_targets(), source) > 0;
  }
};

}  // namespace kinetrace
