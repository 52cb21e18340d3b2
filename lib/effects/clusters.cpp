#include "lib/effects/clusters.hpp"

#include <Eigen/Core>
#include <numeric>

namespace kinetrace {
namespace {

constexpr Eigen::Index most_clusters = 8;
/// A cluster is split if that lessens the mean squared distance between shapes of length 1 by this much.
constexpr double least_cluster_gain = 0.012;

/// Spherical k-means. Shapes and centres are columns of length 1.
struct ShapePartition {
  Eigen::MatrixXd centres;
  std::vector<Eigen::Index> members;
  Eigen::VectorXd distances;

  ShapePartition(const Eigen::MatrixXd& shapes, Eigen::MatrixXd first_centres)
      : centres(std::move(first_centres)), members(shapes.cols(), -1), distances(shapes.cols()) {
    for (Index turn = 0; turn < 25; ++turn) {
      const std::vector<Eigen::Index> before = members;
      Eigen::MatrixXd sums = 1e-9 * centres;
      for (Eigen::Index shape = 0; shape < shapes.cols(); ++shape) {
        distances[shape] =
            2 - 2 * centres.transpose().lazyProduct(shapes.col(shape)).maxCoeff(&members[shape]);
        sums.col(members[shape]) += shapes.col(shape);
      }
      centres = sums.colwise().normalized();
      if (members == before) break;
    }
  }
};

// Each new centre starts at one of the shapes that fit worst.
ShapePartition partition_shapes(const Eigen::MatrixXd& shapes) {
  ShapePartition best(shapes, shapes.col(0));
  while (best.centres.cols() < std::min(most_clusters, shapes.cols())) {
    std::vector<Eigen::Index> order(shapes.cols());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(),
                             [&](Eigen::Index shape) { return best.distances[shape]; });
    Eigen::MatrixXd centres(shapes.rows(), best.centres.cols() + 1);
    ShapePartition next = best;
    for (const std::size_t rank : {order.size() / 50, order.size() / 12, order.size() / 4}) {
      centres << best.centres, shapes.col(order[rank]);
      ShapePartition trial(shapes, centres);
      if (trial.distances.mean() < next.distances.mean()) next = std::move(trial);
    }
    if (best.distances.mean() - next.distances.mean() < least_cluster_gain) break;
    best = std::move(next);
  }
  return best;
}

/// `first` is the first knot after the treatments began. Early and late are thirds of the knots from there.
std::string label_of(const Eigen::VectorXd& shape, Eigen::Index first) {
  const double side = shape.maxCoeff() >= -shape.minCoeff() ? 1 : -1;
  std::string label = side > 0 ? "up" : "down";
  const Eigen::Index knots = shape.size() - first;
  if (knots < 2) return label;
  Eigen::Index onset = first;
  while (onset + 1 < shape.size() && side * shape[onset] < 0.5) ++onset;
  const Eigen::Index third = 3 * (onset - first) / knots;
  const double left = side * shape[shape.size() - 1];
  return label +
         (third == 0   ? " early"
          : third == 1 ? " midway"
                       : " late") +
         (left > 0.5    ? ", sustained"
          : left > -0.5 ? ", transient"
                        : ", then reversed");
}

}  // namespace

void cluster_responders(Responses& responses) {
  const std::span<const ResponseRow> responders = responses.responders();
  if (responders.empty()) return;
  Eigen::MatrixXd shapes(responses.times.size(), responders.size());
  for (Eigen::Index row = 0; row < shapes.cols(); ++row) {
    double held = 0;
    for (Eigen::Index knot = 0; knot < shapes.rows(); ++knot) {
      const double value = responses.plots[row].curve[knot].value;
      shapes(knot, row) = held = std::isnan(value) ? held : value;
    }
    shapes.col(row).normalize();
  }
  const ShapePartition partition = partition_shapes(shapes);
  std::vector<Eigen::Index> order(partition.centres.cols());
  std::iota(order.begin(), order.end(), 0);
  const auto size_of = [&](Eigen::Index cluster) { return std::ranges::count(partition.members, cluster); };
  std::ranges::stable_sort(order, std::greater(), size_of);
  for (const Eigen::Index cluster : order) {
    if (size_of(cluster) == 0) break;
    double start = HUGE_VAL;
    for (std::size_t row = 0; row < responders.size(); ++row) {
      if (partition.members[row] != cluster) continue;
      responses.rows[row].cluster = static_cast<Index>(responses.clusters.size());
      start = std::min(start, responses.treatments[responders[row].treatment].start);
    }
    const Eigen::VectorXd shape =
        partition.centres.col(cluster) / partition.centres.col(cluster).cwiseAbs().maxCoeff();
    responses.clusters.push_back(
        {static_cast<Index>(size_of(cluster)),
         label_of(shape, std::ranges::upper_bound(responses.times, start) - responses.times.begin()),
         {shape.begin(), shape.end()}});
  }
}

}  // namespace kinetrace
