#include "adapters/server/refiner.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "adapters/common/explain.hpp"
#include "adapters/common/files.hpp"
#include "adapters/common/thread_workers.hpp"
#include "adapters/export/folder.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace::server {
namespace {

/// Returns a note on it. The name is a sender's, so only a plain ending is taken from it.
std::string write_layout_used(const std::filesystem::path& folder, const wire::LayoutFile& layout) {
  const std::string ending = layout.name.substr(layout.name.rfind('.') + 1);
  const bool is_plain = !ending.empty() && ending.size() <= 4 && std::ranges::all_of(ending, is_letter);
  std::filesystem::create_directories(folder);
  const std::string copy = "layout-used." + (is_plain ? ending : "txt");
  replace_file(folder / copy, layout.bytes);
  return fmt::format("The samples were laid out by {}. The version used is kept as {}.", layout.name, copy);
}

}  // namespace

void Refiner::touch() {
  stale_ = true;
  touched_s_ = steady_s();
}

void Refiner::try_again() {
  problem_.clear();
  retry_s_ = 0;
  failure_is_excused_ = work_.running();
}

void Refiner::tend(const Session& session, const Receipts& receipts, bool last) {
  constexpr double quiet_s = 0.1;
  constexpr double busy_interval_s = 2;
  if (!stale_ || steady_s() < retry_s_) return;
  if (work_.running()) {
    if (last) work_.cancel();
    return;
  }
  const bool quiet = steady_s() > touched_s_ + quiet_s;
  if (!last && !quiet && !(work_.rested() && steady_s() > work_.started_s() + busy_interval_s)) return;
  stale_ = false;
  // While frames may come, the steps keep a core to themselves.
  const std::size_t cores = options_.threads > 0 ? options_.threads : std::thread::hardware_concurrency();
  const std::size_t threads = last ? cores : std::max<std::size_t>(cores, 2) - 1;
  work_.start([this, threads, provenance = receipts.origins.provenance(), layout = receipts.layout,
               description = session.description(),
               snapshot = session.snapshot()](const std::atomic<bool>& cancelled) mutable {
    Outcome outcome;
    try {
      ThreadWorkers workers(threads, &cancelled);
      outcome.results = refine(*snapshot, workers, options_.infer.extent());
      if (!outcome.results || !options_.write) return outcome;
      if (layout) provenance.notes.push_back(write_layout_used(options_.folder, *layout));
      write_results(options_.folder, description, provenance, *outcome.results, options_.infer.all_edges,
                    threads);
    } catch (const std::exception& error) {
      outcome.problem = fmt::format("The result files are out of date: {}", explain(error));
    }
    return outcome;
  });
}

std::optional<RunResults> Refiner::take() {
  if (!work_.done()) return std::nullopt;
  Outcome outcome = work_.take();
  if (!outcome.problem.empty()) stale_ = true;
  problem_ = std::exchange(failure_is_excused_, false) ? "" : outcome.problem;
  if (!problem_.empty()) retry_s_ = steady_s() + std::max(1.0, steady_s() - work_.started_s());
  return std::move(outcome.results);
}

}  // namespace kinetrace::server
