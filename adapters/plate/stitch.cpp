#include "adapters/plate/stitch.hpp"

#include <algorithm>
#include <cmath>

#include "adapters/tables/clock_changes.hpp"
#include "adapters/tables/times.hpp"
#include "lib/core/quantile.hpp"

namespace kinetrace {
namespace {

/// Each channel's distinct times, rising.
std::map<std::string, std::vector<double>> channel_clocks(const PlateSegment& segment) {
  std::map<std::string, std::vector<double>> clocks;
  for (const PlateRead& read : segment.reads) clocks[read.channel].push_back(read.time_s);
  for (auto& [channel, times] : clocks) {
    std::ranges::sort(times);
    times.erase(std::unique(times.begin(), times.end()), times.end());
  }
  return clocks;
}

/// Some instruments count only a channel's own reading time. Such a channel starts with the others and has as
/// many reads, but its clock runs far slower.
void repair_clocks(PlateSegment& segment, std::vector<std::string>& notes) {
  const auto clocks = channel_clocks(segment);
  const auto longest = std::ranges::max_element(
      clocks, {}, [](const auto& clock) { return clock.second.back() - clock.second.front(); });
  const std::vector<double>& cycle = longest->second;
  std::set<std::string> slow;
  for (const auto& [channel, times] : clocks) {
    const std::size_t last = times.size() - 1;
    if (last == 0 || times.size() > cycle.size() || times.size() + 1 < cycle.size()) continue;
    if (times[0] >= cycle[1] || times[last] <= cycle[0]) continue;
    if (times[last] - times[0] > 0.75 * (cycle[last] - cycle[0])) continue;
    slow.insert(channel);
    notes.push_back(
        fmt::format("The clock of \"{}\" disagrees with the cycle, so it was given the times of \"{}\".",
                    channel, longest->first));
  }
  for (PlateRead& read : segment.reads) {
    if (!slow.contains(read.channel)) continue;
    const std::vector<double>& times = clocks.at(read.channel);
    read.time_s = cycle[std::ranges::lower_bound(times, read.time_s) - times.begin()];
  }
}

/// Each well's latest two values in one channel.
class Trend {
 public:
  void add(const PlateRead& read) {
    for (const WellValue& reading : read.readings) {
      auto& [before, last] = wells_[Index{reading.well}];
      before = std::exchange(last, {read.time_s, reading.flag == Flag::ok ? reading.value : no_value});
    }
  }

  /// The median factor that puts a read on the wells' straight lines; 1 if there are none.
  double factor_onto(const PlateRead& read) const {
    std::vector<double> factors;
    for (const WellValue& next : read.readings) {
      const auto well = wells_.find(Index{next.well});
      if (well == wells_.end() || next.flag != Flag::ok) continue;
      const auto& [before, last] = well->second;
      const double steps_ahead = std::min(2.0, (read.time_s - last.time_s) / (last.time_s - before.time_s));
      const double rise = steps_ahead * (last.value - before.value);
      const double expected = last.value + (std::isfinite(rise) ? rise : 0);
      if (expected > 0 && next.value > 0) factors.push_back(expected / next.value);
    }
    if (factors.empty()) return 1;
    std::ranges::sort(factors);
    return quantile(factors, 0.5);
  }

 private:
  struct Point {
    double time_s = no_value;
    double value = no_value;
  };
  std::map<Index, std::pair<Point, Point>> wells_;
};

/// One plate while its segments are added, earliest first.
class PlateInProgress {
 public:
  PlateInProgress(std::string key, std::string name, double started_s)
      : key_(std::move(key)), plate_{std::move(name)}, started_s_(started_s) {}

  const std::string& key() const { return key_; }
  const std::string& name() const { return plate_.name; }

  bool overlaps(const PlateSegment& segment, double started_s) const {
    return std::ranges::any_of(segment.reads, [&](const PlateRead& read) {
      const auto channel = channels_.find(read.channel);
      return channel != channels_.end() && (channel->second.wells & read.wells).any() &&
             read.time_s + offset_s(started_s) <= channel->second.last_s;
    });
  }

  /// A sheet that was copied, or shows the same test in another arrangement.
  bool has_read(const PlateRead& other) const {
    return std::ranges::any_of(plate_.reads, [&](const PlateRead& read) {
      return read.time_s == other.time_s && read.channel == other.channel && have_same_readings(read, other);
    });
  }

  void add(PlateSegment segment, double started_s) {
    if (plate_.reads.empty()) plate_.reads.reserve(segment.reads.size());
    if (offset_s(started_s) != 0) {
      ++restarts_;
      for (PlateRead& read : segment.reads) read.time_s += offset_s(started_s);
    }
    for (PlateRead& read : segment.reads) {
      Channel& channel = channels_[read.channel];
      if (const auto gain = segment.gains.find(read.channel); gain != segment.gains.end()) {
        level_gain(channel, gain->second, read);
      }
      channel.last_s = std::max(channel.last_s, read.time_s);
      channel.wells |= read.wells;
      plate_.reads.push_back(std::move(read));
    }
  }

  StitchedPlate finish(std::vector<std::string>& notes) && {
    if (restarts_ > 0) {
      notes.push_back(fmt::format(
          "{} starts of the instrument were joined as one plate, by their clock times.", restarts_ + 1));
    }
    for (const auto& [name, channel] : channels_) {
      if (!channel.gain_changed) continue;
      notes.push_back(
          fmt::format("The gain of \"{}\" changed at a restart. Later readings were scaled to continue the "
                      "earlier curves, which hides any jump common to all wells there.",
                      name));
    }
    // Reads are large, so their places are sorted and each is moved once.
    std::vector<std::pair<double, std::size_t>> order;
    order.reserve(plate_.reads.size());
    for (const PlateRead& read : plate_.reads) order.emplace_back(read.time_s, order.size());
    std::ranges::stable_sort(order);
    StitchedPlate sorted{plate_.name};
    sorted.reads.reserve(order.size());
    for (const auto& [time_s, place] : order) sorted.reads.push_back(std::move(plate_.reads[place]));
    return sorted;
  }

 private:
  struct Channel {
    double last_s = -HUGE_VAL;
    WellSet wells;
    std::string gain;
    bool gain_changed = false;
    double scale = 1;
    Trend trend;
  };

  double offset_s(double started_s) const {
    return std::isnan(started_s - started_s_) ? 0 : started_s - started_s_;
  }

  /// "Optimal" gain is chosen anew at every start, and would show as a jump in every well.
  static void level_gain(Channel& channel, const std::string& gain, PlateRead& read) {
    if (!channel.gain.empty() && channel.gain != gain) {
      channel.scale = channel.trend.factor_onto(read);
      channel.gain_changed = true;
    }
    channel.gain = gain;
    for (WellValue& reading : read.readings) reading.value *= channel.scale;
    channel.trend.add(read);
  }

  std::string key_;
  StitchedPlate plate_;
  double started_s_;
  std::size_t restarts_ = 0;
  std::map<std::string, Channel> channels_;
};

/// Each segment's start and position, earliest first. If one has no date, the file's order stands.
std::vector<std::pair<double, std::size_t>> order_of_starts(const std::vector<PlateSegment>& segments,
                                                            std::vector<std::string>& notes) {
  std::vector<std::vector<double>> dates;
  dates.reserve(segments.size());
  for (const PlateSegment& segment : segments) dates.push_back(segment.started_s);
  auto starts = resolve_dates_s(dates);
  if (starts && undo_summer_time(*starts)) notes.emplace_back(summer_time_note);
  std::vector<std::pair<double, std::size_t>> order;
  order.reserve(segments.size());
  for (std::size_t i = 0; i < segments.size(); ++i) order.emplace_back(starts ? (*starts)[i] : no_value, i);
  if (starts) std::ranges::sort(order);
  return order;
}

}  // namespace

std::vector<StitchedPlate> stitch(std::vector<PlateSegment> segments, std::vector<std::string>& notes) {
  std::vector<PlateInProgress> plates;
  for (const auto& start : order_of_starts(segments, notes)) {
    const double started_s = start.first;
    PlateSegment& segment = segments[start.second];
    repair_clocks(segment, notes);
    const auto same_name = [&](const PlateInProgress& plate) { return plate.key() == segment.plate; };
    auto plate = std::ranges::find_if(plates, [&](const PlateInProgress& candidate) {
      return same_name(candidate) && !candidate.overlaps(segment, started_s);
    });
    if (plate == plates.end()) {
      const auto first = std::ranges::find_if(plates, same_name);
      std::string name = segment.plate;
      if (first != plates.end() && first->has_read(segment.reads.back())) {
        notes.push_back(
            fmt::format("Sheet \"{}\" repeats earlier readings and was left out.", segment.sheet));
        continue;
      }
      if (first != plates.end()) {
        const bool sheet_will_do =
            !segment.sheet.empty() && std::ranges::count(plates, segment.sheet, &PlateInProgress::name) == 0;
        name = sheet_will_do ? segment.sheet : fmt::format("part {}", start.second + 1);
        notes.push_back(
            fmt::format("\"{}\" overlaps earlier readings in time, so it was taken as another plate.", name));
      }
      plate = plates.emplace(plates.end(), segment.plate, name, started_s);
    }
    plate->add(std::move(segment), started_s);
  }
  std::vector<StitchedPlate> stitched;
  stitched.reserve(plates.size());
  for (PlateInProgress& plate : plates) stitched.push_back(std::move(plate).finish(notes));
  return stitched;
}

}  // namespace kinetrace
