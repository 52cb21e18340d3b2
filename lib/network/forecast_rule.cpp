#include "lib/network/forecast_rule.hpp"

#include <Eigen/Cholesky>

#include "lib/core/moments.hpp"
#include "lib/core/tuned.hpp"

namespace kinetrace {
namespace {

/// A mean in which each value keeps the share `memory` of its weight at every later one.
struct FadingMean {
  double memory = 0;
  double mean = 0;
  double weight = 0;

  double add(double value) {
    weight = memory * weight + 1;
    return mean += (value - mean) / weight;
  }
};

/// Each row's mean over its other peers; no_value if they have none.
Eigen::ArrayXd means_of_peers(const RecentRows& recent, const Eigen::ArrayXd& values) {
  const Eigen::ArrayXd present = values.isFinite().cast<double>();
  const Eigen::ArrayXd own = (present > 0).select(values, 0);
  std::vector<double> sums(recent.peer_groups());
  std::vector<double> counts(sums.size());
  for (Eigen::Index row = 0; row < values.size(); ++row) {
    sums[recent.rows()[row].peers] += own[row];
    counts[recent.rows()[row].peers] += present[row];
  }
  return Eigen::ArrayXd::NullaryExpr(values.size(), [&](Eigen::Index row) {
    const Index peers = recent.rows()[row].peers;
    return counts[peers] > present[row] ? (sums[peers] - own[row]) / (counts[peers] - present[row])
                                        : no_value;
  });
}

}  // namespace

Clues::Clues(const RecentRows& recent, Index species, const Scale& scale,
             const Eigen::Ref<const Eigen::VectorXd>& network_steps)
    : values(static_cast<Index>(kinds), recent.rows().size()),
      changes(decltype(changes)::Constant(forecast_horizon, values.cols(), no_value)),
      starts(changes),
      least_unrest_(0.02 * scale.usual_step) {
  FadingMean quick;
  FadingMean slow;
  FadingMean usual;
  for (Index row = 0; row < recent.rows().size(); ++row) {
    const Index before = recent.rows()[row].before;
    if (before == 0) {
      quick = {0.5};
      slow = {0.85};
      usual = {0.7};
    }
    const Cell& cell = recent.history().cells(recent.rows()[row].id)[species];
    const double level = scale.level_or_typical(cell.level());
    const double step = before == 0 ? 0 : level - starts(0, row - 1);
    starts.col(row) = level;
    values.col(row) << step, before == 0 ? 0 : quick.add(step), before == 0 ? 0 : slow.add(step),
        usual.add(level) - level, -level, network_steps[row];
    for (Index ahead = 0; cell.trusted() && ahead < std::min(before, forecast_horizon); ++ahead)
      changes(ahead, row - 1 - ahead) = level - starts(0, row - 1 - ahead);
  }
  measure_unrest(recent);
}

void Clues::subtract_peers(const RecentRows& recent) {
  least_before = 0;
  for (Index kind = 0; kind < kinds; ++kind) {
    const Eigen::ArrayXd own = values.row(kind).transpose();
    const Eigen::ArrayXd difference = own - means_of_peers(recent, own);
    values.row(kind) = difference.isFinite().select(difference, 0).transpose();
  }
  for (Index ahead = 0; ahead < forecast_horizon; ++ahead) {
    const Eigen::ArrayXd shared = means_of_peers(recent, changes.row(ahead).transpose());
    changes.row(ahead) -= shared.transpose();
    starts.row(ahead) += shared.transpose();
  }
  measure_unrest(recent);
}

// A series' own few steps are a rough guide, so those of the others at that stage have a share.
void Clues::measure_unrest(const RecentRows& recent) {
  const std::span<const RecentRows::Row> rows = recent.rows();
  unrest = values.row(last_step).cwiseAbs().transpose();
  Moments all;
  std::array<Moments, RecentRows::longest> by_stage;
  FadingMean own;
  for (Index row = 0; row < rows.size(); ++row) {
    if (rows[row].before == 0) {
      own = {0.6};
      continue;
    }
    all.add(unrest[row]);
    by_stage[rows[row].after].add(unrest[row] = own.add(unrest[row]));
  }
  for (Index row = 0; row < rows.size(); ++row) {
    const double lately = std::lerp(unrest[row], by_stage[rows[row].after].mean(), 0.3) + 0.05 * all.mean();
    unrest[row] = (rows[row].before == 0 ? all.mean() : lately) + least_unrest_;
  }
}

ForecastRule ForecastRule::untried(Index ahead) {
  return {ahead, Clues::Row::Zero(), std::sqrt(ahead + 1.0)};
}

// Ridge regression. Large changes get less weight, which brings it near to least absolute errors.
ForecastRule ForecastRule::learn(const RecentRows& recent, std::span<const Clues> species,
                                 double firmness) const {
  const std::span<const RecentRows::Row> rows = recent.rows();
  // Series of one run, and its species, err together: many are worth little more than a few.
  const auto series =
      std::ranges::count_if(rows, [](const auto& row) { return row.tried && row.after == 0; });
  const double share = std::min(1.0, tuned::forecast_series_worth / static_cast<double>(series)) *
                       std::min(1.0, 8.0 / static_cast<double>(species.size()));
  std::array<double, RecentRows::longest> recency{share};
  for (std::size_t back = 1; back < recency.size(); ++back)
    recency[back] = tuned::forecast_memory * recency[back - 1];
  const auto each_trial = [&](const auto& use) {
    for (const Clues& clues : species) {
      for (Index row = 0; row < rows.size(); ++row) {
        const double change = clues.changes(ahead, row) / clues.unrest[row];
        if (rows[row].tried && rows[row].before >= clues.least_before && std::isfinite(change))
          use(clues.values.col(row) / clues.unrest[row], change, recency[rows[row].after - ahead - 1]);
      }
    }
  };
  using Square = Eigen::Matrix<double, Clues::kinds, Clues::kinds>;
  Square products = firmness * Square::Identity();
  Clues::Row matches = firmness * weights;
  each_trial([&](const Clues::Row& clues, double change, double weight) {
    const Clues::Row weighted = weight / std::max(std::abs(change - weights.dot(clues)), 0.5) * clues;
    products.noalias() += weighted * clues.transpose();
    matches += change * weighted;
  });
  const Clues::Row learned = products.ldlt().solve(matches);
  Moments errors;
  errors.add(error, firmness / 4);
  each_trial([&](const Clues::Row& clues, double change, double weight) {
    errors.add(std::abs(change - learned.dot(clues)), weight);
  });
  return {ahead, learned, errors.mean()};
}

}  // namespace kinetrace
