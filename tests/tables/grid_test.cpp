#include "adapters/tables/grid.hpp"

#include <charconv>

#include "adapters/tables/csv_writer.hpp"
#include "adapters/tables/format.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"
#include "adapters/tables/wells.hpp"
#include "lib/core/random.hpp"
#include "tests/support/catch.hpp"

namespace kinetrace {
namespace {

Grid grid_of(std::string_view text) { return parse_grids(text, "t.csv")[0]; }

TEST_CASE("separators, decimal marks and line ends are found for each file") {
  const auto text = GENERATE(as<std::string>{}, "a,b\n1.5,2000\n", "a;b\r\n1,5;2.000\r\n", "a\tb\r1,5\t2 000",
                             "a|b\n1.5|2,000\n", "a,b\n\"1,5\",\"2000\"\n", "\ufeffa , b\n +1.5 , 2e3\n",
                             "a   b\n1.5  2000\n", "\"a\";\"b\";;\n1.5;2'000;;\n");
  CAPTURE(text);
  const Grid grid = grid_of(text);
  CHECK(grid.cell(0, 0) == "a");
  CHECK(grid.row(0).size() == 2);
  CHECK(grid.number(1, 0) == 1.5);
  CHECK(grid.number(1, 1) == 2000);
}

TEST_CASE("lists inside cells do not pass for the separator") {
  CHECK(grid_of("protein,x\nP1;P2;P3,1\nP4;P5;P6,2\n").cell(1, 0) == "P1;P2;P3");
  CHECK(grid_of("id,q,fragments\nx1,1,1;2;3;4;5;6\nx2,2,1;2;3;4;5;6\n").cell(1, 0) == "x1");
  CHECK(grid_of("ids\tx\ty\n1,2\t5.5\t1\n3,4\t6.5\t2.5\n").cell(2, 0) == "3,4");
}

TEST_CASE("a mark that may group thousands is refused, and so is a second decimal mark") {
  CHECK_THROWS_WITH(grid_of("a\tb\n1,234\t5\n").number(1, 0),
                    mentions("t.csv line 2, column 1") && mentions("thousands"));
  CHECK_THROWS_WITH(grid_of("a;b\n1.234;5\n").number(1, 0), mentions("thousands"));
  CHECK_THROWS_WITH(grid_of("a;b\n0.5;0.25\n0,5;1\n").number(2, 0), mentions("one decimal mark"));
  CHECK(grid_of("a,b\n1.234,5\n").number(1, 0) == 1.234);
}

TEST_CASE("names keep their letters in the encodings that Windows writes") {
  CHECK(grid_of("time,Ca (\xb5M)\n0,1\n1,2\n").cell(0, 1) == "Ca (µM)");
  CHECK(grid_of("Zeit;Gr\xf6\xdf"
                "e\n0;1\n1;2\n")
            .cell(0, 1) == "Größe");
  CHECK(grid_of("Time\tT\xb0 600\tA1\n0\t30\xb0"
                "C\t1\n")
            .cell(0, 1) == "T° 600");
  CHECK(grid_of("time,contrôle\n0,1\n").cell(0, 1) == "contrôle");
  CHECK(grid_of("temps,les cellules de la souris – témoin\n0,1\n").cell(0, 1).ends_with("– témoin"));
  CHECK(grid_of("time,IκB\n0,1\n").cell(0, 1) == "IκB");
  CHECK(grid_of(std::string_view("\xff\xfe"
                                 "a\0,\0\xba\x03\n\0",
                                 10))
            .cell(0, 1) == "κ");
}

TEST_CASE("a line end inside quotes stays in its cell and counts in messages") {
  const Grid grid = grid_of("a,\"b\nc \"\"d\"\"\"\n5\" disk,x\n");
  CHECK(grid.cell(0, 1) == "b\nc \"d\"");
  CHECK(grid.cell(1, 0) == "5\" disk");
  CHECK(grid.place(1) == "t.csv line 3");
  CHECK_THROWS_AS(grid_of("a,b\n1,\"2\n3,4\n"), UnfinishedInput);
}

TEST_CASE("numbers round as the standard library rounds them") {
  Random random(1);
  for (int trial = 0; trial < 20000; ++trial) {
    const double number = random.normal() * std::pow(10.0, random.uniform(-25, 25));
    const auto digits = random.below(17);
    const std::string text =
        trial % 2 == 0 ? fmt::format("{:.{}f}", number, digits) : fmt::format("{:.{}e}", number, digits);
    double expected = 0;
    std::from_chars(text.data(), text.data() + text.size(), expected);
    if (parse_number(text) != expected) FAIL(text);
  }
  for (const char* text : {"", "-", "1.2.3", "1,23", "0,123", "1e999", "inf", "0x10", "1 2", "--1", "1e"}) {
    CHECK_FALSE(parse_number(text));
  }
}

TEST_CASE("a row's numbers are those of its cells") {
  std::string line = "x,,-1.5,+2, 3 ,1e-3,1e5,0.1234567890123456789,1..2,-,5 min,7.";
  line += "," + line + "," + line;
  const Grid grid = grid_of("a,b\n" + line + ",,\n");
  std::vector<double> numbers;
  grid.try_numbers(1, numbers);
  CHECK(grid.cell(1, 4) == "3");
  REQUIRE(numbers.size() == grid.row(1).size());
  for (std::size_t column = 0; column < numbers.size(); ++column) {
    CHECK((std::isnan(numbers[column]) ? std::nullopt : std::optional(numbers[column])) ==
          grid.try_number(1, column));
  }
}

TEST_CASE("short cells of any letters give the numbers that they give one by one") {
  const std::string mark = GENERATE(".", ",");
  const std::string letters = "00112345678999..,,-e:/ \xb5";
  Random random(2);
  std::string line;
  for (int cell = 0; cell < 30000; ++cell) {
    for (auto size = random.below(10); size > 0; --size) line += letters[random.below(letters.size())];
    line += '\t';
  }
  std::string start = "T\xb0\tb\n";
  for (int row = 0; row < 200; ++row) start += "0" + mark + "5\t1\n";
  const Grid grid = grid_of(start + line + "1\n");
  std::vector<double> numbers;
  grid.try_numbers(201, numbers);
  REQUIRE(numbers.size() == 30001);
  for (std::size_t column = 0; column < numbers.size(); ++column) {
    const auto number = std::isnan(numbers[column]) ? std::nullopt : std::optional(numbers[column]);
    if (number != parse_number(grid.cell(201, column), mark[0])) FAIL(grid.cell(201, column));
  }
}

TEST_CASE("written text is no formula, and reads back as it was") {
  const auto text =
      GENERATE(as<std::string>{}, "=cmd()", "+A1", "-.n[1]K", "@x", "a,b", "x;=1", "say \"hi\"", "a\nb");
  CsvWriter csv{"name", "value"};
  csv.text(text).number(0.1 + 0.2).end_row();
  const std::string written = csv.str().substr(csv.str().find('\n') + 1);
  CHECK((written[0] == '\'' || written[0] == '"'));
  CHECK(grid_of(csv.str()).cell(1, 0) == text);
  CHECK(grid_of(csv.str()).number(1, 1) == 0.1 + 0.2);
}

TEST_CASE("lines end at LF, CR or both") {
  std::string_view text = "a\r\n\nb\rc\nd";
  for (const char* line : {"a", "", "b", "c", "d"}) CHECK(take_line(text) == line);
  CHECK(text.empty());
}

TEST_CASE("durations are read as people write them") {
  for (const char* text : {"5400s", "90 min", "1.5h", "1,5 Std.", "1 h 30 min", "1h30", "1:30:00",
                           "0.01:30:00", "0 days 01:30:00", "0:01:30:00", "90 Minutes"}) {
    CAPTURE(text);
    CHECK(parse_duration_s(text) == 5400);
  }
  for (const char* text : {"90", "1:30", "min", "5 mM", "1:75:00", "1:30:00 PM"})
    CHECK_FALSE(parse_duration_s(text));
  CHECK(parse_duration_s("1:30", ShortClock::minutes_seconds) == 90);
}

TEST_CASE("a date gives each way in which it can be read") {
  const std::vector<double> pi_day{1710421323};
  for (const char* text : {"2024-03-14T13:02:03Z", "3/14/2024 1:02:03 PM", "14.03.24 13:02:03",
                           "14-Mar-2024 13:02:03", "March 14, 2024 1:02:03 pm", "2024/03/14 14:02:03+01:00",
                           "2024/3/14 下午 01:02:03", "Thursday, March 14, 2024 13:02:03"}) {
    CHECK(parse_date_time_s(text) == pi_day);
  }
  CHECK(parse_date_time_s("1.5.3.2").empty());
  const auto days = resolve_dates_s({parse_date_time_s("01/02/2024"), parse_date_time_s("02/02/2024")});
  CHECK(days.value()[1] - days.value()[0] == 86400);
}

TEST_CASE("every well's name reads back") {
  for (unsigned row = 0; row < Well::row_limit; ++row) {
    CHECK(parse_well(well_name({row, 47})) == Well{row, 47});
  }
  CHECK(parse_well("b03") == Well{1, 2});
  for (const char* text : {"A0", "A49", "AG1", "BA1", "A", "1", "A1x"}) CHECK_FALSE(parse_well(text));
}

}  // namespace
}  // namespace kinetrace
