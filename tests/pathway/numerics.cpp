#include <cmath>
#include <numbers>

#include "lib/pathway/graded_likelihood.hpp"
#include "lib/pathway/hamiltonian.hpp"
#include "lib/pathway/monte_carlo_em.hpp"
#include "tests/pathway/planted.hpp"
#include "tests/support/catch.hpp"

namespace kinetrace::pathway {
namespace {

TEST_CASE("The graded model's gradient equals finite differences, also around a loop") {
  Problem problem = planted::problem();
  problem.prior.push_back({planted::d, planted::receptor, -1});
  const Training training(problem);
  const GradedNetwork network(training);
  const GradedParameters parameters(network);
  const GradedLikelihood likelihood(network);
  GradedBatch batch(network, training.cases);
  GradedValues values(network);
  GradedValues slopes(network);
  Random random(3);
  std::vector<double> at = parameters.starting_point(random);
  for (double& parameter : at) parameter *= 3;
  const auto log_likelihood = [&] {
    parameters.to_values(at, values);
    batch.evaluate(values);
    return likelihood.log_likelihood(batch, values);
  };
  log_likelihood();
  for (int again = 0; again < 2; ++again) likelihood.differentiate(batch, values, slopes);
  std::vector<double> gradient(at.size());
  parameters.to_gradient(at, values, slopes, gradient);

  constexpr double step = 2e-3;
  for (std::size_t index = 0; index < at.size(); ++index) {
    at[index] += step;
    const double above = log_likelihood();
    at[index] -= 2 * step;
    const double below = log_likelihood();
    at[index] += step;
    CHECK(gradient[index] == Approx((above - below) / (2 * step)).epsilon(0.01).margin(0.05));
  }
}

TEST_CASE("The graded likelihood and its gradient are those of the readings one by one, also of very many") {
  Problem problem = planted::problem();
  const int replicates = GENERATE(1, 3, 500);
  Random random(5);
  for (int added = 1; added < replicates; ++added)
    problem.readings.push_back({17, planted::c, 4000 + (added % 50 == 0 ? 900 : 300) * random.normal()});
  const Training training(problem);
  const GradedNetwork network(training);
  const GradedParameters parameters(network);
  GradedBatch batch(network, training.cases);
  GradedValues values(network);
  parameters.to_values(parameters.starting_point(random), values);
  batch.evaluate(values);
  const auto one_by_one = [&] {
    double sum = 0;
    for (const auto [in_case, node, value] : training.readings) {
      const Readout& readout = values.readouts[node];
      const double y = value / training.ranges[node].width;
      const double m = readout.reading(GradedBatch::at(batch.activities(node), batch.place(in_case)));
      const auto s = [&](double a, double b) {
        return std::pow(readout.noise_floor, 2) + std::pow(readout.noise_share, 2) * std::abs(a * b);
      };
      sum -= std::log(s(y, y)) / 2 + 10.5 * std::log(1 + (y - m) * (y - m) / (20 * s(y, m)));
    }
    return sum;
  };
  const GradedLikelihood likelihood(network);
  const double tolerance = replicates > 64 ? 0.01 : 1e-4;
  const double expected = one_by_one();
  CHECK(likelihood.size() < 300);
  CHECK(likelihood.log_likelihood(batch, values) == Approx(expected).epsilon(tolerance));
  GradedValues slopes(network);
  likelihood.differentiate(batch, values, slopes);
  values.readouts[planted::c].noise_share += 1e-7;
  CHECK(slopes.readouts[planted::c].noise_share ==
        Approx((one_by_one() - expected) / 1e-7).epsilon(3 * tolerance));
}

TEST_CASE("Holding a term names every node that it moves, and releasing it restores them") {
  Problem problem = planted::problem();
  problem.prior.push_back({planted::d, planted::a, -1});
  const Training training(problem);
  const GradedNetwork network(training);
  const GradedParameters parameters(network);
  GradedBatch batch(network, training.cases);
  GradedValues values(network);
  Random random(3);
  parameters.to_values(parameters.starting_point(random), values);
  batch.evaluate(values);
  const auto activities = [&](Index node) {
    std::vector<float> all;
    all.reserve(training.cases.size());
    for (Index index = 0; index < training.cases.size(); ++index)
      all.push_back(GradedBatch::at(batch.activities(node), batch.place(index)));
    return all;
  };
  const std::vector<float> before = activities(planted::d);
  for (Index term = 0; term < network.terms.size(); ++term) {
    if (network.terms[term].source == no_index || !values.is_open(term)) continue;
    const bool named = std::ranges::count(batch.hold(term, values), planted::d) > 0;
    CHECK(named != std::ranges::equal(activities(planted::d), before,
                                      [](float a, float b) { return std::abs(a - b) < 1e-6; }));
    if (network.terms[term].source == planted::receptor) CHECK(named);
    batch.release(term);
    CHECK(activities(planted::d) == before);
  }
}

TEST_CASE("The Hamiltonian chain draws from a known posterior") {
  // x[0] is read as 1 with sd 0.1, so its posterior has the mean 100/101 and the variance 1/101.
  const auto likelihood = [](std::span<const double> x, std::span<double> gradient, bool) {
    gradient[0] = 100 * (1 - x[0]);
    gradient[1] = 0;
    return -50 * (1 - x[0]) * (1 - x[0]);
  };
  HamiltonianChain chain(likelihood, {0, 0}, Random(1));
  for (int done = 0; done < 200; ++done) chain.advance(1, true);
  constexpr int draws = 5000;
  double read = 0;
  double unread = 0;
  for (int done = 0; done < draws; ++done) {
    chain.advance(1, false);
    read += std::pow(chain.position()[0] - 100.0 / 101, 2) / draws;
    unread += std::pow(chain.position()[1], 2) / draws;
  }
  CHECK(read == Approx(1.0 / 101).epsilon(0.12));
  CHECK(unread == Approx(1).epsilon(0.12));
}

TEST_CASE("Logistic regression recovers planted weights, and the lasso zeroes an idle parent") {
  const Logistic truth = {-1, {2.5, 0.02, -1.5}};
  std::vector<PatternCount> counts;
  counts.reserve(8);
  for (Index pattern = 0; pattern < 8; ++pattern)
    counts.push_back({10 - 10 * truth.chance(pattern), 10 * truth.chance(pattern)});
  Logistic model = {0, {0, 3, 0}};
  fit_logistic(counts, 0, 1e-9, model);
  CHECK(model.intercept == Approx(-1).margin(0.01));
  for (Index parent = 0; parent < 3; ++parent)
    CHECK(model.weights[parent] == Approx(truth.weights[parent]).margin(0.01));

  fit_logistic(counts, 0.5, 1e-9, model);
  CHECK(model.weights[1] == 0);
  double slope = 0;
  for (Index pattern = 1; pattern < 8; pattern += 2) slope += counts[pattern].on - 10 * model.chance(pattern);
  CHECK(slope == Approx(0.5).margin(0.01));
}

/// The joint probability of all states and one case's readings, straight from equations 1 and 2.
double joint_probability(const Training& training, const BinaryNetwork& network, Index in_case,
                         Index states) {
  const Case& which = training.cases[in_case];
  const auto on = [&](Index node) { return states >> node & 1U; };
  double probability = 1;
  for (Index index = 0; index < network.nodes.size(); ++index) {
    const BinaryNode& node = network.nodes[index];
    double sum = node.link.intercept;
    for (std::size_t at = 0; at < node.parents.size(); ++at) {
      const Index inhibitor = training.inhibitor_of[node.parents[at]];
      if (inhibitor == no_index || which.levels[inhibitor] == 0)
        sum += node.link.weights[at] * on(node.parents[at]);
    }
    const Index stimulus = training.stimulus_of[index];
    const double chance = stimulus == no_index ? 1 / (1 + std::exp(-sum)) : which.levels[stimulus];
    probability *= on(index) != 0 ? chance : 1 - chance;
  }
  for (const auto [condition, index, value] : training.readings) {
    if (condition != in_case) continue;
    const double sd = network.nodes[index].sd[on(index)];
    const double z = (value - network.nodes[index].levels[which.time][on(index)]) / sd;
    probability *= std::exp(-z * z / 2) / (sd * std::sqrt(2 * std::numbers::pi));
  }
  return probability;
}

TEST_CASE("Gibbs sampling and the likelihood agree with enumerating all states") {
  const Problem problem = planted::problem();
  const Training training(problem);
  BinaryNetwork network = starting_network(training);
  for (BinaryNode& node : network.nodes) {
    node.sd = {3000, 4000};
    node.link.intercept /= 3;
    for (double& weight : node.link.weights) weight /= 3;
  }
  StateSampler sampler(training, network);
  Random random(5);
  double log_likelihood = 0;
  for (Index in_case = 0; in_case < training.cases.size(); ++in_case) {
    double total = 0;
    double with_a_on = 0;
    for (Index states = 0; states < 1U << problem.nodes; ++states) {
      const double probability = joint_probability(training, network, in_case, states);
      total += probability;
      with_a_on += (states >> planted::a & 1U) * probability;
    }
    log_likelihood += std::log(total);

    std::vector<NodeReading> readings = training.readings;
    std::erase_if(readings, [&](const NodeReading& reading) { return reading.condition != in_case; });
    sampler.set_case(training.cases[in_case], readings);
    sampler.draw_start(4, random);
    constexpr int sweeps = 10000;
    double drawn_on = 0;
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      sampler.gibbs_sweep(random);
      drawn_on += sampler.on(planted::a) ? 1.0 / sweeps : 0;
    }
    CHECK(drawn_on == Approx(with_a_on / total).margin(0.03));
  }
  CHECK(MonteCarloEm(training).log_likelihood(network, 20000, random) ==
        Approx(log_likelihood).margin(0.1).epsilon(0));
}

TEST_CASE("Monte Carlo EM raises the likelihood") {
  const Problem problem = planted::problem();
  const Training training(problem);
  const MonteCarloEm em(training);
  BinaryNetwork network = starting_network(training);
  Random random(1);
  const double before = em.log_likelihood(network, 500, random);
  em.fit(network, 10, random);
  CHECK(em.log_likelihood(network, 500, random) > before + 50);
}

}  // namespace
}  // namespace kinetrace::pathway
