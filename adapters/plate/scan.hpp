#pragma once
// Walks down an export, reading its blocks and showing the lines between them to the vendor's code.
#include <functional>

#include "adapters/plate/blocks.hpp"

namespace kinetrace {

/// What the lines so far say about the blocks to come.
struct RunHeader {
  std::string plate;
  std::string date;
  std::string time_of_day;
  /// The names of the channels to come, in their order.
  std::vector<std::string> names;
  /// The instrument prints no title above the tables that it has named so.
  bool names_replace_titles = false;
  struct StackedName {
    std::string text;
    bool may_be_remark = false;
  };
  /// The names of stacked channels.
  std::vector<StackedName> stacked;
  /// The detector's gain, or nothing, for each of the channels to come.
  std::vector<std::string> gains;
  /// The procedure is kinetic, so blocks without times are only results.
  bool kinetic = false;
  /// Between the cycles of each kinetic loop.
  std::set<double> intervals_s;
};

/// `cells` are the line's first few that are not empty.
using LineReader = std::function<void(const std::vector<std::string_view>& cells, RunHeader& header)>;

PlateExport scan_blocks(const SourceFile& file, const LoadOptions& options, BlockRules rules,
                        const LineReader& read_line);

/// For an instrument that exports one sheet: the first with numbers, past any that is empty or holds notes.
const Grid& main_sheet(const SourceFile& file);

/// Whether `test` holds for a cell among the first lines of a sheet or, if `or_last`, among its last.
bool has_header_cell(const SourceFile& file, const std::function<bool(std::string_view)>& test,
                     bool or_last = false);

/// The cells of a line that are not empty, without remarks far to its right.
std::vector<std::string_view> line_cells(const Grid& grid, std::size_t row);

/// The value of a line "key | value", perhaps with a remark beside it, or of a cell "key: value".
std::optional<std::string_view> keyed_value(const std::vector<std::string_view>& cells,
                                            std::initializer_list<std::string_view> keys);

/// For an instrument that adds compounds while it reads, but does not export when: asks for a layout, once.
void note_additions(const LoadOptions& options, std::vector<std::string>& notes);

/// Throws unless there are readings.
PlateExport require_readings(PlateExport plates, const SourceFile& file);

/// The format of a vendor whose files `read` turns into a PlateExport.
template <PlateExport (*read)(const SourceFile&, const LoadOptions&)>
constexpr Format plate_format(std::string_view name, bool (*recognises)(const SourceFile&)) {
  return {name, recognises,
          [](const SourceFile& file, const LoadOptions& options) {
            return plate_listing(require_readings(read(file, options), file));
          },
          [](const SourceFile& file, const LoadOptions& options) {
            return plate_dataset(require_readings(read(file, options), file));
          }};
}

}  // namespace kinetrace
