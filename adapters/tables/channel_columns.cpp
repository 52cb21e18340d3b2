#include "adapters/tables/channel_columns.hpp"

#include <algorithm>
#include <array>

#include "adapters/tables/header_words.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

/// Of several columns of wavelengths, the one that varies most names the channel.
void take_wavelengths(ColumnSearch& search) {
  std::size_t most = 0;
  for (const std::size_t column : search.columns_left()) {
    if (!heads_wavelengths(search.header[column])) continue;
    const auto distinct = search.cells.distinct(column);
    if (distinct.size() <= most || distinct.contains("")) continue;
    most = distinct.size();
    search.found.channel = column;
  }
  if (search.found.channel) search.take(*search.found.channel);
}

/// In a screen, "gene" is what was knocked down: each guide goes with one gene. After a knock-down the same
/// genes may be measured for all guides too, but one of those is then a control, and not "g1" or "g2".
bool names_knocked_down_genes(const ColumnSearch& search, std::size_t column) {
  const OptionalColumn guide = search.first_named({"guide", "guideid", "sgrna", "grna", "sirna", "shrna"});
  if (!guide || !has_word(search.header[column], {"gene", "target"}) ||
      search.cells.distinct(column).size() < 2)
    return false;
  if (search.cells.follows_from(column, std::array{*guide})) return true;
  const auto guides = search.cells.distinct(*guide);
  const auto is_numbered_alike = [&](std::string_view name) {
    return without_number(name) == without_number(*guides.begin());
  };
  if (guides.size() < 2 || !std::ranges::all_of(guides, is_numbered_alike)) return false;
  throw InputError(
      "{0}: beside \"{2}\", \"{1}\" may name what was knocked down or what was measured. Under "
      "[table_columns] in the "
      "settings, set \"{1}\" = \"series\" for the first, or \"{1}\" = \"channel\" for the second.",
      search.grid.place(search.table.time.row, column), search.header[column], search.header[*guide]);
}

/// It says how something was measured, and not what.
bool heads_values(std::string_view header) {
  return !names_a_phosphoprotein(header) &&
         (heads_average(header) ||
          has_word(header, {"value", "values", "val", "signal", "intensity", "level", "amount", "abundance",
                            "expression", "response", "fold", "fc", "ratio", "mfi", "y"}));
}

}  // namespace

void take_channel(ColumnSearch& search, bool has_values) {
  TableColumns& found = search.found;
  std::vector<std::size_t> named = search.columns_left();
  std::erase_if(named, [&](std::size_t column) {
    return !heads_channels(search.header[column]) || (!has_values && search.cells.has_numbers(column));
  });
  if (!found.series)
    std::erase_if(named, [&](std::size_t column) { return names_knocked_down_genes(search, column); });
  std::ranges::stable_sort(named, std::greater(),
                           [&](std::size_t column) { return surely_heads_channels(search.header[column]); });
  if (named.empty()) {
    if (has_values) found.channel = search.take_named({"name"});
    if (!found.channel) take_wavelengths(search);
    return;
  }
  found.channel = search.take(named[0]);
  for (const std::size_t column : search.columns_left()) {
    if (!found.site && heads_sites(search.header[column]) && search.cells.any(column, names_a_site) &&
        search.cells.parts_replicates(column, std::array{named[0]}))
      found.site = search.take(column);
  }
  search.is_channel_guessed =
      !surely_heads_channels(search.header[named[0]]) || named.size() > (found.site ? 2 : 1);
}

void take_label_as_channel(ColumnSearch& search) {
  TableColumns& found = search.found;
  if (found.readings.size() != 1 || !heads_values(search.header[found.readings[0]])) return;
  const auto label = std::ranges::find_if(search.guessed_labels, [&](std::size_t column) {
    const std::string_view header = search.header[column];
    if (folds_to(header, {"key"})) return !search.cells.any(column, describes_condition);
    const auto names = search.cells.distinct(column);
    return !has_word(header, {"plasmid", "vector", "construct", "promoter", "transfection", "line", "ligand",
                              "drug", "buffer", "medium"}) &&
           are_phosphoproteins(std::vector(names.begin(), names.end()));
  });
  if (label == search.guessed_labels.end()) return;
  found.channel = *label;
  search.is_channel_guessed = true;
  std::erase(found.names, *label);
  search.guessed_labels.erase(label);
}

}  // namespace kinetrace
