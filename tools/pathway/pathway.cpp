#include "adapters/common/effort.hpp"
#include "adapters/common/error.hpp"
#include "adapters/open/open_run.hpp"
#include "tools/cli/settings_arguments.hpp"
#include "tools/cli/terminal.hpp"
#include "tools/cli/work_limit.hpp"
#include "tools/pathway/conditions.hpp"
#include "tools/pathway/results.hpp"
#include "tools/pathway/similarity_flags.hpp"

namespace kinetrace::cli {
namespace {

class PathwayCommand : public Command {
 public:
  CommandHelp help() const override {
    return {"pathway",
            "Find which part of a prior pathway the cells use, and predict new treatments",
            {"kinetrace pathway train.midas.csv --prior prior.sif --out results --predict new.midas.csv",
             "kinetrace pathway run.csv --prior prior.sif --out results --method published --similarity "
             "goa.gaf"}};
  }

  std::vector<Argument> arguments() override {
    std::vector<Argument> own = {
        {"FILE", "A table, export or recording with stimuli and inhibitors", &data_, true},
        {"--prior", "The prior pathway, as SIF or a table (source, target, sign)", &prior_, true},
        {"--out", "The folder for the results", &out_, true},
        {"--predict", "Conditions to predict, as MIDAS or a table of inputs", &conditions_},
        {"--method", "graded, or published for the on/off network of Qin et al.", &method_},
        {"--effort", "Multiplies the length of the sampling or search", &options_.effort},
        {"--threads", "0 for one on each core", &threads_},
        {"--similarity", "Scores, fingerprints, gene-document-term links or GO annotations",
         &similarity_.evidence}};
    return with_reading_arguments(with_similarity_arguments(std::move(own), similarity_), flags_);
  }

  int run() override {
    check_flags();
    const Settings settings = load_settings(flags_);
    Data data = read_data(settings);
    std::vector<std::filesystem::path> inputs = input_files(data_, settings);
    inputs.insert(inputs.end(),
                  {prior_, conditions_, similarity_.evidence, similarity_.ontology, similarity_.genes});
    open_result_folder(out_, inputs);

    ThreadWorkers workers = terminal_workers(threads_);
    for (Study& study : data.studies) {
      std::optional<pathway::Fit> fit = pathway::fit(study.problem, study.new_conditions, options_, workers);
      if (!fit) throw std::runtime_error("Interrupted. Nothing was written.");
      study.fit = std::move(*fit);
    }
    const std::string notes = write_analysis(out_, data.description, data.provenance,
                                             pathway_output(data.studies, std::move(data.blank), options_));
    for (const Study& study : data.studies) fmt::print("{}", describe_study(study));
    fmt::print("{}", notes);
    return 0;
  }

 private:
  /// What is kept of the run, whose frames and observations take several times the memory.
  struct Data {
    RunDescription description;
    Provenance provenance;
    RunResults blank;
    std::vector<Study> studies;
  };

  Data read_data(const Settings& settings) {
    Run run = open_run(data_, settings);
    const PreparedRun prepared = prepare_run(std::exchange(run.replay, {}));
    options_.seed = parse_settings(prepared.description.settings).options.seed;
    std::vector<Study> studies = read_studies(prepared, run.provenance);
    return {prepared.description, std::move(run.provenance), blank_results(prepared), std::move(studies)};
  }

  void check_flags() {
    if (method_ != "graded" && method_ != "published")
      throw InputError("--method {} is not known. Use graded or published.", method_);
    options_.method = method_ == "graded" ? pathway::Method::graded : pathway::Method::published;
    check_effort(options_.effort);
    if (similarity_.evidence.empty() && !(similarity_.ontology.empty() && similarity_.genes.empty()))
      throw InputError("--ontology and --genes describe the file of --similarity. Give that too.");
  }

  void check_time(const Study& study) const {
    pathway::FitOptions lower = options_;
    const auto hours = [&] { return pathway::expected_seconds(study.problem, lower) / 3600; };
    const double asked = hours();
    if (asked <= most_cpu_hours) return;
    while (lower.effort >= least_effort && hours() > most_cpu_hours) lower.effort /= 2;
    throw InputError("{}: the fit would take about {:.1f} hours of CPU, and the limit is {}. Use {}.", data_,
                     asked, most_cpu_hours,
                     lower.effort >= least_effort ? fmt::format("--effort {:.3g}", lower.effort)
                                                  : "a smaller prior or fewer conditions");
  }

  std::vector<Study> read_studies(const PreparedRun& prepared, Provenance& provenance) const {
    const std::vector<NamedEdge> prior = parse_edge_list(read_input(prior_, provenance), prior_);
    const std::string conditions = conditions_.empty() ? "" : read_input(conditions_, provenance);
    std::vector<Study> studies;
    std::size_t questions = 0;
    for (const PreparedGroup& group : prepared.groups) {
      Study& study = studies.emplace_back(join_study(group, prior, prior_));
      if (options_.method == pathway::Method::published) check_for_published_method(study, prior_);
      if (!similarity_.evidence.empty())
        study.problem.similarity = load_similarity(similarity_, study.names.species, provenance);
      check_time(study);
      if (!conditions_.empty())
        add_questions({conditions, conditions_}, prepared.description.time_unit, study);
      questions += study.questions.size();
    }
    if (!conditions_.empty() && questions == 0)
      throw InputError("{}: no row asks for a measured node and cell line of the data. Check its names.",
                       conditions_);
    return studies;
  }

  std::string data_, prior_, out_, conditions_;
  std::string method_ = "graded";
  std::uint64_t threads_ = 0;
  pathway::FitOptions options_;
  SimilarityFlags similarity_;
  SettingsFlags flags_;
};

const Registered<PathwayCommand> pathway_command;

}  // namespace
}  // namespace kinetrace::cli
