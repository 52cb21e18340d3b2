#pragma once
// The two ways of choosing among options. Each takes up to `count` of them, then some that are to be
// obtained, and chooses each as if those before it had been done.
#include "lib/design/suggest.hpp"

namespace kinetrace {

/// Whether it has the options of one of the others or, if it is to be obtained, that one's inhibitor.
bool repeats_any(const Suggestion& suggestion, std::span<const Suggestion> others);

/// By the draws of the kinetic fit, which the knowledge must have. It takes no kicks.
std::vector<Suggestion> choose_by_draws(const Knowledge& knowledge, const std::vector<Suggestion>& options,
                                        std::size_t count, std::size_t count_to_obtain, Workers& workers);

/// By the regression of steps, for runs that cycles do not account for. Given a menu, it combines its
/// options.
std::vector<Suggestion> choose_by_steps(const Knowledge& knowledge, const Menu& menu,
                                        const std::vector<Suggestion>& options, std::size_t count,
                                        std::size_t count_to_obtain, const Workers& workers);

}  // namespace kinetrace
