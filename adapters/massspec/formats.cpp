#include "adapters/massspec/formats.hpp"

#include <array>

#include "adapters/massspec/mzml.hpp"
#include "adapters/massspec/mztab.hpp"
#include "adapters/massspec/plain_matrix.hpp"
#include "adapters/massspec/quantity_table.hpp"

namespace kinetrace {
namespace {

struct MassSpecFormat {
  Format format;
  MassSpecReport (*read)(const SourceFile&, const LoadOptions&);
};

template <auto read>
Listing list_with(const SourceFile& file, const LoadOptions& options) {
  LoadOptions as_measured = options;
  as_measured.as_measured = true;
  return list_report(read(file, as_measured));
}

template <auto read>
MassSpecFormat mass_spec_format(std::string_view name, bool (*recognises)(const SourceFile&),
                                Listing (*list)(const SourceFile&, const LoadOptions&) = list_with<read>) {
  const auto load = [](const SourceFile& file, const LoadOptions& options) {
    const MassSpecReport report = read(file, options);
    return load_reports(std::array{&report}, options);
  };
  return {{name, recognises, list, load}, read};
}

template <const ReportFormat& format>
MassSpecReport read_table_of(const SourceFile& file, const LoadOptions& options) {
  std::optional<QuantityTable> table = QuantityTable::find(file, format.signature);
  if (!table) throw InputError("{}: not a report of {}.", file.name(), format.name);
  table->use(options);
  return format.read(*table);
}

template <const ReportFormat& format>
MassSpecFormat table_format() {
  return mass_spec_format<read_table_of<format>>(format.name, [](const SourceFile& file) {
    return QuantityTable::find(file, format.signature).has_value();
  });
}

bool is_parquet(const SourceFile& file) { return file.bytes().starts_with("PAR1\x15"); }

MassSpecReport refuse_parquet(const SourceFile& file, const LoadOptions& /*options*/) {
  throw InputError(
      "{0}: Parquet is not read. Give DIA-NN's pr_matrix.tsv or phosphosites_90.tsv from the same folder. "
      "Or, in Python, give the data frame: kinetrace.infer(pandas.read_parquet(FILE), samples=SHEET).",
      file.name());
}

/// Thermo's files start with the bytes 01 A1 and "Finnigan" in UTF-16.
bool is_thermo_raw(const SourceFile& file) {
  return file.bytes().starts_with(
      "\x01\xa1"
      "F");
}

MassSpecReport refuse_raw(const SourceFile& file, const LoadOptions& /*options*/) {
  throw InputError(
      "{}: a vendor's raw file. Convert SRM data to mzML with msconvert, or give a search engine's report.",
      file.name());
}

const std::vector<MassSpecFormat>& all_mass_spec_formats() {
  static const std::vector<MassSpecFormat> formats = {
      mass_spec_format<read_mzml>("mzML", is_mzml, list_mzml),
      mass_spec_format<refuse_parquet>("Parquet", is_parquet),
      mass_spec_format<refuse_raw>("Thermo raw", is_thermo_raw),
      mass_spec_format<read_mztab>("mzTab", is_mztab),
      table_format<maxquant_format>(),
      table_format<fragpipe_format>(),
      table_format<discoverer_format>(),
      table_format<diann_format>(),
      table_format<spectronaut_format>(),
      table_format<skyline_format>()};
  return formats;
}

}  // namespace

std::span<const Format> massspec_formats() {
  static const std::vector<Format> formats = [] {
    std::vector<Format> list;
    for (const MassSpecFormat& each : all_mass_spec_formats()) list.push_back(each.format);
    return list;
  }();
  return formats;
}

const Format& plain_matrix_format() {
  static const Format format =
      mass_spec_format<read_plain_matrix>("matrix of analytes by samples", is_plain_matrix).format;
  return format;
}

std::optional<MassSpecReport> read_mass_spec_report(const SourceFile& file, const LoadOptions& options) {
  for (const MassSpecFormat& each : all_mass_spec_formats()) {
    if (each.format.recognises(file)) return each.read(file, options);
  }
  return std::nullopt;
}

}  // namespace kinetrace
