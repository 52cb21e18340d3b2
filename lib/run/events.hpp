#pragma once
// A run is a description followed by events. Every source of data yields these.
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "lib/core/observation.hpp"

namespace kinetrace {

/// An input's level in one sample from `time` on, until the next change. Inputs start at 0.
struct InputChange {
  Index sample = 0;
  Index input = 0;
  double time = 0;
  double value = 0;
  bool operator==(const InputChange&) const = default;
};

/// What an instrument reads: a well, an injection, or a table's series.
struct Sample {
  enum class Role : std::uint8_t { measured, blank, vehicle, unused };

  /// "A1", or an injection's name. Unique within its plate.
  std::string name;
  std::string plate;
  /// The time course that it belongs to; empty for one of its own.
  std::string series;
  /// Series with the same culture are technical replicates.
  std::string culture;
  /// A strain or cell line with a network of its own.
  std::string group;
  std::string condition;
  /// In a reporter library, the one species that this sample reports.
  std::string species;
  Role role = Role::measured;
  /// With destructive sampling, the time of all its readings, in place of their own.
  std::optional<double> time;
  /// Samples that were prepared or measured together: on one day, one gel, or in one file.
  std::string batch;
  bool operator==(const Sample&) const = default;
};

/// How a layout wrote an input's doses.
struct InputUnit {
  std::string input;
  std::string unit;
  /// An inhibitor's level is a share of its highest dose.
  double dose_per_level = 1;
  bool operator==(const InputUnit&) const = default;
};

struct RunDescription {
  /// A table's values are used as they are. A plate's are corrected for blanks and density. A mass
  /// spectrometer's are intensities: zero means not seen, and injections are normalised.
  enum class Instrument : std::uint8_t { table, plate_reader, mass_spectrometer };

  std::string name;
  Instrument instrument = Instrument::table;
  /// The unit of every time in the run: "s", "min", "h", "d", or empty if unknown.
  std::string time_unit;
  std::vector<std::string> channels;
  /// "stim:NAME" or "inhibit:NAME".
  std::vector<std::string> inputs;
  std::vector<Sample> samples;
  /// What the layout or sample sheet says is added, and when.
  std::vector<InputChange> planned_inputs;
  /// The text of an experiment.toml that refers to no other file.
  std::string settings;
  /// Of the inputs that have one.
  std::vector<InputUnit> dose_units;
  bool operator==(const RunDescription&) const = default;
};

/// Replaces the description. Channels, inputs and samples keep their positions; new ones follow.
struct Amendment {
  RunDescription description;
  /// The frames and corrections so far are void, and the description may list anything in any order.
  /// Perturbations and exclusions stay with the samples and channels that they were for.
  bool afresh = false;
};

struct Reading {
  Index sample = 0;
  Index channel = 0;
  double time = 0;
  double value = 0;
  Flag flag = Flag::ok;
};

/// One plate cycle, one injection, or a table's rows with one time. Readings of a series and channel at
/// one time are replicates.
struct Frame {
  std::vector<Reading> readings;
  std::vector<InputChange> inputs;
  /// The sender's clock was put forward by an hour since the frame before.
  bool follows_lost_hour = false;
};

/// Inputs changed by hand, perhaps some time ago. Inputs go by name, so that one can be new.
struct Perturbation {
  std::string input;
  double value = 0;
  double time = 0;
  /// Empty for all.
  std::vector<Index> samples;
};

/// Replaces every earlier reading with the same sample, channel and time.
struct Correction {
  std::vector<Reading> readings;
};

/// Leaves out past and future readings. An empty list means all.
struct Exclusion {
  std::vector<Index> samples;
  std::vector<Index> channels;
  double from_time = -std::numeric_limits<double>::infinity();
  double to_time = std::numeric_limits<double>::infinity();
  std::string reason;
};

struct EndOfRun {};

using Event = std::variant<RunDescription, Amendment, Frame, Perturbation, Correction, Exclusion, EndOfRun>;

}  // namespace kinetrace
