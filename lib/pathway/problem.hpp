#pragma once
#include <cstddef>
#include <vector>

#include "lib/core/experiment.hpp"

namespace kinetrace::pathway {

struct Link {
  Index source = 0;
  Index target = 0;
  /// 1 activates, -1 inhibits, 0 is not known.
  int sign = 1;
  bool operator==(const Link&) const = default;
};

struct Treatment {
  Input::Kind kind = Input::Kind::stimulus;
  /// The node that a stimulus is, which has no parents and no readings. Or the node whose effect on others an
  /// inhibitor blocks, no_index if that is not known. A node has at most one treatment of each kind.
  Index node = no_index;
  bool operator==(const Treatment&) const = default;
};

/// Cells at one time after their treatments began.
struct Condition {
  double time = 0;
  /// For each treatment, a stimulus's dose or the share that an inhibitor blocks. None is negative.
  std::vector<double> levels;
  bool operator==(const Condition&) const = default;
};

struct NodeReading {
  Index condition = 0;
  Index node = 0;
  double value = 0;
};

/// Scores of unordered pairs, on any scale on which more is more alike. no_value where unknown.
class Similarity {
 public:
  Similarity() = default;
  explicit Similarity(Index size) : size_(size), scores_(std::size_t{size} * size, no_value) {}

  Index size() const { return size_; }
  double operator()(Index a, Index b) const { return scores_[std::size_t{a} * size_ + b]; }
  void set(Index a, Index b, double score) {
    scores_[std::size_t{a} * size_ + b] = scores_[std::size_t{b} * size_ + a] = score;
  }

 private:
  Index size_ = 0;
  std::vector<double> scores_;
};

struct Problem {
  Index nodes = 0;
  /// No self-links, and no pair twice.
  std::vector<Link> prior;
  std::vector<Treatment> treatments;
  std::vector<Condition> conditions;
  /// Finite, and at least one.
  std::vector<NodeReading> readings;
  /// Of the nodes; or of size 0, for no guidance.
  Similarity similarity;
};

}  // namespace kinetrace::pathway
