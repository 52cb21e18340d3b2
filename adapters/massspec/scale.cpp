#include "adapters/massspec/scale.hpp"

#include <algorithm>
#include <cmath>

#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

/// No logarithm of an intensity is larger.
constexpr double largest_logarithm = 64;
/// Logarithms of intensities are above this, and ratios mostly are not.
constexpr double least_log_intensity = 3;
/// Of so many analytes' intensities, some would be outside the narrow range that logarithms have.
constexpr std::size_t many_analytes = 50;

/// Of the values other than 0. It stops at the first that can be no logarithm.
struct ValueRange {
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  bool has_fractions = false;
  bool is_small = true;
};

ValueRange range_of(std::span<const ReportShare> shares) {
  ValueRange range;
  for (const ReportShare& share : shares) {
    for (const Quantity& quantity : share.report->quantities) {
      const double value = quantity.value;
      if (share.samples[quantity.injection] == no_index || std::isnan(value) || value == 0) continue;
      range = {std::min(range.least, value), std::max(range.most, value),
               range.has_fractions || value != std::floor(value), std::abs(value) <= largest_logarithm};
      if (!range.is_small) return range;
    }
  }
  return range;
}

std::string scale_of_values(const MassSpecReport& report, const ValueRange& range) {
  // In log10, intensities end below this; in log2 they reach above it.
  constexpr double most_log10 = 14;
  if (!range.is_small) return "linear";
  for (const char* named : {"log10", "log2"}) {
    const auto says_so = [&](const Injection& injection) {
      return contains_ignoring_case(injection.name, named);
    };
    if (std::ranges::any_of(report.injections, says_so)) return named;
  }
  if (range.least < 0 || report.scale == MassSpecReport::Scale::log2_if_small) return "log2";
  if (range.least < least_log_intensity || !range.has_fractions) return "linear";
  const bool has_many = report.analytes.size() >= many_analytes;
  if (has_many && range.most > most_log10) return "log2";
  if (!has_many && report.scale == MassSpecReport::Scale::linear) return "linear";
  throw InputError(
      "{}: all values lie between {:.3g} and {:.3g}, so they may be logarithms. Set scale = \"linear\", "
      "\"log2\", \"log10\" or "
      "\"ln\" under [mass_spec] in the settings.",
      report.file_name, range.least, range.most);
}

}  // namespace

void undo_logarithms(std::span<ReportShare> shares, const LoadOptions& options,
                     std::deque<MassSpecReport>& copies, std::vector<std::string>& notes) {
  const ValueRange range = range_of(shares);
  const std::string scale =
      options.scale.empty() ? scale_of_values(*shares.back().report, range) : options.scale;
  if (scale == "linear") return;
  if (!range.is_small) {
    throw InputError(
        "{}: the settings give the scale as {}, but {:g} is too large for a logarithm. Set scale = "
        "\"linear\".",
        shares.back().report->file_name, scale, std::max(range.most, -range.least));
  }
  const double log_of_base = scale == "ln" ? 1 : std::log(scale == "log2" ? 2.0 : 10.0);
  // A ratio's logarithm may be 0. Among intensities' logarithms, 0 stands for not seen.
  const bool is_zero_unseen = range.least >= least_log_intensity;
  for (ReportShare& share : shares) {
    MassSpecReport& copy = copies.emplace_back(*share.report);
    for (Quantity& quantity : copy.quantities) {
      if (quantity.value != 0 || !is_zero_unseen) quantity.value = std::exp(log_of_base * quantity.value);
    }
    share.report = &copy;
  }
  if (!options.scale.empty()) return;
  notes.push_back(
      fmt::format("The values, from {:.3g} to {:.3g}, were taken as {} and turned back. If they are not, set "
                  "scale under [mass_spec].",
                  range.least, range.most, scale));
}

}  // namespace kinetrace
