#pragma once
#include <array>
#include <span>

#include "lib/core/random.hpp"
#include "lib/core/ridge_fit.hpp"

namespace kinetrace {

/// The terms that explain one target. It carries a search on from where the last one stopped.
struct ParentSet {
  static constexpr Index capacity = 12;
  std::array<Index, capacity> terms{};
  Index size = 0;

  std::span<const Index> span() const { return {terms.data(), size}; }
};

/// A term outside the regular part of a dictionary.
struct ExtraTerm {
  Index source = 0;
  /// Its mean slope against its source.
  double slope = 1;
  /// Multiplies the odds that its source gives it.
  float odds = 1;
};

/// The candidate terms: term `shape * regular_sources + source` for each shape, then the extra ones.
struct Candidates {
  Index regular_sources = 0;
  Index shapes = 1;
  /// Each regular term's mean slope against its source.
  std::span<const double> slopes;
  std::span<const ExtraTerm> extras;
  /// The prior odds that each source acts on the target; 0 forbids it.
  std::span<const float> source_odds;
  /// The prior odds of each further term of a source that is already in.
  float further_odds = 0.1F;

  Index regular_terms() const { return regular_sources * shapes; }
  Index terms() const { return regular_terms() + static_cast<Index>(extras.size()); }
  ExtraTerm describe(Index term) const {
    return term < regular_terms() ? ExtraTerm{term % regular_sources, slopes[term]}
                                  : extras[term - regular_terms()];
  }
};

/// The posterior of one source: that it acts and, if so, its mean slope.
struct SourcePosterior {
  double probability = 0;
  double weight = 0;
  double variance = 0;
};

/// Sparse Bayesian regression by averaging over parent sets. The model has ParentSet::capacity slots; a move
/// draws one slot's term again, among all terms and none, from its exact conditional. Probabilities are
/// means of those conditionals, so they resolve odds far below one in the number of moves. Does not allocate.
class Regression {
 public:
  Regression(Arena& arena, const RidgeFit::Capacity& capacity, Index sources);

  /// To be started by the caller before each search. Afterwards it holds the last parent set.
  RidgeFit& fit() { return fit_; }
  const RidgeFit& fit() const { return fit_; }

  /// Makes `burn_in` moves from `parents`, then averages over `moves` more. Valid until the next search.
  std::span<const SourcePosterior> search(const Candidates& candidates, ParentSet& parents, Index burn_in,
                                          Index moves, Random& random);

  /// How many times the last search weighed all terms.
  Index sweeps() const { return sweeps_; }

 private:
  /// One slot's distribution, which stands until the parent set changes. All empty slots share the last.
  struct Conditional {
    bool known = false;
    float empty = 0;
    Index draws = 0;
  };
  struct Tally {
    double presence = 0;
    double draws = 0;
    double weight = 0;
    double square = 0;
  };

  std::span<const Index> parents() const { return fit_.terms().subspan(fit_.fixed()); }
  std::span<const ExtraTerm> parent_terms() const { return std::span(parent_terms_).first(parents().size()); }
  std::span<float> chances_of(Index slot) const;
  void add_parent(Index term);
  void remove_parent(Index slot);
  void mark_sources(Index without_slot, bool present);
  float odds_of(const ExtraTerm& term) const;
  void set_regular_terms(Index source, float value, std::span<float> chances) const;
  void compute_conditional(Index slot);
  void move(bool counted, Random& random);
  void tally_conditionals();
  void tally_weights(double draws);
  void conclude(Index moves);

  RidgeFit fit_;
  Candidates candidates_;
  std::array<ExtraTerm, ParentSet::capacity> parent_terms_{};
  std::array<Conditional, ParentSet::capacity + 1> conditionals_{};
  Index sweeps_ = 0;
  Index stride_;
  std::span<float> chances_, first_odds_, term_mass_, scratch_;
  std::span<double> freed_, weights_, contrast_;
  std::span<bool> present_;
  std::span<Tally> tallies_;
  std::span<SourcePosterior> posteriors_;
};

}  // namespace kinetrace
