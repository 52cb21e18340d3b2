#pragma once
#include "lib/model/cycle.hpp"
#include "lib/network/dictionary.hpp"
#include "lib/response/response.hpp"

namespace kinetrace {

/// The response model's curves and the treatments, as the signals that cycles are run on. After the species
/// and the inputs comes one more source: whatever began with every series and was not recorded.
struct MeasuredSignals : Signals {
  MeasuredSignals(const ResponseFit& response, const Dictionary& dictionary);

  /// Keeps a species' signal at the knots, and gives it the shape of `model` between them.
  void reshape(Index species, Waveform model, std::span<const double> times);

  std::vector<SignalUnits> sources;
  /// The row of each knot.
  std::vector<Index> knot_rows;
  /// The geometric mean of the shortest and the longest time that the experiment can show.
  double time_scale = 1;

 private:
  /// A row lies at `share` of the way to this knot from the one before.
  struct Place {
    Index knot = 0;
    double share = 0;
  };
  void lay_out_rows(const Conditions& grid);
  void add_species(const ResponseFit& response, Index species);
  /// Adds a smooth curve through each condition's values at the knots, and keeps the sum from 0 to 1.
  void add_through_knots(const ByCell& values, std::span<const double> times, Waveform& waveform) const;
  double input_level(const Conditions& grid, const Dictionary& dictionary, Index input, Index condition,
                     std::size_t row) const;
  void add_input(const Conditions& grid, const Dictionary& dictionary, Index input);
  void add_unrecorded_stimulus(const Conditions& grid);
  void add_inhibition(const Conditions& grid, const Dictionary& dictionary);

  std::vector<Place> places_;
};

}  // namespace kinetrace
