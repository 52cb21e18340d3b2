#pragma once
// report.html: the monitor's views in one file that works offline.
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lib/run/events.hpp"
#include "lib/run/run_results.hpp"

namespace kinetrace {

struct Trace {
  enum class Style : std::uint8_t { line, points, line_and_points, dashed };
  /// Traces of one figure with the same name share a colour and a legend entry, as a fit and its data do.
  std::string name;
  Style style = Style::line;
  /// In any order. A y that is not finite is left out.
  std::vector<double> x;
  std::vector<double> y;
  /// Empty, or an interval for each point: a band around a line, error bars on points.
  std::vector<double> low;
  std::vector<double> high;
};

struct Figure {
  /// Figures and tables with the same section share a tab; the first section's opens first if there is no
  /// network.
  std::string section;
  std::string title;
  std::string caption;
  std::string x_label;
  std::string y_label;
  std::vector<Trace> traces;
};

struct ReportTable {
  std::string section;
  std::string title;
  std::string caption;
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> rows;
};

/// All text is shown as text, never as markup. Views with nothing to show are left out.
struct Report {
  std::string title;
  /// May be null. For a network alone, fill one group's names and edges.
  const RunResults* results = nullptr;
  /// May be null. It gives the time unit, the plate map and the settings.
  const RunDescription* description = nullptr;
  /// The text of summary.json, or empty: version, settings, checksums and whatever else it holds.
  std::string summary_json;
  std::vector<Figure> figures;
  std::vector<ReportTable> tables;
  /// From next_plate_json().
  std::string next_plate_json = "null";
};

std::string report_html(const Report& report);

/// The page without data, which follows the server that it came from.
std::string_view monitor_html();

}  // namespace kinetrace
