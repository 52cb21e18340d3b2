#include "adapters/json/responses_json.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "adapters/json/json.hpp"
#include "lib/run/response_columns.hpp"

namespace kinetrace {
namespace {

std::string short_number(double value) {
  return std::isfinite(value) ? fmt::format("{:.5g}", value) : "null";
}

/// An array of what `text_of` makes of each item.
template <class Items, class TextOf>
std::string text_array(const Items& items, const TextOf& text_of) {
  std::string json = "[";
  for (const auto& item : items) json.append(json.size() > 1 ? "," : "").append(text_of(item));
  return json + ']';
}

template <class Items, class Of>
std::string number_array(const Items& items, const Of& number_of) {
  return text_array(items, [&](const auto& item) { return short_number(std::invoke(number_of, item)); });
}

std::string dose_response_json(const ResponsePlot& plot) {
  if (plot.doses.empty()) return "null";
  const auto effects = [](const std::vector<DosePoint>& points, double Bounded::* part) {
    return number_array(points, [&](const DosePoint& point) { return point.effect.*part; });
  };
  const std::string fit =
      plot.hill_curve.empty()
          ? "null"
          : fmt::format(R"({{"dose":{},"effect":{}}})", number_array(plot.hill_curve, &DosePoint::dose),
                        effects(plot.hill_curve, &Bounded::value));
  return fmt::format(R"({{"dose":{},"effect":{},"low":{},"high":{},"fit":{}}})",
                     number_array(plot.doses, &DosePoint::dose), effects(plot.doses, &Bounded::value),
                     effects(plot.doses, &Bounded::low), effects(plot.doses, &Bounded::high), fit);
}

std::string response_row_json(const ResponseRow& row, const ResponsePlot& plot, const Names& names) {
  std::string json = fmt::format(
      R"({{"species":{},"treatment":{},"course":"{}","cluster":{},)", json_line(names.species[row.species]),
      row.treatment, course_word(row.course), row.cluster == no_index ? "null" : std::to_string(row.cluster));
  for (const ResponseNumber& column : response_numbers)
    json += fmt::format(R"("{}":{},)", column.name, short_number(column.of(row)));
  return json + fmt::format(R"("curve":{{"mean":{},"low":{},"high":{}}},"dose_response":{}}})",
                            number_array(plot.curve, &Bounded::value),
                            number_array(plot.curve, &Bounded::low), number_array(plot.curve, &Bounded::high),
                            dose_response_json(plot));
}

std::string responses_json(const Responses& responses, const Names& names) {
  if (responses.rows.empty()) return "null";
  const std::vector<TreatmentText> texts = describe_treatments(responses, names);
  const auto treatment = [&](const TreatmentText& text) {
    const auto number = static_cast<Index>(&text - texts.data());
    return fmt::format(R"({{"input":{},"given":{},"control":{},"start":{},"called":{}}})",
                       json_line(text.input), json_line(text.given), json_line(text.control),
                       json_line(responses.treatments[number].start),
                       std::ranges::count(responses.responders(), number, &ResponseRow::treatment));
  };
  const auto row = [&](const ResponsePlot& plot) {
    return response_row_json(responses.rows[&plot - responses.plots.data()], plot, names);
  };
  const auto cluster = [](const ResponseCluster& one) {
    return fmt::format(R"({{"size":{},"label":{},"shape":{}}})", one.size, json_line(one.label),
                       number_array(one.shape, std::identity()));
  };
  return fmt::format(
      R"({{"unit":"{}","tested":{},"called":{},"times":{},"treatments":{},"rows":{},"clusters":{}}})",
      responses.in_log2 ? "log2" : "difference", responses.tested, responses.responders().size(),
      json_line(responses.times), text_array(texts, treatment), text_array(responses.plots, row),
      text_array(responses.clusters, cluster));
}

std::string kinases_json(const GroupResults& group) {
  std::map<std::pair<Index, Index>, std::vector<KinaseActivity>> courses;
  for (const KinaseActivity& row : group.results.kinases) courses[{row.species, row.series}].push_back(row);
  return text_array(courses, [&](const auto& course) {
    const std::vector<KinaseActivity>& rows = course.second;
    return fmt::format(R"({{"kinase":{},"series":{},"time":{},"activity":{},"sd":{},"substrates":{}}})",
                       json_line(group.names.species[rows[0].species]),
                       json_line(group.names.series[rows[0].series]),
                       text_array(rows, [](const KinaseActivity& row) { return json_line(row.time); }),
                       number_array(rows, &KinaseActivity::activity), number_array(rows, &KinaseActivity::sd),
                       number_array(rows, &KinaseActivity::substrates));
  });
}

}  // namespace

std::string response_members(const GroupResults& group) {
  return fmt::format(R"("responses":{},"differences":{},"kinases":{},)",
                     responses_json(group.results.responses, group.names),
                     responses_json(group.results.differences, group.names), kinases_json(group));
}

}  // namespace kinetrace
