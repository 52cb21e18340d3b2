#pragma once
#include <span>

#include "lib/core/arena.hpp"
#include "lib/core/findings.hpp"

namespace kinetrace {

/// What the lab can do, as numbered options. An option that would inhibit or kick a mere readout is left out.
/// Does not allocate.
class Menu {
 public:
  /// The experiment's `inputs` and `facts` must outlive it.
  Menu(Arena& arena, const Experiment& experiment);
  /// A copy of `other`, which was made from an equal experiment.
  Menu(Arena& arena, const Experiment& experiment, const Menu& other);

  /// The run's own inputs are offered at the highest level that they have had, or else at 1.
  void note_inputs(std::span<const double> levels) noexcept;

  MenuKind kind() const { return kind_; }
  Index options() const { return options_; }
  std::span<const Action> option(Index index) const {
    return actions_.subspan(starts_[index], starts_[index + 1] - starts_[index]);
  }
  /// Whether it is an inhibitor that neither the run has used nor the user has listed.
  bool is_to_obtain(Index index) const {
    return kind_ == MenuKind::inputs && option(index).front().kind == Action::Kind::inhibit;
  }
  Index most_combined() const { return most_combined_; }
  /// Whether an action lessens what species do to others.
  bool blocks(const Action& action) const {
    return action.kind == Action::Kind::inhibit ||
           (action.kind == Action::Kind::input && inputs_[action.subject].has_known_targets());
  }
  /// Calls visit(source) for each source whose effect on others an action changes: an inhibitor's species, or
  /// else its subject.
  template <class Visit>
  void for_each_source(const Action& action, Visit visit) const {
    if (action.kind != Action::Kind::input) {
      visit(action.subject);
    } else if (!blocks(action)) {
      visit(species_ + action.subject);
    } else {
      for (const Index target : inputs_[action.subject].targets())
        if (target < species_) visit(target);
    }
  }

  /// Adds an option's actions. False, changing nothing, if they do not fit or one touches a source twice.
  bool combine(Suggestion& suggestion, Index index) const noexcept;
  static double cost(const Suggestion& suggestion);

 private:
  bool is_worth_offering(const Action& action) const;
  bool overlap(const Action& a, const Action& b) const;
  void offer(std::span<const Action> together);
  void offer_listed(std::span<const Action> listed);

  MenuKind kind_;
  Index species_;
  std::span<const Input> inputs_;
  std::span<const SpeciesFacts> facts_;
  Index most_combined_;
  Index options_ = 0;
  std::span<Action> actions_;
  std::span<Index> starts_;
  std::span<double> highest_;
};

inline std::span<const Action> actions_of(const Suggestion& suggestion) {
  return std::span(suggestion.actions).first(suggestion.action_count);
}

}  // namespace kinetrace
