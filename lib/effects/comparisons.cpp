#include "lib/effects/comparisons.hpp"

#include <map>
#include <tuple>

namespace kinetrace {
namespace {

/// How one series had one input. Knots are 0 for an input that is there from the first reading on, and
/// no_index for one that stays to the last.
struct DoseSpell {
  double dose = 0;
  Index first_knot = 0;
  Index last_knot = no_index;
  auto operator<=>(const DoseSpell&) const = default;  // NOLINT(modernize-use-nullptr): misfires on <=>
};
using DoseSpells = std::vector<DoseSpell>;

struct SeriesExposure {
  DoseSpells inputs;
  std::vector<double> starts;
  std::vector<Index> knots;
};

void note_exposure(const Conditions& conditions, History::Id id, SeriesExposure& series) {
  const History& history = conditions.history();
  const History::Entry& entry = history.entry(id);
  const bool is_first = series.knots.empty();
  series.knots.push_back(conditions.knot_of(id));
  series.inputs.resize(history.input_count());
  series.starts.resize(history.input_count(), no_value);
  for (Index input = 0; input < history.input_count(); ++input) {
    const double now = history.inputs(id)[input];
    const double before = is_first ? 0 : history.inputs_before(id)[input];
    const double level = std::abs(now) > std::abs(before) ? now : before;
    DoseSpell& exposure = series.inputs[input];
    if (level == 0) continue;
    if (exposure.dose == 0 && is_first) {
      series.starts[input] = std::min(conditions.times().front(), 0.0);
    } else if (exposure.dose == 0) {
      series.starts[input] = std::lerp(entry.time, history.entry(entry.previous).time, before / level);
      exposure.first_knot = series.knots.back();
    }
    if (std::abs(level) > std::abs(exposure.dose) * (1 + 1e-9)) exposure.dose = level;
    exposure.last_knot = now == 0 ? series.knots.back() : no_index;
  }
}

std::map<DoseSpells, Index> gather_arms(const Conditions& conditions, std::vector<Arm>& arms) {
  const History& history = conditions.history();
  std::map<Index, SeriesExposure> by_series;
  for (History::Id id = history.begin(); id < history.end(); ++id)
    note_exposure(conditions, id, by_series[history.entry(id).series]);
  std::map<DoseSpells, Index> numbers;
  for (const auto& [series, exposure] : by_series) {
    const auto [place, is_new] = numbers.try_emplace(exposure.inputs, arms.size());
    if (is_new) {
      arms.push_back({.starts = exposure.starts, .read = std::vector<bool>(conditions.knots())});
      for (const DoseSpell& input : exposure.inputs) arms.back().doses.push_back(input.dose);
    }
    arms[place->second].series.push_back(series);
    for (const Index knot : exposure.knots) arms[place->second].read[knot] = true;
  }
  return numbers;
}

/// Makes the comparisons of each arm in turn, and joins those that differ only in dose.
class ComparisonPlanner {
 public:
  ComparisonPlanner(Comparisons& plan, const std::map<DoseSpells, Index>& arms, std::span<const Input> inputs,
                    bool are_ratios)
      : plan_(plan), arms_(arms), inputs_(inputs), are_ratios_(are_ratios) {}

  void compare(const DoseSpells& exposures, Index arm) {
    // By the knot at which they were added.
    std::map<Index, std::vector<Index>> stimuli;
    std::map<Index, std::vector<Index>> inhibitors;
    bool is_stimulated = false;
    for (Index input = 0; input < exposures.size(); ++input) {
      if (exposures[input].dose == 0) continue;
      const bool stimulates = inputs_[input].kind == Input::Kind::stimulus;
      is_stimulated |= stimulates;
      if (const auto control = arms_.find(without(exposures, {input})); control != arms_.end()) {
        compare_with(exposures, arm, input, control->second);
      } else {
        (stimulates ? stimuli : inhibitors)[exposures[input].first_knot].push_back(input);
      }
    }
    // Without a control, what follows a stimulus is not put down to an inhibitor that was already there.
    for (const auto& [knot, together] : inhibitors) {
      if (!is_stimulated || (knot > 0 && !stimuli.contains(knot))) compare_alone(exposures, arm, together);
    }
    for (const auto& [knot, together] : stimuli) compare_alone(exposures, arm, together);
    if (arms_.size() == 1 && plan_.all.empty()) compare_alone(exposures, arm, {});
  }

 private:
  static DoseSpells without(DoseSpells exposures, const std::vector<Index>& inputs) {
    for (const Index input : inputs) exposures[input] = {};
    return exposures;
  }

  double first_time(Index arm) const {
    const std::vector<bool>& read = plan_.arms[arm].read;
    return plan_.times[std::find(read.begin(), read.end(), true) - read.begin()];
  }

  void compare_with(const DoseSpells& exposures, Index arm, Index input, Index control) {
    const double start = plan_.arms[arm].starts[input];
    // Without replicates, a difference that is there before a stimulus can act is one between two wells.
    const bool is_replicated = plan_.arms[arm].series.size() + plan_.arms[control].series.size() > 2;
    const bool may_precede =
        inputs_[input].beforehand || inputs_[input].kind == Input::Kind::inhibitor || plan_.times.size() == 1;
    add(exposures, {.inputs = {input}, .control = Control::without, .start = start},
        {.arm = arm,
         .control = control,
         .acts_before = exposures[input].first_knot == 0 && (is_replicated || may_precede)});
  }

  void compare_alone(const DoseSpells& exposures, Index arm, const std::vector<Index>& inputs) {
    const std::vector<double>& starts = plan_.arms[arm].starts;
    const double added = inputs.empty() ? std::min(plan_.times.front(), 0.0) : starts[inputs.front()];
    ArmComparison comparison{.arm = arm};
    for (const double other : starts) {
      if (other > added) comparison.until = std::min(comparison.until, other);
      if (!(other < added)) continue;
      const auto before = std::ranges::upper_bound(plan_.times, added + 1e-9 * std::abs(added));
      if (before != plan_.times.begin()) comparison.from = *(before - 1);
    }
    const bool is_ratio = are_ratios_ && std::isinf(comparison.from);
    add(exposures,
        {.inputs = inputs,
         .control = is_ratio ? Control::ratio : Control::start,
         .start = is_ratio ? added : std::max(added, first_time(arm))},
        comparison);
  }

  void add(const DoseSpells& exposures, TestedTreatment treatment, ArmComparison comparison) {
    DoseSpells key = exposures;
    for (const DoseSpell& exposure : without(exposures, treatment.inputs))
      treatment.given.push_back(exposure.dose);
    if (treatment.inputs.size() == 1) comparison.dose = std::exchange(key[treatment.inputs[0]].dose, 0);
    const auto [place, is_new] = numbers_.try_emplace({treatment.inputs, key}, plan_.treatments.size());
    if (is_new) {
      plan_.treatments.push_back(std::move(treatment));
      plan_.by_dose.emplace_back();
    }
    comparison.treatment = place->second;
    plan_.by_dose[place->second].push_back(static_cast<Index>(plan_.all.size()));
    plan_.all.push_back(comparison);
  }

  Comparisons& plan_;
  const std::map<DoseSpells, Index>& arms_;
  std::span<const Input> inputs_;
  bool are_ratios_;
  std::map<std::pair<std::vector<Index>, DoseSpells>, Index> numbers_;
};

}  // namespace

Comparisons::Comparisons(const Conditions& conditions, std::span<const Input> inputs, bool are_ratios)
    : times(conditions.times().begin(), conditions.times().end()) {
  const std::map<DoseSpells, Index> numbers = gather_arms(conditions, arms);
  ComparisonPlanner planner(*this, numbers, inputs, are_ratios);
  for (const auto& [exposures, arm] : numbers) planner.compare(exposures, arm);
  for (std::vector<Index>& doses : by_dose)
    std::ranges::stable_sort(doses, {}, [&](Index one) { return std::abs(all[one].dose); });
}

Index Comparisons::find(Index arm, Index input) const {
  const auto found = std::ranges::find_if(all, [&](const ArmComparison& one) {
    return one.arm == arm && std::ranges::count(treatments[one.treatment].inputs, input) > 0;
  });
  return found == all.end() ? no_index : static_cast<Index>(found - all.begin());
}

}  // namespace kinetrace
