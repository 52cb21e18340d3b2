#pragma once
#include "lib/network/edge_table.hpp"
#include "lib/network/evidence.hpp"
#include "lib/network/variation.hpp"

namespace kinetrace {

/// One draw from a target's posterior: the row equation of Evidence, in levels and median steps.
struct TargetModel {
  ParentSet parents;
  std::array<double, ParentSet::capacity> weights{};
  std::array<double, Evidence::fixed_count> fixed{};
  /// Of the next row's error; no_value before the first search.
  double error_variance = no_value;
  /// The prior variance of what one term adds to a row, relative to the noise.
  double slab = 0.4;
};

/// Searches the targets in turn, each from its last parent set, as far as a budget of work goes.
class LiveSearch {
 public:
  LiveSearch(Arena& arena, const Dictionary& dictionary, const Experiment& experiment, std::uint64_t seed);

  /// Spends the budget of the history's last observation.
  void advance(const Evidence& evidence, const History& history);

  /// Only species marked here are searched as targets, and the others are less likely sources. It must stay.
  void set_moving(std::span<const std::uint8_t> moving) { moving_ = moving; }

  const EdgeTable& edges() const { return edges_; }
  std::span<const TargetModel> models() const { return models_; }
  std::span<const EdgeEvent> events() const { return events_.first(event_count_); }
  void forget_events() { event_count_ = 0; }

  /// Multiply-adds for each observation.
  std::uint64_t budget() const { return budget_; }
  /// The most observations that any target has waited for a search.
  std::uint64_t longest_wait() const;
  std::uint64_t events_dropped() const { return events_dropped_; }
  std::uint64_t digest() const { return digest_; }

 private:
  struct Visits {
    std::uint64_t last = 0;
    /// The sources announced as having appeared.
    ParentSet announced;
  };
  std::uint64_t search(const Evidence& evidence, Index target);
  bool start_fit(const RunningSums::Target& products, double slab, double model_error);
  double credibility(const Pace& pace, const RunningSums::Target& products, Index target);
  double trust_from_rest(const Edge& edge, bool inhibited, std::span<const SourcePosterior> rivals) const;
  double trust_in_input(const Edge& edge) const;
  void keep_model(TargetModel& model, double rows);
  void convert(const Scaling& scaling, Index target, std::span<const SourcePosterior> posteriors);
  void announce(Index target, double time);

  Dictionary dictionary_;
  std::uint64_t budget_;
  Random random_;
  Regression regression_;
  EdgeTable edges_;
  Variation variation_;
  std::span<TargetModel> models_;
  std::span<const std::uint8_t> moving_;
  std::span<Visits> visits_;
  std::span<ExtraTerm> input_terms_;
  std::span<double> slopes_, ridge_, constant_column_, own_column_, centred_squares_;
  std::span<float> odds_;
  std::span<Edge> found_;
  std::span<EdgeEvent> events_;
  std::size_t event_count_ = 0;

  double mean_likeness_ = 0;
  std::uint64_t searches_ = 0;
  std::int64_t credit_ = 0;
  Index next_target_ = 0;
  std::uint64_t observations_ = 0;
  std::uint64_t longest_wait_ = 0;
  std::uint64_t events_dropped_ = 0;
  std::uint64_t digest_ = 0;
};

}  // namespace kinetrace
