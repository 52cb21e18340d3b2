#pragma once
// What experiment.toml and the flags say. docs/settings.md describes each key. All of it throws InputError.
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adapters/settings/edge_list.hpp"
#include "adapters/tables/format.hpp"
#include "lib/core/experiment.hpp"
#include "lib/prepare/plan.hpp"

namespace kinetrace {

/// A bare number is in the run's time unit; "30 min" is in seconds.
struct Duration {
  double value = 0;
  bool in_seconds = false;

  /// Throws if the run's unit is needed and unknown; `key` names the setting.
  double in_unit(std::string_view time_unit, std::string_view key) const;
};

/// A row of a measurement matrix (channel, species, weight) or of an initial state (series, species, value).
struct SpeciesEntry {
  std::string row;
  std::string species;
  double value = 0;
};

/// What is done together in one new series.
struct MenuOption {
  struct Part {
    /// "stim:NAME", "inhibit:NAME" or "kick:NAME".
    std::string action;
    double amount = 1;
  };
  std::vector<Part> parts;
  double cost = 1;
};

struct PrepareSettings {
  struct Ratio {
    std::string species;
    std::string numerator;
    std::string denominator;
  };
  /// In place of the instrument that the run's description names.
  std::optional<RunDescription::Instrument> instrument;
  std::vector<std::string> ignore;
  bool subtract_blanks = true;
  /// By channel: what a well reads with no cells in it.
  std::vector<std::pair<std::string, double>> backgrounds;
  /// The channel of optical density: empty for none, and nothing to have it recognised.
  std::optional<std::string> density;
  double density_floor = 0.02;
  std::vector<Ratio> ratios;
  /// Channels that read one thing; nothing to have them recognised.
  std::optional<std::vector<std::vector<std::string>>> merge;
  Reference baseline = Reference::none;
  std::optional<Duration> baseline_until;
  Reference vehicle = Reference::none;
  /// Nothing to decide by the number of analytes.
  std::optional<bool> normalise;
};

/// What the user knows of the species and the drugs. A protein's name stands for all its sites.
struct KnowledgeSettings {
  struct Protein {
    std::string name;
    std::vector<std::string> sites;
  };
  struct Drug {
    /// An input, with or without its "inhibit:".
    std::string name;
    /// Nothing for what its name says; empty to have them inferred.
    std::optional<std::vector<std::string>> targets;
    bool beforehand = false;
  };
  std::vector<std::string> readouts;
  /// Signs and confidences mean nothing here.
  std::vector<NamedEdge> forbidden;
  /// Whether a name such as AKT_pS473 makes a species a site of AKT.
  bool recognise_sites = true;
  std::vector<Protein> proteins;
  std::vector<Drug> drugs;
};

struct Settings {
  /// For load_dataset.
  LoadOptions load;
  /// All but the half-life, which needs the run's time unit.
  Options options;
  Duration half_life;
  std::uint64_t memory_limit_mib = 4096;
  PrepareSettings prepare;

  KnowledgeSettings knowledge;
  std::vector<NamedEdge> prior;
  std::vector<SpeciesEntry> measurement_matrix;
  std::vector<SpeciesEntry> initial_state;
  /// From each kinase to its sites. A target lists the names of one site, with "|" between them.
  std::vector<NamedEdge> substrates;

  MenuKind menu_kind = MenuKind::inputs;
  std::vector<MenuOption> menu;
  Index most_combined = 1;

  /// What was set, as TOML that refers to no other file: for RunDescription::settings.
  std::string text;
  /// The files that went into `text`.
  std::vector<std::filesystem::path> files;
};

/// The flags; empty where not given. They take precedence over the file `config`.
struct SettingsFlags {
  std::string config;
  std::string layout;
  std::string samples;
  std::string prior;
  std::string measurement_matrix;
  std::string initial_state;
  /// "inputs", "kick", or a TOML file with a menu.
  std::string menu;
  std::string half_life;
  std::string time_unit;
  std::string interval;
  std::string names_are;
  std::optional<std::uint64_t> seed;
  std::string substrates;
};

/// Reads experiment.toml and the files that it and the flags name.
Settings load_settings(const SettingsFlags& flags);

/// Reads RunDescription::settings. It opens no file: text that names one is refused.
Settings parse_settings(std::string_view text, const std::string& name = "the run's settings");

/// In quotes, with escapes.
std::string toml_string(std::string_view text);

/// Both texts as one, `over` taking precedence key by key.
std::string merge_settings(std::string_view base, std::string_view over);

/// The same for a sender's settings under those of `serve`, which a sender cannot use to raise the memory
/// limit.
std::string merge_sender_settings(std::string_view sender, std::string_view server);

}  // namespace kinetrace
