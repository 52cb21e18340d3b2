#include "lib/run/response_columns.hpp"

#include <charconv>

namespace kinetrace {
namespace {

std::string six_digits(double value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), value, std::chars_format::general, 6).ptr};
}

void join_to(std::string& list, const std::string& item) { list += (list.empty() ? "" : " + ") + item; }

}  // namespace

std::vector<TreatmentText> describe_treatments(const Responses& responses, const Names& names) {
  std::vector<TreatmentText> texts;
  for (const TestedTreatment& treatment : responses.treatments) {
    TreatmentText& text = texts.emplace_back();
    for (const Index input : treatment.inputs) join_to(text.input, names.inputs[input]);
    if (text.input.empty()) text.input = "time";
    for (Index input = 0; input < treatment.given.size(); ++input) {
      const double dose = treatment.given[input];
      if (dose != 0) join_to(text.given, names.inputs[input] + (dose == 1 ? "" : " at " + six_digits(dose)));
    }
    if (!responses.versus.empty()) {
      text.control = responses.versus;
    } else if (treatment.control == Control::without) {
      text.control = text.given.empty() ? "untreated" : text.given;
    } else {
      text.control =
          treatment.control == Control::ratio ? "a ratio of 1" : "time " + six_digits(treatment.start);
    }
  }
  return texts;
}

std::array<std::string, response_words.size()> response_words_of(const ResponseRow& row,
                                                                 const Responses& responses,
                                                                 const TreatmentText& treatment) {
  return {treatment.given, treatment.control, course_word(row.course),
          row.cluster == no_index
              ? ""
              : std::to_string(row.cluster + 1) + ": " + responses.clusters[row.cluster].label};
}

}  // namespace kinetrace
