#include "lib/refine/outliers.hpp"

#include "lib/core/quantile.hpp"
#include "lib/network/spikes.hpp"

namespace kinetrace {
namespace {

/// From the median, so that the errors themselves do not widen it. no_value if there are too few rows to say.
double usual_surprise(std::span<const Smoothed> smoothed) {
  std::vector<double> surprises;
  surprises.reserve(smoothed.size());
  for (const Smoothed& row : smoothed) {
    if (!std::isnan(row.surprise)) surprises.push_back(row.surprise);
  }
  return surprises.size() < 30 ? no_value : robust_sd(std::move(surprises), 0);
}

bool may_be_response(const Courses& courses, std::span<const double> levels, Index row, double leap) {
  if (may_answer_treatment(courses.history(), courses.rows()[row].id, courses.spike_rate())) return true;
  const Index moment = courses.rows()[row].moment;
  if (moment == no_index) return false;
  const auto alike = std::ranges::count_if(courses.rows_at(moment), [&](Index other) {
    return other != row && (levels[other] - levels[other - 1]) / leap > 0.6;
  });
  return is_shared_leap(static_cast<double>(alike), static_cast<double>(courses.rows_at(moment).size() - 1),
                        courses.spike_rate());
}

}  // namespace

std::vector<Index> misplaced_rows(const Courses& courses) {
  const std::span<const Courses::Row> rows = courses.rows();
  const Index species_count = courses.dictionary().species;
  std::vector<Index> leaping(rows.size());
  for (Index species = 0; species < species_count; ++species) {
    const std::span<const double> levels = courses.levels(species);
    const double least_leap = 3 * courses.scaling().scales[species].usual_step;
    for (Index row = 2; row + 1 < rows.size(); ++row) {
      const double leap = levels[row] - levels[row - 1];
      const bool returns = std::abs(levels[row + 1] - levels[row - 1]) < 0.4 * std::abs(leap);
      if (returns && std::abs(leap) > least_leap && !may_be_response(courses, levels, row, leap))
        ++leaping[row];
    }
  }
  std::vector<Index> misplaced;
  for (Index row = 2; row + 1 < rows.size(); ++row) {
    // Right after a start or a change of input, a brief response of many species is to be expected.
    const bool calm = !rows[row - 1].starts() && !rows[row].starts() && !rows[row + 1].starts() &&
                      std::ranges::equal(rows[row].inputs, rows[row - 1].inputs);
    if (calm && leaping[row] >= 4 && 4 * leaping[row] >= species_count) misplaced.push_back(row);
  }
  return misplaced;
}

std::vector<Index> suspect_rows(const Courses& courses, Index species, std::span<const Index> misplaced) {
  std::vector<Index> rows;
  for (Index row = 0; row < courses.rows().size(); ++row) {
    if (courses.is_spike(species, row) || std::ranges::binary_search(misplaced, row)) rows.push_back(row);
  }
  return rows;
}

void judge_outliers(const Courses& courses, Index species, std::span<const Smoothed> smoothed,
                    std::span<const Index> misplaced, std::vector<Index>& judged) {
  const double least_surprise = 5 * usual_surprise(smoothed.first(courses.fitted_rows()));
  const double least_leap = 2 * courses.scaling().scales[species].usual_step;
  const std::span<const double> levels = courses.levels(species);
  const auto ends_series = [&](std::size_t row) {
    return row < smoothed.size() && courses.history().entry(courses.rows()[row].id).next == History::none;
  };
  std::vector<Index> outliers;
  for (Index row = 0; row < smoothed.size(); ++row) {
    const double surprise = smoothed[row].surprise;
    if (!std::isnan(surprise) && std::ranges::binary_search(misplaced, row)) {
      outliers.push_back(row);
      continue;
    }
    // In precise data a small misfit is a great surprise, but no gross error.
    if (!(std::abs(surprise) > least_surprise && std::abs(smoothed[row].miss) > least_leap)) continue;
    const auto stands_out_from = [&](Index other) {
      if (std::isnan(levels[other])) return true;
      const bool leaps = (levels[row] - levels[other]) * std::copysign(1.0, surprise) > least_leap &&
                         std::abs(smoothed[row].miss) > 0.5 * std::abs(levels[row] - levels[other]);
      // An error drags its neighbours' surprises the other way, by less than its own.
      return leaps && std::abs(surprise) >=
                          std::abs(smoothed[other].surprise) * (surprise * smoothed[other].surprise < 0);
    };
    const bool last = row + 1 == smoothed.size() || courses.rows()[row + 1].starts();
    const bool stands_out =
        (courses.rows()[row].starts() || stands_out_from(row - 1)) && (last || stands_out_from(row + 1));
    // At the end of a series nothing shows whether a leap returns. Leaving a huge one out costs little.
    const bool near_end = ends_series(row) || ends_series(row + 1);
    const bool doubtful = stands_out || (near_end && std::abs(surprise) > 2 * least_surprise);
    if (courses.is_spike(species, row) ||
        (doubtful && !may_be_response(courses, levels, row, smoothed[row].miss))) {
      outliers.push_back(row);
    }
  }
  outliers.insert(outliers.end(), std::ranges::lower_bound(judged, smoothed.size()), judged.end());
  judged = std::move(outliers);
}

}  // namespace kinetrace
