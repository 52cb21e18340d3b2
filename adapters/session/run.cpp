#include "adapters/session/run.hpp"

#include <algorithm>
#include <limits>

#include "adapters/session/going_back.hpp"

namespace kinetrace {
namespace {

/// Leaves a replay.
struct StopReplay : std::exception {};

/// The same events with an end, if they have none; stopping when the workers are cancelled.
EventReplay ended_and_cancellable(const EventReplay& replay, const Workers& workers) {
  return [&](const std::function<void(const Event&)>& take) {
    bool ended = false;
    replay([&](const Event& event) {
      if (workers.cancelled()) throw StopReplay();
      ended = std::holds_alternative<EndOfRun>(event);
      take(event);
    });
    if (!ended) take(EndOfRun{});
  };
}

[[noreturn]] void refuse_empty_run(const Counters& counters) {
  std::string why;
  for (const auto& [name, count] : counters) {
    if (count > 0) why += fmt::format("{} {}: {}", why.empty() ? "" : ",", name, count);
  }
  throw InputError("The run has no reading that can be used.{}", why);
}

}  // namespace

Run as_run(Dataset dataset, std::string_view settings) {
  dataset.description.settings = merge_settings(dataset.description.settings, settings);
  const auto events = std::make_shared<std::vector<Event>>();
  events->reserve(dataset.frames.size() + 2);
  events->emplace_back(std::move(dataset.description));
  for (Frame& frame : dataset.frames) events->emplace_back(std::move(frame));
  events->emplace_back(EndOfRun{});
  const auto replay = [events](const std::function<void(const Event&)>& take) {
    for (const Event& event : *events) take(event);
  };
  return {replay, std::move(dataset.provenance)};
}

Run with_settings(Run run, std::string settings) {
  if (settings.empty()) return run;
  run.replay = [replay = std::move(run.replay),
                over = std::move(settings)](const std::function<void(const Event&)>& take) {
    const auto merged = [&](RunDescription description) {
      description.settings = merge_settings(description.settings, over);
      return description;
    };
    replay([&](const Event& event) {
      if (const auto* description = std::get_if<RunDescription>(&event)) return take(merged(*description));
      if (const auto* amendment = std::get_if<Amendment>(&event))
        return take(Amendment{merged(amendment->description), amendment->afresh});
      take(event);
    });
  };
  return run;
}

std::optional<Session> run_steps(const EventReplay& replay, const Workers& workers, Stepping stepping) {
  const EventReplay whole = ended_and_cancellable(replay, workers);
  std::optional<Session> session;
  try {
    // Most runs are in order, and one pass does. Any other is left as soon as that shows.
    whole([&](const Event& event) {
      if (!session) {
        session.emplace(first_description(event), stepping == Stepping::deferred ? &workers : nullptr);
        return;
      }
      session->check(event);
      session->apply(event);
      if (session->will_rebuild()) throw StopReplay();
    });
    return session;
  } catch (const StopReplay&) {
    if (!session) return std::nullopt;
  }
  try {
    session->rebuild(whole);
    return session;
  } catch (const StopReplay&) {
    return std::nullopt;
  }
}

Extent InferOptions::extent() const {
  Extent extent{.effort = effort};
  if (all_edges) extent.most_edges = std::numeric_limits<std::size_t>::max();
  return extent;
}

std::optional<Inference> infer(const EventReplay& replay, Workers& workers, const InferOptions& options) {
  std::optional<Session> session =
      run_steps(replay, workers, options.refine ? Stepping::deferred : Stepping::at_once);
  if (!session) return std::nullopt;
  std::optional<RunResults> results = options.refine ? session->refine_now(workers, options.extent())
                                                     : session->live_results(options.extent());
  if (!results) return std::nullopt;
  if (std::ranges::all_of(results->groups,
                          [](const GroupResults& group) { return group.results.observations == 0; }))
    refuse_empty_run(results->counters);
  if (options.refine && options.effort != 1)
    results->notes.push_back(fmt::format("Refined with effort {}.", options.effort));
  return Inference{session->description(), std::move(*results)};
}

PreparedRun prepare_run(const EventReplay& replay) {
  const Ledger ledger = read_ledger(replay);
  const CanonicalOrder order(ledger, replay);
  Preparation preparation(ledger, order.survey());
  const Blueprint& blueprint = *preparation.blueprint;
  std::vector<PreparedGroup> groups(blueprint.groups.size());
  order.walk(preparation, [&](const Moment& moment) {
    preparation.preparer.prepare(moment);
    for (Index group = 0; group < groups.size(); ++group) {
      for (const Observation& observation : preparation.preparer.observations(group))
        groups[group].observations.push_back(groups[group].store.keep(observation));
    }
  });
  for (std::size_t index = 0; index < groups.size(); ++index) {
    PreparedGroup& group = groups[index];
    group.group = blueprint.groups[index].name;
    group.names = {blueprint.value_names, blueprint.input_names, blueprint.groups[index].series};
    group.inputs = blueprint.inputs;
    group.target_lists = blueprint.target_lists;
    if (!blueprint.measurement_matrix.empty() || !blueprint.substrates.empty()) {
      for (Input& input : group.inputs) input = {.kind = input.kind, .beforehand = input.beforehand};
    }
  }
  std::erase_if(groups, [](const PreparedGroup& group) { return group.observations.empty(); });
  if (groups.empty()) refuse_empty_run(preparation.counters());
  return {ledger.description(), std::move(groups),      preparation.screen.flagged_samples(),
          preparation.notes(),  preparation.counters(), preparation.setup(false)};
}

}  // namespace kinetrace
