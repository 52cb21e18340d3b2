#pragma once
// Responses in words and as columns, the same in files, JSON, Python and on the wire.
#include <array>

#include "lib/run/run_results.hpp"

namespace kinetrace {

struct TreatmentText {
  /// As in "stim:EGF" or "stim:EGF + stim:IGF"; "time" if the run has no input.
  std::string input;
  /// What both sides had, as in "inhibit:MEK at 0.5"; or empty.
  std::string given;
  /// As in "untreated" or "time 0". Of differences, the other group.
  std::string control;
};
std::vector<TreatmentText> describe_treatments(const Responses& responses, const Names& names);

struct ResponseNumber {
  const char* name;
  double (*of)(const ResponseRow&);
};

inline constexpr std::array response_numbers = std::to_array<ResponseNumber>({
    {"q", [](const ResponseRow& r) { return r.q; }},
    {"effect", [](const ResponseRow& r) { return r.effect.value; }},
    {"low", [](const ResponseRow& r) { return r.effect.low; }},
    {"high", [](const ResponseRow& r) { return r.effect.high; }},
    {"onset", [](const ResponseRow& r) { return r.onset; }},
    {"peak_time", [](const ResponseRow& r) { return r.peak_time.value; }},
    {"ec50", [](const ResponseRow& r) { return r.ec50.value; }},
    {"ec50_low", [](const ResponseRow& r) { return r.ec50.low; }},
    {"ec50_high", [](const ResponseRow& r) { return r.ec50.high; }},
    {"hill_slope", [](const ResponseRow& r) { return r.hill_slope; }},
    {"peak_low", [](const ResponseRow& r) { return r.peak_time.low; }},
    {"peak_high", [](const ResponseRow& r) { return r.peak_time.high; }},
    {"lasting", [](const ResponseRow& r) { return r.lasting; }},
    {"removed", [](const ResponseRow& r) { return r.removed.value; }},
    {"removed_low", [](const ResponseRow& r) { return r.removed.low; }},
    {"removed_high", [](const ResponseRow& r) { return r.removed.high; }},
    {"dose", [](const ResponseRow& r) { return r.dose; }},
});

/// The columns of text that follow the numbers, and a row's cells in them.
inline constexpr std::array response_words{"given", "control", "course", "cluster"};
std::array<std::string, response_words.size()> response_words_of(const ResponseRow& row,
                                                                 const Responses& responses,
                                                                 const TreatmentText& treatment);

}  // namespace kinetrace
