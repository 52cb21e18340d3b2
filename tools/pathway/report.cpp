#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "tools/pathway/results.hpp"

namespace kinetrace::cli {
namespace {

std::string in_group(const Study& study, const std::string& title) {
  return study.group.empty() ? title : fmt::format("{}: {}", study.group, title);
}

std::string_view effect_of(const pathway::Link& link) {
  if (link.sign == 0) return "acts both ways on";
  return link.sign > 0 ? "activates" : "inhibits";
}

/// By node. `share` of them are kept, by the golden ratio, since every nth might fall on the same few wells.
std::vector<std::vector<pathway::NodeReading>> readings_shown(const pathway::Problem& problem, double share) {
  std::vector<std::vector<pathway::NodeReading>> shown(problem.nodes);
  std::vector<double> turns(problem.nodes);
  for (const pathway::NodeReading& reading : problem.readings) {
    if (std::fmod(std::numbers::phi * turns[reading.node]++, 1) < share)
      shown[reading.node].push_back(reading);
  }
  return shown;
}

Figure fit_figure(const Study& study, Index node, std::span<const pathway::NodeReading> shown) {
  constexpr std::size_t most_colours = 6;
  const pathway::Problem& problem = study.problem;
  std::map<double, std::vector<pathway::NodeReading>> by_time;
  for (const pathway::NodeReading& reading : shown)
    by_time[problem.conditions[reading.condition].time].push_back(reading);

  Figure figure = {"Fit", in_group(study, study.names.species[node]),
                   fmt::format("R² = {:.3f}. Bars are one standard deviation of a reading.",
                               study.fit.r_squared_of_node[node]),
                   "measured", "fitted"};
  std::vector<double> measured;
  for (const auto& [time, readings] : by_time) {
    const bool coloured = by_time.size() <= most_colours;
    if (coloured || figure.traces.empty())
      figure.traces.push_back({coloured ? fmt::format("time {:g}", time) : "readings", Trace::Style::points});
    Trace& trace = figure.traces.back();
    for (const pathway::NodeReading& reading : readings) {
      const pathway::Response& fitted = study.fit.fitted[reading.condition][node];
      trace.x.push_back(measured.emplace_back(reading.value));
      trace.y.push_back(fitted.mean);
      trace.low.push_back(fitted.mean - fitted.sd);
      trace.high.push_back(fitted.mean + fitted.sd);
    }
  }
  const auto [least, most] = std::ranges::minmax(measured);
  figure.traces.push_back({"perfect fit", Trace::Style::dashed, {least, most}, {least, most}});
  return figure;
}

ReportTable collapsed_table(const Study& study) {
  ReportTable table = {"Collapsed pathway",
                       in_group(study, "Paths between treated and measured nodes"),
                       "",
                       {"source", "effect", "target"}};
  const std::vector<std::string>& names = study.names.species;
  for (const pathway::Link& link : study.fit.collapsed)
    table.rows.push_back({names[link.source], std::string(effect_of(link)), names[link.target]});
  return table;
}

std::string treatment_text(const Study& study, const pathway::Condition& condition) {
  std::string text;
  for (Index input = 0; input < condition.levels.size(); ++input) {
    if (condition.levels[input] == 0) continue;
    text += (text.empty() ? "" : " + ") + study.names.inputs[input];
    if (condition.levels[input] != 1) text += fmt::format(" = {:g}", condition.levels[input]);
  }
  return text.empty() ? "none" : text;
}

ReportTable predictions_table(const Study& study) {
  constexpr std::size_t most_rows = 2000;
  ReportTable table = {"Predictions",
                       in_group(study, "Predicted readings"),
                       "Each with its standard deviation.",
                       {"condition", "treatment", "time"}};
  for (const Index node : study.measured) table.columns.push_back(study.names.species[node]);
  const PathwayQuestion* before = nullptr;
  for (const PathwayQuestion& question : study.questions) {
    if (before != nullptr && before->row == question.row && before->condition == question.condition) continue;
    before = &question;
    if (table.rows.size() == most_rows) {
      table.caption += " The rest are in predictions.csv.";
      break;
    }
    const pathway::Condition& condition = study.new_conditions[question.condition];
    table.rows.push_back({std::to_string(question.row), treatment_text(study, condition),
                          fmt::format("{:g}", condition.time)});
    for (const Index node : study.measured) {
      const pathway::Response& response = study.fit.predicted[question.condition][node];
      table.rows.back().push_back(response.sd >= 10
                                      ? fmt::format("{:.0f} ± {:.0f}", response.mean, response.sd)
                                      : fmt::format("{:.4g} ± {:.2g}", response.mean, response.sd));
    }
  }
  return table;
}

}  // namespace

void add_views(const Study& study, AnalysisOutput& output) {
  // What keeps the report small enough to open and to mail.
  const double most_points = std::min(100'000.0, 5000.0 * static_cast<double>(study.measured.size()));
  const double share = most_points / static_cast<double>(study.problem.readings.size());
  const auto shown = readings_shown(study.problem, share);
  for (const Index node : study.measured) {
    Figure& figure = output.figures.emplace_back(fit_figure(study, node, shown[node]));
    if (share < 1) figure.caption += " A sample of the readings is drawn; activities.csv has all.";
  }
  output.tables.push_back(collapsed_table(study));
  if (!study.questions.empty()) output.tables.push_back(predictions_table(study));
}

std::string describe_study(const Study& study) {
  const std::vector<std::string>& names = study.names.species;
  std::string text =
      in_group(study, fmt::format("R² {:.3f} with {} edges (the prior has {}). Collapsed, {} edges:\n",
                                  study.fit.r_squared, study.fit.network.size(), study.problem.prior.size(),
                                  study.fit.collapsed.size()));
  for (const pathway::Link& link : study.fit.collapsed)
    text += fmt::format("  {} {} {}\n", names[link.source], effect_of(link), names[link.target]);
  return text;
}

}  // namespace kinetrace::cli
