#include <cmath>
#include <map>

#include "lib/core/random.hpp"
#include "lib/model/model.hpp"
#include "tests/support/catch.hpp"

namespace kinetrace::testing {
namespace {

constexpr std::size_t cycle_rows = 161;
constexpr double cycle_step = 0.25;

/// `species` flat signals, then a ligand that is added after the first row at a dose for each condition.
Signals ligand_signals(Index species, std::size_t conditions) {
  Signals signals{conditions, (conditions + 7) / 8 * 8, std::vector<float>(cycle_rows, cycle_step)};
  signals.steps[0] = signals.steps[1] = 0;
  signals.levels.assign(species + 1, signals.blank());
  signals.unblocked.resize(species + 1);
  for (std::size_t at = signals.width; at < signals.levels.back().size(); ++at)
    signals.levels.back()[at] =
        static_cast<float>(at % signals.width + 1) / static_cast<float>(signals.width);
  return signals;
}

double cycle_rate(const kernels::CycleRates& rates, double on, double off, double share) {
  const auto enzyme = [&](double substrate) {
    return substrate * (1 + rates.saturation / 2) / (1 + rates.saturation * substrate);
  };
  return rates.rate * ((rates.basal + on) * enzyme(1 - share) - (1 + off) * enzyme(share));
}

template <class Family>
Families only(const Family& family) {
  Families families;
  std::get<std::optional<Family>>(families) = family;
  return families;
}

/// Takes one small Euler step of the states in a family's equation, each time that it is written.
struct EulerWriter {
  double step = 0;
  std::map<std::string_view, double> states;

  static double scale(std::string_view /*name*/, double value) { return value; }
  static double share(std::string_view /*name*/, double value) { return value; }
  static double at_least_zero(double value) { return std::max(value, 0.0); }
  double follower(std::string_view name, double rate, double signal) {
    return states[name] += step * rate * (signal - states[name]);
  }
  double cycle(std::string_view name, const kernels::CycleRates& rates, double on) {
    return states[name] += step * cycle_rate(rates, on, 0, states[name]);
  }
};

TEST_CASE("every family shapes a signal as its equation says") {
  Random random(GENERATE(1, 2, 3));
  const LinkFacts link = GENERATE(LinkFacts{.from_species = true, .relayed = true, .time_scale = 20},
                                  LinkFacts{.from_stimulus = true, .lowest = 0.1, .time_scale = 20});
  const Signals signals = ligand_signals(0, 8);
  constexpr std::size_t condition = 4;
  const double dose = signals.levels[0][signals.width + condition];
  Families families;
  for_each_suited(families, link, [&]<class Family>(std::optional<Family>&) {
    std::vector<double> normals(Family::normals);
    for (double& normal : normals) normal = random.normal();
    const Family family = Family::from(link, normals.data());
    Waveform shaped = signals.levels[0];
    Waveform scratch = shaped;
    family.shape(signals, shaped, scratch);

    EulerWriter writer;
    for (std::size_t row = 1; row < cycle_rows; ++row) {
      writer.step = signals.steps[row] / 250.0;
      for (int part = 1; part < 250; ++part) family.equation(writer, dose);
      REQUIRE(shaped[row * signals.width + condition] == Approx(family.equation(writer, dose)).margin(0.004));
    }
  });
}

TEST_CASE("a model with a fading ligand, a relay, an inhibitor and feedback runs as small Euler steps do") {
  const std::size_t conditions = GENERATE(3, 16, 40);
  const float saturation = GENERATE(0.0F, 3.0F);
  Signals signals = ligand_signals(2, conditions);
  signals.unblocked[0].assign(signals.blank().size(), 0.5F);
  const kernels::CycleRates first{0.3F, 0.02F, saturation};
  const kernels::CycleRates relay{0.5F, 0, saturation};
  const kernels::CycleRates second{0.15F, 0.05F, saturation};
  const Model model{
      {{.rates = first,
        .influences = {{.source = 2, .weight = 3, .families = only(Desensitisation{0.05F, 0.8F})},
                       {.source = 1, .activates = false, .weight = 2}}},
       {.rates = second, .influences = {{.source = 0, .weight = 2, .families = only(Relay{4, relay})}}}}};
  REQUIRE(simulate(model, signals));

  const std::size_t condition = conditions - 1;
  const double dose = signals.levels[2][signals.width + condition];
  std::array<double, 3> shares{};
  const auto advance = [&](double ligand, double step) {
    const auto [a, hidden, b] = shares;
    shares = {a + step * cycle_rate(first, 3 * ligand, 2 * b, a),
              hidden + step * cycle_rate(relay, 4 * 0.5 * a, 0, hidden),
              b + step * cycle_rate(second, 2 * hidden, 0, b)};
  };
  for (int step = 0; step < 20000; ++step) advance(0, 0.02);
  for (std::size_t row = 1; row < cycle_rows; ++row) {
    CHECK(signals.levels[0][row * signals.width + condition] == Approx(shares[0]).margin(0.004));
    CHECK(signals.levels[1][row * signals.width + condition] == Approx(shares[2]).margin(0.004));
    for (int part = 0; part < 250; ++part) {
      const double time = (static_cast<double>(row - 1) + part / 250.0) * cycle_step;
      advance(dose * (1 - 0.8 * (1 - std::exp(-0.05 * time))), cycle_step / 250);
    }
  }
}

TEST_CASE("a cycle stays between 0 and 1 however extreme its rates and steps") {
  Random random(4);
  const auto extreme = [&] { return static_cast<float>(std::exp(random.uniform(-9, 9))); };
  Signals signals = ligand_signals(0, 8);
  for (int trial = 0; trial < 200; ++trial) {
    const Cycle cycle{.rates = {extreme(), extreme(), std::sqrt(extreme())},
                      .influences = {{.activates = random.chance(0.5), .weight = extreme()}}};
    CycleRunner runner(signals);
    const Waveform& shares = runner.run(cycle);
    CHECK(std::ranges::all_of(shares, [](float share) { return share >= -1e-2F && share <= 1.01F; }));
  }
}

}  // namespace
}  // namespace kinetrace::testing
