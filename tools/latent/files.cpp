#include "adapters/export/result_table.hpp"
#include "adapters/export/tables.hpp"
#include "tools/latent/study.hpp"

namespace kinetrace::cli {
namespace {

constexpr int latent_digits = 7;

void write_effects(ResultTable& table, std::span<const latent::Effect> effects, const GroupResults& group) {
  for (const latent::Effect& effect : effects) {
    table.text(group.names.source(effect.source))
        .text(group.names.species[effect.target])
        .number(effect.confidence);
    for (const double value : {effect.weight, effect.sd, effect.low, effect.high})
      table.number(value, latent_digits);
    table.end_row_of(group);
  }
}

void write_curve(ResultTable& table, const LatentStudy& study, const GroupResults& group) {
  for (const latent::ValidationPoint& point : study.analysis.curve) {
    table.integer(point.hidden).number(point.training, latent_digits).number(point.held_out, latent_digits);
    table.end_row_of(group);
  }
}

void write_likelihoods(ResultTable& table, const LatentStudy& study, const GroupResults& group) {
  for (std::size_t iteration = 0; iteration < study.analysis.log_likelihoods.size(); ++iteration) {
    table.integer(iteration).number(study.analysis.log_likelihoods[iteration]);
    table.end_row_of(group);
  }
}

void write_innovations(ResultTable& table, const LatentStudy& study, const GroupResults& group) {
  for (std::size_t s = 0; s < study.data.size(); ++s) {
    for (std::size_t t = 0; t < study.data[s].steps(); ++t) {
      for (std::size_t i = 0; i < group.names.species.size(); ++i) {
        table.text(group.names.series[s]).number(study.data[s].times[t]).text(group.names.species[i]);
        table.number(study.analysis.innovations[s](t, i), latent_digits);
        table.end_row_of(group);
      }
    }
  }
}

void write_diagnostics(ResultTable& table, const LatentStudy& study, const GroupResults& group) {
  for (std::size_t i = 0; i < group.names.species.size(); ++i) {
    const latent::InnovationCheck& check = study.analysis.innovation_checks[i];
    table.text(group.names.species[i]);
    for (const double value : {check.sd, check.autocorrelations[0], check.whiteness_p, check.normality_p})
      table.number(value, latent_digits);
    table.end_row_of(group);
  }
}

SavedModel saved_model(const LatentStudy& study, const GroupResults& group) {
  const std::vector<double> steps = latent::step_lengths(study.data);
  SavedModel saved{group.group,           group.names.species,       group.names.inputs,
                   study.analysis.fitted, study.quantile_normalised, steps.front(),
                   steps.back()};
  saved.fitted.logarithm = study.logarithm;
  return saved;
}

}  // namespace

void add_latent_files(std::span<const LatentStudy> studies, bool all_edges, AnalysisOutput& output) {
  const std::vector<GroupResults>& groups = output.results.groups;
  const auto add_file = [&](const char* name, std::initializer_list<std::string_view> header, auto write) {
    output.files.push_back({name, table_of_groups(groups, studies, header, write)});
  };
  const std::initializer_list<std::string_view> effect_columns{"source", "target", "probability", "weight",
                                                               "sd",     "low",    "high"};
  add_file("edges.csv", effect_columns,
           [&](ResultTable& table, const LatentStudy& study, const GroupResults& group) {
             write_effects(table, ranked_effects(study, !all_edges), group);
           });
  add_file("effects.csv", effect_columns,
           [](ResultTable& table, const LatentStudy& study, const GroupResults& group) {
             write_effects(table, study.analysis.bootstrap.effects, group);
           });
  if (!studies[0].analysis.curve.empty())
    add_file("cross_validation.csv", {"hidden_states", "training", "held_out"}, write_curve);
  add_file("likelihood.csv", {"iteration", "log_likelihood"}, write_likelihoods);
  add_file("innovations.csv", {"series", "time", "species", "innovation"}, write_innovations);
  add_file("diagnostics.csv", {"species", "sd", "autocorrelation", "whiteness_p", "normality_p"},
           write_diagnostics);

  std::vector<SavedModel> models;
  models.reserve(groups.size());
  for (std::size_t g = 0; g < groups.size(); ++g) models.push_back(saved_model(studies[g], groups[g]));
  output.files.push_back({"model.json", model_file_text(models)});
  output.files.push_back({"network.graphml", network_graphml(groups, 0, Supports::omitted)});
  output.files.push_back({"network.sif", network_sif(groups, 0)});
}

}  // namespace kinetrace::cli
