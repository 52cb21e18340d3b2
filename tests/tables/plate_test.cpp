#include "tests/support/catch.hpp"
#include "tests/tables/described.hpp"

namespace kinetrace::testing {
namespace {

std::string tecan_run(std::string_view start, int gain, std::string_view times, std::string_view values) {
  return fmt::format(
      "Application: Tecan i-control\nMode,Fluorescence\nGain,{}\nStart Time:,{}\n\nG\nTime [s],{}\nA1,{}\n\n",
      gain, start, times, values);
}

std::string gen5_run(std::string_view plate, std::string_view blocks) {
  return fmt::format("Plate Number,{}\nDate,3/14/2024\nTime,1:02:03 PM\nReader Type:,H1\n\n{}\n", plate,
                     blocks);
}

TEST_CASE("restarts are joined by their start times, whatever their order and date style") {
  const Dataset dataset = loaded(tecan_run("02/03/2024 00:00:20", 50, "0,10", "3,4") +
                                 tecan_run("01/03/2024 23:59:50", 50, "0,10", "1,2"));
  CHECK(described(dataset) == "A1.G@0=1 | A1.G@10=2 | A1.G@30=3 | A1.G@40=4");
}

TEST_CASE("a remark beside a start time leaves the restart in its place") {
  const Dataset dataset = loaded(tecan_run("14.03.2024 10:00:00", 50, "0,10", "1,2") +
                                 tecan_run("14.03.2024 10:00:30,after the power cut", 50, "0,10", "3,4"));
  CHECK(described(dataset) == "A1.G@0=1 | A1.G@10=2 | A1.G@30=3 | A1.G@40=4");
}

TEST_CASE("a new gain at a restart leaves no jump") {
  const Dataset dataset = loaded(tecan_run("14.03.2024 10:00:00", 50, "0,10", "10,20") +
                                 tecan_run("14.03.2024 10:00:20", 45, "0,10", "15,20"));
  CHECK(described(dataset) == "A1.G@0=10 | A1.G@10=20 | A1.G@20=30 | A1.G@30=40");
}

TEST_CASE("runs that overlap in time, or name different plates, are different plates") {
  const std::string first = tecan_run("14.03.2024 10:00:00", 50, "0,100", "1,2");
  CHECK(loaded(first + tecan_run("14.03.2024 10:00:50", 50, "0,100", "3,4")).description.samples.size() == 2);
  CHECK(loaded(gen5_run("P", "G\nTime,A1\n0:00:00,1\n") + gen5_run("Q", "G\nTime,A1\n0:00:00,2\n"))
            .description.samples.at(1)
            .plate == "Q");
}

TEST_CASE("a frame is a cycle, and each channel keeps its own time") {
  const Dataset dataset =
      loaded(gen5_run("P", "O\nTime,A1\n0:00:00,1\n0:01:00,2\n0:00:00\n\nG\nTime,A1\n0:00:20,3\n0:00:00\n"));
  CHECK(described(dataset) == "A1.O@0=1 A1.G@20=3 | A1.O@60=2");
}

TEST_CASE("a clock that disagrees with the cycle is replaced") {
  const Dataset dataset = loaded(gen5_run("P", "L\nTime [s],A1\n0,1\n12,2\n\nO\nTime [s],A1\n0,3\n300,4\n"));
  CHECK(described(dataset) == "A1.L@0=1 A1.O@0=3 | A1.L@300=2 A1.O@300=4");
}

TEST_CASE("loops before and after a dispense are one channel, and blanked copies are left out") {
  const Dataset dataset =
      loaded(gen5_run("P",
                      "Read 1:Lum\nTime [s],A1\n0,1\n5,2\n\nRead 2:Lum\nTime [s],A1\n20,3\n\n"
                      "Blank Read 2:Lum\nTime [s],A1\n20,2\n"));
  CHECK(described(dataset) == "A1.Read 1:Lum@0=1 | A1.Read 1:Lum@5=2 | A1.Read 1:Lum@20=3");
}

TEST_CASE("endpoint reads take their times from the clock") {
  const std::string later = "Plate Number,Plate 2\nDate,3/14/2024\nTime,1:12:03 PM\n\nG\n,1,2\nA,3,4\n";
  const Dataset dataset = loaded(gen5_run("Plate 1", "G\n,1,2\nA,1,2\n") + later);
  CHECK(described(dataset) == "A1.G@0=1 A2.G@0=2 | A1.G@600=3 A2.G@600=4");
  CHECK(dataset.started_s == std::vector<double>{1710421323});
}

TEST_CASE("words in place of values flag their wells, and the others go on") {
  const Dataset dataset = loaded(gen5_run("P",
                                          "G\nTime,A1,A2,A3,A4,A5\n0:00:00,OVRFLW,*****,Invalid,*0.5*,>4\n"
                                          "0:01:00,1,1,1,1,1\n"));
  std::vector<Flag> flags;
  for (const Reading& reading : dataset.frames[0].readings) flags.push_back(reading.flag);
  CHECK(flags == std::vector{Flag::saturated, Flag::missing, Flag::missing, Flag::excluded, Flag::saturated});
}

TEST_CASE("a kinetic value without a sound time is refused") {
  const auto row =
      GENERATE(as<std::string>{}, ",5", "0:1x:00,5", "0:01:10,5", "#####,5", "later,5\n0:04:00,1");
  CHECK_THROWS_WITH(loaded(gen5_run("P", "G\nTime,A1\n0:00:00,1\n0:01:00,1\n0:02:00,1\n" + row + "\n")),
                    mentions("line 11") && mentions("time"));
}

TEST_CASE("a numbered cycle is never passed over for its time") {
  CHECK_THROWS_WITH(loaded(gen5_run("P", "G\nCycle Nr.,Time [s],A1\n1,about 0,5\n2,60,6\n")),
                    mentions("without a time"));
}

TEST_CASE("a whole read that cannot be understood is refused, not passed over") {
  const auto row = GENERATE(as<std::string>{}, "\"1,5\",\"2,5\"", "haut,haut");
  CHECK_THROWS_WITH(
      loaded(gen5_run("P", "G\nTime,A1,A2\n0:00:00,0.5,0.5\n0:01:00," + row + "\n0:02:00,0.5,0.5\n")),
      mentions("line 9") && mentions("not a number"));
}

TEST_CASE("readings beside a garbled well are refused") {
  const auto rows = GENERATE(as<std::string>{}, "A1x,1,2,3\nA2,1,2,3", "A1,1,2,3\nA2?,1,2,3\nA3,1,2,3",
                             "A1,1,2,3\nA,0,2,3");
  CHECK_THROWS_WITH(loaded(gen5_run("P", "G\nTime [s],0,60,120\n" + rows + "\n")), mentions("well's name"));
}

TEST_CASE("a plate that was converted to a long table is still a plate") {
  const Dataset dataset = loaded(
      "sample,channel,time,value,flag,plate\nA1,O,0,1,ok,\nA1,O,60,2,ok,\nA1,G,20,3,ok,\nA1,G,80,4,ok,\n");
  CHECK(dataset.description.instrument == RunDescription::Instrument::plate_reader);
  CHECK(dataset.description.time_unit == "s");
  CHECK(described(dataset) == "A1.O@0=1 A1.G@20=3 | A1.O@60=2 A1.G@80=4");
}

TEST_CASE("every prefix of an export is unfinished or gives a part of its readings") {
  const std::string whole =
      gen5_run("P", "Start Kinetic,x\n\nPre\n,1,2\nA,7,7\n\nG\nTime,A1,A2\n0:00:00,11,2\n0:01:00,13,4\n");
  const std::string all = described(loaded(whole));
  for (std::size_t size = whole.find("Start"); size < whole.size(); ++size) {
    CAPTURE(whole.substr(0, size));
    try {
      const std::string part = described(loaded(whole.substr(0, size)));
      CHECK(all.starts_with(part));
    } catch (const UnfinishedInput&) {
      SUCCEED();
    }
  }
}

}  // namespace
}  // namespace kinetrace::testing
