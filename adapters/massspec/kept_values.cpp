#include "adapters/massspec/kept_values.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace kinetrace {
namespace {

/// By Fate: the counter of analytes that are dropped whole, and that of single readings of the others.
constexpr std::array<std::pair<const char*, const char*>, 8> fate_counters = {{
    {"analytes_never_seen", "dropped_readings_not_seen"},
    {"dropped_analytes_excluded_by_report", "dropped_readings_excluded_by_report"},
    {"dropped_analytes_above_q_value", "dropped_readings_above_q_value"},
    {"dropped_badly_localised_sites", "dropped_readings_badly_localised"},
    {"dropped_other_modifications", "dropped_readings_of_other_modifications"},
    {"dropped_standards", "dropped_readings_of_standards"},
    {"dropped_contaminants", "dropped_readings_of_contaminants"},
    {"dropped_decoys", "dropped_readings_of_decoys"},
}};

bool is_kept(const Quantity& quantity) { return quantity.fate == Fate::kept && quantity.value > 0; }

}  // namespace

void KeptValues::number_analytes(std::span<const ReportShare> shares) {
  ExactNumbering numbering;
  for (const ReportShare& share : shares) {
    std::vector<Index>& numbers = numbers_.emplace_back();
    for (const Analyte& analyte : share.report->analytes) {
      auto number = static_cast<Index>(analytes_.size());
      // MaxQuant's ids mean other sites in each file.
      if (shares.size() > 1)
        number = numbering.add(analyte.name + '\n' + analyte.protein + '\n' + analyte.sites).first;
      if (number == analytes_.size()) analytes_.push_back(&analyte);
      numbers.push_back(number);
    }
  }
}

KeptValues::KeptValues(std::span<const ReportShare> shares, Counters& counters)
    : adds_repeats_(shares.back().report->adds_repeats) {
  number_analytes(shares);
  const auto for_each_quantity = [&](const auto& take) {
    for (std::size_t at = 0; at < shares.size(); ++at) {
      const std::span<const Index> samples = shares[at].samples;
      const std::span<const Index> numbers = numbers_[at];
      for (const Quantity& quantity : shares[at].report->quantities) {
        if (samples[quantity.injection] != no_index)
          take(quantity, numbers[quantity.analyte], samples[quantity.injection]);
      }
    }
  };
  std::vector<Fate> fates(analytes_.size());
  starts_.resize(analytes_.size() + 1);
  for_each_quantity([&](const Quantity& quantity, Index number, Index /*sample*/) {
    if (quantity.fate != Fate::kept) fates[number] = std::max(fates[number], quantity.fate);
    starts_[number + 1] += is_kept(quantity) ? 1 : 0;
  });
  for (Index number = 0; number < fates.size(); ++number) {
    if (starts_[number + 1] > 0) kept_.push_back(number);
    if (starts_[number + 1] == 0) ++counters[fate_counters.at(static_cast<std::size_t>(fates[number])).first];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  samples_.resize(starts_.back());
  values_.resize(starts_.back());
  std::vector<std::size_t> next = starts_;
  std::array<std::size_t, fate_counters.size()> dropped{};
  for_each_quantity([&](const Quantity& quantity, Index number, Index sample) {
    if (is_kept(quantity)) {
      samples_[next[number]] = sample;
      values_[next[number]++] = quantity.value;
    } else if (starts_[number] < starts_[number + 1]) {
      ++dropped[quantity.value > 0 ? static_cast<std::size_t>(quantity.fate) : 0];
    }
  });
  for (std::size_t fate = 0; fate < dropped.size(); ++fate) {
    if (dropped[fate] > 0) counters[fate_counters[fate].second] = dropped[fate];
  }
  counters["analytes_in_report"] = analytes_.size();
}

KeptValues::Repeats KeptValues::fill(Index number, std::span<double> row) const {
  Repeats repeats;
  for (std::size_t at = starts_[number]; at < starts_[number + 1]; ++at) {
    double& cell = row[samples_[at]];
    if (cell > 0 && !adds_repeats_) {
      ++repeats.all;
      repeats.differing += cell != values_[at] ? 1 : 0;
    }
    cell = adds_repeats_ ? cell + values_[at] : std::max(cell, values_[at]);
  }
  return repeats;
}

}  // namespace kinetrace
