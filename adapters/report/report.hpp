#pragma once
// report.html: the monitor's views in one file that works offline.
#include <array>
#include <cstdint>
#include <map>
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

/// What an analysis knows of one group's network beyond its edges. Indices count as in edges.
struct NetworkNotes {
  /// Empty, or one for each edge's weight.
  std::vector<std::array<double, 2>> intervals;
  std::vector<PriorEdge> prior;
  /// Empty if all species are.
  std::vector<Index> measured;
  std::vector<Index> stimulated;
  std::vector<Index> inhibited;
};

struct AnalysisNotes {
  /// The groups' figures that are options rather than findings, and whether the user set each.
  std::map<std::string, bool> options;
  /// Empty, or one for each group.
  std::vector<NetworkNotes> networks;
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
  AnalysisNotes notes;
};

std::string report_html(const Report& report);

/// The page without data, which follows the server that it came from.
std::string_view monitor_html();

}  // namespace kinetrace
