#pragma once
#include <span>
#include <string>

#include "adapters/export/analysis.hpp"
#include "tools/pathway/study.hpp"

namespace kinetrace::cli {

/// For the fitted studies of the run's groups, and its blank_results().
AnalysisOutput pathway_output(std::span<const Study> studies, RunResults blank,
                              const pathway::FitOptions& options);

/// Adds the fit against the data, the collapsed network and the predictions.
void add_views(const Study& study, AnalysisOutput& output);

/// A few lines for a terminal.
std::string describe_study(const Study& study);

}  // namespace kinetrace::cli
