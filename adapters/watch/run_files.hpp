#pragma once
#include <memory>

#include "adapters/sources/merge.hpp"
#include "adapters/watch/likeness.hpp"

namespace kinetrace {

/// A pause after which exports are taken to be of another experiment.
inline constexpr double longest_pause_s = 12 * 3600;

/// The files that make up one run.
class RunFiles {
 public:
  enum class Relation { joins, other_format, other_experiment };

  struct Member {
    ExportedFile file;
    double modified_s = 0;
    Opening opening;
  };
  static Member member(ExportedFile file, double modified_s);

  Relation relation(const Member& next) const;
  /// It takes the place of any earlier state or copy of itself.
  void add(Member next);
  /// The only file has gained these frames at its end.
  void extend(const ExportedFile& added, double modified_s);

  bool empty() const { return members_.empty(); }
  bool is_only(const std::filesystem::path& path) const { return members_.size() == 1 && has(path); }
  const Member& first() const { return members_.front(); }
  const Member& last() const { return members_.back(); }
  bool has(const std::filesystem::path& path) const;
  std::vector<const ExportedFile*> files() const;

  /// The same for all later states of these files, and for no other experiment.
  std::string fingerprint() const;

 private:
  bool continues_reads(const Dataset& next) const;

  std::vector<Member> members_;
};

}  // namespace kinetrace
