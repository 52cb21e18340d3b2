#include "tools/couplings/errors.hpp"

#include <cmath>

#include "adapters/common/error.hpp"
#include "adapters/session/name_index.hpp"
#include "adapters/settings/settings.hpp"
#include "adapters/tables/table_builder.hpp"
#include "adapters/tables/text.hpp"
#include "lib/maxent/resampling.hpp"

namespace kinetrace::cli {

MeasurementErrors::MeasurementErrors(const std::string& text, const Run& run, const PreparedRun& prepared) {
  if (text.empty()) {
    pool_replicates(run, prepared.description);
  } else if (std::filesystem::exists(text)) {
    read_table(text, prepared);
  } else {
    is_percentage_ = text.ends_with('%');
    common_ = parse_number(trimmed(std::string_view(text).substr(0, text.size() - (is_percentage_ ? 1 : 0))))
                  .value_or(-1);
    if (common_ < 0)
      throw InputError(
          "--error \"{}\" is not a file, a standard deviation such as 0.2, or a share such as 15%.", text);
  }
}

void MeasurementErrors::read_table(const std::filesystem::path& file, const PreparedRun& prepared) {
  std::vector<std::string> names;
  for (const PreparedGroup& group : prepared.groups)
    names.insert(names.end(), group.names.species.begin(), group.names.species.end());
  names = sorted_names(std::move(names));
  const NameIndex known(names);
  const Grid grid = read_grids(file).at(0);
  const Header header = Header::require(grid, {"species", "error"});
  for (const std::size_t row : data_rows(grid, header.row())) {
    const std::string_view species = grid.cell(row, header.column({"species"}).value_or(0));
    const double error = grid.number(row, header.column({"error"}).value_or(0));
    const Index found = known.find(species);
    if (found == no_index) throw InputError("{}: the run has no species \"{}\".", grid.place(row), species);
    if (error < 0) throw InputError("{}: an error cannot be negative.", grid.place(row));
    by_species_[names[found]] = error;
  }
}

void MeasurementErrors::pool_replicates(const Run& run, const RunDescription& description) {
  // Anything else changes the readings' scale on the way to species.
  const PrepareSettings prepare = parse_settings(description.settings).prepare;
  if (prepare.instrument.value_or(description.instrument) != RunDescription::Instrument::table ||
      prepare.baseline != Reference::none || prepare.vehicle != Reference::none ||
      prepare.normalise.value_or(false))
    return;
  std::vector<Moments> variances_of_means(description.channels.size());
  run.replay([&](const Event& event) {
    const auto* frame = std::get_if<Frame>(&event);
    if (frame == nullptr) return;
    std::map<std::tuple<Index, Index, double>, Moments> replicates;
    for (const Reading& reading : frame->readings)
      if (reading.flag == Flag::ok)
        replicates[{reading.channel, reading.sample, reading.time}].add(reading.value);
    for (const auto& [key, values] : replicates)
      if (values.weight() > 1)
        variances_of_means[std::get<0>(key)].add(values.variance() / (values.weight() - 1));
  });
  for (std::size_t channel = 0; channel < variances_of_means.size(); ++channel)
    if (variances_of_means[channel].weight() >= 3)
      by_species_[description.channels[channel]] = std::sqrt(variances_of_means[channel].mean());
}

std::vector<double> MeasurementErrors::of(const Names& names, const CouplingWindow& window) const {
  const std::vector<Moments> moments = species_moments(window);
  std::vector<double> errors(window.species, common_);
  for (Index i = 0; i < window.species; ++i) {
    if (is_percentage_) errors[i] *= std::abs(moments[i].mean()) / 100;
    if (const auto named = by_species_.find(names.species[i]); named != by_species_.end())
      errors[i] = named->second;
  }
  return errors;
}

}  // namespace kinetrace::cli
