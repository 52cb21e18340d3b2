#include "lib/design/response.hpp"

namespace kinetrace {
namespace {

constexpr double least_followed_probability = 0.3;
/// A species that is moved only through others usually needs an experiment of its own later all the same, so
/// what passes along a link is discounted.
constexpr double trusted_share = 0.5;

}  // namespace

ResponseModel::ResponseModel(const EdgeTable& edges, const Dictionary& dictionary, const Menu& menu,
                             const SourceLevels& levels, double step, double decay)
    : dictionary_(dictionary), menu_(menu), levels_(levels), left_after_half_step_(Decay(decay / 2).left()) {
  const double reach = step / 2 * Decay(decay / 2).mean;
  for (Index target = 0; target < dictionary.species; ++target) {
    bounds_.push_back(10 * levels.size(target));
    for (const Edge& edge : edges.into(target))
      if (edge.probability > least_followed_probability && std::isfinite(edge.weight))
        links_.push_back({edge.source, target, trusted_share * edge.probability * edge.weight * reach});
  }
}

void ResponseModel::predict(const Suggestion& suggestion, Response& response) const {
  const Index species = dictionary_.species;
  std::vector<double> levels(species);
  std::vector<double> acting(dictionary_.sources());
  for (const Action& action : actions_of(suggestion)) {
    if (action.kind == Action::Kind::kick)
      levels[action.subject] += action.amount * levels_.size(action.subject);
    if (action.kind == Action::Kind::input) acting[species + action.subject] = action.amount;
  }
  response.levels.resize(levels.size());
  response.acting.resize(acting.size());
  for (std::size_t half = 0; half < 2 * Course().size(); ++half) {
    std::ranges::copy(levels, acting.begin());
    for (const Action& action : actions_of(suggestion)) {
      if (!menu_.blocks(action)) continue;
      menu_.for_each_source(action, [&](Index source) {
        acting[source] -= blocked_share(action.amount) * (levels_.resting(source) + acting[source]);
      });
    }
    if (half % 2 == 1) {
      for (Index index = 0; index < species; ++index) response.levels[index][half / 2] = levels[index];
      for (Index index = 0; index < acting.size(); ++index) response.acting[index][half / 2] = acting[index];
    }
    for (double& level : levels) level *= left_after_half_step_;
    for (const Link& link : links_)
      levels[link.target] = std::clamp(levels[link.target] + link.push * acting[link.source],
                                       -bounds_[link.target], bounds_[link.target]);
  }
  response.squares.clear();
  for (const Course& course : response.acting) response.squares.push_back(dot(course, course));
}

}  // namespace kinetrace
