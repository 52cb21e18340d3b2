#include "adapters/layout/layout.hpp"
#include "adapters/tables/wells.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace kinetrace {
namespace {

using Role = Sample::Role;

Layout layout_from(std::string_view text, const std::string& name = "layout.csv") {
  return read_layout(SourceFile(text, name));
}

std::string value_in(const Layout& layout, std::string_view well, std::string_view column,
                     std::string_view plate = "") {
  const auto position = std::ranges::find(layout.columns, column) - layout.columns.begin();
  for (const Layout::Row& row : layout.rows) {
    if (row.sample == well && row.plate == plate) return row.values.at(position);
  }
  return "absent";
}

/// Wells A1 to A6, read `reads` times.
Dataset six_wells(int reads = 2) {
  Dataset dataset{
      {.instrument = RunDescription::Instrument::plate_reader, .time_unit = "s", .channels = {"GFP"}}};
  dataset.frames.resize(reads);
  for (Index well = 0; well < 6; ++well) {
    dataset.description.samples.push_back({well_name({0, well})});
    for (int read = 0; read < reads; ++read)
      dataset.frames[read].readings.push_back({well, 0, 60.0 * read, 1.0 + well});
  }
  return dataset;
}

RunDescription plate_with(std::string_view text, const LoadOptions& options = {}, int reads = 2) {
  Dataset dataset = six_wells(reads);
  apply_layout(dataset, layout_from(text), options);
  return dataset.description;
}

std::vector<Role> roles_in(const RunDescription& description) {
  std::vector<Role> roles;
  roles.reserve(description.samples.size());
  for (const Sample& sample : description.samples) roles.push_back(sample.role);
  return roles;
}

TEST_CASE("a grid, a table and wellmap that say the same give the same run") {
  const RunDescription table = plate_with("Well;role;stim:EGF\na01;blank;\nA2;;0,5\nA3;;10\n");
  CHECK(plate_with("Plate of Monday\n\nrole,1,2,3\nA,blank\n\nstim:EGF,1,2,3\nA,,0.5,10\n") == table);
  CHECK(plate_with("row,column,role,stim:EGF\nA,1,blank,\nA,2,,0.5\n1,3,,10\n") == table);
  CHECK(plate_with("[well.A1]\nrole='blank'\n[well.A2]\n'stim:EGF'=0.5\n[well.A3]\n'stim:EGF'=10\n") ==
        table);
  CHECK(roles_in(table) ==
        std::vector{Role::blank, Role::measured, Role::measured, Role::unused, Role::unused, Role::unused});
  CHECK(table.planned_inputs == std::vector<InputChange>{{1, 0, 0, 0.5}, {2, 0, 0, 10}});
}

TEST_CASE("a remark in a grid loses no row of it") {
  CHECK(value_in(layout_from("x,1,2\nA,1,2\nfrom here on diluted\nB,3,4\n"), "B2", "x") == "4");
  const auto text =
      GENERATE("drug,1,2\nA,1,2\n\ndose,1,2,,check\nA,3,4\n", "dose,1,2,check\nA,3,4\n\ndrug,1,2\nA,1,2\n",
               "drug,1,2\nA,1,2\none\ntwo\nB,3,4\n");
  CHECK_THROWS_WITH(layout_from(text), mentions("belongs to no grid"));
}

TEST_CASE("wellmap groups follow their precedence, whatever their order") {
  const Layout layout = layout_from(R"(
[well.A1]
x = 'well'
[block.2x2.A1]
x = 'small'
[block.3x3.A1]
x = 'large'
[row.A]
x = 'row'
[col.'1,4,...,7']
x = 'col'
[irow.C]
x = 'irow'
[expt]
x = 'expt'
[well.'E2-E3']
[plate.P]
[plate.Q.row.A]
x = 'own row'
)",
                                    "layout.toml");
  const std::map<std::string, std::string> expected = {
      {"A1", "well"}, {"B2", "small"}, {"C3", "large"}, {"A7", "row"},    {"E4", "col"},
      {"C5", "irow"}, {"D6", "irow"},  {"E3", "expt"},  {"B5", "absent"}, {"A8", "absent"}};
  for (const auto& [well, value] : expected) CHECK(value_in(layout, well, "x", "P") == value);
  CHECK(value_in(layout, "A7", "x", "Q") == "own row");
  CHECK(value_in(layout, "A3", "x", "Q") == "large");
}

TEST_CASE("a column adds wells to a plate of blocks only where it meets none") {
  const Layout layout = layout_from("[block.2x1.A1]\n[block.1x1.B1]\n[col.'2,3']\nx = 1\n");
  CHECK(value_in(layout, "A2", "x") == "1");
  CHECK(value_in(layout, "B2", "x") == "absent");
  CHECK(value_in(layout, "B3", "x") == "1");
}

TEST_CASE("wellmap takes defaults from an included file, but not from itself") {
  const testing::ScratchFolder folder;
  folder.write("base.toml", "[block.2x1.A1]\nx = 'base'\ny = 00:02:00\n");
  const Layout layout =
      read_layout(folder.write("own.toml", "[meta]\ninclude = 'base.toml'\n[block.2x1.A1]\nx = 'own'\n"));
  CHECK(value_in(layout, "A2", "x") == "own");
  CHECK(value_in(layout, "A2", "y") == "00:02:00");
  CHECK_THROWS_WITH(read_layout(folder.write("loop.toml", "[meta]\ninclude = 'loop.toml'\n")),
                    mentions("included"));
}

TEST_CASE("doses are converted to one unit and start when the layout says") {
  const RunDescription run = plate_with(
      "well,EGF,inhibit:MEK (uM),start (min)\nA1,1 µM,0,5\nA2,10 nM,5,\nA3,2 nM at 1 h; 0 at 90min,10,\n");
  REQUIRE(run.inputs == std::vector<std::string>{"inhibit:MEK", "stim:EGF"});
  CHECK(
      run.planned_inputs ==
      std::vector<InputChange>{
          {0, 1, 300, 1000}, {1, 0, 0, 0.5}, {1, 1, 0, 10}, {2, 0, 0, 1}, {2, 1, 3600, 2}, {2, 1, 5400, 0}});
}

TEST_CASE("a column of names and one of concentrations make an input for each name") {
  const RunDescription run = plate_with(
      "well,strain,inducer,concentration\nA1,K12,AHL,2\nA2,K12,IPTG,3\nA3,K12,DMSO,0\nA4,none,AHL,2\n");
  CHECK(run.inputs == std::vector<std::string>{"stim:AHL", "stim:IPTG"});
  CHECK(run.planned_inputs == std::vector<InputChange>{{0, 0, 0, 2}, {1, 1, 0, 3}});
  CHECK(run.samples[2].role == Role::vehicle);
  CHECK(run.samples[3].role == Role::blank);
}

TEST_CASE("other spellings of one name or number are the same") {
  CHECK(plate_with(
            "well,ligand,culture,start（min）\nA1,EGF,1,5\nA2,egf,1.0,5\nA3,ＥＧＦ,1E+00,5\nA4,EGF.,1,5\n") ==
        plate_with("well,ligand,culture,start (min)\nA1,EGF,1,5\nA2,EGF,1,5\nA3,EGF,1,5\nA4,EGF,1,5\n"));
}

TEST_CASE("settings give columns their meaning") {
  const std::string_view text = "well,strain,level\nA1,wild,1\nA2,mutant,2\n";
  CHECK(plate_with(text).inputs.empty());
  const RunDescription run =
      plate_with(text, {.layout_columns = {{"Level", "stim:light"}, {"strain", "group"}}});
  CHECK(run.inputs == std::vector<std::string>{"stim:light"});
  CHECK(run.samples[1].group == "mutant");
  CHECK_THROWS_WITH(plate_with(text, {.layout_columns = {{"dose", "stim:x"}}}),
                    mentions("no column \"dose\""));
  CHECK_THROWS_WITH(plate_with(text, {.layout_columns = {{"level", "stimm"}}}), mentions("unknown meaning"));
}

TEST_CASE("a layout that only marks blanks leaves the other wells in use") {
  const auto roles = roles_in(plate_with("well,role\nA6,blank\n"));
  CHECK(std::ranges::count(roles, Role::measured) == 5);
  CHECK(roles_in(plate_with("role,1,2,3,4,5,6\nA,,,,,,blank\n")) == roles);
}

TEST_CASE("the wells of a reporter library join into one series for each treatment") {
  const RunDescription run = plate_with(
      "well,promoter,plasmid,stim:IPTG\nA1,lacZ,p1,0\nA2,recA,p2,0\nA3,rpoH,p3,0\nA4,lacZ,p1,1\nA5,recA,p2,"
      "1\nA6,rpoH,p3,1\n");
  CHECK(run.samples[4].species == "recA");
  CHECK(run.samples[0].series == run.samples[2].series);
  CHECK(run.samples[3].series == run.samples[5].series);
  CHECK(run.samples[0].series != run.samples[3].series);
  CHECK(plate_with("well,species\nA1,E. coli\nA2,B. subtilis\n").samples[0].species.empty());
}

TEST_CASE("harvested wells form time courses, which share an untreated baseline") {
  const std::string_view text =
      "well,ligand,time\nA1,none,0 min\nA2,EGF,5 min\nA3,EGF,1 h\nA4,IGF,5 min\nA5,IGF,1 h\n";
  Dataset dataset = six_wells(1);
  apply_layout(dataset, layout_from(text));
  const RunDescription& run = dataset.description;
  CHECK(run.time_unit == "min");
  CHECK(run.samples[2].time == 60);
  REQUIRE(run.samples.size() == 7);
  CHECK(run.samples[0].series == run.samples[1].series);
  CHECK(run.samples[6].series == run.samples[4].series);
  CHECK(run.samples[6].time == 0);
  CHECK(dataset.frames[0].readings.back().value == 1);
  CHECK_THROWS_WITH(plate_with(text), mentions("read more than once"));
}

TEST_CASE("rows go to their own plate, by name or number") {
  for (const char* text :
       {"plate,well,stim:x\nsecond,A1,2\nfirst,A1,1\n", "plate,well,stim:x\n2,A1,2\n1,A1,1\n"}) {
    Dataset dataset{{.samples = {{"A1", "First"}, {"A1", "Second"}}}};
    apply_layout(dataset, layout_from(text));
    CHECK(dataset.description.planned_inputs == std::vector<InputChange>{{0, 0, 0, 1}, {1, 0, 0, 2}});
  }
}

TEST_CASE("a written layout reads back to the same run") {
  RunDescription run = six_wells().description;
  run.inputs = {"inhibit:MEK", "stim:=EGF"};
  run.planned_inputs = {{0, 0, 0, 0.25}, {1, 1, 90, 1e-7}, {1, 1, 600, 0}};
  for (Sample& sample : run.samples) sample.condition = "a, \"b\"";
  run.samples[3].role = Role::vehicle;
  run.samples[4] = {.name = "A5", .role = Role::blank};
  run.samples[5] = {.name = "A6", .role = Role::unused};
  CHECK(plate_with(layout_csv(run)) == run);
  CHECK(plate_with(layout_csv(six_wells().description)) == six_wells().description);
}

TEST_CASE("a layout that is wrong or unclear is refused with its place") {
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"well,stim:x\nA1,1\nA1,2\n", "line 3: A1 is described differently"},
      {"well,stim:x\nA1,1\nZZ99,2\n", "line 3: \"ZZ99\" names no well"},
      {"well,stim:x\nA1,much\n", "line 2: \"much\" is not a dose"},
      {"well;stim:x\nA1;1,000 nM\n", "is not a dose"},
      {"well,stim:x\nA1,1 nM\nA2,1 ng/ml\n", "not in a unit of"},
      {"well,stim:x,start\nA1,1,25\n", "has no unit"},
      {"well,stim:x\nH12,1\n", "lists none of the samples"},
      {"well,series,stim:x\nA1,s,1\nA2,s,2\n", "differs from that of another sample"},
      {"well,exclude\nA1,perhaps\n", "neither yes nor no"},
      {"x,1,2\nA,a,b,c\n", "beyond the grid"},
      {"[row.A]\nx = 1\n", "names no well"},
      {"[col.'1,3,...,6']\n[row.A]\n", "do not reach"},
      {"well,stim:x\nA1,#DIV/0!\n", "is not a dose"},
      {"well,ligand,dose\nA1,EGF,1\nA2,,2\n", "line 3: the dose 2 has no \"ligand\""},
      {"a,b\n1,2\n", "not a layout"}};
  for (const auto& fault : faults) CHECK_THROWS_WITH(plate_with(fault.first), mentions(fault.second));
}

TEST_CASE("tables of readings are not taken for layouts") {
  for (const char* text :
       {"well,time,OD\nA1,0,0.1\nA1,5,0.2\n", "sample,time,ERK\na,0,1\nb,0,2\n", "well,0,5\nA1,1,2\n"}) {
    CHECK_FALSE(find_layout(SourceFile(text, "table.csv")));
  }
  CHECK(find_layout(SourceFile("run,time\na.raw,0\nb.raw,5\n", "sheet.csv")));
}

// For these letters, toml++ 3.3 and 3.4 leave it to the compiler whether they are spaces.
TEST_CASE("a letter beyond ASCII is kept in a wellmap's text, and refused as a bare key") {
  std::size_t wrong = 0;
  for (const auto& [from, to] :
       {std::pair(0xA1, 0x499), {0x2C5E, 0x2FFF}, {0x3001, 0x3057}, {0xFB26, 0xFEFE}}) {
    for (int code = from; code <= to; ++code) {
      const auto tail = [&](int shift) { return static_cast<char>(0x80 | (code >> shift & 0x3F)); };
      const std::string letter = code < 0x800
                                     ? std::string{static_cast<char>(0xC0 | code >> 6), tail(0)}
                                     : std::string{static_cast<char>(0xE0 | code >> 12), tail(6), tail(0)};
      const Layout layout = layout_from("[well.A1]\nx = \"\"\"a\\\n" + letter + "b\"\"\"\n", "l.toml");
      // Layouts normalise letters, so only its loss is wrong.
      wrong += value_in(layout, "A1", "x").size() > 2 ? 0 : 1;
      if (code % 16 == 5)
        CHECK_THROWS_WITH(layout_from("[well.A1]\n" + letter + " = 1\n", "l.toml"),
                          mentions("l.toml line 2"));
    }
  }
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace kinetrace
