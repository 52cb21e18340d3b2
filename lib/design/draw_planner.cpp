#include "lib/design/contrasts.hpp"
#include "lib/design/own_options.hpp"
#include "lib/design/planners.hpp"
#include "lib/design/questions.hpp"

namespace kinetrace {

std::vector<Suggestion> choose_by_draws(const Knowledge& knowledge, std::vector<Suggestion> options,
                                        std::size_t count, std::size_t count_to_obtain, Workers& workers) {
  const Contrasts contrasts(*knowledge.predictor, knowledge.edges);
  std::vector<Treatment> treatments;
  treatments.reserve(options.size());
  for (const Suggestion& option : options)
    treatments.push_back(treatment_of(option, knowledge.history.species()));
  const Eigen::ArrayXXf settled = 1 - (-contrasts.evidence(treatments, workers)).exp();
  if (workers.cancelled()) return {};
  const CentredSources sources(Intervals(knowledge.history, knowledge.inputs, 0.5));

  std::vector<Suggestion> chosen;
  for (const bool to_obtain : {false, true}) {
    Eigen::ArrayXf doubts = contrasts.bits();
    for (std::size_t left = to_obtain ? count_to_obtain : count; left > 0; --left) {
      std::vector<double> gains(options.size());
      for (std::size_t option = 0; option < options.size(); ++option) {
        if (options[option].to_obtain == to_obtain && !repeats_any(options[option], chosen))
          gains[option] = (doubts * settled.col(option)).sum() / Menu::cost(options[option]);
      }
      const double most = gains.empty() ? 0 : std::ranges::max(gains);
      const auto as_good =
          std::ranges::find_if(gains, [&](double gain) { return gain > as_good_share * most; });
      if (as_good == gains.end()) break;
      const Eigen::Index place = as_good - gains.begin();
      Suggestion best = options[place];
      best.gain = *as_good;
      Eigen::Index question = 0;
      (doubts * settled.col(place)).maxCoeff(&question);
      contrasts.explain(static_cast<Index>(question), treatments[place], best);
      if (best.rival != no_index) best.coherence = sources.coherence(best.source, best.rival);
      doubts *= 1 - settled.col(place);
      chosen.push_back(best);
    }
  }
  return chosen;
}

}  // namespace kinetrace
