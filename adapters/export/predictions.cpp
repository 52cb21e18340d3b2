#include "adapters/export/predictions.hpp"

#include <fmt/format.h>

#include <set>

#include "adapters/session/proteins.hpp"
#include "adapters/settings/suggest.hpp"
#include "adapters/tables/header_words.hpp"
#include "adapters/tables/table_columns.hpp"
#include "adapters/tables/table_times.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"
#include "lib/run/describe.hpp"

namespace kinetrace {
namespace {

constexpr std::size_t most_dosings = 200;
/// A series takes as long to run as this many times take to report.
constexpr std::size_t least_counted_times = 20;

Questions read_question_table(const Grid& grid, std::size_t header_row) {
  Questions questions{grid.file_name()};
  const std::vector<std::size_t> rows = data_rows(grid, header_row);
  std::vector<double> times(rows.size());
  std::vector<std::size_t> input_columns;
  OptionalColumn series_column;
  OptionalColumn group_column;
  for (std::size_t column = 0; column < grid.row(header_row).size(); ++column) {
    const std::string_view header = grid.cell(header_row, column);
    if (const auto input = input_name(header)) {
      if (std::ranges::count(questions.inputs, *input) > 0)
        throw InputError("{}: {} heads two columns. Keep one.", grid.place(header_row), *input);
      questions.inputs.push_back(*input);
      input_columns.push_back(column);
    } else if (table_time_unit(header) && !std::exchange(questions.has_times, true)) {
      std::vector<CellAddress> cells;
      cells.reserve(rows.size());
      for (const std::size_t row : rows) cells.push_back({row, column});
      TableTimes read = read_times(grid, cells, header, {});
      times = std::move(read.values);
      questions.time_unit = read.unit;
    } else if (folds_to(header, {"group", "cellline"})) {
      group_column = column;
    } else if (heads_series(header) && !series_column) {
      series_column = column;
    } else if (!header.empty()) {
      questions.other_columns.emplace_back(header);
    }
  }

  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    std::vector<double> levels;
    levels.reserve(input_columns.size());
    for (std::size_t input = 0; input < input_columns.size(); ++input)
      levels.push_back(read_level(grid, {rows[at], input_columns[input]}, questions.inputs[input]));
    const auto text = [&](OptionalColumn column) {
      return std::string(column ? grid.cell(rows[at], *column) : "");
    };
    const std::string name = text(series_column);
    if (series_column && name.empty()) refuse_empty_label(grid, header_row, {rows[at], *series_column});
    if (!std::isfinite(times[at])) throw InputError("{}: the time is missing.", grid.place(rows[at]));
    const std::string key = series_column ? name : fmt::format("{}", fmt::join(levels, " "));
    const auto [place, is_new] = places.try_emplace({text(group_column), key}, questions.series.size());
    if (is_new) questions.series.push_back({name, text(group_column)});
    const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    if (!std::ranges::equal(questions.series[place->second].rows.try_emplace(times[at], levels).first->second,
                            levels, same)) {
      throw InputError(
          "{}: the series {} has other inputs at this time in an earlier row. Give it another name.",
          grid.place(rows[at]), name);
    }
  }
  if (questions.series.empty()) throw InputError("{}: there is no row below the header.", grid.file_name());
  return questions;
}

/// The run's input of that name, or else the species, or all sites of the protein, that it inhibits.
std::vector<Index> agents_named(const std::string& name, const Names& names, const std::string& file_name) {
  if (const Index input = NameIndex(names.inputs).find(name); input != no_index)
    return {static_cast<Index>(names.species.size()) + input};
  if (!name.starts_with("inhibit:")) {
    throw InputError("{}: the run has no input {}, so nothing is known of its effect.{}", file_name, name,
                     suggest_name(name, names.inputs));
  }
  const std::string_view subject = std::string_view(name).substr(name.find(':') + 1);
  const Index whole = NameIndex(names.species).find(subject);
  std::vector<Index> blocked;
  for (Index species = 0; species < names.species.size(); ++species) {
    const std::string_view protein = protein_of_site(names.species[species]);
    if (species == whole || (!protein.empty() && equals_ignoring_case(protein, subject)))
      blocked.push_back(species);
  }
  if (blocked.empty()) {
    throw InputError("{}: {} is neither an input of the run nor an inhibitor of one of its species.{}",
                     file_name, name, suggest_name(subject, names.species));
  }
  return blocked;
}

void check_other_columns(const Questions& questions, const Names& names) {
  const NameIndex species(names.species);
  for (const std::string& column : questions.other_columns) {
    if (species.find(column) != no_index) continue;
    throw InputError(
        "{}: the column \"{}\" is not series, time, group or an input such as stim:{} or inhibit:{}.",
        questions.file_name, column, column, column);
  }
}

/// One group's answers.
class Answerer {
 public:
  Answerer(const Questions& questions, const GroupResults& fitted)
      : questions_(questions), predictor_(*fitted.results.predictor), answers_{fitted.group, fitted.names} {
    answers_.names.series.clear();
    answers_.results.tempo = Tempo::refine;
    check_other_columns(questions, fitted.names);
    for (const std::string& input : questions.inputs)
      agents_.push_back(agents_named(input, fitted.names, questions.file_name));
    const auto from = seconds_per(questions.time_unit);
    const auto to = seconds_per(fitted.names.time_unit);
    if (from && !to) {
      throw InputError(
          "{}: its times are in {}, but the run's have no unit. Give the run one with --time-unit.",
          questions.file_name, questions.time_unit);
    }
    if (from && to) time_scale_ = *from / *to;
  }

  std::vector<double> times_of(const Questions::Series& series) const {
    if (!questions_.has_times) return {usual_times(predictor_).begin(), usual_times(predictor_).end()};
    std::vector<double> times;
    times.reserve(series.rows.size());
    for (const auto& [time, levels] : series.rows) times.push_back(time * time_scale_);
    return times;
  }

  /// Neighbours with the same times are run together.
  void ask(const Questions::Series& series) {
    if (std::vector<double> times = times_of(series); times != times_) {
      answer_those_waiting();
      times_ = std::move(times);
    }
    waiting_.push_back(treatment_of(series));
    answers_.names.series.push_back(series.name.empty() ? describe_treatment(waiting_.back(), answers_.names)
                                                        : series.name);
  }

  GroupResults finish() && {
    answer_those_waiting();
    for (const auto& [sentences, series] : doubtful_)
      answers_.results.caveats.push_back(fmt::format("Predicting {}: {}", list_some(series), sentences));
    return std::move(answers_);
  }

 private:
  Treatment treatment_of(const Questions::Series& series) const {
    Treatment treatment;
    std::vector<double> held(agents_.size());
    for (const auto& [time, levels] : series.rows) {
      const double from = time == series.rows.begin()->first
                              ? std::min({usual_times(predictor_).front(), 0.0, time * time_scale_})
                              : time * time_scale_;
      for (std::size_t input = 0; input < held.size(); ++input) {
        if (std::isnan(levels[input]) || std::exchange(held[input], levels[input]) == levels[input]) continue;
        for (const Index agent : agents_[input]) treatment.push_back({from, agent, levels[input]});
      }
    }
    if (treatment.size() > most_dosings) {
      throw InputError("{}: the inputs of {} change {} times, and the limit is {}.", questions_.file_name,
                       series.name, treatment.size(), most_dosings);
    }
    return treatment;
  }

  void answer_those_waiting() {
    auto series = static_cast<Index>(answers_.names.series.size() - waiting_.size());
    for (const Prediction& one : predict(predictor_, std::exchange(waiting_, {}), times_)) {
      if (one.refusal) throw InputError("{}: {}", questions_.file_name, one.refusal.text());
      for (std::size_t row = 0; row < times_.size(); ++row) {
        for (Index species = 0; species < answers_.names.species.size(); ++species) {
          const std::size_t at = species * times_.size() + row;
          answers_.results.forecasts.push_back(
              {series, species, times_[row], one.mean[at], one.low[at], one.high[at]});
        }
      }
      if (const std::string why = describe_novelty(one.novelty, answers_.names); !why.empty())
        doubtful_[why].push_back(answers_.names.series[series]);
      ++series;
    }
  }

  const Questions& questions_;
  const Predictor& predictor_;
  GroupResults answers_;
  std::vector<std::vector<Index>> agents_;
  double time_scale_ = 1;
  std::vector<double> times_;
  std::vector<Treatment> waiting_;
  std::map<std::string, std::vector<std::string>> doubtful_;
};

}  // namespace

Questions read_questions(const SourceFile& file) {
  const auto is_input = [](std::string_view cell) { return input_name(cell).has_value(); };
  const auto is_time = [](std::string_view cell) { return time_header_unit(cell).has_value(); };
  for (const auto heads : {+is_input, +is_time}) {
    for (const Grid& grid : file.grids()) {
      for (std::size_t row = 0; row < grid.rows(); ++row) {
        if (std::ranges::any_of(grid.row(row), heads)) return read_question_table(grid, row);
      }
    }
  }
  throw InputError(
      "{}: no header has a time or an input. Give columns such as series, time, stim:EGF and inhibit:MEK.",
      file.name());
}

RunResults answer_questions(const Questions& questions, const RunResults& results, std::size_t most_values) {
  RunResults answers{.tempo = Tempo::refine,
                     .frames = results.frames,
                     .provisional = results.provisional,
                     .final = results.final};
  std::vector<std::string> groups;
  groups.reserve(results.groups.size());
  for (const GroupResults& group : results.groups) groups.push_back(group.group);
  for (const Questions::Series& series : questions.series) {
    if (!series.group.empty() && NameIndex(groups).find(series.group) == no_index)
      throw InputError("{}: the run has no group {}.{}", questions.file_name, series.group,
                       suggest_name(series.group, groups));
  }
  std::size_t values = 0;
  for (const GroupResults& group : results.groups) {
    if (!group.results.predictor) continue;
    Answerer answerer(questions, group);
    std::vector<const Questions::Series*> asked;
    for (const Questions::Series& series : questions.series) {
      if (!series.group.empty() && !equals_ignoring_case(series.group, group.group)) continue;
      asked.push_back(&series);
      values += std::max(answerer.times_of(series).size(), least_counted_times) * group.names.species.size();
    }
    if (values > most_values) {
      throw InputError(
          "{}: that is more than the limit of {} predicted values. Ask for fewer series or times at once.",
          questions.file_name, most_values);
    }
    for (const Questions::Series* series : asked) answerer.ask(*series);
    answers.groups.push_back(std::move(answerer).finish());
  }
  if (answers.groups.empty())
    throw InputError(
        "There is no model to predict with. It takes a refined result, of species that are read one by one.");
  return answers;
}

}  // namespace kinetrace
