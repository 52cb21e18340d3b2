#pragma once
#include <filesystem>
#include <map>

#include "adapters/session/run.hpp"
#include "adapters/settings/settings.hpp"
#include "adapters/tables/format.hpp"

namespace kinetrace {

/// A table, an instrument's export or a recording, with `settings` over any of its own. Throws InputError.
Run open_run(const std::filesystem::path& file, const Settings& settings);
/// A table or an export in memory.
Run open_run(const SourceFile& file, const Settings& settings);

/// One file as open_run takes it, or several tables or exports as the batches of one experiment.
Run open_batches(const std::vector<std::string>& files, const Settings& settings);

/// SHA-256 by file name. A pipe has been used up, and has none.
std::map<std::string, std::string> checksums_of(const std::vector<std::filesystem::path>& files);

/// The file, and those that the settings name: what results must not replace.
std::vector<std::filesystem::path> input_files(const std::filesystem::path& file, const Settings& settings);
std::vector<std::filesystem::path> batch_input_files(const std::vector<std::string>& files,
                                                     const Settings& settings);

}  // namespace kinetrace
