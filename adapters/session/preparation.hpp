#pragma once
#include <cstdint>
#include <memory>

#include "adapters/session/blueprint.hpp"
#include "adapters/session/setup_notes.hpp"
#include "lib/prepare/preparer.hpp"

namespace kinetrace {

/// The stages of lib/prepare for one blueprint, with the ledger's exclusions, planned inputs and
/// perturbations in place.
class Preparation {
 public:
  /// Throws InputError, as draw_blueprint does.
  Preparation(const Ledger& ledger, const ChannelSurvey& survey);

  /// `number` counts the input changes of all frames, in order of arrival.
  void change_input(const InputChange& change, std::uint64_t number);
  /// `number` counts the perturbations.
  void perturb(const std::vector<InputChange>& changes, std::uint64_t number);
  /// Counts readings that were moved because the clock was set back.
  void count_set_back(std::size_t readings) { set_back_readings_ += readings; }

  Counters counters() const;
  /// The blueprint's, and what the counters call for.
  std::vector<std::string> notes() const;
  RunSetup setup(bool is_brief) const;

  const std::shared_ptr<const Blueprint> blueprint;
  Screen screen;
  Preparer preparer;

 private:
  void add_change(InputChange change, std::uint64_t order);

  SetupNotes setup_;
  std::uint64_t impossible_inputs_ = 0;
  std::uint64_t set_back_readings_ = 0;
  std::uint64_t clamped_inhibitors_ = 0;
};

/// A survey that has seen nothing. It looks only at plates, and at channels that the settings merge.
ChannelSurvey empty_survey(const Ledger& ledger);

}  // namespace kinetrace
