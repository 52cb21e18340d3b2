#include "adapters/plate/plate_export.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "adapters/plate/formulas.hpp"
#include "adapters/plate/stitch.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

using ChannelNumbers = std::map<std::string, Index>;

ChannelNumbers number_channels(const std::vector<std::string>& channels) {
  ChannelNumbers numbers;
  for (const std::string& channel : channels) numbers.emplace(channel, numbers.size());
  return numbers;
}

/// Adds the wells that were ever read, row by row, and gives each well number its sample or no_index.
std::vector<Index> add_wells(std::vector<Sample>& samples, const std::string& plate,
                             const std::vector<PlateRead>& reads) {
  WellSet known;
  for (const PlateRead& read : reads) {
    if ((read.wells & ~known).none()) continue;
    for (const WellValue& reading : read.readings) {
      if (reading.flag != Flag::missing) known[reading.well] = true;
    }
  }
  std::vector<Index> sample_of(well_limit, no_index);
  for (Index well = 0; well < well_limit; ++well) {
    if (!known[well]) continue;
    sample_of[well] = samples.size();
    samples.push_back({well_name(numbered_well(well)), plate});
  }
  return sample_of;
}

/// Gives the end of what it wrote. `to` has room for all of the read's readings.
Reading* write_readings(const PlateRead& read, std::span<const Index> sample_of, Index channel, Reading* to) {
  const double time_s = read.time_s;
  const std::span<const WellValue> values = read.readings;
  const std::span<const std::int32_t> delays_ms = read.delays_ms;
  for (std::size_t at = 0; at < values.size(); ++at) {
    const Index sample = sample_of[values[at].well];
    if (sample == no_index) continue;
    to->sample = sample;
    to->channel = channel;
    to->time = delays_ms.empty() ? time_s : time_s + delays_ms[at] * 1e-3;
    to->value = values[at].value;
    to->flag = values[at].flag;
    ++to;
  }
  return to;
}

/// Empties the reads.
Frame frame_of(std::span<PlateRead> cycle, std::span<const Index> sample_of, const ChannelNumbers& channels) {
  std::size_t count = 0;
  for (const PlateRead& read : cycle) count += read.readings.size();
  Frame frame{std::vector<Reading>(count)};
  Reading* end = frame.readings.data();
  for (PlateRead& read : cycle) {
    end = write_readings(read, sample_of, channels.at(read.channel), end);
    read.readings = std::vector<WellValue>();
  }
  frame.readings.resize(end - frame.readings.data());
  return frame;
}

/// A cycle lasts until a well is read again in the same channel.
std::size_t cycle_length(std::span<const PlateRead> reads) {
  std::map<std::string_view, WellSet> seen;
  for (std::size_t length = 0; length < reads.size(); ++length) {
    auto& wells = seen[reads[length].channel];
    if ((wells & reads[length].wells).any()) return length;
    wells |= reads[length].wells;
  }
  return reads.size();
}

void note_calculated_channels(PlateExport& plates) {
  settle_formulas(plates);
  for (const std::string& channel : plates.calculated) {
    plates.notes.push_back(
        fmt::format("\"{}\" is calculated from other readings and was left out of the analysis.", channel));
  }
}

void keep_measured_channels(PlateExport& plates) {
  note_calculated_channels(plates);
  const auto is_left_out = [&](const PlateRead& read) {
    return plates.calculated.contains(read.channel) || plates.replaced.contains(read.channel);
  };
  for (PlateSegment& segment : plates.segments) std::erase_if(segment.reads, is_left_out);
  plates.apply_joined_names();
  std::erase_if(plates.segments, [](const PlateSegment& segment) { return segment.reads.empty(); });
}

/// Endpoint reads happen when their segments start. Software numbers each read as a new plate, so the names
/// tell plates apart only if they recur, or if there is no clock.
void time_endpoint_reads(std::vector<PlateSegment>& segments, std::vector<std::string>& notes) {
  const auto is_dated = [](const PlateSegment& segment) { return !segment.started_s.empty(); };
  if (std::ranges::any_of(segments, is_dated)) {
    std::erase_if(segments, [&](const PlateSegment& segment) {
      if (is_dated(segment) || !std::isnan(segment.reads[0].time_s)) return false;
      notes.push_back(
          fmt::format("The read of \"{}\" has no date and time, as the others have, and was left out.",
                      segment.sheet.empty() ? segment.plate : segment.sheet));
      return true;
    });
  }
  std::set<std::string> names;
  bool endpoint = true;
  for (PlateSegment& segment : segments) {
    names.insert(segment.plate);
    for (PlateRead& read : segment.reads) {
      endpoint = endpoint && std::isnan(read.time_s);
      if (std::isnan(read.time_s)) read.time_s = 0;
    }
  }
  const bool has_clock = std::ranges::any_of(segments, is_dated);
  if (!endpoint || names.size() < segments.size() || (segments.size() > 1 && !has_clock)) return;
  for (PlateSegment& segment : segments) segment.plate.clear();
}

}  // namespace

std::vector<std::string> PlateExport::channels() const {
  std::vector<std::string> names;
  std::set<std::string_view> seen;
  for (const PlateSegment& segment : segments) {
    for (const PlateRead& read : segment.reads) {
      if (!names.empty() && names.back() == read.channel) continue;
      if (seen.insert(read.channel).second) names.push_back(read.channel);
    }
  }
  return names;
}

void PlateExport::apply_joined_names() {
  for (PlateSegment& segment : segments) {
    for (const auto& [own, joined] : joined_names) {
      if (const auto gain = segment.gains.find(own); gain != segment.gains.end())
        segment.gains.emplace(joined, gain->second);
    }
    for (PlateRead& read : segment.reads) {
      if (const auto joined = joined_names.find(read.channel); joined != joined_names.end())
        read.channel = joined->second;
    }
  }
  joined_names.clear();
}

bool have_same_readings(const PlateRead& left, const PlateRead& right) {
  return std::ranges::equal(left.readings, right.readings, [](const WellValue& a, const WellValue& b) {
    return a.well == b.well && a.flag == b.flag && (a.value == b.value || a.flag != Flag::ok);
  });
}

Listing plate_listing(PlateExport plates) {
  note_calculated_channels(plates);
  Listing listing{{}, plates.channels()};
  std::map<std::string, std::size_t> uses;
  std::map<std::string, std::size_t> sheet_uses;
  for (const PlateSegment& segment : plates.segments) {
    ++uses[segment.plate];
    ++sheet_uses[segment.sheet];
  }
  std::vector<std::vector<Index>> samples_of;
  for (const PlateSegment& segment : plates.segments) {
    std::string name = fmt::format("part {}", samples_of.size() + 1);
    if (sheet_uses[segment.sheet] == 1) name = segment.sheet;
    if (uses[segment.plate] == 1 && (!segment.plate.empty() || plates.segments.size() == 1))
      name = segment.plate;
    samples_of.push_back(add_wells(listing.samples, name, segment.reads));
  }
  listing.replay = [segments = std::move(plates.segments), samples_of = std::move(samples_of),
                    channels = number_channels(listing.channels)](const Listing::Take& take) {
    std::vector<Reading> readings;
    for (std::size_t at = 0; at < segments.size(); ++at) {
      for (const PlateRead& read : segments[at].reads) {
        readings.resize(read.readings.size());
        take({readings.data(),
              write_readings(read, samples_of[at], channels.at(read.channel), readings.data())});
      }
    }
  };
  listing.notes = std::move(plates.notes);
  return listing;
}

Dataset plate_dataset(PlateExport plates) {
  keep_measured_channels(plates);
  time_endpoint_reads(plates.segments, plates.notes);
  Dataset dataset;
  RunDescription& run = dataset.description;
  run.instrument = RunDescription::Instrument::plate_reader;
  run.time_unit = std::string("s");
  run.channels = plates.channels();
  const ChannelNumbers channels = number_channels(run.channels);
  if (plates.segments.empty()) return dataset;
  dataset.started_s = std::ranges::min_element(plates.segments, {}, &PlateSegment::started_s)->started_s;

  auto stitched = stitch(std::move(plates.segments), plates.notes);
  std::ranges::sort(stitched, natural_less, &StitchedPlate::name);
  std::multimap<double, Frame> frames;
  for (StitchedPlate& plate : stitched) {
    const auto sample_of = add_wells(run.samples, plate.name, plate.reads);
    for (std::span<PlateRead> left = plate.reads; !left.empty();) {
      const auto cycle = left.first(cycle_length(left));
      Frame frame = frame_of(cycle, sample_of, channels);
      if (!frame.readings.empty()) frames.emplace(cycle[0].time_s, std::move(frame));
      left = left.subspan(cycle.size());
    }
  }
  for (auto& [time, frame] : frames) dataset.frames.push_back(std::move(frame));
  dataset.provenance.notes = std::move(plates.notes);
  return dataset;
}

}  // namespace kinetrace
