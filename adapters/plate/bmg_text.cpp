// The text that BMG Labtech's readers write themselves, without MARS. After "Chromatic: 1" and "Time [s]:"
// come lines such as "A01: 90,91,93" with a value for each time, or a grid without row letters for one time.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "adapters/plate/formats.hpp"
#include "adapters/plate/scan.hpp"
#include "adapters/tables/cell_value.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

/// Spaces part values here as the file's separator does.
std::vector<std::string_view> bmg_words(const Grid& grid, std::size_t row, std::size_t cells = no_index) {
  std::vector<std::string_view> words;
  for (std::size_t column = 0; column < std::min(cells, grid.width(row)); ++column) {
    std::string_view cell = grid.cell(row, column);
    while (!cell.empty()) {
      const std::size_t space = std::min(cell.size(), cell.find(' '));
      words.push_back(cell.substr(0, space));
      cell = trimmed(cell.substr(space));
    }
  }
  return words;
}

bool is_bmg_text(const SourceFile& file) {
  return has_header_cell(file, [](std::string_view cell) { return cell.starts_with("Testname:"); }) &&
         has_header_cell(file, [](std::string_view cell) { return cell.starts_with("Chromatic:"); });
}

class BmgTextReader {
 public:
  explicit BmgTextReader(const Grid& grid) : grid_(grid), segment_{.sheet = grid.sheet_name()} {}

  PlateSegment read() && {
    for (row_ = 0; row_ < grid_.rows(); ++row_) {
      const std::string_view first = grid_.cell(row_, first_filled_column(grid_, row_));
      if (const auto well = parse_well(first.substr(0, first.find_first_of(": "))); well && has_reads()) {
        read_well(*well);
      } else if (const auto words = bmg_words(grid_, row_); !words.empty()) {
        read_line(words);
      }
    }
    if (grid_.rows() > 0 && grid_.row_is_cut(grid_.rows() - 1)) refuse_cut_row(grid_);
    return std::move(segment_);
  }

 private:
  using Words = std::span<const std::string_view>;

  void read_line(Words words) {
    const std::string_view key = words[0];
    if (key == "Date:" && words.size() > 3) {
      segment_.started_s =
          parse_date_time_s(fmt::format("{} {}", words[1], fmt::join(words.subspan(3), " ")));
    } else if (key == "Chromatic:" && words.size() > 1) {
      channel_ = fmt::format("Chromatic {}", words[1]);
      times_ = 0;
    } else if (key == "Time" && words.size() > 1 && words[1] == "[s]:") {
      start_reads(values_of(words.subspan(2)));
    } else if (key.starts_with("T[")) {
      values_of(words.subspan(key.ends_with(':') ? 1 : std::min<std::size_t>(2, words.size())));
    } else if (is_reading(key) && has_reads() && times_ == 1) {
      read_grid_row(words);
    }
  }

  /// Only the cells up to the last with text in it, mostly the well's name, need to be cut into words.
  void read_well(Well well) {
    const std::size_t text_end = grid_.try_numbers(row_, numbers_);
    const auto words = bmg_words(grid_, row_, text_end);
    numbers_.erase(numbers_.begin(), numbers_.begin() + static_cast<std::ptrdiff_t>(text_end));
    std::erase_if(numbers_, [](double number) { return std::isnan(number); });
    check_count(words.size() - 1 + numbers_.size(), times_);
    auto read = segment_.reads.end() - static_cast<std::ptrdiff_t>(times_);
    for (const std::string_view word : std::span(words).subspan(1)) add(*read++, well, word);
    for (const double number : numbers_) (read++)->add(well, {number, Flag::ok});
    grid_.mark_read(row_);
  }

  /// Starts an endpoint read where a chromatic's readings come without a line of times.
  bool has_reads() {
    if (times_ > 0 || channel_.empty()) return times_ > 0;
    if (!latest_s_.try_emplace(channel_, 0).second)
      throw InputError("{}: {} is read again, without a time. Export the times too.", grid_.place(row_),
                       channel_);
    segment_.reads.push_back({channel_});
    times_ = 1;
    plate_row_ = 0;
    return true;
  }

  /// They follow their heading, or else stand on the next line.
  std::vector<std::string_view> values_of(Words after_heading) {
    std::vector<std::string_view> values(after_heading.begin(), after_heading.end());
    if (values.empty()) values = bmg_words(grid_, ++row_);
    grid_.mark_read(row_);
    return values;
  }

  void start_reads(const std::vector<std::string_view>& times) {
    for (const std::string_view time : times) {
      const auto time_s = grid_.try_number(time);
      if (!time_s)
        throw InputError("{}: \"{:.40}\" is not a time. Export the file again.", grid_.place(row_), time);
      const auto [latest, is_first] = latest_s_.try_emplace(channel_, *time_s);
      if (!is_first && *time_s <= std::exchange(latest->second, *time_s))
        throw InputError("{}: the time \"{}\" of {} is no later than the one before. Export the file again.",
                         grid_.place(row_), time, channel_);
      segment_.reads.push_back({channel_, *time_s});
    }
    times_ = times.size();
    plate_row_ = 0;
  }

  void read_grid_row(Words words) {
    if (plate_row_ == 0) plate_columns_ = words.size();
    if (words.size() != plate_columns_ || !is_whole_plate_row(words.size(), plate_row_)) {
      throw InputError(
          "{}: these readings are no row of a plate, and have no wells' names. Export them with their well "
          "numbers.",
          grid_.place(row_));
    }
    for (unsigned column = 0; column < words.size(); ++column)
      add(segment_.reads.back(), {plate_row_, column}, words[column]);
    grid_.mark_read(row_);
    ++plate_row_;
  }

  void check_count(std::size_t values, std::size_t times) const {
    if (values == times) return;
    if (row_ + 1 == grid_.rows() && values < times) refuse_cut_row(grid_);
    throw InputError("{}: {} readings for {} times. Export the file again.", grid_.place(row_), values,
                     times);
  }

  void add(PlateRead& read, Well well, std::string_view text) {
    const auto number = grid_.try_number(text);
    const auto cell = number ? CellValue{*number, Flag::ok} : try_marked_value(text);
    if (!cell)
      throw InputError("{}: \"{:.40}\" is not a number. Export the file again.", grid_.place(row_), text);
    read.add(well, *cell);
  }

  const Grid& grid_;
  PlateSegment segment_;
  std::size_t row_ = 0;
  std::vector<double> numbers_;
  std::string channel_;
  std::map<std::string, double> latest_s_;
  /// How many of the latest reads the lines to come belong to.
  std::size_t times_ = 0;
  unsigned plate_row_ = 0;
  std::size_t plate_columns_ = 0;
};

PlateExport read_bmg_text(const SourceFile& file, const LoadOptions& /*options*/) {
  PlateExport plates;
  for (const Grid& grid : file.grids()) plates.segments.push_back(BmgTextReader(grid).read());
  return plates;
}

}  // namespace

constinit const Format bmg_text_format = plate_format<read_bmg_text>("BMG text", is_bmg_text);

}  // namespace kinetrace
