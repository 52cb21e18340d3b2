#include <cmath>
#include <map>
#include <sstream>

#include "lib/run/number_words.hpp"
#include "tests/support/catch.hpp"

namespace kinetrace::testing {

TEST_CASE("a time is written in the unit that suits it, whatever the run's") {
  CHECK(time_in_words(45, "s") == "45 s");
  CHECK(time_in_words(0.25, "min") == "15 s");
  CHECK(time_in_words(1500, "s") == "25 min");
  CHECK(time_in_words(1000, "s") == "16 min 40 s");
  CHECK(time_in_words(119.9, "s") == "2 min");
  CHECK(time_in_words(-90, "s") == "-1.5 min");
  CHECK(time_in_words(125, "min") == "2 h 5 min");
  CHECK(time_in_words(168, "h") == "7 d");
  CHECK(time_in_words(0, "min") == "0 min");
  CHECK(time_in_words(1234.5, "") == "time 1234.5");
  CHECK(rough_time_in_words(437.9, "s", 0) == "7 min");
  CHECK(rough_time_in_words(47870, "s", 0) == "13 h");
  CHECK(rough_time_in_words(47870, "s", 46800) == "13.3 h");
  CHECK(rough_time_in_words(437.9, "", 0) == "time 440");
}

TEST_CASE("a rough time reads back to within a twentieth of what has passed since the treatment") {
  const std::map<std::string, double> seconds{{"s", 1}, {"min", 60}, {"h", 3600}, {"d", 86400}};
  for (const double since_share : {0.0, 0.8}) {
    for (int step = 0; step < 250; ++step) {
      const double time_s = 0.01 * std::pow(1.09, step);
      std::istringstream words(rough_time_in_words(time_s / 60, "min", since_share * time_s / 60));
      double sum_s = 0;
      double count = 0;
      for (std::string unit; words >> count >> unit;) sum_s += count * seconds.at(unit);
      INFO(words.str());
      CHECK(std::abs(sum_s - time_s) <= 1.0001 * (1 - since_share) * time_s / 20);
    }
  }
}

}  // namespace kinetrace::testing
