#include "tools/latent/study.hpp"

#include <fmt/format.h>

#include <numeric>
#include <set>

#include "adapters/common/error.hpp"
#include "tools/cli/work_limit.hpp"

namespace kinetrace::cli {
namespace {

std::vector<Index> first_indices(std::size_t count) {
  std::vector<Index> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

/// Keeps those of `indices` whose scale is not 0. Their names go to `kept`, and the others' to `left_out`.
void keep_varying(std::vector<Index>& indices, std::span<const double> scales,
                  const std::vector<std::string>& names, std::vector<std::string>& kept,
                  std::vector<std::string>& left_out) {
  for (const Index i : indices) (scales[i] > 0 ? kept : left_out).push_back(names[i]);
  std::erase_if(indices, [&](Index i) { return scales[i] == 0; });
}

void check_time(const LatentStudy& study, const latent::AnalysisOptions& options, const std::string& place) {
  const latent::ExpectedTime time = latent::expected_time(study.data, options);
  const double hours = (time.fitting_s + options.bootstraps * time.each_bootstrap_s) / 3600;
  if (hours <= most_cpu_hours) return;
  const double affordable = std::floor((3600 * most_cpu_hours - time.fitting_s) / time.each_bootstrap_s);
  const std::string remedy =
      affordable < latent::samples_needed(0.95)
          ? "Use fewer series, times or species, or `kinetrace infer`."
          : fmt::format("Use --bootstraps {:.0f} or fewer, which resolve a --confidence of up to {:g}.",
                        affordable, std::floor(1e4 * (1 - 2 / (affordable + 1))) / 100);
  throw InputError("{}: the analysis could take {:.1f} hours of CPU, and the limit is {}. {}", place, hours,
                   most_cpu_hours, remedy);
}

void add_fit_caveats(const latent::Analysis& analysis, const latent::AnalysisOptions& options,
                     std::vector<std::string>& caveats) {
  const std::size_t hidden = analysis.fitted.model.shape.hidden;
  const latent::SystemChecks& system = analysis.system;
  if (system.spectral_radius >= 1)
    caveats.push_back(
        fmt::format("The model is not stable (spectral radius {:.3f}): it describes the steps measured, and "
                    "CB + D may not be identifiable.",
                    system.spectral_radius));
  if (system.controllability_rank < hidden || system.observability_rank < hidden)
    caveats.push_back(fmt::format("Of {} hidden states, {} are controllable and {} observable; fewer may do.",
                                  hidden, system.controllability_rank, system.observability_rank));
  if (hidden > 0 && !analysis.curve.empty() && hidden == analysis.curve.back().hidden)
    caveats.push_back(
        fmt::format("{} hidden states were the most tried; more might predict better.", hidden));
  if (analysis.stop != latent::Fit::Stop::converged)
    caveats.emplace_back("EM was stopped while the likelihood was still rising.");
  if (analysis.bootstrap.simulated)
    caveats.emplace_back(
        "The series are too few to resample, so the intervals come from series simulated from the model, and "
        "hold only as far as it does.");
  if (analysis.bootstrap.broken > 0)
    caveats.push_back(
        fmt::format("{} of {} bootstrap fits broke down, and count with the last model that they reached.",
                    analysis.bootstrap.broken, options.bootstraps));
  const auto count_failing = [&](double latent::InnovationCheck::* p) {
    return std::ranges::count_if(analysis.innovation_checks, [&](const auto& check) {
      return check.*p < 0.01 / analysis.innovation_checks.size();
    });
  };
  if (const auto count = count_failing(&latent::InnovationCheck::whiteness_p))
    caveats.push_back(fmt::format(
        "The innovations of {} species are not white: the model misses some of their dynamics.", count));
  if (const auto count = count_failing(&latent::InnovationCheck::normality_p))
    caveats.push_back(fmt::format("The innovations of {} species are not Gaussian.", count));
}

}  // namespace

LatentStudy prepare_study(const PreparedGroup& group, bool logarithm, bool quantile_normalise,
                          Results& results) {
  LatentStudy study{.logarithm = logarithm, .quantile_normalised = quantile_normalise};
  std::vector<Index> species = first_indices(group.names.species.size());
  std::vector<Index> inputs = first_indices(group.names.inputs.size());
  const auto collect = [&] {
    study.data = latent::collect_series(group.observations, group.names.series.size(), species, inputs);
    if (logarithm) results.counters["not_positive_for_logarithm"] = latent::take_logarithms(study.data);
  };
  collect();
  if (study.data.empty()) return study;
  const std::vector<double> scales = latent::Scaling::of(study.data).scales;
  std::vector<std::string> left_out;
  keep_varying(inputs, std::span(scales).subspan(species.size()), group.names.inputs, study.names.inputs,
               left_out);
  keep_varying(species, scales, group.names.species, study.names.species, left_out);
  collect();

  for (std::size_t s = 0; s < study.data.size(); ++s)
    if (study.data[s].steps() > 0) study.names.series.push_back(group.names.series[s]);
  std::erase_if(study.data, [](const latent::Series& series) { return series.steps() == 0; });
  if (quantile_normalise) latent::normalise_quantiles(study.data);

  results.counters["constant_or_unread"] = left_out.size();
  if (!left_out.empty())
    results.caveats.push_back(
        fmt::format("Left out, as constant or hardly read: {}.", fmt::join(left_out, ", ")));
  if (logarithm && results.counters["not_positive_for_logarithm"] > 0)
    results.caveats.push_back(fmt::format("{} values have no logarithm, and count as missing.",
                                          results.counters["not_positive_for_logarithm"]));
  return study;
}

void check_study(const LatentStudy& study, const latent::AnalysisOptions& options, const std::string& place) {
  constexpr std::size_t most_species = 300;
  constexpr std::size_t most_draws = 250'000'000;
  const latent::Shape shape{options.hidden.value_or(0), study.names.species.size(),
                            study.names.inputs.size()};
  const std::size_t transitions = latent::count_transitions(study.data);
  if (shape.species == 0) throw InputError("{}: no species varies.", place);
  if (transitions < latent::transitions_needed(shape)) {
    throw InputError(
        "{}: {} species, {} inputs and {} hidden states need at least {} steps from one time to the next, "
        "over all series; there are {}. "
        "Leave species out, or use `kinetrace infer`, whose model is sparse.",
        place, shape.species, shape.inputs, shape.hidden, latent::transitions_needed(shape), transitions);
  }
  if (shape.species > most_species || options.bootstraps > most_draws / (shape.species * shape.sources()))
    throw InputError("{}: the limits are {} species, and {} bootstraps x species x sources.", place,
                     most_species, most_draws);
  check_time(study, options, place);
}

std::vector<latent::Effect> ranked_effects(const LatentStudy& study, bool significant_only) {
  std::vector<latent::Effect> effects = study.analysis.bootstrap.effects;
  std::erase_if(effects, [&](const latent::Effect& effect) {
    return effect.source == effect.target || (significant_only && !effect.is_significant());
  });
  std::ranges::stable_sort(effects, std::greater(), [](const latent::Effect& effect) {
    return std::pair(effect.confidence, effect.sd > 0 ? std::abs(effect.weight) / effect.sd : 0);
  });
  return effects;
}

std::string largest_hubs(const GroupResults& group) {
  std::vector<std::size_t> targets(group.names.species.size() + group.names.inputs.size());
  for (const Edge& edge : group.results.edges) ++targets[edge.source];
  std::vector<Index> sources = first_indices(targets.size());
  std::ranges::stable_sort(sources, std::greater(), [&](Index source) { return targets[source]; });
  std::vector<std::string> words;
  for (const Index source : sources)
    if (targets[source] > 0 && words.size() < 6)
      words.push_back(fmt::format("{} ({})", group.names.source(source), targets[source]));
  return words.empty() ? "none" : fmt::format("{}", fmt::join(words, ", "));
}

void record_findings(const LatentStudy& study, const latent::AnalysisOptions& options, GroupResults& group) {
  const latent::Analysis& analysis = study.analysis;
  Results& results = group.results;
  group.names = study.names;
  std::set<Index> connected;
  for (const latent::Effect& effect : ranked_effects(study, true)) {
    results.edges.push_back({effect.source, effect.target, effect.confidence, effect.weight, effect.sd});
    connected.insert(effect.target);
    if (effect.source < study.names.species.size()) connected.insert(effect.source);
  }
  const double by_chance = ranked_effects(study, false).size() * (1 - options.confidence);
  results.figures = {{"hidden_states", analysis.fitted.model.shape.hidden},
                     {"log_likelihood", analysis.log_likelihoods.back()},
                     {"iterations", analysis.log_likelihoods.size() - 1},
                     {"bootstraps", options.bootstraps},
                     {"confidence", options.confidence},
                     {"edges", results.edges.size()},
                     {"edges_expected_by_chance", by_chance},
                     {"connected_species", connected.size()},
                     {"spectral_radius", analysis.system.spectral_radius},
                     {"hidden_spectral_radius", analysis.system.hidden_spectral_radius},
                     {"controllability_rank", analysis.system.controllability_rank},
                     {"observability_rank", analysis.system.observability_rank},
                     {"logarithm", study.logarithm},
                     {"quantile_normalised", study.quantile_normalised},
                     {"prior_on_b", options.shrink}};
  results.counters["bootstraps_at_iteration_limit"] = analysis.bootstrap.unconverged;
  results.counters["bootstraps_broken_down"] = analysis.bootstrap.broken;

  const std::vector<double> steps = latent::step_lengths(study.data);
  if (steps.back() > 1.5 * steps.front())
    results.caveats.push_back(
        fmt::format("Each time point is one step of the model, though they are {:g} to {:g} apart.",
                    steps.front(), steps.back()));
  if (by_chance >= 1)
    results.caveats.push_back(
        fmt::format("At this confidence, up to {:.0f} edges are expected by chance.", by_chance));
  add_fit_caveats(analysis, options, results.caveats);
}

}  // namespace kinetrace::cli
