// An xlsx workbook (ECMA-376) as Grids. Dates and durations become text, as in a CSV export.
#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <map>

#include "adapters/common/error.hpp"
#include "adapters/tables/archive.hpp"
#include "adapters/tables/storage.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

enum class Shown : std::uint8_t { number, duration, date };

std::size_t whole_number(std::string_view text) {
  std::size_t value = 0;
  const bool read = std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc{};
  return read || text.empty() ? value : SIZE_MAX;
}

/// By a format code's letters outside quotes, escapes and brackets such as [Red].
Shown shown_by(std::string_view code) {
  Shown shown = Shown::number;
  for (std::size_t i = 0; i < code.size(); ++i) {
    const char c = lower_case(code[i]);
    if (c == 'y' || c == 'd') return Shown::date;
    if (c == 'h' || c == 's') shown = Shown::duration;
    if (c == '\\' || c == '_' || c == '*') ++i;
    if (c != '"' && c != '[') continue;
    const std::size_t end = std::min(code.size(), code.find(c == '"' ? '"' : ']', i + 1));
    if (c == '[' && is_one_of(code.substr(i + 1, end - i - 1), {"h", "hh", "m", "mm", "s", "ss"})) {
      return Shown::duration;
    }
    i = end;
  }
  return shown;
}

/// What the sheets refer to. One handler reads all of these parts, as their elements have different names.
class WorkbookParts : public XmlHandler {
 public:
  struct Sheet {
    std::string name;
    std::string relation;
  };
  std::vector<Sheet> sheets;
  std::map<std::string, std::string> paths;
  std::vector<Shown> styles;
  std::vector<std::string_view> strings;
  std::shared_ptr<std::deque<std::string>> texts = std::make_shared<std::deque<std::string>>();
  bool from_1904 = false;
  std::int64_t padding_left = padding_limit;

  void open(std::string_view element, Attributes attributes) override {
    if (element == "t") in_text_ = !in_phonetic_;
    if (element == "rPh") in_phonetic_ = true;
    if (element == "cellXfs") in_cell_styles_ = true;
    if (element == "sheet")
      sheets.push_back({std::string(attributes["name"]), std::string(attributes["id"])});
    if (element == "workbookPr") from_1904 = is_one_of(attributes["date1904"], {"1", "true"});
    if (element == "numFmt")
      formats_.emplace(whole_number(attributes["numFmtId"]), shown_by(attributes["formatCode"]));
    if (element == "xf" && in_cell_styles_) styles.push_back(shown(whole_number(attributes["numFmtId"])));
    if (element == "Relationship") {
      const std::string target(attributes["Target"]);
      paths[std::string(attributes["Id"])] = target.starts_with('/') ? target.substr(1) : "xl/" + target;
    }
  }

  void close(std::string_view element) override {
    in_text_ = false;
    if (element == "rPh") in_phonetic_ = false;
    if (element == "cellXfs") in_cell_styles_ = false;
    if (element != "si") return;
    strings.push_back(keep_text(*texts, trimmed(text_)));
    text_.clear();
  }

  void text(std::string_view piece) override {
    if (in_text_) text_ += piece;
  }

 private:
  /// The numbers are the standard's built-in formats. Those from 27 to 36 and 50 to 58 are East Asian.
  Shown shown(std::size_t format) const {
    if (const auto own = formats_.find(format); own != formats_.end()) return own->second;
    if ((format >= 14 && format <= 17) || format == 22) return Shown::date;
    if ((format >= 18 && format <= 21) || (format >= 32 && format <= 35) || (format >= 45 && format <= 47))
      return Shown::duration;
    return (format >= 27 && format <= 36) || (format >= 50 && format <= 58) ? Shown::date : Shown::number;
  }

  std::map<std::size_t, Shown> formats_;
  std::string text_;
  bool in_text_ = false;
  bool in_phonetic_ = false;
  bool in_cell_styles_ = false;
};

/// A spreadsheet counts days. Fewer than a year of them are a duration, however they are shown, and more than
/// ten years a date.
std::string time_text(double days, Shown shown, bool from_1904) {
  std::int64_t ms = std::llround(std::abs(days) * 86'400'000);
  std::string text = days < 0 ? "-" : "";
  if (days >= (shown == Shown::date ? 366 : 3660)) {
    constexpr int days_to_1970 = 25569;
    const std::chrono::year_month_day date(
        std::chrono::sys_days(std::chrono::days(ms / 86'400'000 - days_to_1970 + (from_1904 ? 1462 : 0))));
    text = fmt::format("{}-{:02}-{:02}", int(date.year()), unsigned(date.month()), unsigned(date.day()));
    ms %= 86'400'000;
    if (ms == 0) return text;
    text += ' ';
  }
  text += fmt::format("{}:{:02}:{:02}", ms / 3'600'000, ms / 60'000 % 60, ms / 1000 % 60);
  return ms % 1000 == 0 ? text : fmt::format("{}.{:03}", text, ms % 1000);
}

/// "PT25H0M0S", as a strict workbook writes a duration.
std::optional<double> iso_duration_days(std::string text) {
  if (!text.starts_with('P')) return {};
  std::erase_if(text, [](char c) { return c == 'P' || c == 'T'; });
  const auto seconds = parse_duration_s(text);
  return seconds && *seconds < 3e6 * day_s ? std::optional(*seconds / day_s) : std::nullopt;
}

/// Of a reference such as "B7", from 1; 0 if it has none.
std::size_t column_of(std::string_view reference) {
  std::size_t column = 0;
  for (const char c : reference.substr(0, 4)) {
    if (!is_letter(c)) break;
    column = column * 26 + (lower_case(c) - 'a' + 1);
  }
  return column;
}

std::size_t row_of(std::string_view reference) {
  return whole_number(reference.substr(std::min(reference.size(), reference.find_first_of("0123456789"))));
}

class SheetReader : public XmlHandler {
 public:
  SheetReader(WorkbookParts& parts, Grid::Storage& storage)
      : parts_(parts), storage_(storage), filler_(storage, parts.padding_left) {}

  void open(std::string_view element, Attributes attributes) override {
    if (element == "c") {
      open_cell(attributes);
    } else if (element == "row") {
      row_ = attributes["r"].empty() ? row_ + 1 : whole_number(attributes["r"]);
      column_ = 0;
    } else if (element == "f") {
      has_formula_ = true;
    } else if (element == "rPh") {
      in_phonetic_ = true;
    } else if (element == "mergeCell") {
      add_merge(attributes["ref"]);
    }
    in_value_ = !in_phonetic_ && (element == "v" || element == "t");
  }

  void close(std::string_view element) override {
    in_value_ = false;
    if (element == "rPh") in_phonetic_ = false;
    if (element != "c") return;
    if (!value_.empty()) return filler_.place(row_, column_, cell_text());
    // A formula whose result is empty text has that type.
    if (has_formula_ && is_number_) {
      filler_.refuse(row_, "a formula has no saved value",
                     "Open the workbook in Excel or LibreOffice and save it, which works the formulas out.");
    }
  }

  void text(std::string_view piece) override {
    if (in_value_) value_ += piece;
  }

  void finish() { filler_.finish(has_fractions_); }

 private:
  void open_cell(Attributes attributes) {
    const std::size_t column = column_of(attributes["r"]);
    column_ = column != 0 ? column : column_ + 1;
    const std::string_view type = attributes["t"];
    is_shared_ = type == "s";
    is_iso_time_ = type == "d";
    has_formula_ = false;
    is_number_ = type.empty() || type == "n";
    const std::size_t style = whole_number(attributes["s"]);
    shown_ = style < parts_.styles.size() ? parts_.styles[style] : Shown::number;
    value_.clear();
  }

  std::string_view cell_text() {
    if (is_shared_) {
      const std::size_t index = whole_number(value_);
      if (index >= parts_.strings.size()) filler_.refuse(row_, "a cell's text is missing");
      return parts_.strings[index];
    }
    if (is_iso_time_) {
      if (const auto days = iso_duration_days(value_)) value_ = time_text(*days, Shown::duration, false);
    } else if (is_number_ && shown_ != Shown::number) {
      const auto days = parse_number(value_);
      if (days && std::abs(*days) < 3e6) value_ = time_text(*days, shown_, parts_.from_1904);
    } else if (is_number_ && !has_fractions_) {
      has_fractions_ = value_.find('.') != std::string::npos;
    }
    return keep_text(*parts_.texts, trimmed(value_));
  }

  /// "B7:E7"
  void add_merge(std::string_view range) {
    const std::string_view last = range.substr(range.find(':') + 1);
    const Grid::Storage::Merge merge{row_of(range) - 1, column_of(range) - 1, row_of(last) - 1,
                                     column_of(last) - 1};
    if (merge.column <= merge.last_column && merge.last_column < sheet_column_limit)
      storage_.merges.push_back(merge);
  }

  WorkbookParts& parts_;
  Grid::Storage& storage_;
  SheetFiller filler_;
  /// From 1.
  std::size_t row_ = 0;
  std::size_t column_ = 0;
  std::string value_;
  Shown shown_ = Shown::number;
  bool is_shared_ = false;
  bool is_number_ = false;
  bool is_iso_time_ = false;
  bool has_formula_ = false;
  bool in_value_ = false;
  bool in_phonetic_ = false;
  bool has_fractions_ = false;
};

}  // namespace

std::vector<Grid> parse_workbook(std::string_view bytes, const std::string& file_name) {
  Archive archive(bytes, file_name);
  WorkbookParts parts;
  for (const char* part :
       {"xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml", "xl/sharedStrings.xml"}) {
    archive.parse(part, parts);
  }
  if (parts.sheets.empty()) {
    throw InputError("{}: an archive, but no xlsx workbook. Unpack it, or save it as xlsx or CSV.",
                     file_name);
  }
  if (parts.sheets.size() > sheet_limit)
    throw InputError("{}: more than the limit of {} sheets.", file_name, sheet_limit);
  std::vector<Grid> grids;
  for (const auto& sheet : parts.sheets) {
    const auto storage = std::make_shared<Grid::Storage>(Grid::Storage{file_name, sheet.name, parts.texts});
    SheetReader reader(parts, *storage);
    if (!archive.parse(parts.paths[sheet.relation], reader)) {
      throw InputError("{}: sheet \"{}\" is missing. Export the workbook again.", file_name, sheet.name);
    }
    reader.finish();
    grids.emplace_back(storage);
  }
  return grids;
}

}  // namespace kinetrace
