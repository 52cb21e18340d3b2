#include "adapters/sources/load.hpp"

#include <fmt/format.h>
#include <openssl/sha.h>

#include <array>

#include "adapters/common/files.hpp"
#include "adapters/layout/layout.hpp"
#include "adapters/massspec/formats.hpp"
#include "adapters/massspec/plain_matrix.hpp"
#include "adapters/plate/formats.hpp"
#include "adapters/sources/merge.hpp"
#include "adapters/sources/unknown.hpp"
#include "adapters/tables/tables.hpp"
#include "adapters/tables/unread_numbers.hpp"

namespace kinetrace {
namespace {

/// The first that recognises a file reads it, so the most particular come first.
const std::vector<Format>& all_formats() {
  static const std::vector<Format> formats = [] {
    std::vector<Format> list{biolector_pro_format};
    list.insert(list.end(), massspec_formats().begin(), massspec_formats().end());
    list.insert(
        list.end(),
        {own_table_format, envision_format,    kaleido_format,       softmax_format,      bare_softmax_format,
         flipr_format,     nivo_format,        bmg_text_format,      biolector_format,    biolection_format,
         seahorse_format,  incucyte_format,    skanit_format,        skanit_grids_format, skanit_list_format,
         bioscreen_format, gen5_format,        icontrol_format,      spark_format,        mars_format,
         magellan_format,  victor_format,      lumicycle_format,     midas_format,        well_table_format,
         time_row_format,  time_column_format, plain_matrix_format()});
    return list;
  }();
  return formats;
}

const Format* find_format(const SourceFile& file) {
  for (const Format& format : all_formats()) {
    if (format.recognises(file)) return &format;
  }
  return nullptr;
}

/// A table that no instrument wrote may be of several kinds, and the user may have said which.
bool is_plain(const Format* format) {
  return format == nullptr || format->name == time_column_format.name ||
         format->name == time_row_format.name || format->name == plain_matrix_format().name;
}

const Format& require_format(const SourceFile& file, const LoadOptions& options) {
  if (file.bytes().empty()) throw UnfinishedInput("{}: the file is empty.", file.name());
  const Format* format = find_format(file);
  if (is_plain(format) && is_listed_matrix(file, options)) return plain_matrix_format();
  if (is_plain(format) && options.columns.contains("time")) return time_column_format;
  if (format == nullptr) refuse_unknown_file(file);
  if (format->name == plain_matrix_format().name) refuse_two_separators(file);
  return *format;
}

}  // namespace

std::string checksum(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::optional<std::string_view> recognise_format(const SourceFile& file) {
  const Format* format = find_format(file);
  return format != nullptr ? std::optional(format->name) : std::nullopt;
}

Dataset load_dataset(const SourceFile& file, const LoadOptions& options) {
  const Format& format = require_format(file, options);
  Dataset dataset = format.load(file, options);
  const std::filesystem::path path(file.name());
  dataset.description.name = path.stem().string();
  Provenance& provenance = dataset.provenance;
  note_unread_numbers(file, provenance.notes);
  if (provenance.format.empty()) provenance.format = format.name;
  provenance.checksums[path.filename().string()] = checksum(file.bytes());
  finish_with_layout(dataset, options);
  return dataset;
}

Dataset load_dataset(const std::filesystem::path& path, const LoadOptions& options) {
  if (std::filesystem::is_directory(path)) return load_folder(path, options);
  const std::string bytes = read_file(path);
  return load_dataset(SourceFile(bytes, path.string()), options);
}

Listing load_listing(const SourceFile& file, const LoadOptions& options) {
  Listing listing = require_format(file, options).list(file, options);
  note_unread_numbers(file, listing.notes);
  return listing;
}

std::optional<Layout> layout_instead_of_readings(const SourceFile& file) {
  // A layout with a column of times looks like a table.
  return is_plain(find_format(file)) && unread_export(file).empty() ? find_layout(file) : std::nullopt;
}

std::variant<Listing, Layout> list_readings_or_layout(const SourceFile& file, const LoadOptions& options) {
  if (auto layout = layout_instead_of_readings(file)) return *std::move(layout);
  return load_listing(file, options);
}

}  // namespace kinetrace
