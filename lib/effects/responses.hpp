#pragma once
// What responded, when and by how much, as it is reported. docs/responses.md defines each number.
#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "lib/core/observation.hpp"

namespace kinetrace {

/// What a treatment is compared with.
enum class Control : std::uint8_t {
  without,  ///< the same condition without it
  start,    ///< its own level when it began
  ratio,    ///< a ratio of 1, since the readings were divided by their control
};

/// One input on one background, at all its doses.
struct TestedTreatment {
  /// Several if they were only given together; none if the run has no input.
  std::vector<Index> inputs;
  /// For each input of the run, its dose on both sides of the comparison.
  std::vector<double> given;
  Control control = Control::start;
  double start = 0;
};

enum class Persistence : std::uint8_t { unclear, sustained, transient };

/// As it is written in results.
constexpr const char* course_word(Persistence course) {
  return course == Persistence::sustained   ? "sustained"
         : course == Persistence::transient ? "transient"
                                            : "unclear";
}

/// An estimate with its 90% interval. Any part may be no_value.
struct Bounded {
  double value = no_value;
  double low = no_value;
  double high = no_value;
};

/// Rows up to this false discovery rate are the responders.
inline constexpr double responder_rate = 0.05;

/// One species under one treatment.
struct ResponseRow {
  Index species = 0;
  Index treatment = 0;
  /// The false discovery rate of the list down to this row.
  double q = 1;
  /// The dose that is described.
  double dose = no_value;
  /// The change at the peak.
  Bounded effect;
  /// When half of it is reached.
  double onset = no_value;
  Bounded peak_time;
  /// The share of it that is left at the last time.
  double lasting = no_value;
  Persistence course = Persistence::unclear;
  Index cluster = no_index;
  Bounded ec50;
  double hill_slope = no_value;
  /// For an inhibitor, the share that it removes of the response to the stimulus that it was given with.
  Bounded removed;

  bool responds() const { return q <= responder_rate; }
};

struct DosePoint {
  double dose = 0;
  Bounded effect;
};

struct ResponsePlot {
  /// The change at each of Responses::times.
  std::vector<Bounded> curve;
  /// With three doses or more: the change at the peak for each, and along the Hill curve.
  std::vector<DosePoint> doses, hill_curve;
};

/// Responders of one shape.
struct ResponseCluster {
  Index size = 0;
  /// Such as "up early, transient".
  std::string label;
  /// At each of Responses::times, with a peak of 1 or -1.
  std::vector<double> shape;
};

class ResponseStudy;

struct Responses {
  static constexpr std::size_t most_plots = 2000;

  /// Changes are log2 ratios. Otherwise the readings were not amounts, and changes are in their own unit.
  bool in_log2 = true;
  std::vector<double> times;
  std::vector<TestedTreatment> treatments;
  /// How many rows there are, unless they were cut short for publishing.
  std::uint64_t tested = 0;
  /// Most certain first.
  std::vector<ResponseRow> rows;
  /// Of the first rows.
  std::vector<ResponsePlot> plots;
  /// Largest first.
  std::vector<ResponseCluster> clusters;
  /// If these are differences between groups, the group whose responses were subtracted.
  std::string versus;
  /// What they were found from, until groups have been compared.
  std::shared_ptr<const ResponseStudy> study;

  std::span<const ResponseRow> responders() const {
    return {rows.begin(), std::ranges::partition_point(rows, &ResponseRow::responds)};
  }
};

/// One kinase in one series at one time: the log2 change that it gives a site of its own.
struct KinaseActivity {
  Index series = 0;
  Index species = 0;
  double time = 0;
  double activity = 0;
  double sd = 0;
  /// How many of its sites were read.
  Index substrates = 0;
};

}  // namespace kinetrace
