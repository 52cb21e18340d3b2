#pragma once
// Numbers and times as a person would write them in a sentence.
#include <string>
#include <string_view>

namespace kinetrace {

/// To so many significant digits, and without an exponent for any usual size.
std::string amount_text(double value, int digits = 6);

/// A time in the run's `unit`, in whichever unit suits it: "45 s", "16 min 40 s" or "2.5 h"; without a unit,
/// "time 12". It is as short as it can be while it is off by no more than `slack`.
std::string time_in_words(double time, std::string_view unit, double slack = 0);

/// An estimated time, such as "7 min" or "13 h": right to a twentieth of what has passed `since` a treatment.
std::string rough_time_in_words(double time, std::string_view unit, double since);

}  // namespace kinetrace
