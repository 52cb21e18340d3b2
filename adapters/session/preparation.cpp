#include "adapters/session/preparation.hpp"

#include <algorithm>

namespace kinetrace {
namespace {

// Of changes at one time, a frame's overrules the plan's, and a perturbation overrules both.
constexpr std::uint64_t first_frame_order = std::uint64_t{1} << 62U;
constexpr std::uint64_t first_perturbation_order = std::uint64_t{1} << 63U;

}  // namespace

Preparation::Preparation(const Ledger& ledger, const ChannelSurvey& survey)
    : blueprint(std::make_shared<const Blueprint>(draw_blueprint(ledger, survey))),
      screen(blueprint->plan),
      preparer(blueprint->plan),
      setup_(ledger, *blueprint) {
  for (const Exclusion& exclusion : ledger.exclusions()) screen.exclude(exclusion);
  std::uint64_t number = 0;
  for (const InputChange& change : ledger.description().planned_inputs) add_change(change, number++);
  number = 0;
  for (const Perturbation& perturbation : ledger.perturbations())
    perturb(ledger.changes_of(perturbation), number++);
}

void Preparation::change_input(const InputChange& change, std::uint64_t number) {
  add_change(change, first_frame_order + number);
}

void Preparation::perturb(const std::vector<InputChange>& changes, std::uint64_t number) {
  for (const InputChange& change : changes) add_change(change, first_perturbation_order + number);
}

void Preparation::add_change(InputChange change, std::uint64_t order) {
  // A change may be dated minus infinity: from before the run.
  if (!is_plausible(change.value) || !(change.time < largest_number)) {
    ++impossible_inputs_;
    return;
  }
  const Index position = blueprint->plan.input_positions[change.input];
  if (blueprint->inputs[position].has_known_targets() && (change.value < 0 || change.value > 1)) {
    change.value = std::clamp(change.value, 0.0, 1.0);
    ++clamped_inhibitors_;
  }
  setup_.note(change, order);
  change.input = position;
  preparer.change_input(change, order);
}

RunSetup Preparation::setup(bool is_brief) const {
  RunSetup setup = setup_.setup();
  if (blueprint->plan.instrument == RunDescription::Instrument::table) {
    // A table's first row says what a series has, not that it was added just then.
    for (InputChange& change : setup.additions) {
      if (change.time > 0 && change.time == preparer.first_time(change.sample)) change.time = 0;
    }
  }
  if (is_brief) return setup;
  setup.prior = blueprint->prior;
  setup.readings = screen.well_readings();
  return setup;
}

Counters Preparation::counters() const {
  Counters counters = {{"impossible_inputs", impossible_inputs_},
                       {"set_back_readings", set_back_readings_},
                       {"clamped_inhibitors", clamped_inhibitors_}};
  screen.count_into(counters);
  preparer.count_into(counters);
  return counters;
}

std::vector<std::string> Preparation::notes() const {
  constexpr std::pair<std::string_view, std::string_view> remarks[] = {
      {"clamped_inhibitors",
       "Inhibitor levels outside 0 to 1, the share of a species that is blocked, were moved into that range"},
      {"clock_jumps", "Points were left out because the clock jumped"},
      {"set_back_readings",
       "The clock was set back or forward. Later readings were moved by as much, so that they keep the "
       "steady "
       "interval"},
      {"points_out_of_order", "Points were left out because their series had been read at a later time"},
      {"impossible_times", "Readings were left out because they have no time"},
      {"impossible_values", "Readings were left out because they are infinite or beyond 1e24"},
      {"impossible_inputs", "Input changes were left out because their level or time is not a number"},
      {"saturated_readings", "Saturated readings count only as lower bounds"}};
  std::vector<std::string> all = blueprint->notes;
  const Counters counts = counters();
  for (const auto& [counter, remark] : remarks) {
    if (const std::uint64_t count = counts.at(std::string(counter)); count > 0)
      all.push_back(fmt::format("{} ({}).", remark, count));
  }
  return all;
}

ChannelSurvey empty_survey(const Ledger& ledger) {
  const RunDescription& description = ledger.description();
  const auto& merge = ledger.settings().prepare.merge;
  if (ledger.instrument() != RunDescription::Instrument::plate_reader && !(merge && !merge->empty()))
    return {};
  return {description.samples.size(), static_cast<Index>(description.channels.size())};
}

}  // namespace kinetrace
