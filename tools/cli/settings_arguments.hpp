#pragma once
#include <vector>

#include "adapters/settings/settings.hpp"
#include "tools/cli/command.hpp"

namespace kinetrace::cli {

/// The flags that say how a file is read and prepared, after a command's `own`:
/// --config, --layout, --samples, --time-unit, --interval, --names-are and --seed. Pass `flags` to
/// load_settings afterwards.
std::vector<Argument> with_reading_arguments(std::vector<Argument> own, SettingsFlags& flags);

/// Those and the engine's: --prior, --measurement-matrix, --substrates, --initial-state, --menu and
/// --half-life.
std::vector<Argument> with_settings_arguments(std::vector<Argument> own, SettingsFlags& flags);

/// The flags of a command that takes several files as batches, where --layout may be given once for each.
class BatchFlags {
 public:
  std::vector<Argument> with_arguments(std::vector<Argument> own);
  /// Throws InputError.
  Settings load(std::size_t files) const;

 private:
  SettingsFlags flags_;
  std::vector<std::string> layouts_;
};

}  // namespace kinetrace::cli
