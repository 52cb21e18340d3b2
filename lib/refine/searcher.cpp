#include "lib/refine/searcher.hpp"

#include <Eigen/Core>

namespace kinetrace {

std::vector<Chain> sample_chains(std::span<const Chain> chains, std::size_t count,
                                 const std::function<bool(const Chain&)>& test) {
  std::vector<const Chain*> passing;
  for (const Chain& chain : chains) {
    if (test(chain)) passing.push_back(&chain);
  }
  Random().shuffle(std::span(passing));
  passing.resize(std::min(passing.size(), count));
  std::vector<Chain> sample;
  sample.reserve(passing.size());
  for (const Chain* chain : passing) sample.push_back(*chain);
  return sample;
}

Searcher::Searcher(const Courses& courses, const Experiment& experiment, Workers& workers)
    : courses_(courses),
      workers_(workers),
      regulators_(courses),
      shortlister_(courses, regulators_),
      edges_(experiment),
      liveliness_(courses.dictionary().sources(), 1) {
  for (std::size_t worker = 0; worker < workers.count(); ++worker) {
    samplers_.push_back(std::make_unique<TargetSampler>(courses, regulators_, shortlister_.most_species()));
  }
}

bool Searcher::for_each(std::span<Chain> chains, std::string_view stage, const Task& task) const {
  return workers_.run(stage, chains.size(), [&](std::size_t index, std::size_t worker) {
    sampler(worker).turn_to(chains[index].target);
    task(chains[index], sampler(worker));
  });
}

void Searcher::show(Regulators::Showing showing) {
  regulators_.refresh(showing);
  shortlister_.refresh();
}

std::vector<float> Searcher::odds_into(Index target, const EdgeTable& edges) const {
  std::vector<float> odds(courses_.dictionary().sources());
  edges.odds_into(target, odds);
  const auto all = [](auto& values) { return Eigen::ArrayXf::Map(values.data(), std::ssize(values)); };
  all(odds) *= liveliness_[target] * all(liveliness_);
  edges.prior().set_listed_odds(target, odds);
  courses_.clean().variation().rule_out(target, odds);
  return odds;
}

void Searcher::search(Chain& chain, TargetSampler& sampler, bool wide) const {
  const std::vector<float> odds = odds_into(chain.target, *edges_);
  const std::span<const Edge> so_far = edges_->into(chain.target);
  const Shortlist shortlist = wide ? shortlister_.wide(chain.target, chain.draw, so_far, odds, sampler)
                                   : shortlister_.narrow(chain.draw, so_far, sampler);
  sampler.allow_for_gaps(chain.draw, courses_.fitted_rows());
  chain.found =
      sampler.draw_parents(chain.target, chain.draw, shortlist, odds,
                           (wide ? 120 : 160) * std::clamp<Index>(48 / species(), 1, 4), chain.random);
  edges_->prior().heed_signs(chain.found);
  for (const Edge& edge : so_far) {
    if (!wide && edge.source < species() && !std::ranges::binary_search(shortlist.species, edge.source))
      chain.found.push_back(edge);
  }
  sampler.draw_dynamics(chain.target, chain.draw, prior_, 1, chain.random, Dynamics::shared);
}

double Searcher::merit(const TargetDraw& draw) const {
  return draw.log_evidence -
         std::log(static_cast<double>(shape_count) * species()) * static_cast<double>(draw.parents.size());
}

}  // namespace kinetrace
