#include "adapters/export/response_tables.hpp"

#include <fmt/format.h>

#include <cmath>

#include "adapters/export/result_table.hpp"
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

std::string response_in_words(const ResponseRow& row, bool in_log2, const TreatmentText& treatment,
                              std::string_view time_unit) {
  std::string text = fmt::format(
      "{}{}{}: {} at {:.4g}{}{}", treatment.input, treatment.given.empty() ? "" : " with ", treatment.given,
      change_in_words(row, in_log2), row.peak_time.value, time_unit.empty() ? "" : " ", time_unit);
  if (row.course != Persistence::unclear) text += fmt::format(", {}", course_word(row.course));
  if (!std::isnan(row.ec50.value))
    text +=
        fmt::format(", {} {:.3g}", treatment.input.starts_with("inhibit:") ? "IC50" : "EC50", row.ec50.value);
  if (!std::isnan(row.removed.value) && row.removed.value > 0)
    text += fmt::format(", removes {:.0f}%", 100 * std::min(row.removed.value, 1.0));
  return text;
}

}  // namespace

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

std::vector<std::string> response_lines(const Responses& responses, const Names& names,
                                        std::string_view time_unit, std::size_t most) {
  if (responses.rows.empty()) return {};
  const std::string title =
      responses.versus.empty() ? "Responses" : "Responses that differ from " + responses.versus;
  const std::span<const ResponseRow> responders = responses.responders();
  std::vector<std::string> lines{fmt::format("{}: {} of {} tested, at a false discovery rate of {:.0f}%.",
                                             title, responders.size(), responses.tested,
                                             100 * responder_rate)};
  const std::span<const ResponseRow> shown = responders.first(std::min(most, responders.size()));
  const std::vector<TreatmentText> treatments = describe_treatments(responses, names);
  std::size_t width = 0;
  for (const ResponseRow& row : shown) width = std::max(width, names.species[row.species].size());
  for (const ResponseRow& row : shown) {
    lines.push_back(
        fmt::format("  {:<{}}  {}", names.species[row.species], width,
                    response_in_words(row, responses.in_log2, treatments[row.treatment], time_unit)));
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
