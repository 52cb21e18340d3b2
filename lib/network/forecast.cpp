#include "lib/network/forecast.hpp"

namespace kinetrace {

std::vector<Forecast> live_forecasts(const LiveNetwork& network, const Tracker& tracker,
                                     std::span<const Index> all_series) {
  const Index species = network.dictionary().species;
  const std::span<const Scale> scales = network.scaling().scales;
  OnHeap<Transition> transition(network.dictionary());
  OnHeap<KalmanFilter> filter(Index{1}, species, Index{1});
  std::vector<double> levels(species);
  std::vector<double> earlier(species);
  std::vector<double> variances(species);
  std::vector<Forecast> forecasts;
  forecasts.reserve(all_series.size() * forecast_horizon * species);
  for (const Index series : all_series) {
    const Tracker::Track& track = tracker.track(series);
    if (std::isnan(track.interval)) continue;
    for (Index s = 0; s < species; ++s) {
      std::tie(levels[s], variances[s]) = estimated_level(scales[s], tracker.cells(series)[s]);
      earlier[s] = scales[s].level_or_typical(tracker.earlier(series)[s]);
    }
    filter->reset(0, levels, variances);
    for (Index ahead = 1; ahead <= forecast_horizon; ++ahead) {
      transition->compute(network, filter->mean(0), earlier, tracker.inputs(series), track.interval,
                          track.time + ahead * track.interval - track.stimulated_at);
      std::ranges::copy(filter->mean(0), earlier.begin());
      filter->predict(0, transition->predicted(), transition->jacobian(), transition->process_variances());
      for (Index s = 0; s < species; ++s) {
        forecasts.push_back(forecast_of(scales[s], series, s, track.time + ahead * track.interval,
                                        filter->mean(0)[s],
                                        filter->variance(0, s) + scales[s].reading_variance()));
      }
    }
  }
  return forecasts;
}

}  // namespace kinetrace
