#include "adapters/session/session.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "adapters/session/engines.hpp"
#include "adapters/session/going_back.hpp"
#include "adapters/session/group_results.hpp"
#include "lib/engine/fitted_network.hpp"
#include "lib/engine/reporting.hpp"

namespace kinetrace {

struct RunSnapshot {
  RunResults outline;
  std::shared_ptr<const Blueprint> blueprint;
  std::vector<std::shared_ptr<const Snapshot>> groups;
};

namespace {

const std::shared_ptr<const Blueprint>& within_memory(const Preparation& preparation, const Ledger& ledger) {
  check_memory(*preparation.blueprint, ledger);
  return preparation.blueprint;
}

template <class Refine>
std::optional<RunResults> refine_groups(const RunSnapshot& snapshot, Workers& workers,
                                        const Refine& refine_group) {
  RunResults results = snapshot.outline;
  results.tempo = Tempo::refine;
  for (std::size_t group = 0; group < results.groups.size(); ++group) {
    std::optional<Results> refined = refine_group(group, *snapshot.groups[group]);
    if (!refined) return std::nullopt;
    fill_in(results.groups[group], std::move(*refined), *snapshot.blueprint);
  }
  if (!compare_groups(results.groups, workers)) return std::nullopt;
  return results;
}

}  // namespace

struct Session::State {
  State(Ledger events, ChannelSurvey channels, const Workers* workers)
      : ledger(std::move(events)),
        survey(std::move(channels)),
        preparation(ledger, survey),
        deferred_for(workers),
        engines(within_memory(preparation, ledger), workers) {}

  const Blueprint& blueprint() const { return *preparation.blueprint; }
  bool changes_the_past(const std::vector<InputChange>& changes) const;
  void take(const Frame& frame);
  void take(const Perturbation& perturbation);
  Counters counters() const;
  RunResults outline(bool whole_history) const;

  Ledger ledger;
  ChannelSurvey survey;
  Preparation preparation;
  const Workers* deferred_for;
  Engines engines;
  double latest_moment = no_value;
  std::uint64_t late_frames = 0;
  /// Moments have been stepped out of canonical order, though each series kept its own.
  bool is_disordered = false;
  /// A moment came late or lies before the run began. Only going back at the end tells whether the clock had
  /// jumped.
  bool doubts_clock = false;
  /// The engines lag behind the ledger.
  bool is_stale = false;
};

bool Session::State::changes_the_past(const std::vector<InputChange>& changes) const {
  if (changes.empty()) return false;
  const auto is_late = [&](const InputChange& change) {
    return preparation.preparer.has_passed(change.sample, change.time);
  };
  const Plan& plan = blueprint().plan;
  const bool moves_baseline = plan.baseline != Reference::none && !ledger.settings().prepare.baseline_until &&
                              !std::isnan(ledger.first_addition()) &&
                              ledger.first_addition() != plan.baseline_until;
  return moves_baseline || std::ranges::any_of(changes, is_late) ||
         (blueprint().arrangement.follows_treatments && arrange_samples(ledger) != blueprint().arrangement);
}

void Session::State::take(const Frame& frame) {
  is_stale = frame.follows_lost_hour || changes_the_past(frame.inputs);
  if (is_stale) return;
  std::uint64_t number = ledger.frame_changes() - frame.inputs.size();
  for (const InputChange& change : frame.inputs) preparation.change_input(change, number++);
  const std::span<const Moment> moments = preparation.screen.moments(frame.readings);
  if (!moments.empty() && moments.front().time < latest_moment) ++late_frames;
  for (const Moment& moment : moments) {
    is_disordered = is_disordered || moment.time <= latest_moment;
    doubts_clock = doubts_clock || (moment.time < 0 && std::isfinite(moment.time));
    latest_moment = std::fmax(latest_moment, moment.time);
    survey.add(moment);
    // Channels are judged anew after 1, 2, 4, ... cycles, so going back for them at most doubles the work.
    is_stale = std::has_single_bit(survey.moments()) &&
               !settle_channels(ledger, survey).resembles(blueprint().guess);
    is_stale = is_stale || (!preparation.preparer.prepare(moment) && is_disordered);
    if (is_stale) return;
    engines.step(preparation.preparer);
  }
}

void Session::State::take(const Perturbation& perturbation) {
  const Plan& plan = blueprint().plan;
  const std::vector<InputChange> changes = ledger.changes_of(perturbation);
  is_stale = ledger.description().inputs.size() != plan.input_positions.size() || changes_the_past(changes);
  if (!is_stale) preparation.perturb(changes, ledger.perturbations().size() - 1);
}

Counters Session::State::counters() const {
  Counters counts = preparation.counters();
  counts["late_frames"] = late_frames;
  counts["corrected_readings"] = ledger.replacements().size();
  counts["edge_events_forgotten"] = engines.edge_events_forgotten();
  return counts;
}

RunResults Session::State::outline(bool whole_history) const {
  RunResults results;
  results.frames = ledger.frames();
  results.provisional = is_stale;
  results.final = ledger.ended() && !is_stale;
  results.groups = engines.outline(whole_history);
  results.flagged_samples = preparation.screen.flagged_samples();
  results.setup = preparation.setup(!whole_history);
  results.notes = preparation.notes();
  results.counters = counters();
  if (late_frames > 0 && ledger.instrument() == RunDescription::Instrument::plate_reader) {
    results.notes.push_back(fmt::format(
        "Cycles came after others of a later time, and were put in order of time ({}).", late_frames));
  }
  return results;
}

Session::Session(const RunDescription& description, const Workers* deferred_for) {
  Ledger ledger(description);
  ChannelSurvey survey = empty_survey(ledger);
  state_ = std::make_unique<State>(std::move(ledger), std::move(survey), deferred_for);
}

Session::~Session() = default;
Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;

void Session::check(const Event& event) const {
  const Ledger& ledger = state_->ledger;
  ledger.check(event);
  const auto* perturbation = std::get_if<Perturbation>(&event);
  if (std::holds_alternative<Amendment>(event) ||
      (perturbation != nullptr && ledger.find_input(perturbation->input) == no_index)) {
    Ledger trial = ledger;
    trial.note(event);
    check_memory(draw_blueprint(trial, ChannelSurvey()), trial);
  }
}

void Session::apply(const Event& event) {
  State& state = *state_;
  const auto* amendment = std::get_if<Amendment>(&event);
  const bool changes_nothing =
      std::holds_alternative<RunDescription>(event) ||
      (amendment != nullptr && !amendment->afresh && amendment->description == state.ledger.description());
  state.ledger.note(event);
  state.engines.begin_frame();
  if (state.is_stale || changes_nothing) return;
  if (const auto* frame = std::get_if<Frame>(&event)) {
    state.take(*frame);
  } else if (const auto* perturbation = std::get_if<Perturbation>(&event)) {
    state.take(*perturbation);
  } else if (state.ledger.ended()) {
    state.is_stale = will_rebuild() || settle_channels(state.ledger, state.survey) != state.blueprint().guess;
  } else {
    state.is_stale = true;
  }
}

bool Session::needs_rebuild() const { return state_->is_stale; }
bool Session::will_rebuild() const {
  return state_->is_stale || state_->is_disordered || state_->doubts_clock;
}

void Session::rebuild(const EventReplay& replay) {
  const Ledger ledger = read_ledger(replay);
  const CanonicalOrder order(ledger, replay);
  auto fresh = std::make_unique<State>(ledger, order.survey(), state_->deferred_for);
  order.walk(fresh->preparation, [&](const Moment& moment) {
    fresh->latest_moment = moment.time;
    fresh->preparation.preparer.prepare(moment);
    fresh->engines.step(fresh->preparation.preparer);
  });
  fresh->engines.begin_frame();
  fresh->late_frames = order.overtaken_frames();
  fresh->doubts_clock = order.doubts_clock() && !ledger.ended();
  state_ = std::move(fresh);
}

const RunDescription& Session::description() const { return state_->ledger.description(); }
std::uint64_t Session::frames() const { return state_->ledger.frames(); }
bool Session::ended() const { return state_->ledger.ended(); }
std::uint64_t Session::digest() const { return state_->engines.digest(); }

RunResults Session::live_results(const Extent& extent) const {
  RunResults results = state_->outline(extent.whole_history);
  for (std::size_t group = 0; group < results.groups.size(); ++group)
    fill_in(results.groups[group], kinetrace::live_results(state_->engines.engine(group), extent),
            state_->blueprint());
  return results;
}

Counters Session::counters() const {
  Counters counts = state_->counters();
  for (std::size_t group = 0; group < state_->blueprint().groups.size(); ++group) {
    const Engine& engine = state_->engines.engine(group);
    if (engine.refusal()) continue;
    for (const auto& [name, count] : step_results(engine).counters) counts[name] += count;
  }
  return counts;
}

std::shared_ptr<const RunSnapshot> Session::snapshot() const {
  RunSnapshot snapshot{state_->outline(true), state_->preparation.blueprint, {}};
  for (std::size_t group = 0; group < snapshot.outline.groups.size(); ++group)
    snapshot.groups.push_back(take_snapshot(state_->engines.engine(group)));
  return std::make_shared<const RunSnapshot>(std::move(snapshot));
}

std::optional<RunResults> Session::refine_now(Workers& workers, Extent extent) {
  extent.whole_history = true;
  Engines& engines = state_->engines;
  if (!engines.defers()) return refine(*snapshot(), workers, extent);

  const Blueprint& blueprint = state_->blueprint();
  std::vector<std::optional<FittedNetwork>> fits;
  const auto fit_groups = [&] {
    for (std::size_t group = 0; group < blueprint.groups.size(); ++group) {
      fits.push_back(fit_network(engines.deferred(group), blueprint.experiment(blueprint.groups[group]),
                                 blueprint.options, workers, extent));
    }
  };
  workers.run_beside([&] { engines.step_deferred(); }, fit_groups);
  engines.stop_deferring();
  if (workers.cancelled()) return std::nullopt;
  return refine_groups(*snapshot(), workers, [&](std::size_t group, const Snapshot& taken) {
    return complete_refinement(taken, std::move(*fits[group]), workers, extent);
  });
}

std::optional<RunResults> refine(const RunSnapshot& snapshot, Workers& workers, const Extent& extent) {
  return refine_groups(snapshot, workers,
                       [&](std::size_t, const Snapshot& taken) { return refine(taken, workers, extent); });
}

}  // namespace kinetrace
