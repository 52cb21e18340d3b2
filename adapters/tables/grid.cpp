#include "adapters/tables/grid.hpp"

#include <algorithm>
#include <cmath>

#include "adapters/common/files.hpp"
#include "adapters/tables/format.hpp"
#include "adapters/tables/short_decimal.hpp"
#include "adapters/tables/storage.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

constexpr std::size_t header_search_rows = 200;
/// The labels at the start of a row are read without splitting it, which would take 16 bytes for each cell.
constexpr std::size_t label_columns = 8;

std::optional<double> number_by_mark(std::string_view text, char mark) {
  if (text.empty() || is_letter(text[0])) return {};
  if (mark != 0) return parse_number(text, mark);
  const auto value = parse_number(text, '.');
  return value == parse_number(text, ',') ? value : std::nullopt;
}

/// The row that has most of the names, and the first name that it lacks.
struct NearestHeader {
  std::size_t row = 0;
  std::optional<std::string_view> lacking;
};

std::vector<std::string> folded_row(const Grid& grid, std::size_t row) {
  std::vector<std::string> names;
  for (const std::string_view cell : grid.row(row)) names.push_back(folded(cell));
  return names;
}

NearestHeader nearest_header(const Grid& grid, const std::vector<std::string_view>& required) {
  if (required.empty()) return {};
  std::vector<std::string> wanted(required.size());
  std::ranges::transform(required, wanted.begin(), folded);
  NearestHeader nearest{0, required[0]};
  std::size_t most = 0;
  for (std::size_t row = 0; row < std::min(grid.rows(), header_search_rows) && nearest.lacking; ++row) {
    // Rows of readings are many and long, and are passed over by their first cells.
    if (!grid.cell(row, 0).empty() && is_digit(grid.cell(row, 0)[0]) && grid.try_number(row, 7)) continue;
    std::vector<bool> found(wanted.size());
    for (const std::string_view cell : grid.row(row)) {
      if (cell.empty() || is_digit(cell[0])) continue;
      const auto match = std::ranges::find(wanted, folded(cell));
      if (match != wanted.end()) found[match - wanted.begin()] = true;
    }
    const auto count = static_cast<std::size_t>(std::count(found.begin(), found.end(), true));
    if (count <= most) continue;
    most = count;
    nearest = {row};
    if (count < found.size())
      nearest.lacking = required[std::find(found.begin(), found.end(), false) - found.begin()];
  }
  return nearest;
}

}  // namespace

Grid::Grid(std::shared_ptr<const Storage> storage) : storage_(std::move(storage)) {}

std::size_t Grid::rows() const { return storage_->rows.size(); }

std::span<const std::string_view> Grid::row(std::size_t row) const {
  return row_is_empty(row) ? std::span<const std::string_view>() : storage_->split(storage_->rows[row]);
}

std::size_t Grid::width(std::size_t row) const {
  return row < storage_->rows.size() ? storage_->rows[row].width : 0;
}

std::size_t Grid::fields(std::size_t row) const {
  return row < rows() ? std::max(storage_->rows[row].width, storage_->rows[row].fields) : 0;
}

std::string_view Grid::cell(std::size_t row, std::size_t column) const {
  if (row >= storage_->rows.size() || column >= storage_->rows[row].width) return {};
  const Storage::Row& stored = storage_->rows[row];
  if (stored.cells != nullptr) return stored.cells[column];
  if (column >= label_columns) return storage_->split(stored)[column];
  const char* at = stored.line.begin();
  for (; column > 0; ++at) column -= *at == storage_->separator ? 1 : 0;
  std::string_view rest(at, stored.line.end());
  return take_cell(rest, storage_->separator);
}

bool Grid::row_is_empty(std::size_t row) const { return width(row) == 0; }

bool Grid::row_is_cut(std::size_t row) const { return storage_->last_row_is_cut && row + 1 == rows(); }

std::optional<double> Grid::try_number(std::size_t row, std::size_t column) const {
  return try_number(cell(row, column));
}

std::optional<double> Grid::try_number(std::string_view cell) const {
  if (cell.empty() || is_letter(cell[0])) return {};
  if (double value = 0;
      scan_short_decimal(cell.begin(), cell.end(), storage_->decimal_mark, value) == cell.end())
    return value;
  return number_by_mark(cell, storage_->decimal_mark);
}

void Grid::first_cells(std::size_t row, std::size_t count, std::vector<std::string_view>& cells) const {
  cells.resize(count);
  const Storage::Row& stored = storage_->rows.at(row);
  const std::size_t present = std::min<std::size_t>(count, stored.width);
  std::string_view line = stored.line;
  for (std::size_t column = 0; column < present; ++column) {
    cells[column] = stored.cells != nullptr ? stored.cells[column] : take_cell(line, storage_->separator);
  }
  std::fill(cells.begin() + present, cells.end(), std::string_view());
}

std::size_t Grid::try_numbers(std::size_t row, std::vector<double>& numbers) const {
  numbers.resize(width(row));
  if (numbers.empty()) return 0;
  const Storage::Row& stored = storage_->rows[row];
  const char mark = storage_->decimal_mark;
  const char separator = storage_->separator;
  std::size_t text_end = 0;
  const auto read_cell = [&](std::string_view cell, std::size_t column) {
    numbers[column] = number_by_mark(cell, mark).value_or(no_value);
    if (!cell.empty() && std::isnan(numbers[column])) text_end = column + 1;
  };
  if (stored.line.empty() || mark == separator) {
    const auto cells = this->row(row);
    for (std::size_t column = 0; column < cells.size(); ++column) read_cell(cells[column], column);
    return text_end;
  }
  const char* at = stored.line.data();
  const char* const end = at + stored.line.size();
  for (double& number : numbers) {
    if (const char* const next = scan_short_cell(at, end, separator, mark, number)) {
      at = next;
      continue;
    }
    if (*at == separator) {
      number = no_value;
      ++at;
      continue;
    }
    const bool negative = *at == '-';
    const char* const stop =
        is_letter(*at) ? nullptr : scan_short_decimal(at + (negative ? 1 : 0), end, mark, number);
    if (stop != nullptr && (stop == end || *stop == separator)) {
      if (negative) number = -number;
      at = std::min(stop + 1, end);
    } else {
      std::string_view rest(at, end);
      read_cell(take_cell(rest, separator), &number - numbers.data());
      at = rest.data();
    }
  }
  return text_end;
}

double Grid::number(std::size_t row, std::size_t column) const {
  if (const auto value = try_number(row, column)) return *value;
  const std::string_view text = cell(row, column);
  if (means_missing(text)) return no_value;
  if (!is_number_by_any_mark(text)) {
    throw InputError("{}: \"{:.60}\" is not a number. Correct it, or leave the cell empty.",
                     place(row, column), text);
  }
  if (storage_->decimal_mark == 0) {
    throw InputError(
        "{}: the mark in \"{}\" may be a decimal mark or may group thousands. Save the file with commas "
        "between cells, a decimal point and no grouping.",
        place(row, column), text);
  }
  throw InputError("{}: \"{}\" is not a number, as the file's decimal mark is \"{}\". Use one decimal mark.",
                   place(row, column), text, storage_->decimal_mark);
}

void Grid::mark_read(std::size_t row) const {
  std::vector<bool>& marks = *storage_->is_read;
  if (marks.empty()) marks.resize(rows());
  if (row < marks.size()) marks[row] = true;
}

bool Grid::is_read(std::size_t row) const {
  return row < storage_->is_read->size() && (*storage_->is_read)[row];
}

Grid Grid::with_merged_cells_filled() const {
  if (storage_->merges.empty()) return *this;
  std::vector<std::vector<std::string_view>> cells(rows());
  for (std::size_t at = 0; at < rows(); ++at) cells[at].assign(row(at).begin(), row(at).end());
  std::int64_t padding_left = padding_limit;
  for (const Storage::Merge& merge : storage_->merges) {
    const std::string_view text = cell(merge.row, merge.column);
    if (text.empty() || std::ranges::count(row(merge.row), "") + 1 == std::ssize(row(merge.row))) continue;
    for (std::size_t at = merge.row; at <= merge.last_row && at < rows(); ++at) {
      padding_left -= static_cast<std::int64_t>(merge.last_column + 1);
      if (padding_left < 0)
        throw InputError("{}: the merged cells cover too large an area. Unmerge them.", place(at));
      cells[at].resize(std::max(cells[at].size(), merge.last_column + 1));
      std::fill(cells[at].begin() + merge.column, cells[at].begin() + merge.last_column + 1, text);
    }
  }
  const auto filled = std::make_shared<Storage>(Storage{file_name(), sheet_name(), storage_->texts});
  filled->decimal_mark = storage_->decimal_mark;
  filled->is_read = storage_->is_read;
  for (auto& line : cells) filled->add_row(line);
  return Grid(filled);
}

std::string Grid::place(std::size_t row) const {
  if (!sheet_name().empty()) return fmt::format("{} sheet \"{}\" row {}", file_name(), sheet_name(), row + 1);
  const auto& ends = storage_->quoted_line_ends;
  return fmt::format("{} line {}", file_name(),
                     row + 1 + (std::ranges::lower_bound(ends, row) - ends.begin()));
}

std::string Grid::place(std::size_t row, std::size_t column) const {
  return fmt::format("{}, column {}", place(row), column + 1);
}

const std::string& Grid::file_name() const { return storage_->file_name; }
const std::string& Grid::sheet_name() const { return storage_->sheet_name; }

std::vector<Grid> parse_grids(std::string_view bytes, const std::string& file_name, bool bytes_stay) {
  if (bytes.starts_with("PK\3\4")) return parse_workbook(bytes, file_name);
  if (bytes.starts_with("\xd0\xcf\x11\xe0")) {
    throw InputError("{}: an old or password-protected Excel file. Save it as plain xlsx or CSV.", file_name);
  }
  if (is_xml_workbook(bytes)) return parse_xml_workbook(bytes, file_name);
  if (bytes.starts_with("\x1f\x8b"))
    throw InputError("{}: compressed with gzip. Unpack it first.", file_name);
  return {parse_delimited(bytes, file_name, bytes_stay)};
}

std::vector<Grid> read_grids(const std::filesystem::path& path) {
  return parse_grids(read_file(path), path.string());
}

std::optional<Header> Header::find(const Grid& grid, const std::vector<std::string_view>& required) {
  const NearestHeader nearest = nearest_header(grid, required);
  if (nearest.lacking) return {};
  Header header;
  header.row_ = nearest.row;
  header.folded_names_ = folded_row(grid, nearest.row);
  return header;
}

Header Header::require(const Grid& grid, const std::vector<std::string_view>& required) {
  if (auto header = find(grid, required)) return *std::move(header);
  const NearestHeader nearest = nearest_header(grid, required);
  throw InputError("{}: the header has no column \"{}\". Add it, or rename the column that holds it.",
                   grid.place(nearest.row), nearest.lacking.value_or(""));
}

std::optional<std::size_t> Header::column(const std::vector<std::string_view>& names) const {
  for (const std::string_view name : names) {
    const auto match = std::ranges::find(folded_names_, folded(name));
    if (match != folded_names_.end()) return match - folded_names_.begin();
  }
  return {};
}

}  // namespace kinetrace
