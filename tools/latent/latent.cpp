#include <cmath>

#include "adapters/common/error.hpp"
#include "adapters/open/open_run.hpp"
#include "tools/cli/settings_arguments.hpp"
#include "tools/cli/terminal.hpp"
#include "tools/latent/study.hpp"

namespace kinetrace::cli {
namespace {

class Latent : public Command {
 public:
  CommandHelp help() const override {
    return {"latent",
            "Fit a state-space model with hidden states, and bootstrap its network",
            {"kinetrace latent replicates.csv --out latent",
             "kinetrace latent arrays.csv --log --quantile-normalise --hidden 9 --out latent",
             "kinetrace latent run.mcap --bootstraps 200 --confidence 95 --out latent"}};
  }

  std::vector<Argument> arguments() override {
    return with_reading_arguments(
        {{"FILE", "The readings", &file_, true},
         {"--out", "Folder for the result files", &out_, true},
         {"--hidden", "Number of hidden states (default: by cross-validation)", &hidden_},
         {"--most-hidden", "The most hidden states that cross-validation tries (default 20)", &most_hidden_},
         {"--folds", "Folds of series in cross-validation (default 10)", &folds_},
         {"--bootstraps", "Bootstrap samples (default 2000)", &bootstraps_},
         {"--confidence", "Of each edge's interval, as a percentage or a share (default 99.66)",
          &confidence_},
         {"--log", "Use the logarithms of the values (always done for a mass spectrometer)", &logarithm_},
         {"--quantile-normalise", "Give every series the same distribution of values", &quantile_normalise_},
         {"--maximum-likelihood", "Fit without the weak prior on B, as published", &maximum_likelihood_},
         {"--all-edges", "List every pair in edges.csv", &all_edges_},
         {"--threads", "Threads to use (default all); results do not depend on it", &threads_}},
        flags_);
  }

  int run() override {
    latent::AnalysisOptions options = checked_options();
    const Settings settings = load_settings(flags_);
    const Run source = open_run(file_, settings);
    const PreparedRun prepared = prepare_run(source.replay);
    options.seed = parse_settings(prepared.description.settings).options.seed;
    const bool logarithm =
        logarithm_ || prepared.description.instrument == RunDescription::Instrument::mass_spectrometer;

    AnalysisOutput output{"latent", blank_results(prepared)};
    std::vector<GroupResults>& groups = output.results.groups;
    std::vector<LatentStudy> studies;
    for (std::size_t g = 0; g < groups.size(); ++g) {
      studies.push_back(prepare_study(prepared.groups[g], logarithm, quantile_normalise_, groups[g].results));
      check_study(studies[g], options, title_for(file_, groups[g]));
    }
    open_result_folder(out_, input_files(file_, settings));

    ThreadWorkers workers = terminal_workers(threads_);
    std::string text;
    for (std::size_t g = 0; g < groups.size(); ++g) {
      auto analysis = latent::analyse(studies[g].data, options, workers);
      if (!analysis) throw std::runtime_error("interrupted; no results were written.");
      if (analysis->log_likelihoods.empty())
        throw std::runtime_error("the filter broke down at every start.");
      studies[g].analysis = std::move(*analysis);
      record_findings(studies[g], options, groups[g]);
      NetworkNotes& network = output.notes.networks.emplace_back();
      for (const latent::Effect& effect : ranked_effects(studies[g], true))
        network.intervals.push_back({effect.low, effect.high});
      add_latent_figures(studies[g], groups[g], output);
      const auto& figures = groups[g].results.figures;
      text += fmt::format(
          "{}: {} hidden states; at {:g}% confidence, {} edges connect {} of {} species.\nLargest hubs: {}\n",
          title_for("Model", groups[g]), figures.at("hidden_states"), 100 * options.confidence,
          figures.at("edges"), figures.at("connected_species"), groups[g].names.species.size(),
          largest_hubs(groups[g]));
    }
    output.notes.options = {
        {"bootstraps", bootstraps_ != latent::AnalysisOptions{}.bootstraps},
        {"confidence", std::abs(options.confidence - latent::AnalysisOptions{}.confidence) > 1e-9},
        {"logarithm", logarithm_},
        {"quantile_normalised", quantile_normalise_},
        {"prior_on_b", maximum_likelihood_}};
    if (hidden_) output.notes.options["hidden_states"] = true;
    add_latent_files(studies, all_edges_, output);
    fmt::print("{}{}", text,
               write_analysis(out_, prepared.description, source.provenance, std::move(output)));
    return 0;
  }

 private:
  latent::AnalysisOptions checked_options() const {
    constexpr std::uint64_t hidden_limit = 100;
    const double confidence = confidence_ > 1 ? confidence_ / 100 : confidence_;
    if (!(confidence >= 0.5 && confidence < 1))
      throw InputError("--confidence must be at least 50 and below 100.");
    if (bootstraps_ < latent::samples_needed(confidence)) {
      throw InputError(
          "{} bootstraps cannot resolve a confidence of {:g}%, which needs at least {}. Raise --bootstraps "
          "or lower --confidence.",
          bootstraps_, 100 * confidence, latent::samples_needed(confidence));
    }
    if (folds_ < 2) throw InputError("--folds must be at least 2.");
    if (hidden_.value_or(most_hidden_) > hidden_limit)
      throw InputError("The limit is {} hidden states.", hidden_limit);
    return {hidden_, most_hidden_, folds_, bootstraps_, confidence, !maximum_likelihood_};
  }

  std::string file_;
  std::string out_;
  std::optional<std::uint64_t> hidden_;
  std::uint64_t most_hidden_ = latent::AnalysisOptions{}.most_hidden;
  std::uint64_t folds_ = latent::AnalysisOptions{}.folds;
  std::uint64_t bootstraps_ = latent::AnalysisOptions{}.bootstraps;
  double confidence_ = latent::AnalysisOptions{}.confidence;
  bool logarithm_ = false;
  bool quantile_normalise_ = false;
  bool maximum_likelihood_ = false;
  bool all_edges_ = false;
  std::uint64_t threads_ = 0;
  SettingsFlags flags_;
};

const Registered<Latent> latent_command;

}  // namespace
}  // namespace kinetrace::cli
