#include "lib/design/contrasts.hpp"

#include <numeric>

#include "lib/core/tuned.hpp"

namespace kinetrace {
namespace {

/// On either side of a question; fewer give no mean to speak of.
constexpr float least_draws = 3;
/// Regulators are predicted by so many draws.
constexpr Index sketching_draws = 8;

double entropy_bits(double probability) {
  const double p = std::clamp(probability, 1e-9, 1 - 1e-9);
  return -p * std::log2(p) - (1 - p) * std::log2(1 - p);
}

bool has_source(const Cycle& cycle, Index source) {
  return std::ranges::count(cycle.influences, source, &Influence::source) > 0;
}

std::vector<std::size_t> rows_at(const Stage& stage, std::span<const double> times) {
  std::vector<std::size_t> rows;
  for (const double time : times)
    rows.push_back(std::ranges::lower_bound(stage.times, time) - stage.times.begin());
  return rows;
}

/// The place of the last time at which a treatment's last addition has not yet acted. Up to there it shows
/// nothing that a simpler treatment would not.
std::size_t last_before_addition(std::span<const double> times, const Treatment& treatment) {
  const double added = treatment.empty() ? times.front() : std::max(treatment.back().time, times.front());
  return static_cast<std::size_t>(std::ranges::upper_bound(times, added) - times.begin()) - 1;
}

/// For each column of `presence`, the squared distance between the draws that have the edge and those that
/// lack it. `curves` has a column for each draw, in standard deviations.
///
/// It is found from how much pairs of draws overlap across the two sides, beside how much they do within
/// each. So the scatter of a side blurs the contrast, and no stray draw decides it.
Eigen::ArrayXf distances_between_sides(Eigen::MatrixXf curves, const Eigen::MatrixXf& presence) {
  constexpr float least_overlap = 1e-3F;
  curves = (curves.colwise() - curves.rowwise().mean()).eval() / std::sqrt(tuned::overlap_reach);
  const Eigen::MatrixXf by_draw = curves.transpose();
  const Eigen::ArrayXf squares = curves.colwise().squaredNorm();
  const Eigen::Index draws = curves.cols();
  Eigen::ArrayXf overlaps(draws);
  Eigen::ArrayXf within_with = Eigen::ArrayXf::Zero(presence.cols());
  Eigen::ArrayXf across = within_with;
  float all = 0;
  // Each pair once, and each draw with itself by half.
  for (Eigen::Index draw = 0; draw < draws; ++draw) {
    auto earlier = overlaps.head(draw + 1);
    earlier.matrix().noalias() = by_draw.topRows(draw + 1) * curves.col(draw);
    earlier = (2 * earlier - squares.head(draw + 1) - squares[draw]).max(-30).exp();
    earlier[draw] = 0.5F;
    const float sum = earlier.sum();
    all += sum;
    for (Eigen::Index edge = 0; edge < presence.cols(); ++edge) {
      const float with = earlier.matrix().dot(presence.col(edge).head(draw + 1));
      const bool has = presence(draw, edge) > 0;
      within_with[edge] += has ? with : 0;
      across[edge] += has ? sum - with : with;
    }
  }
  const Eigen::ArrayXf have = presence.colwise().sum();
  const Eigen::ArrayXf lack = static_cast<float>(draws) - have;
  const Eigen::ArrayXf within = (2 * within_with / have.square() + least_overlap) *
                                (2 * (all - within_with - across) / lack.square() + least_overlap);
  return (tuned::overlap_reach * (within.sqrt() / (across / (have * lack) + least_overlap)).log()).max(0);
}

}  // namespace

Contrasts::Contrasts(const Predictor& predictor, const EdgeTable& belief,
                     std::span<const ResponseRow> responses)
    : predictor_(predictor), cycles_(*predictor.cycles()) {
  const std::span<const Model> models = cycles_.draws().models;
  const Experiment& experiment = predictor.experiment();
  std::vector<float> bits;
  std::vector<double> unspoken(experiment.species + experiment.inputs.size());
  std::vector<std::pair<double, Index>> most_doubtful(unspoken.size(), {0, no_index});
  std::vector<bool> still(experiment.species);
  for (const ResponseRow& row : responses) still[row.species] = true;
  for (const ResponseRow& row : responses) {
    if (row.responds()) still[row.species] = false;
  }
  for (Index target = 0; target < experiment.species; ++target) {
    if (still[target]) continue;
    for (const Edge& edge : belief.into(target)) {
      Eigen::VectorXf present(models.size());
      for (std::size_t draw = 0; draw < models.size(); ++draw)
        present[draw] = has_source(models[draw].cycles[target], edge.source) ? 1 : 0;
      if (std::min(present.sum(), static_cast<float>(models.size()) - present.sum()) < least_draws) {
        unspoken[edge.source] += entropy_bits(edge.probability);
        most_doubtful[edge.source] =
            std::max(most_doubtful[edge.source], {entropy_bits(edge.probability), target});
        continue;
      }
      doubts_.push_back({edge.source, target, std::move(present)});
      bits.push_back(static_cast<float>(entropy_bits(edge.probability)));
    }
  }
  contrasted_ = std::ssize(doubts_);
  for (Index source = 0; source < unspoken.size(); ++source) {
    const Index input = source - experiment.species;
    const bool is_species = source < experiment.species;
    if (!is_species &&
        (!predictor.exposures().doses(input).empty() || experiment.inputs[input].has_known_targets()))
      continue;
    doubts_.push_back({source, is_species ? most_doubtful[source].second : no_index});
    bits.push_back(static_cast<float>(is_species ? tuned::unspoken_doubt_share * unspoken[source]
                                                 : tuned::new_input_bits * experiment.species));
  }
  bits_ = Eigen::ArrayXf::Map(bits.data(), std::ssize(bits));
}

Stage Contrasts::predicted(std::span<const Treatment> treatments) const {
  Stage stage = cycles_.stage(treatments, 0);
  const MeasuredCurves& curves = predictor_.curves();
  const std::vector<Predictor::Expected> expected =
      predictor_.expect(treatments, stage.times, sketching_draws);
  for (Index species = 0; species < curves.species(); ++species) {
    const SignalUnits& units = cycles_.draws().units[species];
    for (std::size_t column = 0; column < treatments.size(); ++column) {
      for (std::size_t row = 0; row < stage.times.size(); ++row) {
        const double amount = curves.scales[species].amount(expected[column].mean(row, species));
        stage.levels[species][row * stage.width + column] =
            static_cast<float>(std::clamp((amount - units.origin) / units.span, 0.0, 1.0));
      }
    }
  }
  return stage;
}

Eigen::MatrixXf Contrasts::outcomes(const Stage& stage, Index target,
                                    std::span<const std::size_t> rows) const {
  const std::span<const Model> models = cycles_.draws().models;
  const auto width = static_cast<Eigen::Index>(stage.width);
  Eigen::MatrixXf signals(width * std::ssize(rows), std::ssize(models));
  CycleRunner runner(stage);
  for (Eigen::Index draw = 0; draw < signals.cols(); ++draw) {
    const Cycle& cycle = models[draw].cycles[target];
    const Waveform& shares = runner.run(cycle);
    for (Eigen::Index place = 0; place < std::ssize(rows); ++place) {
      signals.col(draw).segment(place * width, width) =
          static_cast<float>(cycle.background) +
          static_cast<float>(cycle.gain) * Eigen::ArrayXf::Map(&shares[rows[place] * stage.width], width);
    }
  }
  return signals;
}

// Of a species, the activity that an inhibitor takes away. A new input shows most without inhibitors.
float Contrasts::exposure_of(const Stage& stage, Index source, std::size_t column) const {
  float squares = 0;
  for (std::size_t at = column; !stage.unblocked[source].empty() && at < stage.levels[source].size();
       at += stage.width) {
    const float activity =
        stage.levels[source][at] - 0.7F * static_cast<float>(cycles_.draws().units[source].lowest);
    squares += activity * activity * (1 - stage.unblocked[source][at]);
  }
  return tuned::blocked_separation * squares / static_cast<float>(stage.steps.size());
}

// In standard deviations of a reading at the predicted level, with a part of what cycles cannot explain.
// Errors of one curve are alike, so many knots are worth only a few.
Eigen::MatrixXf Contrasts::standard_outcomes(const Stage& stage, Index target) const {
  const MeasuredCurves& curves = predictor_.curves();
  const std::vector<std::size_t> rows = rows_at(stage, curves.times);
  Eigen::MatrixXf readings = outcomes(stage, target, rows);
  const SignalUnits& units = cycles_.draws().units[target];
  const double sd =
      std::sqrt((curves.noise[target] + cycles_.misfit()[target]) * std::max(curves.knots() / 4.0, 1.0));
  Eigen::VectorXf factors(readings.rows());
  for (std::size_t cell = 0; cell < rows.size() * stage.width; ++cell) {
    const double signal = stage.levels[target][rows[cell / stage.width] * stage.width + cell % stage.width];
    factors[static_cast<Eigen::Index>(cell)] = static_cast<float>(
        units.span / (sd * curves.scales[target].amount_per_level(units.origin + units.span * signal)));
  }
  return factors.asDiagonal() * readings;
}

Eigen::ArrayXXf Contrasts::separations(std::span<const Treatment> treatments) const {
  const MeasuredCurves& curves = predictor_.curves();
  const Stage stage = predicted(treatments);
  Eigen::ArrayXXf found(std::ssize(doubts_), std::ssize(treatments));
  for (Eigen::Index first = 0, count = 0; first < contrasted_; first += count) {
    const Index target = doubts_[first].target;
    count = std::ranges::count(std::span(doubts_).first(contrasted_), target, &Doubt::target);
    const Eigen::MatrixXf readings = standard_outcomes(stage, target);
    Eigen::MatrixXf presence(readings.cols(), count);
    for (Eigen::Index edge = 0; edge < count; ++edge) presence.col(edge) = doubts_[first + edge].present;
    for (Eigen::Index column = 0; column < found.cols(); ++column) {
      const auto from = static_cast<Eigen::Index>(last_before_addition(curves.times, treatments[column]));
      const auto width = static_cast<Eigen::Index>(stage.width);
      Eigen::MatrixXf news =
          readings(Eigen::seqN(from * width + column, curves.knots() - from, width), Eigen::all);
      if (from > 0) news.rowwise() -= news.row(0).eval();
      found.col(column).segment(first, count) = distances_between_sides(std::move(news), presence);
    }
  }
  for (Eigen::Index question = contrasted_; question < found.rows(); ++question) {
    const Index source = doubts_[question].source;
    for (Eigen::Index column = 0; column < found.cols(); ++column) {
      const Treatment& treatment = treatments[column];
      const bool is_given = std::ranges::count(treatment, source, &Dosing::agent) > 0;
      found(question, column) = source < curves.species() ? exposure_of(stage, source, column)
                                : is_given ? 30.0F / static_cast<float>(treatment.size() * treatment.size())
                                           : 0;
    }
  }
  return found;
}

Eigen::ArrayXXf Contrasts::evidence(std::span<const Treatment> treatments, Workers& workers) const {
  constexpr std::size_t together = 3 * kernels::waveform_lanes;
  const std::vector<Treatment>& measured = predictor_.curves().treatments;
  std::vector<Treatment> all = measured;
  all.insert(all.end(), treatments.begin(), treatments.end());
  Eigen::ArrayXXf found = Eigen::ArrayXXf::Zero(std::ssize(doubts_), std::ssize(all));
  workers.run("Weighing experiments", (all.size() + together - 1) / together,
              [&](std::size_t task, std::size_t) {
                const std::size_t count = std::min(together, all.size() - task * together);
                found.middleCols(task * together, count) =
                    separations(std::span(all).subspan(task * together, count));
              });
  // A contrast that the measured conditions show too has not settled the question, so it is worth that much
  // less. An inhibitor teaches only as far as it takes more away than it has before.
  const auto shown = found.leftCols(std::ssize(measured));
  Eigen::ArrayXXf fresh = found.rightCols(std::ssize(treatments));
  for (Eigen::Index question = contrasted_; question < fresh.rows(); ++question)
    fresh.row(question) = (fresh.row(question) - shown.row(question).maxCoeff()).max(0);
  return fresh.colwise() / (8 + tuned::shown_contrast_weight * shown.rowwise().sum());
}

Index Contrasts::rival_in(const Doubt& doubt) const {
  const std::span<const Model> models = cycles_.draws().models;
  std::vector<float> leads(cycles_.draws().units.size());
  const float with = doubt.present.sum();
  for (std::size_t draw = 0; draw < models.size(); ++draw) {
    for (const Influence& influence : models[draw].cycles[doubt.target].influences)
      leads[influence.source] +=
          doubt.present[draw] > 0 ? -1 / with : 1 / (static_cast<float>(models.size()) - with);
  }
  const auto most = std::max_element(leads.begin(), leads.end() - 1);
  return *most > 0.5 ? static_cast<Index>(most - leads.begin()) : no_index;
}

void Contrasts::explain(Index question, const Treatment& treatment, Suggestion& suggestion) const {
  constexpr float worth_a_further_reading = 1.3F;
  const Doubt& doubt = doubts_[question];
  suggestion.source = doubt.source;
  suggestion.target = doubt.target;
  if (question >= contrasted_) return;
  suggestion.rival = rival_in(doubt);
  const MeasuredCurves& curves = predictor_.curves();
  const Stage stage = predicted({&treatment, 1});
  const std::size_t before = last_before_addition(stage.times, treatment);
  std::vector<std::size_t> rows(stage.times.size() - before);
  std::iota(rows.begin(), rows.end(), before);
  const Eigen::MatrixXf signals = outcomes(stage, doubt.target, rows);
  const auto levels_at = [&](std::size_t row) -> Eigen::VectorXf {
    return signals.row(static_cast<Eigen::Index>((row - before) * stage.width)).unaryExpr([&](float signal) {
      return cycles_.level_of(doubt.target, signal);
    });
  };
  const Eigen::VectorXf start = levels_at(before);
  const std::vector<std::size_t> usual = rows_at(stage, curves.times);
  const float share = doubt.present.mean();
  float most = -1;
  for (const std::size_t row : std::span(rows).subspan(1)) {
    const Eigen::VectorXf levels = levels_at(row) - start;
    const float with = levels.dot(doubt.present) / doubt.present.sum();
    const float apart = (with - levels.mean()) / (1 - share);
    const float merit = std::abs(apart) / (std::ranges::count(usual, row) > 0 ? 1 : worth_a_further_reading);
    if (merit <= most) continue;
    most = merit;
    // The two outcomes lie on either side of the prediction.
    const float level = cycles_.level_of(doubt.target, stage.levels[doubt.target][row * stage.width]);
    const auto amount = [&](float offset) {
      return curves.scales[doubt.target].amount(std::max(level + offset, cycles_.level_of(doubt.target, 0)));
    };
    suggestion.read_at = stage.times[row];
    suggestion.if_present = amount((1 - share) * apart);
    suggestion.if_absent = amount(-share * apart);
  }
}

}  // namespace kinetrace
