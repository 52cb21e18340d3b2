#include "adapters/watch/growing_table.hpp"

#include <fmt/format.h>

#include <functional>

#include "tests/watch/watched.hpp"

namespace kinetrace {
namespace {

struct Table {
  std::string header;
  std::function<std::string(int)> rows_at;

  std::string text(int times) const {
    std::string all = header;
    for (int time = 0; time < times; ++time) all += rows_at(time);
    return all;
  }
};

Table wide_table() {
  return {"series,time,a,b,stim:x\n", [](int time) {
            return fmt::format("s,{0},1.{0},NA,{1}\nt,{0},2.{0},OVRFLW,{2}\n", time, time / 3, time % 2);
          }};
}

std::vector<Table> plain_tables() {
  return {wide_table(),
          {"time (min);a\r\n", [](int time) { return fmt::format("{0};1,{0}\r\n", time); }},
          {"series,time,a,stim:x\n",
           [](int time) { return fmt::format("s{},{},{},{}\n", time % 2, time, time, time < 6 ? 1 : 0); }},
          {"well,time (s),channel,value\n", [](int time) {
             return fmt::format("A1,{0}0,OD,{0}\nA2,{0}1,OD,2\nA1,{0}2,GFP,3\nA2,{0}3,GFP,4\n", time + 1);
           }}};
}

/// Tables whose last rows alone would be read otherwise.
std::vector<Table> awkward_tables() {
  return {{"time,a\n", [](int time) { return fmt::format("2024-03-14 09:{0:02}:00,{0}\n", time); }},
          {"time,a\n", [](int time) { return fmt::format("{}:00:00,{}\n", (18 + time) % 24, time); }},
          {"time,a,stim:x\n",
           [](int time) {
             return fmt::format("{0},{0},{1}\n", time, time == 0 ? "5" : time == 7 ? "0" : "");
           }},
          {"time\ta\n",
           [](int time) {
             return fmt::format("{}\t{}\n", time, time < 2 ? "1,5" : time < 7 ? "2" : "1.234");
           }},
          {"time,dose,a\n", [](int time) { return fmt::format("{0},1,{0}\n{0},2,7.{0}\n", time); }},
          {"My run\ntime,a\n", [](int time) { return fmt::format("{0},{0}\n\n", time); }}};
}

std::string printed(const std::vector<Event>& events) {
  std::string text;
  const auto print = [&](const std::vector<Reading>& readings) {
    for (const Reading& each : readings) {
      text += fmt::format(" ({} {} {} {} {})", each.sample, each.channel, each.time, each.value,
                          static_cast<int>(each.flag));
    }
  };
  for (const Event& event : events) {
    text += fmt::format("\n{}", event.index());
    if (const auto* correction = std::get_if<Correction>(&event)) print(correction->readings);
    if (const auto* frame = std::get_if<Frame>(&event)) {
      print(frame->readings);
      for (const InputChange& each : frame->inputs)
        text += fmt::format(" [{} {} {} {}]", each.sample, each.input, each.time, each.value);
    }
  }
  return text;
}

/// Each state of the file must give what reading all of it gives.
void check_states(const std::vector<std::string>& states, std::string_view layout = "") {
  testing::Watched watched;
  WatchOptions& options = watched.options;
  if (!layout.empty()) options.load.layout = watched.folder.write("layout.csv", layout);
  watched.restart();
  SentRun afresh;
  for (const std::string& text : states) {
    CAPTURE(text);
    const auto path = watched.folder.write("run.csv", text);
    const ExportedFile file = read_exported_file(SourceFile(text, path), options.load).value();
    const Dataset whole = merge_exported_files(std::vector{&file}, options.load);
    const SentRun::Update update = afresh.update(whole, true);
    watched.poll();
    std::vector<Event> expected;
    for (const SharedBody& body : update.needs_restating ? afresh.restate(whole) : update.events)
      expected.push_back(std::get<Event>(*body));
    CHECK(printed(watched.last) == printed(expected));
    CHECK(watched.runs.at(0).entry.files == whole.provenance.checksums);
    CHECK(std::get<Provenance>(watched.runs[0].bodies.back()).notes == whole.provenance.notes);
  }
}

std::vector<std::string> growth_of(const Table& table) {
  return {table.text(4), table.text(5), table.text(6), table.text(7), table.text(8), table.text(11)};
}

TEST_CASE("only the added rows of a plain table are read") {
  for (const Table& table : plain_tables()) {
    const std::string before = table.text(6);
    CAPTURE(before);
    const SourceFile source(before, "run.csv");
    const ExportedFile known = read_exported_file(source, {}).value();
    const auto added = GrowingTable::of(source, known).value().read_added(table.text(8), known, {});
    REQUIRE(added);
    CHECK(added->dataset()->frames.size() == 2);
  }
}

TEST_CASE("a table that grows gives the events of the whole file") {
  for (const Table& table : plain_tables()) check_states(growth_of(table));
  for (const Table& table : awkward_tables()) check_states(growth_of(table));
  check_states(growth_of(plain_tables().back()), "well,stim:EGF\nA1,1\nA2,0\n");
}

TEST_CASE("a table that grows row by row gives the events of the whole file") {
  for (const Table& table : plain_tables()) {
    const std::string text = table.text(9);
    std::vector<std::string> states;
    for (std::size_t size = table.text(4).size(); size <= text.size(); ++size) {
      if (text[size - 1] == '\n') states.push_back(text.substr(0, size));
    }
    check_states(states);
  }
}

TEST_CASE("rows of earlier times or new series are not taken for growth") {
  const Table table = wide_table();
  const std::string odd = GENERATE("s,2.5,9,9,0\n", "s,1,9,9,0\n", "s,5,9,9,1\n", "u,6,9,9,0\n", "\n");
  const std::string grown = table.text(6) + odd + table.rows_at(6);
  check_states({table.text(5), table.text(6), grown, grown + table.rows_at(7)});
}

TEST_CASE("a table that grows is still corrected, and one that shrinks and grows sends nothing twice") {
  const Table table = wide_table();
  std::string edited = table.text(8);
  edited.replace(edited.find("1.2"), 3, "7.2");
  check_states({table.text(6), table.text(7), edited, edited + table.rows_at(8)});
  check_states({table.text(8), table.text(5), table.text(6), table.text(9), table.text(10)});
}

TEST_CASE_METHOD(testing::Watched,
                 "a growing table keeps all its readings when the run is put together again") {
  const Table table = plain_tables().back();
  const std::string more = table.header + "A3,200,OD,5\nA3,202,GFP,6\nA1,204,OD,7\nA2,206,OD,8\n";
  options.load.layout = folder.write("layout.csv", "well,stim:EGF\nA1,1\nA2,0\nA3,0\n");
  restart();
  write("run.csv", table.text(6));
  REQUIRE(poll() == "DFFFFFF");
  const int cycles = GENERATE(6, 8);
  write("run.csv", table.text(cycles));
  REQUIRE(poll() == std::string(cycles - 6, 'F'));
  SECTION("for a corrected layout") {
    write("run.layout.csv", "well,stim:EGF\nA1,2\nA2,0\n");
    CHECK(poll() == "A");
    write("run.csv", table.text(cycles + 1));
    CHECK(poll() == "F");
  }
  SECTION("for a second file") {
    write("more.csv", more);
    CHECK(poll() == "AF");
  }
  SECTION("after a copy of an earlier state") {
    write("copy.csv", table.text(5));
    CHECK(poll().empty());
    CHECK_THAT(said, mentions("Skipping copy.csv"));
  }
  CHECK(flush().empty());
}

TEST_CASE_METHOD(testing::Watched, "a bad row at the end of a growing table is reported with its line") {
  write("run.csv", wide_table().text(6));
  poll();
  write("run.csv", wide_table().text(6) + "s,6,lots,1,0\n");
  CHECK(poll().empty());
  CHECK_THAT(said, mentions("line 14"));
  write("run.csv", wide_table().text(7));
  CHECK(poll() == "F");
}

}  // namespace
}  // namespace kinetrace
