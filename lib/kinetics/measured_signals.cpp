#include "lib/kinetics/measured_signals.hpp"

namespace kinetrace {
namespace {

/// The slopes of a cubic through the points that overshoots none (Fritsch and Butland 1984).
std::vector<double> monotone_slopes(std::span<const double> times, const Eigen::VectorXd& values) {
  const auto secant = [&](std::size_t to) {
    return (values[to] - values[to - 1]) / (times[to] - times[to - 1]);
  };
  std::vector<double> slopes(times.size());
  for (std::size_t at = 1; at + 1 < times.size(); ++at) {
    if (secant(at) * secant(at + 1) <= 0) continue;
    const double share = (1 + (times[at + 1] - times[at]) / (times[at + 1] - times[at - 1])) / 3;
    slopes[at] = 1 / (share / secant(at) + (1 - share) / secant(at + 1));
  }
  const auto end_slope = [](double secant_there, double next_slope) {
    return std::clamp(2 - next_slope / (secant_there + 1e-300), 0.0, 2.0) * secant_there;
  };
  slopes.front() = end_slope(secant(1), slopes[1]);
  slopes.back() = end_slope(secant(times.size() - 1), slopes[times.size() - 2]);
  return slopes;
}

}  // namespace

MeasuredSignals::MeasuredSignals(const ResponseFit& response, const Dictionary& dictionary) {
  const Conditions& grid = response.conditions();
  conditions = grid.size();
  width = (conditions + kernels::waveform_lanes - 1) / kernels::waveform_lanes * kernels::waveform_lanes;
  const std::span<const double> times = grid.times();
  const double span = times.back() - times.front();
  time_scale = std::sqrt(std::max(times[1] - times[0], span / 100) * span);
  lay_out_rows(grid);
  for (Index species = 0; species < dictionary.species; ++species) add_species(response, species);
  for (Index input = 0; input < dictionary.inputs.size(); ++input) add_input(grid, dictionary, input);
  add_unrecorded_stimulus(grid);
  add_inhibition(grid, dictionary);
}

void MeasuredSignals::lay_out_rows(const Conditions& grid) {
  const auto add_row = [&](Index knot, double share) {
    const double before = places_.empty() || places_.back().knot != knot ? 0 : places_.back().share;
    const std::span<const double> times = grid.times();
    steps.push_back(knot == 0 ? 0 : static_cast<float>((share - before) * (times[knot] - times[knot - 1])));
    places_.push_back({knot, share});
  };
  add_row(0, 1);
  knot_rows.push_back(0);
  for (Index knot = 1; knot < grid.knots(); ++knot) {
    bool treated = knot == 1;
    for (Index condition = 0; condition < grid.size(); ++condition) {
      treated |=
          !std::ranges::equal(grid.inputs_before(condition, knot), grid.inputs_before(condition, knot - 1));
    }
    if (treated) {
      for (const double share : {0.0, 0.2}) add_row(knot, share);
    }
    if (treated || grid.knots() < 12) add_row(knot, 0.5);
    knot_rows.push_back(static_cast<Index>(places_.size()));
    add_row(knot, 1);
  }
}

// Zero is the floor of an amount. For logarithms and ratios it means nothing, so the origin stays near.
void MeasuredSignals::add_species(const ResponseFit& response, Index species) {
  const Scale& scale = response.scale(species);
  const Curve& curve = response.curve(species);
  const ByCell amounts = curve.fitted.unaryExpr([&](double level) { return scale.amount(level); });
  const double least = amounts.minCoeff();
  const double noise = std::sqrt(curve.noise_variance) * scale.amount_per_level(least);
  const double margin = std::max(amounts.maxCoeff() - least, 10 * noise);
  const double origin = least >= 0 ? std::max(least - margin, 0.0) : least - std::min(margin, 10 * noise);
  const double span = amounts.maxCoeff() - origin + 1e-300;
  sources.push_back({origin, span, (least - origin) / span, scale.known});

  add_through_knots((amounts.array() - origin) / span, response.conditions().times(),
                    levels.emplace_back(blank()));
}

void MeasuredSignals::add_through_knots(const ByCell& values, std::span<const double> times,
                                        Waveform& waveform) const {
  for (Index condition = 0; condition < values.rows(); ++condition) {
    const std::vector<double> slopes = monotone_slopes(times, values.row(condition));
    for (std::size_t row = 0; row < places_.size(); ++row) {
      const auto [knot, s] = places_[row];
      double value = values(condition, knot);
      if (knot > 0) {
        const double rise = value - values(condition, knot - 1);
        const double interval = times[knot] - times[knot - 1];
        value +=
            (1 - s) *
            (s * ((1 - s) * (slopes[knot - 1] * interval - rise) - s * (slopes[knot] * interval - rise)) -
             rise);
      }
      float& level = waveform[row * width + condition];
      level = static_cast<float>(std::clamp(level + value, 0.0, 1.0));
    }
  }
}

void MeasuredSignals::reshape(Index species, Waveform model, std::span<const double> times) {
  const ByCell misses =
      ByCell::NullaryExpr(conditions, std::ssize(times), [&](Eigen::Index condition, Eigen::Index knot) {
        const std::size_t at = knot_rows[knot] * width + condition;
        return levels[species][at] - model[at];
      });
  add_through_knots(misses, times, model);
  levels[species] = std::move(model);
}

double MeasuredSignals::input_level(const Conditions& grid, const Dictionary& dictionary, Index input,
                                    Index condition, std::size_t row) const {
  const bool is_there_at_rest = row == 0 && dictionary.inputs[input].beforehand;
  return grid.inputs_before(condition, is_there_at_rest ? 1 : places_[row].knot)[input];
}

void MeasuredSignals::add_input(const Conditions& grid, const Dictionary& dictionary, Index input) {
  double least = 0;
  double most = 0;
  const auto each_level = [&](const auto& use) {
    for (std::size_t row = 0; row < places_.size(); ++row) {
      for (Index condition = 0; condition < grid.size(); ++condition)
        use(row * width + condition, input_level(grid, dictionary, input, condition, row));
    }
  };
  each_level([&](std::size_t, double level) {
    least = std::min(least, level);
    most = std::max(most, level);
  });
  SignalUnits& source = sources.emplace_back(SignalUnits{least, most - least + 1e-300, 1, most > least});
  Waveform& waveform = levels.emplace_back(blank());
  each_level([&](std::size_t at, double level) {
    waveform[at] = static_cast<float>((level - source.origin) / source.span);
    if (waveform[at] > 1e-6) source.lowest = std::min<double>(source.lowest, waveform[at]);
  });
}

void MeasuredSignals::add_unrecorded_stimulus(const Conditions& grid) {
  Waveform waveform = blank();
  for (std::size_t row = 1; row < places_.size(); ++row)
    std::fill_n(&waveform[row * width], grid.size(), 1.0F);
  sources.push_back({.lowest = 1, .varies = true});
  levels.push_back(std::move(waveform));
}

void MeasuredSignals::add_inhibition(const Conditions& grid, const Dictionary& dictionary) {
  unblocked.resize(levels.size());
  for (Index condition = 0; condition < grid.size(); ++condition) {
    std::vector<double> inputs(dictionary.inputs.size());
    for (std::size_t row = 0; row < places_.size(); ++row) {
      for (Index input = 0; input < inputs.size(); ++input)
        inputs[input] = input_level(grid, dictionary, input, condition, row);
      dictionary.for_each_blocked(inputs, [&](Index species, double blocked) {
        unblocked[species].resize(steps.size() * width, 1);
        unblocked[species][row * width + condition] = static_cast<float>(1 - blocked);
      });
    }
  }
}

}  // namespace kinetrace
