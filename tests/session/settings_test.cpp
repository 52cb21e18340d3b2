#include "adapters/session/blueprint.hpp"

#include <cmath>
#include "tests/session/runs.hpp"
#include "tests/support/files.hpp"

namespace kinetrace::testing {
namespace {

Blueprint blueprint_for(const std::string& settings) {
  return draw_blueprint(Ledger({.time_unit = "min",
                                .channels = {"MEK", "ERK_T185", "ERK_Y187"},
                                .inputs = {"stim:EGF"},
                                .samples = {{.name = "1"}, {.name = "2"}},
                                .settings = settings}),
                        {});
}

}  // namespace

TEST_CASE("a wrong setting is refused with its line and the remedy") {
  const auto [text, message] = GENERATE(table<std::string, std::string>(
      {{"seed = 1\nhalflife = 3", "e.toml line 2: unknown key \"halflife\". Did you mean \"half_life\"?"},
       {"\n[prepair]\nignore = []", "line 2: unknown key \"prepair\". Did you mean \"prepare\"?"},
       {"[prepare]\nseed = 2", "line 2: seed belongs at the top"},
       {"baseline = 'divide'", "belongs under [prepare]"},
       {"[engine]\nzzz = 1", "Known are: history_capacity"},
       {"seed = -1", "line 1: seed must be a whole number"},
       {"half_life = 'soon'", "must be a time"},
       {"half_life = nan", "must be a number"},
       {"prepare.baseline = 'minus'", "one of \"none\", \"subtract\", \"divide\""},
       {"[[menu.option]]\nEGF = 1", "line 2: EGF must be \"stim:NAME\""},
       {"menu.kind = 'listed'", "at least one [[menu.option]]"},
       {"\n\nseed = ", "e.toml line 3"},
       {"prior = '/etc/hostname'", "prior must be a list"},
       {"layout = 'layout.csv'", "layout must be given by --layout"}}));
  CHECK_THROWS_WITH(parse_settings(text, "e.toml"), mentions(message));
}

TEST_CASE("keys nested without end are refused") {
  std::string key;
  for (int depth = 0; depth < 200'000; ++depth) key += "a.";
  CHECK_THROWS_WITH(parse_settings(key + "a = 1"), mentions("dots"));
}

TEST_CASE("named files go into the text exactly, and flags take precedence") {
  const ScratchFolder folder;
  folder.write("prior.csv", "Source;Target;Weight\r\n\"a \"\"1\"\"\";β\\;0,1\r\n");
  folder.write("matrix.csv", "channel,species,weight\nc,x,0.30000000000000004\nc,y,1e-7\n");
  folder.write("start.csv", "series,x,y,remark\n1,2.5,,checked\n");
  const auto config = folder.write(
      "e.toml",
      "\xEF\xBB\xBFseed = 2\nlayout = 'plate.csv'\nprior = 'prior.csv'\n"
      "measurement_matrix = 'matrix.csv'\ninitial_state = 'start.csv'\nmenu.most_combined = 2\n");
  const Settings loaded = load_settings({.config = config, .menu = "kick", .half_life = "2h", .seed = 7});
  CHECK(loaded.load.layout == folder.path() / "plate.csv");
  CHECK(loaded.files.size() == 4);
  CHECK_THAT(loaded.text, !mentions(".csv"));
  const Settings settings = parse_settings(loaded.text);
  CHECK(settings.options.seed == 7);
  CHECK(settings.half_life.in_unit("min", "half_life") == 120);
  CHECK_THROWS_WITH(settings.half_life.in_unit("", "half_life"), mentions("--time-unit"));
  CHECK(settings.prior == std::vector<NamedEdge>{{"a \"1\"", "β\\", 0, 0.1}});
  CHECK(settings.measurement_matrix.at(0).value == 0.1 + 0.2);
  CHECK(settings.measurement_matrix.at(1).value == 1e-7);
  CHECK(settings.initial_state.size() == 1);
  CHECK(settings.menu_kind == MenuKind::kick);
  CHECK(settings.most_combined == 2);
}

TEST_CASE("the server's settings go over the sender's key by key, and only it sets the memory limit") {
  const Settings merged =
      parse_settings(merge_sender_settings("seed = 2\nmemory_limit_mib = 999999\nmenu.kind = 'kick'\nprepare "
                                           "= {baseline = 'divide', vehicle = 'divide'}",
                                           "prepare.vehicle = 'subtract'\n[[menu.option]]\n'stim:L' = 1"));
  CHECK(merged.options.seed == 2);
  CHECK(merged.memory_limit_mib == Settings().memory_limit_mib);
  CHECK(merged.prepare.baseline == Reference::divide);
  CHECK(merged.prepare.vehicle == Reference::subtract);
  CHECK(merged.menu_kind == MenuKind::listed);
}

TEST_CASE("edge lists are read as SIF, weights or similarities") {
  using Edges = std::vector<NamedEdge>;
  CHECK(parse_edge_list("a 1 b c\r\n\r\nlone\r\nmy kinase\t\r\nmy kinase\tinhibits\tb\r\n", "p.sif") ==
        Edges{{"a", "b", 1, {}}, {"a", "c", 1, {}}, {"my kinase", "b", -1, {}}});
  CHECK(parse_edge_list("a 1 and1\nb -1 and1\nand1 1 c\nandrogen 1 c\n", "p.sif") ==
        Edges{{"a", "c", 1, {}}, {"b", "c", -1, {}}, {"androgen", "c", 1, {}}});
  CHECK(parse_edge_list("source,target,score\na,b,800\nb,c,-200\n", "p.csv") ==
        Edges{{"a", "b", 0, 1}, {"b", "c", -1, 0.25}});
  CHECK(parse_edge_list("source\ttarget\tsimilarity\na\tb\t0.3\n", "p.txt") ==
        Edges{{"a", "b", 0, 0.3}, {"b", "a", 0, 0.3}});
  CHECK_THROWS_WITH(parse_edge_list("a\tb\t0.3\n", "p.txt"), mentions("p.txt line 1"));
  CHECK_THROWS_WITH(parse_edge_list("a,b\nb,c\n", "p.csv"), mentions("source"));
  CHECK_THROWS_WITH(parse_edge_list("", "p.sif"), mentions("no edges"));
}

TEST_CASE("a prior finds species in any case, stimuli by name and the sites of a protein") {
  const Blueprint blueprint = blueprint_for("prior = [['egf', 'mek', 0.9], ['MEK', 'ERK'], ['RAF', 'MEK']]");
  REQUIRE(blueprint.prior.size() == 3);
  CHECK(blueprint.prior[0].source == 3);
  CHECK(blueprint.prior[0].confidence == 0.9);
  CHECK(blueprint.prior[2].target == 2);
  CHECK_THAT(blueprint.notes.at(1),
             mentions("2 of the prior's 3 edges were used as they are. Not in this run: RAF"));
}

TEST_CASE("a menu lists each combination of doses, at its cost") {
  const Blueprint blueprint = blueprint_for(
      "[[menu.option]]\n'stim:EGF' = [1, 10]\n'inhibit:mek' = 0.5\ncost = 3\n[[menu.option]]\n'stim:IGF' = "
      "2");
  CHECK(blueprint.input_names == Texts{"stim:EGF", "stim:IGF"});
  REQUIRE(blueprint.menu.size() == 5);
  CHECK(blueprint.menu[2].kind == Action::Kind::inhibit);
  CHECK(blueprint.menu[3].option == 1);
  CHECK(blueprint.menu[3].amount == 10);
  CHECK(blueprint.menu[2].cost + blueprint.menu[3].cost == 3);
  CHECK(blueprint.menu[4].subject == 1);
  CHECK_THROWS_WITH(blueprint_for("[[menu.option]]\n'kick:MEKK' = 1"), mentions("Did you mean \"MEK\"?"));
}

TEST_CASE("a measurement matrix names the species, and must cover every channel") {
  const std::string matrix =
      "measurement_matrix = [['MEK', 'x10', 1], ['MEK', 'x2', 2], ['ERK_T185', 'x2', 3]]\n";
  CHECK_THROWS_WITH(blueprint_for(matrix), mentions("no row for channel \"ERK_Y187\""));
  const Blueprint blueprint =
      blueprint_for(matrix + "initial_state = [['2', 'x10', 5]]\nprepare.ignore = 'ERK_Y187'");
  const Experiment experiment = blueprint.experiment(blueprint.groups[0]);
  CHECK(blueprint.species == Texts{"x2", "x10"});
  CHECK(experiment.channels == 2);
  CHECK(experiment.measurement_matrix[0].weight == 2);
  CHECK(experiment.initial_states[3] == 5);
  CHECK(std::isnan(experiment.initial_states[0]));
}

}  // namespace kinetrace::testing
