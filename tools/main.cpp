#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "adapters/common/error.hpp"
#include "adapters/common/explain.hpp"
#include "adapters/common/version.hpp"
#include "lib/kernels/variant.hpp"
#include "tools/cli/command.hpp"

namespace kinetrace::cli {
namespace {

constexpr int failed = 1;
constexpr int bad_input = 2;

CLI::Option* add_argument(CLI::App& app, const Argument& argument, bool* value) {
  return app.add_flag(argument.name, *value, argument.help);
}

template <class T>
CLI::Option* add_argument(CLI::App& app, const Argument& argument, T* value) {
  CLI::Option* option = app.add_option(argument.name, *value, argument.help);
  if constexpr (std::is_same_v<T, std::vector<std::string>>)
    option->allow_extra_args(option->get_positional());
  if constexpr (std::is_same_v<T, std::uint64_t> || std::is_same_v<T, std::optional<std::uint64_t>>) {
    option->check(
        [](const std::string& text) { return text.starts_with('-') ? "must not be negative" : ""; });
  }
  return option;
}

void add_command(CLI::App& program, Command& command, int& status) {
  const CommandHelp help = command.help();
  CLI::App& app = *program.add_subcommand(help.name, help.summary);
  app.footer(fmt::format("Examples:\n  {}", fmt::join(help.examples, "\n  ")));
  for (const Argument& argument : command.arguments()) {
    std::visit([&](auto* value) { add_argument(app, argument, value)->required(argument.required); },
               argument.value);
  }
  app.callback([&] { status = command.run(); });
}

int run_program(int argc, char** argv) {
  CLI::App program("Kinetrace infers cell signalling networks from time courses, as they are measured.",
                   "kinetrace");
  program.set_version_flag("--version", fmt::format("kinetrace {} ({})", version(), kernels::variant()));
  program.require_subcommand(0, 1);
  std::ranges::sort(commands(), {}, [](const auto& command) { return command->help().name; });
  int status = bad_input;
  for (const auto& command : commands()) add_command(program, *command, status);
  program.footer("Start with:\n  kinetrace infer timecourse.csv --out results\n  kinetrace COMMAND --help");
  try {
    program.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return program.exit(error) == 0 ? 0 : bad_input;
  }
  if (program.get_subcommands().empty()) fmt::print(stderr, "{}", program.help());
  return status;
}

}  // namespace
}  // namespace kinetrace::cli

int main(int argc, char** argv) {
  try {
    return kinetrace::cli::run_program(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "kinetrace: {}\n", kinetrace::explain(error));
    const bool is_input = dynamic_cast<const kinetrace::InputError*>(&error) != nullptr;
    return is_input ? kinetrace::cli::bad_input : kinetrace::cli::failed;
  }
}
