#pragma once
// Values that were worked out from two others show it in their numbers, whatever they are called.
#include <array>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kinetrace {

/// For each well or row: the supposed result, and the first and second source. None is 0.
using Triples = std::vector<std::array<double, 3>>;

/// The tolerance allows for three decimals of an absorbance.
bool is_difference(const Triples& triples);

/// A ratio may have been multiplied by any factor. Each source must explain some of it.
bool is_ratio(const Triples& triples);

/// More are a spectrum, and too many to try in pairs.
constexpr std::size_t most_formula_sources = 12;
/// Offers `settle` each pair of different sources, the first ones first, until it returns true.
void try_pairs_of_sources(std::span<const std::size_t> sources,
                          const std::function<bool(std::size_t, std::size_t)>& settle);
/// `operation` is "less" or "divided by".
std::string replacement_note(std::string_view result, std::string_view first, std::string_view operation,
                             std::string_view second);

}  // namespace kinetrace
