#include "lib/design/contrasts.hpp"
#include "lib/design/own_options.hpp"
#include "lib/design/planners.hpp"
#include "lib/design/questions.hpp"

namespace kinetrace {

std::vector<Suggestion> choose_by_draws(const Knowledge& knowledge, const std::vector<Suggestion>& options,
                                        std::size_t count, std::size_t count_to_obtain, Workers& workers) {
  const Contrasts contrasts(*knowledge.predictor, knowledge.edges, knowledge.responses);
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
      const auto most = std::ranges::max_element(gains);
      if (most == gains.end() || !(*most > 0)) break;
      const Eigen::Index place = most - gains.begin();
      Suggestion best = options[place];
      best.gain = *most;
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
