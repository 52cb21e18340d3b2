#pragma once
#include <filesystem>
#include <string>
#include <vector>

#include "adapters/common/dataset.hpp"
#include "lib/run/run_results.hpp"

namespace kinetrace {

struct ResultFile {
  std::string name;
  std::string bytes;
};

/// Creates the folder. Throws InputError if that is impossible, or if writing results there would replace
/// one of the `inputs`. Call it before long work.
void open_result_folder(const std::filesystem::path& folder,
                        const std::vector<std::filesystem::path>& inputs = {});

/// Each file appears whole. Files that an earlier call wrote there and this one does not are removed; no
/// other file is. Creates the folder if need be.
void write_result_files(const std::filesystem::path& folder, const std::vector<ResultFile>& files);

/// All the files of `infer` and `serve`, made on up to `threads` threads; 0 for all. `predictions` are from
/// answer_questions().
void write_results(const std::filesystem::path& folder, const RunDescription& description,
                   const Provenance& provenance, const RunResults& results, bool all_edges = false,
                   std::size_t threads = 1, const RunResults* predictions = nullptr);

}  // namespace kinetrace
