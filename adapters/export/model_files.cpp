#include "adapters/export/model_files.hpp"

#include <fmt/format.h>

#include "adapters/export/one_line.hpp"
#include "adapters/export/sbml.hpp"
#include "lib/run/describe.hpp"

namespace kinetrace {
namespace {

/// A row for each condition, and one for the rest from which it starts.
std::string petab_conditions(const FittedModel& fitted, const SbmlModel& model, const Names& names) {
  const auto species = static_cast<Index>(names.species.size());
  std::string tsv = fmt::format("conditionId\tconditionName\t{}", sbml_begun);
  for (Index input = 0; input < model.dosings.size(); ++input) {
    for (std::size_t turn = 1; turn <= model.dosings[input]; ++turn)
      tsv += fmt::format("\tdose{0}_{1}\tstart{0}_{1}", turn, model.ids[species + input]);
  }
  const auto add_row = [&](const std::string& id, const Treatment& treatment, bool begun) {
    // A name starts with a word, so that no spreadsheet takes it for a formula.
    std::string name = on_one_line((begun ? "given " : "at rest, ") + describe_treatment(treatment, names));
    std::erase(name, '"');
    tsv += fmt::format("\n{}\t{}\t{:d}", id, name, begun);
    for (Index input = 0; input < model.dosings.size(); ++input) {
      Treatment own = treatment;
      std::erase_if(own, [&](const Dosing& dosing) { return dosing.agent != species + input; });
      own.resize(model.dosings[input], {.time = sbml_never});
      for (const Dosing& dosing : own) tsv += fmt::format("\t{:.9g}\t{:.9g}", dosing.level, dosing.time);
    }
  };
  for (std::size_t condition = 0; condition < fitted.conditions.size(); ++condition) {
    add_row(fmt::format("condition{}", condition + 1), fitted.conditions[condition], true);
    Treatment before = fitted.conditions[condition];
    std::erase_if(before, [&](const Dosing& dosing) {
      const Input& input = fitted.inputs[dosing.agent - species];
      return dosing.time > 0 || !input.beforehand;
    });
    add_row(fmt::format("rest{}", condition + 1), before, false);
  }
  return tsv + '\n';
}

std::string petab_observables(const SbmlModel& model, const Names& names) {
  std::string tsv = "observableId\tobservableFormula\tnoiseFormula\n";
  for (const std::string& id : std::span(model.ids).first(names.species.size()))
    tsv += fmt::format("read_{0}\t{0}\tnoiseParameter1_read_{0}\n", id);
  return tsv;
}

std::string petab_measurements(const FittedModel& fitted, const SbmlModel& model) {
  std::string tsv =
      "observableId\tpreequilibrationConditionId\tsimulationConditionId\ttime\tmeasurement\tnoiseParameters"
      "\n";
  for (const FittedModel::Mean& mean : fitted.means) {
    tsv += fmt::format("read_{0}\trest{1}\tcondition{1}\t{2:.9g}\t{3:.6g}\t{4:.4g}\n",
                       model.ids[mean.species], mean.condition + 1, mean.time, mean.amount, mean.sd);
  }
  return tsv;
}

std::string petab_parameters(const SbmlModel& model) {
  constexpr double room = 100;
  std::string tsv = "parameterId\tparameterScale\tlowerBound\tupperBound\tnominalValue\testimate\n";
  for (const auto& [id, value, is_scale] : model.parameters) {
    tsv += fmt::format("{}\t{}\t{:.9g}\t{:.9g}\t{:.9g}\t{:d}\n", id, is_scale ? "log10" : "lin",
                       is_scale ? value / room : value - 1, is_scale ? value * room : value + 1, value,
                       is_scale);
  }
  return tsv;
}

}  // namespace

std::vector<ResultFile> model_files(std::span<const GroupResults> groups) {
  constexpr std::size_t longest_ending = 60;
  std::vector<std::string> endings;
  for (const GroupResults& group : groups) endings.push_back(("_" + group.group).substr(0, longest_ending));
  endings = as_identifiers(std::move(endings));
  std::vector<ResultFile> files;
  for (std::size_t place = 0; place < groups.size(); ++place) {
    const GroupResults& group = groups[place];
    if (!group.results.predictor || !has_rate_equations(*group.results.predictor)) continue;
    const FittedModel fitted = fitted_model(*group.results.predictor);
    const SbmlModel model = sbml_model(fitted, group.names);
    const std::string ending = groups.size() == 1 ? "" : endings[place];
    files.insert(
        files.end(),
        {{fmt::format("model{}.sbml", ending), model.xml},
         {fmt::format("petab{}_conditions.tsv", ending), petab_conditions(fitted, model, group.names)},
         {fmt::format("petab{}_observables.tsv", ending), petab_observables(model, group.names)},
         {fmt::format("petab{}_measurements.tsv", ending), petab_measurements(fitted, model)},
         {fmt::format("petab{}_parameters.tsv", ending), petab_parameters(model)},
         {fmt::format("petab{}.yaml", ending), fmt::format(R"(format_version: 1
parameter_file: petab{0}_parameters.tsv
problems:
  - sbml_files: [model{0}.sbml]
    condition_files: [petab{0}_conditions.tsv]
    observable_files: [petab{0}_observables.tsv]
    measurement_files: [petab{0}_measurements.tsv]
)",
                                                           ending)}});
  }
  return files;
}

}  // namespace kinetrace
