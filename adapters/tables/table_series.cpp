#include "adapters/tables/table_series.hpp"

#include <algorithm>
#include <set>

#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

class SeriesFinder {
 public:
  SeriesFinder(const Grid& grid, const TableOutline& table, const TableColumns& columns,
               std::span<const double> times, std::span<const std::string_view> titles, TableBuilder& builder)
      : grid_(grid), table_(table), columns_(columns), times_(times), titles_(titles), builder_(builder) {}

  std::vector<Index> find() && {
    read_samples();
    if (find_respellings()) {
      builder_.forget_samples();
      samples_.clear();
      read_samples();
    }
    return std::move(samples_);
  }

 private:
  RunDescription& run() { return builder_.dataset.description; }

  std::vector<std::string>& notes() { return builder_.dataset.provenance.notes; }

  /// Names that differ only in case are one series, mistyped, unless they have a time in common.
  bool find_respellings() {
    std::map<std::string, std::vector<Index>> alike;
    for (Index sample = 0; sample < run().samples.size(); ++sample) {
      std::string key = run().samples[sample].plate + '\n' + run().samples[sample].name;
      std::ranges::transform(key, key.begin(), lower_case);
      alike[key].push_back(sample);
    }
    if (alike.size() == run().samples.size()) return false;
    std::vector<std::set<double>> times(run().samples.size());
    for (std::size_t i = 0; i < table_.rows.size(); ++i) times[samples_[i]].insert(times_[i]);
    for (const auto& [key, samples] : alike) {
      const Index usual = std::ranges::max(samples, {}, [&](Index sample) { return times[sample].size(); });
      for (const Index sample : samples) {
        const auto is_shared = [&](double time) { return times[usual].contains(time); };
        if (std::ranges::any_of(times[sample], is_shared)) continue;
        respelled_[{run().samples[sample].plate, run().samples[sample].name}] = run().samples[usual];
        notes().push_back(fmt::format("Series \"{}\" was taken to be \"{}\".", run().samples[sample].name,
                                      run().samples[usual].name));
      }
    }
    return !respelled_.empty();
  }

  /// A row mostly has the series that followed its predecessor's before: the same, or the next in turn.
  void read_samples() {
    std::vector<std::size_t> labels = columns_.names;
    for (const OptionalColumn column :
         {columns_.plate, columns_.culture, columns_.group, columns_.condition, columns_.batch}) {
      if (column) labels.push_back(*column);
    }
    struct Seen {
      std::vector<std::string_view> labels;
      Index next = 0;
    };
    std::vector<Seen> seen;
    std::vector<std::string_view> own(labels.size() + 3);
    samples_.reserve(table_.rows.size());
    for (const std::size_t row : table_.rows) {
      const auto of_row = [&](const auto& all) {
        return all.empty() ? std::string_view() : all[samples_.size()];
      };
      const std::string_view scale = of_row(columns_.scales), title = of_row(titles_),
                             course = of_row(columns_.courses);
      std::ranges::copy(std::array{scale, title, course}, own.end() - 3);
      std::ranges::transform(labels, own.begin(),
                             [&](std::size_t column) { return grid_.cell(row, column); });
      const Index last = samples_.empty() ? 0 : samples_.back();
      const bool is_foreseen = !seen.empty() && seen[seen[last].next].labels == own;
      const Index sample = is_foreseen ? seen[last].next : read_sample(row, scale, title, course);
      if (sample == seen.size()) seen.push_back({own, sample});
      seen[last].next = sample;
      samples_.push_back(sample);
    }
  }

  Index read_sample(std::size_t row, std::string_view scale, std::string_view title,
                    std::string_view course) {
    const auto label = [&](OptionalColumn column) {
      return std::string(column ? grid_.cell(row, *column) : "");
    };
    Sample sample{.name = std::string(title),
                  .plate = label(columns_.plate),
                  .culture = label(columns_.culture),
                  .group = label(columns_.group),
                  .condition = label(columns_.condition),
                  .batch = label(columns_.batch)};
    if (!scale.empty()) sample.plate = sample.batch = scale;
    for (const std::size_t column : columns_.names)
      sample.name = spaced(sample.name, grid_.cell(row, column));
    if (!course.empty()) sample.name = spaced(sample.name, course);
    if (columns_.names.empty() && sample.name.empty()) sample.name = "1";
    if (sample.name.empty()) refuse_empty_label(grid_, table_.time.row, {row, columns_.names[0]});
    if (const auto usual = respelled_.find({sample.plate, sample.name}); usual != respelled_.end())
      sample = usual->second;
    const Index index = builder_.sample(sample);
    if (const std::string& first = run().samples[index].batch; first != sample.batch) {
      if (!std::exchange(spans_batches_, true)) {
        notes().push_back(fmt::format(
            "A series whose rows are of several batches, such as \"{}\", counts as of its first row's.",
            sample.name));
      }
      sample.batch = first;
    }
    if (columns_.series && run().samples[index] != sample) {
      throw InputError(
          "{}: series \"{}\" has another group, culture or condition in an earlier row. Give each series a "
          "name of its own.",
          grid_.place(row), sample.name);
    }
    return index;
  }

  const Grid& grid_;
  const TableOutline& table_;
  const TableColumns& columns_;
  std::span<const double> times_;
  std::span<const std::string_view> titles_;
  TableBuilder& builder_;
  std::vector<Index> samples_;
  /// By plate and name.
  std::map<std::pair<std::string, std::string>, Sample> respelled_;
  bool spans_batches_ = false;
};

}  // namespace

std::vector<Index> find_table_series(const Grid& grid, const TableOutline& table, const TableColumns& columns,
                                     std::span<const double> times, std::span<const std::string_view> titles,
                                     TableBuilder& builder) {
  return SeriesFinder(grid, table, columns, times, titles, builder).find();
}

}  // namespace kinetrace
