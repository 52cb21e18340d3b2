#include "adapters/wire/codec.hpp"

#include <cmath>

#include "adapters/common/error.hpp"
#include "adapters/common/files.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/wire/examples.hpp"

namespace kinetrace::testing {
namespace {

std::string bytes_of(const wire::Message& message) { return wire::encode(message.header, message.body); }

std::filesystem::path golden_message(const wire::Message& message) {
  return source_path(fmt::format("tests/wire/golden/message-{:02}.bin", message.header.sequence));
}

}  // namespace

TEST_CASE("every kind of message survives encoding, at any alignment") {
  for (const wire::Message& message : example_messages()) {
    const std::string shifted = " " + bytes_of(message);
    const wire::Message decoded = wire::decode(std::string_view(shifted).substr(1));
    CHECK(decoded.body.index() == message.body.index());
    CHECK(bytes_of(decoded) == bytes_of(message));
  }
  CHECK(*wire::decode(bytes_of(example_messages()[0])).as<RunDescription>() ==
        *example_messages()[0].as<RunDescription>());
}

TEST_CASE("a sample keeps its batch") {
  const RunDescription description{.samples = {{.name = "A1", .batch = "Monday"}}};
  CHECK(*wire::decode(wire::encode({}, description)).as<RunDescription>() == description);
}

TEST_CASE("doses keep their units, and results their validation and the outcomes of their suggestions") {
  const RunDescription description{.dose_units = {{"inhibit:MEK", "uM", 5}}};
  CHECK(*wire::decode(wire::encode({}, description)).as<RunDescription>() == description);
  GroupResults group{.suggestion_texts = {{.treatment = "EGF"}}};
  group.results.suggestions = {
      {.actions = {{{.time = 20}}}, .action_count = 1, .if_absent = 3, .to_obtain = true}};
  group.results.validation = {.overall = {"", 1, 2, 0.9}, .conditions = {{"EGF", 3, 4, 0.8}}};
  const wire::Message decoded = wire::decode(wire::encode({}, wire::Predictions{7, {.groups = {group}}}));
  const GroupResults& found = decoded.as<wire::Predictions>()->results.groups.at(0);
  const Suggestion& suggestion = found.results.suggestions.at(0);
  CHECK((suggestion.actions[0].time == 20 && suggestion.if_absent == 3 && suggestion.to_obtain));
  CHECK(found.suggestion_texts.at(0).treatment == "EGF");
  CHECK(found.results.validation.conditions.at(0).look_up_error == 4);
}

TEST_CASE("the golden messages still mean what they meant") {
  for (const wire::Message& message : example_messages()) {
    INFO(golden_message(message));
    CHECK(bytes_of(wire::decode(read_file(golden_message(message)))) == bytes_of(message));
  }
}

TEST_CASE("write the golden messages that are missing", "[.golden]") {
  for (const wire::Message& message : example_messages()) {
    if (!std::filesystem::exists(golden_message(message)))
      replace_file(golden_message(message), bytes_of(message));
  }
}

TEST_CASE("a frame keeps the bits of every value and time") {
  const double infinity = std::numeric_limits<double>::infinity();
  const Frame frame{{{0, 0, 0.0, no_value}, {0, 0, -0.0, -infinity}, {0, 0, 0.0, 5e-324}}, {}};
  const std::vector<Reading> readings = wire::decode(wire::encode_event({}, frame)).as<Frame>()->readings;
  REQUIRE(readings.size() == 3);
  CHECK(std::isnan(readings[0].value));
  CHECK(readings[1].value == -infinity);
  CHECK(std::signbit(readings[1].time));
  CHECK(readings[2].value == 5e-324);
  CHECK(readings[2].channel == 0);
}

TEST_CASE("a message with any bit flipped, or cut anywhere, is refused") {
  const std::string good = bytes_of(example_messages()[3]);
  for (std::size_t bit = 0; bit < 8 * good.size(); ++bit) {
    std::string bad = good;
    bad[bit / 8] ^= 1 << (bit % 8);
    CHECK_THROWS_AS(wire::decode(bad), InputError);
  }
  for (std::size_t size = 0; size < good.size(); ++size)
    CHECK_THROWS_AS(wire::decode(good.substr(0, size)), InputError);
}

TEST_CASE("a column of the wrong length is refused by name") {
  std::string bytes = wire::encode_event({}, Frame{{{0, 0, 1, 1}, {0, 1, 2, 1}, {0, 2, 3, 1}}, {}});
  const double first_time = 1;
  const double second_time = 2;
  const auto text = [](const double& value) { return std::string(reinterpret_cast<const char*>(&value), 8); };
  bytes[bytes.find(text(first_time) + text(second_time)) - 4] = 2;
  bytes.resize(bytes.size() - 4);
  wire::seal(bytes);
  CHECK_THROWS_WITH(wire::decode(bytes), mentions("Readings.time has 2 entries for 3 values"));
}

TEST_CASE("results that point past their names are refused") {
  RunResults results = *example_messages()[16].as<RunResults>();
  results.groups[0].results.edges[0].target = 2;
  CHECK_THROWS_WITH(wire::decode(wire::encode_results({}, results)), mentions("edges"));
}

TEST_CASE("edges and their events keep their support") {
  RunResults results = *example_messages()[16].as<RunResults>();
  results.groups[0].results.edges.push_back({0, 1, 0.5, 1, 1, Support::perturbed});
  results.groups[0].edge_events[0].edge.support = Support::prior;
  const GroupResults group = wire::decode(wire::encode_results({}, results)).as<RunResults>()->groups.at(0);
  CHECK(group.results.edges.at(0).support == Support::timing);
  CHECK(group.results.edges.at(1).support == Support::perturbed);
  CHECK(group.edge_events.at(0).edge.support == Support::prior);
}

TEST_CASE("a topic has the names and its own part") {
  const RunResults all = *example_messages()[16].as<RunResults>();
  const GroupResults group =
      wire::decode(wire::encode_results({}, all, "couplings")).as<RunResults>()->groups.at(0);
  CHECK(group.names.species == all.groups[0].names.species);
  CHECK(group.results.couplings.size() == 1);
  CHECK(group.results.edges.empty());
  CHECK(group.results.states.empty());
}

}  // namespace kinetrace::testing
