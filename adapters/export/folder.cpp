#include "adapters/export/folder.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <set>
#include <sstream>

#include "adapters/common/files.hpp"
#include "adapters/common/thread_workers.hpp"
#include "adapters/export/model_files.hpp"
#include "adapters/export/next_plate.hpp"
#include "adapters/export/response_tables.hpp"
#include "adapters/export/summary.hpp"
#include "adapters/export/tables.hpp"
#include "adapters/layout/layout.hpp"
#include "adapters/report/report.hpp"

namespace kinetrace {
namespace {

/// Lists the files of the last results, so that the next can remove those that they do not replace.
constexpr std::string_view manifest_name = ".kinetrace-files";

struct TableFile {
  std::string_view name;
  std::string (*text)(std::span<const GroupResults>);
  /// If given, the file is written only if this holds of some group.
  bool (*is_called_for)(const GroupResults&) = nullptr;
};

constexpr TableFile table_files[] = {
    {"states.csv", states_csv},
    {"responses.csv", responses_csv},
    {"differences.csv", differences_csv,
     [](const GroupResults& group) { return !group.results.differences.versus.empty(); }},
    {"kinases.csv", kinases_csv, [](const GroupResults& group) { return !group.results.kinases.empty(); }},
    {"couplings.csv", couplings_csv},
    {"suggestions.csv", [](std::span<const GroupResults> groups) { return suggestions_csv(groups); }},
    {"worth_obtaining.csv",
     [](std::span<const GroupResults> groups) { return suggestions_csv(groups, true); }},
    {"validation.csv", validation_csv},
    {"forecasts.csv", forecasts_csv},
    {"edge_history.csv", edge_history_csv},
    {"hidden_influences.csv", hidden_influences_csv},
    {"outliers.csv", outliers_csv},
    {"network.graphml", [](std::span<const GroupResults> groups) { return network_graphml(groups); }},
    {"network.sif", [](std::span<const GroupResults> groups) { return network_sif(groups); }}};

std::set<std::string> earlier_files(const std::filesystem::path& folder) {
  std::set<std::string> names;
  if (!std::filesystem::exists(folder / manifest_name)) return names;
  std::istringstream lines(read_file(folder / manifest_name));
  for (std::string name; std::getline(lines, name);) {
    if (name.find('/') == std::string::npos && std::filesystem::is_regular_file(folder / name))
      names.insert(name);
  }
  return names;
}

/// Removes the earlier results that are not among `names`.
void make_way_for(const std::filesystem::path& folder, const std::set<std::string>& names) {
  std::filesystem::create_directories(folder);
  const std::set<std::string> earlier = earlier_files(folder);
  if (names == earlier) return;
  for (const std::string& name : earlier) {
    if (!names.contains(name)) std::filesystem::remove(folder / name);
  }
  std::string manifest;
  for (const std::string& name : names) manifest += name + '\n';
  replace_file(folder / manifest_name, manifest);
}

}  // namespace

void open_result_folder(const std::filesystem::path& folder,
                        const std::vector<std::filesystem::path>& inputs) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error)
    throw InputError("Cannot write results into \"{}\": {}. Give another --out.", folder.string(),
                     error.message());
  std::set<std::string> names = earlier_files(folder);
  names.insert({"edges.csv", "predictions.csv", "report.html", "petab_conditions.tsv",
                "petab_measurements.tsv", "summary.json"});
  for (const TableFile& file : table_files) names.emplace(file.name);
  for (const std::filesystem::path& input : inputs) {
    for (const std::string& name : names) {
      if (std::filesystem::equivalent(input, folder / name, error))
        throw InputError("The results would replace {}, which they are made from. Give another --out.",
                         input.string());
    }
  }
}

void write_result_files(const std::filesystem::path& folder, const std::vector<ResultFile>& files) {
  std::set<std::string> names;
  for (const ResultFile& file : files) names.insert(file.name);
  make_way_for(folder, names);
  for (const ResultFile& file : files) replace_file(folder / file.name, file.bytes);
}

void write_results(const std::filesystem::path& folder, const RunDescription& description,
                   const Provenance& provenance, const RunResults& results, bool all_edges,
                   std::size_t threads, const RunResults* predictions) {
  const std::string summary = summary_json(description, provenance, results);
  // Each is written as soon as it is made, so that few are in memory at once. The longest comes first.
  std::vector<std::pair<std::string, std::function<std::string()>>> files = {
      {"report.html",
       [&] {
         return report_html({description.name,
                             &results,
                             &description,
                             summary,
                             {},
                             {},
                             next_plate_json(description, results)});
       }},
      {"edges.csv", [&] { return edges_csv(results.groups, all_edges); }}};
  for (const TableFile& file : table_files) {
    if (file.is_called_for == nullptr || std::ranges::any_of(results.groups, file.is_called_for))
      files.emplace_back(file.name, [&] { return file.text(results.groups); });
  }
  if (predictions != nullptr)
    files.emplace_back("predictions.csv", [&] { return predictions_csv(predictions->groups); });
  const std::vector<ResultFile> models = model_files(results.groups);
  for (const ResultFile& file : models) files.emplace_back(file.name, [&] { return file.bytes; });
  std::set<std::string> names = {"summary.json"};
  for (const auto& file : files) names.insert(file.first);
  make_way_for(folder, names);
  ThreadWorkers(threads).run("writing", files.size(), [&](std::size_t index, std::size_t) {
    replace_file(folder / files[index].first, files[index].second());
  });
  // Last, so that whoever sees a new summary finds the other files new too.
  replace_file(folder / "summary.json", summary);

  // The template may have been filled in where it lies, so it is never replaced or removed.
  if (lacks_layout(description) && !std::filesystem::exists(folder / layout_template_name))
    replace_file(folder / layout_template_name, layout_csv(description));
}

}  // namespace kinetrace
