// Series and groups, and which blanks, vehicles and baseline each is set against.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "adapters/session/blueprint.hpp"
#include "lib/run/number_words.hpp"

namespace kinetrace {
namespace {

void rank_samples(const std::vector<Sample>& samples, Plan& plan) {
  std::vector<Index> order(samples.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {},
                           [&](Index index) { return std::tie(samples[index].plate, samples[index].name); });
  plan.samples.resize(samples.size());
  for (Index rank = 0; rank < order.size(); ++rank) {
    plan.samples[order[rank]].rank = rank;
    plan.samples[order[rank]].time = samples[order[rank]].time;
  }
}

/// Controls, found by the narrowest description that some of them share with a sample.
class ControlPools {
 public:
  explicit ControlPools(std::vector<std::vector<Index>>& pools) : pools_(pools) {}

  void add(const Sample& control, Index member) {
    for (const Key& key : keys_of(control)) {
      const auto [position, is_new] = positions_.try_emplace(key, pools_.size());
      if (is_new) pools_.emplace_back();
      pools_[position->second].push_back(member);
    }
  }

  Index find(const Sample& sample, bool must_share_group) const {
    for (const Key& key : keys_of(sample)) {
      const auto position = positions_.find(key);
      if (position != positions_.end() && (key.second || !must_share_group)) return position->second;
    }
    return no_index;
  }

 private:
  /// Plate and group; nothing stands for any.
  using Key = std::pair<std::optional<std::string>, std::optional<std::string>>;
  static std::vector<Key> keys_of(const Sample& sample) {
    return {{sample.plate, sample.group}, {sample.plate, std::nullopt}, {std::nullopt, sample.group}, Key()};
  }

  std::vector<std::vector<Index>>& pools_;
  std::map<Key, Index> positions_;
};

void plan_blanks(const Ledger& ledger, Blueprint& blueprint) {
  const std::vector<Sample>& samples = ledger.description().samples;
  const std::vector<Index>& blanks = blueprint.arrangement.blanks;
  Plan& plan = blueprint.plan;
  if (plan.instrument != RunDescription::Instrument::plate_reader ||
      !ledger.settings().prepare.subtract_blanks)
    return;
  if (blanks.empty()) return;
  ControlPools pools(plan.blank_pools);
  for (const Index blank : blanks) {
    plan.samples[blank].is_blank = true;
    pools.add(samples[blank], blank);
  }
  for (std::size_t sample = 0; sample < samples.size(); ++sample)
    plan.samples[sample].blank_pool = pools.find(samples[sample], false);
  blueprint.notes.push_back(
      fmt::format("The median of the blank wells ({}) was subtracted in each cycle.", blanks.size()));
}

void plan_vehicles(const Ledger& ledger, Blueprint& blueprint) {
  const std::vector<Sample>& samples = ledger.description().samples;
  const std::vector<Arrangement::Series>& all = blueprint.arrangement.series;
  Plan& plan = blueprint.plan;
  const Reference how = ledger.settings().prepare.vehicle;
  const bool has_vehicles = std::ranges::any_of(all, &Arrangement::Series::is_vehicle);
  if (has_vehicles && how == Reference::none) {
    blueprint.notes.emplace_back(
        "Vehicle samples count as untreated series. To set the others against them, put vehicle = "
        "\"subtract\" "
        "or \"divide\" under [prepare].");
  }
  if (how == Reference::none) return;
  plan.vehicle = how;
  ControlPools pools(plan.vehicle_pools);
  for (Index series = 0; series < all.size(); ++series) {
    if (all[series].is_vehicle) pools.add(samples[all[series].samples.front()], series);
  }
  std::vector<std::string> uncorrected;
  for (Index series = 0; series < all.size(); ++series) {
    plan.series[series].vehicle_pool = pools.find(samples[all[series].samples.front()], true);
    if (plan.series[series].vehicle_pool == no_index) uncorrected.push_back(all[series].name);
  }
  if (has_vehicles) {
    blueprint.notes.push_back(fmt::format("Values are {} the mean of their vehicle samples.",
                                          how == Reference::divide ? "multiples of" : "differences from"));
  }
  if (!uncorrected.empty()) {
    blueprint.notes.push_back(fmt::format(
        "No sample of their group is marked as a vehicle, so these series were not corrected: {}.",
        list_some(uncorrected)));
  }
}

void plan_baseline(const Ledger& ledger, Blueprint& blueprint) {
  const PrepareSettings& settings = ledger.settings().prepare;
  Plan& plan = blueprint.plan;
  plan.baseline = settings.baseline;
  if (plan.baseline == Reference::none) return;
  double until = ledger.first_addition();
  const std::string& unit = ledger.description().time_unit;
  if (settings.baseline_until) until = settings.baseline_until->in_unit(unit, "baseline_until");
  plan.baseline_until = until;
  blueprint.notes.push_back(
      fmt::format("Values are {} their series' {}.",
                  plan.baseline == Reference::divide ? "multiples of" : "differences from",
                  std::isnan(until) ? "first value" : "mean up to " + time_in_words(until, unit)));
}

}  // namespace

void plan_samples(const Ledger& ledger, Blueprint& blueprint) {
  Plan& plan = blueprint.plan;
  rank_samples(ledger.description().samples, plan);
  const bool vehicles_only_correct = ledger.settings().prepare.vehicle != Reference::none;
  std::vector<Blueprint::Group>& groups = blueprint.groups;
  std::size_t replicates = 0;
  std::size_t cultures = 0;
  for (const Arrangement::Series& series : blueprint.arrangement.series) {
    for (const Index sample : series.samples)
      plan.samples[sample].series = static_cast<Index>(plan.series.size());
    plan.series.emplace_back();
    if (series.is_vehicle && vehicles_only_correct) continue;
    if (groups.empty() || groups.back().name != series.group) groups.push_back({series.group, {}, {}});
    plan.series.back().group = static_cast<Index>(groups.size() - 1);
    plan.series.back().number = static_cast<Index>(groups.back().series.size());
    groups.back().series.push_back(series.name);
    replicates += series.parts > 1 ? series.parts : 0;
    cultures += series.parts > 1 ? 1 : 0;
  }
  plan.groups = static_cast<Index>(groups.size());
  plan_blanks(ledger, blueprint);
  plan_baseline(ledger, blueprint);
  plan_vehicles(ledger, blueprint);
  if (cultures > 0) {
    blueprint.notes.push_back(fmt::format(
        "{} technical replicates were averaged into {} series, one for each culture and treatment.",
        replicates, cultures));
  }
}

}  // namespace kinetrace
