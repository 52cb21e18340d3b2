#include "adapters/report/report.hpp"

#include <array>
#include <cmath>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "adapters/common/number_text.hpp"
#include "adapters/json/results_json.hpp"
#include "lib/core/random.hpp"
#include "tests/support/catch.hpp"
#include "tools/monitor/view.hpp"

namespace kinetrace {
namespace {

using nlohmann::json;

/// Results as of `frames`, with states of species A at the times from `first` on, all with this mean.
RunResults results_at(Tempo tempo, int first, int frames, double mean = 1) {
  GroupResults group{.names = {{"A", "B"}, {"stim:L"}, {"well"}}};
  group.results.time = frames;
  group.results.edges = {{2, 0, 0.9, -1, 0.1}, {0, 1, 0.5, no_value, 0}};
  for (int time = first; time <= frames; ++time)
    group.results.states.push_back({0, 0, 1.0 * time, mean, 0.1});
  group.results.forecasts = {{0, 0, frames + 1.0, mean, 0, 2}};
  return {.tempo = tempo, .frames = static_cast<std::uint64_t>(frames), .groups = {group}};
}

json shown_by(monitor::View& view) { return json::parse(view.state(0))["update"]["results"]; }

TEST_CASE("JSON names sources and writes null for what is not a number") {
  const json group = json::parse(results_json(results_at(Tempo::step, 1, 2, 1.23456789)))["groups"][0];
  CHECK(group["edges"][0]["source"] == "stim:L");
  CHECK(group["edges"][1]["weight"].is_null());
  CHECK(group["curves"][0]["mean"][0] == 1.234568);
  CHECK(group["curves"][0]["reading"][0].is_null());
}

TEST_CASE("rounded numbers are those of printf, also at ties and powers of ten") {
  std::vector<double> values = {0, HUGE_VAL, 1e300, 5e-324};
  Random random(1);
  for (int exponent = -7; exponent <= 16; ++exponent) {
    const double power = std::pow(10.0, exponent);
    for (const double near : {1.0, 0.99995, 0.99999995, 0.9999999995, 0.125, 0.12345, 0.12345675}) {
      for (const double towards : {0.0, near * power, HUGE_VAL})
        values.push_back(std::nextafter(near * power, towards));
    }
    for (int draw = 0; draw < 300; ++draw) values.push_back(power * (2 * random.uniform() - 1));
  }
  for (const int digits : {1, 4, 7, 9, 15}) {
    for (const double value : values) {
      std::array<char, 32> expected{};
      REQUIRE(std::snprintf(expected.data(), expected.size(), "%.*g", digits, value) > 0);
      std::string text;
      append_rounded(text, value, digits);
      REQUIRE(text == expected.data());
    }
  }
}

TEST_CASE("a thinned curve keeps its last point") {
  const json group = json::parse(results_json(results_at(Tempo::step, 1, 25), {1, 10}))["groups"][0];
  CHECK(group["edges"].size() == 1);
  CHECK(group["curves"][0]["time"] == json({1, 4, 7, 10, 13, 16, 19, 22, 25}));
}

TEST_CASE("short curves are whole, and too many species lose theirs instead") {
  GroupResults group{.names = {std::vector<std::string>(100, "site"), {}, {"series"}}};
  for (int time = 0; time < 10; ++time) {
    for (Index species = 0; species < 100; ++species)
      group.results.states.push_back({0, species, 1.0 * time, 1, 0.1});
  }
  const json curves = json::parse(curves_json(group, {.most_states = 100}));
  CHECK(curves.size() == 20);
  CHECK(curves.back()["time"].size() == 10);
}

TEST_CASE("the monitor forgets the states that an exclusion has taken away") {
  for (const auto& [first, last] : {std::pair(1, 3), std::pair(4, 6)}) {
    monitor::View view("");
    view.take({.body = results_at(Tempo::refine, 1, 6)});
    RunResults after = results_at(Tempo::refine, first, last);
    after.frames = 6;
    after.setup.exclusions.emplace_back();
    view.take({.body = after});
    CHECK(json::parse(view.curves(0, 0))[0]["time"] == json({first, first + 1, last}));
  }
}

TEST_CASE("the monitor shows the last refine's findings beside later steps") {
  const auto refine_at = [](int frames) {
    RunResults refined = results_at(Tempo::refine, 1, frames);
    refined.groups[0].results.kinases = {{0, 0, 1.0 * frames, 2, 0.1, 5}};
    return refined;
  };
  monitor::View view("");
  view.take({.body = refine_at(2)});
  view.take({.body = results_at(Tempo::step, 20, 20)});
  CHECK(shown_by(view)["groups"][0]["kinases"][0]["time"] == json({2}));
  view.take({.body = refine_at(3)});
  CHECK(shown_by(view)["frames"] == 20);
  CHECK(shown_by(view)["groups"][0]["kinases"][0]["time"] == json({3}));
}

TEST_CASE("the monitor keeps the prior and the wells' readings, which steps do not bring") {
  monitor::View view("");
  RunResults refined = results_at(Tempo::refine, 1, 2);
  refined.setup = {.prior = {{0, 1, 0.5, -1}},
                   .readings = {{3, 1, 0, 7}, {3, 1, 1, no_value, Flag::saturated}}};
  view.take({.body = refined});
  view.take({.body = results_at(Tempo::step, 9, 9)});
  CHECK(json::parse(view.state(0))["update"]["prior"] == json::parse("[[0,1,-1]]"));
  CHECK(json::parse(view.wells()) ==
        json::parse(R"([{"sample":3,"channel":1,"time":[0,1],"value":[7,null],"flags":"os"}])"));
}

TEST_CASE("of very many series only the first have curves, and those are whole") {
  RunResults results = results_at(Tempo::step, 1, 0);
  GroupResults& group = results.groups[0];
  group.names.series.resize(5000, "series");
  for (Index series = 0; series < 5000; ++series) {
    for (const double time : {0.0, 0.1, 0.2}) group.results.states.push_back({series, 0, time, 1, 0.1});
  }
  const json curves = json::parse(curves_json(group, {.most_states = 1000}));
  CHECK(curves.size() == 100);
  CHECK(curves.back()["time"] == json({0, 0.1, 0.2}));
  CHECK(json::parse(curves_json(group)).size() == 5000);
}

TEST_CASE("no text can end a report's data early") {
  const std::string text = "</script><!--<script>";
  const std::string html = report_html({.title = text + "\xff",
                                        .summary_json = json({{"file", text}}).dump(2),
                                        .figures = {{.title = text}},
                                        .tables = {{.rows = {{text}}}}});
  const std::size_t start = html.find('>', html.find("<script id=\"report\"")) + 1;
  const json data = json::parse(html.substr(start, html.find('<', start) - start));
  CHECK(data["title"] == text + "\uFFFD");
  CHECK(data["summary"]["file"] == text);
  CHECK(data["figures"][0]["title"] == text);
  CHECK(data["tables"][0]["rows"][0][0] == text);
}

TEST_CASE("the monitor's curves are refined as far as the refine reaches, and stepped after") {
  monitor::View view("");
  for (int frame = 1; frame <= 4; ++frame) view.take({.body = results_at(Tempo::step, frame, frame, 1)});
  view.take({.body = results_at(Tempo::refine, 1, 2, 5)});
  view.take({.body = results_at(Tempo::step, 1, 5, 1)});
  const json curve = json::parse(view.curves(0, 0))[0];
  CHECK(curve["mean"] == json({5, 5, 1, 1, 1}));
  REQUIRE(curve["forecasts"].size() == 1);
  CHECK(curve["forecasts"][0]["time"] == 6);
}

TEST_CASE("the monitor shows a refine until the steps are well ahead, and final results for good") {
  monitor::View view("");
  view.take({.body = results_at(Tempo::refine, 1, 10)});
  view.take({.body = results_at(Tempo::step, 11, 11)});
  CHECK(shown_by(view)["frames"] == 10);
  view.take({.body = results_at(Tempo::step, 20, 20)});
  view.take({.body = results_at(Tempo::refine, 1, 11)});
  CHECK(shown_by(view)["frames"] == 20);
  RunResults last = results_at(Tempo::refine, 1, 20);
  last.final = true;
  view.take({.body = last});
  view.take({.body = results_at(Tempo::step, 1, 20)});
  CHECK(shown_by(view)["final"] == true);
}

TEST_CASE("the monitor keeps a bounded number of networks, spread over the whole run") {
  monitor::View view("");
  for (int frame = 1; frame <= 3000; ++frame) view.take({.body = results_at(Tempo::step, frame, frame)});
  const json moments = json::parse(view.state(0))["update"]["new_moments"];
  CHECK(moments.size() <= 120);
  double before = 0;
  for (const json& moment : moments) {
    const double time = moment["groups"][0]["time"];
    CHECK(time - std::exchange(before, time) <= 100);
  }
  CHECK(before > 2900);
}

TEST_CASE("a history keeps its newest states") {
  monitor::GroupHistory history;
  for (int frame = 1; frame <= 100; ++frame)
    history.take(results_at(Tempo::step, frame, frame).groups[0], Tempo::step, 16);
  const std::vector<Estimate> states = history.curves(0).results.states;
  CHECK(states.size() <= 10);
  CHECK(states.back().time == 100);
}

}  // namespace
}  // namespace kinetrace
