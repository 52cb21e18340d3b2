#include "tools/cli/settings_arguments.hpp"

#include <algorithm>

#include "adapters/common/error.hpp"

namespace kinetrace::cli {

std::vector<Argument> with_reading_arguments(std::vector<Argument> own, SettingsFlags& flags) {
  own.insert(
      own.end(),
      {{"--config", "Settings, as kinetrace init writes them; flags take precedence", &flags.config},
       {"--layout", "What is in each well of a plate", &flags.layout},
       {"--samples", "The series and time of each mass spectrometer run", &flags.samples},
       {"--time-unit", "The unit of times written without one: s, min, h or d", &flags.time_unit},
       {"--interval", "Time between the reads of a plate export that gives none, such as 10min",
        &flags.interval},
       {"--names-are", "What a table's readings are named after: species or conditions", &flags.names_are},
       {"--seed", "Seed of the random numbers (default 1)", &flags.seed}});
  return own;
}

std::vector<Argument> with_settings_arguments(std::vector<Argument> own, SettingsFlags& flags) {
  own = with_reading_arguments(std::move(own), flags);
  own.insert(
      own.end(),
      {{"--prior", "Edges believed beforehand: SIF, or CSV with source,target,confidence", &flags.prior},
       {"--measurement-matrix", "Channels as sums of species: CSV with channel,species,weight",
        &flags.measurement_matrix},
       {"--substrates",
        "Infer among kinases: CSV with kinase,site, or a download of OmniPath, SIGNOR or PhosphoSitePlus",
        &flags.substrates},
       {"--initial-state", "Where each series starts: CSV with series,<species...>", &flags.initial_state},
       {"--menu", "What suggestions are chosen from: inputs (default), kick, or a TOML file", &flags.menu},
       {"--half-life", "Time in which evidence loses half its weight, such as 2h (default never)",
        &flags.half_life}});
  return own;
}

std::vector<Argument> BatchFlags::with_arguments(std::vector<Argument> own) {
  own = with_settings_arguments(std::move(own), flags_);
  Argument& layout = *std::ranges::find(own, "--layout", &Argument::name);
  layout.help += "; once for all files, or once for each";
  layout.value = &layouts_;
  return own;
}

Settings BatchFlags::load(std::size_t files) const {
  if (layouts_.size() > 1 && layouts_.size() != files) {
    throw InputError(
        "There are {} layouts for {} file{}. Give --layout once, or once for each in their order.",
        layouts_.size(), files, files == 1 ? "" : "s");
  }
  SettingsFlags flags = flags_;
  if (!layouts_.empty()) flags.layout = layouts_.front();
  Settings settings = load_settings(flags);
  if (layouts_.size() > 1) settings.load.batch_layouts.assign(layouts_.begin(), layouts_.end());
  return settings;
}

}  // namespace kinetrace::cli
