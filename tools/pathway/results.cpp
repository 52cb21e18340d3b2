#include "tools/pathway/results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "adapters/export/result_table.hpp"
#include "adapters/export/tables.hpp"
#include "adapters/ontology/name_numbers.hpp"

namespace kinetrace::cli {
namespace {

constexpr int pathway_digits = 6;

void add_predictions(ResultTable& csv, const Study& study, const GroupResults& group) {
  for (const auto [row, node, condition] : study.questions) {
    const pathway::Response& response = study.fit.predicted[condition][node];
    csv.integer(row).text(study.names.species[node]).number(study.new_conditions[condition].time);
    csv.number(response.mean, pathway_digits).number(response.sd, pathway_digits);
    csv.end_row_of(group);
  }
}

void add_activities(ResultTable& csv, const Study& study, const GroupResults& group) {
  const pathway::Problem& problem = study.problem;
  // Generous, so that the text is seldom moved; memory that is never written costs nothing.
  csv.reserve(csv.str().size() + 100 * study.observations.size() * problem.nodes);
  std::span<const pathway::NodeReading> readings = problem.readings;
  std::vector<double> values;
  for (const auto [series, condition, count] : study.observations) {
    values.assign(problem.nodes, no_value);
    for (const pathway::NodeReading& reading : readings.first(count)) values[reading.node] = reading.value;
    readings = readings.subspan(count);
    for (Index node = 0; node < problem.nodes; ++node) {
      const auto [activity, mean, sd] = study.fit.fitted[condition][node];
      csv.text(study.names.series[series]).number(problem.conditions[condition].time);
      csv.text(study.names.species[node]).number(activity, 4).number(mean, pathway_digits);
      csv.number(sd, pathway_digits).number(values[node]);
      csv.end_row_of(group);
    }
  }
}

void add_search_moves(ResultTable& csv, const Study& study, const GroupResults& group) {
  constexpr std::array<std::string_view, 3> changes = {"added", "removed", "pruned"};
  for (const pathway::SearchMove& move : study.fit.search) {
    csv.integer(move.candidates).text(changes[static_cast<std::size_t>(move.kind)]);
    csv.text(study.names.species[move.source])
        .text(study.names.species[move.target])
        .number(move.bic, pathway_digits);
    csv.end_row_of(group);
  }
}

void add_collapsed_edges(ResultTable& csv, const Study& study, const GroupResults& group) {
  for (const auto [source, target, sign] : study.fit.collapsed) {
    csv.text(study.names.species[source]).text(study.names.species[target]).number(sign);
    csv.end_row_of(group);
  }
}

/// A link that was fitted has its figures.
Edge edge_of(const Study& study, const pathway::Link& link) {
  const auto found = std::ranges::find_if(study.fit.edges, [&](const Edge& edge) {
    return edge.source == link.source && edge.target == link.target;
  });
  const Edge edge = found == study.fit.edges.end() ? Edge{.probability = 1, .weight = 1} : *found;
  return {link.source, link.target, edge.probability, std::copysign(edge.weight, link.sign),
          std::fmax(edge.sd, 0)};
}

/// The report draws the one network of network.sif, beside the prior.
void show_network(const Study& study, GroupResults& group, NetworkNotes& notes) {
  std::vector<Edge>& edges = group.results.edges;
  edges.clear();
  for (const pathway::Link& link : study.fit.network) edges.push_back(edge_of(study, link));
  std::ranges::stable_sort(edges, std::greater(), &Edge::probability);
  for (const pathway::Link& link : study.problem.prior)
    notes.prior.push_back(
        {.source = link.source, .target = link.target, .sign = static_cast<std::int8_t>(link.sign)});
  notes.measured = study.measured;
  for (const auto [kind, node] : study.problem.treatments) {
    if (node != no_index)
      (kind == Input::Kind::stimulus ? notes.stimulated : notes.inhibited).push_back(node);
  }
}

/// One of each fit's networks, with only the nodes that it links.
std::vector<GroupResults> networks(std::span<const Study> studies,
                                   std::vector<pathway::Link> pathway::Fit::* links) {
  std::vector<GroupResults> groups;
  for (const Study& study : studies) {
    GroupResults& group = groups.emplace_back(GroupResults{study.group});
    NameNumbers nodes;
    for (const pathway::Link& link : study.fit.*links) {
      Edge& edge = group.results.edges.emplace_back(edge_of(study, link));
      edge.source = nodes.add(study.names.species[link.source]);
      edge.target = nodes.add(study.names.species[link.target]);
    }
    group.names.species = nodes.names();
  }
  return groups;
}

std::map<std::string, double> fit_figures(const Study& study) {
  std::map<std::string, double> figures = {{"prior_edges", study.problem.prior.size()},
                                           {"edges", study.fit.network.size()},
                                           {"collapsed_edges", study.fit.collapsed.size()},
                                           {"r_squared", study.fit.r_squared}};
  for (const Index node : study.measured)
    figures["r_squared:" + study.names.species[node]] = study.fit.r_squared_of_node[node];
  if (!std::isnan(study.fit.bic)) figures["bic"] = study.fit.bic;
  return figures;
}

}  // namespace

AnalysisOutput pathway_output(std::span<const Study> studies, RunResults blank,
                              const pathway::FitOptions& options) {
  AnalysisOutput output = {.name = "pathway", .results = std::move(blank)};
  const bool published = options.method == pathway::Method::published;
  output.results.notes.push_back(fmt::format("Fitted by the {} method, with effort {}.",
                                             published ? "published" : "graded", options.effort));
  std::vector<GroupResults>& groups = output.results.groups;
  for (std::size_t index = 0; index < studies.size(); ++index) {
    groups[index].names = studies[index].names;
    groups[index].results.edges = studies[index].fit.edges;
    groups[index].results.caveats = studies[index].notes;
    groups[index].results.counters = studies[index].counters;
    groups[index].results.figures = fit_figures(studies[index]);
    add_views(studies[index], output);
  }

  const auto full = networks(studies, &pathway::Fit::network);
  output.files = {{"edges.csv", edges_csv(groups, false, Supports::omitted)},
                  {"network.sif", network_sif(full, 0)},
                  {"network.graphml", network_graphml(full, 0, Supports::omitted)},
                  {"collapsed.sif", network_sif(networks(studies, &pathway::Fit::collapsed), 0)}};
  const auto add_table = [&](const char* name, std::initializer_list<std::string_view> header,
                             auto add_rows) {
    output.files.push_back({name, table_of_groups(groups, studies, header, add_rows)});
  };
  add_table("collapsed.csv", {"source", "target", "sign"}, add_collapsed_edges);
  add_table("activities.csv", {"series", "time", "node", "activity", "mean", "sd", "reading"},
            add_activities);
  if (std::ranges::any_of(studies, [](const Study& study) { return !study.questions.empty(); }))
    add_table("predictions.csv", {"condition", "species", "time", "mean", "sd"}, add_predictions);
  if (published) add_table("search.csv", {"tried", "change", "source", "target", "bic"}, add_search_moves);
  for (std::size_t index = 0; index < studies.size(); ++index)
    show_network(studies[index], groups[index], output.notes.networks.emplace_back());
  return output;
}

}  // namespace kinetrace::cli
