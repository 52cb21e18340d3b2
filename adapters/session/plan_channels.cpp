// Channels to the values of an observation.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "adapters/session/blueprint.hpp"

namespace kinetrace {
namespace {

/// With fewer analytes, most may truly move together, and nothing is left to measure the amount injected.
/// Between the two numbers injections are scaled in part, so that one more analyte never changes a result
/// much.
constexpr double analytes_to_normalise = 30;
constexpr double analytes_to_normalise_fully = 50;

/// The channels that the settings name.
struct NamedChannels {
  struct Ratio {
    std::string species;
    Signal signal;
  };
  std::vector<bool> ignored;
  /// Ignored, or part of a ratio.
  std::vector<bool> taken;
  std::vector<Ratio> ratios;
  Index density = no_index;
  std::vector<std::vector<Index>> merged;
};

NamedChannels find_named_channels(const Ledger& ledger, std::vector<std::string>& notes) {
  const std::vector<std::string>& channels = ledger.description().channels;
  const PrepareSettings& settings = ledger.settings().prepare;
  const NameIndex index(channels);
  const auto find = [&](std::string_view key, const std::string& name) {
    const Index channel = index.find(name);
    if (channel == no_index) report_unknown(key, name, channels, ledger, notes);
    return channel;
  };
  NamedChannels named;
  named.ignored.resize(channels.size());
  for (const std::string& name : settings.ignore) {
    if (const Index channel = find("ignore", name); channel != no_index) named.ignored[channel] = true;
  }
  for (const Exclusion& exclusion : ledger.exclusions()) {
    if (!is_for_ever(exclusion) || !exclusion.samples.empty()) continue;
    for (const Index channel : exclusion.channels) named.ignored[channel] = true;
  }
  named.taken = named.ignored;
  for (const PrepareSettings::Ratio& ratio : settings.ratios) {
    const Signal signal{find("ratios", ratio.numerator), find("ratios", ratio.denominator), 0};
    if (signal.channel == no_index || signal.divisor == no_index) continue;
    named.ratios.push_back({ratio.species, signal});
    named.taken[signal.channel] = named.taken[signal.divisor] = true;
  }
  if (settings.density && !settings.density->empty()) named.density = find("density", *settings.density);
  std::vector<bool> is_merged(channels.size());
  for (const auto& names : settings.merge.value_or(std::vector<std::vector<std::string>>())) {
    named.merged.emplace_back();
    for (const std::string& name : names) {
      const Index channel = find("merge", name);
      if (channel == no_index) continue;
      if (is_merged[channel]) throw InputError("The setting merge names \"{}\" twice.", name);
      is_merged[channel] = true;
      named.merged.back().push_back(channel);
    }
  }
  return named;
}

std::vector<Index> channels_not_taken(const std::vector<bool>& taken) {
  std::vector<Index> channels;
  for (Index channel = 0; channel < taken.size(); ++channel) {
    if (!taken[channel]) channels.push_back(channel);
  }
  return channels;
}

void plan_signals(const Ledger& ledger, NamedChannels named, Blueprint& blueprint) {
  const std::vector<std::string>& names = ledger.description().channels;
  const ChannelGuess& guess = blueprint.guess;
  const double floor = ledger.settings().prepare.density_floor;
  Plan& plan = blueprint.plan;
  plan.duplicates = guess.duplicates;
  for (const Duplicate& duplicate : guess.duplicates) {
    named.taken[duplicate.channel] = true;
    blueprint.notes.push_back(
        fmt::format("{} reads the same as {}, {:.3g} times as strongly, and was merged into it.",
                    names[duplicate.channel], names[duplicate.of], duplicate.gain));
  }
  std::vector<Index> channels = channels_not_taken(named.taken);
  // Each well of a reporter library has its own density, which is no species of the network.
  if (!blueprint.arrangement.reported_species.empty() && channels.size() > 1)
    std::erase(channels, guess.density);
  if (plan.instrument == RunDescription::Instrument::mass_spectrometer)
    std::ranges::stable_sort(channels, name_less,
                             [&](Index channel) -> const auto& { return names[channel]; });

  // Wells differ in their backgrounds, and in a thin culture that difference would pass for a response.
  const double least = guess.backgrounds.empty() ? -HUGE_VAL : guess.backgrounds[guess.density];
  std::vector<std::string> divided;
  for (const Index channel : channels) {
    const bool divides = guess.density != no_index && channel != guess.density &&
                         std::ranges::count(guess.absorbances, channel) == 0;
    plan.signals.push_back(divides ? Signal{channel, guess.density, floor, least}
                                   : Signal{channel, no_index, 0});
    blueprint.value_names.push_back(names[channel]);
    if (divides) divided.push_back(names[channel]);
  }
  if (!divided.empty()) {
    blueprint.notes.push_back(
        fmt::format("{} is taken as the optical density, counted as at least {}. Divided by it, and so never "
                    "linked to it: {}.",
                    names[guess.density], floor, list_some(divided)));
    if (least > floor) {
      blueprint.notes.push_back(
          fmt::format("Those count as missing while {} is below {:.3g}, the estimated background. Blank "
                      "wells would keep them.",
                      names[guess.density], least));
    }
  }
  for (const NamedChannels::Ratio& ratio : named.ratios) {
    plan.signals.push_back(ratio.signal);
    blueprint.value_names.push_back(ratio.species);
    blueprint.notes.push_back(fmt::format("{} is {} divided by {}.", ratio.species,
                                          names[ratio.signal.channel], names[ratio.signal.divisor]));
  }
}

/// Species that share a reading move together whatever the cells do.
void plan_unlinkable(const Ledger& ledger, Blueprint& blueprint) {
  if (!blueprint.arrangement.reported_species.empty() || !ledger.settings().measurement_matrix.empty())
    return;
  const std::vector<Signal>& signals = blueprint.plan.signals;
  const std::vector<std::string>& names = blueprint.value_names;
  const auto species_of = [&](Index channel) {
    return static_cast<Index>(std::ranges::find(signals, channel, &Signal::channel) - signals.begin());
  };
  std::set<Index> repeats;
  for (const auto& [first, second] : blueprint.guess.twins) {
    const Index a = species_of(first);
    const Index b = species_of(second);
    if (std::max(a, b) == signals.size()) continue;
    blueprint.unlinkable.insert(std::minmax(a, b));
    if (!repeats.insert(b).second) continue;
    blueprint.notes.push_back(
        fmt::format("{} and {} see much the same light, so they are never linked.", names[a], names[b]));
  }
  blueprint.repeated_species = repeats.size();
  const Index density = species_of(blueprint.guess.density);
  for (Index species = 0; species < signals.size(); ++species) {
    if (signals[species].floor > 0 && density < signals.size())
      blueprint.unlinkable.insert(std::minmax(species, density));
  }
  const auto pair = emission_pair(names);
  if (pair && blueprint.plan.instrument == RunDescription::Instrument::plate_reader &&
      blueprint.guess.density == no_index) {
    blueprint.notes.push_back(fmt::format(
        "If this is BRET or FRET, put ratios = {{ ratio = [{}, {}] }} under [prepare] in the settings.",
        toml_string(pair->first), toml_string(pair->second)));
  }
}

/// Each reported species gets a value for each signal.
void plan_reporters(const Ledger& ledger, Blueprint& blueprint) {
  const std::vector<std::string>& reported = blueprint.arrangement.reported_species;
  if (reported.empty()) return;
  const std::vector<std::string> signals = std::exchange(blueprint.value_names, {});
  for (const std::string& species : reported) {
    for (const std::string& signal : signals)
      blueprint.value_names.push_back(signals.size() == 1 ? species : fmt::format("{} {}", species, signal));
  }
  const NameIndex index(reported);
  for (const Arrangement::Series& series : blueprint.arrangement.series) {
    for (const Index sample : series.samples) {
      blueprint.plan.samples[sample].first_species =
          index.find(ledger.description().samples[sample].species) * static_cast<Index>(signals.size());
    }
  }
  blueprint.notes.push_back(
      fmt::format("The wells hold reporters of {} species, one in each, read as {}. They make {} series.",
                  reported.size(), list_some(signals), blueprint.arrangement.series.size()));
}

/// Whether the background is left to be estimated.
bool lacks_background(const Ledger& ledger) {
  const PrepareSettings& settings = ledger.settings().prepare;
  return ledger.instrument() == RunDescription::Instrument::plate_reader && settings.subtract_blanks &&
         settings.backgrounds.empty() &&
         std::ranges::count(ledger.description().samples, Sample::Role::blank, &Sample::role) == 0;
}

void plan_backgrounds(const Ledger& ledger, Blueprint& blueprint) {
  const std::vector<std::string>& names = ledger.description().channels;
  const auto& given = ledger.settings().prepare.backgrounds;
  std::vector<double>& backgrounds = blueprint.plan.backgrounds = blueprint.guess.backgrounds;
  if (!given.empty()) backgrounds.assign(names.size(), 0);
  const NameIndex index(given.empty() ? std::vector<std::string>() : names);
  for (const auto& [name, background] : given) {
    const Index channel = index.find(name);
    if (channel == no_index) report_unknown("background", name, names, ledger, blueprint.notes);
    if (channel != no_index) backgrounds[channel] = background;
  }
  std::vector<std::string> subtracted;
  for (Index channel = 0; channel < backgrounds.size(); ++channel) {
    if (backgrounds[channel] != 0)
      subtracted.push_back(fmt::format("{:.4g} from {}", backgrounds[channel], names[channel]));
  }
  if (!blueprint.plan.blank_pools.empty()) {
    if (!given.empty())
      blueprint.notes.emplace_back("The plate has blanks, so the setting background was not used.");
  } else if (!subtracted.empty()) {
    blueprint.notes.push_back(fmt::format(
        "{} subtracted: {}.",
        given.empty() ? "No well is marked as a blank, so a background was estimated from early growth and"
                      : "A background was",
        list_some(subtracted)));
  } else if (lacks_background(ledger)) {
    blueprint.notes.emplace_back(
        "No well is marked as a blank, so no background was subtracted. If you know it, set background under "
        "[prepare].");
  }
}

void plan_normalisation(const Ledger& ledger, Blueprint& blueprint) {
  const Settings& settings = ledger.settings();
  Plan& plan = blueprint.plan;
  const bool is_intensity =
      plan.instrument == RunDescription::Instrument::mass_spectrometer && settings.measurement_matrix.empty();
  const double enough = std::clamp((static_cast<double>(plan.signals.size()) - analytes_to_normalise) /
                                       (analytes_to_normalise_fully - analytes_to_normalise),
                                   0.0, 1.0);
  plan.normalise = !settings.prepare.normalise.value_or(is_intensity) ? 0
                   : settings.prepare.normalise                       ? 1
                                                                      : enough;
  if (plan.normalise > 0 && plan.normalise < 1) {
    blueprint.notes.push_back(
        fmt::format("Each sample was scaled {:.0f}% of the way to where its unchanged analytes match those "
                    "of earlier times: "
                    "of so few analytes, too few may be unchanged.",
                    100 * plan.normalise));
  } else if (plan.normalise > 0) {
    blueprint.notes.emplace_back(
        "Each sample was scaled so that its unchanged analytes match those of earlier times.");
  } else if (is_intensity && !settings.prepare.normalise) {
    blueprint.notes.push_back(
        fmt::format("Injections were not normalised: with {} analytes or fewer, too few may be unchanged. "
                    "The full analysis still removes an error that all of a sample's analytes share.",
                    analytes_to_normalise));
  }
}

}  // namespace

ChannelGuess settle_channels(const Ledger& ledger, const ChannelSurvey& survey) {
  const Settings& settings = ledger.settings();
  std::vector<std::string> notes;
  const NamedChannels named = find_named_channels(ledger, notes);
  ChannelGuess guess;
  if (ledger.instrument() == RunDescription::Instrument::plate_reader && settings.measurement_matrix.empty())
    guess = guess_channels(ledger.description().channels, channels_not_taken(named.taken), survey);
  if (settings.prepare.density) guess.density = named.density;
  if (settings.prepare.merge) {
    for (const Duplicate& duplicate : guess.duplicates)
      guess.twins.emplace_back(duplicate.of, duplicate.channel);
    guess.duplicates = fit_duplicates(named.merged, survey);
  }
  if (guess.density == no_index) guess.absorbances.clear();
  if (lacks_background(ledger))
    guess.backgrounds =
        backgrounds_from_growth(survey.courses(), guess.density, settings.prepare.density_floor);
  return guess;
}

void plan_channels(const Ledger& ledger, Blueprint& blueprint) {
  const NamedChannels named = find_named_channels(ledger, blueprint.notes);
  Plan& plan = blueprint.plan;
  plan.channels = static_cast<Index>(ledger.description().channels.size());
  plan.ignored_channels = named.ignored;
  // A density that is to be ignored as a species still divides the others.
  if (named.density != no_index) plan.ignored_channels[named.density] = false;
  plan_backgrounds(ledger, blueprint);
  plan_signals(ledger, named, blueprint);
  plan_unlinkable(ledger, blueprint);
  plan_reporters(ledger, blueprint);
  plan_normalisation(ledger, blueprint);
  make_distinct(blueprint.value_names);
  plan.width = static_cast<Index>(blueprint.value_names.size());
}

}  // namespace kinetrace
