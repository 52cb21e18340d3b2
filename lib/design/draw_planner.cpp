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
      Suggestion best;
      Eigen::Index place = 0;
      for (Eigen::Index option = 0; option < std::ssize(options); ++option) {
        if (options[option].to_obtain != to_obtain || repeats_any(options[option], chosen)) continue;
        const double gain = (doubts * settled.col(option)).sum() / Menu::cost(options[option]);
        if (!(gain > best.gain)) continue;
        best = options[place = option];
        best.gain = gain;
      }
      if (best.action_count == 0) break;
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
