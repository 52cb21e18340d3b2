#pragma once
// For lib's own source files: it includes Eigen.
#include "lib/effects/shapes.hpp"

namespace kinetrace {

/// Responses are tested on softened readings, and measured on the readings as they are.
enum class Purpose : std::uint8_t { testing, measuring };

/// One group's readings as comparisons, with a model of their noise. It refers to nothing else.
class ResponseStudy {
 public:
  /// It is incomplete if the workers were cancelled.
  ResponseStudy(const CleanHistory& clean, const Experiment& experiment, const Options& options,
                Workers& workers);

  const ReadingKind& kind() const { return kind_; }
  const Comparisons& plan() const { return plan_; }
  Index species() const { return static_cast<Index>(readings_.size()); }
  const LogReadings& readings(Index species) const { return readings_[species]; }
  const Shapes& shapes(Index treatment) const { return shapes_[shapes_of_[treatment]]; }
  /// What one species is worth as a witness of the others, given how far they share their noise: up to 1.
  double independence() const { return independence_; }

  /// For each comparison. It includes the share `lent` of what other conditions and species say of the noise.
  std::vector<CurveEvidence> evidence(Index species, Purpose purpose, double lent = 1) const;

 private:
  struct ArmsEvidence {
    std::vector<CurveEvidence> arms;
    std::vector<Scatter> replicates;
    Scatter all_replicates;
    double log_spread = 0;
  };
  ResponseStudy(const CleanHistory& clean, const Conditions& conditions, const Experiment& experiment,
                const Options& options);
  ArmsEvidence arms_evidence(const LogReadings& readings, SeriesNoise noise) const;
  CurveEvidence compare(const ArmsEvidence& arms, Index comparison) const;
  std::vector<Scatter> misfits(const ArmsEvidence& arms, Scatter prior) const;
  double log_likelihood(Index species, SeriesNoise noise) const;
  void choose_noise(Workers& workers);
  double chance_of_rest(Index species) const;
  void remove_left_loading(double removed_sd, Workers& workers);
  double log_factor(const CurveEvidence& evidence, Index comparison) const;
  void fit_priors(Workers& workers);
  void fit_own_noise(Index species);
  void measure_independence();
  std::vector<Index> some_species(Index most) const;

  ReadingKind kind_;
  Comparisons plan_;
  std::vector<LogReadings> readings_;
  Eigen::MatrixXd straying_;
  std::vector<Eigen::MatrixXd> baselines_;
  std::vector<Shapes> shapes_;
  std::vector<Index> shapes_of_;
  SeriesNoise common_noise_;
  std::vector<SeriesNoise> noise_;
  /// For each species that has too few replicates, what each comparison's fit leaves over.
  std::vector<std::vector<Scatter>> misfits_;
  /// By purpose.
  std::array<Scatter, 2> priors_;
  double independence_ = 1;
};

/// Runs work(species) for each, some at a time. False if cancelled.
bool for_each_species(Workers& workers, Index count, const std::function<void(Index)>& work);

}  // namespace kinetrace
