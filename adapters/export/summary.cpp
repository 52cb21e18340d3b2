#include "adapters/export/summary.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "adapters/common/version.hpp"
#include "adapters/json/model_json.hpp"
#include "adapters/settings/settings.hpp"
#include "lib/kernels/variant.hpp"
#include "lib/run/response_columns.hpp"

namespace kinetrace {
namespace {

using Json = nlohmann::ordered_json;

Json response_summary(const Responses& responses, const Names& names) {
  if (responses.rows.empty()) return nullptr;
  Json summary{{"unit", responses.in_log2 ? "log2" : "difference"},
               {"tested", responses.tested},
               {"called", responses.responders().size()},
               {"treatments", Json::array()},
               {"clusters", Json::array()}};
  Index number = 0;
  for (const TreatmentText& text : describe_treatments(responses, names)) {
    summary["treatments"].push_back(
        {{"input", text.input},
         {"given", text.given},
         {"control", text.control},
         {"called", std::ranges::count(responses.responders(), number++, &ResponseRow::treatment)}});
  }
  for (const ResponseCluster& cluster : responses.clusters)
    summary["clusters"].push_back({{"size", cluster.size}, {"label", cluster.label}});
  return summary;
}

Json group_summary(const GroupResults& group) {
  Json indistinguishable = Json::array();
  for (const std::vector<Index>& members : group.results.indistinguishable) {
    Json& names = indistinguishable.emplace_back(Json::array());
    for (const Index member : members) names.push_back(group.names.source(member));
  }
  Json summary;
  summary["group"] = group.group;
  summary["species"] = group.names.species.size();
  summary["inputs"] = group.names.inputs;
  summary["series"] = group.names.series.size();
  summary["observations"] = group.results.observations;
  summary["responses"] = response_summary(group.results.responses, group.names);
  summary["differences"] = response_summary(group.results.differences, group.names);
  summary["caveats"] = group.results.caveats;
  summary["indistinguishable"] = std::move(indistinguishable);
  summary["validation"] = validation_json(group.results.validation);
  if (summary["validation"].is_object()) summary["validation"].erase("species");
  summary["figures"] = group.results.figures;
  summary["counters"] = group.results.counters;
  return summary;
}

Json flagged_summary(const RunDescription& description, const RunResults& results) {
  Json samples = Json::array();
  for (const FlaggedSample& flagged : results.flagged_samples) {
    if (flagged.sample >= description.samples.size()) continue;
    Json& sample = samples.emplace_back();
    sample["sample"] = description.samples[flagged.sample].name;
    sample["plate"] = description.samples[flagged.sample].plate;
    sample["missing"] = flagged.missing;
    sample["saturated"] = flagged.saturated;
    sample["excluded"] = flagged.excluded;
  }
  return samples;
}

}  // namespace

bool lacks_layout(const RunDescription& description) {
  return description.instrument == RunDescription::Instrument::plate_reader &&
         description.planned_inputs.empty() && !description.samples.empty() &&
         std::ranges::all_of(description.samples, [](const Sample& sample) {
           return sample == Sample{.name = sample.name, .plate = sample.plate};
         });
}

std::vector<std::string> all_notes(const RunDescription& description, const Provenance& provenance,
                                   const RunResults& results) {
  std::vector<std::string> notes = provenance.notes;
  if (lacks_layout(description)) {
    notes.push_back(fmt::format(
        "Without a layout, every well counts as a series of its own. Fill in {} and give it as --layout.",
        layout_template_name));
  }
  notes.insert(notes.end(), results.notes.begin(), results.notes.end());
  return notes;
}

std::string summary_json(const RunDescription& description, const Provenance& provenance,
                         const RunResults& results, std::string_view analysis, std::string_view extra) {
  // What a reader counted may be counted again in preparation, under the same name.
  Counters counters = provenance.counters;
  for (const auto& [name, count] : results.counters) counters[name] = std::max(counters[name], count);
  Json summary;
  summary["version"] = version();
  summary["cpu_variant"] = kernels::variant();
  summary["analysis"] = analysis;
  summary["run"] = description.name;
  summary["format"] = provenance.format;
  summary["checksums"] = provenance.checksums;
  summary["settings"] = description.settings;
  summary["seed"] = parse_settings(description.settings).options.seed;
  summary["time_unit"] = description.time_unit;
  summary["frames"] = results.frames;
  summary["tempo"] = results.tempo == Tempo::refine ? "refine" : "step";
  summary["provisional"] = results.provisional;
  summary["final"] = results.final;
  summary["notes"] = all_notes(description, provenance, results);
  summary["caveats"] = Json::array();
  summary["counters"] = counters;
  summary["groups"] = Json::array();
  for (const GroupResults& group : results.groups) {
    summary["groups"].push_back(group_summary(group));
    for (const std::string& caveat : group.results.caveats)
      summary["caveats"].push_back(group.group.empty() ? caveat : group.group + ": " + caveat);
  }
  summary["flagged_samples"] = flagged_summary(description, results);
  if (!extra.empty()) summary.update(Json::parse(extra));
  return summary.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace kinetrace
