#include "adapters/export/response_tables.hpp"

#include <fmt/format.h>

#include <cmath>

#include "adapters/export/result_table.hpp"
#include "lib/run/describe.hpp"
#include "lib/run/number_words.hpp"
#include "lib/run/response_columns.hpp"

namespace kinetrace {
namespace {

constexpr int response_digits = 6;

std::string response_table(std::span<const GroupResults> groups, Responses Results::* list) {
  std::vector<std::string_view> header{"species", "input"};
  for (const ResponseNumber& column : response_numbers) header.emplace_back(column.name);
  header.insert(header.end(), response_words.begin(), response_words.end());
  ResultTable table(groups, header);

  std::vector<std::vector<TreatmentText>> treatments;
  std::vector<std::pair<std::size_t, const ResponseRow*>> rows;
  for (const GroupResults& group : groups) {
    for (const ResponseRow& row : (group.results.*list).rows) rows.emplace_back(treatments.size(), &row);
    treatments.push_back(describe_treatments(group.results.*list, group.names));
  }
  std::ranges::stable_sort(rows, {}, [](const auto& row) { return row.second->q; });
  for (const auto& [group, row] : rows) {
    const TreatmentText& treatment = treatments[group][row->treatment];
    table.text(groups[group].names.species[row->species]).text(treatment.input);
    for (const ResponseNumber& column : response_numbers) table.number(column.of(*row), response_digits);
    for (const std::string& word : response_words_of(*row, groups[group].results.*list, treatment))
      table.text(word);
    table.end_row_of(groups[group]);
  }
  return table.take();
}

std::string change_in_words(const ResponseRow& row, bool in_log2) {
  const auto [value, low, high] = row.effect;
  if (!in_log2) return fmt::format("{:+.3g} ({:.3g} to {:.3g})", value, low, high);
  const auto fold = [side = value > 0 ? 1 : -1](double change) {
    const double times = std::exp2(side * change);
    return fmt::format("{:.{}f}", times, times < 2 ? 2 : times < 20 ? 1 : 0);
  };
  return fmt::format("{} {}-fold ({} to {})", value > 0 ? "up" : "down", fold(value),
                     fold(value > 0 ? low : high), fold(value > 0 ? high : low));
}

/// As in "EGF 50 ng/ml, with MEK inhibitor (90% block)". Inputs that came together have no one dose.
std::string tested_in_words(const ResponseRow& row, const TestedTreatment& tested, const Names& names) {
  const auto first_input = static_cast<Index>(names.species.size());
  std::vector<std::string> inputs;
  inputs.reserve(tested.inputs.size());
  for (const Index input : tested.inputs) {
    inputs.push_back(std::isnan(row.dose)
                         ? input_in_words(names.inputs[input])
                         : describe_treatment(Treatment{{0, first_input + input, row.dose}}, names));
  }
  Treatment given;
  for (Index input = 0; input < tested.given.size(); ++input)
    if (tested.given[input] != 0) given.push_back({0, first_input + input, tested.given[input]});
  return (inputs.empty() ? "over time" : fmt::format("{}", fmt::join(inputs, " + "))) +
         (given.empty() ? "" : ", with " + describe_treatment(given, names));
}

std::string half_dose_in_words(double level, const std::string& input, const Names& names) {
  const auto unit = std::ranges::find(names.dose_units, input, &InputUnit::input);
  return (input.starts_with("inhibit:") ? "IC50 " : "EC50 ") +
         (unit == names.dose_units.end() ? amount_text(level, 3)
                                         : amount_text(level * unit->dose_per_level, 3) + " " + unit->unit);
}

std::string response_in_words(const ResponseRow& row, const Responses& responses, const Names& names) {
  const TestedTreatment& tested = responses.treatments[row.treatment];
  std::string text = fmt::format("{}: {} at {}", tested_in_words(row, tested, names),
                                 change_in_words(row, responses.in_log2),
                                 rough_time_in_words(row.peak_time.value, names.time_unit, tested.start));
  if (row.course != Persistence::unclear) text += fmt::format(", {}", course_word(row.course));
  if (!std::isnan(row.ec50.value) && !tested.inputs.empty())
    text += ", " + half_dose_in_words(row.ec50.value, names.inputs[tested.inputs.front()], names);
  if (row.removed.value > 0) {
    text += fmt::format(", removes {:.0f}% of the response{}", 100 * row.removed.value,
                        row.removed.low > 1 ? " (it is reversed)" : "");
  }
  return text;
}

/// The clearest responses, by treatment and then size. An input's effect on a species is taken once, on the
/// plainest background that shows at least half of it.
std::vector<const ResponseRow*> rows_to_show(const Responses& responses, std::size_t most) {
  const auto tested = [&](const ResponseRow* row) -> const auto& {
    return responses.treatments[row->treatment];
  };
  const auto others = [&](const ResponseRow* row) {
    return std::ranges::count_if(tested(row).given, [](double dose) { return dose != 0; });
  };
  std::vector<const ResponseRow*> shown;
  for (const ResponseRow& row : responses.responders()) {
    const auto same = std::ranges::find_if(shown, [&](const ResponseRow* other) {
      return other->species == row.species && tested(other).inputs == tested(&row).inputs;
    });
    if (same == shown.end()) {
      if (shown.size() < most) shown.push_back(&row);
    } else if (others(&row) < others(*same) && row.effect.value / (*same)->effect.value > 0.5) {
      *same = &row;
    }
  }
  std::ranges::stable_sort(shown, {}, [&](const ResponseRow* row) {
    return std::tuple(others(row), row->treatment, -std::abs(row->effect.value));
  });
  return shown;
}

}  // namespace

std::string input_in_words(const std::string& input) {
  return describe_treatment(Treatment{{.level = 1}}, {.inputs = {input}});
}

std::string responses_csv(std::span<const GroupResults> groups) {
  return response_table(groups, &Results::responses);
}

std::string differences_csv(std::span<const GroupResults> groups) {
  return response_table(groups, &Results::differences);
}

std::string kinases_csv(std::span<const GroupResults> groups) {
  ResultTable table(groups, {"kinase", "series", "time", "activity", "sd", "substrates"});
  for (const GroupResults& group : groups) {
    for (const KinaseActivity& row : group.results.kinases) {
      table.text(group.names.species[row.species]).text(group.names.series[row.series]).number(row.time, 15);
      table.number(row.activity, response_digits).number(row.sd, response_digits).integer(row.substrates);
      table.end_row_of(group);
    }
  }
  return table.take();
}

std::vector<std::string> response_lines(const Responses& responses, const Names& names, std::size_t most) {
  if (responses.rows.empty()) return {};
  const std::string title =
      responses.versus.empty() ? "Responses" : "Responses that differ from " + responses.versus;
  const std::span<const ResponseRow> responders = responses.responders();
  std::vector<std::string> lines{fmt::format("{}: {} of {} tested, at a false discovery rate of {:.0f}%.",
                                             title, responders.size(), responses.tested,
                                             100 * responder_rate)};
  const std::vector<const ResponseRow*> shown = rows_to_show(responses, most);
  if (shown.size() < responders.size()) lines.front() += " The clearest, by treatment and size:";
  std::size_t width = 0;
  for (const ResponseRow* row : shown) width = std::max(width, names.species[row->species].size());
  for (const ResponseRow* row : shown) {
    lines.push_back(fmt::format("  {:<{}}  {}", names.species[row->species], width,
                                response_in_words(*row, responses, names)));
  }
  if (responders.size() <= shown.size()) return lines;
  std::vector<std::string> shapes;
  shapes.reserve(responses.clusters.size());
  for (const ResponseCluster& cluster : responses.clusters)
    shapes.push_back(fmt::format("{} {}", cluster.size, cluster.label));
  lines.push_back(fmt::format("  By shape: {}.", fmt::join(shapes, "; ")));
  return lines;
}

}  // namespace kinetrace
