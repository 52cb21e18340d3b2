// The network for Cytoscape and NetworkX. With groups, each has its own nodes, named "group:species".
#include <fmt/format.h>

#include "adapters/export/one_line.hpp"
#include "adapters/export/tables.hpp"

namespace kinetrace {
namespace {

std::string node_name(const GroupResults& group, Index node) {
  const std::string& name = group.names.source(node);
  return on_one_line(group.group.empty() ? name : group.group + ":" + name);
}

std::string_view interaction_of(const Edge& edge) { return edge.weight < 0 ? "inhibits" : "activates"; }

constexpr std::string_view graphml_head = R"(<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="name" for="node" attr.name="name" attr.type="string"/>
<key id="kind" for="node" attr.name="kind" attr.type="string"/>
<key id="group" for="node" attr.name="group" attr.type="string"/>
<key id="interaction" for="edge" attr.name="interaction" attr.type="string"/>
<key id="probability" for="edge" attr.name="probability" attr.type="double"/>
<key id="weight" for="edge" attr.name="weight" attr.type="double"/>
<key id="sd" for="edge" attr.name="sd" attr.type="double"/>
<key id="support" for="edge" attr.name="support" attr.type="string"/>
<graph id="network" edgedefault="directed">
)";

}  // namespace

std::string network_graphml(std::span<const GroupResults> groups, double least_probability,
                            Supports supports) {
  std::string xml(graphml_head);
  const auto data = [](std::string_view key, const auto& value) {
    return fmt::format("<data key=\"{}\">{}</data>", key, value);
  };
  for (const GroupResults& group : groups) {
    const std::size_t species = group.names.species.size();
    for (Index node = 0; node < species + group.names.inputs.size(); ++node) {
      xml += fmt::format("<node id=\"{}\">{}{}{}</node>\n", as_xml(node_name(group, node)),
                         data("name", as_xml(group.names.source(node))),
                         data("kind", node < species ? "species" : "input"),
                         group.group.empty() ? "" : data("group", as_xml(group.group)));
    }
    for (const Edge& edge : group.results.edges) {
      if (edge.probability < least_probability) continue;
      xml += fmt::format("<edge source=\"{}\" target=\"{}\">{}{}{}{}{}</edge>\n",
                         as_xml(node_name(group, edge.source)), as_xml(node_name(group, edge.target)),
                         data("interaction", interaction_of(edge)), data("probability", edge.probability),
                         data("weight", edge.weight), data("sd", edge.sd),
                         supports == Supports::written ? data("support", support_word(edge.support)) : "");
    }
  }
  return xml + "</graph>\n</graphml>\n";
}

std::string network_sif(std::span<const GroupResults> groups, double least_probability) {
  std::string sif;
  for (const GroupResults& group : groups) {
    for (const Edge& edge : group.results.edges) {
      if (edge.probability < least_probability) continue;
      sif += fmt::format("{}\t{}\t{}\n", node_name(group, edge.source), edge.weight < 0 ? -1 : 1,
                         node_name(group, edge.target));
    }
  }
  return sif;
}

}  // namespace kinetrace
