#include "lib/design/information.hpp"

#include <numbers>

namespace kinetrace {
namespace {

/// Below this distance an alternative is treated as if it could not be confused with another.
constexpr double small_distance = 0.05;
/// The distance between two normal means is an eighth of their squared standardised difference. Predicted
/// courses are rough, so less is counted on.
constexpr double distance_per_square = 0.02;
constexpr std::size_t most_alternatives = 24;

/// How the target's changes would differ if the likeliest network were wrong about one edge.
struct Alternative {
  Index source = 0;
  double chance = 0;
  /// Scaled so that its square is the Bhattacharyya distance from the likeliest network.
  Course shift{};
  double distance = 0;
};

/// A response as one target's regression sees it.
class GivenCourses {
 public:
  GivenCourses(const TargetQuestions& target, const Response& response)
      : response_(response), given_(target.given()) {
    courses_[0] = &response.levels[target.target];
    for (std::size_t k = 1; k < target.given(); ++k) courses_[k] = &response.acting[target.parents[k - 1]];
    for (std::size_t a = 0; a < target.given(); ++a)
      for (std::size_t b = 0; b < target.given(); ++b)
        leverage_ += target.inverse[a * target.given() + b] * dot(*courses_[a], *courses_[b]);
  }

  // Only the part of a source's course that it would not have followed anyway tells its edge apart. Where the
  // given columns go beyond the data, their own weights could take up some of that.
  // A course like those seen before seems new only because it is mispredicted, so it counts by its share of
  // all the source's variation.
  Alternative alternative(const Question& question) const {
    Alternative result{question.source, question.chance, response_.acting[question.source]};
    for (std::size_t k = 0; k < given_; ++k)
      for (std::size_t t = 0; t < result.shift.size(); ++t)
        result.shift[t] -= question.follows[k] * (*courses_[k])[t];
    const double own = response_.squares[question.source];
    const double fresh = own / (own + question.squares + 1e-300);
    const double scale =
        distance_per_square * fresh * question.strength / (question.present ? 1 : 1 + leverage_);
    result.distance = scale * dot(result.shift, result.shift);
    if (result.distance > small_distance)
      for (double& value : result.shift) value *= std::sqrt(scale);
    return result;
  }

 private:
  const Response& response_;
  std::size_t given_;
  std::array<const Course*, most_given_parents + 1> courses_{};
  double leverage_ = 0;
};

// A weight may have either sign and any size, so two alternatives differ only by the shape of their shifts.
double distance_between(const Alternative& a, const Alternative& b) {
  const double both = dot(a.shift, b.shift);
  return std::min(a.distance, b.distance) * (1 - both * both / (a.distance * b.distance));
}

}  // namespace

// For a mixture with weights w and pairwise Bhattacharyya distances D, the information about the component is
// at least -sum_a w_a log(sum_b w_b exp(-D_ab) / sum w) (Kolchinsky and Tracey 2017). So moving two suspects
// alike earns less than moving them apart.
Information expected_information(std::span<const TargetQuestions> targets, const Response& response,
                                 std::span<const Index> named) {
  Information best;
  double nats = 0;
  double most = 0;
  std::vector<Alternative> moved;
  for (const TargetQuestions& target : targets) {
    const auto credit = [&](const Alternative& alternative, double part) {
      nats += part;
      if (!(part > most) || std::ranges::count(named, alternative.source) == 0) return;
      most = part;
      best = {0, target.target, alternative.source};
    };
    const GivenCourses given(target, response);
    moved.clear();
    double doubt = 0;
    for (const Question& question : target.questions) {
      if (response.squares[question.source] == 0) continue;
      const Alternative alternative = given.alternative(question);
      if (alternative.distance <= small_distance) {
        credit(alternative, 2 * alternative.chance * (1 - alternative.chance) * alternative.distance);
      } else if (moved.size() < most_alternatives && std::isfinite(alternative.distance)) {
        moved.push_back(alternative);
        doubt += alternative.chance;
      }
    }
    if (moved.empty()) continue;
    const double likeliest = std::max(1 - doubt, 0.3);
    double like_likeliest = likeliest;
    for (const Alternative& a : moved) {
      const double overlap = std::exp(-a.distance);
      like_likeliest += a.chance * overlap;
      double like = likeliest * overlap;
      for (const Alternative& b : moved)
        like += b.chance * (&a == &b ? 1 : std::exp(-distance_between(a, b)));
      credit(a, -a.chance * std::log(like / (likeliest + doubt)));
    }
    nats -= likeliest * std::log(like_likeliest / (likeliest + doubt));
  }
  best.bits = nats / std::numbers::ln2;
  return best;
}

void take_as_answered(std::span<TargetQuestions> targets, const Response& response) {
  for (TargetQuestions& target : targets) {
    const GivenCourses given(target, response);
    for (Question& question : target.questions)
      if (response.squares[question.source] > 0)
        question.chance *= std::max(1e-3, std::exp(-given.alternative(question).distance));
  }
}

}  // namespace kinetrace
