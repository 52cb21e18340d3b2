#pragma once
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "lib/core/findings.hpp"
#include "lib/effects/responses.hpp"
#include "lib/predict/validation.hpp"

namespace kinetrace {

class Predictor;

enum class Tempo : std::uint8_t { step, refine };

/// Counts by name, such as "missing_readings".
using Counters = std::map<std::string, std::uint64_t>;

/// What an engine has found, as of one observation.
struct Results {
  Tempo tempo = Tempo::step;
  std::uint64_t observations = 0;
  /// The latest time observed.
  double time = 0;

  /// Most probable first. No self-links.
  std::vector<Edge> edges;
  /// Strongest first.
  std::vector<Coupling> couplings;
  /// Best first.
  std::vector<Suggestion> suggestions;
  /// By observation, then species.
  std::vector<Estimate> states;
  std::vector<Forecast> forecasts;
  std::vector<HiddenInfluence> hidden_influences;
  /// Readings set aside as gross errors.
  std::vector<Estimate> outliers;
  /// Groups of species whose time courses the data cannot tell apart, largest first.
  std::vector<std::vector<Index>> indistinguishable;

  /// What cannot be identified and other limits of this result, as whole sentences.
  std::vector<std::string> caveats;
  /// What was chosen from the data or measured on it, such as "transform_power".
  std::map<std::string, double> figures;
  Counters counters;

  /// Refine alone gives these: the responses, and how they differ from those of the run's reference group.
  Responses responses, differences;
  /// By observation, then kinase, if the species are kinases whose sites were read.
  std::vector<KinaseActivity> kinases;

  /// The working model, to be asked through lib/predict/prediction.hpp. Only refinement makes one, and not
  /// from combined measurements. It does not travel in messages.
  std::shared_ptr<const Predictor> predictor;
  Validation validation;
};

}  // namespace kinetrace
