#include "tests/watch/watched.hpp"

namespace kinetrace {
namespace {

using testing::Watched;

/// A Gen5 export of two wells, with this many reads of each of two channels.
std::string gen5_text(int density_reads, int light_reads, std::string_view clock = "9:00:00 AM",
                      int level = 0) {
  std::string text = fmt::format(
      "Software Version\t3.11\n\nPlate Number\tPlate 1\nDate\t3/14/2024\nTime\t{}\nReader Type:\tSynergy "
      "H1\n\n",
      clock);
  for (const auto& [channel, reads] : {std::pair{"OD:600", density_reads}, {"GFP:485,528", light_reads}}) {
    if (reads == 0) continue;
    text += fmt::format("{0}\n\nTime\tT° {0}\tA1\tA2\n", channel);
    for (int read = 0; read < reads; ++read) {
      text += fmt::format("0:{:02}:{}\t37.0\t{}\t{}\n", 5 * read, channel[0] == 'O' ? 10 : 40,
                          level + read + 1, level + read + 2);
    }
    text += '\n';
  }
  return text;
}

std::string endpoint_text(std::string_view clock, std::string_view date = "3/14/2024", int level = 0) {
  return fmt::format(
      "Software Version\t3.11\n\nPlate Number\tPlate 1\nDate\t{1}\nTime\t{0}\nReader Type:\tSynergy "
      "H1\n\nResults\n"
      "\t1\t2\t3\nA\t{2}.1\t{2}.2\t{2}.3\tOD:600\nB\t{2}.4\t{2}.5\t{2}.6\tOD:600\n",
      clock, date, level);
}

std::string injection_text(std::string_view run, int value) {
  return fmt::format("ProteinName,Run,Intensity\nP,{0},{1}\nQ,{0},7\n", run, value);
}

TEST_CASE_METHOD(Watched, "a growing table gives each row once, also across a restart") {
  CHECK(poll().empty());
  write("run.csv", "time,a,b\n0,1,2\n5,3,4\n");
  CHECK(poll() == "DFF");
  CHECK(poll().empty());
  write("run.csv", "time,a,b\n0,1,2\n5,3,4\n10,5");
  CHECK(poll().empty());
  restart();
  write("run.csv", "time,a,b\n0,1,2\n5,3,4\n10,5,6\n");
  CHECK(poll() == "F");
  restart();
  CHECK(poll().empty());
  CHECK_THAT(said, mentions("Taking run.csv"));
}

TEST_CASE_METHOD(Watched, "a changed value is a correction, and a new last column an amendment") {
  write("run.csv", "time,a,b\n0,1,2\n5,3,4\n");
  poll();
  write("run.csv", "time,a,b,c\n0,1,2,8\n5,3,7,9\n");
  REQUIRE(poll() == "ACFF");
  CHECK(std::get<Amendment>(last[0]).description.channels == std::vector<std::string>{"a", "b", "c"});
  REQUIRE(std::get<Correction>(last[1]).readings.size() == 1);
  CHECK(std::get<Correction>(last[1]).readings[0].value == 7);
  restart();
  CHECK(poll().empty());
}

TEST_CASE_METHOD(Watched, "a corrected name or time, or a row put in or taken out, restates the run") {
  const std::string right = "series,time,a,stim:x\ns,0,1,0\ns,5,2,1\ns,10,3,1\ns,15,4,1\n";
  const auto [good, typo] =
      GENERATE(std::pair("time,a", "time,ax"), std::pair("stim:x", "stim:xx"), std::pair("s,15", "t,15"),
               std::pair("s,10", "s,100"), std::pair("s,15", "s,150"), std::pair("s,10,3,1\n", ""),
               std::pair("s,10", "s,7,9,1\ns,10"));
  CAPTURE(typo);
  write("run.csv", std::string(right).replace(right.find(good), std::string_view(good).size(), typo));
  poll();
  if (GENERATE(false, true)) restart();
  write("run.csv", right);
  // Series t has only vanished, and s has grown at its end, as in a file that is being written again.
  REQUIRE((typo[0] == 't' && typo[1] == ',' ? poll(), flush() : poll()) == "RFFFF");
  const RunDescription& restated = std::get<Amendment>(last[0]).description;
  CHECK(restated.channels == std::vector<std::string>{"a"});
  CHECK(restated.inputs == std::vector<std::string>{"stim:x"});
  CHECK(restated.samples.size() == 1);
  restart();
  CHECK(poll().empty());
}

TEST_CASE_METHOD(Watched,
                 "last rows that are deleted leave the run after a wait, but not by way of an old copy") {
  write("plate.txt", gen5_text(6, 6));
  poll();
  write("copy.txt", gen5_text(4, 4));
  CHECK(poll().empty());
  CHECK(flush().empty());
  write("plate.txt", gen5_text(5, 5));
  CHECK(poll().empty());
  CHECK(flush() == "RFFFFF");
}

TEST_CASE_METHOD(Watched,
                 "the readings of a file that was moved away stay in the run, also after a restart") {
  write("s.csv", "series,time,a\ns,0,1\ns,5,2\n");
  write("t.csv", "series,time,a\nt,0,3\nt,5,4\n");
  CHECK(poll() == "DFF");
  std::filesystem::remove(folder.path() / "t.csv");
  restart();
  write("s.csv", "series,time,a\ns,0,1\ns,5,2\ns,10,5\n");
  CHECK(poll() == "F");
  CHECK(flush().empty());
}

TEST_CASE_METHOD(Watched, "inputs follow a table that is edited, or comes in one file for each time") {
  write("0.csv", "time,a,stim:x\n0,1,0\n5,2,3\n");
  poll();
  write("0.csv", "time,a,stim:x\n0,1,0\n5,2,0\n");
  REQUIRE(poll() == "RFF");
  CHECK(std::get<Frame>(last[2]).inputs.empty());
  write("1.csv", "time,a,stim:x\n10,1,4\n");
  write("2.csv", "time,a,stim:x\n15,1,0\n");
  REQUIRE(poll() == "FF");
  CHECK(std::get<Frame>(last[1]).inputs == std::vector<InputChange>{{0, 0, 15, 0}});
}

TEST_CASE_METHOD(Watched,
                 "a plate's cycle waits for all its channels, and a half-written file loses nothing") {
  write("plate.txt", gen5_text(2, 2));
  CHECK(poll() == "DFF");
  write("plate.txt", "");
  CHECK(poll().empty());
  write("plate.txt", gen5_text(4, 0));
  CHECK(poll().empty());
  write("plate.txt", gen5_text(4, 3));
  REQUIRE(poll() == "F");
  CHECK(std::get<Frame>(last[0]).readings.size() == 4);
  CHECK(flush() == "F");
}

TEST_CASE_METHOD(Watched, "a cycle that was sent in part is taken back and sent whole") {
  write("plate.txt", gen5_text(1, 0));
  CHECK(poll() == "DF");
  write("plate.txt", gen5_text(2, 2));
  CHECK(poll() == "ACFF");
  restart();
  CHECK(poll().empty());
}

TEST_CASE_METHOD(Watched, "an export that is saved under a new name each cycle is one run") {
  write("plate_1.txt", gen5_text(1, 1));
  poll();
  write("plate_2.txt", gen5_text(2, 2));
  CHECK(poll() == "F");
  write("plate_3.txt", gen5_text(3, 3));
  restart();
  CHECK(poll() == "F");
}

TEST_CASE_METHOD(Watched, "files of one read each are lined up by their clocks, even if all are alike") {
  write("first.txt", endpoint_text("9:00:00 AM"), 2);
  write("second.txt", endpoint_text("9:10:00 AM"), 1);
  CHECK(poll().empty());
  write("third.txt", endpoint_text("9:25:00 AM"));
  REQUIRE(poll() == "DFFF");
  CHECK(std::get<Frame>(last[3]).readings[0].time == 1500);
  std::filesystem::remove(folder.path() / "first.txt");
  write("third.txt", endpoint_text("9:30:00 AM"));
  REQUIRE(poll() == "F");
  CHECK(std::get<Frame>(last[0]).readings[0].time == 1800);
}

TEST_CASE_METHOD(Watched, "older exports and lock files are left out") {
  write("last_week.txt", gen5_text(3, 3, "7:00:00 AM", 100), 170);
  write("this_morning.txt", gen5_text(3, 3, "8:00:00 AM", 50), 2);
  write("~$plate.txt", gen5_text(2, 2));
  write(".~lock.plate.txt#", gen5_text(2, 2));
  write("notes.txt", "Thawed new cells.\n");
  CHECK(poll().empty());
  CHECK_THAT(said, mentions("Skipping 2 older files") && mentions("Skipping notes.txt"));
  write("plate.txt", gen5_text(2, 2));
  CHECK(poll() == "DFF");
  restart();
  CHECK(poll().empty());
}

TEST_CASE_METHOD(Watched,
                 "reads keep their steady interval when the clocks are changed, and a pause stays one") {
  const auto [date, change_min, moved_min] = GENERATE(
      std::tuple("10/27/2024", -60, 0), std::tuple("3/31/2024", 60, 0), std::tuple("6/16/2024", 60, 60));
  CAPTURE(date, change_min);
  std::vector<double> times;
  for (int read = 0; read < 14; ++read) {
    const int minutes = 10 + 10 * read + (read >= 11 ? change_min : 0);
    write(fmt::format("read{}.txt", read),
          endpoint_text(fmt::format("{}:{:02}:00", minutes / 60, minutes % 60), date, read));
    if (read == 12) restart();
    REQUIRE(poll() == (read == 0 ? "DF" : "F"));
    CHECK(std::get<Frame>(last.back()).readings[0].time == 60 * (10 * read + (read >= 11 ? moved_min : 0)));
  }
  const auto& notes = std::get<Provenance>(runs[0].bodies.back()).notes;
  CHECK(std::ranges::any_of(notes, [](const auto& note) { return note.starts_with("The clock changed"); }) ==
        (moved_min == 0));
}

TEST_CASE_METHOD(Watched, "another experiment is a run of its own, and the first goes on") {
  const std::string name = GENERATE("plate.txt", "next.txt");
  const bool is_restarted = GENERATE(false, true);
  write("plate.txt", gen5_text(2, 2));
  poll();
  write(name, gen5_text(1, 1, "11:00:00 AM", 30));
  if (is_restarted) restart();
  CHECK(poll() == "2DF");
  write("stray.csv", "time,a\n0,1\n");
  CHECK(poll() == "3DF");
  write("plate.txt", gen5_text(3, 3));
  CHECK(poll() == "F");
  write(name, gen5_text(2, 2, "11:00:00 AM", 30));
  CHECK(poll() == "2F");
  restart();
  CHECK(poll().empty());
}

TEST_CASE_METHOD(Watched, "two plates whose first cycles passed for single reads part at the second") {
  write("plate.txt", gen5_text(1, 1));
  write("second.txt", gen5_text(1, 1, "9:02:00 AM", 30));
  CHECK(poll() == "DFF");
  const bool is_restarted = GENERATE(false, true);
  if (is_restarted) restart();
  write("second.txt", gen5_text(2, 2, "9:02:00 AM", 30));
  CHECK(poll() == (is_restarted ? "2DFF" : "RF2DFF"));
  write("plate.txt", gen5_text(2, 2));
  CHECK(poll() == (is_restarted ? "RFF" : "F"));
}

TEST_CASE_METHOD(Watched, "a table that begins like the one that it replaces does not take over its run") {
  write("run.csv", "time,a,b\n0,1,1\n5,2,3\n10,4,5\n15,6,7\n");
  poll();
  write("run.csv", "time,a,b\n0,1,1\n");
  CHECK(poll().empty());
  CHECK(flush().empty());
  write("run.csv", "time,a,b\n0,1,1\n5,8,9\n");
  CHECK(poll() == "2DFF");
}

TEST_CASE_METHOD(Watched, "what was exported while the watch was away is sent, however long ago") {
  write("plate.txt", gen5_text(2, 2));
  CHECK(poll() == "DFF");
  runs[0].entry.age_s = 70 * 3600;
  write("plate.txt", gen5_text(3, 3), 60);
  write("saturday.txt", gen5_text(1, 1, "11:00:00 AM", 30), 40);
  write("last_week.txt", gen5_text(1, 1, "8:00:00 AM", 60), 170);
  restart();
  CHECK(poll() == "F2DF");
}

TEST_CASE_METHOD(Watched, "a run keeps its layout, which a layout named after it corrects") {
  const auto dose_in = [&](std::size_t number) {
    double dose = 0;
    for (const wire::Body& body : runs.at(number).bodies) {
      const wire::Message message{{}, body};
      if (message.description() != nullptr) dose = message.description()->planned_inputs.at(0).value;
    }
    return dose;
  };
  options.load.layout = folder.write("layout.csv", "well,stim:EGF\nA1,1\nA2,0\n");
  restart();
  write("plate.txt", gen5_text(2, 2));
  CHECK(poll() == "DFF");
  write("layout.csv", "well,stim:EGF\nA1,2\nA2,0\n");
  CHECK(poll().empty());
  CHECK_THAT(said, mentions("plate.layout.csv"));
  if (GENERATE(false, true)) restart();
  write("plate.txt", gen5_text(3, 3));
  write("next.txt", gen5_text(1, 1, "11:00:00 AM", 30));
  CHECK(poll() == "F2DF");

  write("plate.layout.csv", "well,stim:EGF\nA1,lots\n");
  write("plate.txt", gen5_text(4, 4));
  CHECK(poll() == "F");
  CHECK_THAT(said, mentions("plate.layout.csv line 2"));
  CHECK(dose_in(0) == 1);
  write("plate.layout.csv", "well,stim:EGF\nA1,3\nA2,0\n");
  CHECK(poll() == "A");
  write("plate.layout.csv", "well,stim:AHL\nA1,4\nA2,0\n");
  REQUIRE(poll() == "RFFFF");
  CHECK(std::get<Amendment>(last[0]).description.inputs == std::vector<std::string>{"stim:AHL"});

  write("plate.txt", gen5_text(2, 2, "3:00:00 PM", 60));
  CHECK(poll() == "3DFF");
  CHECK(std::vector{dose_in(0), dose_in(1), dose_in(2)} == std::vector<double>{4, 2, 2});
}

TEST_CASE_METHOD(Watched, "the injections of the next sheet, or after the end, are another run") {
  options.load.samples = folder.write("sheet.csv", "run,series,time\na,s,0\nb,s,5\n");
  restart();
  write("a.csv", injection_text("a", 1));
  write("b.csv", injection_text("b", 2));
  CHECK(poll() == "DFF");
  if (GENERATE(false, true)) end(0);
  write("c.csv", injection_text("c", 3));
  CHECK(poll().empty());
  write("sheet.csv", "run,series,time\nc,t,0\nd,t,5\n");
  CHECK(poll() == "2DF");
  if (GENERATE(false, true)) restart();
  write("d.csv", injection_text("d", 4));
  CHECK(poll() == "2AF");
}

TEST_CASE_METHOD(Watched, "injections wait for the sheet, and a changed time resends nothing") {
  options.load.samples = folder.write("sheet.csv", "run,series,time\na,s,0\nb,s,5\n");
  restart();
  write("qc.csv", injection_text("qc", 1));
  CHECK(poll().empty());
  write("b.csv", injection_text("b", 2));
  CHECK(poll() == "DF");
  write("c.csv", injection_text("c", 3));
  write("a.csv", injection_text("a", 4));
  CHECK(poll() == "AF");
  write("sheet.csv", "run,series,time\na,s,0\nb,s,7\nc,s,9\n");
  REQUIRE(poll() == "AF");
  CHECK(std::get<Amendment>(last[0]).description.samples[0].time == 7);
  write("sheet.csv", "run,series,time\na,s,0\nc,s,9\n");
  CHECK(poll() == "A");
  restart();
  CHECK(poll().empty());
}

TEST_CASE_METHOD(Watched, "the next sheet does not rewrite a run with which it shares a standard") {
  options.load.samples = folder.write("sheet.csv", "run,series,time\nstd,s,0\na,s,5\nb,s,9\n");
  restart();
  for (const std::string name : {"std", "a", "b"}) write(name + ".csv", injection_text(name, name[0]));
  CHECK(poll() == "DFFF");
  write("sheet.csv", "run,series,time\nstd,t,0\nc,t,5\n");
  CHECK(poll() == "2DF");
}

TEST_CASE_METHOD(Watched, "a folder that goes away is waited for") {
  write("run.csv", "time,a\n0,1\n");
  poll();
  const testing::ScratchFolder elsewhere;
  std::filesystem::rename(folder.path(), elsewhere.path() / "away");
  CHECK(poll().empty());
  CHECK_THAT(said, mentions("Waiting for the folder"));
  std::filesystem::rename(elsewhere.path() / "away", folder.path());
  write("run.csv", "time,a\n0,1\n5,2\n");
  CHECK(poll() == "F");
}

}  // namespace
}  // namespace kinetrace
