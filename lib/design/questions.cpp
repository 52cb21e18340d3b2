#include "lib/design/questions.hpp"

#include <numeric>

#include "lib/core/quantile.hpp"
#include "lib/kernels/dense.hpp"

namespace kinetrace {
namespace {

constexpr std::size_t most_targets = 128;
constexpr std::size_t most_questions = 8192;
/// From this probability on, the engine's own view of an edge counts.
constexpr double least_rival = 0.2;
/// Before any edge is known: a source's size moves its target by this share of its own in one step, and the
/// noise of a step is this share.
constexpr double first_strength = 0.15;
constexpr double first_noise = 0.03;

/// The median, with the first guess counted as three edges.
double usual_strength(const EdgeTable& edges, const Intervals& intervals, const SourceLevels& levels) {
  std::vector<double> strengths(3, first_strength);
  const double step = intervals.median_duration();
  for (Index target = 0; target < intervals.species(); ++target)
    for (const Edge& edge : edges.into(target))
      if (edge.probability > 0.9 && std::isfinite(edge.weight))
        strengths.push_back(std::abs(edge.weight) * step * levels.size(edge.source) / levels.size(target));
  return select_rank(strengths, strengths.size() / 2);
}

std::vector<Index> doubtful_targets(const EdgeTable& edges, Index species) {
  std::vector<double> doubts(species);
  std::vector<Index> targets(species);
  std::iota(targets.begin(), targets.end(), 0);
  for (const Index target : targets)
    for (const Edge& edge : edges.into(target)) doubts[target] += edge.probability * (1 - edge.probability);
  std::ranges::stable_sort(targets, std::greater<>(), [&](Index target) { return doubts[target]; });
  targets.resize(std::min(targets.size(), most_targets));
  return targets;
}

/// One target's changes and every source, regressed on the given columns.
class GivenFit {
 public:
  GivenFit(TargetQuestions& target, const Intervals& intervals, const CentredSources& sources,
           const SourceLevels& levels)
      : given_(target.given()), width_(intervals.sources()), products_((given_ + 1) * width_) {
    const std::vector<double> storage = gather(target, intervals, sources);
    const ConstMatrixView columns{storage.data(), intervals.size(), given_ + 1};
    const ConstMatrixView all = sources.rows();
    kernels::add_transposed_product({products_.data(), given_ + 1, width_}, columns, all);
    std::vector<double> gram((given_ + 1) * (given_ + 1));
    const MatrixView small{gram.data(), given_ + 1, given_ + 1};
    kernels::add_transposed_product(small, columns, columns);

    target.inverse.assign(given_ * given_, 0);
    const MatrixView inverse{target.inverse.data(), given_, given_};
    const MatrixView factor = small.block(0, 0, given_, given_);
    for (std::size_t k = 0; k < given_; ++k) {
      const double size = levels.size(k == 0 ? target.target : target.parents[k - 1]);
      factor(k, k) += 1e-9 * factor(k, k) + std::pow(first_noise * size / first_strength, 2);
      inverse(k, k) = 1;
    }
    kernels::cholesky(factor);
    kernels::solve_lower(factor, inverse);
    kernels::solve_lower_transposed(factor, inverse);
    follows_.resize(given_ * width_);
    kernels::add_product({follows_.data(), given_, width_}, inverse, {products_.data(), given_, width_});

    change_products_.assign(small.row(given_), small.row(given_) + given_);
    double residual = small(given_, given_);
    for (std::size_t a = 0; a < given_; ++a)
      for (std::size_t b = 0; b < given_; ++b)
        residual -= change_products_[a] * inverse(a, b) * change_products_[b];
    const double spare = std::max(static_cast<double>(intervals.size()) - given_ - 1, 0.0);
    noise_ = (std::max(residual, 0.0) + std::pow(first_noise * levels.size(target.target), 2)) / (spare + 1);
  }

  double noise() const { return noise_; }
  double follows(std::size_t k, Index source) const { return follows_[k * width_ + source]; }

  /// The evidence for one more edge whose weight is +-`weight`, give or take a third.
  double bayes_factor(Index source, double squares, double weight) const {
    double match = products_[given_ * width_ + source];
    for (std::size_t k = 0; k < given_; ++k) {
      squares -= follows(k, source) * products_[k * width_ + source];
      match -= follows(k, source) * change_products_[k];
    }
    const double information = std::max(squares, 0.0) * weight * weight / noise_;
    const double score = match * weight / noise_;
    const double widening = 1 + information / 9;
    const double shared = (score * score / 9 - information) / (2 * widening);
    return (std::exp(std::min(shared + score / widening, 30.0)) +
            std::exp(std::min(shared - score / widening, 30.0))) /
           (2 * std::sqrt(widening));
  }

 private:
  /// The given columns, then the target's changes, centred.
  std::vector<double> gather(const TargetQuestions& target, const Intervals& intervals,
                             const CentredSources& sources) const {
    Moments level;
    Moments change;
    for (std::size_t row = 0; row < intervals.size(); ++row) {
      level.add(intervals.level(row, target.target));
      change.add(intervals.change(row, target.target));
    }
    std::vector<double> values;
    values.reserve(intervals.size() * (given_ + 1));
    for (std::size_t row = 0; row < intervals.size(); ++row) {
      values.push_back(intervals.level(row, target.target) - level.mean());
      for (const Index parent : target.parents) values.push_back(sources.rows().data[row * width_ + parent]);
      values.push_back(intervals.change(row, target.target) - change.mean());
    }
    return values;
  }

  std::size_t given_;
  std::size_t width_;
  std::vector<double> products_, follows_, change_products_;
  double noise_ = 1;
};

/// The doubt about a parent, less what a coherent rival's question already covers.
double chance_of_dropping(const Edge& parent, std::span<const Edge> edges, const CentredSources& sources) {
  double chance = 1 - parent.probability;
  for (const Edge& rival : edges)
    if (rival.probability > least_rival && rival.probability <= 0.5 &&
        sources.coherence(parent.source, rival.source) > 0.7)
      chance -= rival.probability;
  return std::clamp(chance, 0.0, 0.5);
}

std::vector<Index> likeliest_parents(std::span<const Edge> into) {
  std::vector<Edge> edges;
  std::ranges::copy_if(into, std::back_inserter(edges), [](const Edge& e) { return e.probability > 0.5; });
  std::ranges::stable_sort(edges, std::greater<>(), &Edge::probability);
  std::vector<Index> parents(std::min(edges.size(), most_given_parents));
  for (std::size_t k = 0; k < parents.size(); ++k) parents[k] = edges[k].source;
  return parents;
}

// The engine scales a weight's prior by how much its source has varied, which is right for ranking edges but
// would rule out those of a source that has never moved. So each edge is tested here at the strength that the
// known ones have. Sources that the data favour compete to explain the same thing.
std::vector<Question> absent_edges(Index target, std::span<const float> odds, double usual,
                                   const GivenFit& fit, const CentredSources& sources,
                                   const SourceLevels& levels) {
  std::vector<Question> questions;
  questions.reserve(odds.size());
  double favoured = 0;
  for (Index source = 0; source < odds.size(); ++source) {
    const double weight = usual * levels.size(target) / levels.size(source);
    const double posterior_odds = odds[source] * fit.bayes_factor(source, sources.squares(source), weight);
    questions.push_back(
        {source, posterior_odds, weight * weight / fit.noise(), false, sources.squares(source)});
    favoured += std::max(posterior_odds - odds[source], 0.0);
  }
  for (Question& question : questions) {
    const double prior = odds[question.source];
    const double shared = std::max(question.chance / (1 + favoured), std::min(question.chance, prior));
    question.chance = std::min({question.chance / (1 + question.chance), shared, 0.5});
  }
  return questions;
}

/// Most doubtful first, and otherwise in their order.
std::vector<Question> likeliest_questions(std::span<const Question> all, std::size_t most) {
  std::vector<std::pair<double, std::size_t>> order(all.size());
  for (std::size_t index = 0; index < all.size(); ++index) order[index] = {-all[index].chance, index};
  if (order.size() > most) {
    select_rank(order, most);
    order.resize(most);
  }
  std::ranges::sort(order);
  std::vector<Question> kept;
  kept.reserve(order.size());
  for (const auto& [doubt, index] : order) kept.push_back(all[index]);
  return kept;
}

void fill_follows(const TargetQuestions& target, const GivenFit& fit, Question& question) {
  const std::size_t given = target.given();
  const auto place =
      static_cast<std::size_t>(std::ranges::find(target.parents, question.source) - target.parents.begin()) +
      1;
  for (std::size_t k = 0; k < given; ++k) {
    if (place == given)
      question.follows[k] = fit.follows(k, question.source);
    else
      question.follows[k] =
          k == place ? 0 : -target.inverse[place * given + k] / target.inverse[place * (given + 1)];
  }
}

}  // namespace

CentredSources::CentredSources(const Intervals& intervals)
    : width_(intervals.sources()),
      values_(intervals.acting().data, intervals.acting().data + intervals.size() * width_),
      squares_(width_) {
  std::vector<double> means(width_);
  const double share = 1.0 / static_cast<double>(std::max<std::size_t>(intervals.size(), 1));
  kernels::add_rows(rows(), &share, 0, means.data());
  for (std::size_t first = 0; first < values_.size(); first += width_)
    for (std::size_t source = 0; source < width_; ++source) values_[first + source] -= means[source];
  const double one = 1;
  kernels::add_squared_rows(rows(), &one, 0, squares_.data());
}

double CentredSources::product(Index a, Index b) const {
  double sum = 0;
  for (std::size_t first = 0; first < values_.size(); first += width_)
    sum += values_[first + a] * values_[first + b];
  return sum;
}

double CentredSources::coherence(Index a, Index b) const {
  const double lengths = std::sqrt(squares(a)) * std::sqrt(squares(b));
  return lengths > 0 ? std::min(std::abs(product(a, b)) / lengths, 1.0) : 0;
}

std::vector<TargetQuestions> open_questions(const EdgeTable& edges, const Intervals& intervals,
                                            const CentredSources& sources, const SourceLevels& levels) {
  const double usual = usual_strength(edges, intervals, levels);
  const double step = intervals.median_duration();
  const std::vector<Index> targets = doubtful_targets(edges, intervals.species());
  std::vector<TargetQuestions> all;
  std::vector<float> odds(intervals.sources());
  for (const Index index : targets) {
    if (!levels.known(index)) continue;
    TargetQuestions& target = all.emplace_back(TargetQuestions{index, likeliest_parents(edges.into(index))});
    const GivenFit fit(target, intervals, sources, levels);
    edges.odds_into(index, odds);
    std::vector<Question>& questions = target.questions;
    questions = absent_edges(index, odds, usual, fit, sources, levels);
    for (const Edge& edge : edges.into(index)) {
      if (edge.probability <= least_rival) continue;
      Question& question = questions[edge.source];
      question.present = edge.probability > 0.5;
      const double square = (edge.weight * edge.weight + edge.sd * edge.sd) * step * step;
      const double strength = std::min(question.strength, square / fit.noise());
      const double chance =
          question.present ? chance_of_dropping(edge, edges.into(index), sources) : edge.probability;
      if (!question.present && chance * strength <= question.chance * question.strength) continue;
      question.chance = chance;
      question.strength = strength;
    }
    std::erase_if(questions, [&](const Question& q) {
      return !(q.chance > 1e-4 && levels.known(q.source) && std::isfinite(q.strength));
    });
    questions = likeliest_questions(questions, most_questions / targets.size());
    for (Question& question : questions) fill_follows(target, fit, question);
  }
  return all;
}

}  // namespace kinetrace
