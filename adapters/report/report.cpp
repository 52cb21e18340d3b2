#include "adapters/report/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "adapters/json/json.hpp"
#include "adapters/json/results_json.hpp"

namespace kinetrace {
namespace {

/// What keeps a report small enough to open and to mail. The CSV files beside it are whole.
constexpr std::size_t report_edges = 5000;
constexpr std::size_t report_states = 400000;

nlohmann::ordered_json figure_array(const std::vector<Figure>& figures) {
  constexpr std::array styles = {"line", "points", "line_and_points", "dashed"};
  auto array = nlohmann::ordered_json::array();
  for (const Figure& figure : figures) {
    auto traces = nlohmann::ordered_json::array();
    for (const Trace& trace : figure.traces) {
      traces.push_back({{"name", trace.name},
                        {"style", styles.at(static_cast<std::size_t>(trace.style))},
                        {"x", trace.x},
                        {"y", trace.y},
                        {"low", trace.low},
                        {"high", trace.high}});
    }
    array.push_back({{"section", figure.section},
                     {"title", figure.title},
                     {"caption", figure.caption},
                     {"x_label", figure.x_label},
                     {"y_label", figure.y_label},
                     {"traces", std::move(traces)}});
  }
  return array;
}

nlohmann::ordered_json table_array(const std::vector<ReportTable>& tables) {
  auto array = nlohmann::ordered_json::array();
  for (const ReportTable& table : tables) {
    array.push_back({{"section", table.section},
                     {"title", table.title},
                     {"caption", table.caption},
                     {"columns", table.columns},
                     {"rows", table.rows}});
  }
  return array;
}

std::string notes_json(const AnalysisNotes& notes) {
  std::vector<std::string> networks;
  networks.reserve(notes.networks.size());
  for (const NetworkNotes& one : notes.networks) {
    networks.push_back(
        fmt::format(R"({{"prior":{},"intervals":{},"measured":{},"stimulated":{},"inhibited":{}}})",
                    prior_json(one.prior), json_line(one.intervals), json_line(one.measured),
                    json_line(one.stimulated), json_line(one.inhibited)));
  }
  return fmt::format(R"({{"options":{},"networks":[{}]}})", json_line(notes.options),
                     fmt::join(networks, ","));
}

/// Generous, so that the text is seldom moved; memory that is never written costs nothing.
std::size_t expected_bytes(const RunResults& results) {
  std::size_t states = 0;
  std::size_t records = 0;
  for (const GroupResults& group : results.groups) {
    states += group.results.states.size();
    records += std::min(group.results.edges.size(), report_edges) + group.results.forecasts.size() +
               group.results.couplings.size() + group.edge_events.size();
  }
  return 50 * std::min(states, report_states) + 160 * records;
}

void append_report_json(std::string& json, const Report& report) {
  json += fmt::format(
      R"({{"title":{},"description":{},"summary":{},"figures":{},"tables":{},"notes":{},"results":)",
      json_line(report.title), report.description != nullptr ? description_json(*report.description) : "null",
      report.summary_json.empty() ? "null" : report.summary_json, json_line(figure_array(report.figures)),
      json_line(table_array(report.tables)), notes_json(report.notes));
  if (report.results != nullptr) {
    const std::size_t groups = std::max<std::size_t>(report.results->groups.size(), 1);
    append_results_json(json, *report.results, {report_edges, report_states / groups});
    const RunSetup& setup = report.results->setup;
    json += fmt::format(R"(,"setup":{},"prior":{},"wells":{})", setup_json(setup), prior_json(setup.prior),
                        wells_json(setup.readings));
  } else {
    json += "null";
  }
  json += R"(,"next_plate":)" + report.next_plate_json + '}';
}

/// In JSON a "<" can only stand inside a string, where its escape means the same and cannot end the script
/// element.
void escape_for_script(std::string& html, std::size_t json_start) {
  const std::size_t first = std::min(html.find('<', json_start), html.size());
  const std::string rest = html.substr(first);
  html.resize(first);
  for (const char c : rest) c == '<' ? html += "\\u003c" : html += c;
}

}  // namespace

std::string report_html(const Report& report) {
  constexpr std::string_view slot = R"(<script id="report" type="application/json">)";
  const std::string_view page = monitor_html();
  const std::size_t split = page.find(slot) + slot.size();
  std::string html;
  html.reserve(2 * page.size() + (report.results != nullptr ? expected_bytes(*report.results) : 0));
  append_report_json(html.append(page.substr(0, split)), report);
  escape_for_script(html, split);
  return std::move(html.append(page.substr(split)));
}

}  // namespace kinetrace
