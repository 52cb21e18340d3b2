#pragma once
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <utility>

#include "adapters/tables/format.hpp"

namespace kinetrace {

struct WatchOptions {
  std::filesystem::path folder;
  /// The layout or sample sheet named here is followed too.
  LoadOptions load;
  /// Goes into each run's description.
  std::string settings;
  /// Only files whose names match this shell pattern, in any case.
  std::string pattern = "*";
  /// Take all exports of one format as one run, however old they are.
  bool take_all = false;
  /// A file is read once its size and time have stayed the same for this long.
  double settle_s = 0.5;
  /// Told, a sentence at a time, which files are taken, skipped or waited for.
  std::function<void(const std::string&)> say = [](const std::string&) {};

  /// Or the sample sheet; empty if there is neither.
  const std::filesystem::path& layout() const { return load.layout.empty() ? load.samples : load.layout; }
  /// Where a layout for one run alone is looked for: "plate7.layout.csv" beside "layout.csv".
  std::filesystem::path own_layout(const std::string& run_name) const {
    return layout().parent_path() / (run_name + '.' + layout().filename().string());
  }
};

/// Says a sentence unless it is what was last said of its subject. An empty one closes the subject.
class Remarks {
 public:
  explicit Remarks(const WatchOptions& options) : options_(options) {}

  void make(const std::string& subject, const std::string& sentence) {
    if (std::exchange(last_[subject], sentence) != sentence && !sentence.empty()) options_.say(sentence);
  }

 private:
  const WatchOptions& options_;
  std::map<std::string, std::string> last_;
};

/// The slowest instruments deliver a point every 45 minutes, so files that have been quiet for longer are of
/// no run in progress.
inline constexpr double longest_cycle_s = 50 * 60;

}  // namespace kinetrace
