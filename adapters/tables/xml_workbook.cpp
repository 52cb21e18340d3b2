// Excel 2003's XML workbook (SpreadsheetML) as Grids.
#include "adapters/tables/format.hpp"
#include "adapters/tables/storage.hpp"
#include "adapters/tables/xml.hpp"

namespace kinetrace {
namespace {

class XmlWorkbookReader : public XmlHandler {
 public:
  explicit XmlWorkbookReader(const std::string& file_name) : file_name_(file_name) {}

  std::vector<Grid> grids;

  void open(std::string_view element, Attributes attributes) override {
    if (element == "Worksheet") {
      if (grids.size() == sheet_limit)
        throw InputError("{}: more than the limit of {} sheets.", file_name_, sheet_limit);
      filler_.reset();
      sheet_ =
          std::make_shared<Grid::Storage>(Grid::Storage{file_name_, std::string(attributes["Name"]), texts_});
      filler_.emplace(*sheet_, padding_left_);
      row_ = 0;
    } else if (element == "Row") {
      row_ = count(attributes["Index"], row_ + 1);
      last_column_ = 0;
    } else if (element == "Cell" && filler_) {
      column_ = count(attributes["Index"], last_column_ + 1);
      last_column_ = column_ + count(attributes["MergeAcross"], 0);
      const std::size_t last_row = row_ + count(attributes["MergeDown"], 0);
      if ((last_column_ > column_ || last_row > row_) && column_ > 0 && last_column_ <= sheet_column_limit)
        sheet_->merges.push_back({row_ - 1, column_ - 1, last_row - 1, last_column_ - 1});
    } else if (element == "Comment") {
      in_comment_ = true;
    } else if (element == "Data" && !in_comment_) {
      in_data_ = true;
      is_date_ = attributes["Type"] == "DateTime";
    }
  }

  void close(std::string_view element) override {
    if (element == "Comment") in_comment_ = false;
    if (!filler_) return;
    if (element == "Data" && std::exchange(in_data_, false)) {
      // A time without a date is written as one of the day before 1900.
      constexpr std::string_view no_date = "1899-12-31T";
      if (is_date_ && text_.starts_with(no_date)) text_.erase(0, no_date.size());
      if (!trimmed(text_).empty()) filler_->place(row_, column_, keep_text(*texts_, trimmed(text_)));
      text_.clear();
    } else if (element == "Worksheet") {
      filler_->finish(false);
      filler_.reset();
      grids.emplace_back(sheet_);
    }
  }

  void text(std::string_view piece) override {
    if (in_data_) text_ += piece;
  }

 private:
  static std::size_t count(std::string_view text, std::size_t otherwise) {
    const auto number = parse_number(text);
    return number ? static_cast<std::size_t>(std::clamp(*number, 0.0, 1e9)) : otherwise;
  }

  const std::string& file_name_;
  std::shared_ptr<std::deque<std::string>> texts_ = std::make_shared<std::deque<std::string>>();
  std::int64_t padding_left_ = padding_limit;
  std::shared_ptr<Grid::Storage> sheet_;
  std::optional<SheetFiller> filler_;
  /// From 1. A merged cell reaches to `last_column_`.
  std::size_t row_ = 0, column_ = 0, last_column_ = 0;
  std::string text_;
  bool in_data_ = false;
  bool in_comment_ = false;
  bool is_date_ = false;
};

}  // namespace

bool is_xml_workbook(std::string_view bytes) {
  const std::string_view start = trimmed(bytes.substr(0, 2048));
  return start.starts_with('<') && start.find("urn:schemas-microsoft-com:office:spreadsheet") != start.npos;
}

std::vector<Grid> parse_xml_workbook(std::string_view bytes, const std::string& file_name) {
  if (!trimmed(bytes).ends_with("Workbook>"))
    throw UnfinishedInput("{}: the workbook has no end. Wait until it is written, or copy it again.",
                          file_name);
  XmlWorkbookReader reader(file_name);
  XmlParser parser(reader, file_name, "Save the workbook as xlsx.");
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, 1U << 20U);
    std::ranges::copy(piece, parser.room(piece.size()).begin());
    bytes.remove_prefix(piece.size());
    parser.parse(piece.size(), bytes.empty());
  }
  if (reader.grids.empty()) throw InputError("{}: the workbook has no sheet.", file_name);
  return std::move(reader.grids);
}

}  // namespace kinetrace
