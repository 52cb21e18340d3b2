#pragma once
#include "lib/core/random.hpp"
#include "lib/kinetics/curve_likelihood.hpp"
#include "lib/kinetics/cycle_prior.hpp"

namespace kinetrace {

/// One set of links that may drive a target, at its likeliest parameters.
struct Account {
  /// Rising.
  std::vector<CycleLink> links;
  /// As CyclePrior lays them out.
  std::vector<double> coordinates;
  /// With the parameters integrated out by Laplace's method.
  double log_evidence = -HUGE_VAL;
  double log_likelihood = 0;
  /// The sum of its residuals' squares, in levels.
  double squared_error = 0;

  /// The log evidence with the likelihood raised to `power`, less a price if nothing activates it.
  double merit(double power) const;
};

/// Fits cycles to one target by the method of Levenberg and Marquardt.
class CycleFit {
 public:
  CycleFit(const ResponseFit& response, const MeasuredSignals& signals, const Dictionary& dictionary,
           Index target);

  /// Moves the account to its optimum and sets its evidence. Gives up early once that cannot reach `of_use`.
  void fit(Account& account, double of_use = -HUGE_VAL);
  /// The log posterior density where it stands.
  double density(Account& account) { return evaluate(account); }

  Account empty() const { return {{}, std::vector<double>(CyclePrior::own_count)}; }
  Account with(const Account& account, const CycleLink& link, double weight_coordinate) const;
  Account without(const Account& account, std::size_t slot) const;

  /// What a further link would add to a fitted account's log density, were the cycle linear in it.
  struct Promise {
    CycleLink link;
    double gain = 0;
    double weight_coordinate = 0;
  };
  std::vector<Promise> promises(const Account& account, std::span<const CycleLink> links);

  /// Adds `share` of the signal that an account gives its target.
  void add_signal(Account account, double share, Waveform& signal);
  Cycle cycle_of(Account account) {
    evaluate(account);
    return cycle_;
  }
  /// From the normal approximation to a fitted account's posterior.
  std::vector<Cycle> draws(const Account& account, Index count, Random& random);

 private:
  std::size_t first_coordinate(const Account& account, std::size_t slot) const;
  void set_cycle(const Account& account, Cycle& cycle) const;
  /// Runs the cycle, and solves for its background and gain. Returns the log posterior density.
  double evaluate(Account& account);
  void solve_linear_part(Account& account);
  /// Sets the curvature and slope of the log density, at the account that was evaluated last.
  void linearise(const Account& account);
  /// The change of the fit, in modes, if the cycle ran as `changed`, divided by `step`.
  void difference(const Cycle& changed, double step, float* out);
  /// The weighted products of `modes` with the first `count` rows of the Jacobian.
  void products(const float* modes, std::size_t count, double* out);

  const MeasuredSignals& signals_;
  CyclePrior prior_;
  CurveLikelihood likelihood_;
  CycleRunner runner_;

  Cycle cycle_;
  std::vector<Waveform> shaped_;
  Waveform spare_, scratch_;
  CurveLikelihood::Modes share_, residuals_, weighted_;
  CurveLikelihood::Fit judged_;
  /// A row for each coordinate.
  std::vector<float> jacobian_;
  Eigen::MatrixXd curvature_;
  Eigen::VectorXd slope_;
};

}  // namespace kinetrace
