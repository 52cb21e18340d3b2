#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "adapters/common/effort.hpp"
#include "adapters/common/error.hpp"
#include "adapters/common/files.hpp"
#include "adapters/export/next_plate.hpp"
#include "adapters/export/one_line.hpp"
#include "adapters/layout/layout.hpp"
#include "adapters/open/open_run.hpp"
#include "adapters/tables/wells.hpp"
#include "tools/cli/settings_arguments.hpp"
#include "tools/cli/terminal.hpp"
#include "tools/live/selection.hpp"

namespace kinetrace::cli {
namespace {

std::vector<std::string> wells_in(const std::vector<std::string>& blocks) {
  RunDescription largest_plate;
  for (unsigned row = 0; row < Well::row_limit; ++row)
    for (unsigned column = 0; column < Well::column_limit; ++column)
      largest_plate.samples.push_back({well_name({row, column})});
  std::vector<std::string> wells;
  try {
    for (const Index well : select_samples(largest_plate, blocks))
      wells.push_back(largest_plate.samples[well].name);
  } catch (const InputError&) {
    throw InputError("--wells takes wells and blocks of wells, as in A1:D6,H12.");
  }
  return wells;
}

std::vector<std::string> free_wells(const RunDescription& run) {
  std::vector<std::string> wells = wells_of_plate(run);
  for (const Sample& sample : run.samples)
    if (const auto well = parse_well(sample.name); well && sample.role != Sample::Role::unused)
      std::erase(wells, well_name(*well));
  constexpr std::size_t fewest_series = 12;
  if (wells.size() < fewest_series * wells_per_series(run)) return wells_of_plate(run);
  return wells;
}

void summarise_plate(const NextPlate& plate, const RunResults& results, std::size_t series_wells) {
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> experiments;
  for (const NextPlate::Well& well : plate.wells) {
    if (well.purpose == NextPlate::Purpose::experiment) ++experiments[{well.group, well.suggestion}];
  }
  const auto say = [&](std::size_t number, std::size_t rank, const std::string& lead) {
    const GroupResults& group = results.groups[number];
    fmt::print("{}\n", on_one_line(fmt::format("{}{}{}{}", lead, group.group, group.group.empty() ? "" : ": ",
                                               group.suggestion_texts[rank].reason)));
  };
  for (const auto& [which, count] : experiments) {
    say(which.first, which.second,
        fmt::format("{} well{}{}. ", count, count == 1 ? "" : "s",
                    count == series_wells ? ", unreplicated" : ""));
  }
  std::string heading = "\nWorth obtaining, and not on this plate:\n";
  for (std::size_t group = 0; group < results.groups.size(); ++group) {
    const std::vector<Suggestion>& suggestions = results.groups[group].results.suggestions;
    for (std::size_t rank = 0; rank < suggestions.size() && !suggestions.front().to_obtain; ++rank) {
      if (!suggestions[rank].to_obtain) continue;
      fmt::print("{}", std::exchange(heading, ""));
      say(group, rank, "  ");
    }
  }
}

class Plan : public Command {
 public:
  CommandHelp help() const override {
    return {"plan",
            "Lay out the next experiments, with controls and blanks, on a plate",
            {"kinetrace plan plate.xlsx --layout layout.csv --out next.csv",
             "kinetrace plan run.mcap --menu menu.toml --wells E1:H12 --replicates 3 --out next.csv"}};
  }

  std::vector<Argument> arguments() override {
    return flags_.with_arguments(
        {{"FILE", "The readings so far; several files are batches of one experiment", &files_, true},
         {"--out", "File for the layout", &out_, true},
         {"--wells",
          "The wells to fill, as in A1:D6,H12 (default: what the run leaves of its plate, or a new one)",
          &wells_},
         {"--replicates", "Wells for each suggestion (default: 2)", &replicates_},
         {"--effort", "Multiplies the work of the full analysis (default 1)", &effort_},
         {"--threads", "Threads to use (default all); results do not depend on it", &threads_}});
  }

  int run() override {
    if (replicates_ == 0) throw InputError("--replicates must be at least 1.");
    check_effort(effort_);
    const Settings settings = flags_.load(files_.size());
    for (const std::filesystem::path& input : batch_input_files(files_, settings))
      if (std::error_code absent; std::filesystem::equivalent(input, out_, absent))
        throw InputError("--out {} would replace an input. Choose another name.", out_);
    std::vector<std::string> wells = wells_in(wells_);
    ThreadWorkers workers = terminal_workers(threads_);
    const Run source = open_batches(files_, settings);
    std::optional<Session> session = run_steps(source.replay, workers, Stepping::deferred);
    if (session && wells.empty()) wells = free_wells(session->description());
    const std::size_t series_wells = session ? wells_per_series(session->description()) : 1;
    const Extent extent{
        .suggestions = wells.size() / series_wells / replicates_ + 1, .effort = effort_, .validates = false};
    const auto results = session ? session->refine_now(workers, extent) : std::nullopt;
    if (!results) throw std::runtime_error("interrupted; no layout was written.");

    const NextPlate plate = lay_out_plate(session->description(), *results, wells, replicates_);
    replace_file(out_, layout_csv(plate.layout));
    summarise_plate(plate, *results, series_wells);
    const auto count = [&](NextPlate::Purpose purpose) {
      return std::ranges::count(plate.wells, purpose, &NextPlate::Well::purpose);
    };
    fmt::print("\nThe layout of {} wells, with {} of controls and {} of blanks, is in {}.\n", wells.size(),
               count(NextPlate::Purpose::control), count(NextPlate::Purpose::blank), out_);
    return 0;
  }

 private:
  std::vector<std::string> files_;
  std::string out_;
  std::vector<std::string> wells_;
  std::uint64_t replicates_ = 2;
  double effort_ = 1;
  std::uint64_t threads_ = 0;
  BatchFlags flags_;
};

const Registered<Plan> plan_command;

}  // namespace
}  // namespace kinetrace::cli
