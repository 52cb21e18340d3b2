#include "adapters/json/model_json.hpp"

#include "lib/run/describe.hpp"

namespace kinetrace {
namespace {

using Ordered = nlohmann::ordered_json;

Ordered scores_json(std::span<const Validation::Score> scores, const char* key) {
  Ordered array = Ordered::array();
  for (const Validation::Score& score : scores) {
    array.push_back({{key, score.name},
                     {"error", score.error},
                     {"look_up_error", score.look_up_error},
                     {"covered", score.covered}});
  }
  return array;
}

/// A row for each species, to five digits.
Ordered curves_of(std::span<const double> values, std::size_t times) {
  Ordered rows = Ordered::array();
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (at % times == 0) rows.push_back(Ordered::array());
    const double unit = std::pow(10.0, 4 - std::floor(std::log10(std::abs(values[at]) + 1e-290)));
    rows.back().push_back(unit >= 1 ? std::round(values[at] * unit) / unit : std::round(values[at]));
  }
  return rows;
}

}  // namespace

Ordered suggestions_json(const GroupResults& group) {
  const Names& names = group.names;
  Ordered array = Ordered::array();
  for (std::size_t i = 0; i < std::min(group.suggestion_texts.size(), group.results.suggestions.size());
       ++i) {
    const SuggestionText& text = group.suggestion_texts[i];
    const Suggestion& one = group.results.suggestions[i];
    const std::size_t sources = names.species.size() + names.inputs.size();
    Ordered question;
    if (one.source < sources && one.target < names.species.size()) {
      question = {{"source", names.source(one.source)},
                  {"target", names.species[one.target]},
                  {"rival", one.rival < sources ? Ordered(names.source(one.rival)) : Ordered()},
                  {"time", one.read_at},
                  {"if_present", one.if_present},
                  {"if_absent", one.if_absent}};
    }
    array.push_back({{"rank", i + 1},
                     {"action", text.action},
                     {"target", text.target},
                     {"gain", one.gain},
                     {"reason", text.reason},
                     {"treatment", text.treatment},
                     {"to_obtain", one.to_obtain},
                     {"question", question}});
  }
  return array;
}

Ordered validation_json(const Validation& validation) {
  if (validation.conditions.empty()) return nullptr;
  return {{"summary", describe_validation(validation)},
          {"error", validation.overall.error},
          {"look_up_error", validation.overall.look_up_error},
          {"covered", validation.overall.covered},
          {"conditions", scores_json(validation.conditions, "condition")},
          {"species", scores_json(validation.species, "species")}};
}

Ordered what_if_json(const GroupResults& group) {
  if (!group.results.predictor) return nullptr;
  const WhatIf menu = what_if(*group.results.predictor);
  if (menu.cases.size() < 2 || menu.times.size() < 2) return nullptr;
  const Names& names = group.names;
  Ordered json = {{"times", menu.times}};
  for (const Index species : menu.species) json["species"].push_back(names.species[species]);
  for (const Treatment& stimulus : menu.stimuli)
    json["stimuli"].push_back(describe_treatment(stimulus, names));
  for (const WhatIf::Inhibitor& inhibitor : menu.inhibitors) {
    Ordered blocks = Ordered::array();
    for (const Index species : inhibitor.blocks) blocks.push_back(names.species[species]);
    json["inhibitors"].push_back(
        {{"name", inhibitor.treatment.empty() ? "none" : describe_treatment(inhibitor.treatment, names)},
         {"blocks", blocks},
         {"tried", inhibitor.tried}});
  }
  for (std::size_t place = 0; place < menu.cases.size(); ++place) {
    const Prediction& one = menu.cases[place];
    json["cases"].push_back({{"stimulus", place / menu.inhibitors.size()},
                             {"inhibitor", place % menu.inhibitors.size()},
                             {"measured", one.measured},
                             {"note", describe_novelty(one.novelty, names)},
                             {"mean", curves_of(one.mean, menu.times.size())},
                             {"low", curves_of(one.low, menu.times.size())},
                             {"high", curves_of(one.high, menu.times.size())}});
  }
  return json;
}

}  // namespace kinetrace
