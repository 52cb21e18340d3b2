#include <algorithm>
#include <cmath>

#include "adapters/common/thread_workers.hpp"
#include "lib/pathway/graph.hpp"
#include "lib/pathway/training.hpp"
#include "tests/pathway/planted.hpp"
#include "tests/support/catch.hpp"

namespace kinetrace::pathway {
namespace {

Fit fitted(const Problem& problem, const std::vector<Condition>& conditions, Method method,
           double effort = 0.15, std::size_t threads = 1) {
  ThreadWorkers workers(threads);
  return fit(problem, conditions, {.method = method, .effort = effort}, workers).value();
}

TEST_CASE("Both methods find the planted pathway and predict an inhibitor pair") {
  using namespace planted;
  const Method method = GENERATE(Method::graded, Method::published);
  const std::vector<Condition> unseen = {{10, {1, 1, 1, 1}}, {60, {1, 1, 1, 1}}};
  const Fit result = fitted(problem(), unseen, method, method == Method::graded ? 0.15 : 0.5);

  CHECK(result.r_squared > 0.97);
  CHECK(std::ranges::count(result.network, Link{receptor, a}) == 1);
  CHECK(std::ranges::count(result.collapsed, Link{l1, a}) == 1);
  CHECK(std::ranges::count(result.collapsed, Link{l2, a}) == 0);
  for (std::size_t index = 0; index < unseen.size(); ++index) {
    // Either inhibitor alone leaves C and D on, so no look-up among the readings gives this.
    for (const Index node : {a, b, c, d})
      CHECK(result.predicted[index][node].mean == Approx(reading(unseen[index], node)).margin(450));
    CHECK(result.predicted[index][receptor].activity > result.fitted[12][receptor].activity);
    CHECK(std::isnan(result.predicted[index][receptor].mean));
  }
}

TEST_CASE("The graded method adds an edge that the prior lacks") {
  Problem problem = planted::problem();
  std::erase(problem.prior, Link{planted::l2, planted::b});
  CHECK(std::ranges::count(fitted(problem, {}, Method::graded).network, Link{planted::l2, planted::b}) == 1);
}

TEST_CASE("The graded method takes a prior with feedback") {
  Problem problem = planted::problem();
  problem.prior.push_back({planted::d, planted::a, -1});
  const Fit result = fitted(problem, {}, Method::graded);
  CHECK(result.r_squared > 0.97);
  CHECK_FALSE(Graph(problem.nodes, result.network).has(planted::d, planted::a));
}

TEST_CASE("A pathway depends neither on the threads nor on what is predicted") {
  const Method method = GENERATE(Method::graded, Method::published);
  const Fit alone = fitted(planted::problem(), {}, method, 0.03, 1);
  const Fit together = fitted(planted::problem(), {{10, {1, 0, 1, 1}}}, method, 0.03, 3);
  CHECK(alone.network == together.network);
  CHECK(alone.r_squared == together.r_squared);
}

TEST_CASE("A cancelled fit gives nothing") {
  const std::atomic<bool> cancel = true;
  ThreadWorkers workers(1, &cancel);
  CHECK_FALSE(fit(planted::problem(), {}, {.method = GENERATE(Method::graded, Method::published)}, workers));
}

TEST_CASE("Responses between two times are interpolated") {
  const Fit result = fitted(planted::problem(), {{0, {1, 0, 0, 0}}, {2.5, {1, 0, 0, 0}}, {10, {1, 0, 0, 0}}},
                            Method::published, 0.01);
  const auto mean = [&](int index) { return result.predicted[index][planted::a].mean; };
  CHECK(mean(1) == Approx(0.75 * mean(0) + 0.25 * mean(2)));
}

TEST_CASE("Constant, single and negative readings give finite responses") {
  Problem problem = planted::problem();
  std::erase_if(problem.readings,
                [](const NodeReading& r) { return r.node == planted::b && r.condition != 20; });
  for (NodeReading& reading : problem.readings) {
    if (reading.node == planted::d) reading.value = 0;
    if (reading.node == planted::c) reading.value = std::log(reading.value / 1000);
  }
  const Fit result = fitted(problem, {}, GENERATE(Method::graded, Method::published), 0.05);
  for (const Index node : {planted::b, planted::c, planted::d})
    CHECK(std::isfinite(result.fitted[13][node].mean + result.fitted[13][node].sd));
  CHECK(result.r_squared_of_node[planted::c] > 0.9);
}

TEST_CASE("A reading at time 0 that is repeated for each stimulus counts once") {
  Problem problem = {2, {{0, 1}}, {{Input::Kind::stimulus, 0}}, {{0, {0}}, {0, {10}}, {30, {10}}}};
  problem.readings = {{0, 1, 5}, {1, 1, 5}, {2, 1, 9}, {2, 1, 9}};
  const Training training(problem);
  CHECK(training.readings.size() == 3);
  CHECK(training.cases == std::vector<Case>{{0, {0}}, {1, {1}}});
}

TEST_CASE("Collapsing multiplies signs, and stops at kept nodes") {
  const std::vector<Link> links = {{0, 1, -1}, {1, 2, -1}, {2, 3, 1}, {0, 4, 1},
                                   {1, 4, 1},  {1, 5, 1},  {5, 1, 1}};
  CHECK(Graph(6, links).collapse({true, false, true, true, true, false}) ==
        std::vector<Link>{{0, 2, 1}, {0, 4, 0}, {2, 3, 1}});
}

TEST_CASE("A cycle is found, and only if there is one") {
  std::vector<Link> links = {{0, 1}, {1, 2}, {2, 3}, {0, 3}, {3, 4}};
  CHECK(Graph(5, links).cycle().empty());
  links.push_back({3, 1});
  CHECK(Graph(5, links).cycle() == std::vector<Index>{1, 2, 3});
}

}  // namespace
}  // namespace kinetrace::pathway
