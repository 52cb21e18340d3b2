#include <functional>

#include "lib/core/validity.hpp"
#include "lib/predict/prediction.hpp"
#include "lib/prepare/frame_preparer.hpp"
#include "tests/engine/table.hpp"
#include "tests/support/allocations.hpp"
#include "tests/support/catch.hpp"

namespace kinetrace::testing {
namespace {

static_assert(!std::is_copy_constructible_v<Engine> && !std::is_copy_assignable_v<Engine>);

/// An experiment that uses every member, for a test to spoil.
struct FullExperiment {
  std::vector<Index> several = {2, 0};
  std::vector<Input> inputs = {{}, {Input::Kind::inhibitor, 1}, {Input::Kind::inhibitor, no_index, several}};
  std::vector<PriorEdge> prior = {{0, 1, 0}, {5, 2, 1, -1}};
  std::vector<ForbiddenEdge> forbidden = {{5, 0}};
  std::vector<MeasurementWeight> matrix = {{0, 0}, {1, 2}};
  std::vector<double> starts = {1, 1, no_value, 1, 1, 1};
  std::vector<Action> menu = {{0, Action::Kind::input, 2}, {0, Action::Kind::kick, 2}, {1}};
  std::vector<SpeciesFacts> facts = {{}, {}, {}};
  std::vector<Index> batches = {0, 1};
  Experiment experiment = {3,    2, inputs, prior,     2,      matrix, starts, MenuKind::listed,
                           menu, 2, facts,  forbidden, batches};
  Options options = {.history_capacity = 16};
};

void check_refuses_everything(Engine& engine, const std::string& reason) {
  CHECK_THAT(engine.refusal().text(), mentions(reason));
  const std::vector<Observation> frame(2);
  const StepSummary summary = engine.step(frame);
  CHECK((summary.accepted == 0 && summary.refused == 2));
  CHECK(summary.refusal.text() == engine.refusal().text());
  CHECK((engine.edges_into(0).empty() && engine.edge_events().empty() && engine.couplings().empty() &&
         engine.suggestions().empty() && engine.digest() == 0));
  CHECK(std::isnan(engine.estimate(0, 0).mean));
  Workers workers;
  for (const Results& results :
       {live_results(engine), refine(*take_snapshot(engine), workers).value_or(Results{})}) {
    CHECK(results.edges.empty());
    CHECK(results.caveats == std::vector{engine.refusal().text()});
  }
}

TEST_CASE("each fault of an experiment or its options is refused with its place") {
  const std::vector<std::pair<std::string, std::function<void(FullExperiment&)>>> faults = {
      {"species is 0", [](auto& e) { e.experiment.species = 0; }},
      {"species is above", [](auto& e) { e.experiment.species = no_index; }},
      {"series is 0", [](auto& e) { e.experiment.series = 0; }},
      {"series times species", [](auto& e) { e.experiment.series = e.experiment.species = 100000; }},
      {"inputs[1].blocks is not a species", [](auto& e) { e.inputs[1].blocks = 100000; }},
      {"inputs[1].blocks is not a species", [](auto& e) { e.inputs[1].blocks = 3; }},
      {"inputs[0].kind is stimulus", [](auto& e) { e.inputs[0].blocks = 0; }},
      {"inputs[2].blocks_several lists what", [](auto& e) { e.several[1] = 3; }},
      {"inputs[2].blocks_several lists a species twice", [](auto& e) { e.several[1] = 2; }},
      {"prior[1].source", [](auto& e) { e.prior[1].source = 6; }},
      {"prior[0].target", [](auto& e) { e.prior[0].target = 3; }},
      {"prior[0].confidence", [](auto& e) { e.prior[0].confidence = no_value; }},
      {"prior[0].sign", [](auto& e) { e.prior[0].sign = 2; }},
      {"forbidden[0].source", [](auto& e) { e.forbidden[0].source = 6; }},
      {"forbidden[0].target", [](auto& e) { e.forbidden[0].target = 3; }},
      {"measurement_matrix is empty", [](auto& e) { e.experiment.measurement_matrix = {}; }},
      {"measurement_matrix[0].channel", [](auto& e) { e.experiment.channels = 0; }},
      {"measurement_matrix[1].species", [](auto& e) { e.matrix[1].species = 3; }},
      {"measurement_matrix[1].weight", [](auto& e) { e.matrix[1].weight = HUGE_VAL; }},
      {"initial_states", [](auto& e) { e.experiment.initial_states = std::span(e.starts).first(3); }},
      {"facts", [](auto& e) { e.experiment.facts = std::span(e.facts).first(2); }},
      {"batches must", [](auto& e) { e.experiment.batches = std::span(e.batches).first(1); }},
      {"batches[1]", [](auto& e) { e.batches[1] = 20270104; }},
      {"menu[0].option", [](auto& e) { e.menu[0].option = 1; }},
      {"menu[2].option", [](auto& e) { e.menu[2].option = 2; }},
      {"menu[0].subject is not an input", [](auto& e) { e.menu[0].subject = 3; }},
      {"menu[1].subject is not a species", [](auto& e) { e.menu[1].subject = 3; }},
      {"menu[2].amount", [](auto& e) { e.menu[2].amount = no_value; }},
      {"menu[2].cost", [](auto& e) { e.menu[2].cost = -1; }},
      {"menu[2].time", [](auto& e) { e.menu[2].time = no_value; }},
      {"log2_per_unit", [](auto& e) { e.options.log2_per_unit = HUGE_VAL; }},
      {"half_life", [](auto& e) { e.options.half_life = -1; }},
      {"least_response", [](auto& e) { e.options.least_response = 0; }},
      {"history_capacity", [](auto& e) { e.options.history_capacity = no_index; }},
      {"window_frames", [](auto& e) { e.options.window_frames = no_index; }}};
  const FullExperiment sound;
  CHECK(OnHeap<Engine>(sound.experiment, sound.options)->refusal().text().empty());
  for (const auto& [reason, spoil] : faults) {
    FullExperiment spoilt;
    spoil(spoilt);
    OnHeap<Engine> engine(spoilt.experiment, spoilt.options);
    check_refuses_everything(*engine, reason);
  }
}

TEST_CASE("an engine is safe after too small an arena, and after a move") {
  const FullExperiment full;
  std::vector<std::byte> memory(OnHeap<Engine>::bytes_needed(full.experiment, full.options));
  for (std::size_t bytes = 0; bytes + 200 < memory.size(); bytes += 1 + memory.size() / 40) {
    Arena arena({memory.data(), bytes});
    Engine engine(arena, full.experiment, full.options);
    check_refuses_everything(engine, "arena is too small");
    CHECK(arena.bytes_needed() == memory.size());
  }
  Arena arena(memory);
  std::optional<Engine> first(std::in_place, arena, full.experiment, full.options);
  const Engine second(std::move(*first));
  CHECK(!second.refusal());
  check_refuses_everything(*first, "moved");
}

TEST_CASE("a step names the first observation that it refuses, and a bad index gives nothing") {
  const std::vector<Input> inputs(1);
  OnHeap<Engine> engine(Experiment{.species = 2, .series = 2, .inputs = inputs},
                        Options{.history_capacity = 16});
  const std::vector<double> two = {1, 2};
  const std::vector<double> one = {1};
  const std::vector<double> unknown = {no_value};
  const std::vector<Flag> flags(1);
  const std::vector<std::uint8_t> replicates(3);
  const std::vector<std::pair<std::string, Observation>> faults = {
      {"frame[1].time is not after", {0, 0, two, one}},
      {"frame[1].time is not a number", {1, no_value, two, one}},
      {"frame[1].series", {2, 0, two, one}},
      {"frame[1].values", {1, 0, one, one}},
      {"frame[1].inputs must", {1, 0, two}},
      {"frame[1].inputs has", {1, 0, two, unknown}},
      {"frame[1].flags", {1, 0, two, one, flags}},
      {"frame[1].replicates", {1, 0, two, one, {}, replicates}},
      {"frame[1].inputs_since_last must", {1, 0, two, one, {}, {}, two}},
      {"frame[1].inputs_since_last has", {1, 0, two, one, {}, {}, unknown}}};
  double time = 0;
  for (const auto& [reason, bad] : faults) {
    const std::array<Observation, 3> frame = {Observation{0, time++, two, one}, bad, {}};
    const std::size_t before = allocation_count();
    const StepSummary summary = engine->step(frame);
    const std::size_t allocations = allocation_count() - before;
    CHECK((allocations == 0 && summary.accepted == 1 && summary.refused == 2));
    CHECK_THAT(summary.refusal.text(), mentions(reason));
  }
  CHECK(engine->estimate(0, 1).reading == 2);
  CHECK(std::isnan(engine->estimate(1, 1).mean));
  for (const Index bad : {Index{2}, no_index}) {
    CHECK(engine->edges_into(bad).empty());
    CHECK((std::isnan(engine->estimate(bad, 0).mean) && std::isnan(engine->estimate(0, bad).mean)));
  }
  Workers workers;
  const Results refused = refine(*take_snapshot(*engine), workers, {.effort = no_value}).value_or(Results{});
  CHECK_THAT(refused.caveats.at(0), mentions("Extent::effort"));
}

TEST_CASE("a question that the model cannot take is refused with its place") {
  const Results results = CourseTable::of({.species = 3}, {.series = 3, .points = 6}).results(Tempo::refine);
  REQUIRE(results.predictor);
  const auto answer = [&](const Treatment& treatment, const std::vector<double>& times) {
    return predict(*results.predictor, std::vector<Treatment>{{}, treatment}, times).at(1);
  };
  CHECK(std::isfinite(answer({{0, 1, 0.5}}, {1, 2}).mean.at(5)));
  CHECK(std::isnan(answer({{0, 100000, 1}}, {1, 2}).mean.at(5)));
  CHECK_THAT(answer({{0, 100000, 1}}, {1}).refusal.text(), mentions("treatments[1] has an agent"));
  CHECK_THAT(answer({{0, 1, no_value}}, {1}).refusal.text(), mentions("not a number"));
  CHECK_THAT(answer({{2, 1, 1}, {1, 1, 0}}, {1}).refusal.text(), mentions("order"));
  CHECK_THAT(answer({}, {2, 1}).refusal.text(), mentions("times"));
}

TEST_CASE("an embedder's frames lose their blanks and are averaged, and a faulty one changes nothing") {
  const std::vector<Index> wells = {0, blank_well, 0, 1};
  FramePreparer preparer(plan_of_plate(wells, 1, 1));
  std::vector<double> seen;
  const auto take = [&](Index, std::span<const Observation> observations) {
    for (const Observation& one : observations) seen.insert(seen.end(), {one.values[0], one.inputs[0]});
  };
  const Frame frame = {{{0, 0, 5, 11}, {1, 0, 5, 1}, {2, 0, 5, 13}, {3, 0, 5, 4}}, {{3, 0, 0, 7}}};
  Frame bad = frame;
  bad.readings[2].sample = 4;
  CHECK_THAT(preparer.prepare(bad, take).text(), mentions("readings[2].sample"));
  bad.readings[2] = {2, 1};
  CHECK_THAT(preparer.prepare(bad, take).text(), mentions("readings[2].channel"));
  CHECK_THAT(preparer.prepare({.inputs = {{0, 0, 0, 9}, {0, 1}}}, take).text(), mentions("inputs[1].input"));
  CHECK(!preparer.prepare(frame, take));
  CHECK(seen == std::vector<double>{11, 0, 3, 7});
  CHECK(preparer.counters().at("readings") == 4);

  const std::vector<std::pair<std::string, std::function<void(Plan&)>>> faults = {
      {"samples[3].series", [](Plan& plan) { plan.samples[3].series = 2; }},
      {"samples[0].blank_pool", [](Plan& plan) { plan.blank_pools.clear(); }},
      {"samples[0].first_species", [](Plan& plan) { plan.signals.emplace_back(); }},
      {"series[1].group", [](Plan& plan) { plan.series[1].group = 1; }},
      {"series[1].vehicle_pool", [](Plan& plan) { plan.series[1].vehicle_pool = 0; }},
      {"signals[0].divisor", [](Plan& plan) { plan.signals[0].divisor = 1; }},
      {"duplicates[0].of", [](Plan& plan) { plan.duplicates.push_back({0, 1}); }},
      {"blank_pools[0]", [](Plan& plan) { plan.blank_pools[0].push_back(4); }},
      {"input_positions[0]", [](Plan& plan) { plan.inputs = 0; }},
      {"backgrounds", [](Plan& plan) { plan.backgrounds = {1, 2}; }},
      {"ignored_channels", [](Plan& plan) { plan.channels = 2; }}};
  for (const auto& [reason, spoil] : faults) {
    Plan plan = plan_of_plate(wells, 1, 1);
    spoil(plan);
    CHECK_THAT(FramePreparer(plan).prepare(frame, take).text(), mentions(reason));
  }
}

}  // namespace
}  // namespace kinetrace::testing
