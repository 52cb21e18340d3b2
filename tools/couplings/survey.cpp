#include "tools/couplings/survey.hpp"

#include <fmt/format.h>

#include "adapters/export/result_table.hpp"

namespace kinetrace::cli {
namespace {

constexpr int survey_digits = 7;

std::vector<Index> ranked_hubs(const CouplingSurvey& survey) {
  const std::vector<double>& self = survey.solution.self_couplings;
  std::vector<Index> hubs;
  for (Index i = 0; i < self.size(); ++i)
    if (!std::isnan(self[i])) hubs.push_back(i);
  std::ranges::stable_sort(hubs, std::greater(), [&](Index i) { return self[i]; });
  return hubs;
}

void write_pairs(ResultTable& table, const CouplingSurvey& survey, const GroupResults& group) {
  for (std::size_t rank = 0; rank < survey.solution.strongest.size(); ++rank) {
    const Coupling& pair = survey.solution.strongest[rank];
    const Index distance = survey.distances ? survey.distances->of_couplings[rank] : no_index;
    table.text(group.names.species[pair.a])
        .text(group.names.species[pair.b])
        .number(pair.coupling)
        .number(pair.correlation);
    table.number(survey.stability[rank], survey_digits).number(distance == no_index ? no_value : distance);
    table.end_row_of(group);
  }
}

void write_hubs(ResultTable& table, const CouplingSurvey& survey, const GroupResults& group) {
  for (const Index hub : ranked_hubs(survey)) {
    table.text(group.names.species[hub]).number(survey.solution.self_couplings[hub]);
    table.end_row_of(group);
  }
}

void write_sweep(ResultTable& table, const CouplingSurvey& survey, const GroupResults& group) {
  for (const ThresholdNetwork& network : survey.sweep) {
    table.number(network.threshold).integer(network.edges).integer(network.nodes);
    for (const double value : {2.0 * network.edges / network.nodes, network.clustering,
                               network.random_clustering, network.rewired_clustering})
      table.number(value, survey_digits);
    table.end_row_of(group);
  }
}

void write_degrees(ResultTable& table, const CouplingSurvey& survey, const GroupResults& group) {
  for (const ThresholdNetwork& network : survey.sweep) {
    for (std::size_t degree = 1; degree < network.degree_counts.size(); ++degree) {
      table.number(network.threshold)
          .integer(network.edges)
          .integer(degree)
          .integer(network.degree_counts[degree]);
      table.number(network.random_degree_counts[degree], survey_digits);
      table.end_row_of(group);
    }
  }
}

void write_accuracy(ResultTable& table, const CouplingSurvey& survey, const GroupResults& group) {
  if (!survey.distances) return;
  for (const ThresholdNetwork& network : survey.sweep) {
    const ShareWithin shares = survey.distances->among_strongest(network.edges);
    for (std::size_t k = 0; k < shares.size(); ++k) {
      table.number(network.threshold).integer(network.edges).integer(k + 1);
      table.number(shares[k], survey_digits).number(survey.distances->chance[k], survey_digits);
      table.end_row_of(group);
    }
  }
}

Figure clustering_figure(const CouplingSurvey& survey, const GroupResults& group) {
  Figure figure{
      "Topology", title_for("Clustering against random graphs", group),
      "Where the couplings cluster more than random graphs with as many nodes and edges, they form modules.",
      "log10 of the number of strongest couplings", "mean clustering coefficient"};
  const auto add = [&](const char* name, Trace::Style style, double ThresholdNetwork::* value) {
    Trace& trace = figure.traces.emplace_back(Trace{name, style});
    for (const ThresholdNetwork& network : survey.sweep) {
      trace.x.push_back(std::log10(network.edges));
      trace.y.push_back(network.*value);
    }
  };
  add("couplings", Trace::Style::line_and_points, &ThresholdNetwork::clustering);
  add("random edges", Trace::Style::dashed, &ThresholdNetwork::random_clustering);
  add("random, same degrees", Trace::Style::dashed, &ThresholdNetwork::rewired_clustering);
  return figure;
}

/// The first network with at least one edge for each species.
const ThresholdNetwork& middling_network(const CouplingSurvey& survey) {
  const auto found =
      std::ranges::lower_bound(survey.sweep, ranked_hubs(survey).size(), {}, &ThresholdNetwork::edges);
  return found == survey.sweep.end() ? survey.sweep.back() : *found;
}

Figure degree_figure(const CouplingSurvey& survey, const GroupResults& group) {
  const ThresholdNetwork& network = middling_network(survey);
  Trace found{"couplings", Trace::Style::line_and_points};
  Trace random{"random edges", Trace::Style::dashed};
  for (std::size_t degree = 1; degree < network.degree_counts.size(); ++degree) {
    found.x.push_back(degree);
    found.y.push_back(network.degree_counts[degree]);
    random.y.push_back(network.random_degree_counts[degree]);
  }
  random.x = found.x;
  return {"Topology",
          title_for("Degree distribution", group),
          fmt::format("Of the {} strongest couplings.", network.edges),
          "degree",
          "species",
          {found, random}};
}

Figure accuracy_figure(const CouplingSurvey& survey, const ReferenceDistances& distances,
                       const GroupResults& group) {
  Figure figure{"Topology", title_for("Accuracy by node distance", group),
                "The share of the strongest couplings whose species lie this close in the reference network.",
                "steps in the reference", "share within"};
  const auto add = [&](std::string name, Trace::Style style, const ShareWithin& shares) {
    figure.traces.push_back({std::move(name), style, {1, 2, 3, 4}, {shares.begin(), shares.end()}});
  };
  for (std::size_t k = 0; k < survey.sweep.size(); k += 3)
    add(fmt::format("{} strongest", survey.sweep[k].edges), Trace::Style::line_and_points,
        distances.among_strongest(survey.sweep[k].edges));
  add("chance", Trace::Style::dashed, distances.chance);
  return figure;
}

ReportTable hub_table(const CouplingSurvey& survey, const GroupResults& group) {
  ReportTable table{"Hubs and stability",
                    title_for("Hubs", group),
                    "The species with the largest self-coupling.",
                    {"species", "self-coupling"}};
  for (const Index hub : ranked_hubs(survey))
    if (table.rows.size() < 15)
      table.rows.push_back(
          {group.names.species[hub], fmt::format("{:.3g}", survey.solution.self_couplings[hub])});
  return table;
}

ReportTable stability_table(const CouplingSurvey& survey, const GroupResults& group) {
  ReportTable table{"Hubs and stability",
                    title_for("Strongest couplings", group),
                    "Couplings have no direction and are not causal edges. Stability is the share of "
                    "resamples in which one stays among the strongest.",
                    {"a", "b", "coupling", "correlation", "stability"}};
  for (std::size_t rank = 0; rank < std::min<std::size_t>(survey.stability.size(), 50); ++rank) {
    const Coupling& pair = survey.solution.strongest[rank];
    table.rows.push_back(
        {group.names.species[pair.a], group.names.species[pair.b], fmt::format("{:.3g}", pair.coupling),
         fmt::format("{:.2f}", pair.correlation),
         std::isnan(survey.stability[rank]) ? "" : fmt::format("{:.2f}", survey.stability[rank])});
  }
  return table;
}

}  // namespace

void present_surveys(std::span<const CouplingSurvey> surveys, AnalysisOutput& output) {
  const std::vector<GroupResults>& groups = output.results.groups;
  const auto add_file = [&](const char* name, std::initializer_list<std::string_view> header, auto write) {
    output.files.push_back({name, table_of_groups(groups, surveys, header, write)});
  };
  add_file("couplings.csv", {"a", "b", "coupling", "correlation", "stability", "distance"}, write_pairs);
  add_file("hubs.csv", {"species", "self_coupling"}, write_hubs);
  add_file(
      "thresholds.csv",
      {"threshold", "edges", "nodes", "mean_degree", "clustering", "random_clustering", "rewired_clustering"},
      write_sweep);
  add_file("degrees.csv", {"threshold", "edges", "degree", "nodes", "random_nodes"}, write_degrees);
  if (surveys[0].distances)
    add_file("accuracy.csv", {"threshold", "edges", "distance", "share_within", "chance"}, write_accuracy);

  for (std::size_t g = 0; g < groups.size(); ++g) {
    const CouplingSurvey& survey = surveys[g];
    if (survey.sweep.empty()) continue;
    output.figures.push_back(clustering_figure(survey, groups[g]));
    output.figures.push_back(degree_figure(survey, groups[g]));
    if (survey.distances) output.figures.push_back(accuracy_figure(survey, *survey.distances, groups[g]));
    output.tables.push_back(stability_table(survey, groups[g]));
    output.tables.push_back(hub_table(survey, groups[g]));
  }
}

std::string survey_text(const CouplingSurvey& survey, const GroupResults& group) {
  constexpr std::size_t shown = 8;
  std::string text = title_for("Strongest couplings", group) + ":\n";
  for (const auto& row : stability_table(survey, group).rows) {
    if (std::ranges::count(text, '\n') > std::ptrdiff_t{shown}) break;
    text += fmt::format("  {} - {}  {}{}{}\n", row[0], row[1], row[2], row[4].empty() ? "" : ", stability ",
                        row[4]);
  }
  std::vector<std::string_view> hubs;
  for (const Index hub : ranked_hubs(survey))
    if (hubs.size() < shown) hubs.push_back(group.names.species[hub]);
  return text + fmt::format("Hubs: {}\n", fmt::join(hubs, ", "));
}

}  // namespace kinetrace::cli
