#include "lib/network/live_search.hpp"

#include <algorithm>

#include "lib/core/digest.hpp"
#include "lib/core/tuned.hpp"
#include "lib/network/coarsening.hpp"

namespace kinetrace {
namespace {

constexpr double appears_above = 0.9;
constexpr double vanishes_below = 0.5;

Index live_columns(const Dictionary& dictionary) { return dictionary.terms() + Evidence::fixed_count + 1; }

/// Grows with the square of the species, like the sums, up to a point. That comes sooner with combined
/// measurements, where few species move.
std::uint64_t search_budget(const Experiment& experiment) {
  const std::uint64_t squared = std::min<Index>(experiment.species, experiment.channels == 0 ? 300 : 100);
  // On a plate, hundreds of observations arrive before anyone sees a result, and share the work.
  const Index sharing = std::clamp<Index>(experiment.series / 48, 1, 8);
  return (std::uint64_t{8000} * experiment.species + 130 * squared * squared) / sharing;
}

}  // namespace

LiveSearch::LiveSearch(Arena& arena, const Dictionary& dictionary, const Experiment& experiment,
                       std::uint64_t seed)
    : dictionary_(dictionary),
      budget_(search_budget(experiment)),
      random_(seed),
      regression_(arena, {live_columns(dictionary), Evidence::fixed_count + ParentSet::capacity, 24},
                  dictionary.sources()),
      edges_(arena, experiment),
      variation_(arena, dictionary.species, static_cast<Index>(dictionary.inputs.size())),
      models_(arena.take<TargetModel>(dictionary.species)),
      visits_(arena.take<Visits>(dictionary.species)),
      input_terms_(arena.take<ExtraTerm>(dictionary.terms() - dictionary.first_input_term())),
      slopes_(arena.take<double>(dictionary.first_input_term())),
      ridge_(arena.take<double>(live_columns(dictionary))),
      constant_column_(arena.take<double>(live_columns(dictionary))),
      own_column_(arena.take<double>(live_columns(dictionary))),
      centred_squares_(arena.take<double>(dictionary.terms())),
      odds_(arena.take<float>(dictionary.sources())),
      found_(arena.take<Edge>(dictionary.sources())),
      events_(arena.take<EdgeEvent>(16 * std::size_t{dictionary.species})) {
  for (Index term = 0; term < input_terms_.size(); ++term)
    input_terms_[term].source = dictionary.source_of(dictionary.first_input_term() + term);
  if (arena.holds() && experiment.channels != 0) variation_.assume_species_vary();
}

void LiveSearch::advance(const Evidence& evidence, const History& history) {
  ++observations_;
  variation_.add(history, history.end() - 1);
  if (!evidence.scaling().pace.known) return;
  for (Index term = 0; term < slopes_.size(); ++term) {
    slopes_[term] =
        evidence.scaling().scales[term % dictionary_.species].shape_slope[term / dictionary_.species];
  }
  for (std::size_t term = dictionary_.inputs.size(); term < input_terms_.size(); ++term) {
    const bool fades = dictionary_.inputs[term % dictionary_.inputs.size()].kind == Input::Kind::stimulus;
    input_terms_[term].odds = fades && evidence.scaling().pace.from_rest ? 1 : 0;
  }
  credit_ = std::min<std::int64_t>(credit_, 0) + static_cast<std::int64_t>(budget_);
  for (Index visited = 0; credit_ > 0 && visited < dictionary_.species; ++visited) {
    const Index target = std::exchange(next_target_, (next_target_ + 1) % dictionary_.species);
    credit_ -= static_cast<std::int64_t>(search(evidence, target));
    longest_wait_ =
        std::max(longest_wait_, observations_ - std::exchange(visits_[target].last, observations_));
    announce(target, history.entry(history.end() - 1).time);
  }
}

std::uint64_t LiveSearch::longest_wait() const {
  return std::max(longest_wait_, observations_ - visits_[next_target_].last);
}

// Each term's prior is scaled by its variance over the target's rows, so that doses and units do not matter.
bool LiveSearch::start_fit(const RunningSums::Target& products, double slab, double model_error) {
  const double rows = products.rows();
  if (rows < 3) return false;
  const Index constant = dictionary_.terms() + Evidence::constant;
  std::ranges::fill(ridge_, 0.0);
  std::ranges::fill(constant_column_, 0.0);
  products.add_squares(ridge_);
  products.add_column(constant, constant_column_);

  const double power = coarsening(rows);
  const double per_row = 1 / (rows * power);
  const double constant_square = ridge_[constant] + 1e-100;
  // A fading term counts in its input's weight by its size.
  const std::span<const double> squares = ridge_.subspan(dictionary_.first_input_term());
  for (std::size_t term = dictionary_.inputs.size(); term < input_terms_.size(); ++term)
    input_terms_[term].slope =
        std::sqrt(std::max(squares[term], 0.0) / (squares[term % dictionary_.inputs.size()] + 1e-100));
  for (Index term = 0; term < constant; ++term) {
    const double centred = ridge_[term] - constant_column_[term] * constant_column_[term] / constant_square;
    centred_squares_[term] = std::max(centred, 1e-6 * ridge_[term]) + 1e-100;
    ridge_[term] = centred_squares_[term] * per_row / slab;
  }
  for (Index fixed = 0; fixed < Evidence::fixed_count; ++fixed) {
    const double looseness = fixed == Evidence::momentum ? 0.05 : 10 + 10 * slab;
    ridge_[constant + fixed] = (ridge_[constant + fixed] + 1e-100) * per_row / looseness;
  }
  regression_.fit().start(products, ridge_.first(ridge_.size() - 1), Evidence::fixed_count,
                          power * (rows - 2), rows * model_error);
  return true;
}

std::uint64_t LiveSearch::search(const Evidence& evidence, Index target) {
  if (!moving_.empty() && moving_[target] == 0) {
    edges_.clear(target);
    models_[target] = {};
    return 0;
  }
  const RunningSums::Target products(evidence.sums(), target);
  TargetModel& model = models_[target];
  // The row equation is exact for neither smooth nor stepwise dynamics, and errs by a share of a step.
  const double model_error =
      moving_.empty() ? 0.15 * 0.15 * evidence.scaling().scales[target].step_variance : 0;
  if (!start_fit(products, model.slab, model_error)) return products.column_cost();

  edges_.odds_into(target, odds_);
  variation_.rule_out(target, odds_);
  for (Index source = 0; source < moving_.size(); ++source)
    odds_[source] *= moving_[source] != 0 ? 2.0F : 0.05F;
  const Candidates candidates{dictionary_.species, dictionary_.shapes, slopes_, input_terms_, odds_};
  const bool first = std::isnan(model.error_variance);
  const auto moves = Index{36};
  const auto posteriors = regression_.search(candidates, model.parents, first ? moves : 0, moves, random_);
  keep_model(model, products.rows());
  // Sums that have lost their digits to cancellation give no answer. The target starts again at its next
  // turn.
  const auto is_sound = [](const SourcePosterior& p) {
    return std::isfinite(p.probability + p.weight + p.variance);
  };
  if (!std::isfinite(model.error_variance + model.slab + model.fixed[Evidence::constant]) ||
      !std::ranges::all_of(posteriors, is_sound)) {
    model = {};
    return budget_ / dictionary_.species;
  }

  // The average reaches back over a small share of the rows: more would lag behind the data.
  const auto waited = static_cast<double>(observations_ - visits_[target].last);
  const double share = first ? 1 : std::max(waited / (waited + 0.08 * products.rows()), 0.05);
  const double factor = moving_.empty() ? credibility(evidence.scaling().pace, products, target) : 1;
  convert(evidence.scaling(), target, posteriors);
  for (Edge& edge : found_) {
    const bool is_species = edge.source < dictionary_.species;
    const bool inhibited = is_species && evidence.has_blocked(edge.source);
    if (is_species) edge.probability *= factor;
    if (evidence.scaling().pace.from_rest)
      edge.probability *= is_species ? trust_from_rest(edge, inhibited, posteriors) : trust_in_input(edge);
    edge.support = support_of(edge, edges_.prior(), inhibited && edge.probability >= 0.5);
  }
  edges_.blend(target, found_, share);
  for (const Edge& edge : edges_.into(target)) fold(digest_, edge.probability + edge.weight);

  constexpr std::uint64_t sweep_cost = 24;
  constexpr std::uint64_t visit_cost = 120;
  const std::uint64_t columns = ridge_.size() + 40;
  return (regression_.fit().columns_fetched() + 4) * products.column_cost() +
         (regression_.sweeps() * sweep_cost + visit_cost) * columns;
}

// The quick forms of refine's checks: enough independent rows, and enough leading patterns.
double LiveSearch::credibility(const Pace& pace, const RunningSums::Target& products, Index target) {
  const double species = dictionary_.species;
  const double rows = shortfall_factor(pace.independent(products.rows()), rows_needed(species));
  const double needed_patterns = leading_patterns_needed(species);
  if (needed_patterns <= 1) return rows;

  std::ranges::fill(own_column_, 0.0);
  products.add_column(target, own_column_);
  const double per_constant = 1 / (constant_column_[dictionary_.terms() + Evidence::constant] + 1e-100);
  double likeness = 0;
  for (Index other = 0; other < dictionary_.species; ++other) {
    const double centred =
        own_column_[other] - constant_column_[other] * constant_column_[target] * per_constant;
    likeness += centred / centred_squares_[other] * centred / centred_squares_[target] / species;
  }
  mean_likeness_ += (likeness - mean_likeness_) * std::max(1.0 / static_cast<double>(++searches_), 0.05);
  return std::min(rows, shortfall_factor(1 / (mean_likeness_ + 1e-9), needed_patterns));
}

// Where the treatments decide the curves, only an inhibitor shows that a target lies downstream of a source.
// Even then the steps cannot tell a direct edge from their own error along a path through another species.
double LiveSearch::trust_from_rest(const Edge& edge, bool inhibited,
                                   std::span<const SourcePosterior> rivals) const {
  if (!inhibited || edge.weight < 0) return tuned::live_trust_in_timing;
  double detour = 0;
  for (Index middle = 0; edge.probability > 0.3 && middle < dictionary_.species; ++middle) {
    if (middle == edge.source || rivals[middle].probability < 0.05) continue;
    const std::span<const Edge> into = edges_.into(middle);
    const auto leg = std::ranges::find(into, edge.source, &Edge::source);
    const double reached = std::max(leg == into.end() ? 0 : leg->probability, tuned::live_unseen_detour);
    detour = std::max(detour, reached * rivals[middle].probability);
  }
  return 1 - detour;
}

// There the fading terms let an input explain all that lies downstream of it. So any other species that
// answers it may be what passes it on.
double LiveSearch::trust_in_input(const Edge& edge) const {
  const std::span<const Edge> into = edges_.into(edge.target);
  const auto own = std::ranges::find(into, edge.source, &Edge::source);
  const double others =
      edges_.prior().expected_targets(edge.source) - (own == into.end() ? 0 : own->probability);
  return std::clamp(1 - others, tuned::live_trust_in_timing, 1.0);
}

void LiveSearch::keep_model(TargetModel& model, double rows) {
  const RidgeFit& fit = regression_.fit();
  std::array<double, Evidence::fixed_count + ParentSet::capacity> weights{};
  fit.weights(weights);
  std::copy_n(weights.begin(), Evidence::fixed_count, model.fixed.begin());
  std::copy_n(weights.begin() + Evidence::fixed_count, ParentSet::capacity, model.weights.begin());

  const double noise = fit.residual() / (rows - 2);
  model.error_variance = noise * (1 + 2.0 * static_cast<double>(fit.terms().size()) / rows);

  // The slab moves towards what the terms in the model add, with the default counted as two more.
  double added = 0;
  for (Index slot = 0; slot < model.parents.size; ++slot) {
    const double weight = model.weights[slot];
    added += weight * weight * fit.ridge()[model.parents.terms[slot]] * model.slab / fit.noise_variance();
  }
  model.slab = std::min((added + 2 * 0.4) / (model.parents.size + 2), 1e8);
}

void LiveSearch::convert(const Scaling& scaling, Index target, std::span<const SourcePosterior> posteriors) {
  const auto& fixed = models_[target].fixed;
  const double left = std::clamp(
      1 + fixed[Evidence::own] / (1 - std::clamp(fixed[Evidence::momentum], -1.0, 0.0)), 0.05, 0.999);
  const double per_step = 1 / Decay(-std::log(left)).mean;
  for (Index source = 0; source < posteriors.size(); ++source) {
    found_[source] = edge_in_data_units(scaling, source, target, posteriors[source], per_step);
  }
  edges_.prior().heed_signs(found_.first(posteriors.size()));
}

void LiveSearch::announce(Index target, double time) {
  const auto report = [&](EdgeEvent::Kind kind, const Edge& edge) {
    if (event_count_ == events_.size()) {
      ++events_dropped_;
    } else {
      events_[event_count_++] = {kind, time, edge};
    }
  };
  const std::span<const Edge> edges = edges_.into(target);
  ParentSet& announced = visits_[target].announced;
  for (Index slot = announced.size; slot-- > 0;) {
    const Index source = announced.terms[slot];
    const auto edge = std::ranges::find(edges, source, &Edge::source);
    if (edge != edges.end() && edge->probability >= vanishes_below) continue;
    report(EdgeEvent::Kind::vanished, edge != edges.end() ? *edge : Edge{source, target});
    announced.terms[slot] = announced.terms[--announced.size];
  }
  for (const Edge& edge : edges) {
    if (edge.probability <= appears_above || announced.size == ParentSet::capacity) continue;
    if (std::ranges::count(announced.span(), edge.source) != 0) continue;
    announced.terms[announced.size++] = edge.source;
    report(EdgeEvent::Kind::appeared, edge);
  }
}

}  // namespace kinetrace
