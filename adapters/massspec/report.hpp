#pragma once
// What every mass-spectrometry format is read into.
#include <cstdint>
#include <span>
#include <unordered_map>

#include "adapters/layout/layout.hpp"

namespace kinetrace {

/// Why a quantity is left out. Where several reasons hold, the later one counts.
enum class Fate : std::uint8_t {
  kept,
  excluded_by_report,
  above_q_value,
  badly_localised,
  other_modification,
  standard,
  contaminant,
  decoy,
};

/// What one row of a matrix stands for: a fragment, a precursor, a site or a protein.
struct Analyte {
  /// As `convert` prints it.
  std::string name;
  std::string protein;
  std::string gene;
  /// The sequence with the modifications that make a species, such as "PEPS(ph)IDE".
  std::string peptide;
  /// Their places in the protein, such as "S12_T15", if known.
  std::string sites;
  /// A precursor's signal, which is never added to its fragments'.
  bool is_precursor = false;
  /// A spiked standard with a heavy label.
  bool is_heavy = false;
  /// The gene is one of a group's, and need not be this protein's.
  bool is_gene_doubtful = false;

  bool is_modified() const { return !sites.empty() || peptide.find('(') != std::string::npos; }
};

struct Injection {
  std::string name;
  /// Another name by which a sample sheet may know it.
  std::string alias;
  /// What the report says of it, by column: "Condition", "Time" and so on.
  std::map<std::string, std::string> design;
  /// It restates others, as a SILAC label's intensity does its ratio, and is used only if a sample sheet
  /// lists it.
  bool is_alternative = false;
  /// If it is one of the labels that were injected together: their run, and this label.
  std::string run;
  std::string label;
};

/// A report has millions, so one is kept to 16 bytes.
struct Quantity {
  Index analyte = 0;
  std::uint16_t injection = 0;
  Fate fate = Fate::kept;
  /// no_value or 0 if it was not seen.
  double value = 0;
};

inline constexpr std::size_t injection_limit = 60'000;

/// Numbers names in the order in which they first come.
class ExactNumbering {
 public:
  /// The name's number, and whether it is new.
  std::pair<Index, bool> add(std::string_view name) {
    if (const auto found = numbers_.find(name); found != numbers_.end()) return {found->second, false};
    return {numbers_.emplace(name, static_cast<Index>(numbers_.size())).first->second, true};
  }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  std::unordered_map<std::string, Index, Hash, std::equal_to<>> numbers_;
};

struct MassSpecReport {
  /// What the format says of its quantities. Values that are plainly logarithms overrule `linear`.
  enum class Scale : std::uint8_t { linear, log2_if_small, unknown };

  std::string file_name;
  std::string format;
  /// The column that tells precursors from fragments, for messages.
  std::string level_column;
  std::vector<Injection> injections;
  std::vector<Analyte> analytes;
  std::vector<Quantity> quantities;
  Scale scale = Scale::linear;
  /// Rows with one analyte and run are parts of its signal, as in fractions.
  bool adds_repeats = false;
  std::vector<std::string> notes;

  /// Throws InputError past the limit.
  void add_injection(Injection injection);
  void add_quantity(Index injection, Index analyte, double value, Fate fate) {
    Quantity& quantity = quantities.emplace_back();
    quantity.analyte = analyte;
    quantity.injection = static_cast<std::uint16_t>(injection);
    quantity.fate = fate;
    quantity.value = value;
  }
};

/// Nothing if the file is of no mass-spectrometry format.
std::optional<MassSpecReport> read_mass_spec_report(const SourceFile& file, const LoadOptions& options);

Listing list_report(MassSpecReport report);

/// The reports as one run, with the sample sheet applied. Where two hold an injection, the later one counts.
/// The order of injections and rows leaves no trace.
Dataset load_reports(std::span<const MassSpecReport* const> reports, const LoadOptions& options);

}  // namespace kinetrace
