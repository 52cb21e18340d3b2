#include "lib/response/batches.hpp"

#include <Eigen/Cholesky>
#include <map>

namespace kinetrace {

// Least squares for level = cell + batch, with the cells eliminated.
std::vector<double> batch_offsets(const Conditions& conditions, const Scaling& scaling,
                                  std::span<const Index> batches) {
  const History& history = conditions.history();
  std::map<std::pair<Index, Index>, std::vector<History::Id>> cells;
  for (History::Id id = history.begin(); id < history.end(); ++id) {
    const Index condition = conditions.of_series(history.entry(id).series);
    const Index knot = conditions.knot_of(id);
    if (knot == 0 || condition != no_index) cells[{knot, knot == 0 ? 0 : condition}].push_back(id);
  }
  const Index count = std::ranges::max(batches) + 1;
  std::vector<double> offsets(std::size_t{count} * history.species());
  Eigen::VectorXd sums(count);
  Eigen::VectorXd counts(count);
  for (Index species = 0; species < history.species(); ++species) {
    Eigen::MatrixXd normal = 1e-6 * Eigen::MatrixXd::Identity(count, count);
    Eigen::VectorXd matches = Eigen::VectorXd::Zero(count);
    for (const auto& [place, ids] : cells) {
      sums.setZero();
      counts.setZero();
      for (const History::Id id : ids) {
        const Cell& cell = history.cells(id)[species];
        if (!cell.trusted()) continue;
        sums[batches[history.entry(id).series]] += scaling.scales[species].level(cell.reading);
        ++counts[batches[history.entry(id).series]];
      }
      if (counts.sum() == counts.maxCoeff()) continue;
      normal += Eigen::MatrixXd(counts.asDiagonal()) - counts * counts.transpose() / counts.sum();
      matches += sums - counts * (sums.sum() / counts.sum());
    }
    const Eigen::VectorXd found = normal.llt().solve(matches);
    for (Index batch = 0; batch < count; ++batch)
      offsets[std::size_t{batch} * history.species() + species] = found[batch];
  }
  return offsets;
}

}  // namespace kinetrace
