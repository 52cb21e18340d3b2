#pragma once
// A problem in the form that both methods work from.
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "lib/pathway/pathway.hpp"

namespace kinetrace::pathway {

/// A condition at one of the model's times, with levels scaled so that the highest dose trained on is 1.
struct Case {
  Index time = 0;
  std::vector<double> levels;
  bool operator==(const Case&) const = default;
  bool operator<(const Case& other) const {
    return time != other.time ? time < other.time : levels < other.levels;
  }
};

struct NodeRange {
  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();
  /// Positive, even if all readings are equal.
  double width = 1;
  /// Around the mean.
  double sum_of_squares = 0;

  bool read() const { return least <= most; }
};

class Training {
 public:
  /// Each time has weights of its own. Readings at more times than this go to the nearest of as many.
  static constexpr Index most_times = 12;

  explicit Training(const Problem& problem);

  /// The cases before and after a condition's time, and the weight of the second.
  struct Between {
    Case before;
    Case after;
    double share = 0;
  };
  Between between(const Condition& condition) const;

  /// At time 0 a stimulus has not yet acted, unless there is no later time and the data are end points.
  bool before_stimuli(Index time) const { return times[time] <= 0 && times.back() > 0; }

  /// The rank of the pair's similarity among all known ones, between 0 and 1; a half if it is not known.
  double likeness(Index a, Index b) const;
  /// The links of `network` that carry a treatment to a reading.
  std::vector<Link> live(std::span<const Link> network) const;
  std::vector<Link> collapse(std::span<const Link> network) const;

  const Problem& problem;
  std::vector<double> times;
  /// Distinct. The readings' conditions index them.
  std::vector<Case> cases;
  std::vector<NodeReading> readings;
  /// The nodes with readings, and the range of each node's.
  std::vector<Index> measured;
  std::vector<NodeRange> ranges;
  /// Each node's treatments, or no_index.
  std::vector<Index> stimulus_of;
  std::vector<Index> inhibitor_of;

 private:
  Case case_at(Index time, const Condition& condition) const;
  void gather_readings();
  void measure_ranges();

  std::vector<double> full_levels_;
  std::vector<Index> treated_;
  Similarity likeness_;
};

/// What a method returns: a Fit without responses or the collapsed network, and responses by case and node.
struct Learned {
  Fit fit;
  std::vector<std::vector<Response>> responses;
};

double graded_seconds(const Training& training, double effort);
double published_seconds(const Training& training, double effort);

std::optional<Learned> learn_graded(const Training& training, std::span<const Case> wanted,
                                    const FitOptions& options, Workers& workers);
std::optional<Learned> learn_published(const Training& training, std::span<const Case> wanted,
                                       const FitOptions& options, Workers& workers);

}  // namespace kinetrace::pathway
