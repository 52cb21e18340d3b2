#include "adapters/json/long_arrays.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include "adapters/common/number_text.hpp"
#include "adapters/json/json.hpp"

namespace kinetrace {
namespace {

constexpr int level_digits = 7;
constexpr int sd_digits = 4;
/// A curve of few times has none to spare.
constexpr std::size_t fewest_thinned = 16;

/// The rows of each species in the first `series` series, in their order.
template <class Row>
class RowsByCurve {
 public:
  RowsByCurve(const std::vector<Row>& rows, std::size_t species, std::size_t series)
      : series_(series), starts_(species * series + 1) {
    for (const Row& row : rows) {
      if (row.series < series) ++starts_[row.species * series + row.series];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    rows_.resize(starts_.back());
    for (auto row = rows.rbegin(); row != rows.rend(); ++row) {
      if (row->series < series) rows_[--starts_[row->species * series + row->series]] = &*row;
    }
  }

  std::size_t size() const { return rows_.size(); }

  std::span<const Row* const> of(Index species, Index series) const {
    const std::size_t curve = species * series_ + series;
    return std::span(rows_).subspan(starts_[curve], starts_[curve + 1] - starts_[curve]);
  }

 private:
  std::size_t series_;
  std::vector<std::size_t> starts_;
  std::vector<const Row*> rows_;
};

/// With `digits` 0 it reads back exactly.
void put_number(std::string& json, double value, int digits) {
  if (!std::isfinite(value)) {
    json += "null";
  } else if (digits > 0) {
    append_rounded(json, value, digits);
  } else {
    std::array<char, 32> text;
    json.append(text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr);
  }
}

std::vector<std::string> quoted_names(std::span<const std::string> names) {
  std::vector<std::string> texts;
  texts.reserve(names.size());
  for (const std::string& name : names) texts.push_back(json_line(name));
  return texts;
}

/// Ends an array each of whose items was followed by a comma.
void end_array(std::string& json) {
  if (json.back() == ',') json.pop_back();
  json += ']';
}

/// Every `stride`th state, counted from the last.
void put_states(std::string& json, std::span<const Estimate* const> states, std::size_t stride) {
  const auto put_column = [&](const char* head, double Estimate::* field, int digits) {
    json += head;
    for (std::size_t index = (states.size() + stride - 1) % stride; index < states.size(); index += stride) {
      put_number(json, states[index]->*field, digits);
      json += ',';
    }
    end_array(json);
  };
  put_column(R"(,"time":[)", &Estimate::time, 0);
  put_column(R"(,"mean":[)", &Estimate::mean, level_digits);
  put_column(R"(,"sd":[)", &Estimate::sd, sd_digits);
  put_column(R"(,"reading":[)", &Estimate::reading, level_digits);
}

void put_forecasts(std::string& json, std::span<const Forecast* const> forecasts) {
  json += R"(,"forecasts":[)";
  for (const Forecast* next : forecasts) {
    put_number(json += R"({"time":)", next->time, 0);
    put_number(json += R"(,"mean":)", next->mean, level_digits);
    put_number(json += R"(,"low":)", next->low, level_digits);
    put_number(json += R"(,"high":)", next->high, level_digits);
    json += "},";
  }
  end_array(json);
}

/// Thinning cannot shrink a great many short curves.
std::size_t series_with_curves(const Names& names, std::size_t most_states) {
  constexpr std::size_t fewest_series = 100;
  constexpr std::size_t states_per_curve = 32;
  const std::size_t fitting = most_states / states_per_curve / std::max<std::size_t>(names.species.size(), 1);
  return std::min(names.series.size(), std::max(fitting, fewest_series));
}

}  // namespace

void append_edges(std::string& json, const GroupResults& group, const JsonExtent& extent) {
  const Names names{quoted_names(group.names.species), quoted_names(group.names.inputs), {}};
  const std::span edges = group.results.edges;
  json += '[';
  for (const Edge& edge : edges.first(std::min(edges.size(), extent.most_edges))) {
    json.append(R"({"source":)").append(names.source(edge.source));
    json.append(R"(,"target":)").append(names.species[edge.target]);
    put_number(json += R"(,"probability":)", edge.probability, 0);
    put_number(json += R"(,"weight":)", edge.weight, level_digits);
    put_number(json += R"(,"sd":)", edge.sd, level_digits);
    json.append(R"(,"support":")").append(support_word(edge.support)).append(R"("},)");
  }
  end_array(json);
}

void append_wells(std::string& json, std::span<const Reading> readings) {
  json += '[';
  while (!readings.empty()) {
    const Reading& first = readings.front();
    const auto is_other = [&](const Reading& one) {
      return one.sample != first.sample || one.channel != first.channel;
    };
    const std::span own(readings.begin(), std::ranges::find_if(readings, is_other));
    put_number(json += R"({"sample":)", first.sample, 0);
    put_number(json += R"(,"channel":)", first.channel, 0);
    for (const auto& [head, field] :
         {std::pair(R"(,"time":[)", &Reading::time), std::pair(R"(,"value":[)", &Reading::value)}) {
      json += head;
      for (const Reading& reading : own) {
        put_number(json, reading.*field, level_digits);
        json += ',';
      }
      end_array(json);
    }
    json += R"(,"flags":")";
    for (const Reading& reading : own) json += "omsx"[static_cast<std::size_t>(reading.flag)];
    json += R"("},)";
    readings = readings.subspan(own.size());
  }
  end_array(json);
}

void append_curves(std::string& json, const GroupResults& group, const JsonExtent& extent) {
  json += '[';
  if (extent.most_states == 0) return end_array(json);
  const std::vector<std::string> series_names =
      quoted_names(std::span(group.names.series).first(series_with_curves(group.names, extent.most_states)));
  const RowsByCurve all_states(group.results.states, group.names.species.size(), series_names.size());
  const RowsByCurve all_forecasts(group.results.forecasts, group.names.species.size(), series_names.size());
  const std::size_t stride = (std::max<std::size_t>(all_states.size(), 1) - 1) / extent.most_states + 1;

  std::size_t written = 0;
  for (Index species = 0; species < group.names.species.size() && written / 2 < extent.most_states;
       ++species) {
    std::string species_name;
    for (Index series = 0; series < series_names.size(); ++series) {
      const auto states = all_states.of(species, series);
      const auto forecasts = all_forecasts.of(species, series);
      if (states.empty() && forecasts.empty()) continue;
      if (species_name.empty()) species_name = json_line(group.names.species[species]);
      json.append(R"({"series":)").append(series_names[series]).append(R"(,"species":)").append(species_name);
      const std::size_t own_stride = std::clamp<std::size_t>(states.size() / (fewest_thinned / 2), 1, stride);
      put_states(json, states, own_stride);
      written += states.size() / own_stride;
      put_forecasts(json, forecasts);
      json += "},";
    }
  }
  end_array(json);
}

}  // namespace kinetrace
