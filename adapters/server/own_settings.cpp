#include "adapters/server/own_settings.hpp"

#include <algorithm>

#include "adapters/common/files.hpp"
#include "adapters/sources/load.hpp"

namespace kinetrace::server {
namespace {

struct SavedLayout {
  wire::LayoutFile file;
  Layout layout;
};

const std::filesystem::path& layout_path(const LoadOptions& load) {
  return load.layout.empty() ? load.samples : load.layout;
}

std::optional<SavedLayout> saved_layout(const LoadOptions& load) {
  const std::filesystem::path& path = layout_path(load);
  if (path.empty()) return std::nullopt;
  try {
    const std::string bytes = read_file(path);
    return SavedLayout{{path.filename().string(), bytes},
                       read_layout(SourceFile(bytes, path.string()), load)};
  } catch (const InputError& error) {
    throw UnusableLayout("{}", error.what());
  }
}

/// Returns what was assumed.
std::vector<std::string> lay_out(RunDescription& description, const Layout& layout, const LoadOptions& load) {
  Dataset dataset{.description = description};
  apply_layout(dataset, layout, load);
  description = std::move(dataset.description);
  return dataset.provenance.notes;
}

}  // namespace

void check_own_layout(const ServerOptions& options) { saved_layout(options.settings.load); }

std::vector<wire::Body> complete_description(RunDescription& description, const ServerOptions& options) {
  const LoadOptions& load = options.settings.load;
  description.settings = merge_sender_settings(description.settings, options.settings.text);
  if (description.time_unit.empty()) description.time_unit = load.time_unit;
  Provenance provenance{.checksums = options.checksums};
  std::vector<wire::Body> recorded;
  if (const auto saved = saved_layout(load)) {
    std::ranges::for_each(lay_out(description, saved->layout, load), options.say);
    provenance.checksums[saved->file.name] = checksum(saved->file.bytes);
    recorded.emplace_back(saved->file);
  }
  if (!provenance.checksums.empty()) recorded.emplace_back(provenance);
  return recorded;
}

void complete_amendment(RunDescription& description, LiveRun& run, const ServerOptions& options) {
  const LoadOptions& load = options.settings.load;
  description.settings = run.session().description().settings;
  if (description.time_unit.empty()) description.time_unit = load.time_unit;
  const Receipts& receipts = run.receipts();
  if (receipts.layout && receipts.layout_is_engines && load.samples.empty()) {
    const std::filesystem::path place = load.layout.parent_path() / receipts.layout->name;
    lay_out(description, read_layout(SourceFile(receipts.layout->bytes, place.string()), load), load);
  } else if (const auto saved = saved_layout(load)) {
    lay_out(description, saved->layout, load);
  }
}

}  // namespace kinetrace::server
