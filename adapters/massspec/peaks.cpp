// From chromatograms to areas. The transitions of one precursor elute together, so their sum sets the bounds
// of the peak, and each is integrated between those bounds above its own baseline.
#include <algorithm>
#include <cmath>
#include <tuple>

#include "adapters/massspec/mzml.hpp"
#include "adapters/massspec/peptides.hpp"
#include "adapters/massspec/quantity_table.hpp"
#include "lib/core/quantile.hpp"

namespace kinetrace {
namespace {

using Transitions = std::vector<const Chromatogram*>;

/// The transitions' sum at the first one's times, smoothed by the weights 1 2 3 2 1.
std::vector<double> smoothed_sum(const Transitions& transitions) {
  const std::vector<double>& times = transitions.front()->times_s;
  std::vector<double> sum(times.size());
  for (const Chromatogram* transition : transitions) {
    const std::vector<double>& own = transition->times_s;
    for (std::size_t at = 0, nearest = 0; at < times.size(); ++at) {
      while (nearest + 1 < own.size() && own[nearest] + own[nearest + 1] < 2 * times[at]) ++nearest;
      sum[at] += transition->intensities[nearest];
    }
  }
  std::vector<double> smooth(sum.size());
  for (std::ptrdiff_t at = 0; at < std::ssize(sum); ++at) {
    for (std::ptrdiff_t offset = -2; offset <= 2; ++offset) {
      smooth[at] +=
          (3 - std::abs(offset)) * sum[std::clamp<std::ptrdiff_t>(at + offset, 0, std::ssize(sum) - 1)] / 9;
    }
  }
  return smooth;
}

/// From the apex outwards, until the signal is back at the baseline, or is low and rises towards another
/// peak.
std::pair<double, double> peak_bounds_s(const Transitions& transitions) {
  constexpr double foot_share = 0.001;
  constexpr double valley_share = 0.1;
  const std::vector<double> signal = smoothed_sum(transitions);
  std::vector<double> levels = signal;
  const std::ptrdiff_t apex = std::ranges::max_element(signal) - signal.begin();
  const double baseline = select_rank(levels, (levels.size() - 1) / 4);
  const auto bound = [&](std::ptrdiff_t step) {
    std::ptrdiff_t at = apex;
    for (; at + step >= 0 && at + step < std::ssize(signal); at += step) {
      const double share = (signal[at] - baseline) / (signal[apex] - baseline);
      if (share <= foot_share || (share < valley_share && signal[at + step] > signal[at])) break;
    }
    return transitions.front()->times_s[at];
  };
  return {bound(-1), bound(1)};
}

/// By trapezoids, in intensity times seconds. The baseline is the median outside the peak.
double peak_area(const Chromatogram& transition, std::pair<double, double> bounds_s) {
  const std::vector<double>& times = transition.times_s;
  const std::vector<double>& signal = transition.intensities;
  const auto is_inside = [&](std::size_t at) {
    return times[at] >= bounds_s.first && times[at] <= bounds_s.second;
  };
  std::vector<double> outside;
  for (std::size_t at = 0; at < times.size(); ++at) {
    if (!is_inside(at)) outside.push_back(signal[at]);
  }
  const double baseline =
      outside.empty() ? std::ranges::min(signal) : select_rank(outside, (outside.size() - 1) / 2);
  double area = 0;
  for (std::size_t at = 1; at < times.size(); ++at) {
    if (is_inside(at - 1) && is_inside(at))
      area += ((signal[at - 1] + signal[at]) / 2 - baseline) * (times[at] - times[at - 1]);
  }
  return std::max(area, 0.0);
}

bool is_decoy_transition(const Chromatogram& transition) {
  return fate_of_protein(transition.id) == Fate::decoy;
}

/// Converters put the times of acquisition into an id such as "SRM SIC Q1=481.9 Q3=407.7 start=0.01", so it
/// differs between injections.
bool has_lasting_id(const Chromatogram& transition) {
  return !transition.precursor_mz || transition.id.find("Q1=") == std::string::npos;
}

/// Transitions by their precursor. Where one m/z is followed in windows that do not overlap, each is a
/// precursor.
std::map<std::string, Transitions> group_by_precursor(std::vector<Chromatogram>& chromatograms) {
  std::ranges::sort(chromatograms, {},
                    [](const Chromatogram& each) { return std::tie(each.times_s.front(), each.id); });
  std::map<std::string, Transitions> groups;
  std::map<std::string, std::pair<int, double>> windows;
  for (const Chromatogram& transition : chromatograms) {
    std::string name = transition.id;
    if (transition.precursor_mz) {
      name = fmt::format("{}{}{}Q1={:.7g}", is_decoy_transition(transition) ? "DECOY_" : "",
                         transition.peptide, transition.peptide.empty() ? "" : " ", *transition.precursor_mz);
    }
    auto& [count, end_s] = windows[name];
    if (count == 0 || transition.times_s.front() > end_s) ++count;
    end_s = std::max(end_s, transition.times_s.back());
    groups[count == 1 ? name : fmt::format("{} #{}", name, count)].push_back(&transition);
  }
  return groups;
}

}  // namespace

Listing list_mzml(const SourceFile& file, const LoadOptions& /*options*/) {
  Listing listing{{Sample{injection_of_file(file.name())}}};
  std::vector<Chromatogram> chromatograms = read_chromatograms(file);
  for (const Chromatogram& chromatogram : chromatograms) listing.channels.push_back(chromatogram.id);
  listing.replay = [chromatograms = std::move(chromatograms)](const Listing::Take& take) {
    for (Index channel = 0; channel < chromatograms.size(); ++channel) {
      const Chromatogram& chromatogram = chromatograms[channel];
      std::vector<Reading> readings;
      for (std::size_t at = 0; at < chromatogram.times_s.size(); ++at) {
        const double value = chromatogram.intensities[at];
        readings.push_back(
            {0, channel, chromatogram.times_s[at], value, std::isfinite(value) ? Flag::ok : Flag::missing});
      }
      take(readings);
    }
  };
  return listing;
}

MassSpecReport read_mzml(const SourceFile& file, const LoadOptions& /*options*/) {
  std::vector<Chromatogram> chromatograms = read_chromatograms(file);
  std::erase_if(chromatograms,
                [](const Chromatogram& each) { return !each.is_targeted && !each.precursor_mz; });
  if (chromatograms.empty()) {
    throw InputError(
        "{}: no chromatogram follows a transition. Convert it without --srmAsSpectra, or give a search "
        "engine's report.",
        file.name());
  }
  for (Chromatogram& chromatogram : chromatograms) {
    if (!std::ranges::is_sorted(chromatogram.times_s)) {
      throw InputError("{}: the times of \"{}\" do not rise.", file.name(), chromatogram.id);
    }
    std::ranges::replace_if(
        chromatogram.intensities, [](double value) { return !(std::abs(value) < 1e100); }, 0.0);
  }
  MassSpecReport report{file.name(), "mzML", "", {Injection{injection_of_file(file.name())}}};
  for (const auto& [precursor, transitions] : group_by_precursor(chromatograms)) {
    const auto bounds_s = peak_bounds_s(transitions);
    for (const Chromatogram* transition : transitions) {
      const bool has_id = has_lasting_id(*transition);
      report.add_quantity(0, static_cast<Index>(report.analytes.size()), peak_area(*transition, bounds_s),
                          is_decoy_transition(*transition) ? Fate::decoy : Fate::kept);
      report.analytes.push_back(
          {.name = has_id ? transition->id
                          : fmt::format("{} Q3={:.7g}", precursor, transition->product_mz.value_or(0)),
           .peptide = has_id && transitions.size() == 1 ? transition->id : precursor,
           .is_precursor = !transition->product_mz});
    }
  }
  report.level_column = "product";
  return report;
}

}  // namespace kinetrace
