#include "adapters/export/analysis.hpp"

#include <fmt/core.h>

#include "adapters/export/one_line.hpp"
#include "adapters/export/summary.hpp"

namespace kinetrace {

RunResults blank_results(const PreparedRun& run) {
  RunResults results{.tempo = Tempo::refine,
                     .final = true,
                     .flagged_samples = run.flagged_samples,
                     .notes = run.notes,
                     .counters = run.counters,
                     .setup = run.setup};
  results.setup.prior.clear();
  for (const PreparedGroup& group : run.groups) {
    results.groups.push_back({group.group, group.names});
    Results& found = results.groups.back().results;
    found.tempo = Tempo::refine;
    found.observations = group.observations.size();
    if (!group.observations.empty()) found.time = group.observations.back().time;
  }
  return results;
}

std::string write_analysis(const std::filesystem::path& folder, const RunDescription& description,
                           const Provenance& provenance, AnalysisOutput output) {
  const std::string summary = summary_json(description, provenance, output.results, output.name);
  output.files.push_back(
      {"report.html",
       report_html({description.name, &output.results, &description, summary, std::move(output.figures),
                    std::move(output.tables), "null", std::move(output.notes)})});
  output.files.push_back({"summary.json", summary});
  write_result_files(folder, output.files);

  std::string text;
  for (const std::string& note : output.results.notes) text += fmt::format("Note: {}\n", on_one_line(note));
  for (const GroupResults& group : output.results.groups)
    for (const std::string& caveat : group.results.caveats)
      text += fmt::format("{}: {}\n", on_one_line(title_for("Caveat", group)), on_one_line(caveat));
  return text + fmt::format("The results are in {}; open {} to see them.\n", folder.string(),
                            (folder / "report.html").string());
}

std::string title_for(std::string_view title, const GroupResults& group) {
  return group.group.empty() ? std::string(title) : fmt::format("{} ({})", title, group.group);
}

}  // namespace kinetrace
