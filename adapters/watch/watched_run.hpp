#pragma once
#include <optional>
#include <set>

#include "adapters/watch/growing_table.hpp"
#include "adapters/watch/run_files.hpp"
#include "adapters/watch/run_layout.hpp"
#include "adapters/watch/sent_run.hpp"

namespace kinetrace {

/// What the engine has recorded of a run.
struct RecordedRun {
  SentRun sent;
  std::optional<wire::LayoutFile> layout;
  /// The checksums of its exports, by file name.
  std::map<std::string, std::string> exports;

  /// Takes the messages in order. Only the watch's own say what its files held.
  void note(const wire::Message& message);
};

/// The source's name in every run of a watch.
inline constexpr const char* watch_source = "watch";

/// One experiment in a watched folder: its files, and what the engine has yet to be told of them.
class WatchedRun {
 public:
  explicit WatchedRun(const WatchOptions& options) : options_(options), layout_(options), remarks_(options) {}

  const RunFiles& files() const { return files_; }
  RunLayout& layout() { return layout_; }
  /// What people call it: after its first file.
  std::string name() const;
  bool has_sample_sheet() const { return !files_.empty() && files_.first().file.report() != nullptr; }

  /// `source` is null unless it is at hand. `changed_s` is on the steady clock.
  void add(RunFiles::Member file, const SourceFile* source, double changed_s);
  /// False unless the run's only file is this one, and a table that has grown at its end.
  bool add_rows(const std::filesystem::path& path, std::string_view bytes);
  /// Something other than its exports has changed.
  void touch() { is_changed_ = true; }
  bool is_changed() const { return is_changed_; }
  double changed_s() const { return changed_s_; }
  /// Whether its next reading is long overdue.
  bool is_quiet() const;

  /// The files without a layout, to be compared with recorded runs. Nothing, and no longer changed, if they
  /// cannot be made into a run.
  std::optional<Dataset> unlaid();
  void resume(RecordedRun recorded);
  /// The engine has refused the run, or left out some of it. It is tried again when the files change.
  void note_refusal(const std::string& reason, bool is_described);

  /// What is new, in order. Without `is_patient`, also what was held back because a file may be unfinished.
  /// What unlaid() has just given saves merging the files again.
  std::vector<SharedBody> news(bool is_patient, std::optional<Dataset> unlaid = std::nullopt);
  /// The files that have turned out to be of another experiment.
  std::vector<RunFiles::Member> take_foreign() { return std::exchange(foreign_, {}); }
  bool is_described() const { return sent_.is_described(); }
  /// Why the files cannot be made into a run; empty if they can.
  const std::string& problem() const { return problem_; }

 private:
  using Parts = std::vector<const ExportedFile*>;

  void keep_outline(const Dataset& table);
  /// Moves the frames out of a growing table, and leaves their outline.
  Dataset take_table();
  /// The files, with such an outline filled in again.
  const RunFiles& restored();
  /// Both throw InputError.
  Dataset merge(const Parts& parts) const;
  Dataset with_layout(Dataset dataset, const std::optional<wire::LayoutFile>& layout) const;
  std::optional<Dataset> attempt(const std::function<Dataset()>& work);
  std::optional<Dataset> laid_out(std::optional<Dataset> unlaid);
  void mind_absent_files();
  bool shed_foreign(const Dataset& dataset);
  void give(Dataset dataset, bool is_patient);
  void give_provenance(Provenance provenance);

  const WatchOptions& options_;
  RunFiles files_;
  /// The names of all files that have been part of it.
  std::set<std::string> seen_;
  /// Files that the engine had before a restart, and whose readings the others do not hold.
  std::set<std::string> absent_;
  std::optional<GrowingTable> growing_;
  RunLayout layout_;
  SentRun sent_;
  std::optional<wire::LayoutFile> layout_given_;
  std::map<std::string, std::string> checksums_given_;
  std::vector<SharedBody> news_;
  std::vector<RunFiles::Member> foreign_;
  bool is_changed_ = false;
  double changed_s_ = -HUGE_VAL;
  double cycle_s_ = longest_cycle_s;
  /// When to give what was held back.
  std::optional<double> release_s_;
  std::string problem_;
  Remarks remarks_;
};

}  // namespace kinetrace
