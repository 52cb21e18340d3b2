#include "adapters/layout/layout.hpp"

#include <algorithm>

#include "adapters/common/files.hpp"
#include "adapters/layout/readers.hpp"
#include "adapters/layout/spelling.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

std::optional<Layout> first_layout(const SourceFile& file, const LoadOptions& options, bool strict) {
  if (is_wellmap(file)) return read_wellmap(file);
  for (const Grid& sheet : file.grids()) {
    const Grid grid = sheet.with_merged_cells_filled();
    std::optional<Layout> layout = read_sdrf(grid);
    if (!layout) layout = read_petab_experiments(grid);
    if (!layout) layout = read_petab_conditions(grid);
    if (!layout) layout = read_plater(grid, strict);
    if (!layout) layout = read_long_layout(grid, options, strict);
    if (layout || strict) return layout;
  }
  return std::nullopt;
}

}  // namespace

std::string layout_value(const Grid& grid, std::size_t row, std::size_t column) {
  const std::string_view text = grid.cell(row, column);
  // A formula that failed, such as #DIV/0!, must not pass for no dose.
  if (means_missing(text) && !equals_ignoring_case(text, "none") && !text.ends_with('!')) return {};
  const std::optional<double> number = grid.try_number(row, column);
  const bool is_plain = text.find_first_not_of("0123456789.+-eE") == std::string_view::npos;
  if (number && !(is_plain && number == parse_number(text))) return fmt::format("{}", *number);
  return std::string(text);
}

Layout read_layout(const SourceFile& file, const LoadOptions& options) {
  std::optional<Layout> layout = first_layout(file, options, false);
  if (!layout) {
    throw InputError(
        "{}: not a layout or sample sheet. Give a table with a column \"well\" or \"run\" and a row for "
        "each, grids headed "
        "NAME,1,2,3... with rows A, B, C..., or wellmap TOML.",
        file.name());
  }
  if (layout->rows.empty()) throw InputError("{}: lists no well or injection.", file.name());
  unify_spellings(*layout);
  return *std::move(layout);
}

Layout read_layout(const std::filesystem::path& path, const LoadOptions& options) {
  const std::string bytes = read_file(path);
  return read_layout(SourceFile(bytes, path.string()), options);
}

std::optional<Layout> find_layout(const SourceFile& file) { return first_layout(file, {}, true); }

}  // namespace kinetrace
