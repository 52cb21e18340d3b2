#include "firmware_sim/signalling_cell.hpp"

#include <algorithm>
#include <set>

#include "firmware_sim/instrument.hpp"
#include "lib/core/moments.hpp"
#include "tests/support/catch.hpp"

namespace kinetrace::testing {
namespace {

sim::SignallingCell quiet_cascades(std::uint64_t seed, Index unmeasured = 3) {
  return sim::SignallingCell({.seed = seed, .species = 12, .process_noise = 0, .unmeasured = unmeasured});
}

TEST_CASE("a signalling cell rests until a ligand comes, which reaches every species") {
  const sim::SignallingCell cell = quiet_cascades(GENERATE(range(1U, 11U)));
  std::vector<double> highest(12);
  for (const Index ligand : {no_index, 0U, 1U}) {
    sim::Culture culture = cell.culture(0);
    if (ligand != no_index) culture.doses[ligand] = 1;
    for (int minute = 1; minute <= 60; ++minute) {
      cell.advance(culture, minute);
      for (Index species = 0; species < 12; ++species)
        highest[species] = std::max(highest[species], culture.levels[species] / cell.resting_level(species));
    }
    if (ligand == no_index) CHECK(std::ranges::max(highest) == Approx(1));
  }
  CHECK(std::ranges::min(highest) > 1.2);
  CHECK(std::ranges::max(highest) < 10);
}

TEST_CASE("a receptor fades under a steady ligand, also without feedback, and saturates with the dose") {
  const sim::SignallingCell cell = quiet_cascades(GENERATE(1U, 2U, 3U));
  const auto rise = [&](double dose, double time) {
    sim::Culture culture = cell.culture(0);
    culture.doses[0] = dose;
    std::ranges::fill(culture.blocked, 1);
    cell.advance(culture, time);
    return culture.levels[0] - cell.resting_level(0);
  };
  CHECK(rise(1, 90) > 0);
  CHECK(rise(1, 90) < 0.6 * rise(1, 8));
  CHECK(rise(1000, 8) == Approx(rise(100, 8)).epsilon(0.01));
}

TEST_CASE("the true edges are the pairs that act on each other with every other species blocked") {
  const sim::SignallingCell cell = quiet_cascades(GENERATE(range(1U, 6U)), GENERATE(0U, 5U));
  std::set<std::pair<Index, Index>> listed;
  for (const Edge& edge : cell.edges())
    if (edge.source < 12) listed.emplace(edge.source, edge.target);
  std::set<std::pair<Index, Index>> acting;
  for (Index source = 0; source < 12; ++source) {
    sim::Culture calm = cell.culture(0);
    std::ranges::fill(calm.blocked, 1);
    calm.blocked[source] = 0;
    sim::Culture kicked = calm;
    cell.kick(kicked, source, 4);
    cell.advance(calm, 5);
    cell.advance(kicked, 5);
    for (Index target = 0; target < 12; ++target)
      if (target != source && kicked.levels[target] != calm.levels[target]) acting.emplace(source, target);
  }
  CHECK(listed == acting);
}

TEST_CASE("a true weight is the slope at rest, and some feedback inhibits") {
  const sim::SignallingCell cell = quiet_cascades(GENERATE(1U, 2U), 0);
  bool feeds_back = false;
  for (const Edge& edge : cell.edges()) {
    if (edge.source >= 12) continue;
    feeds_back = feeds_back || (edge.source > edge.target && edge.weight < 0);
    sim::Culture culture = cell.culture(0);
    cell.kick(culture, edge.source, 1e-3);
    cell.advance(culture, 0.01);
    const double rate = (culture.levels[edge.target] - cell.resting_level(edge.target)) / 0.01;
    CHECK(rate / (1e-3 * cell.resting_level(edge.source)) == Approx(edge.weight).epsilon(0.05));
  }
  CHECK(feeds_back);
}

TEST_CASE("a signalling assay crosses ligands with inhibitors of kinases, from one rest") {
  const sim::SignallingCell cell = quiet_cascades(4);
  sim::Assay assay(cell, sim::signalling_assay(2, 3));
  std::set<std::vector<double>> conditions;
  for (const Observation& seen : assay.read()) {
    conditions.emplace(seen.inputs.begin(), seen.inputs.end());
    CHECK(std::ranges::count(seen.inputs.first(2), 1) <= 1);
    CHECK(std::ranges::count(seen.inputs.subspan(2), 1) <= 1);
    CHECK(std::ranges::equal(assay.true_levels(seen.series), cell.culture(0).levels));
  }
  CHECK(conditions.size() == 12);
  for (const Input& inhibitor : assay.experiment().inputs.subspan(2)) {
    CHECK(inhibitor.blocks >= 2);
    CHECK(std::ranges::count(cell.edges(), inhibitor.blocks, &Edge::source) > 0);
  }
}

TEST_CASE("loading scales one sample, and a gain a whole series") {
  const bool gains = GENERATE(false, true);
  sim::Assay assay(quiet_cascades(1), {.series = 200,
                                       .points = 2,
                                       .reading_noise = 0,
                                       .loading_sd = gains ? 0 : 0.1,
                                       .gain_sd = gains ? 0.1 : 0});
  std::array<std::vector<double>, 2> logs;
  for (std::vector<double>& of_cycle : logs) {
    for (const Observation& seen : assay.read()) {
      const double factor = seen.values[0] / assay.true_levels(seen.series)[0];
      CHECK(seen.values[7] == Approx(factor * assay.true_levels(seen.series)[7]));
      of_cycle.push_back(std::log(factor));
    }
  }
  Moments spread;
  Moments change;
  for (std::size_t series = 0; series < 200; ++series) {
    spread.add(logs[0][series]);
    change.add(logs[1][series] - logs[0][series]);
  }
  CHECK(spread.variance() == Approx(0.01).epsilon(0.3));
  CHECK(change.variance() == Approx(gains ? 0 : 0.02).epsilon(0.3).margin(1e-12));
}

TEST_CASE("uneven times hold for a later series too, and each injection is the sample of its time") {
  sim::AssayOptions options = sim::signalling_assay(2, 0, sim::Times::uneven);
  options.points = 4;
  sim::Instrument instrument(sim::Assay(quiet_cascades(1), options),
                             sim::Instrument::Kind::mass_spectrometer);
  std::set<double> times;
  for (int round = 0; round < 2; ++round) {
    while (const std::optional<Event> event = instrument.next()) {
      const auto* frame = std::get_if<Frame>(&*event);
      if (frame == nullptr) continue;
      CHECK(instrument.description().samples[frame->readings[0].sample].time == frame->readings[0].time);
      times.insert(frame->readings[0].time);
    }
    instrument.start_series({});
  }
  CHECK(times == std::set<double>{0, 2, 6, 12, 20, 22, 26, 32});
}

}  // namespace
}  // namespace kinetrace::testing
