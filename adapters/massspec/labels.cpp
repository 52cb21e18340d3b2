#include "adapters/massspec/labels.hpp"

#include <algorithm>

#include "adapters/layout/meanings.hpp"
#include "adapters/layout/run_names.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

using LabelsByRun = std::map<std::string, std::map<std::string, const Injection*>>;

/// Where the report gives each label its own condition or time, a time for the whole run cannot be right.
void drop_times_and_conditions(Layout& sheet, const Meanings& meanings) {
  for (std::size_t column = meanings.size(); column-- > 0;) {
    if (meanings[column].meaning != Meaning::time && meanings[column].meaning != Meaning::condition) continue;
    sheet.columns.erase(sheet.columns.begin() + column);
    for (Layout::Row& row : sheet.rows) row.values.erase(row.values.begin() + column);
  }
}

}  // namespace

void add_label(Injection& injection, std::string_view label) {
  if (means_missing(label)) return;
  injection.run = injection.name;
  injection.label = label;
  injection.name = labelled_run(injection.run, label);
  if (!injection.alias.empty()) injection.alias = labelled_run(injection.alias, label);
}

void part_by_labels(MassSpecReport& report, std::string (*take_label)(std::string& name)) {
  std::vector<std::string> label_of;
  std::map<std::string, Index> labels;
  for (const Analyte& analyte : report.analytes) {
    std::string name = analyte.name;
    if (!label_of.emplace_back(take_label(name)).empty()) labels.try_emplace(label_of.back());
  }
  if (labels.size() < 2) return;

  const std::vector<Injection> runs = std::exchange(report.injections, {});
  for (auto& [label, first_injection] : labels) {
    first_injection = report.injections.size();
    for (Injection injection : runs) {
      add_label(injection, label);
      report.add_injection(std::move(injection));
    }
  }
  ExactNumbering numbers;
  std::vector<Index> joined;
  for (Analyte& analyte : std::exchange(report.analytes, {})) {
    if (take_label(analyte.name).empty()) {
      joined.push_back(no_index);
      continue;
    }
    take_label(analyte.peptide);
    const auto [number, is_new] = numbers.add(analyte.name);
    joined.push_back(number);
    if (is_new) report.analytes.push_back(std::move(analyte));
  }
  std::erase_if(report.quantities,
                [&](const Quantity& quantity) { return joined[quantity.analyte] == no_index; });
  for (Quantity& quantity : report.quantities) {
    quantity.injection += labels.at(label_of[quantity.analyte]);
    quantity.analyte = joined[quantity.analyte];
  }
  if (const auto count = std::ranges::count(joined, no_index); count > 0)
    report.notes.push_back(fmt::format("{} precursors have no label, or several, and were left out.", count));
}

void list_each_label(Layout& sheet, std::span<const MassSpecReport* const> reports,
                     const LoadOptions& options, std::vector<std::string>& notes) {
  LabelsByRun runs;
  for (const MassSpecReport* report : reports) {
    for (const Injection& injection : report->injections) {
      if (!injection.label.empty()) runs[run_key(injection.run)][injection.label] = &injection;
    }
  }
  const auto names_run = [&](const Layout::Row& row) { return runs.contains(run_key(row.sample)); };
  if (runs.empty() || std::ranges::none_of(sheet.rows, names_run)) return;
  const bool has_own_design = std::ranges::any_of(runs, [](const auto& run) {
    const auto& design = run.second.begin()->second->design;
    return std::ranges::any_of(run.second, [&](const auto& label) { return label.second->design != design; });
  });
  const bool has_several = std::ranges::any_of(runs, [](const auto& run) { return run.second.size() > 1; });
  std::vector<std::string> repeated_later;
  const Meanings meanings = meanings_of(sheet, options, repeated_later);
  const auto series = column_meaning(meanings, Meaning::series);
  const bool parts_series = has_several && !has_own_design;
  if (parts_series && !series) sheet.columns.push_back(fmt::format("label{}", name_part_ending));
  for (const Layout::Row& row : std::exchange(sheet.rows, {})) {
    const auto run = runs.find(run_key(row.sample));
    if (run == runs.end()) {
      sheet.rows.emplace_back(row).values.resize(sheet.columns.size());
      continue;
    }
    for (const auto& [label, injection] : run->second) {
      Layout::Row& own = sheet.rows.emplace_back(row);
      own.sample = injection->name;
      if (parts_series && series) own.values[*series] += " " + label;
      if (parts_series && !series) own.values.push_back(label);
    }
  }
  if (has_own_design) drop_times_and_conditions(sheet, meanings);
  if (!has_several) return;
  notes.push_back(
      fmt::format("{} lists whole runs, but each holds several labels. {} To describe each label yourself, "
                  "add a column \"channel\".",
                  sheet.file_name,
                  has_own_design ? "Their conditions and times were taken from the report."
                                 : "Each label was made a series of its own."));
}

}  // namespace kinetrace
