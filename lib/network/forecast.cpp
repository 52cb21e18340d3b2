#include "lib/network/forecast.hpp"

#include <numbers>
#include <optional>

#include "lib/core/moments.hpp"
#include "lib/core/quantile.hpp"
#include "lib/core/tuned.hpp"
#include "lib/network/forecast_rule.hpp"
#include "lib/network/tracker.hpp"

namespace kinetrace {
namespace {

/// The change of level that the network expects after each row that is tried or last: rows by species.
Eigen::MatrixXd network_steps(const LiveNetwork& network, const RecentRows& recent) {
  const History& history = recent.history();
  const std::span<const RecentRows::Row> rows = recent.rows();
  Eigen::MatrixXd steps = Eigen::MatrixXd::Zero(std::ssize(rows), history.species());
  OnHeap<Transition> transition(network.dictionary());
  std::vector<double> levels(history.species());
  for (Index row = 0; row < rows.size(); ++row) {
    if (!rows[row].tried && rows[row].after > 0) continue;
    for (Index species = 0; species < levels.size(); ++species)
      levels[species] =
          network.scaling().scales[species].level_or_typical(history.cells(rows[row].id)[species].mean);
    const double interval = rows[row].after > 0    ? recent.time(row + 1) - recent.time(row)
                            : rows[row].before > 0 ? recent.time(row) - recent.time(row - 1)
                                                   : network.scaling().pace.step;
    // Without momentum, since the trend is a clue of its own.
    transition->compute(network, levels, levels, history.inputs(rows[row].id), interval,
                        recent.time(row) + interval - history.entry(rows[row].id).stimulated_at);
    for (Index species = 0; species < levels.size(); ++species)
      steps(row, species) = transition->predicted()[species] - levels[species];
  }
  return steps;
}

/// One time of one series that is to be forecast.
struct Horizon {
  Index origin = 0;
  Index ahead = 0;
  double time = 0;
  /// Its peers have been read by then, and its own past is a guide. At least one holds.
  bool led = false;
  bool own = false;
};

// A series that lags is next read when its peers were. Otherwise it keeps its last interval, and is followed
// for at most half as long as it has been seen. What a treatment will do is unknown until one has been seen.
std::vector<Horizon> supported_horizons(const RecentRows& recent) {
  const std::span<const RecentRows::Row> rows = recent.rows();
  bool treatment_seen = false;
  for (Index row = 0; row < rows.size(); ++row) treatment_seen |= rows[row].after > 0 && recent.treats(row);
  std::vector<Horizon> horizons;
  for (const Index origin : recent.origins()) {
    const double now = recent.time(origin);
    const Index leader = recent.leader(origin);
    const bool own = rows[origin].before > 0 && (treatment_seen || !recent.treats(origin));
    for (Index ahead = 0; ahead < std::min(rows[leader].after, forecast_horizon); ++ahead)
      horizons.push_back(
          {origin, ahead, now + recent.time(leader + ahead + 1) - recent.time(leader), true, own});
    if (rows[leader].after > 0 || !own) continue;
    const double interval = now - recent.time(origin - 1);
    const double seen = now - recent.time(origin - rows[origin].before);
    for (Index ahead = 0; ahead < forecast_horizon && (ahead == 0 || (ahead + 0.99) * interval <= seen / 2);
         ++ahead)
      horizons.push_back({origin, ahead, now + (ahead + 1) * interval, false, true});
  }
  return horizons;
}

/// Forecasts of one species after another, from its own past or from how it stands to its peers.
class Forecaster {
 public:
  Forecaster(const RecentRows& recent, std::span<const Scale> scales, const Eigen::MatrixXd& steps, bool led)
      : recent_(recent), scales_(scales), steps_(steps), led_(led) {
    std::vector<Clues> sample;
    for (std::size_t species = 0; species < scales.size(); species += (scales.size() + 31) / 32)
      sample.push_back(clues_of(static_cast<Index>(species)));
    for (Index ahead = 0; ahead < forecast_horizon; ++ahead)
      common_[ahead] = ForecastRule::untried(ahead).learn(recent, sample, tuned::common_rule_firmness);
  }

  /// Mixes a distribution into each of the levels whose horizon it can serve. The narrower one counts for
  /// more.
  void add(Index species, std::span<const Horizon> horizons, std::span<Moments> levels) const {
    const Clues clues = clues_of(species);
    std::array<ForecastRule, forecast_horizon> rules;
    for (Index ahead = 0; ahead < forecast_horizon; ++ahead)
      rules[ahead] = common_[ahead].learn(recent_, {&clues, 1}, tuned::own_rule_firmness);
    for (std::size_t place = 0; place < horizons.size(); ++place) {
      const Horizon& horizon = horizons[place];
      const ForecastRule& rule = rules[horizon.ahead];
      const double level =
          clues.starts(horizon.ahead, horizon.origin) + rule.weights.dot(clues.values.col(horizon.origin));
      // Errors have heavy tails, about as Laplace's distribution has.
      const double sd = std::numbers::sqrt2 * rule.error * clues.unrest[horizon.origin];
      if ((led_ ? horizon.led : horizon.own) && std::isfinite(level))
        levels[place].mix(level, sd * sd, std::pow(sd, -4));
    }
  }

 private:
  Clues clues_of(Index species) const {
    Clues own(recent_, species, scales_[species], steps_.col(species));
    if (led_) own.subtract_peers(recent_);
    return own;
  }

  const RecentRows& recent_;
  std::span<const Scale> scales_;
  const Eigen::MatrixXd& steps_;
  bool led_;
  /// What works for a sample of all species. Each starts from it.
  std::array<ForecastRule, forecast_horizon> common_;
};

/// Its median and central 90%. An amount that was last above 0 is not forecast to be below.
Forecast forecast_of(const Scale& scale, const Cell& last, const Moments& level) {
  if (!scale.known || level.weight() == 0) return {.mean = no_value, .low = no_value, .high = no_value};
  const double least = scale.origin == 0 && last.level() >= 0 ? 0 : -HUGE_VAL;
  const double half_width =
      sds_in_interval *
      std::sqrt(level.variance() + (last.trusted() ? 0 : estimated_level(scale, last).second));
  const auto amount = [&](double shift) { return std::max(scale.amount(level.mean() + shift), least); };
  return {.mean = amount(0), .low = amount(-half_width), .high = amount(half_width)};
}

}  // namespace

std::vector<Forecast> make_forecasts(const LiveNetwork& network, const History& history,
                                     std::span<const History::Id> ends, History::Id wanted_from) {
  const RecentRows recent(history, ends, wanted_from);
  const std::vector<Horizon> horizons = supported_horizons(recent);
  if (horizons.empty()) return {};
  const Eigen::MatrixXd steps = network_steps(network, recent);
  std::vector<Forecast> forecasts(horizons.size() * history.species());
  const std::span<const Scale> scales = network.scaling().scales;
  const Forecaster own(recent, scales, steps, false);
  std::optional<Forecaster> led;
  if (std::ranges::any_of(horizons, &Horizon::led)) led.emplace(recent, scales, steps, true);
  std::vector<Moments> levels;
  for (Index species = 0; species < scales.size(); ++species) {
    levels.assign(horizons.size(), {});
    own.add(species, horizons, levels);
    if (led) led->add(species, horizons, levels);
    for (std::size_t place = 0; place < horizons.size(); ++place) {
      const History::Id id = recent.rows()[horizons[place].origin].id;
      Forecast& forecast = forecasts[place * scales.size() + species] =
          forecast_of(scales[species], history.cells(id)[species], levels[place]);
      forecast.series = history.entry(id).series;
      forecast.species = species;
      forecast.time = horizons[place].time;
    }
  }
  return forecasts;
}

}  // namespace kinetrace
