#include "adapters/watch/growing_table.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <tuple>

#include "adapters/common/large_buffer.hpp"
#include "adapters/sources/load.hpp"
#include "adapters/tables/tables.hpp"
#include "adapters/watch/likeness.hpp"

namespace kinetrace {
namespace {

std::optional<double> probe_mark(const SourceFile& source) { return source.grids()[0].try_number("1.234"); }

std::size_t count_readings(std::span<const Frame> frames) {
  std::size_t count = 0;
  for (const Frame& frame : frames) count += frame.readings.size();
  return count;
}

/// The fewest last frames that have every sample, so that they also give the level of every input. None if
/// that takes over half of the frames.
std::span<const Frame> last_round(const Dataset& dataset) {
  std::vector<bool> is_seen(dataset.description.samples.size());
  for (std::size_t count = 1; count <= dataset.frames.size() / 2; ++count) {
    const auto round = std::span(dataset.frames).last(count);
    for (const Reading& reading : round[0].readings) is_seen[reading.sample] = true;
    if (std::ranges::count(is_seen, false) == 0) return round;
  }
  return {};
}

/// Where the last lines begin, but not before the second line.
std::size_t start_of_last_lines(std::string_view text, std::size_t lines) {
  const std::size_t header_end = text.find('\n');
  std::size_t end = text.size() - 1;
  for (; lines > 0 && end > header_end; --lines) end = text.rfind('\n', end - 1);
  return end + 1;
}

bool has_same_readings(const Frame& left, const Frame& right) {
  const auto whole = [](const Reading& reading) {
    return std::tuple(reading.sample, reading.channel, reading.time,
                      std::bit_cast<std::uint64_t>(reading.value), reading.flag);
  };
  return std::ranges::equal(left.readings, right.readings, {}, whole, whole);
}

}  // namespace

std::optional<GrowingTable> GrowingTable::of(const SourceFile& source, const ExportedFile& file) {
  if (file.format != "wide table" && file.format != "long table") return std::nullopt;
  // A note tells of a guess, which more rows may overturn, or of levels that earlier rows set.
  if (!file.dataset()->provenance.notes.empty() || file.dataset()->frames.size() < Opening::frames ||
      !source.bytes().ends_with('\n')) {
    return std::nullopt;
  }
  GrowingTable table;
  // Room to grow costs nothing until it is used.
  reserve_large(table.bytes_, 2 * source.bytes().size());
  table.bytes_ = source.bytes();
  table.checksum_ = file.checksum;
  table.mark_probe_ = probe_mark(source);
  return table;
}

std::optional<ExportedFile> GrowingTable::read_added(std::string_view bytes, const ExportedFile& known,
                                                     const LoadOptions& options) {
  if (known.checksum != checksum_ || bytes.size() <= bytes_.size() || !bytes.ends_with('\n') ||
      !bytes.starts_with(bytes_))
    return std::nullopt;
  const Dataset& before = *known.dataset();
  const std::span<const Frame> round = last_round(before);
  if (round.empty()) return std::nullopt;
  const std::size_t readings_in_row = known.format == "wide table" ? before.description.channels.size() : 1;
  const std::string_view rows =
      bytes.substr(start_of_last_lines(bytes_, count_readings(round) / readings_in_row));
  const std::string text = bytes_.substr(0, bytes_.find('\n') + 1).append(rows);
  const SourceFile excerpt(text, known.path.string());
  Dataset part;
  try {
    part = time_column_format.load(excerpt, options);
  } catch (const InputError&) {
    // Reading the whole file gives the message with the right line.
    return std::nullopt;
  }
  if (part.provenance.format != known.format || probe_mark(excerpt) != mark_probe_) return std::nullopt;

  part.description.name = before.description.name;
  std::vector<Frame>& frames = part.frames;
  const bool continues = part.description == before.description && part.provenance.notes.empty() &&
                         frames.size() > round.size() &&
                         count_readings(frames) == readings_in_row * std::ranges::count(rows, '\n') &&
                         std::ranges::equal(round, std::span(frames).first(round.size()), has_same_readings);
  if (!continues) return std::nullopt;
  frames.erase(frames.begin(), frames.begin() + std::ssize(round));
  checksum_ = checksum(bytes);
  bytes_.append(bytes.substr(bytes_.size()));
  return ExportedFile{known.path, known.format, checksum_, std::move(part)};
}

std::vector<Frame> GrowingTable::outline(const Dataset& table) {
  std::vector<Frame> frames(table.frames.size());
  frames.front() = table.frames.front();
  std::ranges::copy_backward(last_round(table), frames.end());
  return frames;
}

std::vector<Frame> GrowingTable::read_again(const ExportedFile& known, const LoadOptions& options) const {
  return time_column_format.load(SourceFile(bytes_, known.path.string()), options).frames;
}

}  // namespace kinetrace
