#include "adapters/open/open_run.hpp"

#include "adapters/common/files.hpp"
#include "adapters/layout/layout.hpp"
#include "adapters/recording/recording.hpp"
#include "adapters/sources/batches.hpp"
#include "adapters/sources/load.hpp"

namespace kinetrace {
namespace {

/// The run as if it had begun with this layout, in place of any that it had.
Run with_layout(Run run, RunDescription description, const std::filesystem::path& path,
                const LoadOptions& options) {
  const std::string bytes = read_file(path);
  const std::string sum = checksum(bytes);
  if (std::exchange(run.provenance.checksums[path.filename().string()], sum) == sum) return run;
  const std::size_t samples = description.samples.size();
  if (description.instrument != RunDescription::Instrument::table) {
    description.planned_inputs.clear();
    for (Sample& sample : description.samples) sample = {.name = sample.name, .plate = sample.plate};
  }
  Dataset laid_out{.description = std::move(description), .provenance = std::move(run.provenance)};
  apply_layout(laid_out, read_layout(SourceFile(bytes, path.string()), options), options);
  if (laid_out.description.samples.size() != samples) {
    throw InputError(
        "{} puts one sample into several series, which a recording cannot take. Give the instrument's export "
        "instead.",
        path.string());
  }
  // The latest description numbers the samples and channels only of what follows the last fresh start.
  const auto is_start = [](const Event& event) {
    const auto* amendment = std::get_if<Amendment>(&event);
    return amendment != nullptr ? amendment->afresh : std::holds_alternative<RunDescription>(event);
  };
  std::size_t starts = 0;
  run.replay([&](const Event& event) { starts += is_start(event) ? 1 : 0; });
  const Event last_start = starts == 1 ? Event(laid_out.description) : Amendment{laid_out.description, true};
  const auto replay = [recorded = std::move(run.replay), is_start, starts, last_start](const auto& take) {
    std::size_t to_come = starts;
    recorded([&](const Event& event) {
      if (is_start(event) && --to_come == 0) return take(last_start);
      if (to_come > 0 || !std::holds_alternative<Amendment>(event)) take(event);
    });
  };
  return {replay, std::move(laid_out.provenance)};
}

Run open_recording(const std::filesystem::path& file, const Settings& settings) {
  const Recording recording(file);
  RunDescription latest = recording.description();
  Run run{[recording](const auto& take) { recording.replay(take); },
          recording.replay([&](const Event& event) {
            if (const auto* amendment = std::get_if<Amendment>(&event)) latest = amendment->description;
          })};
  const std::filesystem::path& layout =
      settings.load.layout.empty() ? settings.load.samples : settings.load.layout;
  if (!layout.empty()) run = with_layout(std::move(run), std::move(latest), layout, settings.load);
  return with_settings(std::move(run), settings.text);
}

Run with_checksums(Run run, const Settings& settings) {
  for (const auto& [name, sum] : checksums_of(settings.files)) run.provenance.checksums[name] = sum;
  return run;
}

}  // namespace

Run open_run(const std::filesystem::path& file, const Settings& settings) {
  return with_checksums(is_recording(file) ? open_recording(file, settings)
                                           : as_run(load_dataset(file, settings.load), settings.text),
                        settings);
}

Run open_run(const SourceFile& file, const Settings& settings) {
  return with_checksums(as_run(load_dataset(file, settings.load), settings.text), settings);
}

Run open_batches(const std::vector<std::string>& files, const Settings& settings) {
  if (files.size() == 1) return open_run(files[0], settings);
  for (const std::string& file : files) {
    if (is_recording(file))
      throw InputError(
          "{}: a recording cannot be one of several batches. Give the instrument's export instead.", file);
  }
  return with_checksums(as_run(load_batches(files, settings.load), settings.text), settings);
}

std::map<std::string, std::string> checksums_of(const std::vector<std::filesystem::path>& files) {
  std::map<std::string, std::string> checksums;
  for (const std::filesystem::path& file : files) {
    if (std::filesystem::is_regular_file(file))
      checksums.emplace(file.filename().string(), checksum(read_file(file)));
  }
  return checksums;
}

std::vector<std::filesystem::path> input_files(const std::filesystem::path& file, const Settings& settings) {
  std::vector<std::filesystem::path> files = settings.files;
  files.insert(files.end(), {file, settings.load.layout, settings.load.samples});
  return files;
}

std::vector<std::filesystem::path> batch_input_files(const std::vector<std::string>& files,
                                                     const Settings& settings) {
  std::vector<std::filesystem::path> all = input_files({}, settings);
  all.insert(all.end(), files.begin(), files.end());
  all.insert(all.end(), settings.load.batch_layouts.begin(), settings.load.batch_layouts.end());
  return all;
}

}  // namespace kinetrace
