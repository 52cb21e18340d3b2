#include "lib/prepare/frame_preparer.hpp"

namespace kinetrace {
namespace {

constexpr const char* not_a_channel = "is not below Plan::channels";
constexpr const char* not_a_sample = "is not a sample of the plan";

bool is_none_or_below(Index index, std::size_t count) { return index == no_index || index < count; }

Refusal check_sample(const SamplePlan& sample, const Plan& plan) {
  return first_refusal(
      {require(is_none_or_below(sample.series, plan.series.size()), "Plan::samples[].series",
               "is not a series of the plan"),
       require(is_none_or_below(sample.blank_pool, plan.blank_pools.size()), "Plan::samples[].blank_pool",
               "is not one of Plan::blank_pools"),
       require(sample.first_species + std::uint64_t{plan.signals.size()} <= plan.width,
               "Plan::samples[].first_species", "plus the number of signals is above Plan::width")});
}

Refusal check_series(const SeriesPlan& series, const Plan& plan) {
  return first_refusal(
      {require(series.group < plan.groups, "Plan::series[].group", "is not below Plan::groups"),
       require(is_none_or_below(series.vehicle_pool, plan.vehicle_pools.size()),
               "Plan::series[].vehicle_pool", "is not one of Plan::vehicle_pools")});
}

Refusal check_signal(const Signal& signal, const Plan& plan) {
  return first_refusal(
      {require(signal.channel < plan.channels, "Plan::signals[].channel", not_a_channel),
       require(is_none_or_below(signal.divisor, plan.channels), "Plan::signals[].divisor", not_a_channel)});
}

Refusal check_duplicate(const Duplicate& duplicate, const Plan& plan) {
  return first_refusal(
      {require(duplicate.channel < plan.channels, "Plan::duplicates[].channel", not_a_channel),
       require(duplicate.of < plan.channels, "Plan::duplicates[].of", not_a_channel)});
}

Refusal check_pool(const std::vector<Index>& pool, std::size_t count, const char* place) {
  return require(std::ranges::all_of(pool, [&](Index member) { return member < count; }), place,
                 "lists what is not in the plan");
}

Refusal check_reading(const Reading& reading, const Plan& plan) {
  if (reading.sample >= plan.samples.size()) return {"Frame::readings[].sample", not_a_sample};
  return require(reading.channel < plan.channels, "Frame::readings[].channel", not_a_channel);
}

Refusal check_change(const InputChange& change, const Plan& plan) {
  constexpr const char* implausible = "is not a number, or beyond 1e24";
  return first_refusal({require(change.sample < plan.samples.size(), "Frame::inputs[].sample", not_a_sample),
                        require(change.input < plan.input_positions.size(), "Frame::inputs[].input",
                                "is not an input of the plan"),
                        // Minus infinity means from before the run.
                        require(change.time < largest_number, "Frame::inputs[].time", implausible),
                        require(is_plausible(change.value), "Frame::inputs[].value", implausible)});
}

}  // namespace

Plan plan_of_plate(std::span<const Index> series, Index channels, Index inputs) {
  Plan plan{.instrument = RunDescription::Instrument::plate_reader,
            .channels = channels,
            .width = channels,
            .inputs = inputs,
            .ignored_channels = std::vector<bool>(channels),
            .blank_pools = std::vector<std::vector<Index>>(1)};
  for (Index input = 0; input < inputs; ++input) plan.input_positions.push_back(input);
  for (Index channel = 0; channel < channels; ++channel) plan.signals.push_back({channel});
  for (Index well = 0; well < series.size(); ++well) {
    const bool is_blank = series[well] == blank_well;
    plan.samples.push_back({.series = series[well], .rank = well, .is_blank = is_blank, .blank_pool = 0});
    if (is_blank) plan.blank_pools[0].push_back(well);
    // There are no more series than wells, so a higher number is left for validate() to refuse.
    while (series[well] < series.size() && plan.series.size() <= series[well])
      plan.series.push_back({.number = static_cast<Index>(plan.series.size())});
  }
  return plan;
}

Refusal validate(const Plan& plan) noexcept {
  const auto check_position = [&](Index position) {
    return require(position < plan.inputs, "Plan::input_positions[]", "is not below Plan::inputs");
  };
  return first_refusal(
      {require(plan.ignored_channels.size() == plan.channels, "Plan::ignored_channels",
               "must have one entry for each channel"),
       require(plan.backgrounds.empty() || plan.backgrounds.size() == plan.channels, "Plan::backgrounds",
               "must be empty, or have one value for each channel"),
       check_each(plan.input_positions, check_position), check_each(plan.samples, check_sample, plan),
       check_each(plan.series, check_series, plan), check_each(plan.signals, check_signal, plan),
       check_each(plan.duplicates, check_duplicate, plan),
       check_each(plan.blank_pools, check_pool, plan.samples.size(), "Plan::blank_pools[]"),
       check_each(plan.vehicle_pools, check_pool, plan.series.size(), "Plan::vehicle_pools[]")});
}

FramePreparer::FramePreparer(Plan plan) : plan_(std::move(plan)), refusal_(validate(plan_)) {
  if (refusal_) return;
  screen_.emplace(plan_);
  preparer_.emplace(plan_);
}

Refusal FramePreparer::prepare(const Frame& frame, const Take& take) {
  if (!screen_ || !preparer_) return refusal_;
  if (const Refusal refused = first_refusal(
          {check_each(frame.readings, check_reading, plan_), check_each(frame.inputs, check_change, plan_)}))
    return refused;
  for (InputChange change : frame.inputs) {
    change.input = plan_.input_positions[change.input];
    preparer_->change_input(change, input_changes_++);
  }
  for (const Moment& moment : screen_->moments(frame.readings)) {
    preparer_->prepare(moment);
    for (Index group = 0; group < plan_.groups; ++group) {
      if (!preparer_->observations(group).empty()) take(group, preparer_->observations(group));
    }
  }
  return {};
}

Counters FramePreparer::counters() const {
  Counters counters;
  if (screen_) screen_->count_into(counters);
  if (preparer_) preparer_->count_into(counters);
  return counters;
}

}  // namespace kinetrace
