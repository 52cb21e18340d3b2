#include "adapters/tables/units.hpp"

#include <map>

#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

/// The power of ten of "nM" or "ml", given its base "m" or "l".
std::optional<int> prefix_power(std::string_view unit, std::string_view base) {
  static const std::map<std::string_view, int> prefixes = {{"", 0},   {"m", -3}, {"u", -6},  {"µ", -6},
                                                           {"μ", -6}, {"n", -9}, {"p", -12}, {"f", -15}};
  if (!unit.ends_with(base)) return std::nullopt;
  const auto found = prefixes.find(unit.substr(0, unit.size() - base.size()));
  if (found == prefixes.end()) return std::nullopt;
  return found->second;
}

}  // namespace

std::optional<DoseUnit> dose_unit(std::string_view text) {
  const std::string unit = folded(text);
  if (folds_to(unit, {"%", "pc", "pct", "percent"})) return DoseUnit{"%", 0, "%"};
  if (const auto power = prefix_power(unit, "m")) return DoseUnit{"M", *power, std::string(text)};
  const std::size_t slash = unit.find('/');
  const auto volume = slash == unit.npos ? std::nullopt : prefix_power(unit.substr(slash + 1), "l");
  if (!volume) return std::nullopt;
  for (const auto& [amount, base] : {std::pair{"g", "g/l"}, {"mol", "M"}, {"iu", "U/l"}, {"u", "U/l"}}) {
    if (const auto power = prefix_power(unit.substr(0, slash), amount))
      return DoseUnit{base, *power - *volume, std::string(text)};
  }
  return std::nullopt;
}

std::pair<std::string_view, std::string_view> name_and_unit(std::string_view header) {
  const bool bracketed = header.ends_with(')') || header.ends_with(']');
  const std::size_t split = header.find_last_of(bracketed ? "([" : "_ ");
  if (split == std::string_view::npos || split == 0) return {header, {}};
  const std::string_view unit =
      trimmed(header.substr(split + 1, header.size() - split - (bracketed ? 2 : 1)));
  // A lone letter after an underscore is more often part of the name.
  const bool is_unit = (bracketed || unit.size() > 1) && (dose_unit(unit) || seconds_per(unit));
  if (!is_unit) return {header, {}};
  return {trimmed(header.substr(0, split)), unit};
}

}  // namespace kinetrace
