// Which samples form one time course. A well that is read again and again is one by itself. Injections, wells
// that are harvested and the wells of a reporter library each give a part of one.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "adapters/layout/plan.hpp"
#include "adapters/tables/baselines.hpp"

namespace kinetrace {
namespace {

/// Labels and replicate numbers that were not dealt out along time courses would break them up.
constexpr double least_share_kept = 0.6;

/// For each sample, the words that name its series.
using SeriesKeys = std::vector<std::vector<std::string>>;

std::string joined_words(std::vector<std::string> words) {
  std::erase(words, "");
  return fmt::format("{}", fmt::join(words, " "));
}

std::string inputs_in_words(const PlannedSample& planned) {
  std::vector<std::string> words;
  for (const auto& [input, schedule] : planned.inputs) {
    for (const auto& [time, level] : schedule) {
      words.push_back(fmt::format("{}={}{}", input, level, time == 0 ? "" : fmt::format("@{}", time)));
    }
  }
  return joined_words(words);
}

/// A bare number would say nothing, so it follows its column's name: "dilution=0.25".
std::string label_in_words(const Layout& layout, std::size_t row, std::size_t column) {
  const std::string& value = layout.rows[row].values[column];
  if (value.empty() || value.find_first_not_of("0123456789.-") != std::string::npos) return value;
  std::string name = layout.columns[column];
  std::ranges::replace(name, ' ', '_');
  return fmt::format("{}={}", name, value);
}

class SeriesPlanner {
 public:
  explicit SeriesPlanner(LayoutPlan& plan) : plan_(plan), keys_(plan.samples.size()) {
    for (const PlannedSample& planned : plan.samples) {
      if (!planned.is_in_series()) continue;
      members_.push_back(planned.row);
      in_parts_ = in_parts_ || planned.sample.time || !planned.sample.species.empty();
    }
  }

  void run() {
    find_groups();
    if (!in_parts_) return name_wells();
    const auto column = column_meaning(plan_.meanings, Meaning::series);
    for (const std::size_t row : members_)
      plan_.samples[row].sample.condition = cell(row, Meaning::condition);
    if (!column) return derive_series();
    for (const std::size_t row : members_) {
      const Layout::Row& written = plan_.layout.rows[row];
      if (written.values[*column].empty())
        throw InputError("{}: {} has no series.", written.place, written.sample);
      plan_.samples[row].sample.series = written.values[*column];
      keys_[row] = {written.values[*column]};
    }
    part_series_by_batch();
  }

 private:
  std::string cell(std::size_t row, Meaning meaning) const {
    return std::string(plan_.value(plan_.samples[row], column_meaning(plan_.meanings, meaning)));
  }

  /// How many of the times and species a sample's series holds, on average over the samples.
  double coverage(const SeriesKeys& keys) const {
    std::map<std::vector<std::string>, std::set<std::pair<std::optional<double>, std::string>>> parts;
    for (const std::size_t row : members_) {
      parts[keys[row]].emplace(plan_.samples[row].sample.time, plan_.samples[row].sample.species);
    }
    double sum = 0;
    for (const std::size_t row : members_) sum += parts[keys[row]].size();
    return sum / std::max<std::size_t>(members_.size(), 1);
  }

  /// Tells series apart by one more word, if it varies and leaves them this share of their coverage. A word
  /// that only restates the time, such as "EGF_5min", would leave series of one point.
  template <class Word>
  bool split(double least_share, const Word& word) {
    SeriesKeys keys = keys_;
    std::set<std::string> words;
    for (const std::size_t row : members_) words.insert(keys[row].emplace_back(word(row)));
    if (words.size() < 2) return false;
    if (in_parts_) {
      const double before = coverage(keys_);
      const double after = coverage(keys);
      if (after < least_share * before || (after == 1 && before > 1)) return false;
    }
    keys_ = std::move(keys);
    return true;
  }

  void split_by_columns(Meaning meaning, double least_share) {
    for (std::size_t column = 0; column < plan_.meanings.size(); ++column) {
      if (plan_.meanings[column].meaning != meaning) continue;
      split(least_share, [&](std::size_t row) { return plan_.layout.rows[row].values[column]; });
    }
  }

  void find_groups() {
    if (!split(0, [&](std::size_t row) { return cell(row, Meaning::group); })) return;
    for (PlannedSample& planned : plan_.samples) {
      if (planned.is_in_series()) planned.sample.group = cell(planned.row, Meaning::group);
    }
    plan_.notes.push_back(
        fmt::format("Each \"{}\" of the layout has a network of its own.",
                    plan_.layout.columns[column_meaning(plan_.meanings, Meaning::group).value_or(0)]));
  }

  /// A series that was repeated in another batch is another series. One that was only spread over batches is
  /// not.
  void part_series_by_batch() {
    const std::size_t series = std::set(keys_.begin(), keys_.end()).size();
    split_by_columns(Meaning::batch, least_share_kept);
    if (std::set(keys_.begin(), keys_.end()).size() == series) return;
    for (const std::size_t row : members_) plan_.samples[row].sample.series = joined_words(keys_[row]);
  }

  void name_wells() {
    for (std::size_t column = 0; column < plan_.meanings.size(); ++column) {
      if (plan_.meanings[column].meaning == Meaning::label)
        split(0, [&](std::size_t row) { return label_in_words(plan_.layout, row, column); });
    }
    split(0, [&](std::size_t row) { return inputs_in_words(plan_.samples[row]); });
    for (const std::size_t row : members_) {
      Sample& sample = plan_.samples[row].sample;
      sample.series = cell(row, Meaning::series);
      sample.condition = cell(row, Meaning::condition);
      if (sample.condition.empty()) sample.condition = joined_words(keys_[row]);
    }
  }

  void derive_series() {
    split_by_columns(Meaning::condition, 0);
    split(0, [&](std::size_t row) { return inputs_in_words(plan_.samples[row]); });
    split_by_columns(Meaning::label, least_share_kept);
    for (const std::size_t row : members_) plan_.samples[row].sample.condition = joined_words(keys_[row]);
    split_by_columns(Meaning::batch, least_share_kept);
    split_by_columns(Meaning::culture, least_share_kept);
    split_by_columns(Meaning::replicate, least_share_kept);
    std::map<std::vector<std::string>, std::string> names;
    std::set<std::string> taken;
    for (const std::size_t row : members_) names[keys_[row]];
    for (auto& [key, name] : names) {
      name = joined_words(key).empty() ? "series" : joined_words(key);
      while (!taken.insert(name).second) name += '\'';
    }
    for (const std::size_t row : members_) plan_.samples[row].sample.series = names[keys_[row]];
    share_baselines();
  }

  /// Untreated samples that were taken only at the first time begin each series that lacks that time.
  void share_baselines() {
    std::map<std::string, std::vector<std::size_t>> series;
    std::optional<double> first;
    for (const std::size_t row : members_) {
      const Sample& sample = plan_.samples[row].sample;
      series[sample.series].push_back(row);
      if (!first || sample.time < first) first = sample.time;
    }
    const auto is_first = [&](std::size_t row) { return plan_.samples[row].sample.time == first; };
    std::vector<const std::vector<std::size_t>*> baselines;
    for (const auto& [name, rows] : series) {
      if (first && std::ranges::all_of(rows, is_first) && plan_.samples[rows[0]].inputs.empty())
        baselines.push_back(&rows);
    }
    std::set<std::size_t> given;
    for (const auto& [name, rows] : series) {
      const auto* baseline = std::ranges::any_of(rows, is_first) ? nullptr : closest(baselines, rows[0]);
      if (baseline == nullptr) continue;
      for (const std::size_t row : *baseline) {
        PlannedSample planned = plan_.samples[rows[0]];
        planned.row = row;
        planned.sample.time = first;
        planned.sample.batch = plan_.samples[row].sample.batch;
        planned.sample.species = plan_.samples[row].sample.species;
        planned.is_copy = !given.insert(row).second;
        (planned.is_copy ? plan_.samples.emplace_back() : plan_.samples[row]) = std::move(planned);
      }
    }
    if (given.empty()) return;
    plan_.notes.push_back(
        fmt::format("{} untreated samples at the first time begin the series that lack it.", given.size()));
  }

  /// The one baseline of the row's group that has the most words in common with it.
  const std::vector<std::size_t>* closest(const std::vector<const std::vector<std::size_t>*>& baselines,
                                          std::size_t row) const {
    std::vector<int> agreements;
    for (const auto* baseline : baselines) {
      const std::size_t other = baseline->front();
      int common = 0;
      for (std::size_t word = 0; word < keys_[row].size(); ++word)
        common += keys_[row][word] == keys_[other][word];
      agreements.push_back(plan_.samples[other].sample.group == plan_.samples[row].sample.group ? common
                                                                                                : -1);
    }
    const auto best = closest_baseline(agreements);
    return best ? baselines[*best] : nullptr;
  }

  LayoutPlan& plan_;
  SeriesKeys keys_;
  std::vector<std::size_t> members_;
  bool in_parts_ = false;
};

/// Where an input differs along a series, each sample's dose holds from its time on, as in a table. A dose
/// that all but the first time have was given at the start.
Schedule schedule_along(const LayoutPlan& plan, const std::vector<PlannedSample*>& series,
                        const std::string& input) {
  std::map<std::optional<double>, Schedule> by_time;
  for (const PlannedSample* planned : series) {
    const auto found = planned->inputs.find(input);
    const Schedule own = found == planned->inputs.end() ? Schedule() : found->second;
    if (by_time.try_emplace(planned->sample.time, own).first->second != own) {
      throw InputError("{}: the dose of {} differs from that of another sample in series \"{}\".",
                       plan.layout.rows[planned->row].place, input, planned->sample.series);
    }
  }
  const Schedule& last = by_time.rbegin()->second;
  const Schedule& first = by_time.begin()->second;
  const auto agrees = [&](const auto& entry) {
    return entry.second == last ||
           (entry.second.empty() && !last.empty() && entry.first <= last.begin()->first);
  };
  if ((first.empty() || first == last) && std::all_of(std::next(by_time.begin()), by_time.end(), agrees))
    return last;
  Schedule schedule;
  for (const auto& [time, own] : by_time) {
    const auto later = own.upper_bound(time.value_or(0));
    const double level = later == own.begin() ? 0 : std::prev(later)->second;
    if (level != (schedule.empty() ? 0 : schedule.rbegin()->second)) schedule[time.value_or(0)] = level;
  }
  return schedule;
}

}  // namespace

void plan_series(LayoutPlan& plan) {
  SeriesPlanner(plan).run();
  std::map<std::pair<std::string, std::string>, std::vector<PlannedSample*>> all_series;
  for (PlannedSample& planned : plan.samples) {
    if (!planned.sample.series.empty())
      all_series[{planned.sample.group, planned.sample.series}].push_back(&planned);
  }
  for (const auto& [name, series] : all_series) {
    std::map<std::string, Schedule> inputs;
    for (const std::string& input : plan.inputs) inputs[input] = schedule_along(plan, series, input);
    for (PlannedSample* planned : series) planned->inputs = inputs;
  }
}

}  // namespace kinetrace
