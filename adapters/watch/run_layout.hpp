#pragma once
#include <optional>
#include <set>

#include "adapters/watch/watch_options.hpp"
#include "adapters/wire/messages.hpp"

namespace kinetrace {

/// Which layout a watched run has. Nothing tells the next plate's layout from a correction of this one's, so
/// a run keeps the layout that it began with. Only a layout that is named after the run replaces that.
class RunLayout {
 public:
  explicit RunLayout(const WatchOptions& options) : options_(options) {}

  const std::optional<wire::LayoutFile>& kept() const { return kept_; }
  void keep(std::optional<wire::LayoutFile> layout) { kept_ = std::move(layout); }
  /// A layout with this checksum is of another run with the same name.
  void disown(const std::string& checksum) { disowned_.insert(checksum); }
  /// A later run has taken the name.
  void retire() { is_retired_ = true; }

  /// What the files now say that the run should have. A sample sheet names its injections, so it is never
  /// kept. Throws InputError.
  std::optional<wire::LayoutFile> wanted(const std::string& run_name, bool is_sample_sheet) const;
  /// Throws InputError.
  void apply(const wire::LayoutFile& layout, Dataset& dataset) const;

 private:
  const WatchOptions& options_;
  std::optional<wire::LayoutFile> kept_;
  std::set<std::string> disowned_;
  bool is_retired_ = false;
};

}  // namespace kinetrace
