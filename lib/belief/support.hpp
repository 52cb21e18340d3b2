#pragma once
#include <map>

#include "lib/network/dictionary.hpp"
#include "lib/network/edge_prior.hpp"
#include "lib/response/clean_history.hpp"

namespace kinetrace {

/// Says what speaks for an edge.
class SupportFinder {
 public:
  /// `clean` and `experiment` must outlive it.
  SupportFinder(const CleanHistory& clean, const Experiment& experiment);

  Support of(const Edge& edge, const EdgePrior& prior) const;
  /// Whether some series had an inhibitor of this species, and others to compare them with had none.
  bool was_inhibited(Index species) const { return inhibited_[species]; }

 private:
  /// The observations of series in which a source was perturbed, and of those to compare them with.
  struct Contrast {
    std::vector<History::Id> perturbed, controls;
  };
  void find_inhibitions(const Dictionary& dictionary);
  void find_kicks();
  bool answers(Index target, const Contrast& contrast) const;

  const CleanHistory& clean_;
  std::multimap<Index, Contrast> contrasts_;
  std::vector<bool> inhibited_;
};

}  // namespace kinetrace
