#include "adapters/sources/merge.hpp"

#include <algorithm>
#include <set>

#include "adapters/common/files.hpp"
#include "adapters/massspec/formats.hpp"
#include "adapters/massspec/plain_matrix.hpp"
#include "adapters/sources/load.hpp"
#include "adapters/tables/clock_changes.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"
#include "adapters/tables/unread_numbers.hpp"

namespace kinetrace {
namespace {

using ExportedFiles = std::span<const ExportedFile* const>;

void check_twelve_hour_clock(ExportedFiles files, std::span<const double> starts_s) {
  const double longest_s = longest_step(starts_s);
  for (std::size_t at = 1; at < files.size(); ++at) {
    if (!is_twelve_hour_fall(starts_s[at - 1], starts_s[at], std::min(longest_s, 7200.0))) continue;
    throw InputError(
        "{}: its clock is nearly 12 hours behind that of {}, as one without AM and PM would be. Export the "
        "times with AM "
        "and PM, or in 24 hours.",
        files[at]->path.string(), files[at - 1]->path.filename().string());
  }
}

/// When each file's time 0 is, after the first one's.
std::vector<double> file_offsets_s(ExportedFiles files, const LoadOptions& options,
                                   std::vector<std::string>& notes) {
  std::vector<std::vector<double>> dates;
  std::vector<std::string> names;
  for (const ExportedFile* file : files) {
    dates.push_back(file->dataset()->started_s);
    names.push_back(file->path.filename().string());
  }
  std::vector<double> offsets(files.size());
  if (auto starts = resolve_dates_s(dates)) {
    if (undo_summer_time(*starts)) notes.emplace_back(summer_time_note);
    check_twelve_hour_clock(files, *starts);
    const double first = std::ranges::min(*starts);
    std::ranges::transform(*starts, offsets.begin(), [&](double start) { return start - first; });
  } else if (std::ranges::all_of(files, &ExportedFile::is_untimed_read)) {
    if (!options.interval_s) {
      throw InputError(
          "{}: does not say when the plate was read. Export the date and time, or set the interval.",
          files.back()->path.string());
    }
    std::vector<std::size_t> order(files.size());
    for (std::size_t at = 0; at < order.size(); ++at) order[at] = at;
    std::ranges::stable_sort(order, natural_less,
                             [&](std::size_t at) { return std::string_view(names[at]); });
    for (std::size_t rank = 0; rank < order.size(); ++rank) offsets[order[rank]] = rank * *options.interval_s;
  }
  return offsets;
}

class DatasetMerger {
 public:
  void add(const ExportedFile& file, double offset_s) {
    const Dataset& part = *file.dataset();
    RunDescription& run = merged_.description;
    if (files_.empty())
      run = {.instrument = part.description.instrument, .time_unit = part.description.time_unit};
    files_.push_back(&file);
    // A time of 0 is written without a unit.
    if (run.time_unit.empty()) run.time_unit = part.description.time_unit;
    const double scale =
        part.description.time_unit.empty()
            ? 1
            : seconds_per(part.description.time_unit).value_or(1) / seconds_per(run.time_unit).value_or(1);
    const auto moved = [&](double time) { return time * scale + offset_s; };

    std::vector<Index> samples;
    for (const Sample& sample : part.description.samples) {
      const auto [number, is_new] = samples_.add(sample.plate + '\n' + sample.name);
      if (is_new) run.samples.push_back(sample);
      samples.push_back(number);
    }
    const std::vector<Index> channels = renumber(part.description.channels, channels_, run.channels);
    const std::vector<Index> inputs = renumber(part.description.inputs, inputs_, run.inputs);
    std::set<Index> begun;
    for (const Frame& frame : part.frames) {
      if (frame.readings.empty()) continue;
      const double time = moved(std::ranges::min(frame.readings, {}, &Reading::time).time);
      MergedFrame& target = frames_[time];
      check_overlap(target, frame, samples, channels);
      for (const Reading& reading : frame.readings) {
        target.readings.push_back({samples[reading.sample], channels[reading.channel], moved(reading.time),
                                   reading.value, reading.flag});
        // In each file, inputs start at 0.
        if (inputs.empty() || !begun.insert(reading.sample).second) continue;
        for (const Index input : inputs) target.levels[{samples[reading.sample], input}] = 0;
      }
      for (const InputChange& change : frame.inputs)
        target.levels[{samples[change.sample], inputs[change.input]}] = change.value;
    }
    for (const auto& [name, count] : part.provenance.counters) merged_.provenance.counters[name] += count;
    std::vector<std::string>& notes = merged_.provenance.notes;
    std::ranges::copy_if(part.provenance.notes, std::back_inserter(notes),
                         [&](const std::string& note) { return std::ranges::count(notes, note) == 0; });
  }

  Dataset finish() && {
    std::map<std::pair<Index, Index>, double> levels;
    for (auto& [time, merged] : frames_) {
      Frame& frame = merged_.frames.emplace_back(Frame{std::move(merged.readings)});
      for (const auto& [subject, level] : merged.levels) {
        if (std::exchange(levels[subject], level) != level)
          frame.inputs.push_back({subject.first, subject.second, time, level});
      }
    }
    return std::move(merged_);
  }

 private:
  struct MergedFrame {
    std::vector<Reading> readings;
    /// By sample and input.
    std::map<std::pair<Index, Index>, double> levels;
    std::size_t file = 0;
  };

  void check_overlap(MergedFrame& target, const Frame& frame, const std::vector<Index>& samples,
                     const std::vector<Index>& channels) const {
    const Reading& first = frame.readings.front();
    const auto is_same = [&](const Reading& other) {
      return other.sample == samples[first.sample] && other.channel == channels[first.channel];
    };
    if (std::ranges::any_of(target.readings, is_same)) {
      throw InputError(
          "{} and {} both hold {} at one time. Keep one experiment in a folder, and name its series apart. "
          "If the clock was set back for winter, number the files in the order of their reads.",
          files_[target.file]->path.string(), files_.back()->path.string(),
          merged_.description.samples[samples[first.sample]].name);
    }
    target.file = files_.size() - 1;
  }

  Dataset merged_;
  std::vector<const ExportedFile*> files_;
  ExactNumbering samples_;
  ExactNumbering channels_;
  ExactNumbering inputs_;
  std::map<double, MergedFrame> frames_;
};

Dataset merge_datasets(ExportedFiles files, const LoadOptions& options) {
  if (files.size() == 1) return *files[0]->dataset();
  std::vector<std::string> notes;
  const std::vector<double> offsets_s = file_offsets_s(files, options, notes);
  DatasetMerger merger;
  for (std::size_t at = 0; at < files.size(); ++at) merger.add(*files[at], offsets_s[at]);
  Dataset merged = std::move(merger).finish();
  std::ranges::move(notes, std::back_inserter(merged.provenance.notes));
  return merged;
}

}  // namespace

std::vector<Index> renumber(const std::vector<std::string>& names, ExactNumbering& numbers,
                            std::vector<std::string>& all) {
  std::vector<Index> renumbered;
  for (const std::string& name : names) {
    const auto [number, is_new] = numbers.add(name);
    if (is_new) all.push_back(name);
    renumbered.push_back(number);
  }
  return renumbered;
}

bool ExportedFile::is_untimed_read() const {
  const Dataset* plate = dataset();
  return plate != nullptr && plate->description.instrument == RunDescription::Instrument::plate_reader &&
         plate->started_s.empty() && plate->frames.size() == 1 && !plate->frames[0].readings.empty() &&
         plate->frames[0].readings[0].time == 0;
}

bool may_be_export(const std::filesystem::path& path, const LoadOptions& options) {
  const std::string name = path.filename().string();
  const auto is_the = [&](const std::filesystem::path& other) {
    std::error_code absent;
    return other.filename() == path.filename() && std::filesystem::equivalent(path, other, absent);
  };
  return !name.starts_with('.') && !name.starts_with('~') && !name.ends_with('~') && !name.ends_with('#') &&
         !is_one_of(path.extension().string(),
                    {".tmp", ".temp", ".lock", ".lck",  ".part", ".partial", ".crdownload", ".bak", ".swp",
                     ".db",  ".ini",  ".log",  ".mcap", ".toml", ".json",    ".html",       ".pdf", ".png",
                     ".xpt", ".prt",  ".pda",  ".sda",  ".raw",  ".wiff",    ".scan",       ".skyd"}) &&
         !is_the(options.layout) && !is_the(options.samples);
}

std::optional<ExportedFile> read_exported_file(const SourceFile& file, const LoadOptions& options) {
  if (file.bytes().empty()) throw UnfinishedInput("{}: the file is empty.", file.name());
  const auto recognised = recognise_format(file);
  if (!recognised) return std::nullopt;
  // A folder may hold any other table of names and numbers, so a matrix counts only by the sample sheet.
  const bool is_matrix = recognised == plain_matrix_format().name;
  if (is_matrix && !is_listed_matrix(file, options)) return std::nullopt;
  if (auto report = is_matrix ? read_plain_matrix(file, options) : read_mass_spec_report(file, options)) {
    note_unread_numbers(file, report->notes);
    std::string format = report->format;
    return ExportedFile{file.name(), std::move(format), checksum(file.bytes()), *std::move(report)};
  }
  if (layout_instead_of_readings(file)) return std::nullopt;
  LoadOptions bare = options;
  bare.layout.clear();
  bare.samples.clear();
  Dataset dataset = load_dataset(file, bare);
  if (dataset.frames.empty()) throw UnfinishedInput("{}: holds no readings yet.", file.name());
  const Provenance provenance = dataset.provenance;
  return ExportedFile{file.name(), provenance.format, provenance.checksums.begin()->second,
                      std::move(dataset)};
}

Dataset merge_exported_files(ExportedFiles files, const LoadOptions& options) {
  std::vector<const MassSpecReport*> reports;
  for (const ExportedFile* file : files) reports.push_back(file->report());
  Dataset dataset = reports[0] != nullptr ? load_reports(reports, options) : merge_datasets(files, options);
  dataset.description.name = files[0]->path.stem().string();
  dataset.provenance.format = files[0]->format;
  for (const ExportedFile* file : files)
    dataset.provenance.checksums[file->path.filename().string()] = file->checksum;
  finish_with_layout(dataset, options);
  return dataset;
}

Dataset load_folder(const std::filesystem::path& folder, const LoadOptions& options) {
  std::vector<std::string> paths;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (entry.is_regular_file() && may_be_export(entry.path(), options))
      paths.push_back(entry.path().string());
  }
  if (error) throw InputError("{}: {}.", folder.string(), error.message());
  std::ranges::sort(paths, natural_less);
  std::vector<ExportedFile> files;
  std::vector<std::string> notes;
  for (const std::string& path : paths) {
    const std::string bytes = read_file(path);
    auto file = read_exported_file(SourceFile(bytes, path), options);
    if (!file) notes.push_back(fmt::format("{} is not an export and was left out.", path));
    if (!file) continue;
    if (!files.empty() && file->format != files[0].format) {
      throw InputError(
          "{} ({}) and {} ({}) are of different formats. Name one file, or keep one format in the folder.",
          files[0].path.string(), files[0].format, path, file->format);
    }
    files.push_back(*std::move(file));
  }
  if (files.empty()) throw InputError("{}: the folder holds no export.", folder.string());
  std::vector<const ExportedFile*> all(files.size());
  std::ranges::transform(files, all.begin(), [](const ExportedFile& file) { return &file; });
  Dataset dataset = merge_exported_files(all, options);
  dataset.description.name = std::filesystem::canonical(folder).filename().string();
  dataset.provenance.notes.insert(dataset.provenance.notes.end(), notes.begin(), notes.end());
  return dataset;
}

void finish_with_layout(Dataset& dataset, const LoadOptions& options) {
  for (const auto& other : {options.layout, options.samples}) {
    if (!other.empty()) dataset.provenance.checksums[other.filename().string()] = checksum(read_file(other));
  }
  const auto& layout = options.layout.empty() ? options.samples : options.layout;
  if (!layout.empty() && dataset.description.instrument != RunDescription::Instrument::mass_spectrometer) {
    apply_layout(dataset, read_layout(layout, options), options);
  }
}

}  // namespace kinetrace
