#include "lib/effects/study.hpp"

#include <map>
#include <numbers>
#include <numeric>

#include "lib/core/moments.hpp"
#include "lib/core/tuned.hpp"
#include "lib/effects/left_loading.hpp"

namespace kinetrace {
namespace {

/// With fewer degrees of freedom between replicates, the noise is also judged by what smooth curves leave.
constexpr double enough_freedom = 4;

/// No reading is taken to be more exact than a hundredth of the least change that matters.
void add_scatter(CurveEvidence& evidence, const Scatter& scatter, const LogReadings& readings) {
  evidence.freedom += scatter.freedom;
  evidence.squares += scatter.squares + evidence.freedom * std::pow(0.01 * readings.least_change, 2);
}

bool is_testable(const CurveEvidence& evidence) { return evidence.informs() && evidence.squares > 0; }

}  // namespace

bool for_each_species(Workers& workers, Index count, const std::function<void(Index)>& work) {
  const std::size_t tasks = std::min<std::size_t>(count, 256);
  return workers.run("Finding the responses", tasks, [&](std::size_t task, std::size_t) {
    for (std::size_t species = task * count / tasks; species < (task + 1) * count / tasks; ++species)
      work(static_cast<Index>(species));
  });
}

ResponseStudy::ResponseStudy(const CleanHistory& clean, const Conditions& conditions,
                             const Experiment& experiment, const Options& options)
    : kind_(conditions, clean.raw(), options.log2_per_unit),
      plan_(conditions, experiment.inputs, kind_.are_ratios),
      readings_(log_readings(clean, conditions, kind_, plan_.arms, options.least_response)),
      straying_(straying_root(conditions)),
      noise_(readings_.size()),
      misfits_(readings_.size()) {
  for (const ArmComparison& comparison : plan_.all) baselines_.push_back(baselines_of(plan_, comparison));
  std::map<std::pair<double, bool>, Index> numbers;
  for (Index treatment = 0; treatment < plan_.treatments.size(); ++treatment) {
    const std::pair key(plan_.treatments[treatment].start,
                        plan_.all[plan_.by_dose[treatment].back()].acts_before);
    const auto [place, is_new] = numbers.try_emplace(key, shapes_.size());
    if (is_new) shapes_.emplace_back(plan_.times, key.first, key.second);
    shapes_of_.push_back(place->second);
  }
}

ResponseStudy::ResponseStudy(const CleanHistory& clean, const Experiment& experiment, const Options& options,
                             Workers& workers)
    : ResponseStudy(clean, Conditions(clean.history()), experiment, options) {
  choose_noise(workers);
  if (kind_.in_log2)
    remove_left_loading(clean.sample_sd() * (kind_.are_amounts ? std::numbers::log2e : kind_.factor),
                        workers);
  fit_priors(workers);
  for_each_species(workers, species(), [&](Index one) { fit_own_noise(one); });
  measure_independence();
}

std::vector<Index> ResponseStudy::some_species(Index most) const {
  const std::size_t count = std::min(most, species());
  std::vector<Index> chosen(count);
  for (std::size_t place = 0; place < count; ++place) chosen[place] = place * species() / count;
  return chosen;
}

ResponseStudy::ArmsEvidence ResponseStudy::arms_evidence(const LogReadings& readings,
                                                         SeriesNoise noise) const {
  ArmsEvidence found{.arms = arm_evidence(readings, plan_.arms, noise, straying_)};
  for (const CurveEvidence& arm : found.arms) {
    const CurveEvidence left = replicate_evidence(arm);
    found.replicates.push_back({left.freedom > 0 ? left.squares : 0, left.freedom});
    found.all_replicates = found.all_replicates + found.replicates.back();
    found.log_spread += left.log_spread;
  }
  return found;
}

CurveEvidence ResponseStudy::compare(const ArmsEvidence& arms, Index comparison) const {
  const ArmComparison& one = plan_.all[comparison];
  return difference_evidence(arms.arms[one.arm],
                             one.control == no_index
                                 ? CurveEvidence()
                                 : at_read_knots(arms.arms[one.control], plan_.arms[one.control]),
                             baselines_[comparison]);
}

std::vector<Scatter> ResponseStudy::misfits(const ArmsEvidence& arms, Scatter prior) const {
  std::vector<Scatter> left(plan_.all.size());
  for (Index comparison = 0; comparison < left.size(); ++comparison) {
    CurveEvidence evidence = compare(arms, comparison);
    if (!is_testable(evidence)) continue;
    const Shapes& prior_shapes = shapes(plan_.all[comparison].treatment);
    left[comparison].freedom = evidence.freedom;
    evidence.squares += prior.squares;
    evidence.freedom += prior.freedom;
    left[comparison].squares =
        std::max(prior_shapes.expected_left(evidence, prior_shapes.match(evidence)) - prior.squares, 0.0);
  }
  return left;
}

double ResponseStudy::log_factor(const CurveEvidence& evidence, Index comparison) const {
  const Shapes& prior = shapes(plan_.all[comparison].treatment);
  const Shapes::Match match = prior.match(evidence);
  return match.log_scale + std::log((prior.by_kind(match) * prior.even_weights()).sum());
}

// Of a few of its comparisons, each as likely to hold a response as not.
double ResponseStudy::log_likelihood(Index species, SeriesNoise noise) const {
  const ArmsEvidence arms = arms_evidence(readings_[species], noise);
  const std::size_t stride =
      std::max<std::size_t>(plan_.all.size() * std::min<Index>(this->species(), 128) / 128, 1);
  double sum = 0;
  for (std::size_t comparison = species % stride; comparison < plan_.all.size(); comparison += stride) {
    CurveEvidence evidence = compare(arms, comparison);
    add_scatter(evidence, {}, readings_[species]);
    if (!is_testable(evidence)) continue;
    const double some = log_factor(evidence, comparison);
    sum += std::max(some, 0.0) + std::log1p(std::exp(-std::abs(some))) -
           (evidence.freedom * std::log(evidence.squares) + evidence.log_spread) / 2;
  }
  return sum;
}

void ResponseStudy::choose_noise(Workers& workers) {
  const std::vector<Index> sample = some_species(128);
  std::map<std::pair<Index, Index>, double> known;
  const auto likelihood_of = [&](SeriesNoise noise) {
    const auto [place, is_new] = known.try_emplace({noise.offset, noise.straying});
    if (!is_new) return place->second;
    Eigen::VectorXd each = Eigen::VectorXd::Zero(std::ssize(sample));
    for_each_species(workers, sample.size(),
                     [&](Index one) { each[one] = log_likelihood(sample[one], noise); });
    return place->second = each.sum();
  };
  const auto climb = [&](Index SeriesNoise::* ladder, Index lowest, Index steps) {
    const auto moves_to = [&](Index step) {
      SeriesNoise trial = common_noise_;
      trial.*ladder = step;
      if (step < lowest || step >= steps || !(likelihood_of(trial) > likelihood_of(common_noise_) + 1e-3))
        return false;
      common_noise_ = trial;
      return true;
    };
    for (Index turn = 0; turn < steps; ++turn) {
      if (!moves_to(common_noise_.*ladder + 1) && !moves_to(common_noise_.*ladder - 1)) break;
    }
  };
  // A series that was divided by its first reading has that reading's error throughout.
  const Index least_offset = kind_.start_is_fixed ? SeriesNoise::offset_of_one_reading : 0;
  common_noise_.offset = least_offset;
  for (Index turn = 0; turn < 2; ++turn) {
    climb(&SeriesNoise::offset, least_offset, SeriesNoise::offset_steps);
    climb(&SeriesNoise::straying, 0, SeriesNoise::straying_steps);
  }
}

double ResponseStudy::chance_of_rest(Index species) const {
  const ArmsEvidence arms = arms_evidence(readings_[species], common_noise_);
  double clearest = -HUGE_VAL;
  for (Index comparison = 0; comparison < plan_.all.size(); ++comparison) {
    CurveEvidence evidence = compare(arms, comparison);
    add_scatter(evidence, {}, readings_[species]);
    if (is_testable(evidence)) clearest = std::max(clearest, log_factor(evidence, comparison));
  }
  return 1 / (1 + std::exp(clearest));
}

void ResponseStudy::remove_left_loading(double removed_sd, Workers& workers) {
  const std::vector<Index> sample = some_species(1000);
  LeftLoading loading(plan_.arms, readings_, sample, removed_sd, kind_.are_ratios);
  if (!loading.exists()) return;
  std::vector<double> chances(sample.size());
  for (Index turn = 0; turn < 3; ++turn) {
    for_each_species(workers, sample.size(), [&](Index one) { chances[one] = chance_of_rest(sample[one]); });
    for (std::size_t one = 0; one < sample.size(); ++one) loading.add(readings_[sample[one]], chances[one]);
    const Eigen::ArrayXXf errors = loading.take_errors();
    for (LogReadings& readings : readings_) readings.means -= errors;
  }
  choose_noise(workers);
}

void ResponseStudy::fit_priors(Workers& workers) {
  const std::vector<Index> sample = some_species(500);
  for (const Purpose purpose : {Purpose::testing, Purpose::measuring}) {
    Scatter& prior = priors_[static_cast<std::size_t>(purpose)];
    std::vector<ArmsEvidence> arms(sample.size());
    std::vector<Scatter> scatters(sample.size());
    for_each_species(workers, sample.size(), [&](Index one) {
      const LogReadings& readings = readings_[sample[one]];
      arms[one] = arms_evidence(purpose == Purpose::testing ? readings.softened() : readings, common_noise_);
      scatters[one] = arms[one].all_replicates;
    });
    prior = noise_prior(scatters, HUGE_VAL);
    const auto replicated =
        std::ranges::count_if(scatters, [](const Scatter& one) { return one.freedom > 0; });
    // Without replicates the prior is found by turns, and that for testing is a good start for the other.
    const Index turns = 4 * replicated >= std::ssize(sample) ? 0 : purpose == Purpose::testing ? 3 : 1;
    if (turns == 1) prior = priors_.front();
    for (Index turn = 0; turn < turns && !workers.cancelled(); ++turn) {
      for_each_species(workers, sample.size(), [&](Index one) {
        const std::vector<Scatter> left = misfits(arms[one], prior);
        scatters[one] = std::accumulate(left.begin(), left.end(), Scatter()) * (left.size() > 1 ? 0.5 : 1);
      });
      prior = noise_prior(scatters, tuned::unreplicated_prior_freedom);
    }
  }
}

// A species' series may hang together more than most do, if its replicates show it.
void ResponseStudy::fit_own_noise(Index species) {
  SeriesNoise& noise = noise_[species] = common_noise_;
  ArmsEvidence arms = arms_evidence(readings_[species], noise);
  if (arms.all_replicates.freedom < enough_freedom) {
    if (plan_.all.size() > 1) misfits_[species] = misfits(arms, priors_.back());
    return;
  }
  const auto likelihood_of = [](const ArmsEvidence& found) {
    return -(found.all_replicates.freedom * std::log(found.all_replicates.squares + 1e-300) +
             found.log_spread) /
           2;
  };
  for (const auto& [ladder, steps] : {std::pair(&SeriesNoise::offset, SeriesNoise::offset_steps),
                                      std::pair(&SeriesNoise::straying, SeriesNoise::straying_steps)}) {
    for (SeriesNoise trial = noise; ++(trial.*ladder) < steps; noise = trial) {
      ArmsEvidence tried = arms_evidence(readings_[species], trial);
      if (!(likelihood_of(tried) > likelihood_of(arms) + tuned::own_noise_price)) break;
      arms = std::move(tried);
    }
  }
}

// Species whose errors have a mean squared correlation r2 are worth 1 / (1 + count r2) each.
void ResponseStudy::measure_independence() {
  const std::vector<Index> sample = some_species(200);
  if (sample.size() < 2) return;
  Eigen::MatrixXf errors(readings_.front().means.size(), std::ssize(sample));
  double freedom = 0;
  for (Eigen::Index column = 0; column < errors.cols(); ++column) {
    const ReplicateErrors own(readings_[sample[column]].softened(), plan_.arms);
    errors.col(column) = own.values.reshaped() / (own.values.matrix().norm() + 1e-30F);
    freedom = std::max<double>(freedom, own.freedom);
  }
  Moments squared;
  for (Eigen::Index a = 0; a < errors.cols(); ++a) {
    for (Eigen::Index b = 0; b < a; ++b) {
      if (const double product = errors.col(a).dot(errors.col(b)); product != 0)
        squared.add(product * product);
    }
  }
  // Where replicates cannot show it, it is taken to be as in the phosphoproteomes that we have seen.
  const double shared = freedom < enough_freedom ? 0.02 : std::max(squared.mean() - 1 / freedom, 0.0);
  independence_ = 1 / (1 + shared * (species() - 1));
}

std::vector<CurveEvidence> ResponseStudy::evidence(Index species, Purpose purpose, double lent) const {
  const LogReadings& readings = readings_[species];
  const ArmsEvidence arms =
      arms_evidence(purpose == Purpose::testing ? readings.softened() : readings, noise_[species]);
  const std::vector<Scatter>& left = misfits_[species];
  const Scatter all_left = std::accumulate(left.begin(), left.end(), Scatter());
  std::vector<CurveEvidence> found;
  for (Index comparison = 0; comparison < plan_.all.size(); ++comparison) {
    CurveEvidence& evidence = found.emplace_back(compare(arms, comparison));
    if (!is_testable(evidence)) {
      evidence = {};
      continue;
    }
    const ArmComparison& one = plan_.all[comparison];
    Scatter others = arms.all_replicates + arms.replicates[one.arm] * -1;
    if (one.control != no_index) others = others + arms.replicates[one.control] * -1;
    // Comparisons share their controls, so each counts for half.
    if (!left.empty()) others = (all_left + left[comparison] * -1) * 0.5;
    others.squares = std::max(others.squares, 0.0);
    add_scatter(evidence, (others + priors_[static_cast<std::size_t>(purpose)]) * lent, readings);
  }
  return found;
}

}  // namespace kinetrace
