// What a table's columns and clocks are taken for, and what is said of the rest.
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/tables/described.hpp"

namespace kinetrace::testing {
namespace {

std::string all_notes(const Dataset& dataset) {
  std::string notes;
  for (const std::string& note : dataset.provenance.notes) notes += note + '\n';
  return notes;
}

std::string course_at(std::initializer_list<std::string_view> times) {
  std::string text = "time,x\n";
  for (const std::string_view time : times) text += fmt::format("{},1\n", time);
  return text;
}

std::vector<double> frame_times(const Dataset& dataset) {
  std::vector<double> times;
  times.reserve(dataset.frames.size());
  for (const Frame& frame : dataset.frames) times.push_back(frame.readings[0].time);
  return times;
}

TEST_CASE("a concentration that holds steady is a dose, and one that moves is a species") {
  const Dataset dataset = loaded(
      "series,time,EGF (ng/ml),IL-6 (pg/ml)\na,0,10,1\na,5,10,2\na,9,10,4\nb,0,0,1\nb,5,0,1.5\nb,9,0,1.2\n");
  CHECK(dataset.description.inputs == std::vector<std::string>{"stim:EGF"});
  CHECK(dataset.description.channels == std::vector<std::string>{"IL-6 (pg/ml)"});
  CHECK(described(loaded("EGF (nM),time,x\n1,0,1\n5,0,2\n1,1,3\n5,1,4\n1,2,5\n5,2,6\n")) ==
        "1.x@0=1 5.x@0=2 1.stim:EGF@0=1 5.stim:EGF@0=5 | 1.x@1=3 5.x@1=4 | 1.x@2=5 5.x@2=6");
}

TEST_CASE("numbers that keep the books are no species, and are named in the notes") {
  const auto name = GENERATE(as<std::string>{}, "lane", "Gel no.", "passage", "n", "Measurement", "Reading");
  const Dataset dataset = loaded("time,x," + name + "\n0,0.5,1\n5,0.7,2\n");
  CHECK(dataset.description.channels == std::vector<std::string>{"x"});
  CHECK_THAT(all_notes(dataset), mentions(name));
}

TEST_CASE("readings under such a header stay readings") {
  CHECK(loaded("time,x,measurement,position\n0,1,800,0.5\n5,2,950,0.7\n").description.channels.size() == 3);
}

TEST_CASE("a column of wavelengths names the channels") {
  CHECK(described(loaded(
            "Well,Wavelength (nm),OD,Time (s)\nA 1,450,1,0\nA 1,600,2,0\nA 1,450,3,9\nA 1,600,4,9\n")) ==
        "A1.450@0=1 A1.600@0=2 | A1.450@9=3 A1.600@9=4");
}

TEST_CASE("series that differ in case are one, unless they share a time") {
  CHECK(described(loaded("series,time,x\nwt,0,1\nWT,1,2\nwt,2,3\n")) == "wt.x@0=1 | wt.x@1=2 | wt.x@2=3");
  CHECK(loaded("series,time,x\na,0,1\nA,0,2\na,2,3\n").description.samples.size() == 2);
}

TEST_CASE("the times are found by the end of a header, or by the settings, and never in a row of data") {
  const Dataset dataset = loaded("kinetic_time,x,time_unit\n0,1,sec\n60,2,sec\n");
  CHECK(described(dataset) == "1.x@0=1 | 1.x@60=2");
  CHECK(dataset.description.time_unit == "s");
  CHECK(described(loaded("when,x\n0,1\n5,2\n", {.columns = {{"time", "when"}}})) == "1.x@0=1 | 1.x@5=2");
  CHECK_THROWS_WITH(loaded("time,x,time unit\n1,1,h\n90,2,min\n"), mentions("line 3"));
}

TEST_CASE("bare times across need only their unit") {
  const std::string_view text = ",0,4,4,8\nERK,1,2,3,4\n";
  CHECK_THROWS_WITH(loaded(text), mentions("--time-unit"));
  CHECK(described(loaded(text, {.time_unit = "h"})) == "1.ERK@0=1 | 1.ERK@4=2 1.ERK@4=3 | 1.ERK@8=4");
}

TEST_CASE("a few wells are told from species by how they are named") {
  const auto header =
      GENERATE(as<std::string>{}, "A1,A2,A3", "B2,C2,D2", "C04,C05,C06", "Well G1,Well G2,Well G3");
  CHECK(loaded("time (s)," + header + "\n0,1,2,3\n9,4,5,6\n").description.samples.size() == 3);
  CHECK_THAT(all_notes(loaded("time,C3,C5\n0,1,2\n")), mentions("If they are wells"));
}

TEST_CASE("a change of summer time leaves the times even") {
  const std::vector<double> even{0, 1200, 2400, 3600, 4800};
  CHECK(frame_times(loaded(course_at({"2025-10-26 02:20", "2025-10-26 02:40", "2025-10-26 02:00",
                                      "2025-10-26 02:20", "2025-10-26 02:40"}))) == even);
  CHECK(frame_times(loaded(course_at({"2025-03-30 01:00", "2025-03-30 01:20", "2025-03-30 01:40",
                                      "2025-03-30 03:00", "2025-03-30 03:20"}))) == even);
  // A week later the gap is real.
  CHECK(frame_times(loaded(course_at({"2025-04-06 01:00", "2025-04-06 01:20", "2025-04-06 01:40",
                                      "2025-04-06 03:00", "2025-04-06 03:20"})))[3] == 7200);
}

TEST_CASE("any other clock that goes back is refused, and replicates are not") {
  CHECK_THROWS_WITH(loaded(course_at({"12:20:00", "12:40:00", "1:00:00", "1:20:00"})),
                    mentions("line 4") && mentions("AM and PM"));
  CHECK_THROWS_WITH(loaded(course_at({"9:00:00", "9:20:00", "9:40:00", "9:20:00", "9:40:00", "10:00:00"})),
                    mentions("line 5") && mentions("set back"));
  CHECK(loaded(course_at({"9:00:00", "9:20:00", "9:00:00", "9:20:00"})).frames.size() == 2);
}

TEST_CASE("a folder of single reads follows the clock in the same way") {
  const auto folder_at = [](const ScratchFolder& folder, std::string_view date,
                            std::initializer_list<std::string_view> times) {
    std::filesystem::path last;
    int number = 0;
    for (const std::string_view time : times) {
      ++number;
      last = folder.write(
          fmt::format("read {}.txt", number),
          fmt::format("Date,{}\nTime,{}\nReader Type:,H1\n\nG\n,1,2\nA,{},2\n", date, time, number));
    }
    return last.parent_path();
  };
  const std::vector<double> even{0, 1200, 2400, 3600, 4800};
  CHECK(frame_times(load_dataset(
            folder_at({}, "2025-10-26", {"2:20:00", "2:40:00", "2:00:00", "2:20:00", "2:40:00"}))) == even);
  CHECK(frame_times(load_dataset(
            folder_at({}, "2025-03-30", {"1:00:00", "1:20:00", "1:40:00", "3:00:00", "3:20:00"}))) == even);
  CHECK_THROWS_WITH(load_dataset(folder_at({}, "2025-06-17", {"12:20:00", "12:40:00", "1:00:00"})),
                    mentions("AM and PM"));
}

TEST_CASE("numbers that no reader took are named with their place") {
  CHECK_THAT(all_notes(loaded("Standards,1,2,4\n\ntime,x,y,z\n0,1,2,3\n5,2,3,4\n9,2,3,4\nTotal,5,8,11\n")),
             mentions("line 1 (\"Standards\")") && mentions("line 7 (\"Total\")"));
  CHECK(loaded("series,time,x,y,z\na,0,1,2,3\na,5,2,3,4\n").provenance.notes.empty());
}

TEST_CASE("a file of no known format is told what it seems to be") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"0s\t0.1\t0.2\t0.3\n60s\t0.4\t0.5\t0.6\n120s\t0.4\t0.5\t0.7\n", "no names of wells"},
      {"1.5,2.5\n3.5,4.5\n", "no header"},
      {",1,2,3\nA,4,5,6\nB,7,8,9\n", "a plate's grid"},
      {"<html><p>Results</p></html>\n", "XML or HTML"},
      {"well,strain\nA1,wt\nA2,ko\n", "--layout"},
      {"Protocol finished\n", "no table of numbers"},
  }));
  CHECK_THROWS_WITH(loaded(text), mentions(message));
}

TEST_CASE("MIDAS names its readings by their nodes, and a row is of one cell line") {
  CHECK(loaded("TR:e,DA:ALL,DV:p-Erk,DV:p-Akt,DV:Akt\n1,0,1,2,3\n").description.channels ==
        std::vector<std::string>{"Erk", "p-Akt", "Akt"});
  CHECK_THROWS_WITH(loaded("TR:a:CellLine,TR:b:CellLine,DA:x,DV:x\n1,0,0,1\n1,1,0,1\n"),
                    mentions("line 3") && mentions("two cell lines"));
}

TEST_CASE("PEtab's measurements take their inputs from its conditions") {
  const ScratchFolder folder;
  const auto conditions = folder.write(
      "c.tsv", "conditionId\tconditionName\tEGF\tk\tscale\nlo\tlow\t0\t1\tp1\nhi\thigh\t3\t1\tp2\n");
  const Dataset dataset = loaded(
      "observableId\tsimulationConditionId\tmeasurement\ttime\tnoiseParameters\n"
      "pERK\tlo\t1\t0\t0.1\npERK\tlo\t2\t5\t0.2\npERK\thi\t3\t0\t0.1\npERK\thi\t4\t5\t0."
      "3\npERK\thi\t9\tinf\t0.1\n",
      {.layout = conditions});
  CHECK(described(dataset) == "hi.pERK@0=3 lo.pERK@0=1 | hi.pERK@5=4 lo.pERK@5=2");
  CHECK(dataset.description.inputs == std::vector<std::string>{"stim:EGF"});
  CHECK(dataset.description.planned_inputs == std::vector<InputChange>{{0, 0, 0, 3}});
  CHECK_THAT(all_notes(dataset), mentions("steady state") && mentions("\"scale\""));
}

TEST_CASE("PEtab's measurements on different scales are no replicates") {
  const ScratchFolder folder;
  const Dataset dataset = loaded(
      "observableId\tsimulationConditionId\tmeasurement\ttime\tobservableParameters\n"
      "pERK\thi\t1\t0\tgel1\npERK\thi\t2\t5\tgel1\npERK\thi\t10\t0\tgel2\npERK\thi\t20\t5\tgel2\n",
      {.layout = folder.write("c.tsv", "conditionId\tEGF\nlo\t0\nhi\t3\n")});
  const std::vector<Sample>& samples = dataset.description.samples;
  REQUIRE(samples.size() == 2);
  CHECK(samples[0].batch != samples[1].batch);
  CHECK((samples[0].series.empty() || samples[0].series != samples[1].series));
  CHECK(dataset.description.planned_inputs == std::vector<InputChange>{{0, 0, 0, 3}, {1, 0, 0, 3}});
}

TEST_CASE("PEtab 2's experiments start and stop their conditions") {
  const ScratchFolder folder;
  const std::string measurements =
      "observableId\texperimentId\tmeasurement\ttime\n"
      "pERK\tpulse\t1\t0\npERK\tpulse\t2\t20\npERK\twashed\t3\t0\npERK\twashed\t4\t20\n";
  const auto experiments = folder.write("e.tsv",
                                        "experimentId\ttime\tconditionId\n"
                                        "pulse\t5\ton\npulse\t10\toff\nwashed\t0\toff\nwashed\t-inf\ton\n");
  CHECK_THROWS_WITH(loaded(measurements, {.layout = experiments}), mentions("line 2") && mentions("\"on\""));
  const auto conditions =
      folder.write("c.tsv", "conditionId\ttargetId\ttargetValue\non\tEGF\t3\non\tk\tk + 1\noff\tEGF\t0\n");
  const Dataset dataset = loaded(measurements, {.layout = experiments});
  CHECK(dataset.description.inputs == std::vector<std::string>{"stim:EGF"});
  CHECK(dataset.description.planned_inputs == std::vector<InputChange>{{0, 0, 5, 3}, {0, 0, 10, 0}});
  CHECK_THAT(all_notes(dataset), mentions("c.tsv") && mentions("\"k\""));
  CHECK_THROWS_WITH(loaded(measurements, {.layout = conditions}), mentions("table of experiments"));
}

TEST_CASE("a level that rows repeat changes once, in whatever order they come") {
  const auto changes = [](std::string_view rows) {
    std::vector<InputChange> found;
    for (const Frame& frame : loaded("time,ERK,stim:EGF\n" + std::string(rows)).frames)
      found.insert(found.end(), frame.inputs.begin(), frame.inputs.end());
    return found;
  };
  const std::vector<InputChange> pulse{{0, 0, 1, 2}, {0, 0, 3, 0}};
  CHECK(changes("0,1,0\n1,1,2\n2,1,2\n3,1,0\n") == pulse);
  CHECK(changes("2,1,2\n1,1,2\n3,1,0\n0,1,0\n") == pulse);
  CHECK_THROWS_WITH(changes("0,1,2\n1,1,2\n1,1,3\n"), mentions("line 4"));
}

TEST_CASE("a layout's roles and strains are not guessed where that would change the data") {
  const ScratchFolder folder;
  const auto with = [&](std::string_view layout) {
    return loaded("time (s),A1,A2,A3\n0,1,2,3\n9,4,5,6\n", {.layout = folder.write("l.csv", layout)});
  };
  CHECK_THROWS_WITH(with("well,role\nA1,sample\nA2,blnk\n"), mentions("line 3") && mentions("not a role"));
  CHECK_THROWS_WITH(with("well,strain,stim:E\nA1,wt,0\nA2,,1\nA3,ko,1\n"), mentions("A2 is treated"));
  CHECK(with("well,strain,stim:E\nA1,wt,0\nA2,,1\nA3,wt,1\n").description.samples[1].role ==
        Sample::Role::blank);
}

}  // namespace
}  // namespace kinetrace::testing
