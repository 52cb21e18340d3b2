#include "lib/response/response.hpp"

#include "lib/core/tuned.hpp"

namespace kinetrace {
namespace {

/// Where the choice of TimeModes begins.
constexpr double from_rest = 0.03;
constexpr double first_reach = 0.4;

}  // namespace

ResponseFit::ResponseFit(Conditions conditions, const Scaling& scaling)
    : conditions_(std::move(conditions)),
      scales_(scaling.scales.begin(), scaling.scales.end()),
      adds_errors_(2 * std::ranges::count(scales_, 0.0, &Scale::origin) < std::ssize(scales_)),
      patterns_(treatment_patterns(conditions_)),
      curves_(scales_.size()),
      loading_{ByCell::Zero(conditions_.size(), conditions_.knots())} {
  const History& history = conditions_.history();
  ByCell samples = loading_.error;
  for (History::Id id = history.begin(); id < history.end(); ++id) {
    const Index condition = conditions_.of_series(history.entry(id).series);
    if (condition == no_index) continue;
    samples(condition, conditions_.knot_of(id)) +=
        std::max<Index>(std::ranges::max(history.cells(id), {}, &Cell::replicates).replicates, 1);
  }
  const Eigen::ArrayXXd present = (samples.array() > 0).cast<double>();
  knot_counts_ = (samples.colwise().sum().array() + 1e-3) / (present.colwise().sum() + 1e-3);
  knot_counts_ /= knot_counts_.minCoeff();
  sample_weights_ = (samples.rowwise().sum().array() / (present.matrix() * knot_counts_).array()).sqrt();
}

std::vector<Index> ResponseFit::some_species(Index most) const {
  const std::size_t count = std::min<std::size_t>(most, curves_.size());
  std::vector<Index> chosen(count);
  for (std::size_t place = 0; place < count; ++place) chosen[place] = place * curves_.size() / count;
  return chosen;
}

void ResponseFit::read_cells(const Scale& scale, Index species, const ByCell& errors, Curve& curve) const {
  const History& history = conditions_.history();
  ByCell sums = curve.counts = ByCell::Zero(conditions_.size(), conditions_.knots());
  for (History::Id id = history.begin(); id < history.end(); ++id) {
    const Index condition = conditions_.of_series(history.entry(id).series);
    const Cell& cell = history.cells(id)[species];
    if (condition == no_index || !cell.trusted()) continue;
    const Index knot = conditions_.knot_of(id);
    sums(condition, knot) +=
        cell.replicates * scale.level(without_error(cell.reading, errors(condition, knot)));
    curve.counts(condition, knot) += cell.replicates;
  }
  curve.observed =
      (curve.counts.array() > 0)
          .select(sums.cwiseQuotient(curve.counts), curve.fitted.size() == 0 ? sums : curve.fitted);
}

bool ResponseFit::fit_curves(Workers& workers, Index rounds) {
  const std::vector<Index> species = witnesses();
  return workers.run("Fitting the responses", species.size(), [&](std::size_t task, std::size_t) {
    read_cells(scale(species[task]), species[task], loading_.error, curves_[species[task]]);
    curves_[species[task]].fit(patterns_, *time_, rounds);
  });
}

Curve ResponseFit::curve_in(const Scale& scale, Index species) const {
  Curve curve;
  read_cells(scale, species, ByCell::Zero(conditions_.size(), conditions_.knots()), curve);
  curve.fit(patterns_, *time_, 10);
  return curve;
}

void ResponseFit::choose_time_modes(Workers& workers) {
  const std::vector<Index> sample = some_species(most_witnesses / 4);
  const auto evidence_for = [&](double start, double reach) {
    const TimeModes time(conditions_, knot_counts_, start, reach);
    Eigen::VectorXd evidence = Eigen::VectorXd::Zero(std::ssize(sample));
    workers.run("Fitting the responses", sample.size(), [&](std::size_t task, std::size_t) {
      Curve curve = curves_[sample[task]];
      curve.fit(patterns_, time, 3);
      evidence[task] = curve.log_evidence;
    });
    return evidence.sum();
  };
  const auto likeliest = [](std::vector<double> choices, const auto& evidence_of) {
    std::vector<double> evidence(choices.size());
    std::ranges::transform(choices, evidence.begin(), evidence_of);
    return choices[std::ranges::max_element(evidence) - evidence.begin()];
  };
  const double start =
      likeliest({from_rest, 0.3, 1}, [&](double one) { return evidence_for(one, first_reach); });
  const double reach = likeliest({0.15, 0.3, 0.6, 1.2}, [&](double one) { return evidence_for(start, one); });
  time_.emplace(conditions_, knot_counts_, start, reach);
}

void ResponseFit::estimate_loading() {
  Loading loading(*time_, sample_weights_);
  for (const Index species : witnesses()) {
    const ByCell slopes = curves_[species].fitted.unaryExpr(
        [&](double level) { return error_slope(scale(species), scale(species).amount(level)); });
    loading.add(curves_[species], slopes, loading_.error);
  }
  // The errors of many samples cancel in a cell's mean, so what is left there is what the species do
  // together.
  const auto cells = static_cast<double>(loading_.error.size());
  loading_ = loading.estimate(conditions_.history().size() <= tuned::samples_whose_errors_cancel * cells);
}

ResponseFit::Miss ResponseFit::miss(History::Id id, Index species, double error) const {
  const History& history = conditions_.history();
  const Cell& cell = history.cells(id)[species];
  const Index condition = conditions_.of_series(history.entry(id).series);
  if (!cell.trusted() || condition == no_index) return {};
  const std::span<const double> times = conditions_.times();
  const double time = history.entry(id).time;
  const Index knot = conditions_.knot_of(id);
  const Index other = time > times[knot] && knot + 1 < times.size() ? knot + 1 : knot - (knot > 0 ? 1 : 0);
  const ByCell& fitted = curves_[species].fitted;
  const double share = other == knot ? 0 : (time - times[knot]) / (times[other] - times[knot]);
  const double level = scale(species).level(without_error(cell.reading, error));
  const double expected = std::lerp(fitted(condition, knot), fitted(condition, other), share);
  return {level - expected, error_slope(scale(species), scale(species).amount((level + expected) / 2))};
}

bool ResponseFit::fit(Workers& workers) {
  time_.emplace(conditions_, knot_counts_, from_rest, first_reach);
  if (!fit_curves(workers, 3)) return false;
  for (Index pass = 0; pass < 4; ++pass) {
    estimate_loading();
    if (!fit_curves(workers, 3)) return false;
    if (pass == 1) choose_time_modes(workers);
  }
  return fit_curves(workers, 10);
}

}  // namespace kinetrace
