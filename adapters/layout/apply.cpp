#include <algorithm>
#include <set>
#include <tuple>

#include "adapters/layout/plan.hpp"
#include "adapters/layout/run_names.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/wells.hpp"

namespace kinetrace {
namespace {

bool is_injections(const Dataset& dataset) {
  return dataset.description.instrument == RunDescription::Instrument::mass_spectrometer;
}

LayoutPlan plan_of(const Layout& layout, const Dataset& dataset, const LoadOptions& options) {
  LayoutPlan plan{.layout = layout, .notes = layout.notes};
  plan.meanings = meanings_of(layout, options, plan.notes);
  if (const auto time = column_meaning(plan.meanings, Meaning::time);
      time && !plan.meanings[*time].from_settings && !is_injections(dataset) && dataset.frames.size() > 1) {
    throw InputError(
        "{0}: the wells were read more than once, so the column \"{1}\" is unclear. Call it \"start\" if it "
        "says when inputs were added. If it says when wells were harvested, set \"{1}\" = \"time\" under "
        "[layout_columns].",
        layout.file_name, layout.columns[*time]);
  }
  const std::vector<Sample::Role> roles = roles_of(layout, plan.meanings, plan.notes);
  for (std::size_t row = 0; row < roles.size(); ++row) {
    PlannedSample& planned = plan.samples.emplace_back(PlannedSample{row});
    planned.sample.role = roles[row];
    planned.sample.batch = plan.value(planned, column_meaning(plan.meanings, Meaning::batch));
    if (!planned.is_in_series()) continue;
    planned.sample.culture = plan.value(planned, column_meaning(plan.meanings, Meaning::culture));
    const auto species =
        is_injections(dataset) ? std::nullopt : column_meaning(plan.meanings, Meaning::species);
    planned.sample.species = plan.value(planned, species);
    if (species && folds_to(planned.sample.species, {"", "none", "promoterless", "empty"})) {
      planned.sample = {.role = Sample::Role::unused};
    }
  }
  plan_times(plan, dataset.description, options);
  plan_inputs(plan);
  plan_series(plan);
  return plan;
}

/// Finds a sample's row: on its own plate, by its file's name, its own name or its number, or else among the
/// rows for every plate.
class RowFinder {
 public:
  RowFinder(const Layout& layout, const Dataset& dataset)
      : is_injections_(is_injections(dataset)), file_(folded(dataset.description.name)) {
    for (const Sample& sample : dataset.description.samples)
      plates_.try_emplace(sample.plate, plates_.size() + 1);
    std::set<std::string> listed_plates;
    for (std::size_t row = 0; row < layout.rows.size(); ++row) {
      const Layout::Row& written = layout.rows[row];
      listed_plates.insert(written.plate);
      exact_.try_emplace({folded(written.plate), written.sample}, row);
      const auto [entry, is_new] = loose_.try_emplace({folded(written.plate), key(written.sample)}, row);
      if (!is_new) entry->second.reset();
    }
    if (listed_plates.size() == 1 && plates_.size() == 1) only_plate_ = folded(*listed_plates.begin());
  }

  std::optional<std::size_t> find(const Sample& sample) const {
    for (const std::string& plate : {file_.empty() ? folded(sample.plate) : file_, folded(sample.plate),
                                     std::to_string(plates_.at(sample.plate)), only_plate_}) {
      if (const auto found = exact_.find({plate, sample.name}); found != exact_.end()) return found->second;
      if (const auto found = loose_.find({plate, key(sample.name)}); found != loose_.end())
        return found->second;
    }
    return std::nullopt;
  }

  bool has_several_plates() const { return plates_.size() > 1; }

 private:
  std::string key(std::string_view name) const {
    const auto well = is_injections_ ? std::nullopt : parse_well(name);
    return well ? well_name(*well) : run_key(name);
  }

  bool is_injections_;
  std::string file_;
  std::map<std::string, std::size_t> plates_;
  std::string only_plate_;
  std::map<std::pair<std::string, std::string>, std::size_t> exact_;
  std::map<std::pair<std::string, std::string>, std::optional<std::size_t>> loose_;
};

void describe_sample(RunDescription& description, Index index, const PlannedSample& planned) {
  Sample& sample = description.samples[index];
  Sample described = planned.sample;
  described.name = sample.name;
  described.plate = sample.plate;
  if (described.series.empty()) described.series = sample.series;
  if (described.batch.empty()) described.batch = sample.batch;
  sample = std::move(described);
  for (const auto& [name, schedule] : planned.inputs) {
    const auto input =
        static_cast<Index>(std::ranges::find(description.inputs, name) - description.inputs.begin());
    for (const auto& [time, level] : schedule)
      description.planned_inputs.push_back({index, input, time, level});
  }
}

/// Adds a sample that repeats another's readings.
void copy_sample(Dataset& dataset, Index original, const PlannedSample& planned) {
  std::vector<Sample>& samples = dataset.description.samples;
  const auto copy = static_cast<Index>(samples.size());
  samples.push_back({samples[original].name + " for " + planned.sample.series, samples[original].plate});
  describe_sample(dataset.description, copy, planned);
  for (std::size_t at = 0, count = dataset.frames.size(); at < count; ++at) {
    std::vector<Reading> copies;
    for (Reading reading : dataset.frames[at].readings) {
      if (std::exchange(reading.sample, copy) == original) copies.push_back(reading);
    }
    Frame& frame =
        is_injections(dataset) && !copies.empty() ? dataset.frames.emplace_back() : dataset.frames[at];
    frame.readings.insert(frame.readings.end(), copies.begin(), copies.end());
  }
}

/// Keeps the frames of the injections that have a time, in the order of time and series.
void order_injections(Dataset& dataset) {
  const std::vector<Sample>& samples = dataset.description.samples;
  std::vector<Frame>& frames = dataset.frames;
  std::erase_if(frames, [&](const Frame& frame) {
    return frame.readings.empty() || !samples[frame.readings[0].sample].time;
  });
  for (Frame& frame : frames) {
    const double time = samples[frame.readings[0].sample].time.value_or(0);
    for (Reading& reading : frame.readings) reading.time = time;
  }
  std::ranges::sort(frames, {}, [&](const Frame& frame) {
    const Sample& sample = samples[frame.readings.front().sample];
    return std::tie(sample.time, sample.series, sample.name);
  });
}

void note_unmatched(Dataset& dataset, const LayoutPlan& plan, const std::vector<std::string>& unlisted,
                    const std::vector<std::vector<Index>>& samples_of_row) {
  Provenance& provenance = dataset.provenance;
  if (!unlisted.empty()) {
    provenance.counters["samples_not_in_layout"] += unlisted.size();
    provenance.notes.push_back(fmt::format("{} samples that {} does not list were left out, such as {}.",
                                           unlisted.size(), plan.layout.file_name, unlisted.front()));
  }
  for (std::size_t row = 0; row < samples_of_row.size(); ++row) {
    if (samples_of_row[row].empty() && plan.samples[row].is_in_series())
      ++provenance.counters["layout_rows_without_readings"];
  }
}

}  // namespace

void apply_layout(Dataset& dataset, const Layout& layout, const LoadOptions& options) {
  const LayoutPlan plan = plan_of(layout, dataset, options);
  const RowFinder finder(layout, dataset);
  RunDescription& description = dataset.description;
  description.time_unit = plan.clock.unit;
  description.dose_units = plan.dose_units;
  for (const std::string& input : plan.inputs) {
    if (std::ranges::count(description.inputs, input) == 0) description.inputs.push_back(input);
  }

  const bool lists_those_in_use = std::ranges::any_of(plan.samples, &PlannedSample::is_in_series);
  std::vector<std::vector<Index>> samples_of_row(layout.rows.size());
  std::vector<std::string> unlisted;
  for (Index index = 0; index < description.samples.size(); ++index) {
    Sample& sample = description.samples[index];
    if (const auto row = finder.find(sample)) {
      samples_of_row[*row].push_back(index);
      describe_sample(description, index, plan.samples[*row]);
      const bool repeats_on_plates = finder.has_several_plates() && layout.rows[*row].plate.empty();
      if (repeats_on_plates && !plan.samples[*row].sample.series.empty()) sample.series += " " + sample.plate;
    } else if (lists_those_in_use) {
      sample.role = Sample::Role::unused;
      unlisted.push_back(sample.name);
    }
  }
  if (!unlisted.empty() && unlisted.size() == description.samples.size()) {
    throw InputError(
        "{}: lists none of the samples that were read. It has \"{}\" where the data have \"{}\".",
        layout.file_name, trimmed(layout.rows[0].plate + " " + layout.rows[0].sample),
        trimmed(description.samples[0].plate + " " + description.samples[0].name));
  }
  for (const PlannedSample& planned : plan.samples) {
    if (!planned.is_copy) continue;
    for (const Index original : samples_of_row[planned.row]) copy_sample(dataset, original, planned);
  }
  if (is_injections(dataset)) order_injections(dataset);
  dataset.provenance.notes.insert(dataset.provenance.notes.end(), plan.notes.begin(), plan.notes.end());
  note_unmatched(dataset, plan, unlisted, samples_of_row);
}

}  // namespace kinetrace
