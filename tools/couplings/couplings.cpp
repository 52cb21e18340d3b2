#include <algorithm>
#include <cmath>

#include "adapters/common/error.hpp"
#include "adapters/open/open_run.hpp"
#include "adapters/session/name_index.hpp"
#include "lib/maxent/resampling.hpp"
#include "tools/cli/settings_arguments.hpp"
#include "tools/cli/terminal.hpp"
#include "tools/couplings/errors.hpp"
#include "tools/couplings/survey.hpp"

namespace kinetrace::cli {
namespace {

CouplingWindow window_of(const PreparedGroup& group, bool logarithm, bool pseudo_inverse) {
  CouplingWindow window{static_cast<Index>(group.names.species.size()), {}, pseudo_inverse};
  for (const Observation& observation : group.observations) {
    for (Index i = 0; i < window.species; ++i) {
      const double value = observation.flags[i] == Flag::ok ? observation.values[i] : no_value;
      window.values.push_back(logarithm ? std::log(value) : value);
    }
  }
  return window;
}

/// The reference's edges between nodes numbered as the species are, and then in their own order.
std::vector<std::array<Index, 2>> number_reference(const std::vector<NamedEdge>& edges, const Names& names,
                                                   const std::string& file) {
  const NameIndex species(names.species);
  std::map<std::string, Index> others;
  const auto number = [&](std::string_view name) {
    const Index found = species.find(name);
    if (found != no_index) return found;
    return others.try_emplace(in_lower_case(name), names.species.size() + others.size()).first->second;
  };
  std::vector<std::array<Index, 2>> links;
  links.reserve(edges.size());
  for (const NamedEdge& edge : edges) links.push_back({number(edge.source), number(edge.target)});
  if (std::ranges::none_of(
          links, [&](const auto& link) { return std::min(link[0], link[1]) < names.species.size(); }))
    throw InputError("{} names none of the run's species, such as \"{}\".", file, names.species.at(0));
  return links;
}

class Couplings : public Command {
 public:
  CommandHelp help() const override {
    return {"couplings",
            "Find maximum-entropy couplings, their hubs, topology and stability",
            {"kinetrace couplings sites.csv --error 15% --out couplings",
             "kinetrace couplings timecourse.csv --pseudo-inverse --reference known.sif --out couplings"}};
  }

  std::vector<Argument> arguments() override {
    return with_reading_arguments(
        {{"FILE", "The readings", &file_, true},
         {"--out", "Folder for the result files", &out_, true},
         {"--pseudo-inverse", "The published pseudo-inverse instead of the regularised default",
          &pseudo_inverse_},
         {"--log", "Use the logarithms of the values", &logarithm_},
         {"--error", "Leave out species that vary less than this: 0.2, 15%, or a table species,error",
          &error_},
         {"--reference", "A known network (SIF, or a table source,target) to measure accuracy against",
          &reference_},
         {"--most", "How many of the strongest couplings to keep (default 2000, or 5 for each species)",
          &most_},
         {"--resamples", "Resamples for the stability of each coupling (default 100)", &resamples_},
         {"--threads", "Threads to use (default all); results do not depend on it", &threads_}},
        flags_);
  }

  int run() override {
    if (most_ && (*most_ == 0 || *most_ > 1'000'000))
      throw InputError("--most must be between 1 and 1000000.");
    const Settings settings = load_settings(flags_);
    const Run source = open_run(file_, settings);
    std::vector<std::filesystem::path> inputs = input_files(file_, settings);
    inputs.insert(inputs.end(), {error_, reference_});
    open_result_folder(out_, inputs);
    const PreparedRun prepared = prepare_run(source.replay);
    const MeasurementErrors errors(error_, source, prepared);

    AnalysisOutput output{"couplings", blank_results(prepared)};
    const Options options = parse_settings(prepared.description.settings).options;
    std::vector<CouplingSurvey> surveys;
    std::string text;
    for (std::size_t g = 0; g < prepared.groups.size(); ++g) {
      surveys.push_back(survey(prepared.groups[g], errors, options, output.results.groups[g].results));
      text += survey_text(surveys.back(), output.results.groups[g]);
    }
    present_surveys(surveys, output);
    fmt::print("{}{}", text,
               write_analysis(out_, prepared.description, source.provenance, std::move(output)));
    return 0;
  }

 private:
  CouplingSurvey survey(const PreparedGroup& group, const MeasurementErrors& errors, const Options& options,
                        Results& results) const {
    const bool pseudo_inverse = pseudo_inverse_ || options.pseudo_inverse_couplings;
    CouplingWindow window = window_of(group, false, pseudo_inverse);
    const std::vector<Index> quiet = quiet_species(window, errors.of(group.names, window));
    if (logarithm_) window = window_of(group, true, pseudo_inverse);
    remove_species(window, quiet);

    CouplingSurvey found{
        solve_couplings(window, most_.value_or(std::max<std::size_t>(2000, 5 * window.species)))};
    const std::vector<Coupling>& strongest = results.couplings = found.solution.strongest;
    std::vector<bool> kept;
    kept.reserve(found.solution.self_couplings.size());
    for (const double self : found.solution.self_couplings) kept.push_back(!std::isnan(self));
    const std::size_t kept_count = std::count(kept.begin(), kept.end(), true);
    if (kept_count < 2) {
      throw InputError(
          "{}: couplings need two species that are read three times and vary more than their error; {} of {} "
          "do.",
          file_, kept_count, window.species);
    }
    if (!reference_.empty())
      found.distances = reference_distances(
          strongest, kept, number_reference(read_edge_list(reference_), group.names, reference_));
    found.sweep = sweep_thresholds(strongest, window.species, options.seed);
    ThreadWorkers workers = terminal_workers(threads_);
    auto stability = coupling_stability(window, strongest, resamples_, options.seed, workers);
    if (!stability) throw std::runtime_error("interrupted; no results were written.");
    found.stability = std::move(*stability);

    results.figures = {{"ridge", found.solution.ridge},
                       {"pseudo_inverse", pseudo_inverse},
                       {"logarithm", logarithm_},
                       {"resamples", resamples_}};
    results.counters = {{"species_below_their_error", quiet.size()},
                        {"constant_or_unread_species", window.species - kept_count - quiet.size()}};
    results.caveats.emplace_back(
        "Couplings are statistical dependences without direction; they are not causal edges.");
    if (!quiet.empty())
      results.caveats.push_back(
          fmt::format("{} species vary no more than their error, and were left out.", quiet.size()));
    if (window.observations() <= kept_count) {
      results.caveats.push_back(
          fmt::format("{} observations cannot separate direct from indirect dependence among {} species.",
                      window.observations(), kept_count));
    }
    return found;
  }

  std::string file_;
  std::string out_;
  std::string error_;
  std::string reference_;
  bool pseudo_inverse_ = false;
  bool logarithm_ = false;
  std::optional<std::uint64_t> most_;
  std::uint64_t resamples_ = 100;
  std::uint64_t threads_ = 0;
  SettingsFlags flags_;
};

const Registered<Couplings> couplings_command;

}  // namespace
}  // namespace kinetrace::cli
