#include "lib/effects/hill_fit.hpp"

#include <array>
#include <cmath>
#include <numeric>

namespace kinetrace {
namespace {

/// Equal cells between two bounds, and the probability of each.
template <std::size_t Cells>
struct GridAxis {
  double low = 0;
  double high = 0;
  std::array<double, Cells> chances{};

  double at(double cell) const { return std::lerp(low, high, cell / Cells); }
  double quantile(double share) const {
    double wanted = share * std::accumulate(chances.begin(), chances.end(), 0.0);
    for (std::size_t cell = 0; cell < Cells; wanted -= chances[cell++]) {
      if (chances[cell] > 0 && wanted <= chances[cell]) return at(cell + wanted / chances[cell]);
    }
    return high;
  }
  /// The same about the part that holds nearly all the probability.
  GridAxis narrowed() const {
    const double cell = (high - low) / Cells;
    return {std::max(low, quantile(0.001) - cell), std::min(high, quantile(0.999) + cell)};
  }
};

}  // namespace

// Bottom and rise are fitted by least squares. The variances may be wrong by a common factor, which is
// integrated out, so that points that stray from the curve widen the interval.
HillFit::Line HillFit::line_through(std::span<const DoseLevel> levels, std::span<const double> log_doses,
                                    double log_ec50, double log_slope) {
  Line line{log_ec50, std::exp(log_slope)};
  double weights = 0;
  double shares = 0;
  double share_squares = 0;
  double heights = 0;
  double height_squares = 0;
  double products = 0;
  for (std::size_t point = 0; point < levels.size(); ++point) {
    const double weight = 1 / levels[point].variance;
    const double share = 1 / (1 + std::exp(line.slope * (log_ec50 - log_doses[point])));
    const double height = levels[point].level - levels.front().level;
    weights += weight;
    shares += weight * share;
    share_squares += weight * share * share;
    heights += weight * height;
    height_squares += weight * height * height;
    products += weight * share * height;
  }
  const double covariance = products - shares * heights / weights;
  line.rise = covariance / (share_squares - shares * shares / weights + 1e-300);
  line.bottom = levels.front().level + (heights - line.rise * shares) / weights;
  const double misfit = std::max(height_squares - heights * heights / weights - line.rise * covariance, 0.0);
  constexpr double trust_in_variances = 6;
  constexpr double usual_log_slope = 0.15;
  constexpr double log_slope_sd = 0.45;
  line.log_chance = -(levels.size() - 2 + trust_in_variances) / 2 * std::log(misfit + trust_in_variances) -
                    std::pow((log_slope - usual_log_slope) / log_slope_sd, 2) / 2;
  return line;
}

// The posterior is summed on a grid of log EC50 and log slope, which closes in on it.
HillFit::HillFit(std::span<const DoseLevel> levels) {
  std::vector<double> log_doses;
  for (const DoseLevel& level : levels)
    log_doses.push_back(level.dose > 0 ? std::log(level.dose) : -HUGE_VAL);
  constexpr std::size_t middle_cells = 32;
  constexpr std::size_t slope_cells = 9;
  GridAxis<middle_cells> middles{log_doses[1] - 3, log_doses.back() + 3};
  GridAxis<slope_cells> slopes{std::log(0.3), std::log(6.0)};
  for (Index turn = 0; turn < 3; ++turn) {
    middles = turn == 0 ? middles : middles.narrowed();
    slopes = turn == 0 ? slopes : slopes.narrowed();
    std::array<double, middle_cells * slope_cells> log_chances{};
    for (std::size_t cell = 0; cell < log_chances.size(); ++cell) {
      const std::size_t middle = cell / slope_cells;
      const Line line =
          line_through(levels, log_doses, middles.at(middle + 0.5), slopes.at(cell % slope_cells + 0.5));
      log_chances[cell] = line.log_chance;
      if (line.log_chance > best_.log_chance) best_ = line;
    }
    for (std::size_t cell = 0; cell < log_chances.size(); ++cell) {
      const double chance = std::exp(log_chances[cell] - best_.log_chance);
      middles.chances[cell / slope_cells] += chance;
      slopes.chances[cell % slope_cells] += chance;
    }
  }
  const auto shown = [&](double share, double below, double above) {
    const double log_dose = middles.quantile(share);
    return log_dose >= log_doses[1] - below && log_dose <= log_doses.back() + above ? std::exp(log_dose)
                                                                                    : no_value;
  };
  ec50 = {shown(0.5, 0.7, 0.7), shown(0.05, 2, HUGE_VAL), shown(0.95, HUGE_VAL, 2)};
  slope = std::exp(slopes.quantile(0.5));
}

double HillFit::level_at(double dose) const {
  return best_.bottom + best_.rise / (1 + std::exp(best_.slope * (best_.log_ec50 - std::log(dose))));
}

}  // namespace kinetrace
