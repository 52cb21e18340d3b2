#include "lib/pathway/pathway.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "lib/core/moments.hpp"
#include "lib/pathway/training.hpp"

namespace kinetrace::pathway {
namespace {

/// Asks for each case that some conditions need once, and puts the answers together again.
class Requests {
 public:
  explicit Requests(const Training& training) : training_(training) {}

  void add(std::span<const Condition> conditions) {
    for (const Condition& condition : conditions) {
      const Training::Between near = training_.between(condition);
      for (const Case& wanted : {near.before, near.after})
        if (index_.emplace(wanted, cases_.size()).second) cases_.push_back(wanted);
    }
  }

  std::span<const Case> cases() const { return cases_; }

  std::vector<std::vector<Response>> answer(std::span<const Condition> conditions,
                                            const Learned& learned) const {
    std::vector<std::vector<Response>> answers;
    for (const Condition& condition : conditions) {
      const Training::Between near = training_.between(condition);
      std::vector<Response>& responses = answers.emplace_back(learned.responses[index_.at(near.before)]);
      const std::vector<Response>& later = learned.responses[index_.at(near.after)];
      for (Index node = 0; node < responses.size(); ++node)
        for (const auto member : {&Response::activity, &Response::mean, &Response::sd})
          responses[node].*member += near.share * (later[node].*member - responses[node].*member);
    }
    return answers;
  }

 private:
  const Training& training_;
  std::map<Case, Index> index_;
  std::vector<Case> cases_;
};

struct Misfit {
  void add(double reading, double fitted) {
    readings.add(reading);
    error += std::pow(reading - fitted, 2);
  }
  double r_squared() const {
    return readings.variance() > 0 ? 1 - error / (readings.weight() * readings.variance()) : no_value;
  }

  Moments readings;
  double error = 0;
};

void add_r_squared(const Problem& problem, Fit& fit) {
  Misfit all;
  std::vector<Misfit> by_node(problem.nodes);
  for (const auto [condition, node, value] : problem.readings) {
    all.add(value, fit.fitted[condition][node].mean);
    by_node[node].add(value, fit.fitted[condition][node].mean);
  }
  fit.r_squared = all.r_squared();
  for (const Misfit& misfit : by_node) fit.r_squared_of_node.push_back(misfit.r_squared());
}

}  // namespace

std::optional<Fit> fit(const Problem& problem, std::span<const Condition> new_conditions,
                       const FitOptions& options, Workers& workers) {
  const Training training(problem);
  Requests requests(training);
  requests.add(problem.conditions);
  requests.add(new_conditions);
  const auto learn = options.method == Method::graded ? learn_graded : learn_published;
  std::optional<Learned> learned = learn(training, requests.cases(), options, workers);
  if (!learned) return std::nullopt;

  Fit result = std::move(learned->fit);
  std::ranges::stable_sort(result.edges, std::greater(), &Edge::probability);
  result.collapsed = training.collapse(result.network);
  result.fitted = requests.answer(problem.conditions, *learned);
  result.predicted = requests.answer(new_conditions, *learned);
  add_r_squared(problem, result);
  return result;
}

double expected_seconds(const Problem& problem, const FitOptions& options) {
  const auto seconds = options.method == Method::graded ? graded_seconds : published_seconds;
  return seconds(Training(problem), options.effort);
}

}  // namespace kinetrace::pathway
