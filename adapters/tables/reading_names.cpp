#include "adapters/tables/reading_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "adapters/common/error.hpp"
#include "adapters/tables/header_words.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/wells.hpp"

namespace kinetrace {
namespace {

using Names = std::span<const std::string_view>;

std::size_t count_distinct(Names names) { return std::set(names.begin(), names.end()).size(); }

bool are_surely_conditions(Names names) {
  const auto described = std::ranges::count_if(names, describes_condition);
  return std::ranges::any_of(names, heads_reference_condition) || folds_to(names[0], {"control", "ctrl"}) ||
         (described >= 2 && 2 * described >= std::ssize(names));
}

/// "c1_urea, c1_amide, c2_urea...": many names that pair several of one kind with several of another, as a
/// design does.
bool are_crossed(Names names) {
  constexpr std::size_t least_of_each = 3;
  const auto parts_of = [](std::string_view name) {
    const std::size_t gap = std::min(name.size(), name.find_first_of("_ "));
    return std::pair(name.substr(0, gap), name.substr(gap));
  };
  std::map<std::string_view, std::size_t> heads, tails;
  const std::set distinct(names.begin(), names.end());
  for (const std::string_view name : distinct) {
    ++heads[parts_of(name).first];
    ++tails[parts_of(name).second];
  }
  return 2 * std::ranges::count_if(distinct,
                                   [&](std::string_view name) {
                                     const auto [head, tail] = parts_of(name);
                                     return !tail.empty() && heads[head] >= least_of_each &&
                                            tails[tail] >= least_of_each;
                                   }) >
         std::ssize(distinct);
}

/// A later "control" may be a loading control, and a ligand may have been measured.
bool may_be_conditions(Names names) {
  // A long list of proteins has some "cell division control protein" or "target of rapamycin".
  constexpr std::ptrdiff_t most_names_for_each = 50;
  const auto has_some = [&](const auto& test) {
    return std::ranges::count_if(names, test) * most_names_for_each >= std::ssize(names);
  };
  return are_surely_conditions(names) || (has_some(names_a_reagent) && !are_phosphoproteins(names)) ||
         (std::ranges::none_of(names, names_a_phosphoprotein) &&
          (has_some(names_a_control) ||
           2 * std::ranges::count_if(names, names_a_ligand) > std::ssize(names) || are_crossed(names)));
}

/// Species may be called S1 or G2, so it takes several rows of a plate.
bool fill_a_plate(Names names) {
  constexpr std::size_t least_wells = 6;
  constexpr unsigned rows_of_384_wells = 16;
  std::set<unsigned> rows;
  const auto is_well = [&](std::string_view name) {
    const auto well = parse_well(name);
    if (well) rows.insert(well->row);
    return well && well->row < rows_of_384_wells;
  };
  return names.size() >= least_wells && std::ranges::all_of(names, is_well) && rows.size() > 1;
}

/// "B02", as no species is written.
bool are_padded_wells(Names names) {
  return std::ranges::all_of(names,
                             [](std::string_view name) { return name.size() == 3 && parse_well(name); }) &&
         std::ranges::any_of(names, [](std::string_view name) { return name[1] == '0'; });
}

/// Bare numbers are doses or count cells, unless they are large as wavelengths are, or precise as masses.
bool are_doses_or_counts(Names names) {
  constexpr double least_wavelength_nm = 200, least_mass = 50;
  const auto is_wavelength = [&](std::string_view name) {
    return parse_ungrouped(name).value_or(least_wavelength_nm) >= least_wavelength_nm;
  };
  const auto is_mass = [](std::string_view name) {
    const double number = parse_ungrouped(name).value_or(0);
    return number >= least_mass && number != std::floor(number);
  };
  return std::ranges::all_of(names, is_number_by_any_mark) && !std::ranges::all_of(names, is_wavelength) &&
         !std::ranges::all_of(names, is_mass);
}

/// The point in "EGF 0.5", unlike that which a program has put into "IL6.1".
bool is_decimal(std::string_view name, std::size_t point) {
  const std::size_t before = name.find_last_not_of("0123456789", point - 1);
  return name[point] == '.' && (before == name.npos || !is_letter(name[before])) && is_digit(name[point - 1]);
}

/// "WT_1, WT_2, KO_1, KO_2" or "ERK rep1, ERK rep2", but neither "ERK1, ERK2" nor "gene_1, gene_2".
void take_off_replicate_numbers(std::vector<std::string_view>& names) {
  const std::set<std::string_view> whole(names.begin(), names.end());
  if (whole.size() < names.size()) return;
  std::vector<std::string_view> stems;
  std::map<std::string_view, std::size_t> uses;
  bool says_replicate = false;
  for (const std::string_view name : names) {
    const std::size_t gap = name.find_last_of("_ .-");
    const std::string_view ending = gap == name.npos || gap == 0 ? "" : name.substr(gap + 1);
    // After a dash, a bare number is part of a name, as in "IL-6" or "siMEK-2".
    const bool is_bare =
        ending.size() == 1 && is_digit(ending[0]) && name[gap] != '-' && !is_decimal(name, gap);
    says_replicate = says_replicate || heads_replicate(ending);
    const bool is_numbered = is_bare || heads_replicate(ending);
    const std::string_view stem = is_numbered ? name.substr(0, name.find_last_not_of("_ .-", gap) + 1) : name;
    const std::size_t count = ++uses[stems.emplace_back(stem)];
    // Other numbers are doses. A program that numbers namesakes leaves the first as it is.
    if (is_bare &&
        static_cast<std::size_t>(ending[0] - '0') + (name[gap] == '.' && whole.contains(stem) ? 1 : 0) !=
            count)
      return;
  }
  const auto is_repeated = [](const auto& stem) { return stem.second > 1; };
  if (std::ranges::all_of(uses, is_repeated) && (says_replicate || uses.size() > 1)) names = std::move(stems);
}

/// "R1, R2, R3", unlike the isoforms "AKT1, AKT2, AKT3".
bool number_regions(Names names) {
  return std::ranges::all_of(names, [](std::string_view name) {
    return heads_numbered_series(name) ||
           (name.size() > 1 && name[0] == 'R' && std::ranges::all_of(name.substr(1), is_digit));
  });
}

/// "pERK_WT, pERK_KO, pAKT_WT, pAKT_KO" and "ROI1 CFP, ROI1 YFP, ROI2 CFP, ROI2 YFP" are names below
/// headings.
void split_in_two(NamedReadings& readings) {
  for (const auto& [species_first, at_first_gap] :
       {std::pair(true, true), {false, false}, {false, true}, {true, false}}) {
    std::vector<std::string_view> species, conditions;
    for (const std::string_view name : readings.names) {
      const std::size_t gap = at_first_gap ? name.find_first_of("_ ") : name.find_last_of("_ ");
      if (gap == name.npos) return;
      (species_first ? species : conditions).push_back(name.substr(0, gap));
      (species_first ? conditions : species).push_back(name.substr(gap + 1));
    }
    if (count_distinct(species) * count_distinct(conditions) != count_distinct(readings.names) ||
        count_distinct(conditions) < 2 ||
        !(number_regions(conditions) || (are_phosphoproteins(species) && may_be_conditions(conditions))))
      continue;
    readings.names = std::move(species);
    readings.headings = std::move(conditions);
    return;
  }
}

/// Of headings above the names of series. Cells and doses mostly stand below a condition.
bool name_species(Names headings, bool are_above_numbers) {
  return !may_be_conditions(headings) && !std::ranges::all_of(headings, heads_numbered_series) &&
         (!are_above_numbers || are_phosphoproteins(headings));
}

/// Whether one of the names stands below all the headings.
bool share_a_name(Names headings, Names names) {
  std::map<std::string_view, std::set<std::string_view>> above;
  for (std::size_t at = 0; at < names.size(); ++at) above[names[at]].insert(headings[at]);
  const std::size_t all = count_distinct(headings);
  return std::ranges::any_of(above, [&](const auto& name) { return name.second.size() == all; });
}

bool names_are_series(const NamedReadings& readings) {
  const Names names = readings.names;
  if (!readings.names_are.empty()) return readings.names_are == "conditions";
  if (count_distinct(names) < 2) return false;
  if (std::ranges::all_of(names, heads_numbered_series)) return true;
  if (readings.has_series_column) return false;
  // Numbers below a heading are doses, unless they are the wavelengths at which a cell was seen.
  if (!readings.headings.empty() && std::ranges::all_of(names, is_number_by_any_mark))
    return !std::ranges::all_of(readings.headings, heads_numbered_series);
  if (are_doses_or_counts(names) || are_padded_wells(names) || are_surely_conditions(names) ||
      (!readings.has_labels && fill_a_plate(names)))
    return true;
  if (!readings.headings.empty()) {
    if (may_be_conditions(names) || (are_phosphoproteins(readings.headings) && !are_phosphoproteins(names)))
      return true;
    // Species would have been measured under every heading, unlike the media of strains and of blanks.
    if (std::ranges::any_of(names, names_a_phosphoprotein) || share_a_name(readings.headings, names))
      return false;
  } else if (!may_be_conditions(names)) {
    return false;
  }
  throw InputError(
      "{}: {} may be species that were measured, or conditions in which one was. Give --names-are species or "
      "--names-are conditions.",
      readings.place, quoted_few(names));
}

std::string account_of(const ReadingNames& found, Names names) {
  const auto few = [](const std::vector<std::string>& all) {
    return quoted_few(std::vector<std::string_view>(all.begin(), all.end()));
  };
  if (found.series.empty()) {
    const bool are_like_wells =
        std::ranges::all_of(names, [](std::string_view name) { return parse_well(name).has_value(); });
    return fmt::format(
        "Taken as species: {}. If they are {}, give --names-are conditions. If one was not measured, see "
        "[table_columns] in the settings.",
        few(found.species), are_like_wells ? "wells" : "conditions or samples");
  }
  if (found.species.size() > 1)
    return fmt::format(
        "Taken as species: {}; and as series: {}. --names-are says which the lowest names are.",
        few(found.species), few(found.series));
  return fmt::format("Taken as series of one channel: {}. If they are species, give --names-are species.",
                     few(found.series));
}

}  // namespace

bool are_phosphoproteins(std::span<const std::string_view> names) {
  return 2 * std::ranges::count_if(names, names_a_phosphoprotein) >= std::ssize(names);
}

Index position_among(std::vector<std::string>& names, std::string_view name) {
  const auto found = std::ranges::find(names.rbegin(), names.rend(), name);
  if (found != names.rend()) return static_cast<Index>(names.rend() - found - 1);
  names.emplace_back(name);
  return static_cast<Index>(names.size() - 1);
}

ReadingNames interpret_names(NamedReadings readings, std::vector<std::string>& notes) {
  const bool is_open = !readings.has_series_column && readings.names_are.empty();
  if (!readings.has_series_column && readings.names_are != "species")
    take_off_replicate_numbers(readings.names);
  if (is_open && readings.headings.empty()) split_in_two(readings);
  const bool are_series = names_are_series(readings);
  const bool headings_are_species =
      are_series && !readings.headings.empty() &&
      name_species(readings.headings, std::ranges::all_of(readings.names, heads_numbered_series) ||
                                          std::ranges::all_of(readings.names, is_number_by_any_mark));

  ReadingNames found;
  std::map<std::string, Index> series_numbers, species_numbers;
  const auto number = [](auto& numbers, std::vector<std::string>& list, std::string name) {
    const auto [entry, is_new] = numbers.try_emplace(name, list.size());
    if (is_new) list.push_back(std::move(name));
    return entry->second;
  };
  for (std::size_t at = 0; at < readings.names.size(); ++at) {
    const std::string_view name = readings.names[at];
    const std::string_view heading = readings.headings.empty() ? "" : readings.headings[at];
    const std::string series = spaced(headings_are_species ? "" : heading, are_series ? name : "");
    if (series.empty() && !readings.headings.empty())
      throw InputError("{}: \"{}\" has no heading above it, as the other columns have. Give it one.",
                       readings.place, name);
    const std::string_view species = headings_are_species ? heading : are_series ? "signal" : name;
    found.places.push_back({series.empty() ? 0 : number(series_numbers, found.series, series),
                            number(species_numbers, found.species, std::string(species))});
  }
  found.are_wells = are_series && std::ranges::all_of(found.series, [](const std::string& name) {
                      return parse_well(name).has_value();
                    });
  const bool is_guessed = readings.names_are.empty() && (is_open || !found.series.empty());
  if (is_guessed && !found.are_wells && readings.names.size() > 1)
    notes.push_back(account_of(found, readings.names));
  return found;
}

bool titles_name_species(std::span<const std::string_view> titles, const ReadingNames& names,
                         std::vector<std::string>& notes) {
  if (titles.empty()) return false;
  std::vector<std::string_view> distinct;
  std::ranges::unique_copy(titles, std::back_inserter(distinct));
  const bool are_species =
      names.species.size() == 1 &&
      (names.series.empty()
           ? are_phosphoproteins(distinct)
           : name_species(distinct, std::ranges::all_of(names.series, heads_numbered_series)));
  notes.push_back(fmt::format("The tables' titles were taken as {}: {}.", are_species ? "species" : "series",
                              quoted_few(distinct)));
  return are_species;
}

}  // namespace kinetrace
