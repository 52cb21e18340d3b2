#pragma once
// What is still in doubt about which edges exist, in a form against which an experiment can be tried.
#include <array>
#include <vector>

#include "lib/design/source_levels.hpp"
#include "lib/network/edge_table.hpp"
#include "lib/refine/intervals.hpp"

namespace kinetrace {

inline constexpr std::size_t most_given_parents = 6;

/// The likeliest network may be wrong about one edge.
struct Question {
  Index source = 0;
  /// The chance that it is.
  double chance = 0;
  /// The square of the edge's weight, over the target's noise variance.
  double strength = 0;
  /// Whether the likeliest network has the edge.
  bool present = false;
  /// The source's sum of squares so far.
  double squares = 0;
  /// How the source has so far followed the target's `given` columns, by least squares.
  std::array<double, most_given_parents + 1> follows{};
};

struct TargetQuestions {
  Index target = 0;
  /// Its likeliest parents. The columns that are given are its own level, then these.
  std::vector<Index> parents;
  /// The inverse of the given columns' cross-products.
  std::vector<double> inverse;
  std::vector<Question> questions;

  std::size_t given() const { return parents.size() + 1; }
};

/// The sources' columns with their means taken off.
class CentredSources {
 public:
  explicit CentredSources(const Intervals& intervals);
  ConstMatrixView rows() const { return {values_.data(), values_.size() / width_, width_, width_}; }
  double squares(Index source) const { return squares_[source]; }
  double product(Index a, Index b) const;
  double coherence(Index a, Index b) const;

 private:
  std::size_t width_;
  std::vector<double> values_, squares_;
};

/// In a large network, only the most doubtful targets and edges.
std::vector<TargetQuestions> open_questions(const EdgeTable& edges, const Intervals& intervals,
                                            const CentredSources& sources, const SourceLevels& levels);

}  // namespace kinetrace
