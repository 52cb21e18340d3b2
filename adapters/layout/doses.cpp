#include "adapters/layout/doses.hpp"

#include <algorithm>
#include <cmath>

#include "adapters/layout/plan.hpp"
#include "adapters/tables/header_words.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

struct Dose {
  double amount = 0;
  std::optional<DoseUnit> unit;
};

std::optional<Dose> parse_dose(std::string_view text) {
  if (means_untreated(text) || folds_to(text, {"false", "off"})) return Dose{};
  if (folds_to(text, {"yes", "true", "on", "+", "x"})) return Dose{1};
  const std::size_t split = std::min(text.find_first_not_of("0123456789.,eE+-"), text.size());
  const std::string_view digits = text.substr(0, split);
  const std::string_view unit = trimmed(text.substr(split));
  const auto with_point = parse_number(digits);
  const auto with_comma = digits.find(',') == digits.npos ? std::nullopt : parse_number(digits, ',');
  // "1,000 nM" may be one or a thousand.
  if (with_point.has_value() == with_comma.has_value() || (!unit.empty() && !dose_unit(unit)))
    return std::nullopt;
  return Dose{with_point ? *with_point : *with_comma, dose_unit(unit)};
}

/// "10 nM" of "10 nM at 5 min".
std::string_view before_time(std::string_view change) {
  return change.substr(0, std::min(change.find(" at "), change.find('@')));
}

/// One change of one input in one sample, as written.
struct WrittenDose {
  std::size_t sample = 0;
  double time = 0;
  Dose dose;
};

class DoseReader {
 public:
  explicit DoseReader(LayoutPlan& plan) : plan_(plan) {}

  void read_column(std::size_t column) {
    const ColumnMeaning& meaning = plan_.meanings[column];
    if (meaning.meaning == Meaning::input) written_[meaning.subject];
    for (std::size_t sample = 0; sample < plan_.samples.size(); ++sample) {
      if (!plan_.samples[sample].is_in_series()) continue;
      const std::string_view text = plan_.value(plan_.samples[sample], column);
      if (meaning.meaning == Meaning::input) read_cell(meaning.subject, column, column, sample, text);
      if (meaning.meaning == Meaning::agent) read_agents(column, sample, text);
    }
  }

  void finish() {
    for (auto& [input, doses] : written_) {
      if (input.ends_with(':'))
        throw InputError("{}: the input \"{}\" needs a name.", plan_.layout.file_name, input);
      const std::string unit = convert_units(input, doses);
      const double dose_per_level =
          input.starts_with("inhibit:") ? scale_inhibitor(input, !unit.empty(), doses) : 1;
      if (!unit.empty()) plan_.dose_units.push_back({input, unit, dose_per_level});
      plan_.inputs.push_back(input);
      for (const WrittenDose& dose : doses) {
        auto& inputs = plan_.samples[dose.sample].inputs;
        if (dose.dose.amount != 0 || inputs.contains(input)) inputs[input][dose.time] = dose.dose.amount;
      }
    }
  }

 private:
  const std::string& place(std::size_t sample) const {
    return plan_.layout.rows[plan_.samples[sample].row].place;
  }

  /// "EGF", or "EGF + IGF".
  void read_agents(std::size_t column, std::size_t sample, std::string_view names) {
    std::optional<std::size_t> doses;
    for (std::size_t other = 0; other < plan_.meanings.size(); ++other) {
      const ColumnMeaning& meaning = plan_.meanings[other];
      if (meaning.meaning == Meaning::dose && meaning.subject == plan_.layout.columns[column]) doses = other;
    }
    const std::string_view dose = doses ? plan_.value(plan_.samples[sample], doses) : "1";
    if (doses && names.empty() && parse_dose(dose).value_or(Dose{}).amount > 0) {
      throw InputError("{}: the dose {} has no \"{}\".", place(sample), dose, plan_.layout.columns[column]);
    }
    if (dose.empty() && !means_untreated(names))
      throw InputError("{}: {} has no dose.", place(sample), names);
    while (!names.empty()) {
      std::size_t plus = names.find('+');
      if (plus == names.size() - 1) plus = names.npos;
      const std::string_view name = trimmed(names.substr(0, plus));
      if (!means_untreated(name)) {
        read_cell(plan_.meanings[column].subject + std::string(name), column, doses.value_or(column), sample,
                  dose);
      }
      names = plus == names.npos ? "" : names.substr(plus + 1);
    }
  }

  /// "10", "10 nM at 25 min", or "10 at 5 min; 0 at 20 min".
  void read_cell(const std::string& input, std::size_t column, std::size_t dose_column, std::size_t sample,
                 std::string_view text) {
    while (!text.empty()) {
      const std::string_view change = trimmed(text.substr(0, text.find(';')));
      text.remove_prefix(std::min(text.find(';'), text.size() - 1) + 1);
      const std::size_t at = before_time(change).size();
      std::optional<Dose> dose = parse_dose(trimmed(change.substr(0, at)));
      if (!dose || dose->amount < 0) {
        throw InputError("{}: \"{}\" is not a dose of {}. Write it as 10, 0.5 nM or 10 at 25 min.",
                         place(sample), change, input);
      }
      const auto units = column_meaning(plan_.meanings, Meaning::dose_unit);
      if (!dose->unit) dose->unit = dose_unit(plan_.meanings[dose_column].unit);
      if (!dose->unit && dose_column != column)
        dose->unit = dose_unit(plan_.value(plan_.samples[sample], units));
      const double time =
          at == change.size()
              ? start(input, column, sample)
              : plan_.clock.time(trimmed(change.substr(at + (change[at] == '@' ? 1 : 4))), "", place(sample));
      written_[input].push_back({sample, time, *dose});
    }
  }

  /// From the input's own column of starts, or else the one for all inputs, or else 0.
  double start(std::string_view input, std::size_t column, std::size_t sample) const {
    double time = 0;
    for (std::size_t other = 0; other < plan_.meanings.size(); ++other) {
      const ColumnMeaning& meaning = plan_.meanings[other];
      const std::string_view text = plan_.value(plan_.samples[sample], other);
      if (meaning.meaning != Meaning::start || text.empty()) continue;
      const bool is_own = folds_to(meaning.subject, {folded(input), folded(input.substr(input.find(':') + 1)),
                                                     folded(plan_.layout.columns[column])});
      if (is_own || meaning.subject.empty()) time = plan_.clock.time(text, meaning.unit, place(sample));
      if (is_own) break;
    }
    return time;
  }

  /// To the smallest unit that the input is given in. Returns that, if it has one.
  std::string convert_units(const std::string& input, std::vector<WrittenDose>& doses) const {
    std::optional<DoseUnit> smallest;
    for (const WrittenDose& written : doses) {
      const auto& unit = written.dose.unit;
      if (written.dose.amount != 0 && unit && (!smallest || unit->power_of_ten < smallest->power_of_ten))
        smallest = unit;
    }
    for (WrittenDose& written : doses) {
      const auto& unit = written.dose.unit;
      if (!smallest || written.dose.amount == 0) continue;
      if (!unit || unit->base != smallest->base) {
        throw InputError("{}: this dose of {} is not in a unit of {}, as others are.", place(written.sample),
                         input, smallest->base);
      }
      written.dose.amount *= std::pow(10.0, unit->power_of_ten - smallest->power_of_ten);
      if (unit->base == "%" && input.starts_with("inhibit:")) written.dose.amount /= 100;
    }
    return smallest && (smallest->base != "%" || !input.starts_with("inhibit:")) ? smallest->written : "";
  }

  /// An inhibitor's level is the share that it blocks. Returns the dose that has a level of 1.
  double scale_inhibitor(const std::string& input, bool has_units, std::vector<WrittenDose>& doses) {
    double highest = 0;
    for (const WrittenDose& written : doses) highest = std::max(highest, written.dose.amount);
    if (highest == 0 || (highest <= 1 && !has_units)) return 1;
    for (WrittenDose& written : doses) written.dose.amount /= highest;
    plan_.notes.push_back(
        fmt::format("The highest dose of {} was taken to block fully, and others in proportion.", input));
    return highest;
  }

  LayoutPlan& plan_;
  std::map<std::string, std::vector<WrittenDose>> written_;
};

}  // namespace

bool is_dose(std::string_view text) { return parse_dose(trimmed(before_time(text))).has_value(); }

bool has_dose_unit(std::string_view text) {
  return parse_dose(trimmed(before_time(text))).value_or(Dose{}).unit.has_value();
}

void plan_inputs(LayoutPlan& plan) {
  DoseReader reader(plan);
  for (std::size_t column = 0; column < plan.meanings.size(); ++column) reader.read_column(column);
  reader.finish();
}

}  // namespace kinetrace
