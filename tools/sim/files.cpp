#include "tools/sim/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>

#include "adapters/common/error.hpp"
#include "adapters/common/files.hpp"
#include "adapters/layout/layout.hpp"
#include "adapters/tables/csv_writer.hpp"
#include "tools/cli/terminal.hpp"

namespace kinetrace::cli {
namespace {

constexpr int reading_digits = 7;

CsvWriter wide_header(std::span<const std::string> channels, std::span<const std::string> inputs) {
  CsvWriter csv;
  csv.text("series").text("time");
  for (const std::string& name : channels) csv.text(name);
  for (const std::string& name : inputs) csv.text(name);
  csv.end_row();
  return csv;
}

std::size_t position_in(std::vector<std::string>& names, const std::string& name) {
  const auto position = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
  if (position == names.size()) names.push_back(name);
  return position;
}

/// Gen5's text export: a table for each channel, with a row for each cycle.
class Gen5Export {
 public:
  explicit Gen5Export(const RunDescription& description) {
    for (const std::string& channel : description.channels) {
      std::string& table = tables_.emplace_back(fmt::format("{0}\r\n\r\nTime\tT° {0}", channel));
      for (const Sample& sample : description.samples) table += '\t' + sample.name;
    }
  }

  void add(const Frame& frame) {
    const long seconds = std::lround(std::max(0.0, frame.readings.front().time * 60));
    for (std::string& table : tables_)
      table += fmt::format("\r\n{}:{:02}:{:02}\t37.0", seconds / 3600, seconds / 60 % 60, seconds % 60);
    for (const Reading& reading : frame.readings) {
      const char* word = reading.flag == Flag::saturated ? "\tOVRFLW" : "\t?????";
      tables_[reading.channel] += reading.flag == Flag::ok ? fmt::format("\t{:.1f}", reading.value) : word;
    }
  }

  std::string text() const {
    return fmt::format(
        "\r\n\r\nSoftware Version\t3.0.1\r\n\r\nPlate Number\tPlate 1\r\nReader Type:\tKinetrace "
        "simulator\r\nReading Type\tReader\r\n\r\nProcedure Details\r\n\r\nPlate Type\t96 WELL "
        "PLATE\r\n\r\n{}\r\n\r\n",
        fmt::join(tables_, "\r\n\r\n"));
  }

 private:
  std::vector<std::string> tables_;
};

std::string injection_report(const RunDescription& description, const Frame& frame) {
  CsvWriter csv({"ProteinName", "PeptideSequence", "Run", "Intensity"});
  for (const Reading& reading : frame.readings) {
    const std::string& name = description.channels[reading.channel];
    csv.text(name).text(name).text(description.samples[reading.sample].name);
    csv.number(reading.value, reading_digits).end_row();
  }
  return csv.take();
}

}  // namespace

std::string truth_csv(const sim::Instrument& instrument) {
  const sim::AssayOptions& options = instrument.assay().options();
  CsvWriter csv({"source", "target", "weight"});
  for (const Edge& edge : instrument.assay().cell().edges(options.time_of(options.points - 1))) {
    csv.text(instrument.names().source(edge.source)).text(instrument.names().species[edge.target]);
    csv.number(edge.weight, reading_digits).end_row();
  }
  for (const Index target : instrument.assay().cell().hidden_targets()) {
    csv.text("hidden:driver").text(instrument.names().species[target]).number(no_value).end_row();
  }
  return csv.take();
}

std::string wide_table(sim::Instrument& instrument) {
  const Names& names = instrument.names();
  CsvWriter csv = wide_header(names.species, names.inputs);
  while (const std::optional<Event> event = instrument.next()) {
    for (const Reading& reading : std::get<Frame>(*event).readings) {
      if (reading.channel == 0) csv.text(names.series[reading.sample]).number(reading.time);
      csv.number(reading.flag == Flag::ok ? reading.value : no_value, reading_digits);
      if (reading.channel + 1 < names.species.size()) continue;
      for (const double level : instrument.assay().inputs(reading.sample)) csv.number(level);
      csv.end_row();
    }
  }
  return csv.take();
}

CombinedTables combined_tables(const sim::Instrument& instrument, std::span<const SpeciesEntry> matrix) {
  std::vector<std::string> species = instrument.names().species;
  std::vector<std::string> channels;
  std::vector<MeasurementWeight> weights;
  for (const SpeciesEntry& entry : matrix)
    weights.push_back({static_cast<Index>(position_in(channels, entry.row)),
                       static_cast<Index>(position_in(species, entry.species)), entry.value});
  for (Index index = 0; index < instrument.names().species.size(); ++index)
    if (std::ranges::find(weights, index, &MeasurementWeight::species) == weights.end())
      throw InputError("The measurement matrix has no species {}. The cell's species are S1, S2 and so on.",
                       species[index]);

  CsvWriter readings = wide_header(channels, instrument.names().inputs);
  CsvWriter starts;
  starts.text("series");
  for (const std::string& name : species) starts.text(name);
  starts.end_row();

  sim::Assay assay = instrument.assay();
  Random random(assay.cell().options().seed, 5);
  while (!assay.finished()) {
    for (const Observation& seen : assay.read()) {
      std::vector<double> levels(species.size(), 1.0);
      std::ranges::copy(assay.true_levels(seen.series), levels.begin());
      if (seen.time == 0) {
        starts.text(instrument.names().series[seen.series]);
        for (const double level : levels) starts.number(level, reading_digits);
        starts.end_row();
      }
      std::vector<double> sums(channels.size());
      for (const MeasurementWeight& entry : weights)
        sums[entry.channel] += entry.weight * levels[entry.species];
      readings.text(instrument.names().series[seen.series]).number(seen.time);
      for (const double sum : sums) {
        const double value = sum + assay.options().reading_noise * random.normal();
        readings.number(random.chance(assay.options().missing_share) ? no_value : value, reading_digits);
      }
      for (const double level : seen.inputs) readings.number(level);
      readings.end_row();
    }
  }
  return {readings.take(), starts.take()};
}

void export_to_folder(sim::Instrument& instrument, const std::filesystem::path& folder, double frames_per_s) {
  const RunDescription& description = instrument.description();
  const bool plate = description.instrument == sim::Instrument::Kind::plate_reader;
  if (plate && !description.samples.back().plate.empty())
    throw InputError("A plate holds 94 series and two blanks. Lower --series.");
  if (std::filesystem::exists(folder) && !std::filesystem::is_empty(folder))
    throw InputError("{} is not empty. Give --folder a new one.", folder.string());
  std::filesystem::create_directories(folder);
  replace_file(folder / "layout.csv", layout_csv(description));

  Gen5Export gen5(description);
  for (auto event = instrument.next(); event && !interrupted(); event = instrument.next()) {
    const Frame& frame = std::get<Frame>(*event);
    if (plate) {
      gen5.add(frame);
      if (frames_per_s > 0 || instrument.assay().finished()) replace_file(folder / "plate.txt", gen5.text());
    } else {
      replace_file(folder / (description.samples[frame.readings.front().sample].name + ".csv"),
                   injection_report(description, frame));
    }
    if (frames_per_s > 0) std::this_thread::sleep_for(std::chrono::duration<double>(1 / frames_per_s));
  }
}

}  // namespace kinetrace::cli
