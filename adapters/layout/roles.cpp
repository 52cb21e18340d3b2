#include <algorithm>
#include <set>

#include "adapters/layout/meanings.hpp"

#include "adapters/tables/header_words.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

using Role = Sample::Role;

bool says_yes(const Layout::Row& row, const std::string& header, const std::string& text) {
  if (folds_to(text, {"", "0", "no", "n", "false", "f", "none"})) return false;
  if (folds_to(text, {"1", "yes", "y", "true", "t", "x", "+", "blank", "vehicle", "exclude", "excluded"}))
    return true;
  throw InputError("{}: \"{}\" under \"{}\" is neither yes nor no.", row.place, text, header);
}

std::optional<Role> role_in_cell(const Layout::Row& row, const std::string& header, Meaning meaning,
                                 const std::string& text) {
  switch (meaning) {
    case Meaning::blank:
      return says_yes(row, header, text) ? std::optional(Role::blank) : std::nullopt;
    case Meaning::vehicle:
      return says_yes(row, header, text) ? std::optional(Role::vehicle) : std::nullopt;
    case Meaning::exclude:
      return says_yes(row, header, text) ? std::optional(Role::unused) : std::nullopt;
    case Meaning::role:
      if (folds_to(text, {"unused", "empty", "exclude", "excluded", "qc", "pool", "wash"}))
        return Role::unused;
      if (folds_to(text, {"medium", "media", "background"})) return Role::blank;
      if (folds_to(text, {"sample", "measured"})) return Role::measured;
      break;
    case Meaning::ignored:
      return std::nullopt;
    default:
      break;
  }
  if (folds_to(text, {"blank", "blanks", "blk", "mediaonly", "mediumonly", "nocells"})) return Role::blank;
  if (meaning == Meaning::condition && folds_to(text, {"empty", "unused"})) return Role::unused;
  const bool names_treatment =
      meaning == Meaning::role || meaning == Meaning::condition || meaning == Meaning::agent;
  if (names_treatment && folds_to(text, {"vehicle", "dmso"})) return Role::vehicle;
  // "Type" and "content" may hold anything, but a mistyped role would put a blank or a spoilt well into the
  // analysis.
  if (meaning == Meaning::role && folded(header) == "role" && !means_untreated(text) &&
      !contains_ignoring_case(text, "control") &&
      !folds_to(text, {"standard", "treated", "test", "unknown", "positive", "negative"})) {
    throw InputError("{}: \"{}\" is not a role. Write sample, blank, vehicle or unused.", row.place, text);
  }
  return std::nullopt;
}

/// A yes or no, or a word under "role", outranks a word elsewhere. Of equals, unused outranks blank, then
/// vehicle.
std::optional<Role> stated_role(const Layout& layout, const Meanings& meanings, const Layout::Row& row) {
  std::optional<Role> best;
  int best_rank = -1;
  for (std::size_t column = 0; column < meanings.size(); ++column) {
    const Meaning meaning = meanings[column].meaning;
    const auto role = role_in_cell(row, layout.columns[column], meaning, row.values[column]);
    if (!role) continue;
    const bool is_outright = meaning >= Meaning::role && meaning <= Meaning::exclude;
    // A template says "sample" throughout, so that word yields to any other.
    const int strength = role == Role::unused ? 3 : role == Role::blank ? 2 : 1;
    const int rank = role == Role::measured ? 0 : strength + (is_outright ? 3 : 0);
    if (rank > best_rank) {
      best = role;
      best_rank = rank;
    }
  }
  return best;
}

/// A strain that is written once, on the first row of its wells, leaves the others looking like blanks.
void check_cells_are_filled_in(const Layout& layout, const Meanings& meanings, std::size_t cells) {
  std::set<std::string_view> written;
  for (const Layout::Row& row : layout.rows) {
    if (!folds_to(row.values[cells], {"", "none"}) && !written.insert(row.values[cells]).second) return;
  }
  for (const Layout::Row& row : layout.rows) {
    if (!row.values[cells].empty() || stated_role(layout, meanings, row)) continue;
    for (std::size_t column = 0; column < meanings.size(); ++column) {
      const Meaning meaning = meanings[column].meaning;
      const std::string& text = row.values[column];
      if ((meaning != Meaning::input && meaning != Meaning::agent) || means_untreated(text) ||
          parse_number(text) == 0)
        continue;
      throw InputError(
          "{}: {} is treated, but has no \"{}\". Fill that in on every row, and write \"none\" for a blank.",
          row.place, row.sample, layout.columns[cells]);
    }
  }
}

}  // namespace

std::vector<Sample::Role> roles_of(const Layout& layout, const Meanings& meanings,
                                   std::vector<std::string>& notes) {
  const auto holds_cells = [](const std::string& name) {
    return folds_to(name, {"strain", "cells", "cellline", "bacteria", "organism"});
  };
  const std::size_t cells = std::ranges::find_if(layout.columns, holds_cells) - layout.columns.begin();
  const auto lacks_cells = [&](const Layout::Row& row) { return folds_to(row.values[cells], {"", "none"}); };
  const bool lists_cells = cells < layout.columns.size() && !std::ranges::all_of(layout.rows, lacks_cells);
  const auto is_empty = [](const Layout::Row& row) {
    return std::ranges::all_of(row.values, [](const std::string& value) { return value.empty(); });
  };

  if (lists_cells) check_cells_are_filled_in(layout, meanings, cells);

  std::vector<Role> roles;
  std::size_t without_cells = 0;
  for (const Layout::Row& row : layout.rows) {
    std::optional<Role> role = is_empty(row) ? Role::unused : stated_role(layout, meanings, row);
    if (!role && lists_cells && lacks_cells(row)) {
      role = Role::blank;
      ++without_cells;
    }
    roles.push_back(role.value_or(Role::measured));
  }
  // A layout that only marks blanks or exclusions leaves the other wells in use.
  if (std::ranges::count(roles, Role::measured) == 0) {
    for (std::size_t row = 0; row < roles.size(); ++row) {
      if (is_empty(layout.rows[row])) roles[row] = Role::measured;
    }
  }
  if (without_cells > 0) {
    notes.push_back(
        fmt::format("{} wells with no \"{}\" were taken as blanks.", without_cells, layout.columns[cells]));
  }
  return roles;
}

}  // namespace kinetrace
