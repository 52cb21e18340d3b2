#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <system_error>

#include "adapters/common/files.hpp"
#include "adapters/export/one_line.hpp"
#include "adapters/layout/layout.hpp"
#include "adapters/sources/load.hpp"
#include "adapters/tables/csv_writer.hpp"
#include "tools/cli/settings_arguments.hpp"
#include "tools/convert/layout_summary.hpp"

namespace kinetrace::cli {
namespace {

void flush_to_output(CsvWriter& csv) {
  const std::string text = csv.take();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

std::string as_cell(std::string_view text) { return CsvWriter().text(text).take(); }

void print_listing(const Listing& listing, CsvWriter& csv) {
  static constexpr std::array<std::string_view, 4> flags{"ok", "missing", "saturated", "excluded"};
  std::vector<std::string> samples;
  // For each sample and flag, the last two cells.
  std::vector<std::string> endings;
  for (const Sample& sample : listing.samples) {
    samples.push_back(as_cell(sample.name));
    for (const std::string_view flag : flags)
      endings.push_back(CsvWriter().cells(flag).text(sample.plate).take());
  }
  std::vector<std::string> channels(listing.channels.size());
  std::ranges::transform(listing.channels, channels.begin(), as_cell);
  double time = no_value;
  std::string time_cell;
  listing.replay([&](std::span<const Reading> readings) {
    for (const Reading& reading : readings) {
      if (reading.time != time && !(std::isnan(reading.time) && std::isnan(time))) {
        time = reading.time;
        time_cell = CsvWriter().number(time, 15).take();
      }
      csv.cells(samples[reading.sample])
          .cells(channels[reading.channel])
          .cells(time_cell)
          .number(reading.value);
      csv.cells(endings[reading.sample * flags.size() + static_cast<std::size_t>(reading.flag)]).end_row();
      if (csv.str().size() > 60'000) flush_to_output(csv);
    }
  });
}

void print_layout(const Layout& layout, CsvWriter& csv) {
  for (const Layout::Row& row : layout.rows) {
    for (std::size_t column = 0; column < layout.columns.size(); ++column) {
      const std::string& value = row.values[column];
      csv.text(row.sample).text(layout.columns[column]).cells("").text(value);
      csv.cells(value.empty() ? "missing" : "ok").text(row.plate).end_row();
    }
  }
}

class Convert : public Command {
 public:
  CommandHelp help() const override {
    return {"convert",
            "Print an export, table or layout as tidy CSV, and say how it was understood",
            {"kinetrace convert plate.xlsx > readings.csv", "kinetrace convert layout.toml"}};
  }

  std::vector<Argument> arguments() override {
    return with_reading_arguments({{"FILE", "An instrument's export, a table or a layout", &path_, true}},
                                  flags_);
  }

  int run() override {
    const LoadOptions options = load_settings(flags_).load;
    const std::string bytes = read_file(path_);
    const SourceFile file(bytes, path_);
    CsvWriter csv{"sample", "channel", "time", "value", "flag", "plate"};
    const auto contents = list_readings_or_layout(file, options);
    if (const auto* layout = std::get_if<Layout>(&contents)) {
      fmt::print(stderr, "This file was taken as a layout or sample sheet, not as readings.\n");
      print_layout(*layout, csv);
      flush_to_output(csv);
      for (const std::string& line : summarise_layout(*layout, options))
        fmt::print(stderr, "{}\n", on_one_line(line));
    } else {
      const auto& listing = std::get<Listing>(contents);
      for (const std::string& note : listing.notes) fmt::print(stderr, "{}\n", note);
      print_listing(listing, csv);
      flush_to_output(csv);
    }
    return 0;
  }

 private:
  std::string path_;
  SettingsFlags flags_;
};

const Registered<Convert> convert_command;

}  // namespace
}  // namespace kinetrace::cli
