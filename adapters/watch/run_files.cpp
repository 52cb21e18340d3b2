#include "adapters/watch/run_files.hpp"

#include <algorithm>
#include <cmath>

#include "adapters/sources/load.hpp"
#include "adapters/tables/clock_changes.hpp"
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
  return next.opening.compare(earlier.opening) == Opening::Likeness::same ||
         (same_name && same_start && next.opening.shares_values(earlier.opening));
}

/// Whether it is `earlier` as it is or once was, under another name.
bool is_spare_copy(const Member& next, const Member& earlier) {
  std::error_code absent;
  if (next.file.path == earlier.file.path || !exists(earlier.file.path, absent)) return false;
  const Dataset* dataset = next.file.dataset();
  return (next.file.checksum == earlier.file.checksum && !next.is_recorded) ||
         (dataset != nullptr && dataset->frames.size() < earlier.file.dataset()->frames.size());
}

}  // namespace

RunFiles::Member RunFiles::member(ExportedFile file) {
  Opening opening =
      file.dataset() != nullptr ? Opening(file.dataset()->description, file.dataset()->frames) : Opening();
  return {std::move(file), std::move(opening)};
}

std::optional<std::vector<double>> RunFiles::starts_s(const Dataset& next) const {
  std::vector<std::vector<double>> dates;
  dates.reserve(members_.size() + 1);
  for (const Member& each : members_) dates.push_back(each.file.dataset()->started_s);
  dates.push_back(next.started_s);
  auto starts = resolve_dates_s(dates);
  if (starts) undo_summer_time(*starts);
  return starts;
}

/// Single reads go on unless the pause is far longer than their pace.
bool RunFiles::continues_reads(const Dataset& next) const {
  constexpr double least_pause_s = 3600;
  constexpr double pause_in_reads = 10;
  const auto starts = starts_s(next);
  if (!starts) return false;
  const auto [first, last] = std::minmax_element(starts->begin(), starts->end() - 1);
  const double pace_s = members_.size() < 2 ? longest_pause_s : (*last - *first) / (members_.size() - 1);
  const double pause_s = std::max(starts->back() - *last, *first - starts->back());
  return pause_s <= std::clamp(pause_in_reads * pace_s, least_pause_s, longest_pause_s);
}

bool RunFiles::is_joined_by(const Member& next) const {
  if (const MassSpecReport* report = next.file.report())
    return report->injections.size() == 1 || !has(next.file.path);
  const Dataset& dataset = *next.file.dataset();
  const auto starts = starts_s(dataset);
  const auto is_rival = [&](const Member& each) {
    if (next.file.is_untimed_read() && each.file.is_untimed_read()) return false;
    const Dataset& other = *each.file.dataset();
    const bool same_start =
        starts ? starts->back() == (*starts)[&each - members_.data()] : dataset.started_s == other.started_s;
    if (!same_start) return dataset.frames.size() > 1 || other.frames.size() > 1;
    const bool shares_channel =
        std::ranges::find_first_of(dataset.description.channels, other.description.channels) !=
        dataset.description.channels.end();
    return next.opening.compare(each.opening) != Opening::Likeness::disjoint ||
           (dataset.started_s.empty() &&
            (!shares_channel || (each.file.path == next.file.path && other.frames.size() > 1)));
  };
  return std::ranges::none_of(members_, is_rival) && (dataset.started_s.empty() || continues_reads(dataset));
}

bool RunFiles::knows(const Member& next) const {
  return std::ranges::any_of(members_, [&](const Member& each) {
    return each.file.format == next.file.format && supersedes(next, each);
  });
}

bool RunFiles::add(Member next) {
  const auto is_superseded = [&](const Member& each) { return supersedes(next, each); };
  const auto earlier = std::ranges::find_if(members_, is_superseded);
  if (earlier != members_.end() && is_spare_copy(next, *earlier)) return false;
  const auto place = earlier - members_.begin();
  std::erase_if(members_, is_superseded);
  members_.insert(members_.begin() + place, std::move(next));
  return true;
}

bool RunFiles::has_kinetic_export() const {
  return std::ranges::any_of(members_, [](const Member& each) {
    const Dataset* dataset = each.file.dataset();
    return dataset != nullptr && !dataset->started_s.empty() && dataset->frames.size() > 1;
  });
}

std::vector<Member> RunFiles::remove_rivals() {
  return remove_if([&](const Member& each) { return !members_.empty() && !is_joined_by(each); });
}

std::vector<Member> RunFiles::remove_if(const std::function<bool(const Member&)>& is_unwanted) {
  std::vector<Member> removed;
  for (Member& each : std::exchange(members_, {}))
    (is_unwanted(each) ? removed : members_).push_back(std::move(each));
  return removed;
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
