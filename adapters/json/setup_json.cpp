#include "adapters/json/json.hpp"
#include "adapters/json/long_arrays.hpp"
#include "adapters/json/results_json.hpp"

namespace kinetrace {

std::string prior_json(const std::vector<PriorEdge>& prior) {
  auto array = nlohmann::ordered_json::array();
  for (const PriorEdge& edge : prior) array.push_back({edge.source, edge.target, edge.sign});
  return json_line(array);
}

std::string setup_json(const RunSetup& setup) {
  using Value = nlohmann::ordered_json;
  const auto index_or_null = [](Index index) { return index == no_index ? Value() : Value(index); };
  Value object = {{"scale", setup.scale}};
  for (const char* list : {"series", "additions", "exclusions", "derived", "targets"})
    object[list] = Value::array();
  for (const Index series : setup.series) object["series"].push_back(index_or_null(series));
  for (const InputChange& change : setup.additions)
    object["additions"].push_back({change.sample, change.input, change.time, change.value});
  for (const Exclusion& exclusion : setup.exclusions) {
    object["exclusions"].push_back({{"samples", exclusion.samples},
                                    {"channels", exclusion.channels},
                                    {"from_time", exclusion.from_time},
                                    {"to_time", exclusion.to_time},
                                    {"reason", exclusion.reason}});
  }
  for (const DerivedSpecies& one : setup.derived) {
    object["derived"].push_back(
        {{"species", one.species}, {"channel", one.channel}, {"divisor", index_or_null(one.divisor)}});
  }
  for (const auto [input, species] : setup.targets) object["targets"].push_back({input, species});
  return json_line(object);
}

std::string wells_json(const std::vector<Reading>& readings) {
  std::string json;
  append_wells(json, readings);
  return json;
}

}  // namespace kinetrace
