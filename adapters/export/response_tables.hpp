#pragma once
// The tables of responses and kinases as text. Each has a last column `group` if any group has a name.
#include <span>
#include <string>

#include "lib/run/run_results.hpp"

namespace kinetrace {

std::string responses_csv(std::span<const GroupResults> groups);
/// The same columns, for how the groups' responses differ.
std::string differences_csv(std::span<const GroupResults> groups);
std::string kinases_csv(std::span<const GroupResults> groups);

/// Without a dose: "EGF" for "stim:EGF", and "MEK inhibitor" for "inhibit:MEK".
std::string input_in_words(const std::string& input);

/// A few lines for a terminal, with at most so many responders.
std::vector<std::string> response_lines(const Responses& responses, const Names& names, std::size_t most);

}  // namespace kinetrace
