#include "adapters/session/blueprint.hpp"

#include <cmath>

#include "adapters/settings/suggest.hpp"
#include "lib/core/validity.hpp"
#include "lib/engine/engine.hpp"

namespace kinetrace {
namespace {

/// The most that Screen, Preparer and ChannelSurvey take, when one frame holds every sample.
double preparation_bytes(double samples, double channels, double width, double inputs) {
  return samples * (400 + 64 * channels + 48 * width + 40 * inputs);
}

double preparation_bytes(const Plan& plan) {
  return preparation_bytes(static_cast<double>(plan.samples.size()), plan.channels, plan.width, plan.inputs);
}

void check_bytes(double bytes, const Ledger& ledger) {
  const double mib = std::ceil(bytes / (1U << 20U));
  const std::uint64_t limit = ledger.settings().memory_limit_mib;
  if (mib <= static_cast<double>(limit)) return;
  throw InputError(
      "A run of {} samples and {} channels needs at least {:.0f} MiB of memory, and the limit is {} MiB. "
      "Leave some out, or raise memory_limit_mib in the settings.",
      ledger.description().samples.size(), ledger.description().channels.size(), mib, limit);
}

}  // namespace

Experiment Blueprint::experiment(const Group& group) const {
  return {.species = static_cast<Index>(species.size()),
          .series = static_cast<Index>(group.series.size()),
          .inputs = inputs,
          .prior = prior,
          .channels = measurement_matrix.empty() ? 0 : plan.width,
          .measurement_matrix = measurement_matrix,
          .initial_states = group.initial_states,
          .menu_kind = menu_kind,
          .menu = menu,
          .most_combined = most_combined,
          .facts = facts,
          .forbidden = forbidden,
          .batches = group.batches};
}

Blueprint draw_blueprint(const Ledger& ledger, const ChannelSurvey& survey) {
  Blueprint blueprint;
  blueprint.arrangement = arrange_samples(ledger);
  const RunDescription& description = ledger.description();
  const Settings& settings = ledger.settings();
  // Before anything of the size of a product is built.
  const auto samples = static_cast<double>(description.samples.size());
  const auto channels = static_cast<double>(description.channels.size());
  const auto reported = static_cast<double>(blueprint.arrangement.reported_species.size());
  check_bytes(preparation_bytes(samples, channels, channels * reported, 0), ledger);
  if (!settings.initial_state.empty())
    check_bytes(
        8 * samples * std::min(channels + static_cast<double>(settings.measurement_matrix.size()), 2e5),
        ledger);

  blueprint.guess = settle_channels(ledger, survey);
  blueprint.plan.instrument = ledger.instrument();
  plan_samples(ledger, blueprint);
  plan_channels(ledger, blueprint);
  plan_experiment(ledger, blueprint);
  check_bytes(preparation_bytes(blueprint.plan), ledger);
  if (blueprint.plan.width == 0) blueprint.groups.clear();
  return blueprint;
}

void check_memory(const Blueprint& blueprint, const Ledger& ledger) {
  double bytes = preparation_bytes(blueprint.plan);
  for (const Blueprint::Group& group : blueprint.groups) {
    if (const Refusal refusal = validate(blueprint.experiment(group), blueprint.options))
      throw InputError("The engine cannot take this run: {}", refusal.text());
    bytes +=
        static_cast<double>(OnHeap<Engine>::bytes_needed(blueprint.experiment(group), blueprint.options));
    check_bytes(bytes, ledger);
  }
}

void report_unknown(std::string_view key, std::string_view name, const std::vector<std::string>& known,
                    const Ledger& ledger, std::vector<std::string>& notes) {
  const std::string problem =
      fmt::format("The setting {} names \"{}\", which is not in this run.", key, name);
  if (ledger.instrument() != RunDescription::Instrument::mass_spectrometer &&
      !ledger.description().channels.empty())
    throw InputError("{}{}", problem, suggest_name(name, known));
  if (notes.size() < most_name_notes) notes.push_back(problem);
}

}  // namespace kinetrace
