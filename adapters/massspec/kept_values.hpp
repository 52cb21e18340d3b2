#pragma once
#include "adapters/massspec/roll_up.hpp"

namespace kinetrace {

/// The values that count, of one or many reports, by analyte.
class KeptValues {
 public:
  /// Counts all that it leaves out.
  KeptValues(std::span<const ReportShare> shares, Counters& counters);

  /// Those that have a value.
  const std::vector<Index>& analytes() const { return kept_; }
  const Analyte& analyte(Index number) const { return *analytes_[number]; }
  std::size_t size() const { return values_.size(); }

  /// Writes an analyte's values to their samples' places in a row of zeros. Of two for one sample the greater
  /// counts, unless the report adds them up.
  struct Repeats {
    std::size_t all = 0;
    /// A peptide that is listed under several proteins has the same value each time.
    std::size_t differing = 0;
  };
  Repeats fill(Index number, std::span<double> row) const;

 private:
  void number_analytes(std::span<const ReportShare> shares);

  std::vector<const Analyte*> analytes_;
  /// For each report, its analytes' numbers.
  std::vector<std::vector<Index>> numbers_;
  std::vector<Index> kept_;
  /// Where each analyte's samples and values start.
  std::vector<std::size_t> starts_;
  std::vector<Index> samples_;
  std::vector<double> values_;
  bool adds_repeats_;
};

}  // namespace kinetrace
