#include "adapters/sources/batches.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "adapters/sources/load.hpp"
#include "adapters/sources/merge.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"
#include "adapters/tables/units.hpp"

namespace kinetrace {
namespace {

struct BatchFile {
  std::string path;
  /// The file's name without its ending, or its whole path where that is needed to tell it from another.
  std::string name;
  Dataset dataset;
};

std::vector<BatchFile> read_batch_files(std::vector<std::string> paths, LoadOptions options) {
  std::map<std::string, std::filesystem::path> layouts;
  for (std::size_t place = 0; place < options.batch_layouts.size(); ++place)
    layouts[paths.at(place)] = options.batch_layouts[place];
  std::ranges::sort(paths, natural_less);
  std::vector<BatchFile> files;
  std::map<std::string, std::size_t> uses;
  std::map<std::set<std::string>, std::string> path_by_contents;
  for (const std::string& path : paths) {
    if (!layouts.empty()) options.layout = layouts.at(path);
    Dataset dataset = load_dataset(path, options);
    std::set<std::string> sums;
    for (const auto& [name, sum] : dataset.provenance.checksums) sums.insert(sum);
    if (const auto [first, is_new] = path_by_contents.try_emplace(sums, path); !is_new)
      throw InputError("{} and {} have the same contents. Give each batch once.", first->second, path);
    ++uses[dataset.description.name];
    files.push_back({path, dataset.description.name, std::move(dataset)});
  }
  for (BatchFile& file : files) {
    if (uses[file.name] > 1) file.name = file.path;
  }
  return files;
}

/// The smallest of the files' units. Throws unless they can be one experiment.
std::string common_time_unit(const std::vector<BatchFile>& files) {
  constexpr std::array kinds = {"a table", "a plate's readings", "a mass-spectrometry report"};
  const RunDescription& first = files[0].dataset.description;
  std::string unit = first.time_unit;
  for (const BatchFile& file : files) {
    const RunDescription& run = file.dataset.description;
    if (run.instrument != first.instrument) {
      throw InputError("{} is {}, but {} is {}. Batches must be of one kind; analyse these apart.",
                       files[0].path, kinds.at(static_cast<std::size_t>(first.instrument)), file.path,
                       kinds.at(static_cast<std::size_t>(run.instrument)));
    }
    if (run.time_unit.empty() != unit.empty()) {
      throw InputError("{}: the times have no unit, but those of {} have. Give it with --time-unit.",
                       unit.empty() ? files[0].path : file.path, unit.empty() ? file.path : files[0].path);
    }
    if (seconds_per(run.time_unit) < seconds_per(unit)) unit = run.time_unit;
  }
  return unit;
}

/// Gives a level of each input the same meaning in all files: the smallest unit of a stimulus, and the
/// highest dose of an inhibitor.
std::vector<InputUnit> join_dose_units(std::vector<BatchFile>& files) {
  const auto size_of = [](const InputUnit& one) {
    return one.dose_per_level * std::pow(10.0, dose_unit(one.unit).value_or(DoseUnit{}).power_of_ten);
  };
  const auto base_of = [](const InputUnit& one) { return dose_unit(one.unit).value_or(DoseUnit{}).base; };
  std::vector<InputUnit> joined;
  const auto common = [&](const InputUnit& own) {
    return std::ranges::find(joined, own.input, &InputUnit::input);
  };
  for (const BatchFile& file : files) {
    for (const InputUnit& own : file.dataset.description.dose_units) {
      if (common(own) == joined.end()) joined.push_back(own);
      if (base_of(own) != base_of(*common(own))) {
        throw InputError("{}: its layout gives {} in {}, which cannot be turned into another batch's {}.",
                         file.path, own.input, own.unit, common(own)->unit);
      }
      if ((size_of(own) > size_of(*common(own))) == own.input.starts_with("inhibit:")) *common(own) = own;
    }
  }
  for (BatchFile& file : files) {
    RunDescription& run = file.dataset.description;
    for (InputChange& change : run.planned_inputs) {
      const auto own = std::ranges::find(run.dose_units, run.inputs[change.input], &InputUnit::input);
      if (own != run.dose_units.end()) change.value *= size_of(*own) / size_of(*common(*own));
    }
  }
  return joined;
}

double time_of_frame(const Frame& frame) {
  if (!frame.readings.empty()) return std::ranges::min(frame.readings, {}, &Reading::time).time;
  return frame.inputs.empty() ? 0 : frame.inputs[0].time;
}

class BatchJoiner {
 public:
  BatchJoiner(RunDescription::Instrument instrument, std::string time_unit)
      : joined_{{.instrument = instrument, .time_unit = std::move(time_unit)}} {}

  void add(BatchFile file) {
    RunDescription& run = joined_.description;
    RunDescription& part = file.dataset.description;
    const double scale = seconds_per(part.time_unit).value_or(1) / seconds_per(run.time_unit).value_or(1);
    const auto first_sample = static_cast<Index>(run.samples.size());
    const std::vector<Index> channels = renumber(part.channels, channels_, run.channels);
    const std::vector<Index> inputs = renumber(part.inputs, inputs_, run.inputs);
    const auto moved = [&](const InputChange& change) {
      return InputChange{first_sample + change.sample, inputs[change.input], change.time * scale,
                         change.value};
    };
    run.name += (run.name.empty() ? "" : "+") + file.name;
    add_samples(std::move(part.samples), file.name, scale);
    std::ranges::transform(part.planned_inputs, std::back_inserter(run.planned_inputs), moved);
    for (Frame& frame : file.dataset.frames) {
      for (Reading& reading : frame.readings) {
        reading.sample += first_sample;
        reading.channel = channels[reading.channel];
        reading.time *= scale;
      }
      std::ranges::transform(frame.inputs, frame.inputs.begin(), moved);
      const double time = time_of_frame(frame);
      frames_.emplace(time, std::move(frame));
    }
    add_provenance(file);
    channel_counts_.emplace_back(file.name, channels.size());
  }

  Dataset finish() && {
    const RunDescription& run = joined_.description;
    for (const auto& [name, count] : channel_counts_) {
      if (count == run.channels.size()) continue;
      joined_.provenance.notes.push_back(
          fmt::format("{} has {} of the {} channels; the others count as missing there.", name, count,
                      run.channels.size()));
    }
    std::optional<double> last_time;
    for (auto& [time, frame] : frames_) {
      // A table's frame holds all rows with one time.
      if (std::exchange(last_time, time) != time || run.instrument != RunDescription::Instrument::table) {
        joined_.frames.push_back(std::move(frame));
        continue;
      }
      std::ranges::copy(frame.readings, std::back_inserter(joined_.frames.back().readings));
      std::ranges::copy(frame.inputs, std::back_inserter(joined_.frames.back().inputs));
    }
    return std::move(joined_);
  }

 private:
  void add_samples(std::vector<Sample> samples, const std::string& name, double scale) {
    const std::string first_plate = samples.empty() ? "" : samples[0].plate;
    const bool has_one_plate =
        std::ranges::count(samples, first_plate, &Sample::plate) == std::ssize(samples);
    for (Sample& sample : samples) {
      sample.plate = has_one_plate ? name : fmt::format("{} {}", name, sample.plate);
      for (std::string* label : {&sample.series, &sample.culture}) {
        if (!label->empty()) *label = fmt::format("{}:{}", name, *label);
      }
      if (sample.batch.empty()) sample.batch = name;
      if (sample.time) *sample.time *= scale;
      joined_.description.samples.push_back(std::move(sample));
    }
  }

  void add_provenance(const BatchFile& file) {
    Provenance& all = joined_.provenance;
    const Provenance& own = file.dataset.provenance;
    if (all.format.find(own.format) == std::string::npos)
      all.format += (all.format.empty() ? "" : ", ") + own.format;
    for (const auto& [name, sum] : own.checksums) {
      if (all.checksums.try_emplace(name, sum).first->second != sum)
        all.checksums[fmt::format("{} in {}", name, file.name)] = sum;
    }
    for (const auto& [name, count] : own.counters) all.counters[name] += count;
    for (const std::string& note : own.notes) all.notes.push_back(fmt::format("{}: {}", file.name, note));
  }

  Dataset joined_;
  ExactNumbering channels_;
  ExactNumbering inputs_;
  std::multimap<double, Frame> frames_;
  std::vector<std::pair<std::string, std::size_t>> channel_counts_;
};

}  // namespace

Dataset load_batches(std::vector<std::string> paths, const LoadOptions& options) {
  std::vector<BatchFile> files = read_batch_files(std::move(paths), options);
  BatchJoiner joiner(files[0].dataset.description.instrument, common_time_unit(files));
  std::vector<InputUnit> dose_units = join_dose_units(files);
  for (BatchFile& file : files) joiner.add(std::move(file));
  Dataset joined = std::move(joiner).finish();
  joined.description.dose_units = std::move(dose_units);
  return joined;
}

}  // namespace kinetrace
