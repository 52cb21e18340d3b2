#include "adapters/plate/loops.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

struct TimeSpan {
  double first_s = HUGE_VAL;
  double last_s = -HUGE_VAL;

  void add(double time_s) {
    first_s = std::min(first_s, time_s);
    last_s = std::max(last_s, time_s);
  }
};

std::map<std::string, TimeSpan> channel_spans(const PlateExport& plates, LoopClock clock) {
  std::vector<std::vector<double>> dates;
  dates.reserve(plates.segments.size());
  for (const PlateSegment& segment : plates.segments) dates.push_back(segment.started_s);
  const auto starts = clock == LoopClock::shared ? std::nullopt : resolve_dates_s(dates);
  std::map<std::string, TimeSpan> spans;
  for (std::size_t at = 0; at < plates.segments.size(); ++at) {
    for (const PlateRead& read : plates.segments[at].reads)
      spans[read.channel].add(read.time_s + (starts ? (*starts)[at] : 0));
  }
  return spans;
}

/// "OD_1:600" without the number of its step, unless that would leave only "Read:600".
std::string without_step_number(std::string_view channel) {
  const std::size_t colon = std::min(channel.size(), channel.rfind(':'));
  std::string_view label = channel.substr(0, colon);
  const std::size_t digits = label.find_last_not_of("0123456789") + 1;
  if (label.size() - digits > 2 || digits == 0) return std::string(channel);
  label = label.substr(0, label.find_last_not_of(" ._-", digits - 1) + 1);
  return label.empty() || label == "Read" || label == "Label"
             ? std::string(channel)
             : std::string(label).append(channel.substr(colon));
}

}  // namespace

void join_loops(PlateExport& plates, const std::map<std::string, std::string>& optics_by_channel,
                LoopClock clock) {
  struct Chain {
    std::string optics;
    std::vector<std::string> channels;
  };
  const std::vector<std::string> channels = plates.channels();
  if (channels.size() < 2) return;
  const auto spans = channel_spans(plates, clock);
  std::vector<Chain> chains;
  for (const std::string& channel : channels) {
    const auto optics = optics_by_channel.find(channel);
    if (optics == optics_by_channel.end() || plates.calculated.contains(channel)) continue;
    const auto chain = std::ranges::find_if(chains, [&](const Chain& other) {
      const TimeSpan& first = spans.at(other.channels.front());
      // After a single read, the next step may as well be a second gain.
      return other.optics == optics->second && first.first_s < first.last_s &&
             spans.at(channel).first_s > spans.at(other.channels.back()).last_s;
    });
    (chain == chains.end() ? chains.emplace_back(Chain{optics->second}) : *chain).channels.push_back(channel);
  }
  std::set<std::string> taken(channels.begin(), channels.end());
  for (const Chain& chain : chains) {
    if (chain.channels.size() < 2) continue;
    std::string name = without_step_number(chain.channels[0]);
    if (name != without_step_number(chain.channels[1]) || !taken.insert(name).second)
      name = chain.channels[0];
    for (const std::string& channel : chain.channels) plates.joined_names[channel] = name;
    plates.notes.push_back(fmt::format(
        "\"{}\" were read one after the other with the same optics, so they are one channel, \"{}\".",
        fmt::join(chain.channels, "\" and \""), name));
  }
}

bool line_up_loops(PlateExport& plates, const std::map<std::string, int>& loop_by_channel) {
  bool has_moved = false;
  for (PlateSegment& segment : plates.segments) {
    std::map<int, std::vector<PlateRead*>> loops;
    for (PlateRead& read : segment.reads) {
      if (const auto loop = loop_by_channel.find(read.channel); loop != loop_by_channel.end())
        loops[loop->second].push_back(&read);
    }
    TimeSpan before;
    double interval_s = 0;
    for (const auto& [number, reads] : loops) {
      TimeSpan own;
      for (const PlateRead* read : reads) own.add(read->time_s);
      const auto second =
          std::ranges::find(reads.begin() + 1, reads.end(), reads[0]->channel, &PlateRead::channel);
      const double own_interval_s = second == reads.end() ? 1 : (*second)->time_s - reads[0]->time_s;
      if (own.first_s <= before.last_s) {
        const double shift_s = before.last_s + interval_s - own.first_s;
        for (PlateRead* read : reads) read->time_s += shift_s;
        own.last_s += shift_s;
        has_moved = true;
      }
      before = own;
      interval_s = own_interval_s;
    }
  }
  if (has_moved) {
    plates.notes.emplace_back(
        "A later kinetic loop starts its clock again, and the file does not say how long the pause before it "
        "was. It "
        "was put one interval after the last read of the loop before.");
  }
  return has_moved;
}

}  // namespace kinetrace
