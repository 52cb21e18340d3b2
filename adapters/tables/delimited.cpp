// Delimited text as a Grid.
#include <csv.h>

#include <algorithm>
#include <cmath>

#include "adapters/common/large_buffer.hpp"
#include "adapters/tables/format.hpp"
#include "adapters/tables/storage.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

/// Parts text into rows. libcsv splits those that have a quoted field. The others only need cutting at their
/// separators, which Grid does when it must: libcsv copies every byte, and is several times as slow.
class RowSplitter {
 public:
  RowSplitter(Grid::Storage& storage, std::string_view text)
      : storage_(storage), text_(text), next_return_(text.find('\r')), next_feed_(text.find('\n')) {
    csv_init(&parser_, CSV_REPALL_NL);
    csv_set_delim(&parser_, storage.separator);
    csv_set_blk_size(&parser_, 1U << 16U);
    csv_set_space_func(&parser_, [](unsigned char c) -> int { return c == ' '; });
  }
  ~RowSplitter() { csv_free(&parser_); }
  RowSplitter(const RowSplitter&) = delete;
  RowSplitter& operator=(const RowSplitter&) = delete;

  bool done() const { return at_ == text_.size(); }
  bool in_open_quote() const { return !row_ended_; }

  /// Returns the number of fields, with any empty ones at the end.
  std::size_t split_row() {
    const std::string_view line = next_line();
    const char separator = storage_.separator;
    const std::size_t fields = 1 + count_bytes(line, [separator](char c) { return c == separator; });
    check_width(fields);
    if (separator == ' ') return line.find('"') == line.npos ? split_words(line) : split_quoted(line);
    if (has_quotes_ && has_quoted_field(line)) return split_quoted(line);
    Grid::Storage::Row& row = storage_.rows.emplace_back();
    row.line = line;
    row.width = row.fields = static_cast<std::uint32_t>(fields);
    for (; row.width > 0; --row.width) {
      const std::size_t last = row.line.rfind(separator) + 1;
      if (std::string_view cell = row.line.substr(last); !take_cell(cell, separator).empty()) break;
      row.line = row.line.substr(0, last == 0 ? 0 : last - 1);
    }
    return fields;
  }

 private:
  void check_width(std::size_t fields) const {
    if (fields <= grid_column_limit) return;
    throw InputError("{} line {}: more than the limit of {} columns.", storage_.file_name,
                     storage_.rows.size() + 1, grid_column_limit);
  }

  std::string_view next_line() {
    if (next_return_ < at_) next_return_ = text_.find('\r', at_);
    if (next_feed_ < at_) next_feed_ = text_.find('\n', at_);
    const std::string_view line = text_.substr(at_, std::min(next_return_, next_feed_) - at_);
    at_ += line.size();
    if (at_ == next_return_) ++at_;
    if (at_ == next_feed_) ++at_;
    return line;
  }

  /// Quotes that only enclose a field without separators, as R puts around every name, are taken off by
  /// take_cell.
  bool has_quoted_field(std::string_view line) const {
    const char separator = storage_.separator;
    for (std::size_t quote = line.find('"'); quote != line.npos; quote = line.find('"')) {
      const std::size_t start = line.rfind(separator, quote) + 1;
      const std::string_view field = line.substr(start, line.find(separator, quote) - start);
      const bool only_encloses = quote == start && field.size() > 1 && field.find('"', 1) == field.size() - 1;
      if (!only_encloses && trimmed(field).starts_with('"')) return true;
      line.remove_prefix(start + field.size());
    }
    return false;
  }

  /// Any run of spaces parts two cells.
  std::size_t split_words(std::string_view line) {
    for (const char* at = line.begin(); at != line.end();) {
      const char* const word = std::find_if(at, line.end(), [](char c) { return c != ' '; });
      at = std::find(word, line.end(), ' ');
      if (const std::string_view cell = clean_cell({word, at}); !cell.empty()) cells_.push_back(cell);
    }
    return add_split_row();
  }

  std::size_t add_split_row() {
    const std::size_t fields = cells_.size();
    storage_.add_row(cells_);
    return fields;
  }

  std::size_t split_quoted(std::string_view line) {
    const auto on_field = [](void* text, std::size_t size, void* data) {
      auto& self = *static_cast<RowSplitter*>(data);
      const std::string_view cell = clean_cell({static_cast<const char*>(text), size});
      if (!cell.empty() || self.storage_.separator != ' ')
        self.cells_.push_back(keep_text(*self.storage_.texts, cell));
    };
    const auto on_row = [](int, void* self) { static_cast<RowSplitter*>(self)->row_ended_ = true; };
    for (row_ended_ = false;; line = next_line()) {
      csv_parse(&parser_, line.data(), line.size(), on_field, on_row, this);
      csv_parse(&parser_, "\n", 1, on_field, on_row, this);
      check_width(cells_.size());
      if (row_ended_ || done()) break;
      storage_.quoted_line_ends.push_back(storage_.rows.size());
    }
    return add_split_row();
  }

  Grid::Storage& storage_;
  std::string_view text_;
  bool has_quotes_ = text_.find('"') != text_.npos;
  std::size_t at_ = 0;
  std::size_t next_return_;
  std::size_t next_feed_;
  csv_parser parser_{};
  std::vector<std::string_view> cells_;
  bool row_ended_ = true;
};

/// The right separator leaves whole numbers between it and rows of one length. Lists of numbers inside a cell
/// do that too, but have no header. Spaces also part the words of a text, so they have to win clearly.
std::size_t separator_score(std::string_view sample, char separator) {
  constexpr std::size_t most_rows = 200;
  constexpr std::size_t most_cells = 16;
  Grid::Storage trial{.separator = separator};
  RowSplitter splitter(trial, sample);
  std::size_t score = 0;
  bool has_header = false;
  bool after_words = false;
  for (std::size_t last_fields = 0; !splitter.done() && trial.rows.size() < most_rows;) {
    const std::size_t fields = splitter.split_row();
    if (fields < 2) continue;
    // A label such as "485,528" does not make a line of tabs one of commas.
    if (separator != '\t' &&
        std::ranges::count(trial.rows.back().line, '\t') > 2 * static_cast<std::ptrdiff_t>(fields))
      continue;
    const auto cells = trial.split(trial.rows.back());
    const auto numbers =
        std::ranges::count_if(cells.first(std::min(cells.size(), most_cells)), is_number_by_any_mark);
    has_header = has_header || (after_words && fields == last_fields && numbers > 0);
    score += numbers + (separator == ' ' ? 0 : fields == last_fields ? 2 : 1);
    after_words = numbers == 0;
    last_fields = fields;
  }
  return separator == ' ' ? score : score * (has_header ? 32 : 4);
}

char find_separator(std::string_view text) {
  const std::string_view sample = text.substr(0, 1U << 15U);
  char best = ',';
  std::size_t best_score = 0;
  for (const char separator : {'\t', ';', ',', '|', ' '}) {
    if (sample.find(separator) == std::string_view::npos || (separator == ' ' && best_score > 1000)) continue;
    const std::size_t score = separator_score(sample, separator);
    if (score > best_score) {
      best = separator;
      best_score = score;
    }
  }
  return best;
}

/// Whether a last cell without a line end is the stump of a number, going by the cells above it.
bool ends_inside_number(const Grid& grid, std::size_t column) {
  constexpr std::size_t most_rows = 30;
  const auto decimals = [](std::string_view cell) {
    return cell.size() - std::min(cell.size(), cell.find_last_of(".,"));
  };
  const std::size_t last = grid.rows() - 1;
  std::vector<std::string_view> above;
  double least = HUGE_VAL;
  for (std::size_t row = last; row-- > last - std::min(last, most_rows);) {
    if (grid.row_is_empty(row)) continue;
    const auto number = grid.try_number(row, column);
    if (!number) break;
    above.push_back(grid.cell(row, column));
    least = std::min(least, std::abs(*number));
  }
  const std::string_view stump = grid.cell(last, column);
  if (above.size() < 4 || column == 0 || grid.row_is_empty(last) ||
      stump.find_first_not_of("0123456789.,-") != std::string_view::npos)
    return false;
  if (stump.empty() || !is_digit(stump.back())) return true;
  const auto [fewest, most] = std::ranges::minmax(above, {}, decimals);
  // A zero at the end shows that the decimals are fixed.
  const bool is_fixed = decimals(fewest) == decimals(most) && decimals(most) > 2 &&
                        std::ranges::any_of(above, [](std::string_view cell) { return cell.ends_with('0'); });
  const bool lost_decimals = decimals(stump) + (is_fixed ? 0 : 3) < decimals(fewest);
  const bool lost_digits =
      decimals(stump) == 0 && stump != "0" && 5 * std::abs(grid.try_number(stump).value_or(least)) < least;
  return lost_decimals || lost_digits;
}

}  // namespace

Grid parse_delimited(std::string_view bytes, const std::string& file_name, bool bytes_stay) {
  const auto storage = std::make_shared<Grid::Storage>();
  storage->file_name = file_name;
  const std::string_view text =
      bytes_stay && is_plain_ascii(bytes)
          ? bytes
          : std::string_view(storage->texts->emplace_back(decode_text(bytes, file_name)));
  if (text.find('\0') != std::string_view::npos) {
    // A file that is being copied to a share has its full size from the start, and zeros at its end.
    if (text.ends_with(std::string_view("\0\0\0\0", 4))) {
      throw UnfinishedInput("{}: ends in zero bytes. Wait until it is written, or copy it again.", file_name);
    }
    throw InputError("{}: not a text file or an xlsx workbook. Export it as text, CSV or xlsx.", file_name);
  }
  storage->separator = find_separator(text);
  reserve_large(storage->rows,
                std::min(grid_row_limit, count_bytes(text, [](char c) { return c == '\n'; })) + 1);
  RowSplitter splitter(*storage, text);
  std::size_t fields = 0;
  for (std::size_t last_fields = 0; !splitter.done();) {
    fields = splitter.split_row();
    storage->last_row_is_cut = fields < last_fields && !is_line_end(text.back());
    if (fields > 1 || storage->rows.back().width > 0) last_fields = fields;
    if (storage->rows.size() > grid_row_limit) {
      throw InputError("{}: more than the limit of {} lines.", file_name, grid_row_limit);
    }
  }
  storage->decimal_mark = find_decimal_mark(*storage, storage->separator == ';' ? '\0' : '.');
  Grid grid(storage);
  if (fields > 0 && !is_line_end(text.back()) && text.back() != '"' && ends_inside_number(grid, fields - 1))
    storage->last_row_is_cut = true;
  if (splitter.in_open_quote()) {
    throw UnfinishedInput("{}: a quotation mark is never closed. Close it, or export the file again.",
                          grid.place(grid.rows() - 1));
  }
  return grid;
}

}  // namespace kinetrace
