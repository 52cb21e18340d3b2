#include <chrono>
#include <set>
#include <thread>

#include "adapters/common/error.hpp"
#include "adapters/common/files.hpp"
#include "adapters/export/analysis.hpp"
#include "adapters/export/result_table.hpp"
#include "adapters/latent/model_file.hpp"
#include "adapters/open/open_run.hpp"
#include "adapters/recording/recording.hpp"
#include "adapters/session/name_index.hpp"
#include "tools/cli/settings_arguments.hpp"
#include "tools/cli/terminal.hpp"

namespace kinetrace::cli {
namespace {

constexpr std::array<std::string_view, 3> drift_words{"above", "below", "noisier"};

/// Where each wanted name stands among `names`, or no_index.
std::vector<Index> positions_among(const std::vector<std::string>& names,
                                   const std::vector<std::string>& wanted) {
  const NameIndex index(names);
  std::vector<Index> positions;
  positions.reserve(wanted.size());
  for (const std::string& name : wanted) positions.push_back(index.find(name));
  return positions;
}

/// The group's series as the model takes them. Throws InputError if it does not apply to them.
std::vector<latent::Series> series_for(const SavedModel& saved, const PreparedGroup& group) {
  const std::vector<Index> species = positions_among(group.names.species, saved.species);
  if (const auto absent = std::ranges::find(species, no_index); absent != species.end())
    throw InputError("The model needs the species \"{}\", which the run lacks.",
                     saved.species[absent - species.begin()]);
  auto data = latent::collect_series(group.observations, group.names.series.size(), species,
                                     positions_among(group.names.inputs, saved.inputs));
  const std::vector<double> steps = latent::step_lengths(data);
  const double step = steps.empty() ? saved.shortest_step : steps[(steps.size() - 1) / 2];
  if (step < 0.8 * saved.shortest_step || step > 1.25 * saved.longest_step) {
    throw InputError("The model was fitted to time points {:g} to {:g} apart, but the run's are {:g} apart.",
                     saved.shortest_step, saved.longest_step, step);
  }
  return data;
}

struct DriftFindings {
  explicit DriftFindings(std::span<const GroupResults> groups)
      : drifts(groups, {"series", "species", "kind", "from_time", "time"}),
        innovations(groups, {"series", "time", "species", "innovation"}) {}

  void add(const SavedModel& saved, const PreparedGroup& prepared, const GroupResults& group) {
    const std::vector<latent::Series> data = series_for(saved, prepared);
    OnHeap<latent::DriftMonitor> monitor(saved.fitted, 1U);
    for (std::size_t s = 0; s < data.size(); ++s) {
      const std::string& name = group.names.series[s];
      const std::vector<double>& times = data[s].times;
      monitor->reset(0);
      for (std::size_t t = 0; t < times.size(); ++t) {
        for (const latent::Drift& drift : monitor->step(0, data[s].values.row(t), data[s].inputs.row(t))) {
          const std::string species = drift.species == no_index ? "" : saved.species[drift.species];
          const std::string_view kind = drift_words[static_cast<std::size_t>(drift.kind)];
          drifts.text(name).text(species).text(kind).number(times[t + 1 - drift.steps]).number(times[t]);
          drifts.end_row_of(group);
          lines.push_back(fmt::format("Series {}, time {:g}: {} {} the model since {:g}.",
                                      title_for(name, group), times[t],
                                      species.empty() ? "readings" : species,
                                      species.empty() ? "noisier than" : kind, times[t + 1 - drift.steps]));
        }
        for (std::size_t i = 0; i < saved.species.size(); ++i) {
          innovations.text(name).number(times[t]).text(saved.species[i]).number(monitor->innovations()[i], 7);
          innovations.end_row_of(group);
        }
      }
    }
  }

  ResultTable drifts;
  ResultTable innovations;
  std::vector<std::string> lines;
};

class DriftCommand : public Command {
 public:
  CommandHelp help() const override {
    return {"drift",
            "Flag where a run stops following a model saved by `latent`",
            {"kinetrace drift new.csv --model latent/model.json",
             "kinetrace drift live.mcap --model latent/model.json --follow --out drift"}};
  }

  std::vector<Argument> arguments() override {
    return with_reading_arguments(
        {{"FILE", "The readings", &file_, true},
         {"--model", "A model.json written by `latent`", &model_file_, true},
         {"--out", "Folder for drift.csv and innovations.csv", &out_},
         {"--follow", "Follow a recording that `serve` is writing, until its run ends", &follow_}},
        flags_);
  }

  int run() override {
    models_ = parse_model_file(read_file(model_file_), model_file_);
    if (models_[0].quantile_normalised) {
      throw InputError(
          "{} was fitted with --quantile-normalise, which needs whole series and would hide drift. Fit it "
          "again without.",
          model_file_);
    }
    const Settings settings = load_settings(flags_);
    std::vector<std::filesystem::path> inputs = input_files(file_, settings);
    inputs.emplace_back(model_file_);
    if (!out_.empty()) open_result_folder(out_, inputs);
    if (follow_) {
      follow(settings);
    } else {
      check(open_run(file_, settings));
    }
    if (printed_.empty()) fmt::print("No drift.\n");
    return 0;
  }

 private:
  const SavedModel& model_for(const PreparedGroup& group) const {
    const auto found = std::ranges::find(models_, group.group, &SavedModel::group);
    if (found == models_.end() && models_.size() > 1)
      throw InputError("{} has no model of the group \"{}\".", model_file_, group.group);
    return found == models_.end() ? models_[0] : *found;
  }

  void check(const Run& source) {
    const PreparedRun prepared = prepare_run(source.replay);
    const RunResults results = blank_results(prepared);
    DriftFindings findings(results.groups);
    for (std::size_t g = 0; g < prepared.groups.size(); ++g)
      if (!follow_ || !prepared.groups[g].observations.empty())
        findings.add(model_for(prepared.groups[g]), prepared.groups[g], results.groups[g]);
    if (!out_.empty())
      write_result_files(
          out_, {{"innovations.csv", findings.innovations.take()}, {"drift.csv", findings.drifts.take()}});
    for (const std::string& line : findings.lines)
      if (printed_.insert(line).second) fmt::print("{}\n", line);
    std::fflush(stdout);
  }

  // Each look starts from the beginning, so corrections and exclusions count. The pauses grow with the time
  // that a look takes, which keeps a long run from occupying a core.
  void follow(const Settings& settings) {
    using Clock = std::chrono::steady_clock;
    if (!is_recording(file_)) throw InputError("--follow needs a recording, which {} is not.", file_);
    std::uintmax_t seen_bytes = 0;
    bool ended = false;
    for (auto next_look = Clock::now(); !ended && !interrupted();
         std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
      const auto start = Clock::now();
      const std::uintmax_t bytes = std::filesystem::file_size(file_);
      if (start < next_look || std::exchange(seen_bytes, bytes) == bytes) continue;
      const Run source = open_run(file_, settings);
      bool has_frames = false;
      source.replay([&](const Event& event) {
        has_frames = has_frames || std::holds_alternative<Frame>(event);
        ended = ended || std::holds_alternative<EndOfRun>(event);
      });
      if (has_frames) check(source);
      next_look = start + 5 * (Clock::now() - start);
    }
  }

  std::string file_;
  std::string model_file_;
  std::string out_;
  bool follow_ = false;
  SettingsFlags flags_;
  std::vector<SavedModel> models_;
  std::set<std::string> printed_;
};

const Registered<DriftCommand> drift_command;

}  // namespace
}  // namespace kinetrace::cli
