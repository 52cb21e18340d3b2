#include "adapters/json/results_json.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "adapters/json/json.hpp"
#include "adapters/json/long_arrays.hpp"
#include "adapters/json/model_json.hpp"
#include "adapters/json/responses_json.hpp"
#include "adapters/wire/messages.hpp"

namespace kinetrace {
namespace {

using Json = nlohmann::ordered_json;

/// An object from keys and values in turn. Unlike an initialiser list, it moves each value once.
template <class... Rest>
Json object_of(Rest&&... rest) {
  Json object = Json::object();
  auto& members = object.get_ref<Json::object_t&>();
  members.reserve(sizeof...(rest) / 2);
  const auto add = [&](const auto& next, const char* key, auto&& value, auto&&... more) {
    members.emplace_back(key, std::forward<decltype(value)>(value));
    if constexpr (sizeof...(more) > 0) next(next, std::forward<decltype(more)>(more)...);
  };
  add(add, std::forward<Rest>(rest)...);
  return object;
}

template <class Items, class Convert>
Json array_of(const Items& items, const Convert& convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

const char* tempo_word(Tempo tempo) { return tempo == Tempo::step ? "step" : "refine"; }

/// Without its edges and curves.
Json group_object(const GroupResults& group, bool with_what_if) {
  const Names& names = group.names;
  const Results& results = group.results;
  const auto edge_event = [&](const EdgeEvent& event) {
    const Edge& edge = event.edge;
    return object_of("source", names.source(edge.source), "target", names.species[edge.target],  //
                     "probability", edge.probability, "weight", edge.weight, "sd", edge.sd,      //
                     "support", support_word(edge.support),                                      //
                     "kind", event.kind == EdgeEvent::Kind::appeared ? "appeared" : "vanished",  //
                     "time", event.time);
  };
  const auto coupling = [&](const Coupling& pair) {
    return object_of("a", names.species[pair.a], "b", names.species[pair.b],  //
                     "coupling", pair.coupling, "correlation", pair.correlation);
  };
  const auto influence = [&](const HiddenInfluence& hidden) {
    return object_of("series", names.series[hidden.series], "species", names.species[hidden.species],  //
                     "from_time", hidden.from_time, "to_time", hidden.to_time, "score", hidden.score);
  };
  const auto outlier = [&](const Estimate& state) {
    return object_of("series", names.series[state.series], "species", names.species[state.species],  //
                     "time", state.time, "reading", state.reading, "mean", state.mean);
  };
  const auto members = [&](const std::vector<Index>& alike) {
    return array_of(alike, [&](Index member) { return names.source(member); });
  };
  return object_of("group", group.group, "time", results.time, "observations", results.observations,  //
                   "species", names.species, "inputs", names.inputs, "series", names.series,          //
                   "edge_events", array_of(group.edge_events, edge_event),                            //
                   "couplings", array_of(results.couplings, coupling),                                //
                   "suggestions", suggestions_json(group),                                            //
                   "validation", validation_json(results.validation), "what_if",
                   with_what_if ? what_if_json(group) : Json(),                          //
                   "hidden_influences", array_of(results.hidden_influences, influence),  //
                   "outliers", array_of(results.outliers, outlier),                      //
                   "indistinguishable", array_of(results.indistinguishable, members),    //
                   "caveats", results.caveats, "figures", results.figures, "counters", results.counters);
}

/// An object's text, ready for one more member.
std::string left_open(const Json& object) {
  std::string json = json_line(object);
  json.back() = ',';
  return json;
}

}  // namespace

void append_results_json(std::string& json, const RunResults& results, const JsonExtent& extent) {
  const auto flagged = [](const FlaggedSample& sample) {
    return object_of("sample", sample.sample, "missing", sample.missing, "saturated", sample.saturated,
                     "excluded", sample.excluded);
  };
  json += left_open(object_of("tempo", tempo_word(results.tempo), "frames", results.frames,   //
                              "provisional", results.provisional, "final", results.final,     //
                              "flagged_samples", array_of(results.flagged_samples, flagged),  //
                              "notes", results.notes, "counters", results.counters));
  json += R"("groups":[)";
  for (const GroupResults& group : results.groups) {
    if (&group != results.groups.data()) json += ',';
    // Each takes up to a megabyte.
    constexpr std::ptrdiff_t most_what_ifs = 4;
    const Json object = group_object(group, &group - results.groups.data() < most_what_ifs);
    json.append(left_open(object)).append(response_members(group));
    append_edges(json.append(R"("edges":)"), group, extent);
    append_curves(json.append(R"(,"curves":)"), group, extent);
    json += '}';
  }
  json += "]}";
}

std::string results_json(const RunResults& results, const JsonExtent& extent) {
  std::string json;
  append_results_json(json, results, extent);
  return json;
}

std::string network_json(const GroupResults& group, const JsonExtent& extent) {
  std::string json = left_open(object_of("group", group.group, "time", group.results.time));
  append_edges(json += R"("edges":)", group, extent);
  return std::move(json += '}');
}

std::string curves_json(const GroupResults& group, const JsonExtent& extent) {
  std::string json;
  append_curves(json, group, extent);
  return json;
}

std::string description_json(const RunDescription& description) {
  constexpr std::array instruments = {"table", "plate_reader", "mass_spectrometer"};
  constexpr std::array roles = {"measured", "blank", "vehicle", "unused"};
  const auto sample = [&](const Sample& one) {
    return object_of("name", one.name, "plate", one.plate, "series", one.series, "group", one.group,
                     "condition", one.condition, "culture", one.culture, "role",
                     roles.at(static_cast<std::size_t>(one.role)), "batch", one.batch);
  };
  const auto dose_unit = [](const InputUnit& one) {
    return object_of("input", one.input, "unit", one.unit, "dose_per_level", one.dose_per_level);
  };
  return json_line(
      object_of("name", description.name,                                                        //
                "instrument", instruments.at(static_cast<std::size_t>(description.instrument)),  //
                "time_unit", description.time_unit, "channels", description.channels,            //
                "inputs", description.inputs, "samples", array_of(description.samples, sample),  //
                "settings", description.settings, "dose_units", array_of(description.dose_units, dose_unit)));
}

std::string status_json(const wire::Status& status) {
  Json sources = Json::array();
  for (const wire::SourceStatus& source : status.sources) {
    sources.push_back({{"name", source.name},
                       {"sequence", source.sequence},
                       {"silent_s", source.silent_s},
                       {"stale", source.stale}});
  }
  Json other_runs = Json::array();
  for (const wire::RunEntry& other : status.other_runs)
    other_runs.push_back({{"run", other.run}, {"name", other.name}, {"phase", name_of(other.phase)}});
  return json_line({{"phase", name_of(status.phase)},
                    {"frames", status.frames},
                    {"frame_age_s", status.frame_age_s},
                    {"problem", status.problem},
                    {"recording", status.recording},
                    {"results_folder", status.results_folder},
                    {"sources", sources},
                    {"other_runs", other_runs},
                    {"counters", status.counters}});
}

}  // namespace kinetrace
