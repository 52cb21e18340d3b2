// The engine for Python. Columns cross as plain bytes, so that the module depends on no version of NumPy.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <atomic>
#include <chrono>
#include <future>

#include "adapters/common/effort.hpp"
#include "adapters/common/files.hpp"
#include "adapters/common/thread_workers.hpp"
#include "adapters/common/version.hpp"
#include "adapters/export/folder.hpp"
#include "adapters/export/predictions.hpp"
#include "adapters/export/summary.hpp"
#include "adapters/open/open_run.hpp"
#include "adapters/tables/csv_writer.hpp"
#include "lib/kernels/variant.hpp"
#include "lib/run/response_columns.hpp"

namespace kinetrace {
namespace {

namespace py = pybind11;
using pybind11::literals::operator""_a;

struct Outcome {
  Inference inference;
  Provenance provenance;
  bool all_edges = false;
  /// The files that were read, which save() must not replace.
  std::vector<std::filesystem::path> inputs;
};

template <class Row, class Field>
py::bytes column(const std::vector<Row>& rows, Field field) {
  using Value = std::remove_cvref_t<std::invoke_result_t<Field, const Row&>>;
  std::vector<Value> values;
  values.reserve(rows.size());
  for (const Row& row : rows) values.push_back(std::invoke(field, row));
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)};
}

py::dict suggestion_columns(const GroupResults& group, bool to_obtain) {
  py::list ranks, actions, targets, gains, reasons;
  for (std::size_t place = 0; place < group.suggestion_texts.size(); ++place) {
    if (group.results.suggestions[place].to_obtain != to_obtain) continue;
    const SuggestionText& text = group.suggestion_texts[place];
    ranks.append(ranks.size() + 1);
    actions.append(text.action);
    targets.append(text.target);
    gains.append(group.results.suggestions[place].gain);
    reasons.append(text.reason);
  }
  return py::dict("rank"_a = ranks, "action"_a = actions, "target"_a = targets, "gain"_a = gains,
                  "reason"_a = reasons);
}

py::dict validation_columns(const Validation& validation) {
  using Score = Validation::Score;
  py::list names;
  for (const Score& score : validation.conditions) names.append(score.name);
  return py::dict("condition"_a = names, "error"_a = column(validation.conditions, &Score::error),
                  "look_up_error"_a = column(validation.conditions, &Score::look_up_error),
                  "covered"_a = column(validation.conditions, &Score::covered));
}

py::dict response_columns(const Responses& responses, const Names& names) {
  const std::vector<TreatmentText> treatments = describe_treatments(responses, names);
  py::list inputs;
  std::array<py::list, response_words.size()> words;
  for (const ResponseRow& row : responses.rows) {
    inputs.append(treatments[row.treatment].input);
    const auto cells = response_words_of(row, responses, treatments[row.treatment]);
    for (std::size_t word = 0; word < words.size(); ++word) words[word].append(cells[word]);
  }
  py::dict table("species"_a = column(responses.rows, &ResponseRow::species), "input"_a = inputs);
  for (const ResponseNumber& number : response_numbers)
    table[number.name] = column(responses.rows, number.of);
  for (std::size_t word = 0; word < words.size(); ++word) table[response_words[word]] = words[word];
  return table;
}

py::dict group_columns(const GroupResults& group) {
  std::vector<std::string> sources = group.names.species;
  sources.insert(sources.end(), group.names.inputs.begin(), group.names.inputs.end());
  py::dict out("group"_a = group.group, "sources"_a = sources, "species_count"_a = group.names.species.size(),
               "series"_a = group.names.series, "suggestions"_a = suggestion_columns(group, false),
               "worth_obtaining"_a = suggestion_columns(group, true),
               "validation"_a = validation_columns(group.results.validation),
               "caveats"_a = group.results.caveats);
  const auto add = [&out](const char* name, const auto& rows, const auto&... columns) {
    py::dict table;
    ((table[columns.first] = column(rows, columns.second)), ...);
    out[name] = table;
  };
  using std::pair;
  const Results& results = group.results;
  add("edges", results.edges, pair("source", &Edge::source), pair("target", &Edge::target),
      pair("probability", &Edge::probability), pair("weight", &Edge::weight), pair("sd", &Edge::sd));
  py::list supports;
  for (const Edge& edge : results.edges) supports.append(support_word(edge.support));
  out["edges"]["support"] = supports;
  add("states", results.states, pair("series", &Estimate::series), pair("time", &Estimate::time),
      pair("species", &Estimate::species), pair("mean", &Estimate::mean), pair("sd", &Estimate::sd),
      pair("reading", &Estimate::reading));
  add("forecasts", results.forecasts, pair("series", &Forecast::series), pair("time", &Forecast::time),
      pair("species", &Forecast::species), pair("mean", &Forecast::mean), pair("low", &Forecast::low),
      pair("high", &Forecast::high));
  add("couplings", results.couplings, pair("a", &Coupling::a), pair("b", &Coupling::b),
      pair("coupling", &Coupling::coupling), pair("correlation", &Coupling::correlation));
  add("hidden_influences", results.hidden_influences, pair("series", &HiddenInfluence::series),
      pair("species", &HiddenInfluence::species), pair("from_time", &HiddenInfluence::from_time),
      pair("to_time", &HiddenInfluence::to_time), pair("score", &HiddenInfluence::score));
  out["responses"] = response_columns(results.responses, group.names);
  out["differences"] = response_columns(results.differences, group.names);
  add("kinases", results.kinases, pair("kinase", &KinaseActivity::species),
      pair("series", &KinaseActivity::series), pair("time", &KinaseActivity::time),
      pair("activity", &KinaseActivity::activity), pair("sd", &KinaseActivity::sd),
      pair("substrates", &KinaseActivity::substrates));
  return out;
}

/// A table as CSV. A column is the bytes of an array of doubles, or a list of texts.
py::bytes as_csv(const std::vector<std::string>& header, const std::vector<py::object>& columns,
                 std::size_t rows) {
  CsvWriter csv;
  std::vector<std::string_view> numbers(columns.size());
  std::vector<std::vector<std::string_view>> texts(columns.size());
  for (std::size_t index = 0; index < columns.size(); ++index) {
    csv.text(header.at(index));
    if (py::isinstance<py::bytes>(columns[index])) {
      numbers[index] = columns[index].cast<std::string_view>();
    } else {
      texts[index] = columns[index].cast<std::vector<std::string_view>>();
    }
  }
  csv.end_row();
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t index = 0; index < columns.size(); ++index) {
      if (numbers[index].empty()) {
        csv.text(texts[index].at(row));
        continue;
      }
      double value = 0;
      numbers[index].copy(reinterpret_cast<char*>(&value), sizeof(value), row * sizeof(value));
      csv.number(value);
    }
    csv.end_row();
  }
  return csv.str();
}

/// Works on another thread, so that this one can take Python's signals.
template <class Work>
auto interruptibly(std::atomic<bool>& cancel, const Work& work) {
  auto future = std::async(std::launch::async, work);
  const auto finished = [&] {
    const py::gil_scoped_release others_run;
    return future.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
  };
  while (!finished()) {
    if (PyErr_CheckSignals() == 0) continue;
    cancel = true;
    throw py::error_already_set();
  }
  return future.get();
}

Outcome infer_outcome(const std::optional<std::string>& table, const std::string& path,
                      const std::map<std::string, std::string>& flags, std::optional<std::uint64_t> seed,
                      bool with_refine, bool all_edges, std::size_t threads, double effort) {
  check_effort(effort);
  std::atomic<bool> cancel = false;
  return interruptibly(cancel, [&] {
    const Settings settings = load_settings({.config = flags.at("config"),
                                             .layout = flags.at("layout"),
                                             .samples = flags.at("samples"),
                                             .prior = flags.at("prior"),
                                             .measurement_matrix = flags.at("measurement_matrix"),
                                             .initial_state = flags.at("initial_state"),
                                             .menu = flags.at("menu"),
                                             .half_life = flags.at("half_life"),
                                             .time_unit = flags.at("time_unit"),
                                             .interval = flags.at("interval"),
                                             .names_are = flags.at("names_are"),
                                             .seed = seed,
                                             .substrates = flags.at("substrates")});
    const Run run = table ? open_run(SourceFile(*table, path), settings) : open_run(path, settings);
    ThreadWorkers workers(threads, &cancel);
    std::optional<Inference> inference = infer(run.replay, workers, {with_refine, all_edges, effort});
    return Outcome{std::move(inference).value_or(Inference()), run.provenance, all_edges,
                   input_files(path, settings)};
  });
}

void define_module(py::module_& python) {
  python.attr("version") = version();
  py::register_exception<InputError>(python, "InputError", PyExc_ValueError);
  python.def("kernels", [] { return std::string(kernels::variant()); }, "Which vector code this CPU runs.");
  python.def("as_csv", &as_csv);
  python.def("infer", &infer_outcome);
  const auto columns = [](const RunResults& results) {
    py::list all;
    for (const GroupResults& group : results.groups) all.append(group_columns(group));
    return all;
  };
  const auto groups = [=](const Outcome& of) { return columns(of.inference.results); };
  const auto predict = [=](const Outcome& of, const std::optional<std::string>& table,
                           const std::string& path) {
    RunResults answers;
    {
      const py::gil_scoped_release others_run;
      const std::string bytes = table ? *table : read_file(path);
      answers = answer_questions(read_questions(SourceFile(bytes, path)), of.inference.results);
    }
    return columns(answers);
  };
  const auto json = [](const Outcome& of) {
    return py::bytes(summary_json(of.inference.description, of.provenance, of.inference.results));
  };
  const auto text = [](const Outcome& of) {
    return py::bytes(summary_text(of.inference.description, of.provenance, of.inference.results));
  };
  const auto save = [](const Outcome& of, const std::string& folder) {
    open_result_folder(folder, of.inputs);
    write_results(folder, of.inference.description, of.provenance, of.inference.results, of.all_edges);
  };
  py::class_<Outcome>(python, "Outcome")
      .def("groups", groups)
      .def("predict", predict)
      .def("summary_json", json)
      .def("summary_text", text)
      .def("save", save);
}

}  // namespace
}  // namespace kinetrace

PYBIND11_MODULE(_engine, python) { kinetrace::define_module(python); }
