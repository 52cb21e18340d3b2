#include "tests/support/catch.hpp"
#include "tests/tables/described.hpp"

namespace kinetrace::testing {
namespace {

TEST_CASE("a table gives the same run however it is arranged") {
  const auto text = GENERATE(
      as<std::string>{}, "series,time,x,stim:E\n2,0,1,0\n2,5,2,1\n10,0,3,1\n10,5,4,1\n",
      "series,time,x,stim:E\n10,5,4,1\n2,5,2,1\n10,0,3,1\n2,0,1,0",
      "Time course, day 2\n\nX0;Time (min);Series;x;Stim: "
      "E\n\na;0;2;1;no\nb;5;2;2;yes\nc;0;10;3;1\nd;5;10;4;\n"
      "Exported by the lab\n",
      ",series,time,x,stim:E\n0,2,0,1,0\n1,2,5 min,2,1\n,series,time,x,stim:E\n2,10,0,3,1\n3,10,5min,4,1\n",
      "series,time,channel,value\n10,5,x,4\n10,0,stim:E,1\n2,0,x,1\n2,5,x,2\n2,5,stim:E,1\n10,0,x,3\n",
      "series,time,x,stim:E\n2,0,1,0\n2,5,2,1\n10,0,3,1\n10,5,4,1\nTotal,10,10,3\n",
      "series,species,0min,5min,remark\n10,x,3,4,low\n10,stim:E,1,1\n2,x,1,2\n2,stim:E,0,1\n",
      "series,species,0min,5min\n10,x,3,4\n10,stim:E,1,1\n2,x,1,2\n2,stim:E,0,1\n");
  CAPTURE(text);
  CHECK(described(loaded(text)) == "2.x@0=1 10.x@0=3 10.stim:E@0=1 | 2.x@5=2 10.x@5=4 2.stim:E@5=1");
}

TEST_CASE("rows with one series and time are replicates, in an order of their own") {
  CHECK(described(loaded("time,x\n0,2\n0,1\n1,NA\n")) == "1.x@0=1 1.x@0=2 | 1.x@1=nan");
}

TEST_CASE("labels name the series when no column does") {
  const Dataset dataset =
      loaded("strain,condition,rep,time,x\nwt,egf,1,0,1\nwt,egf,1,1,2\nko,egf,1,0,3\nko,egf,1,1,4\n");
  CHECK(dataset.description.channels == std::vector<std::string>{"x"});
  CHECK(dataset.description.samples[0] == Sample{.name = "ko egf 1", .group = "ko", .condition = "egf"});
}

TEST_CASE("rows that differ in any label are not averaged as replicates") {
  const auto [header, first, second] =
      GENERATE(table<std::string, std::string, std::string>({{"Ligand", "EGF", "NGF"},
                                                             {"Cell ID", "7", "8"},
                                                             {"EGF level", "0.1", "10"},
                                                             {"Amount", "1 nM", "5 nM"},
                                                             {"Day", "1", "2"}}));
  const Dataset dataset = loaded(fmt::format(
      "{0},time,x\n{1},0,1\n{2},0,4\n{1},1,2\n{2},1,5\n{2},2,6\n{1},2,3\n", header, first, second));
  CHECK(described(dataset) ==
        fmt::format("{0}.x@0=1 {1}.x@0=4 | {0}.x@1=2 {1}.x@1=5 | {0}.x@2=3 {1}.x@2=6", first, second));
}

TEST_CASE("a small table gives the same run however it is typed") {
  const auto text =
      GENERATE(as<std::string>{}, "Time after EGF (min),x\n0,1\n5,2\n", "min,x\n0,1\n5,2\n",
               "time,x\n(min),a.u.\n0,1\n5,2\n", "time,x\n0',1\n5',2\n", "time_min,x\nT0,1\nT5,2\n",
               "#,time_min,x,x SEM,Temperature\n1,0,1,0.1,37\n2,5,2,0.2,37\n",
               "Antibody,time_min,MFI,SD\nx,0,1,9\nx,5,2,9\n", "peptide,time_min,intensity\nx,0,1\nx,5,2\n",
               "No,Target,0 min,5 min\n1,x,1,2\n");
  CAPTURE(text);
  const Dataset dataset = loaded(text);
  CHECK(described(dataset) == "1.x@0=1 | 1.x@5=2");
  CHECK(dataset.description.time_unit == "min");
}

TEST_CASE("replicates may stand side by side, and labels before times") {
  CHECK(described(loaded("protein,time,rep1,rep2\nx,0,1,2\nx,5,3,4\n")) ==
        "1.x@0=1 1.x@0=2 | 1.x@5=3 1.x@5=4");
  CHECK(described(loaded("Condition,0min,5min\na,1,2\nb,3,4\n")) ==
        "a.value@0=1 b.value@0=3 | a.value@5=2 b.value@5=4");
  CHECK(described(loaded(",a,,b,\nProtein,0,5,0,5\nx,1,2,3,4\n")) == "a.x@0=1 b.x@0=3 | a.x@5=2 b.x@5=4");
  CHECK(described(loaded("Gene,Site,Treatment,0,5\nG,S1,a,1,2\nG,S2,a,3,4\n")) ==
        "a.G_S1@0=1 a.G_S2@0=3 | a.G_S1@5=2 a.G_S2@5=4");
}

TEST_CASE("readings whose names are like those of labels or times stay readings") {
  CHECK(loaded("min,max,hours,ID1,Dose response\n1,2,0,3,4\n").description.channels ==
        std::vector<std::string>{"min", "max", "ID1", "Dose response"});
}

TEST_CASE("times of day run on past midnight") {
  const auto text = GENERATE(as<std::string>{}, "time (h),x\n22:00,1\n23:00,2\n1:00,3\n",
                             "time (h),x\n10:00 PM,1\n11:00 PM,2\n1:00 AM,3\n",
                             "date,time (h),x\n15.03.2024,01:00,3\n14.03.2024,22:00,1\n14.03.2024,23:00,2\n");
  CHECK(described(loaded(text)) == "1.x@22=1 | 1.x@23=2 | 1.x@25=3");
}

TEST_CASE("a last number that is cut short is refused, and a whole one is read") {
  for (const std::string whole : {"time,x\n0,0.120\n1,0.131\n2,0.145\n3,0.152\n4,0.168",
                                  "time,x\n0,1210\n1,1310\n2,1450\n3,1520\n4,1680"}) {
    CHECK(loaded(whole).frames.size() == 5);
    for (std::size_t size = whole.rfind(',') + 1; size < whole.size(); ++size) {
      CAPTURE(size);
      CHECK_THROWS_AS(loaded(whole.substr(0, size)), UnfinishedInput);
    }
  }
}

TEST_CASE("times take their unit from the header, the cells or the options") {
  CHECK(loaded("time,x\n0,1\n").description.time_unit.empty());
  CHECK(loaded("time_h,x\n0,1\n", {.time_unit = "min"}).description.time_unit == "h");
  CHECK(described(loaded("time,x\n30min,1\n2h,2\n")) == "1.x@30=1 | 1.x@120=2");
  CHECK(described(loaded("time,x\n0:30:00,1\n", {.time_unit = "h"})) == "1.x@0.5=1");
  CHECK(described(loaded("time (h:mm),x\n1:30,1\n")) == "1.x@5400=1");
  CHECK(described(loaded("time,x\n2024-03-14 23:59:00,1\n2024-03-15 00:01:00,2\n")) == "1.x@0=1 | 1.x@120=2");
}

TEST_CASE("species and series that are named like wells are no wells") {
  CHECK(loaded("series,time,x\na,1,1\na,2,1\na,3,1\nb,1,1\nb,2,1\nb,3,1\n").description.samples.size() == 2);
  CHECK(loaded("series,time,x\nA1,0,1\nA2,0,1\nA3,0,1\nB1,0,1\nB2,0,1\nB3,0,1\n").description.channels[0] ==
        "x");
  CHECK(loaded("time,G1,G2,G3,G4,G5,G6\n0,1,2,3,4,5,6\n").description.channels.size() == 6);
  CHECK(loaded("time (s),A1,A2,A3,B1,B2,B3\n0,1,2,3,4,5,6\n").description.samples.size() == 6);
}

TEST_CASE("a faulty table is refused with its place and cause") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"time,x\n0,1\n1,1..5\n", "line 3, column 2: \"1..5\" is not a number"},
      {"time,x\n0,1\n,2\n", "line 3, column 1: the time is missing"},
      {"time,x\n0,1\n1,2,5\n", "line 3: 3 cells, but the header has 2"},
      {"time,x,x\n0,1,2\n", "line 1, column 3: a second column"},
      {"time,x\n1:30,1\n", "may be h:mm or m:ss"},
      {"time,x\n5,1\n2h,1\n", "line 2, column 1: this time has no unit"},
      {"series,time,x\na,0,1\n,1,2\n", "line 3, column 1: \"series\" is empty"},
      {"time,x,stim:E\n0,1,0\n0,1,1\n", "line 3: stim:E differs"},
      {"time,x,inhibit:x\n0,1,10\n", "from 0 to 1"},
      {"time,x,y\n0,1,2\n1,1", "line 3: the file ends in the middle"},
      {"condition,rep,time,x\na,1,0,1\n,1,1,2\nb,1,0,3\n,1,1,4\n",
       "line 3, column 1: \"condition\" is empty"},
      {"when,x\n0,1\n", "column \"time\""},
      {"TR:a,DA:x,DV:y\n1,0,1\n", "DV:y has no times"},
  }));
  CHECK_THROWS_WITH(loaded(text), mentions("t.csv") && mentions(message));
}

TEST_CASE("MIDAS treatments without a time 0 share that of their inhibitors") {
  const Dataset dataset =
      loaded("TR:c:CellLine,TR:e,TR:ki,DA:ALL,DV:x\n1,0,0,0,1\n1,0,1,0,2\n1,1,0,9,3\n1,1,1,9,4\n");
  CHECK(described(dataset) ==
        "e.x@0=1 e+ki.x@0=2 ki.x@0=2 no treatment.x@0=1 e.stim:e@0=1 e+ki.stim:e@0=1 e+ki.inhibit:k@0=1 "
        "ki.inhibit:k@0=1 | e.x@9=3 e+ki.x@9=4");
}

TEST_CASE("MIDAS cell lines are groups, and a suffix says what a treatment is") {
  const Dataset dataset =
      loaded("TR:a:CellLine,TR:b:CellLine,TR:Wnti:Stimuli,TR:K:Inhibitors,DA:x\n1,0,1,0,30\n0,1,1,10,30\n");
  CHECK(dataset.description.inputs == std::vector<std::string>{"stim:Wnti", "inhibit:K"});
  CHECK(dataset.description.samples[1].group == "b");
  CHECK(dataset.frames[0].inputs.back().value == 1);
  CHECK(dataset.frames[1].readings[0].flag == Flag::missing);
}

TEST_CASE("the checksum is SHA-256") {
  CHECK(checksum("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

}  // namespace
}  // namespace kinetrace::testing
