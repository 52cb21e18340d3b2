#include "adapters/plate/formulas.hpp"

#include <algorithm>

#include "adapters/tables/derived_values.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

Triples common_wells(const std::array<const PlateRead*, 3>& reads) {
  std::map<Index, std::array<double, 3>> wells;
  for (std::size_t at = 0; at < reads.size(); ++at) {
    for (const WellValue& reading : reads[at]->readings) {
      if (reading.flag == Flag::ok) wells[reading.well][at] = reading.value;
    }
  }
  Triples triples;
  for (const auto& [well, values] : wells) {
    if (std::ranges::count(values, 0.0) == 0) triples.push_back(values);
  }
  return triples;
}

/// False if the first read does not follow from the other two.
bool settle_formula(const std::array<const PlateRead*, 3>& reads, PlateExport& plates) {
  constexpr double most_absorbance = 5;
  const Triples wells = common_wells(reads);
  const bool subtracts = is_difference(wells);
  if (!subtracts && !is_ratio(wells)) return false;
  const std::string &result = reads[0]->channel, &first = reads[1]->channel, &second = reads[2]->channel;
  const auto is_small = [&](std::size_t source) {
    return std::ranges::all_of(wells, [&](const auto& well) { return well[source] < most_absorbance; });
  };
  if (!subtracts && is_small(2) && !is_small(1)) {
    plates.calculated.insert(result);
    return true;
  }
  plates.calculated.erase(result);
  plates.replaced.insert({first, second});
  plates.notes.push_back(replacement_note(result, first, subtracts ? "less" : "divided by", second));
  return true;
}

/// Whether a channel is named as a corrected copy, and its wells differ from the source's by one blank.
bool is_blanked_copy(const PlateRead& copy, const PlateRead& source) {
  constexpr std::size_t least_wells = 4;
  constexpr double most_mismatch = 0.05;
  if (!has_word(copy.channel, {"blank", "blanked", "background", "subtracted", "corrected", "minus"}))
    return false;
  std::vector<double> blanks, values;
  for (const auto& well : common_wells({&copy, &source, &source})) {
    blanks.push_back(well[1] - well[0]);
    values.push_back(well[1]);
  }
  const auto range = [](const auto& numbers) {
    return std::ranges::max(numbers) - std::ranges::min(numbers);
  };
  return values.size() >= least_wells && range(blanks) < most_mismatch * range(values);
}

}  // namespace

void settle_formulas(PlateExport& plates) {
  if (plates.segments.empty()) return;
  std::vector<const PlateRead*> firsts;
  for (const PlateRead& read : plates.segments[0].reads) {
    if (std::ranges::count(firsts, read.channel, &PlateRead::channel) == 0) firsts.push_back(&read);
    if (firsts.size() > most_formula_sources) return;
  }
  // Software prints a result after its sources.
  std::vector<std::size_t> earlier;
  for (const PlateRead* result : firsts) {
    if (std::ranges::any_of(earlier,
                            [&](std::size_t source) { return is_blanked_copy(*result, *firsts[source]); }))
      plates.calculated.insert(result->channel);
    try_pairs_of_sources(earlier, [&](std::size_t first, std::size_t second) {
      return settle_formula({result, firsts[first], firsts[second]}, plates);
    });
    earlier.push_back(earlier.size());
  }
}

}  // namespace kinetrace
