#pragma once
// The result folder of an analysis other than the engine's.
#include "adapters/export/folder.hpp"
#include "adapters/report/report.hpp"
#include "adapters/session/run.hpp"

namespace kinetrace {

/// A run's groups, names, notes and counts, with no findings yet.
RunResults blank_results(const PreparedRun& run);

struct AnalysisOutput {
  /// The command.
  std::string name;
  RunResults results;
  std::vector<ResultFile> files;
  std::vector<Figure> figures;
  std::vector<ReportTable> tables;
  AnalysisNotes notes;
};

/// Writes the files, then report.html and summary.json. Returns the notes and caveats, and where the results
/// are, for a terminal.
std::string write_analysis(const std::filesystem::path& folder, const RunDescription& description,
                           const Provenance& provenance, AnalysisOutput output);

/// "Title", or "Title (group)".
std::string title_for(std::string_view title, const GroupResults& group);

}  // namespace kinetrace
