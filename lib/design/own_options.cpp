#include "lib/design/own_options.hpp"

#include "lib/design/menu.hpp"
#include "lib/predict/predictor.hpp"

namespace kinetrace {
namespace {

constexpr std::size_t most_own_options = 240;
constexpr std::size_t most_options_to_obtain = 96;
/// A second inhibitor, or a second trip to the plate, must gain this much more to be worth its trouble.
constexpr double fiddly_cost = 1.25;

/// To two digits that are easy to pipette.
double round_dose(double dose) {
  const double decade = std::pow(10.0, std::floor(std::log10(dose)));
  const auto off = [&](double digits) { return std::abs(std::log(digits * decade / dose)); };
  return decade * std::ranges::min(std::array{1.0, 1.5, 2.0, 3.0, 5.0, 7.5, 10.0}, {}, off);
}

/// One below the lowest, and one in the widest gap.
std::vector<double> new_doses(std::span<const double> doses) {
  std::vector<double> found{round_dose(doses.front() / 5)};
  double widest = 2.5;
  for (std::size_t above = 1; above < doses.size(); ++above) {
    if (doses[above] / doses[above - 1] <= widest) continue;
    widest = doses[above] / doses[above - 1];
    found.resize(1);
    found.push_back(round_dose(doses[above - 1] * std::sqrt(widest)));
  }
  return found;
}

class OwnOptions {
 public:
  explicit OwnOptions(const Predictor& predictor) : predictor_(predictor), exposures_(predictor.exposures()) {
    const Experiment& experiment = predictor.experiment();
    for (Index input = 0; input < experiment.inputs.size(); ++input) {
      if (blocks_only_readouts(experiment.facts, experiment.inputs[input])) continue;
      const std::span<const double> doses = exposures_.doses(input);
      (exposures_.is_stimulus(input) ? stimuli_ : inhibitors_)
          .push_back({.subject = input,
                      .amount = doses.empty() ? 1 : doses.back(),
                      .time = exposures_.usual_start(input)});
    }
  }

  void offer_own(bool late) {
    room_ = most_own_options;
    for (const Action& stimulus : stimuli_) offer({stimulus});
    for (const Action& inhibitor : inhibitors_) offer_with_each_stimulus({inhibitor});
    offer_doses_and_pairs();
    if (!stimuli_.empty()) {
      for (const Action& inhibitor : inhibitors_) offer({inhibitor});
    }
    if (late) offer_late_inhibitors();
    for (std::size_t one = 0; one < inhibitors_.size(); ++one) {
      for (std::size_t other = 0; other < one && room_ > 0; ++other)
        offer_with_each_stimulus({inhibitors_[other], inhibitors_[one]}, fiddly_cost);
    }
  }

  void offer_to_obtain(std::span<const Index> species) {
    room_ = most_options_to_obtain;
    for (const Index one : species)
      offer_with_each_stimulus(
          {{.kind = Action::Kind::inhibit, .subject = one, .time = exposures_.usual_inhibitor_start()}});
  }

  std::vector<Suggestion> offered;

 private:
  void offer(std::vector<Action> actions, double cost = 1) {
    if (room_ == 0) return;
    Suggestion suggestion{.to_obtain = actions.back().kind == Action::Kind::inhibit};
    for (Action& action : actions) {
      action.option = static_cast<Index>(offered.size());
      action.cost = cost / static_cast<double>(actions.size());
      suggestion.actions[suggestion.action_count++] = action;
    }
    if (exposures_.find(exposures_.of(treatment_of(suggestion, predictor_.experiment().species))) != no_index)
      return;
    offered.push_back(suggestion);
    --room_;
  }

  void offer_with_each_stimulus(std::vector<Action> actions, double cost = 1) {
    if (stimuli_.empty()) return offer(actions, cost);
    actions.insert(actions.begin(), Action());
    for (const Action& stimulus : stimuli_) {
      actions.front() = stimulus;
      offer(actions, cost);
    }
  }

  void offer_doses_and_pairs() {
    const auto at = [](Action action, double dose) { return action.amount = dose, action; };
    // The highest dose, and the middle one of several.
    const auto paired_doses = [&](const Action& stimulus) {
      const std::span<const double> doses = exposures_.doses(stimulus.subject);
      return doses.size() < 3 ? std::vector{stimulus}
                              : std::vector{stimulus, at(stimulus, doses[doses.size() / 2])};
    };
    for (const Action& stimulus : stimuli_) {
      if (exposures_.doses(stimulus.subject).empty()) continue;
      for (const double dose : new_doses(exposures_.doses(stimulus.subject))) offer({at(stimulus, dose)});
    }
    for (std::size_t one = 0; one < stimuli_.size(); ++one) {
      for (std::size_t other = 0; other < one && room_ > 0; ++other) {
        if (exposures_.doses(stimuli_[one].subject).empty() ||
            exposures_.doses(stimuli_[other].subject).empty())
          continue;
        for (const Action& first : paired_doses(stimuli_[other])) {
          for (const Action& second : paired_doses(stimuli_[one])) offer({first, second});
        }
      }
    }
  }

  // Added once the response is under way, an inhibitor shows who falls first.
  void offer_late_inhibitors() {
    const std::span<const double> times = predictor_.curves().times;
    for (const Action& stimulus : stimuli_) {
      const std::span<const double> after(std::ranges::upper_bound(times, stimulus.time), times.end());
      if (after.size() < 4) continue;
      const double halfway = after[(after.size() - 1) / 2];
      const double decade = std::pow(10.0, std::floor(std::log10(halfway - stimulus.time)) - 1);
      for (Action inhibitor : inhibitors_) {
        inhibitor.time = std::round(halfway / decade) * decade;
        offer({stimulus, inhibitor}, fiddly_cost);
      }
    }
  }

  const Predictor& predictor_;
  const Exposures& exposures_;
  /// Each at its highest dose and usual time.
  std::vector<Action> stimuli_, inhibitors_;
  std::size_t room_ = 0;
};

}  // namespace

std::vector<Suggestion> own_options(const Predictor& predictor, std::span<const Index> worth_inhibiting,
                                    bool late) {
  OwnOptions options(predictor);
  options.offer_own(late);
  options.offer_to_obtain(worth_inhibiting);
  return std::move(options.offered);
}

Treatment treatment_of(const Suggestion& suggestion, Index species) {
  Treatment treatment;
  for (const Action& action : actions_of(suggestion)) {
    if (action.kind != Action::Kind::kick)
      treatment.push_back(
          {action.time, action.subject + (action.kind == Action::Kind::input ? species : 0), action.amount});
  }
  std::ranges::stable_sort(treatment, {}, &Dosing::time);
  return treatment;
}

}  // namespace kinetrace
