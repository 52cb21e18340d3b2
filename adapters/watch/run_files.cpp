#include "adapters/watch/run_files.hpp"

#include <algorithm>
#include <cmath>

#include "adapters/sources/load.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

using Member = RunFiles::Member;

std::size_t shared_injections(const MassSpecReport& report, const MassSpecReport& other) {
  return std::ranges::count_if(report.injections, [&](const Injection& injection) {
    return std::ranges::count(other.injections, injection.name, &Injection::name) > 0;
  });
}

/// Whether `next` is a later state of `earlier`, under the same name or another.
bool supersedes(const Member& next, const Member& earlier) {
  const bool same_name = next.file.path == earlier.file.path;
  if (const MassSpecReport* report = earlier.file.report()) {
    const std::size_t shared = shared_injections(*report, *next.file.report());
    return shared == report->injections.size() || (same_name && shared > 0);
  }
  const Dataset& dataset = *next.file.dataset();
  const bool same_start = dataset.started_s == earlier.file.dataset()->started_s;
  if (same_name && same_start && !dataset.started_s.empty()) return true;
  // Two reads in a row may well be alike.
  if (dataset.frames.size() == 1 && (!same_start || (next.file.is_untimed_read() && !same_name)))
    return false;
  return next.opening.compare(earlier.opening) == Opening::Likeness::same;
}

}  // namespace

RunFiles::Member RunFiles::member(ExportedFile file, double modified_s) {
  Opening opening =
      file.dataset() != nullptr ? Opening(file.dataset()->description, file.dataset()->frames) : Opening();
  return {std::move(file), modified_s, std::move(opening)};
}

/// Single reads go on unless the pause is far longer than their pace.
bool RunFiles::continues_reads(const Dataset& next) const {
  constexpr double least_pause_s = 3600;
  constexpr double pause_in_reads = 10;
  std::vector<std::vector<double>> dates{next.started_s};
  for (const Member& each : members_) dates.push_back(each.file.dataset()->started_s);
  const auto starts = resolve_dates_s(dates);
  if (!starts) return false;
  const auto [first, last] = std::minmax_element(starts->begin() + 1, starts->end());
  const double pace_s = members_.size() < 2 ? longest_pause_s : (*last - *first) / (members_.size() - 1);
  const double pause_s = std::max(starts->front() - *last, *first - starts->front());
  return pause_s <= std::clamp(pause_in_reads * pace_s, least_pause_s, longest_pause_s);
}

RunFiles::Relation RunFiles::relation(const Member& next) const {
  if (members_.empty()) return Relation::joins;
  if (next.file.format != first().file.format) return Relation::other_format;
  const auto joins_if = [](bool holds) { return holds ? Relation::joins : Relation::other_experiment; };
  const auto any_member = [&](const auto& holds) { return std::ranges::any_of(members_, holds); };
  const auto is_superseded = [&](const Member& each) { return supersedes(next, each); };
  if (const MassSpecReport* report = next.file.report()) {
    return joins_if(any_member(is_superseded) || report->injections.size() == 1 || !has(next.file.path));
  }
  const Dataset& dataset = *next.file.dataset();
  const auto is_rival = [&](const Member& each) {
    if (is_superseded(each) || (next.file.is_untimed_read() && each.file.is_untimed_read())) return false;
    const Dataset& other = *each.file.dataset();
    if (dataset.started_s != other.started_s) return dataset.frames.size() > 1 || other.frames.size() > 1;
    const bool shares_channel =
        std::ranges::find_first_of(dataset.description.channels, other.description.channels) !=
        dataset.description.channels.end();
    return next.opening.compare(each.opening) != Opening::Likeness::disjoint ||
           (dataset.started_s.empty() &&
            (!shares_channel || (each.file.path == next.file.path && other.frames.size() > 1)));
  };
  if (any_member(is_rival)) return Relation::other_experiment;
  return joins_if(dataset.started_s.empty() || any_member(is_superseded) || continues_reads(dataset));
}

void RunFiles::add(Member next) {
  std::erase_if(members_, [&](const Member& each) { return supersedes(next, each); });
  members_.push_back(std::move(next));
}

void RunFiles::extend(const ExportedFile& added, double modified_s) {
  Member& only = members_.front();
  only.modified_s = modified_s;
  only.file.checksum = added.checksum;
  std::ranges::copy(added.dataset()->frames,
                    std::back_inserter(std::get<Dataset>(only.file.contents).frames));
}

bool RunFiles::has(const std::filesystem::path& path) const {
  return std::ranges::any_of(members_, [&](const Member& each) { return each.file.path == path; });
}

std::vector<const ExportedFile*> RunFiles::files() const {
  std::vector<const ExportedFile*> files(members_.size());
  std::ranges::transform(members_, files.begin(), [](const Member& each) { return &each.file; });
  return files;
}

std::string RunFiles::fingerprint() const {
  constexpr std::size_t most_values = 6;
  std::string text = first().file.format;
  if (const MassSpecReport* report = first().file.report()) {
    if (!report->injections.empty()) text += report->injections[0].name;
    const auto seen = std::ranges::find_if(
        report->quantities, [](const Quantity& each) { return each.injection == 0 && each.value > 0; });
    if (seen != report->quantities.end()) text += fmt::format(" {}", seen->value);
  } else {
    const Dataset& dataset = *first().file.dataset();
    for (const double start : dataset.started_s) text += fmt::format(" {}", start);
    // A table's first values may all be 1, so its name counts too.
    if (dataset.started_s.empty()) text += first().file.path.filename().string();
    const std::vector<Reading>& readings = dataset.frames[0].readings;
    for (std::size_t at = 0; at < std::min(readings.size(), most_values); ++at)
      text += fmt::format(" {}", readings[at].value);
  }
  return checksum(text).substr(0, 12);
}

}  // namespace kinetrace
