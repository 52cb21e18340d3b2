#include "lib/kinetics/cycle_fit.hpp"

#include <Eigen/Cholesky>
#include <Eigen/LU>

#include "lib/core/tuned.hpp"

namespace kinetrace {
namespace {

/// Fits are made at this power, and Account::merit() goes on from there.
constexpr double likelihood_power = 0.5;

auto as_array(std::span<float> values) { return Eigen::ArrayXf::Map(values.data(), std::ssize(values)); }
auto as_array(const float* values, std::size_t size) { return Eigen::ArrayXf::Map(values, size); }
auto as_vector(std::vector<double>& values) {
  return Eigen::VectorXd::Map(values.data(), std::ssize(values));
}

}  // namespace

double Account::merit(double power) const {
  const bool activated = std::ranges::any_of(links, &CycleLink::activates);
  return power / likelihood_power * log_likelihood +
         tuned::parameter_price * (log_evidence - log_likelihood) -
         (activated ? 0 : tuned::unactivated_price);
}

CycleFit::CycleFit(const ResponseFit& response, const MeasuredSignals& signals, const Dictionary& dictionary,
                   Index target)
    : signals_(signals),
      prior_(signals, dictionary, target),
      likelihood_(response, signals, target),
      runner_(signals),
      spare_(signals.blank()),
      scratch_(spare_),
      share_(likelihood_.size()),
      residuals_(share_),
      weighted_(share_) {}

std::size_t CycleFit::first_coordinate(const Account& account, std::size_t slot) const {
  std::size_t first = CyclePrior::own_count;
  for (const CycleLink& link : std::span(account.links).first(slot)) first += prior_.coordinates_of(link);
  return first;
}

Account CycleFit::with(const Account& account, const CycleLink& link, double weight_coordinate) const {
  Account grown{account.links, account.coordinates};
  const auto place = grown.links.insert(std::ranges::upper_bound(grown.links, link), link);
  const auto first = grown.coordinates.begin() + first_coordinate(grown, place - grown.links.begin());
  *grown.coordinates.insert(first, prior_.coordinates_of(link), 0) = weight_coordinate;
  return grown;
}

Account CycleFit::without(const Account& account, std::size_t slot) const {
  Account shrunk{account.links, account.coordinates};
  shrunk.coordinates.erase(shrunk.coordinates.begin() + first_coordinate(account, slot),
                           shrunk.coordinates.begin() + first_coordinate(account, slot + 1));
  shrunk.links.erase(shrunk.links.begin() + slot);
  return shrunk;
}

void CycleFit::solve_linear_part(Account& account) {
  const std::size_t size = likelihood_.size();
  const auto ones = as_array(likelihood_.ones().data(), size);
  const auto share = as_array(share_);
  const auto precisions = as_array(likelihood_.precisions(judged_.likeliest_share), size);
  const auto [background, gain] = std::pair(prior_.background_prior, prior_.gain_prior);
  auto residuals = as_array(residuals_);
  residuals = as_array(likelihood_.readings().data(), size) - float(background.mean) * ones -
              float(gain.mean) * share;

  const auto product = [&](const auto& a, const auto& b) {
    return likelihood_power * (a * b * precisions).sum();
  };
  const double both = background.sd * gain.sd * product(ones, share);
  const Eigen::Matrix2d curvature{{1 + background.sd * background.sd * product(ones, ones), both},
                                  {both, 1 + gain.sd * gain.sd * product(share, share)}};
  const Eigen::Vector2d slope(background.sd * product(ones, residuals), gain.sd * product(share, residuals));
  Eigen::Vector2d best = curvature.inverse() * slope;
  // An active form cannot be read as less than the inactive one.
  const double least_gain = -0.9 * gain.mean / gain.sd;
  if (!(best[1] > least_gain)) best = {(slope[0] - both * least_gain) / curvature(0, 0), least_gain};
  as_vector(account.coordinates).head<2>() = best;
  residuals -= float(background.sd * best[0]) * ones + float(gain.sd * best[1]) * share;
  as_array(weighted_) = residuals.square();
  judged_ = likelihood_.judge(weighted_, likelihood_power);
}

void CycleFit::set_cycle(const Account& account, Cycle& cycle) const {
  prior_.set_own(account.coordinates.data(), cycle);
  cycle.influences.clear();
  for (std::size_t slot = 0; slot < account.links.size(); ++slot)
    cycle.influences.push_back(
        prior_.influence(account.links[slot], &account.coordinates[first_coordinate(account, slot)]));
}

double CycleFit::evaluate(Account& account) {
  set_cycle(account, cycle_);
  shaped_.resize(std::max(shaped_.size(), account.links.size()), spare_);
  for (std::size_t slot = 0; slot < account.links.size(); ++slot)
    shape_signal(cycle_.influences[slot], signals_, shaped_[slot], scratch_);
  likelihood_.to_modes(runner_.run(cycle_, shaped_), share_.data());
  for (Index turn = 0, before = no_index; turn < 3 && before != judged_.likeliest_share; ++turn) {
    before = judged_.likeliest_share;
    solve_linear_part(account);
  }
  prior_.set_own(account.coordinates.data(), cycle_);
  account.log_likelihood = judged_.log_likelihood;
  account.squared_error = as_array(weighted_).sum();
  return judged_.log_likelihood - 0.5 * as_vector(account.coordinates).squaredNorm();
}

void CycleFit::difference(const Cycle& changed, double step, float* out) {
  likelihood_.to_modes(runner_.run(changed, shaped_), out);
  auto change = as_array({out, share_.size()});
  change = (change - as_array(share_)) * static_cast<float>(cycle_.gain / step);
}

void CycleFit::products(const float* modes, std::size_t count, double* out) {
  const std::size_t size = likelihood_.size();
  as_array(weighted_) = static_cast<float>(likelihood_power) * as_array(modes, size) *
                        as_array(likelihood_.precisions(judged_.likeliest_share), size);
  kernels::weigh_float_rows({jacobian_.data(), count, size}, weighted_.data(), out);
}

void CycleFit::linearise(const Account& account) {
  constexpr double step = 0.02;
  const std::size_t size = likelihood_.size();
  std::vector<double> at = account.coordinates;
  jacobian_.resize((at.size() + 1) * size);
  const auto row = [&](std::size_t coordinate) { return &jacobian_[coordinate * size]; };
  as_array({row(CyclePrior::background), size}) =
      static_cast<float>(prior_.background_prior.sd) * as_array(likelihood_.ones().data(), size);
  as_array({row(CyclePrior::gain), size}) = static_cast<float>(prior_.gain_prior.sd) * as_array(share_);

  Cycle changed = cycle_;
  for (const Index own : {CyclePrior::rate, CyclePrior::basal, CyclePrior::saturation}) {
    at[own] += step;
    prior_.set_own(at.data(), changed);
    difference(changed, step, row(own));
    at[own] -= step;
  }
  changed = cycle_;
  for (std::size_t slot = 0, first = CyclePrior::own_count; slot < account.links.size(); ++slot) {
    const std::size_t end = first + prior_.coordinates_of(account.links[slot]);
    for (std::size_t coordinate = first; coordinate < end; ++coordinate) {
      at[coordinate] += step;
      changed.influences[slot] = prior_.influence(account.links[slot], &at[first]);
      at[coordinate] -= step;
      if (coordinate == first + 1) std::swap(shaped_[slot], spare_);
      if (coordinate > first) shape_signal(changed.influences[slot], signals_, shaped_[slot], scratch_);
      difference(changed, step, row(coordinate));
    }
    if (end > first + 1) std::swap(shaped_[slot], spare_);
    changed.influences[slot] = cycle_.influences[slot];
    first = end;
  }

  curvature_.setZero(std::ssize(at), std::ssize(at));
  for (std::size_t coordinate = 0; coordinate < at.size(); ++coordinate)
    products(row(coordinate), coordinate + 1, curvature_.col(coordinate).data());
  curvature_.diagonal().array() = curvature_.diagonal().array() * (1 + 1e-6) + 1;
  slope_.resize(std::ssize(at));
  products(residuals_.data(), at.size(), slope_.data());
  slope_ -= as_vector(at);
}

void CycleFit::fit(Account& account, double of_use) {
  constexpr Index most_iterations = 25;
  constexpr double longest_step = 1.5;
  constexpr double farthest = 6;
  constexpr double tolerance = 0.1;
  double density = evaluate(account);
  double damping = 0.5;
  double occam = 0;
  Account trial = account;
  Eigen::LLT<Eigen::MatrixXd, Eigen::Upper> factor;
  for (Index iteration = 0; iteration < most_iterations; ++iteration) {
    linearise(account);
    factor.compute(curvature_);
    occam = factor.matrixLLT().diagonal().array().log().sum();
    const double promised = 0.5 * slope_.dot(factor.solve(slope_));
    if (promised < tolerance || (iteration > 1 && density + 4 * promised - occam < of_use)) break;
    double gain = 0;
    for (Index attempt = 0; attempt < 5 && !(gain > 0); ++attempt) {
      factor.compute(curvature_ + damping * Eigen::MatrixXd::Identity(slope_.size(), slope_.size()));
      Eigen::VectorXd step = factor.solve(slope_);
      step *= std::min(1.0, longest_step / step.tail(step.size() - CyclePrior::rate).cwiseAbs().maxCoeff());
      as_vector(trial.coordinates) =
          (as_vector(account.coordinates) + step).cwiseMin(farthest).cwiseMax(-farthest);
      gain = evaluate(trial) - density;
      damping = gain > 0 ? damping / 3 : 6 * damping + 1;
    }
    if (!(gain > 0)) break;
    account = trial;
    density += gain;
    if (gain < 0.2 * tolerance) break;
  }
  account.log_evidence = std::isfinite(density - occam) ? density - occam : -HUGE_VAL;
}

void CycleFit::add_signal(Account account, double share, Waveform& signal) {
  evaluate(account);
  as_array(signal) +=
      static_cast<float>(share * cycle_.gain) * as_array(runner_.run(cycle_, shaped_).data(), signal.size()) +
      static_cast<float>(share * cycle_.background);
}

std::vector<Cycle> CycleFit::draws(const Account& account, Index count, Random& random) {
  Account drawn = account;
  evaluate(drawn);
  linearise(drawn);
  const Eigen::LLT<Eigen::MatrixXd, Eigen::Upper> factor(curvature_);
  const Eigen::VectorXd centre = as_vector(drawn.coordinates);
  std::vector<Cycle> cycles(count);
  for (Cycle& cycle : cycles) {
    Eigen::VectorXd step(centre.size());
    for (double& coordinate : step) coordinate = random.normal();
    if (factor.info() != Eigen::Success) step.setZero();
    as_vector(drawn.coordinates) = centre + factor.matrixU().solve(step);
    // Background and gain are known sharply given the rest, but along a curve that no normal can follow.
    evaluate(drawn);
    cycle = cycle_;
  }
  return cycles;
}

std::vector<CycleFit::Promise> CycleFit::promises(const Account& account, std::span<const CycleLink> links) {
  Account base = account;
  evaluate(base);
  linearise(base);
  const Eigen::LLT<Eigen::MatrixXd, Eigen::Upper> factor(curvature_);
  const Eigen::Index count = slope_.size();
  float* added = &jacobian_[count * likelihood_.size()];
  Cycle changed = cycle_;
  changed.influences.emplace_back();
  shaped_.resize(std::max(shaped_.size(), changed.influences.size()), spare_);

  std::vector<Promise> found;
  Eigen::VectorXd overlaps(count + 1);
  Eigen::VectorXd matches(count + 1);
  constexpr double trial_weight = -1;
  std::vector<double> coordinates{trial_weight};
  for (const CycleLink& link : links) {
    coordinates.resize(prior_.coordinates_of(link));
    changed.influences.back() = prior_.influence(link, coordinates.data());
    shape_signal(changed.influences.back(), signals_, shaped_[account.links.size()], scratch_);
    difference(changed, 1, added);
    products(added, count + 1, overlaps.data());
    kernels::weigh_float_rows({residuals_.data(), 1, residuals_.size()}, weighted_.data(), matches.data());
    const Eigen::VectorXd absorbed = factor.solve(overlaps.head(count));
    const double spread = overlaps[count] - absorbed.dot(overlaps.head(count)) + 0.05;
    const double match = matches[0] - absorbed.dot(slope_);
    const double times = std::max(match / spread, 0.0);
    found.push_back({link, 0.5 * (times * match - std::log1p(std::max(spread, 0.0))),
                     trial_weight + std::clamp(std::log(times + 1e-9) / 0.8, -1.5, 2.0)});
  }
  return found;
}

}  // namespace kinetrace
