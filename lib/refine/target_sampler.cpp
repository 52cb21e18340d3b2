#include "lib/refine/target_sampler.hpp"

#include <optional>

#include "lib/core/tuned.hpp"
#include "lib/network/coarsening.hpp"
#include "lib/network/edge_table.hpp"

namespace kinetrace {
namespace {

RidgeFit::Capacity refine_capacity(const Courses& courses, Index fixed, Index species) {
  const auto inputs = static_cast<Index>(courses.dictionary().inputs.size());
  constexpr Index remembered = 128;
  return {shape_count * species + Terms::most_of_input * inputs + ParentSet::capacity + fixed + 1,
          fixed + ParentSet::capacity, remembered};
}

/// A shortlist's terms and sources, numbered as the regression wants them.
class Numbering {
 public:
  Numbering(const Shortlist& shortlist, const Dictionary& dictionary, std::span<const Term> input_terms)
      : species_(shortlist.species), dictionary_(dictionary), extras_(input_terms) {}

  std::span<const Term> extras() const { return extras_; }
  Index sources() const { return count() + static_cast<Index>(dictionary_.inputs.size()); }
  Index source_at(Index local) const {
    return local < count() ? species_[local] : dictionary_.species + local - count();
  }
  Index local_source(Index source) const {
    if (source >= dictionary_.species) return count() + source - dictionary_.species;
    const auto found = std::ranges::lower_bound(species_, source);
    return found != species_.end() && *found == source ? static_cast<Index>(found - species_.begin())
                                                       : no_index;
  }

  Index regular_terms() const { return shape_count * count(); }
  Term term_at(Index local) const {
    return local < regular_terms() ? Term{species_[local % count()], local / count()}
                                   : extras_[local - regular_terms()];
  }
  /// no_index if it is not on the shortlist.
  Index local_term(const Term& term) const {
    if (term.source < dictionary_.species) {
      const Index source = local_source(term.source);
      return source == no_index ? no_index : term.shape * count() + source;
    }
    const auto found = std::ranges::find(extras_, term);
    return found == extras_.end() ? no_index : regular_terms() + static_cast<Index>(found - extras_.begin());
  }

 private:
  Index count() const { return static_cast<Index>(species_.size()); }
  std::span<const Index> species_;
  const Dictionary& dictionary_;
  std::span<const Term> extras_;
};

}  // namespace

TargetSampler::TargetSampler(const Courses& courses, const Regulators& regulators, Index most_species)
    : courses_(courses),
      regulators_(regulators),
      terms_(courses, regulators),
      regression_(refine_capacity(courses, Terms::fixed_count + 1, most_species),
                  most_species + static_cast<Index>(courses.dictionary().inputs.size())) {}

// Holding regulators still over an interval errs by a share of a step. In data without noise, other
// species would be called in to make up for that.
void TargetSampler::turn_to(Index target) {
  terms_.show_to(target);
  push_variances_.clear();
  model_error_ =
      tuned::step_model_error * tuned::step_model_error * courses_.scaling().scales[target].step_variance;
}

TargetNoise::Readings TargetSampler::readings(Index target, const TargetDraw& draw, std::size_t rows) const {
  return {courses_.rows().first(rows), courses_.moments(), courses_.levels(target),
          courses_.replicates(target), draw.outliers,      push_variances_};
}

// The fitted noise already covers the regulators' usual uncertainty: only that of a gap is added.
void TargetSampler::allow_for_gaps(const TargetDraw& draw, std::size_t rows) {
  push_variances_.assign(rows, 0);
  for (std::size_t slot = 0; slot < draw.parents.size(); ++slot) {
    const Term& term = draw.parents[slot];
    if (term.source >= courses_.dictionary().species) continue;
    const double slope = draw.weights[slot] * terms_.mean_slope(term);
    const std::span<const std::uint8_t> replicates = courses_.replicates(term.source);
    for (std::size_t row = 0; row < rows; ++row) {
      if (courses_.rows()[row].starts() || (replicates[row] != 0 && replicates[row - 1] != 0)) continue;
      push_variances_[row] += slope * slope * regulators_.variances(term.source)[row] / draw.noise_variance;
    }
  }
}

bool TargetSampler::is_precise(Index target, const TargetDraw& draw) const {
  return draw.reading_variance() < 0.03 * courses_.scaling().scales[target].step_variance;
}

double TargetSampler::start_fit(const Dynamics& dynamics, std::span<const double> shape_variances,
                                Index fixed_terms) {
  const double power = coarsening(noise_.rows());
  ridge_.assign(shape_variances.begin(), shape_variances.end());
  ridge_.insert(ridge_.end(), others_.variances.begin(), others_.variances.end() - Terms::fixed_count);
  const double per_slab = 1 / (power * dynamics[Dynamics::slab]);
  for (double& ridge : ridge_) ridge *= per_slab;
  // Levels are standardised, so these two priors are wide even where the noise is a ten-thousandth of them.
  ridge_.insert(ridge_.end(), Terms::fixed_count, 1e-9);

  const double shared_determinant = whitened_.share_moments(dynamics[Dynamics::shared]);
  RidgeFit& fit = regression_->fit();
  const double rows = power * std::max(noise_.rows() - Terms::fixed_count, 0.0);
  fit.start(whitened_, ridge_, fixed_terms + Terms::fixed_count, rows, noise_.precision() * model_error_);
  // The two wide priors take a row each, and so their share of the determinant is not coarsened.
  return fit.log_evidence() -
         0.5 * (power * (noise_.log_determinant() + shared_determinant) +
                (1 - power) * Terms::fixed_count * noise_.log_determinant() / (noise_.rows() + 1e-100));
}

void TargetSampler::keep_weights(TargetDraw& draw) {
  const RidgeFit& fit = regression_->fit();
  std::vector<double> weights(fit.terms().size());
  fit.weights(weights);
  draw.weights.assign(weights.begin(), weights.end() - Terms::fixed_count);
  draw.fixed_weights.assign(weights.end() - Terms::fixed_count, weights.end());
  draw.noise_variance = (fit.residual() - 0.99 * noise_.precision() * model_error_) /
                        std::max(noise_.rows() - Terms::fixed_count - 2, 1.0);
}

void TargetSampler::draw_dynamics(Index target, TargetDraw& draw, const DynamicsPrior& prior, Index passes,
                                  Random& random, Index held) {
  terms_.fill_terms(draw.parents, others_);
  std::optional<Dynamics> whitened_for;
  const auto log_evidence = [&](const Dynamics& dynamics) {
    // The last two parts do not change the factorisation.
    if (!whitened_for || !std::equal(dynamics.logs.begin(), dynamics.logs.begin() + Dynamics::shared,
                                     whitened_for->logs.begin())) {
      noise_.factorise(readings(target, draw, courses_.fitted_rows()), dynamics);
      whitened_.fill_few(noise_, others_);
      whitened_for = dynamics;
    }
    return start_fit(dynamics, {}, static_cast<Index>(draw.parents.size()));
  };
  double current = log_evidence(draw.dynamics);
  keep_weights(draw);
  const auto consider = [&](const Dynamics& proposal) {
    const double prior_gain = prior.log_density(proposal) - prior.log_density(draw.dynamics);
    if (prior_gain == -HUGE_VAL) return;
    const double proposed = log_evidence(proposal);
    if (!(std::log(random.uniform()) < proposed - current + prior_gain)) return;
    draw.dynamics = proposal;
    current = proposed;
    keep_weights(draw);
  };
  for (Index move = 0; move < passes * Dynamics::part_count; ++move) {
    const Index part = Dynamics::part_count - 1 - move % Dynamics::part_count;
    if (part == held) continue;
    // Strides of many sizes serve both a flat posterior and a sharp one.
    const double stride = (part == Dynamics::decay ? 0.3 : 0.8) * std::exp(random.uniform(-0.7, 1.2));
    Dynamics proposal = draw.dynamics;
    proposal.logs[part] += random.chance(0.5) ? stride : -stride;
    consider(proposal);
  }
  draw.log_evidence = current;
}

std::vector<Edge> TargetSampler::draw_parents(Index target, TargetDraw& draw, const Shortlist& shortlist,
                                              std::span<const float> odds, Index moves, Random& random) {
  const Numbering numbering(shortlist, courses_.dictionary(), terms_.input_terms());
  // In precise data the decay is known so sharply that it and the parents can only move together. The
  // target's last reading, as a term, stands for a small change of decay.
  const bool precise = !shortlist.species.empty() && is_precise(target, draw);
  std::vector<Term> others(numbering.extras().begin(), numbering.extras().end());
  if (precise) others.push_back({target, Term::last_reading});
  terms_.fill_terms(others, others_);
  noise_.factorise(readings(target, draw, courses_.fitted_rows()), draw.dynamics);
  terms_.fill_shapes(terms_.private_species(), private_shapes_);
  std::vector<Index> places;
  for (Index shape = 0; shape < shape_count; ++shape) {
    for (const Index species : terms_.private_species())
      places.push_back(numbering.local_term({species, shape}));
  }
  whitened_.fill_many(noise_, shortlist.shapes, {private_shapes_, places}, others_);
  start_fit(draw.dynamics, shortlist.shapes.variances, precise ? 1 : 0);

  std::vector<double> slopes(numbering.regular_terms());
  for (Index term = 0; term < slopes.size(); ++term)
    slopes[term] = terms_.mean_slope(numbering.term_at(term));
  std::vector<ExtraTerm> extras;
  extras.reserve(numbering.extras().size());
  for (const Term& term : numbering.extras())
    extras.push_back({numbering.local_source(term.source), terms_.mean_slope(term)});
  std::vector<float> local_odds(numbering.sources());
  for (Index source = 0; source < local_odds.size(); ++source)
    local_odds[source] = odds[numbering.source_at(source)];
  ParentSet parents;
  for (const Term& term : draw.parents) {
    if (const Index local = numbering.local_term(term); local != no_index)
      parents.terms[parents.size++] = local;
  }

  const Candidates candidates{static_cast<Index>(shortlist.species.size()), shape_count, slopes, extras,
                              local_odds};
  const auto posteriors = regression_->search(candidates, parents, 0, moves, random);
  draw.parents.clear();
  for (const Index local : parents.span()) draw.parents.push_back(numbering.term_at(local));
  if (precise) {
    std::vector<double> weights(regression_->fit().terms().size());
    regression_->fit().weights(weights);
    const double keep = std::clamp(draw.dynamics.over_a_step().left() + weights.front(), 0.01, 0.998);
    draw.dynamics.logs[Dynamics::decay] = std::log(-std::log(keep));
  }

  const double per_step = 1 / draw.dynamics.over_a_step().mean;
  std::vector<Edge> edges;
  edges.reserve(posteriors.size());
  for (Index local = 0; local < posteriors.size(); ++local) {
    edges.push_back(edge_in_data_units(courses_.scaling(), numbering.source_at(local), target,
                                       posteriors[local], per_step));
  }
  return edges;
}

std::span<const Smoothed> TargetSampler::smooth(Index target, const TargetDraw& draw, std::size_t rows,
                                                bool uncertain_regulators) {
  pushes_.resize(rows);
  term_values_.resize(rows);
  push_variances_.clear();
  for (std::size_t row = 0; row < rows; ++row)
    pushes_[row] = draw.fixed_weights[courses_.rows()[row].starts() ? Terms::first_level : Terms::constant];
  for (std::size_t slot = 0; slot < draw.parents.size(); ++slot) {
    const Term& term = draw.parents[slot];
    terms_.evaluate(term, rows, term_values_.data(), 1);
    for (std::size_t row = 0; row < rows; ++row) pushes_[row] += draw.weights[slot] * term_values_[row];
  }
  noise_.factorise(readings(target, draw, rows), draw.dynamics);
  shared_innovations_ = noise_.add_shared_pushes(draw.dynamics[Dynamics::shared], pushes_);
  // Only now: a shared effect is a multiple of the innovation's sd, and must not grow with this uncertainty.
  if (uncertain_regulators) {
    allow_for_gaps(draw, rows);
    noise_.factorise(readings(target, draw, rows), draw.dynamics);
  }
  noise_.smooth(pushes_, smoothed_);
  return smoothed_;
}

std::span<const Smoothed> TargetSampler::smooth_unpushed(Index target, const TargetDraw& draw,
                                                         std::span<const double> values) {
  TargetNoise::Readings others = readings(target, draw, values.size());
  others.levels = values;
  noise_.factorise(others, draw.dynamics);
  pushes_.assign(values.size(), 0);
  noise_.smooth(pushes_, smoothed_);
  return smoothed_;
}

std::vector<Testimony> TargetSampler::testify(const TargetDraw& draw,
                                              std::span<const Smoothed> smoothed) const {
  std::vector<Testimony> found;
  const std::size_t rows = courses_.fitted_rows();
  const double noise = draw.noise_variance + model_error_;
  std::vector<double> slopes(rows);
  for (const Term& first : draw.parents) {
    const Index source = first.source;
    if (source >= courses_.dictionary().species) continue;
    if (std::ranges::count(found, source, &Testimony::source) != 0) continue;
    std::ranges::fill(slopes, 0.0);
    for (std::size_t slot = 0; slot < draw.parents.size(); ++slot) {
      const Term& term = draw.parents[slot];
      if (term.source == source) terms_.add_slopes(term, draw.weights[slot], slopes);
    }
    Testimony& testimony =
        found.emplace_back(Testimony{source, 1, std::vector<float>(rows), std::vector<float>(rows)});
    const std::span<const double> shown = terms_.acting(source).levels;
    const std::span<const double> own = regulators_.own_levels(source);
    for (std::size_t row = 0; row < rows; ++row) {
      if (courses_.rows()[row].starts()) continue;
      const double precision = slopes[row] * slopes[row] * smoothed[row].curvature / noise;
      testimony.precision[row] = static_cast<float>(precision);
      testimony.information[row] =
          static_cast<float>(slopes[row] * smoothed[row].pull / noise + precision * (shown[row] - own[row]));
    }
  }
  return found;
}

}  // namespace kinetrace
