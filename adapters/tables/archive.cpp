#include "adapters/tables/archive.hpp"

#include <zip.h>

#include <algorithm>

#include "adapters/tables/format.hpp"

namespace kinetrace {
namespace {

constexpr std::uint64_t unpacked_limit_bytes = std::uint64_t{1} << 30U;
/// Sheets of readings shrink 5 to 30 times.
constexpr std::uint64_t unpacked_limit_ratio = 100;
constexpr std::uint64_t unpacked_free_bytes = std::uint64_t{16} << 20U;

}  // namespace

Archive::Archive(std::string_view bytes, std::string file_name)
    : file_name_(std::move(file_name)),
      zip_(nullptr, zip_discard),
      bytes_left_(std::min(unpacked_limit_bytes, unpacked_free_bytes + unpacked_limit_ratio * bytes.size())) {
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  zip_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
  if (!zip_) {
    zip_source_free(source);
    throw UnfinishedInput("{}: the workbook is cut short or damaged. Copy or export it again.", file_name_);
  }
}

bool Archive::parse(const std::string& part, XmlHandler& handler) {
  zip_stat_t entry;
  if (zip_stat(zip_.get(), part.c_str(), ZIP_FL_NOCASE, &entry) != 0) return false;
  if (entry.size > bytes_left_) {
    throw InputError("{}: unpacks to more than the limit of 1 GiB or {} times its size. Save it as CSV.",
                     file_name_, unpacked_limit_ratio);
  }
  bytes_left_ -= entry.size;
  const std::string place = fmt::format("{}, part {}", file_name_, part);
  XmlParser parser(handler, place, "Export the workbook again.");
  // Asking for one byte more makes libzip reach the end and check the CRC, and shows a false size.
  const std::span<char> room = parser.room(entry.size + 1);
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen_index(zip_.get(), entry.index, 0),
                                                               zip_fclose);
  char more = 0;
  if (!file || zip_fread(file.get(), room.data(), room.size()) != static_cast<zip_int64_t>(entry.size) ||
      zip_fread(file.get(), &more, 1) != 0) {
    throw InputError("{}: damaged. Copy or export the workbook again.", place);
  }
  parser.parse(entry.size, true);
  return true;
}

}  // namespace kinetrace
