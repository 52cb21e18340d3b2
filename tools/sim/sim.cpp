#include <fmt/format.h>

#include <map>
#include <sstream>

#include "adapters/common/error.hpp"
#include "adapters/common/files.hpp"
#include "adapters/tables/text.hpp"
#include "firmware_sim/signalling_cell.hpp"
#include "tools/cli/connection_arguments.hpp"
#include "tools/sim/files.hpp"
#include "tools/sim/stream.hpp"

namespace kinetrace::cli {
namespace {

constexpr double most_readings_in_files = 1e8;

template <class T>
T within(T value, double low, double high, std::string_view flag) {
  if (!(value >= low && value <= high))
    throw InputError("{} is {}; it must be between {} and {}.", flag, value, low, high);
  return value;
}

template <class T>
T one_of(const std::map<std::string, T>& choices, const std::string& name, std::string_view flag) {
  std::vector<std::string> names;
  for (const auto& [choice, value] : choices) {
    if (equals_ignoring_case(choice, trimmed(name))) return value;
    names.push_back(choice);
  }
  throw InputError("{}: \"{}\" is not one of {}.", flag, name, fmt::join(names, ", "));
}

sim::FaultRates parse_faults(const std::string& text) {
  sim::FaultRates rates;
  const std::map<std::string, double*> by_name = {{"loss", &rates.loss},
                                                  {"duplicate", &rates.duplicate},
                                                  {"reorder", &rates.reorder},
                                                  {"stall", &rates.stall},
                                                  {"corruption", &rates.corruption},
                                                  {"reconnect", &rates.reconnect},
                                                  {"clock_jump", &rates.clock_jump},
                                                  {"saturation", &rates.saturation}};
  std::istringstream list(text);
  for (std::string item; std::getline(list, item, ',');) {
    const std::size_t equals = item.find('=');
    double* rate = one_of(by_name, item.substr(0, equals), "--faults");
    const auto chance = parse_number(trimmed(std::string_view(item).substr(equals + 1)));
    if (!chance) throw InputError("--faults: \"{}\" needs a chance, as in loss=0.2.", item);
    *rate = within(*chance, 0, 0.9, "--faults " + item.substr(0, equals));
  }
  return rates;
}

class Sim : public Command {
 public:
  CommandHelp help() const override {
    return {"sim",
            "Run a virtual instrument around a virtual cell with a known network",
            {"kinetrace sim --cell signalling --rate 4",
             "kinetrace sim --table run.csv --truth truth.csv --species 20",
             "kinetrace sim --follow-suggestions --menu kick", "kinetrace sim --folder exports --rate 1",
             "kinetrace sim --faults loss=0.2,duplicate=0.2"}};
  }

  std::vector<Argument> arguments() override {
    return with_connection(
        stream_.connection,
        {{"--table", "Write the run to this wide table instead of streaming it", &table_},
         {"--folder", "Export to this new folder, as an instrument does, instead of streaming", &folder_},
         {"--truth", "Write the true edges to this file", &truth_},
         {"--instrument", "table, plate or ms (default: table; plate with --folder)", &instrument_},
         {"--rate", "Frames per second (default: as fast as possible)", &stream_.frames_per_s},
         {"--seed", "Chooses the cell, the noise and the faults (default: 1)", &cell_.seed},
         {"--cell", "generic or signalling (default: generic). Defaults below are for these in turn",
          &cell_kind_},
         {"--species", "Species in the cell (default: 10)", &species_},
         {"--stimuli", "Stimuli that the cell responds to (default: 2)", &stimuli_},
         {"--inhibitors", "Species that have an inhibitor among the inputs (default: 0; 3)", &inhibitors_},
         {"--unmeasured", "Signalling proteins that are not read (default: a fifth of the species)",
          &unmeasured_},
         {"--kinetics", "Of the generic cell: hill or linear (default: hill)", &kinetics_},
         {"--series", "Series (default: 12; one for each condition. 2 with --follow-suggestions)", &series_},
         {"--points", "Time points (default: 25, or 5 with --follow-suggestions; 31, or 9 if uneven)",
          &points_},
         {"--interval", "Minutes between time points (default: 5; 2)", &interval_min_},
         {"--times", "even, or uneven: steps of 1, 2, 3, ... intervals (default: even)", &times_},
         {"--noise", "Reading noise (default: 0.02 of the resting level; 0.04 of the level)", &noise_},
         {"--loading", "Loading error of each sample (default: 0; 0.02, or 0.08 if uneven)", &loading_sd_},
         {"--gain", "Spread of the wells' gains (default: 0; 0.08)", &gain_sd_},
         {"--process-noise", "The cell's own noise, as a share (default: 0.02)", &cell_.process_noise},
         {"--missing", "Share of readings that are missing", &missing_share_},
         {"--outliers", "Share of readings that are grossly wrong", &outlier_share_},
         {"--hidden-targets", "Species that a hidden driver pushes from 40 to 80 minutes", &hidden_targets_},
         {"--rewire-at", "Minute at which one edge moves to another source", &cell_.rewire_time},
         {"--faults",
          "NAME=CHANCE,... of loss, duplicate, reorder, corruption, stall, reconnect, clock_jump, saturation",
          &faults_},
         {"--follow-suggestions", "Start each further series as the engine suggests", &follow_},
         {"--experiments", "How many suggestions to follow (default: 10)", &experiments_},
         {"--config", "Settings to send with the run", &flags_.config},
         {"--menu", "What the engine may suggest: inputs, kick, or a TOML file", &flags_.menu},
         {"--measurement-matrix", "With --table: read the cell through it", &flags_.measurement_matrix},
         {"--write-initial-state", "With --measurement-matrix: write the starting levels", &initial_state_},
         {"--quiet", "Do not show the engine's results or wait for them", &stream_.quiet}});
  }

  int run() override {
    check_destination();
    sim::Instrument instrument = make_instrument();
    const Settings settings = load_settings(flags_);
    instrument.set_settings(settings.text);
    if (!truth_.empty()) replace_file(truth_, truth_csv(instrument));
    if (!flags_.measurement_matrix.empty()) {
      const CombinedTables tables = combined_tables(instrument, settings.measurement_matrix);
      replace_file(table_, tables.readings);
      if (!initial_state_.empty()) replace_file(initial_state_, tables.initial_state);
    } else if (!table_.empty()) {
      replace_file(table_, wide_table(instrument));
    } else if (!folder_.empty()) {
      export_to_folder(instrument, folder_, stream_.frames_per_s);
    } else {
      stream_.experiments = follow_ ? within(experiments_, 1, 10000, "--experiments") : 0;
      return stream_run(instrument, stream_) ? 0 : 1;
    }
    return 0;
  }

 private:
  using Kind = sim::Instrument::Kind;

  Kind kind() const {
    if (instrument_.empty()) return folder_.empty() ? Kind::table : Kind::plate_reader;
    return one_of<Kind>(
        {{"table", Kind::table}, {"plate", Kind::plate_reader}, {"ms", Kind::mass_spectrometer}}, instrument_,
        "--instrument");
  }

  void check_destination() const {
    if ((table_.empty() ? 0 : 1) + (folder_.empty() ? 0 : 1) + (follow_ ? 1 : 0) > 1)
      throw InputError("Give only one of --table, --folder and --follow-suggestions.");
    if (!table_.empty() && kind() != Kind::table)
      throw InputError("--instrument {} writes exports, not a table. Use --folder.", instrument_);
    if (!folder_.empty() && kind() == Kind::table)
      throw InputError("--folder needs --instrument plate or ms.");
    if (!flags_.measurement_matrix.empty() && table_.empty())
      throw InputError("--measurement-matrix needs --table.");
    if (!initial_state_.empty() && flags_.measurement_matrix.empty())
      throw InputError("--write-initial-state needs --measurement-matrix.");
    if (stream_.frames_per_s != 0) within(stream_.frames_per_s, 1e-4, 1e9, "--rate");
  }

  void settle_generic_cell() {
    if (unmeasured_) throw InputError("--unmeasured needs --cell signalling.");
    cell_.stimuli = within(stimuli_, 0, 1000, "--stimuli");
    cell_.hidden_targets = within(hidden_targets_, 0, cell_.species, "--hidden-targets");
    cell_.kinetics = one_of<sim::Kinetics>({{"hill", sim::Kinetics::hill}, {"linear", sim::Kinetics::linear}},
                                           kinetics_.empty() ? "hill" : kinetics_, "--kinetics");
    within(cell_.rewire_time, 0, sim::never, "--rewire-at");
  }

  void settle_signalling_cell() {
    if (!kinetics_.empty() || hidden_targets_ != 0 || cell_.rewire_time != sim::never)
      throw InputError("--kinetics, --hidden-targets and --rewire-at need --cell generic.");
    cell_.stimuli = within(stimuli_, 1, std::min(cell_.species - 1, 1000U), "--stimuli");
    cell_.unmeasured = within(unmeasured_.value_or(cell_.species / 5), 0, cell_.species, "--unmeasured");
  }

  sim::AssayOptions assay_options(bool signalling) const {
    const auto times =
        one_of<sim::Times>({{"even", sim::Times::even}, {"uneven", sim::Times::uneven}}, times_, "--times");
    const Index inhibitors = within(inhibitors_.value_or(signalling ? std::min(cell_.species, 3U) : 0), 0,
                                    cell_.species, "--inhibitors");
    sim::AssayOptions assay =
        signalling
            ? sim::signalling_assay(cell_.stimuli, inhibitors, times)
            : sim::AssayOptions{.points = follow_ ? 5U : 25U, .inhibitors = inhibitors, .times = times};
    assay.series = within(series_.value_or(follow_ ? 2 : assay.series), 1, 2000, "--series");
    assay.points =
        within(points_.value_or(assay.points), 1, times == sim::Times::even ? 1e9 : 100, "--points");
    assay.interval_min = within(interval_min_.value_or(assay.interval_min), 0.02, 1440, "--interval");
    assay.reading_noise = within(noise_.value_or(assay.reading_noise), 0, 10, "--noise");
    assay.loading_sd = within(loading_sd_.value_or(assay.loading_sd), 0, 2, "--loading");
    assay.gain_sd = within(gain_sd_.value_or(assay.gain_sd), 0, 2, "--gain");
    assay.missing_share = within(missing_share_, 0, 1, "--missing");
    assay.outlier_share = within(outlier_share_, 0, 1, "--outliers");
    const double rows = 1.0 * assay.series * assay.points;
    if (kind() == Kind::mass_spectrometer) within(rows, 1, 1e5, "--series times --points");
    if (!table_.empty() || !folder_.empty())
      within(rows * cell_.species, 1, most_readings_in_files, "The number of readings to write");
    return assay;
  }

  sim::Instrument make_instrument() {
    const bool signalling = one_of<bool>({{"generic", false}, {"signalling", true}}, cell_kind_, "--cell");
    cell_.species = within(species_, 2, 20000, "--species");
    within(cell_.process_noise, 0, 10, "--process-noise");
    if (signalling) {
      settle_signalling_cell();
    } else {
      settle_generic_cell();
    }
    const sim::AssayOptions assay = assay_options(signalling);
    return sim::Instrument(
        signalling ? sim::Assay(sim::SignallingCell(cell_), assay) : sim::Assay(sim::Cell(cell_), assay),
        kind(), parse_faults(faults_));
  }

  std::string table_;
  std::string folder_;
  std::string truth_;
  std::string initial_state_;
  std::string instrument_;
  std::string cell_kind_ = "generic";
  std::string kinetics_;
  std::string times_ = "even";
  std::string faults_;
  std::uint64_t species_ = 10;
  std::uint64_t stimuli_ = 2;
  std::uint64_t hidden_targets_ = 0;
  std::uint64_t experiments_ = 10;
  std::optional<std::uint64_t> series_;
  std::optional<std::uint64_t> points_;
  std::optional<std::uint64_t> inhibitors_;
  std::optional<std::uint64_t> unmeasured_;
  std::optional<double> interval_min_;
  std::optional<double> noise_;
  std::optional<double> loading_sd_;
  std::optional<double> gain_sd_;
  double missing_share_ = 0;
  double outlier_share_ = 0;
  bool follow_ = false;
  sim::CellOptions cell_;
  SettingsFlags flags_;
  StreamOptions stream_;
};

const Registered<Sim> sim_command;

}  // namespace
}  // namespace kinetrace::cli
