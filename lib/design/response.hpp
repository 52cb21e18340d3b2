#pragma once
#include <array>
#include <vector>

#include "lib/design/menu.hpp"
#include "lib/design/source_levels.hpp"
#include "lib/network/dictionary.hpp"
#include "lib/network/edge_table.hpp"

namespace kinetrace {

/// A suggestion is judged by the first four intervals of its series.
using Course = std::array<double, 4>;

inline double dot(const Course& a, const Course& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

/// How far each species' level, and each source as it acts on others, is expected to be from rest in the
/// middle of each interval.
struct Response {
  std::vector<Course> levels;
  std::vector<Course> acting;
  /// The sum of squares of each course in `acting`. Most are 0.
  std::vector<double> squares;
};

/// The posterior-mean network, linear about the resting levels, with its weights halved.
class ResponseModel {
 public:
  /// A displacement decays at the rate `decay` per `step`. `menu` and `levels` must outlive it.
  ResponseModel(const EdgeTable& edges, const Dictionary& dictionary, const Menu& menu,
                const SourceLevels& levels, double step, double decay);

  void predict(const Suggestion& suggestion, Response& response) const;

 private:
  struct Link {
    Index source = 0;
    Index target = 0;
    /// Over half a step.
    double push = 0;
  };

  Dictionary dictionary_;
  const Menu& menu_;
  const SourceLevels& levels_;
  double left_after_half_step_;
  std::vector<Link> links_;
  /// No prediction goes further from rest than this, whatever loops the links hold.
  std::vector<double> bounds_;
};

}  // namespace kinetrace
