// SDRF-Proteomics: a row for each sample in each file. The factor values say what the study varied. Most
// other columns describe the method, and may be repeated.
#include <algorithm>
#include <array>

#include "adapters/layout/readers.hpp"
#include "adapters/layout/run_names.hpp"
#include "adapters/tables/table_builder.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

/// "EGF" from "NT=EGF;AC=CHEBI:1", "10 nM" from "10 nanomolar", and nothing from "not available".
std::string sdrf_value(std::string_view text) {
  if (const std::size_t name = text.find("NT="); name != text.npos)
    text = trimmed(text.substr(name + 3, text.find(';', name) - name - 3));
  if (is_one_of(text, {"not available", "not applicable", "unknown", "NA"})) return {};
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> units{
      {{"picomolar", "pM"},
       {"nanomolar", "nM"},
       {"micromolar", "uM"},
       {"millimolar", "mM"},
       {"nanogram per milliliter", "ng/ml"},
       {"microgram per milliliter", "ug/ml"}}};
  for (const auto& [word, unit] : units) {
    if (text.ends_with(word)) return fmt::format("{}{}", text.substr(0, text.size() - word.size()), unit);
  }
  return std::string(text);
}

/// As reports write it: "127N" for "TMT127N", "H" for "SILAC heavy", and nothing for no label.
std::string sdrf_label(const std::string& label) {
  if (contains_ignoring_case(label, "free")) return {};
  for (const auto& [word, letter] : {std::pair{"light", "L"}, {"medium", "M"}, {"heavy", "H"}}) {
    if (contains_ignoring_case(label, word)) return letter;
  }
  const std::size_t digits = label.find_first_of("0123456789");
  return digits == label.npos ? label : label.substr(digits);
}

/// The header that a sample sheet would have for what stands in brackets; empty for none.
std::string sheet_header(std::string_view subject, bool is_factor) {
  const auto words = words_of(subject);
  if (std::ranges::any_of(
          words, [](std::string_view word) { return is_one_of(word, {"time", "timepoint", "duration"}); }))
    return "time";
  if (folds_to(subject, {"biologicalreplicate"})) return "replicate";
  if (folds_to(subject, {"concentrationof", "concentration", "dose", "compoundconcentration"})) return "dose";
  const bool describes_design =
      folds_to(subject, {"compound", "treatment", "stimulus", "inhibitor", "cellline", "batch"});
  return is_factor || describes_design ? std::string(subject) : std::string();
}

class SdrfReader {
 public:
  SdrfReader(const Grid& grid, const Header& header)
      : grid_(grid), header_(header), rows_(data_rows(grid, header.row())) {}

  Layout read() && {
    const auto file = header_.column({"comment[data file]", "assay name"});
    const auto label = header_.column({"comment[label]"});
    for (const std::size_t row : rows_) {
      const std::string own_label = sdrf_label(value(row, label));
      const auto name = [&](std::optional<std::size_t> column) {
        return own_label.empty() ? value(row, column) : labelled_run(value(row, column), own_label);
      };
      layout_.rows.push_back(
          {name(file),
           "",
           {},
           grid_.place(row),
           {name(header_.column({"assay name"})), value(row, header_.column({"source name"}))}});
    }
    add_columns("factor value");
    add_columns("characteristics");
    leave_out_untimed();
    note_fractions();
    return std::move(layout_);
  }

 private:
  std::string value(std::size_t row, std::optional<std::size_t> column) const {
    return column ? sdrf_value(grid_.cell(row, *column)) : "";
  }

  void add_columns(std::string_view kind) {
    const auto names = grid_.row(header_.row());
    for (std::size_t column = 0; column < names.size() && layout_.columns.size() < layout_column_limit;
         ++column) {
      const std::size_t open = names[column].find('[');
      if (open == std::string_view::npos || folded(names[column].substr(0, open)) != folded(kind)) continue;
      const bool is_factor = kind == "factor value";
      const std::string header = sheet_header(
          trimmed(names[column].substr(open + 1, names[column].find(']') - open - 1)), is_factor);
      const bool has_unit = starts_ignoring_case(grid_.cell(header_.row(), column + 1), "unit");
      std::vector<std::string> values;
      for (const std::size_t row : rows_) {
        std::string& text = values.emplace_back(value(row, column));
        if (has_unit && !text.empty())
          text = sdrf_value(fmt::format("{} {}", text, grid_.cell(row, column + 1)));
      }
      const bool is_constant = std::ranges::count(values, values[0]) == std::ssize(values);
      if (header.empty() || (is_constant && !is_factor) || !is_new(header, values, is_factor)) continue;
      const bool is_taken = std::ranges::count(layout_.columns, header) > 0;
      layout_.columns.push_back(is_taken ? fmt::format("{} {}", header, layout_.columns.size() + 1) : header);
      for (std::size_t at = 0; at < rows_.size(); ++at)
        layout_.rows[at].values.push_back(std::move(values[at]));
    }
  }

  /// A factor repeats a characteristic, perhaps under another name.
  bool is_new(const std::string& header, const std::vector<std::string>& values, bool is_factor) const {
    for (std::size_t column = 0; column < layout_.columns.size(); ++column) {
      const auto own = [&](const Layout::Row& row) -> const std::string& { return row.values[column]; };
      if ((!is_factor && layout_.columns[column] == header) ||
          std::ranges::equal(layout_.rows, values, {}, own))
        return false;
    }
    return true;
  }

  /// Pools and references have no time.
  void leave_out_untimed() {
    const std::size_t time = std::ranges::find(layout_.columns, "time") - layout_.columns.begin();
    const auto is_untimed = [&](const Layout::Row& row) { return row.values[time].empty(); };
    if (time == layout_.columns.size() || std::ranges::none_of(layout_.rows, is_untimed)) return;
    layout_.columns.emplace_back("role");
    for (Layout::Row& row : layout_.rows) row.values.emplace_back(is_untimed(row) ? "unused" : "");
    layout_.notes.push_back(fmt::format("{} rows of {} have no time and were left out.",
                                        std::ranges::count_if(layout_.rows, is_untimed), layout_.file_name));
  }

  void note_fractions() {
    const auto column = header_.column({"comment[fraction identifier]"});
    const auto differs = [&](std::size_t row) { return value(row, column) != value(rows_[0], column); };
    if (std::ranges::none_of(rows_, differs)) return;
    layout_.notes.push_back(
        fmt::format("{} lists fractions. Where the report keeps them apart, they count as "
                    "replicates; to add them up, search them as one experiment with the source's name.",
                    layout_.file_name));
  }

  const Grid& grid_;
  const Header& header_;
  std::vector<std::size_t> rows_;
  Layout layout_{grid_.file_name()};
};

}  // namespace

std::optional<Layout> read_sdrf(const Grid& grid) {
  std::optional<Header> header = Header::find(grid, {"source name", "comment[data file]"});
  if (!header && !equals_ignoring_case(grid.cell(0, 0), "source name")) return std::nullopt;
  // The sheets of ArrayExpress and Expression Atlas name only their assays.
  const Header found = header ? *std::move(header) : Header::require(grid, {"source name", "assay name"});
  return SdrfReader(grid, found).read();
}

}  // namespace kinetrace
