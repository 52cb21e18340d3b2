// PEtab 2. An experiment says when each of its conditions starts, and a condition what it sets.
#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>

#include "adapters/layout/readers.hpp"
#include "adapters/tables/table_builder.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

/// By condition, the value that it gives each target, as written.
using PetabChanges = std::map<std::string, std::map<std::string, std::string>, std::less<>>;
/// By target, its level from each time on.
using PetabLevels = std::map<std::string, std::map<double, double>>;

bool has_petab_columns(const Grid& grid, std::initializer_list<std::string_view> names) {
  return std::ranges::all_of(
      names, [&](std::string_view name) { return std::ranges::count(grid.row(0), name) == 1; });
}

bool is_petab_conditions(const std::filesystem::path& path) {
  std::array<char, 256> start{};
  if (path.extension() != ".tsv" || !std::filesystem::is_regular_file(path)) return false;
  std::ifstream(path).read(start.data(), start.size());
  std::string_view text(start.data(), start.size());
  const std::string_view header = take_line(text);
  return header.find("targetId") != std::string_view::npos &&
         header.find("targetValue") != std::string_view::npos;
}

PetabChanges changes_beside(const std::filesystem::path& experiments, std::vector<std::string>& notes) {
  std::set<std::filesystem::path> paths;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(
           experiments.has_parent_path() ? experiments.parent_path() : ".", error)) {
    if (is_petab_conditions(entry.path())) paths.insert(entry.path());
  }
  PetabChanges changes;
  for (const auto& path : paths) {
    const Grid grid = read_grids(path)[0];
    const Header header = Header::require(grid, {"conditionId", "targetId", "targetValue"});
    const std::size_t condition = header.at("conditionId"), target = header.at("targetId"),
                      value = header.at("targetValue");
    for (const std::size_t row : data_rows(grid, header.row())) {
      const std::string written = layout_value(grid, row, value);
      auto& own = changes[std::string(grid.cell(row, condition))];
      if (own.try_emplace(std::string(grid.cell(row, target)), written).first->second != written)
        throw InputError(
            "{}: condition \"{}\" sets {} differently elsewhere. Keep one problem's tables in the folder.",
            grid.place(row), grid.cell(row, condition), grid.cell(row, target));
    }
    notes.push_back(fmt::format("The conditions were taken from {}.", path.filename().string()));
  }
  return changes;
}

class PetabExperiments {
 public:
  explicit PetabExperiments(const Grid& grid) : grid_(grid), layout_{grid.file_name(), {"condition"}} {}

  Layout read() && {
    const PetabChanges changes = changes_beside(grid_.file_name(), layout_.notes);
    const Header header = Header::require(grid_, {"experimentId", "time", "conditionId"});
    const std::size_t experiment = header.at("experimentId"), time = header.at("time"),
                      condition = header.at("conditionId");
    for (const std::size_t row : data_rows(grid_, header.row())) {
      const std::string name(grid_.cell(row, experiment));
      if (levels_.try_emplace(name).second) layout_.rows.push_back({name, "", {name}, grid_.place(row)});
      if (grid_.cell(row, condition).empty()) continue;
      const auto own = changes.find(grid_.cell(row, condition));
      if (own == changes.end())
        throw InputError(
            "{}: no table of conditions in this folder has \"{}\". Put it there, as a .tsv file.",
            grid_.place(row), grid_.cell(row, condition));
      apply(own->second, {row, time}, levels_[name]);
    }
    for (const auto& [target, holds_doses] : targets_) {
      if (holds_doses) add_input(target);
      if (!holds_doses)
        layout_.notes.push_back(
            fmt::format("The conditions set \"{}\" to more than doses, so it was left out.", target));
    }
    return std::move(layout_);
  }

 private:
  /// What the cells were equilibrated with, at time "-inf", holds at time 0 unless that sets it anew.
  void apply(const std::map<std::string, std::string>& change, CellAddress time, PetabLevels& levels) {
    const bool is_before = grid_.cell(time.row, time.column) == "-inf";
    const auto start = is_before ? 0 : grid_.try_number(time.row, time.column);
    if (!start)
      throw InputError("{}: the time must be a number or -inf.", grid_.place(time.row, time.column));
    for (const auto& [target, written] : change) {
      const double level = parse_number(written).value_or(-1);
      targets_.try_emplace(target, true).first->second &= level >= 0;
      if (!is_before || !levels[target].contains(*start)) levels[target][*start] = level;
    }
  }

  /// A target that has one level throughout is no input.
  void add_input(const std::string& target) {
    std::vector<std::string> schedules;
    for (const Layout::Row& row : layout_.rows) {
      std::string& text = schedules.emplace_back();
      double last = 0;
      for (const auto& [time, level] : levels_[row.sample][target]) {
        if (std::exchange(last, level) == level) continue;
        text += fmt::format("{}{}", text.empty() ? "" : "; ", level);
        if (time != 0) text += fmt::format(" at {}", time);
      }
    }
    if (std::ranges::count(schedules, schedules[0]) == std::ssize(schedules) &&
        schedules[0].find(" at ") == std::string::npos)
      return;
    if (layout_.columns.size() == layout_column_limit)
      throw InputError("{}: more than the limit of {} inputs.", grid_.file_name(), layout_column_limit - 1);
    layout_.columns.push_back(fmt::format("stim:{}", target));
    for (std::size_t at = 0; at < schedules.size(); ++at)
      layout_.rows[at].values.push_back(schedules[at].empty() ? "0" : schedules[at]);
  }

  const Grid& grid_;
  Layout layout_;
  /// By experiment.
  std::map<std::string, PetabLevels> levels_;
  /// Whether each is only ever set to doses, and never to a formula.
  std::map<std::string, bool> targets_;
};

}  // namespace

std::optional<Layout> read_petab_experiments(const Grid& grid) {
  if (has_petab_columns(grid, {"conditionId", "targetId"})) {
    throw InputError(
        "{}: PEtab 2's conditions do not say when they hold. Give its table of experiments with --layout, "
        "and keep this one in the same folder.",
        grid.file_name());
  }
  if (!has_petab_columns(grid, {"experimentId", "time", "conditionId"})) return std::nullopt;
  return PetabExperiments(grid).read();
}

}  // namespace kinetrace
