#include "adapters/layout/meanings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "adapters/layout/doses.hpp"
#include "adapters/tables/table_builder.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

/// "EGF" from "EGF start" or "start:EGF", and nothing from "jumpstart".
std::optional<std::string> subject_beside(std::string_view name,
                                          std::initializer_list<std::string_view> words) {
  constexpr std::string_view separators = " _.:";
  for (const std::string_view word : words) {
    if (equals_ignoring_case(name, word)) return "";
    if (name.size() <= word.size() + 1) continue;
    const std::size_t rest = name.size() - word.size() - 1;
    if (equals_ignoring_case(name.substr(rest + 1), word) && separators.find(name[rest]) != separators.npos) {
      return std::string(trimmed(name.substr(0, rest)));
    }
    if (starts_ignoring_case(name, word) && separators.find(name[word.size()]) != separators.npos) {
      return std::string(trimmed(name.substr(word.size() + 1)));
    }
  }
  return std::nullopt;
}

Meaning meaning_of_word(std::string_view name) {
  const auto is = [&](std::initializer_list<std::string_view> words) { return folds_to(name, words); };
  if (is({"condition", "conditions", "rcondition", "samplegroup"})) return Meaning::condition;
  if (is({"series", "timecourse"})) return Meaning::series;
  if (is({"replicate", "rep", "bioreplicate", "biologicalreplicate", "biorep", "rreplicate", "subject",
          "donor"})) {
    return Meaning::replicate;
  }
  if (is({"culture"})) return Meaning::culture;
  if (is({"batch", "mixture"})) return Meaning::batch;
  if (is({"group", "cellline"})) return Meaning::group;
  if (is({"species", "reporter", "reports", "promoter"})) return Meaning::species;
  if (is({"role", "type", "welltype", "sampletype", "content", "contents"})) return Meaning::role;
  if (is({"blank", "isblank"})) return Meaning::blank;
  if (is({"vehicle", "isvehicle"})) return Meaning::vehicle;
  if (is({"exclude", "excluded", "omit", "skip"})) return Meaning::exclude;
  if (is({"timepoint", "harvest", "harvesttime", "samplingtime", "factorvalue[time]"})) return Meaning::time;
  if (is({"unit", "units", "doseunit", "concentrationunit", "concunit"})) return Meaning::dose_unit;
  if (is({"ignore", "note", "notes", "comment", "comments", "description", "date", "operator", "order",
          "runorder", "injectionorder", "techreplicate", "technicalreplicate", "techrep", "fraction",
          "rawfile", "filename", "file", "vial"})) {
    return Meaning::ignored;
  }
  return Meaning::label;
}

std::set<std::string_view> distinct_values(const Layout& layout, std::size_t column) {
  std::set<std::string_view> values;
  for (const Layout::Row& row : layout.rows) {
    if (!row.values[column].empty()) values.insert(row.values[column]);
  }
  return values;
}

/// A dose or a name that only some samples have tells them apart as two would.
bool varies(const Layout& layout, std::size_t column) {
  std::set<std::string_view> values;
  for (const Layout::Row& row : layout.rows) {
    if (!std::ranges::all_of(row.values, &std::string::empty)) values.insert(row.values[column]);
  }
  return values.size() > 1;
}

/// "E. coli" or "Homo sapiens".
bool names_an_organism(std::string_view text) {
  const std::size_t space = text.find(' ');
  return space != text.npos && text.find_first_not_of("abcdefghijklmnopqrstuvwxyz", space + 1) == text.npos;
}

/// Corrects a header's meaning by what stands under it.
void judge_by_cells(const Layout& layout, std::size_t column, ColumnMeaning& found) {
  const std::set<std::string_view> values = distinct_values(layout, column);
  const bool all_doses = std::ranges::all_of(values, [](std::string_view text) { return is_dose(text); });
  const std::string_view name = name_and_unit(layout.columns[column]).first;
  if (values.empty() && found.meaning != Meaning::input) {
    found = {Meaning::ignored};
  } else if (folds_to(name, {"samplegroup"})) {
    const auto is_condition = [](const std::string& other) {
      return meaning_of_word(other) == Meaning::condition;
    };
    if (std::ranges::count_if(layout.columns, is_condition) > 1) found = {};
  } else if (found.meaning == Meaning::species) {
    const bool is_library = values.size() > 1 && !std::ranges::all_of(values, names_an_organism);
    if (!is_library) found = {};
  } else if (found.meaning == Meaning::agent && all_doses && varies(layout, column)) {
    found = {Meaning::input, found.subject + std::string(name), found.unit};
  } else if (found.meaning == Meaning::label && all_doses && varies(layout, column)) {
    const bool has_units = dose_unit(found.unit) || std::ranges::any_of(values, has_dose_unit);
    if (has_units) found = {Meaning::input, "stim:" + std::string(name), found.unit};
  }
}

/// A dose belongs to the agent column that its header names, or else to the first. Without one, it is an
/// input.
void pair_doses(const Layout& layout, Meanings& meanings) {
  for (std::size_t column = 0; column < meanings.size(); ++column) {
    ColumnMeaning& dose = meanings[column];
    if (dose.meaning != Meaning::dose) continue;
    std::optional<std::size_t> agent;
    for (std::size_t other = 0; other < meanings.size(); ++other) {
      const bool is_named = !dose.subject.empty() && folded(layout.columns[other]) == folded(dose.subject);
      const bool is_nearest = dose.subject.empty() && (other < column || !agent);
      if (is_named && meanings[other].meaning == Meaning::label) meanings[other] = {Meaning::agent, "stim:"};
      if (meanings[other].meaning == Meaning::agent && (is_named || is_nearest)) agent = other;
    }
    if (agent) {
      dose.subject = layout.columns[*agent];
    } else {
      dose.meaning = Meaning::input;
      dose.subject =
          "stim:" +
          (dose.subject.empty() ? std::string(name_and_unit(layout.columns[column]).first) : dose.subject);
    }
  }
}

void apply_column_settings(const Layout& layout, const LoadOptions& options, Meanings& meanings) {
  for (const auto& [header, word] : options.layout_columns) {
    const auto found =
        std::ranges::find(layout.columns, folded(header), [](const auto& name) { return folded(name); });
    if (found == layout.columns.end()) {
      throw InputError("{}: has no column \"{}\", which the settings name.", layout.file_name, header);
    }
    ColumnMeaning meaning = meaning_of_header(word);
    if (meaning.meaning == Meaning::label && word != "label") {
      throw InputError(
          "The settings give column \"{}\" the unknown meaning \"{}\". Use stim:NAME, inhibit:NAME, "
          "stimulus, inhibitor, dose, start, time, condition, series, replicate, culture, batch, group, "
          "species, "
          "role, label "
          "or ignore.",
          header, word);
    }
    if (meaning.unit.empty()) meaning.unit = name_and_unit(*found).second;
    meaning.from_settings = true;
    meanings[found - layout.columns.begin()] = meaning;
  }
  // A column chosen by the settings displaces one that only has the usual name.
  for (const ColumnMeaning& chosen : meanings) {
    if (!chosen.from_settings || chosen.meaning < Meaning::condition || chosen.meaning > Meaning::time)
      continue;
    for (ColumnMeaning& other : meanings) {
      if (!other.from_settings && other.meaning == chosen.meaning) other = {};
    }
  }
}

}  // namespace

ColumnMeaning meaning_of_header(std::string_view header) {
  if (const auto unit = time_header_unit(header)) return {Meaning::time, "", std::string(*unit)};
  const auto [name, unit] = name_and_unit(header);
  ColumnMeaning found{meaning_of_word(name), "", std::string(unit)};
  const auto with = [&](Meaning meaning, const std::string& subject) {
    return ColumnMeaning{meaning, subject, found.unit};
  };
  if (found.meaning != Meaning::label) return found;
  if (folds_to(name, {"minutes", "min", "hours", "seconds", "days"}))
    return {Meaning::time, "", folded(name)};
  if (folds_to(name, {"starttime", "addedat", "timeadded", "additiontime"})) return with(Meaning::start, "");
  if (const auto subject = subject_beside(name, {"start", "onset", "added"}))
    return with(Meaning::start, *subject);
  if (const auto input = input_name(name)) return with(Meaning::input, *input);
  if (const auto subject = subject_beside(name, {"concentration", "conc", "dose"}))
    return with(Meaning::dose, *subject);
  if (folds_to(name, {"inhibitor", "inhibitors", "inhibition"})) return with(Meaning::agent, "inhibit:");
  if (folds_to(name, {"stimulus", "stim", "ligand", "inducer", "agonist", "drug", "compound", "treatment"})) {
    return with(Meaning::agent, "stim:");
  }
  return found;
}

Meanings meanings_of(const Layout& layout, const LoadOptions& options, std::vector<std::string>& notes) {
  Meanings meanings;
  for (std::size_t column = 0; column < layout.columns.size(); ++column) {
    meanings.push_back(meaning_of_header(layout.columns[column]));
    judge_by_cells(layout, column, meanings.back());
  }
  apply_column_settings(layout, options, meanings);
  pair_doses(layout, meanings);
  std::vector<std::string> labels;
  for (std::size_t column = 0; column < meanings.size(); ++column) {
    const ColumnMeaning& found = meanings[column];
    const std::string& header = layout.columns[column];
    if (found.meaning == Meaning::time && column_meaning(meanings, Meaning::time) != column) {
      throw InputError("{}: \"{}\" is a second column of times. Rename one.", layout.file_name, header);
    }
    if (found.from_settings || header.ends_with(name_part_ending)) continue;
    if (found.meaning == Meaning::input && !input_name(header)) {
      notes.push_back(
          fmt::format("Layout column \"{}\" was taken as the dose of {}.", header, found.subject));
    } else if (found.meaning == Meaning::agent) {
      notes.push_back(
          fmt::format("Layout column \"{}\" was taken to name inputs, as {}NAME.", header, found.subject));
    } else if (found.meaning == Meaning::species && folded(header) != "species") {
      notes.push_back(
          fmt::format("Layout column \"{}\" was taken as the species that a well reports.", header));
    } else if (found.meaning == Meaning::label && varies(layout, column)) {
      labels.push_back(header);
    }
  }
  if (!labels.empty()) {
    const bool is_one = labels.size() == 1;
    notes.push_back(
        fmt::format("Layout {} \"{}\" only {} samples. If {} is an input or a group, say so under "
                    "[layout_columns] in the "
                    "settings.",
                    is_one ? "column" : "columns", fmt::join(labels, "\", \""), is_one ? "labels" : "label",
                    is_one ? "it" : "one"));
  }
  return meanings;
}

std::optional<std::size_t> column_meaning(const Meanings& meanings, Meaning meaning) {
  const auto found = std::ranges::find(meanings, meaning, &ColumnMeaning::meaning);
  if (found == meanings.end()) return std::nullopt;
  return found - meanings.begin();
}

}  // namespace kinetrace
