#include "lib/pathway/graded_batch.hpp"

#include <algorithm>
#include <utility>

#include "lib/core/quantile.hpp"

namespace kinetrace::pathway {
namespace {

/// Keeps activities clear of denormal numbers.
constexpr float leak = 1e-4F;
/// A hold is not followed beyond a node whose activity it moves by less, which is far below any noise.
constexpr float least_change = 1e-5F;

}  // namespace

GradedBatch::GradedBatch(const GradedNetwork& network, std::span<const Case> cases)
    : network_(network), places_(cases.size()), held_(network.terms.size()) {
  for (Index time = 0; time < network.training.times.size(); ++time) {
    auto next = static_cast<Index>(block_times_.size() * lanes);
    for (Index index = 0; index < cases.size(); ++index)
      if (cases[index].time == time) places_[index] = next++;
    block_times_.resize((next + lanes - 1) / lanes, time);
    time_ends_.push_back(static_cast<Index>(block_times_.size()));
  }
  const std::size_t blocks = block_times_.size();
  slots_.resize(network.output_slot(network.steps.size()) * blocks);
  sums_.resize(network.steps.size() * blocks);
  activities_.resize(sums_.size());
  activity_slopes_.resize(sums_.size());
  slot_slopes_.resize(slots_.size());
  sum_slopes_.resize(blocks);
  weight_slopes_.resize(network.terms.size() * network.training.times.size());

  std::fill_n(slots_.begin(), blocks, Lanes{} + 1);
  for (Index treatment = 0; treatment < network.treatments; ++treatment) {
    Lanes* levels = row(slots_, GradedNetwork::level_slot(treatment));
    for (Index index = 0; index < cases.size(); ++index)
      at(levels, places_[index]) = static_cast<float>(cases[index].levels[treatment]);
  }
}

void GradedBatch::evaluate(const GradedValues& values) {
  for (std::vector<Lanes>& held : held_) held.clear();
  open_uses_.clear();
  first_use_.assign(1, 0);
  for (Index step = 0; step < network_.steps.size(); ++step) {
    for (const Step::Use& use : network_.steps[step].uses)
      if (values.is_open(use.term)) open_uses_.push_back(use);
    first_use_.push_back(static_cast<Index>(open_uses_.size()));
    evaluate_step(step, values);
  }
}

void GradedBatch::evaluate_step(Index step, const GradedValues& values) {
  const std::span<const Index> times = block_times_;
  const Index node = network_.steps[step].node;
  Lanes* activity = row(activities_, step);
  if (const Index stimulus = network_.training.stimulus_of[node]; stimulus != no_index) {
    std::copy_n(row(slots_, GradedNetwork::level_slot(stimulus)), times.size(), activity);
    write_output(step, values);
    return;
  }
  Sums* sums = row(sums_, step);
  std::fill_n(sums, times.size(), Sums{Lanes{} + leak, Lanes{} + 1, Lanes{} + 1});
  for (const auto [term, from] : open_uses(step)) {
    const float* weights = values.weights(term).data();
    const Lanes* source = held_[term].empty() ? row(slots_, from) : held_[term].data();
    const auto sum = by_kind[static_cast<int>(network_.terms[term].kind)];
    for (std::size_t b = 0; b < times.size(); ++b) sums[b].*sum += weights[times[b]] * source[b];
  }
  const auto h = static_cast<float>(values.steepness[node]);
  for (std::size_t b = 0; b < times.size(); ++b) {
    sums[b].inverse_divisor = 1 / sums[b].inverse_divisor;
    const Lanes a = sums[b].added * sums[b].multiplier * sums[b].inverse_divisor;
    const Lanes d = a * (1 - h + h * a);
    activity[b] = d / (1 + d);
  }
  write_output(step, values);
}

void GradedBatch::write_output(Index step, const GradedValues& values) {
  const Lanes* activity = row(activities_, step);
  Lanes* output = row(slots_, network_.output_slot(step));
  const Index inhibitor = network_.training.inhibitor_of[network_.steps[step].node];
  if (inhibitor == no_index) {
    std::copy_n(activity, block_times_.size(), output);
    return;
  }
  const Lanes* level = row(slots_, GradedNetwork::level_slot(inhibitor));
  const std::span<const float> efficacies = values.efficacies(inhibitor);
  for (std::size_t b = 0; b < block_times_.size(); ++b)
    output[b] = activity[b] * (1 - efficacies[block_times_[b]] * level[b]);
}

std::vector<Lanes> GradedBatch::medians_by_time(const Lanes* values) const {
  std::array<std::vector<float>, Training::most_times> by_time;
  for (const Index place : places_) by_time[block_times_[place / lanes]].push_back(at(values, place));
  std::vector<Lanes> medians(block_times_.size());
  for (std::size_t b = 0; b < medians.size(); ++b) {
    std::vector<float>& now = by_time[block_times_[b]];
    const bool known = b > 0 && block_times_[b - 1] == block_times_[b];
    medians[b] = known ? medians[b - 1] : Lanes{} + select_rank(now, (now.size() - 1) / 2);
  }
  return medians;
}

std::span<const Index> GradedBatch::hold(Index term, const GradedValues& values) {
  const Index source = network_.terms[term].source;
  const Index nodes = network_.training.problem.nodes;
  held_[term] = medians_by_time(row(slots_, source < nodes ? network_.output_slot(network_.last_step[source])
                                                           : GradedNetwork::level_slot(source - nodes)));
  changed_steps_.clear();
  changed_nodes_.clear();
  replaced_.clear();
  std::vector<bool> moved(network_.output_slot(network_.steps.size()));
  const auto is_moved = [&](const Step::Use& use) {
    return use.term == term || (moved[use.slot] && held_[use.term].empty());
  };
  for (Index step = 0; step < network_.steps.size(); ++step) {
    if (std::ranges::none_of(open_uses(step), is_moved) || !evaluate_again(step, values)) continue;
    moved[network_.output_slot(step)] = true;
    if (const Index node = network_.steps[step].node; network_.last_step[node] == step)
      changed_nodes_.push_back(node);
  }
  return changed_nodes_;
}

/// Keeps what the step held before. Returns whether its activity has changed enough to matter.
bool GradedBatch::evaluate_again(Index step, const GradedValues& values) {
  const std::size_t blocks = block_times_.size();
  const Lanes* activity = row(activities_, step);
  const Lanes* output = row(slots_, network_.output_slot(step));
  changed_steps_.push_back(step);
  replaced_.insert(replaced_.end(), activity, activity + blocks);
  replaced_.insert(replaced_.end(), output, output + blocks);
  evaluate_step(step, values);
  const Lanes* before = &replaced_[replaced_.size() - 2 * blocks];
  Lanes squares{};
  for (std::size_t b = 0; b < blocks; ++b) squares += (activity[b] - before[b]) * (activity[b] - before[b]);
  return total(squares) > least_change * least_change;
}

void GradedBatch::release(Index term) {
  held_[term].clear();
  for (Index index = 0; index < changed_steps_.size(); ++index) {
    const Index step = changed_steps_[index];
    std::copy_n(row(replaced_, 2 * index), block_times_.size(), row(activities_, step));
    std::copy_n(row(replaced_, 2 * index + 1), block_times_.size(), row(slots_, network_.output_slot(step)));
  }
}

// Each sum of slopes is cleared as it is used.
void GradedBatch::differentiate(const GradedValues& values, GradedValues& slopes) {
  for (Index treatment = 0; treatment < network_.treatments; ++treatment)
    std::ranges::fill(slopes.efficacies(treatment), 0);
  std::ranges::fill(slopes.steepness, 0);
  for (Index step = network_.steps.size(); step-- > 0;) {
    differentiate_step(step, values, slopes);
    std::fill_n(row(activity_slopes_, step), block_times_.size(), Lanes{});
    std::fill_n(row(slot_slopes_, network_.output_slot(step)), block_times_.size(), Lanes{});
  }
  std::fill_n(slot_slopes_.begin(), network_.output_slot(0) * block_times_.size(), Lanes{});
  for (Index term = 0; term < network_.terms.size(); ++term) {
    if (!values.is_open(term)) continue;
    Lanes* by_weight = &weight_slopes_[term * network_.training.times.size()];
    for (float& slope : slopes.weights(term)) slope = total(std::exchange(*by_weight++, Lanes{}));
  }
}

void GradedBatch::differentiate_step(Index step, const GradedValues& values, GradedValues& slopes) {
  const std::span<const Index> times = block_times_;
  const Index node = network_.steps[step].node;
  const Lanes* activity = row(activities_, step);
  const Lanes* by_activity = row(activity_slopes_, step);
  Lanes* by_output = row(slot_slopes_, network_.output_slot(step));

  if (const Index inhibitor = network_.training.inhibitor_of[node]; inhibitor != no_index) {
    const Lanes* level = row(slots_, GradedNetwork::level_slot(inhibitor));
    for (std::size_t b = 0; b < times.size(); ++b) {
      slopes.efficacies(inhibitor)[times[b]] -= total(by_output[b] * activity[b] * level[b]);
      by_output[b] *= 1 - values.efficacies(inhibitor)[times[b]] * level[b];
    }
  }
  if (network_.training.stimulus_of[node] != no_index) return;

  const Sums* sums = row(sums_, step);
  Sums* by_sums = sum_slopes_.data();
  const auto h = static_cast<float>(values.steepness[node]);
  Lanes by_steepness{};
  for (std::size_t b = 0; b < times.size(); ++b) {
    const auto [added, multiplier, inverse_divisor] = sums[b];
    const Lanes a = added * multiplier * inverse_divisor;
    const Lanes by_d = (by_activity[b] + by_output[b]) * (1 - activity[b]) * (1 - activity[b]);
    const Lanes by_numerator = by_d * (1 - h + 2 * h * a) * inverse_divisor;
    by_steepness += by_d * a * (a - 1);
    by_sums[b] = {by_numerator * multiplier, by_numerator * added, -by_numerator * a};
  }
  slopes.steepness[node] += total(by_steepness);

  const std::span<const Index> ends = time_ends_;
  for (const auto [term, from] : open_uses(step)) {
    const float* weights = values.weights(term).data();
    const Lanes* source = row(slots_, from);
    Lanes* by_source = row(slot_slopes_, from);
    Lanes* by_weight = &weight_slopes_[term * network_.training.times.size()];
    const auto sum = by_kind[static_cast<int>(network_.terms[term].kind)];
    std::size_t b = 0;
    for (std::size_t time = 0; time < ends.size(); ++time) {
      const float weight = weights[time];
      Lanes slope = by_weight[time];
      for (const std::size_t end = ends[time]; b < end; ++b) {
        const Lanes by_sum = by_sums[b].*sum;
        slope += by_sum * source[b];
        by_source[b] += weight * by_sum;
      }
      by_weight[time] = slope;
    }
  }
}

}  // namespace kinetrace::pathway
