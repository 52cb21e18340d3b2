#include <fmt/format.h>

#include "adapters/export/tables.hpp"
#include "adapters/json/results_json.hpp"
#include "adapters/session/prior_paths.hpp"
#include "adapters/session/proteins.hpp"
#include "tests/session/runs.hpp"
#include "tests/support/files.hpp"

namespace kinetrace::testing {
namespace {

Blueprint planned(const Texts& channels, const Texts& inputs, const std::string& settings) {
  return draw_blueprint(
      Ledger({.channels = channels, .inputs = inputs, .samples = {{.name = "1"}}, .settings = settings}), {});
}

const Input& input_named(const Blueprint& blueprint, const std::string& name) {
  return blueprint.inputs.at(NameIndex(blueprint.input_names).find(name));
}

Texts blocked_by(const Blueprint& blueprint, const std::string& input) {
  Texts names;
  for (const Index species : input_named(blueprint, input).targets())
    names.push_back(blueprint.species[species]);
  return names;
}

/// Each as "source target confidence sign".
Texts prior_in_words(const Blueprint& blueprint) {
  const Names names{blueprint.species, blueprint.input_names};
  Texts edges;
  for (const PriorEdge& edge : blueprint.prior) {
    edges.push_back(fmt::format("{} {} {:.2f} {}", names.source(edge.source), names.source(edge.target),
                                edge.confidence, int{edge.sign}));
  }
  return edges;
}

const Texts insulin_sites = {"IRS_p", "IRS_S636", "Akt_T308", "Akt_S473", "S6K"};

}  // namespace

TEST_CASE("a name is a site only if it plainly ends in residues") {
  const auto [name, protein] = GENERATE(table<std::string, std::string>({{"AKT_pS473", "AKT"},
                                                                         {"MAPK1_T185_Y187", "MAPK1"},
                                                                         {"YB-1_PS102", "YB-1"},
                                                                         {"NF_kB_Ser536", "NF_kB"},
                                                                         {"ERK pT202/Y204", "ERK"},
                                                                         {"S6_pS235_S236", "S6"},
                                                                         {"IRS_p", ""},
                                                                         {"p70_S6K", ""},
                                                                         {"ribosomal protein S6", ""},
                                                                         {"well_S01", ""},
                                                                         {"S12", ""},
                                                                         {"_S12", ""},
                                                                         {"AKT_S473_", ""},
                                                                         {"", ""}}));
  CHECK(protein_of_site(name) == protein);
}

TEST_CASE("an inhibitor of a protein blocks all its sites, and one of a site that site alone") {
  const Texts inputs = {"inhibit:AKT", "inhibit:Akt_T308", "inhibit:IRS", "inhibit:PI3K"};
  const Blueprint blueprint = planned(insulin_sites, inputs, "");
  CHECK(blocked_by(blueprint, "inhibit:AKT") == Texts{"Akt_T308", "Akt_S473"});
  CHECK(blocked_by(blueprint, "inhibit:Akt_T308") == Texts{"Akt_T308"});
  CHECK(blocked_by(blueprint, "inhibit:IRS") == Texts{"IRS_S636"});
  CHECK(blocked_by(blueprint, "inhibit:PI3K").empty());
  CHECK(blueprint.facts.at(2).protein == blueprint.facts.at(3).protein);
  CHECK(blueprint.facts.at(2).protein != no_index);
  CHECK(blueprint.facts.at(1).protein == no_index);

  const Blueprint listed =
      planned(insulin_sites, inputs, "proteins = {IRS = ['irs_p', 'IRS_S636'], Akt = []}");
  CHECK(blocked_by(listed, "inhibit:IRS") == Texts{"IRS_p", "IRS_S636"});
  CHECK(blocked_by(listed, "inhibit:AKT").empty());
  CHECK(listed.facts.at(2).protein == no_index);
  CHECK(planned(insulin_sites, inputs, "recognise_sites = false").facts.empty());
  CHECK(blocked_by(planned({"AKT", "AKT_pS473", "B"}, inputs, ""), "inhibit:AKT") ==
        Texts{"AKT", "AKT_pS473"});
}

TEST_CASE("a drug has the targets and the time that the settings give it") {
  const Blueprint blueprint =
      planned(insulin_sites, {"inhibit:dual", "inhibit:S6K", "stim:serum"},
              "[drugs]\ndual = {targets = ['S6K', 'Akt', 'Akt_S473'], beforehand = true}\n"
              "'inhibit:S6K'.targets = []\nserum.beforehand = true\nduel.beforehand = true");
  CHECK(blocked_by(blueprint, "inhibit:dual") == Texts{"Akt_T308", "Akt_S473", "S6K"});
  CHECK(input_named(blueprint, "inhibit:dual").beforehand);
  CHECK(input_named(blueprint, "stim:serum").beforehand);
  CHECK_FALSE(input_named(blueprint, "inhibit:S6K").beforehand);
  CHECK_FALSE(input_named(blueprint, "inhibit:S6K").has_known_targets());
  CHECK_THAT(blueprint.notes.at(1), mentions("\"duel\", which this run has not used"));
}

TEST_CASE("knowledge that does not fit the run is refused with its place and the remedy") {
  const auto [text, message] = GENERATE(table<std::string, std::string>(
      {{"readouts = 'S6KK'", "readouts names \"S6KK\", which is not in this run. Did you mean \"S6K\"?"},
       {"forbidden = ['S6K', 'Akt']", "line 1: forbidden must be a list of [source, target]"},
       {"forbidden = [['S6K', 'stim:serum']]", "forbidden names \"stim:serum\""},
       {"forbidden = [['mTOR', 'S6K']]", "forbidden names \"mTOR\""},
       {"proteins = {A = 'S6K', B = 'S6K'}", "to both A and B. Keep it under one"},
       {"proteins.IRS = ['IRS_pp']", "proteins.IRS names \"IRS_pp\""},
       {"drugs.x = ['S6K']", "line 1: x must be a table"},
       {"\ndrugs.x.target = 'S6K'", "line 2: unknown key \"target\" of a drug. Did you mean \"targets\"?"},
       {"drugs.x.targets = 'mTOR'", "drugs.x.targets names \"mTOR\""},
       {"drugs.serum.targets = 'S6K'", "Name the input inhibit:serum"},
       {"[prepare]\nreadouts = 'S6K'", "readouts belongs at the top"},
       {"prior = [['a', 'b', 0.5, 'binds']]", "one of \"activates\", \"inhibits\""}}));
  CHECK_THROWS_WITH(planned(insulin_sites, {"inhibit:x", "stim:serum"}, text), mentions(message));
}

TEST_CASE("readouts, forbidden edges and ratios reach the experiment") {
  const Blueprint blueprint = planned({"ERK_T185", "ERK_Y187", "A", "B", "A / B", "MEK1/2"}, {"stim:EGF"},
                                      "readouts = 'erk'\nforbidden = [['EGF', 'ERK'], ['B', 'A']]");
  const Experiment experiment = blueprint.experiment(blueprint.groups.at(0));
  CHECK((is_readout(experiment.facts, 0) && is_readout(experiment.facts, 1) &&
         !is_readout(experiment.facts, 2)));
  std::set<std::pair<Index, Index>> pairs;
  for (const ForbiddenEdge& edge : experiment.forbidden) pairs.emplace(edge.source, edge.target);
  CHECK(pairs == decltype(pairs){{2, 4}, {4, 2}, {3, 4}, {4, 3}, {6, 0}, {6, 1}, {3, 2}});
}

TEST_CASE("ten thousand sites of one protein take no list of pairs") {
  Texts sites;
  for (int site = 1; site <= 10'000; ++site) sites.push_back(fmt::format("TTN_S{}", site));
  const Blueprint blueprint = planned(sites, {"inhibit:TTN"}, "");
  CHECK(blueprint.forbidden.empty());
  CHECK(blueprint.facts.front().protein == blueprint.facts.back().protein);
  CHECK(blueprint.inputs[0].targets().size() == sites.size());
}

TEST_CASE("signs and forbidden edges go from their files into the settings' text") {
  const ScratchFolder folder;
  folder.write("prior.csv", "source,target,sign,confidence\nA,B,-1,0.7\nB,C,activates,\nA,C,,0.6\n");
  folder.write("never.sif", "C -1 A B\n");
  const auto config = folder.write("e.toml", "prior = 'prior.csv'\nforbidden = 'never.sif'");
  const Blueprint blueprint = planned({"A", "B", "C"}, {}, load_settings({.config = config}).text);
  CHECK(prior_in_words(blueprint) == Texts{"A B 0.70 -1", "A C 0.60 0", "B C 0.50 1"});
  CHECK(blueprint.forbidden.size() == 2);
}

TEST_CASE("a prior keeps its paths through unmeasured nodes") {
  const auto edges_of = [](const std::string& prior, const std::string& more = "") {
    return prior_in_words(planned({"A", "B", "C"}, {"stim:L", "inhibit:X", "inhibit:drug"},
                                  "prior = [" + prior + "]\n" + more));
  };
  SECTION("signs multiply, and confidence falls with length") {
    CHECK(edges_of("['A', 'Y', 'inhibits'], ['y', 'B', 'activates'], ['Y', 'Z', 'inhibits'], "
                   "['Z', 'C', 'activates'], ['Z', 'Y'], ['Z', 'A']") == Texts{"A B 0.40 -1", "A C 0.32 1"});
  }
  SECTION("a path ends at the first measured node, and a listed edge goes before it") {
    CHECK(edges_of("['L', 'Y', 0.9], ['Y', 'A', 0.9], ['A', 'B', 0.1], ['A', 'Z'], ['Z', 'B']") ==
          Texts{"stim:L A 0.72 0", "A B 0.10 0"});
  }
  SECTION("paths that disagree have no sign") {
    CHECK(edges_of("['A', 'Y', 'inhibits'], ['A', 'Z', 'activates'], ['Y', 'B', 'activates'], "
                   "['Z', 'B', 'activates']") == Texts{"A B 0.40 0"});
  }
  SECTION("an inhibitor of an unmeasured node gets that node's targets") {
    CHECK(edges_of("['X', 'B', 'activates'], ['Y', 'C', 'inhibits']", "drugs.drug.targets = ['Y', 'A']") ==
          Texts{"inhibit:X B 0.40 -1", "inhibit:drug C 0.40 1"});
  }
  SECTION("a path goes on through a readout") {
    CHECK(edges_of("['A', 'B'], ['B', 'C']", "readouts = 'B'").at(1) == "A C 0.40 0");
  }
}

TEST_CASE("paths through a hub share their confidence, and their work is bounded") {
  const Index measured = GENERATE(30, 3000);
  std::vector<PriorNode> nodes(measured, {{{measured, {0.5}}}, true, true});
  nodes.emplace_back();
  for (Index node = 0; node < measured; ++node) nodes.back().arcs.push_back({node, {0.5}});
  const PriorPaths found = paths_through_unmeasured(nodes);
  CHECK(found.cut_short == (measured == 3000));
  REQUIRE(found.paths.size() == (found.cut_short ? 0 : 30 * 29));
  if (!found.cut_short) CHECK(found.paths[0].belief.confidence == Approx(3.0 / 29));
}

TEST_CASE("each result file says what supports an edge") {
  RunResults run{.groups = {{.names = {{"A", "B"}, {"stim:L"}}}}};
  run.groups[0].results.edges = {{0, 1, 1, 1, 0, Support::perturbed}, {2, 0, 0.75, 1, 0, Support::prior}};
  CHECK_THAT(edges_csv(run.groups, true),
             mentions("sd,support\nA,B,1,1,0,perturbed\nstim:L,A,0.75,1,0,prior\nB,A,0,0,0,\n"));
  CHECK_THAT(edges_csv(run.groups, false, Supports::omitted), mentions("sd\nA,B,1,1,0\n"));
  CHECK_THAT(network_graphml(run.groups), mentions("<data key=\"support\">prior</data>"));
  CHECK_THAT(results_json(run), mentions(R"("support":"perturbed")"));
}

}  // namespace kinetrace::testing
