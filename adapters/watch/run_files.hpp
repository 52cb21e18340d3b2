#pragma once
#include <functional>

#include "adapters/sources/merge.hpp"
#include "adapters/watch/likeness.hpp"

namespace kinetrace {

/// A pause after which exports are taken to be of another experiment.
inline constexpr double longest_pause_s = 12 * 3600;

/// The files that make up one run.
class RunFiles {
 public:
  struct Member {
    ExportedFile file;
    Opening opening;
    /// The engine has it under this name, so it is no copy of a file that is the same.
    bool is_recorded = false;
    /// Its frames are only GrowingTable::outline().
    bool is_outline = false;

    std::vector<Frame>& frames() { return std::get<Dataset>(file.contents).frames; }
  };
  static Member member(ExportedFile file);

  /// Whether a file of their format, which is not known(), is another part of the same experiment.
  bool is_joined_by(const Member& next) const;
  /// Whether it is a later state or a copy of one of the files.
  bool knows(const Member& next) const;
  /// It takes the place of any earlier state of itself. False if it is a copy that adds nothing, and is left
  /// out.
  bool add(Member next);
  /// Whether a file has a start of its own and several cycles, so that none with another start belongs with
  /// it.
  bool has_kinetic_export() const;
  /// Removes the files that would no longer join the first.
  std::vector<Member> remove_rivals();
  std::vector<Member> remove_if(const std::function<bool(const Member&)>& is_unwanted);

  bool empty() const { return members_.empty(); }
  bool is_only(const std::filesystem::path& path) const { return members_.size() == 1 && has(path); }
  const Member& first() const { return members_.front(); }
  Member& first() { return members_.front(); }
  bool has(const std::filesystem::path& path) const;
  std::vector<const ExportedFile*> files() const;

  /// The same for all later states of these files, and for no other experiment.
  std::string fingerprint() const;

 private:
  /// When each file began and, last, the next one, allowing for changes of the clock. Nothing if one is
  /// undated.
  std::optional<std::vector<double>> starts_s(const Dataset& next) const;
  bool continues_reads(const Dataset& next) const;

  std::vector<Member> members_;
};

}  // namespace kinetrace
