#include "adapters/massspec/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "adapters/layout/meanings.hpp"
#include "adapters/layout/run_names.hpp"
#include "adapters/massspec/labels.hpp"
#include "adapters/massspec/scale.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

/// Finds a run in a sample sheet, with or without its folder and ending.
class SheetRuns {
 public:
  explicit SheetRuns(const std::optional<Layout>& sheet) : has_sheet_(sheet.has_value()) {
    if (!sheet) return;
    for (const Layout::Row& row : sheet->rows) keys_.insert(run_key(row.sample));
  }

  /// The name under which the injection is used, or nothing.
  std::optional<std::string> name_of(const Injection& injection) const {
    if (!has_sheet_) return injection.is_alternative ? std::nullopt : std::optional(injection.name);
    if (keys_.contains(run_key(injection.name))) return injection.name;
    if (keys_.contains(run_key(injection.alias))) return injection.alias;
    return std::nullopt;
  }

 private:
  bool has_sheet_;
  std::set<std::string> keys_;
};

/// A report may name its samples by any of the names that a sheet has for them.
void choose_names(Layout& sheet, std::span<const MassSpecReport* const> reports) {
  if (sheet.rows[0].other_names.empty()) return;
  std::set<std::string> keys;
  for (const MassSpecReport* report : reports) {
    for (const Injection& injection : report->injections)
      keys.insert({run_key(injection.name), run_key(injection.alias), run_key(injection.run)});
  }
  const auto is_known = [&](const std::string& name) {
    return !name.empty() && keys.contains(run_key(name));
  };
  if (std::ranges::any_of(sheet.rows, is_known, &Layout::Row::sample)) return;
  std::set<std::string> listed;
  for (Layout::Row& row : std::exchange(sheet.rows, {})) {
    if (const auto name = std::ranges::find_if(row.other_names, is_known); name != row.other_names.end())
      row.sample = *name;
    // A sample has a row for each of its fractions.
    if (listed.insert(row.sample).second) sheet.rows.push_back(std::move(row));
  }
}

struct ChosenInjection {
  const MassSpecReport* report = nullptr;
  Index index = 0;
};

bool by_natural_order(const std::string& left, const std::string& right) { return natural_less(left, right); }
using ChosenInjections = std::map<std::string, ChosenInjection, decltype(&by_natural_order)>;

/// Injections that the sheet leaves out have no say in which sites count, or in their shares.
ChosenInjections choose_injections(std::span<const MassSpecReport* const> reports,
                                   const std::optional<Layout>& sheet, Provenance& provenance) {
  const SheetRuns runs(sheet);
  ChosenInjections chosen(by_natural_order);
  std::set<std::string> unlisted;
  for (const MassSpecReport* report : reports) {
    for (Index index = 0; index < report->injections.size(); ++index) {
      const Injection& injection = report->injections[index];
      const auto name = runs.name_of(injection);
      if (!name && !injection.is_alternative) unlisted.insert(injection.name);
      if (!name) continue;
      if (chosen[*name].report == report) {
        throw InputError(
            "{}: \"{}\" holds several runs. List each in the sample sheet by its own name, such as \"{}\".",
            report->file_name, *name, injection.name);
      }
      chosen[*name] = {report, index};
    }
  }
  if (sheet && !unlisted.empty()) {
    if (chosen.empty()) {
      throw InputError(
          "{}: lists none of the runs in {}. It has \"{}\" where the report has \"{}\". Call the runs as the "
          "report does; kinetrace convert lists them.",
          sheet->file_name, reports.back()->file_name, sheet->rows.front().sample, *unlisted.begin());
    }
    provenance.counters["samples_not_in_layout"] = unlisted.size();
    provenance.notes.push_back(fmt::format("{} runs that {} does not list were left out, such as {}.",
                                           unlisted.size(), sheet->file_name, *unlisted.begin()));
  }
  return chosen;
}

/// The chosen injections are the samples, in their order.
std::vector<ReportShare> shares_of(const ChosenInjections& chosen) {
  std::vector<ReportShare> shares;
  std::map<const MassSpecReport*, std::size_t> positions;
  Index sample = 0;
  for (const auto& [name, source] : chosen) {
    const auto [position, is_new] = positions.try_emplace(source.report, shares.size());
    if (is_new) shares.push_back({source.report, std::vector(source.report->injections.size(), no_index)});
    shares[position->second].samples[source.index] = sample++;
  }
  return shares;
}

/// Adds the report's own columns to the sheet, where it has none of that meaning.
void add_own_design(Layout& sheet, const ChosenInjections& chosen, const LoadOptions& options) {
  std::vector<std::string> repeated_later;
  const Meanings given = meanings_of(sheet, sheet.columns.empty() ? LoadOptions() : options, repeated_later);
  const bool has_times = column_meaning(given, Meaning::time).has_value();
  const bool is_whole =
      has_times && (column_meaning(given, Meaning::series) || column_meaning(given, Meaning::condition));
  std::map<std::string, std::map<std::string, std::string>> values_by_column;
  for (const auto& [name, source] : chosen) {
    for (const auto& [column, value] : source.report->injections[source.index].design)
      values_by_column[column][run_key(name)] = value;
  }
  for (auto& [column, values] : values_by_column) {
    const Meaning meaning = meaning_of_header(column).meaning;
    if (column_meaning(given, meaning) || (is_whole && meaning != Meaning::batch)) continue;
    sheet.columns.push_back(column);
    for (Layout::Row& row : sheet.rows) row.values.push_back(values[run_key(row.sample)]);
  }
}

Layout sheet_of_names(const ChosenInjections& chosen, const std::string& file_name) {
  Layout sheet{file_name};
  for (const auto& [name, source] : chosen)
    sheet.rows.push_back({name, "", {}, source.report->file_name + ", run " + name});
  return sheet;
}

}  // namespace

void MassSpecReport::add_injection(Injection injection) {
  if (injections.size() == injection_limit)
    throw InputError("{}: more than {} runs.", file_name, injection_limit);
  injections.push_back(std::move(injection));
}

Listing list_report(MassSpecReport report) {
  Listing listing;
  for (const Injection& injection : report.injections) listing.samples.push_back({injection.name});
  listing.channels.reserve(report.analytes.size());
  for (Analyte& analyte : report.analytes) listing.channels.push_back(std::move(analyte.name));
  listing.replay = [quantities = std::move(report.quantities)](const Listing::Take& take) {
    constexpr std::size_t batch_size = 512;
    // A report marks what it did not see by empty cells or else, like MaxQuant, by zeros.
    const auto is_empty = [](const Quantity& quantity) { return std::isnan(quantity.value); };
    const bool marks_by_zero = std::ranges::none_of(quantities, is_empty);
    std::vector<Reading> readings;
    for (std::size_t first = 0; first < quantities.size(); first += batch_size) {
      readings.resize(std::min(batch_size, quantities.size() - first), {.time = no_value});
      for (std::size_t at = 0; at < readings.size(); ++at) {
        const Quantity& quantity = quantities[first + at];
        const bool is_marked = marks_by_zero ? quantity.value == 0 : is_empty(quantity);
        readings[at].sample = quantity.injection;
        readings[at].channel = quantity.analyte;
        readings[at].value = quantity.value;
        readings[at].flag = is_marked ? Flag::missing : Flag::ok;
      }
      take(readings);
    }
  };
  listing.notes = std::move(report.notes);
  return listing;
}

Dataset load_reports(std::span<const MassSpecReport* const> reports, const LoadOptions& options) {
  const std::filesystem::path& path = options.samples.empty() ? options.layout : options.samples;
  std::optional<Layout> given = path.empty() ? std::nullopt : std::optional(read_layout(path, options));
  Dataset dataset{{.instrument = RunDescription::Instrument::mass_spectrometer}};
  std::vector<std::string>& notes = dataset.provenance.notes;
  if (given) {
    choose_names(*given, reports);
    list_each_label(*given, reports, options, notes);
  }
  const ChosenInjections chosen = choose_injections(reports, given, dataset.provenance);
  const MassSpecReport& report = *reports.back();
  if (chosen.empty()) throw UnfinishedInput("{}: holds no run yet.", report.file_name);
  dataset.provenance.format = report.format;
  for (const auto& [name, source] : chosen) dataset.description.samples.push_back({name});

  Layout sheet = given ? *given : sheet_of_names(chosen, report.file_name);
  add_own_design(sheet, chosen, options);
  if (!ensure_times(sheet, options, notes)) {
    if (given) {
      throw InputError("{}: the sheet does not say when each sample was taken. Add a column \"time (min)\".",
                       sheet.file_name);
    }
    const bool may_be_other_table = report.scale == MassSpecReport::Scale::unknown;
    throw InputError(
        "{}: nothing says when each sample was taken. Give --samples SHEET, a table with the columns run, "
        "series and time (min), and a row for each run, such as \"{}\".{}",
        sheet.file_name, chosen.begin()->first,
        may_be_other_table ? " If the rows are the samples, and not the columns, head their times \"time\"."
                           : "");
  }
  std::vector<ReportShare> shares = shares_of(chosen);
  std::deque<MassSpecReport> linear;
  undo_logarithms(shares, options, linear, notes);
  roll_up(shares, options, dataset);
  std::set<std::string_view> said;
  for (const MassSpecReport* each : reports)
    std::ranges::copy_if(each->notes, std::back_inserter(notes),
                         [&](const std::string& note) { return said.insert(note).second; });
  if (dataset.description.channels.empty()) {
    std::vector<std::string> counts;
    for (const auto& [name, count] : dataset.provenance.counters)
      counts.push_back(fmt::format("{} {}", name, count));
    throw InputError("{}: no analyte is left ({}).", report.file_name, fmt::join(counts, ", "));
  }
  apply_layout(dataset, sheet, options);
  return dataset;
}

}  // namespace kinetrace
