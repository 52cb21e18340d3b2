#include "lib/refine/terms.hpp"

#include <set>

#include "lib/core/moments.hpp"

namespace kinetrace {

Terms::Terms(const Courses& courses, const Regulators& regulators)
    : courses_(courses), regulators_(regulators) {
  double total = 1e-100;
  for (const Courses::Row& row : courses.rows().first(courses.fitted_rows())) {
    total += row_shares_.emplace_back(row.starts() ? 0 : row.weight);
  }
  for (double& share : row_shares_) share /= total;
  for (Index input = 0; input < courses.dictionary().inputs.size(); ++input) describe_doses(input);
}

// Doses often span decades, so the half-saturating ones are spread evenly over their logarithms.
void Terms::describe_doses(Index input) {
  const Index source = courses_.dictionary().species + input;
  Moments moments;
  std::set<double> given;
  std::set<Index> stimulated;
  for (std::size_t row = 0; row < row_shares_.size(); ++row) {
    moments.add(courses_.rows()[row].inputs[input], row_shares_[row]);
    if (courses_.rows()[row].inputs[input] != 0) stimulated.insert(courses_.rows()[row].series);
    if (row_shares_[row] > 0) given.insert(courses_.rows()[row].inputs[input]);
  }
  Dose& dose = doses_.emplace_back();
  if (!given.empty()) dose.unit = std::max(-*given.begin(), *given.rbegin());
  if (dose.unit == 0) dose.unit = 1;
  dose.slope[0] = 1 / dose.unit;
  input_terms_.push_back({source});
  if (given.empty() || *given.begin() < 0) return;
  // In a single series, the hidden force already stands for a fading response.
  for (Index fading = 0; stimulated.size() > 1 && fading < fading_times.size(); ++fading) {
    if (courses_.dictionary().inputs[input].kind != Input::Kind::stimulus) break;
    input_terms_.push_back({source, Term::first_fading + fading});
    Moments squares;
    for (std::size_t row = 0; row < row_shares_.size(); ++row) {
      if (courses_.rows()[row].inputs[input] != 0)
        squares.add(std::pow(courses_.felt(row)[fading], 2), row_shares_[row]);
    }
    dose.felt_sizes[fading] = std::sqrt(squares.mean());
  }
  if (given.size() < 3) return;
  dose.felt = hill_shapes;
  const double highest = *given.rbegin();
  const double lowest = std::max(*given.upper_bound(0), 1e-6 * highest);
  for (Index shape = 1; shape < shape_count; ++shape) {
    dose.half[shape] = lowest * std::pow(highest / lowest, (shape - 1.0) / hill_shapes);
    for (std::size_t row = 0; row < row_shares_.size(); ++row) {
      const double level = courses_.rows()[row].inputs[input];
      dose.slope[shape] += row_shares_[row] * (level - moments.mean()) * dose.shape(shape, level) /
                           (moments.variance() + 1e-300);
    }
    input_terms_.push_back({source, shape});
  }
}

void Terms::show_to(Index target) {
  const std::span<const Testimony> testimonies = regulators_.testimony_of(target);
  private_species_.clear();
  private_acting_.resize(std::max(private_acting_.size(), testimonies.size()));
  for (const Testimony& testimony : testimonies) {
    regulators_.leave_out(testimony, private_acting_[private_species_.size()]);
    private_species_.push_back(testimony.source);
  }
}

Acting Terms::acting(Index species) const {
  const auto found = std::ranges::find(private_species_, species);
  if (found == private_species_.end()) return regulators_.acting(species);
  const PrivateActing& shown = private_acting_[static_cast<std::size_t>(found - private_species_.begin())];
  return {shown.levels, shown.amounts};
}

Acting Terms::acting(Index species, const Part& part) const {
  return part.first < courses_.fitted_rows() ? acting(species) : regulators_.acting(species);
}

void Terms::write_shape(const Term& term, const Part& part) const {
  const Scale scale = courses_.scaling().scales[term.source];
  const Acting source = acting(term.source, part);
  if (term.shape > 0) {
    part.each([&](float& value, std::size_t row) { value = scale.hill(term.shape, source.amounts[row]); });
  } else if (courses_.blockable(term.source)) {
    part.each([&](float& value, std::size_t row) {
      value = scale.shape(0, source.levels[row], courses_.blocked(term.source, row));
    });
  } else {
    part.each([&](float& value, std::size_t row) { value = source.levels[row]; });
  }
}

void Terms::write_fading(const Term& term, const Part& part) const {
  const Index input = term.source - courses_.dictionary().species;
  const Dose& dose = doses_[input];
  part.each([&](float& value, std::size_t row) {
    value = static_cast<float>(dose.shape(dose.felt, courses_.rows()[row].inputs[input]) *
                               courses_.felt(row)[term.shape - Term::first_fading]);
  });
}

void Terms::write(const Term& term, const Part& part) const {
  const Index species = courses_.dictionary().species;
  if (term.shape == Term::last_reading) {
    const std::span<const double> readings = courses_.levels(term.source);
    part.each([&](float& value, std::size_t row) {
      if (row == 0) return;
      value = std::isnan(readings[row - 1]) ? regulators_.smoothed(term.source)[row - 1] : readings[row - 1];
    });
  } else if (term.shape >= Term::first_fading) {
    write_fading(term, part);
  } else if (term.source >= species) {
    const Index input = term.source - species;
    part.each([&](float& value, std::size_t row) {
      value = doses_[input].shape(term.shape, courses_.rows()[row].inputs[input]);
    });
  } else {
    write_shape(term, part);
  }
  for (const Index row : courses_.starts_between(part.first, part.end)) part.out[row * part.stride] = 0;
}

void Terms::evaluate(const Term& term, std::size_t rows, float* out, std::size_t stride) const {
  const std::size_t fitted = courses_.fitted_rows();
  write(term, {0, std::min(rows, fitted), out, stride});
  if (rows > fitted) write(term, {fitted, rows, out, stride});
}

void Terms::add_slopes(const Term& term, double weight, std::span<double> slopes) const {
  if (term.shape == 0 && !courses_.blockable(term.source)) {
    for (double& slope : slopes) slope += weight;
    return;
  }
  const Scale scale = courses_.scaling().scales[term.source];
  const std::span<const double> levels = acting(term.source).levels;
  for (std::size_t row = 0; row < slopes.size(); ++row) {
    // A secant over the uncertainty of the level, which a steep Hill term's tangent would overstate.
    const double reach = std::sqrt(regulators_.variances(term.source)[row]) + 1e-6;
    const auto at = [&](double level) {
      return scale.shape(term.shape, level, courses_.blocked(term.source, row));
    };
    slopes[row] += weight * (at(levels[row] + reach) - at(levels[row] - reach)) / (2 * reach);
  }
}

double Terms::mean_slope(const Term& term) const {
  const Index species = courses_.dictionary().species;
  if (term.source < species) return courses_.scaling().scales[term.source].shape_slope[term.shape];
  const Dose& dose = doses_[term.source - species];
  if (term.shape < Term::first_fading) return dose.slope[term.shape];
  return dose.slope[dose.felt] * dose.felt_sizes[term.shape - Term::first_fading];
}

// Smoothing shrinks a species that is mostly noise. Counting the noise in its scale keeps the prior from
// blowing it up again.
double Terms::reading_variance_of(const Term& term) const {
  if (term.shape == Term::last_reading || term.source >= courses_.dictionary().species) return 0;
  const Scale& scale = courses_.scaling().scales[term.source];
  return 2 * scale.shape_slope[term.shape] * scale.shape_slope[term.shape] * scale.reading_variance();
}

void Terms::fill_shapes(std::span<const Index> species, Pushes& out) const {
  static_assert(padded(shape_count) == shape_count, "There is no padding to clear");
  out.width = shape_count * species.size();
  out.values.resize(out.stride() * courses_.fitted_rows());
  const std::size_t count = species.size();
  const FloatView values{out.values.data(), count == 0 ? 0 : courses_.fitted_rows(), out.width, out.stride()};
  std::vector<Acting> sources;
  std::vector<float> steepness(hill_shapes * count);
  std::vector<float> means(hill_shapes * count);
  for (std::size_t column = 0; column < count; ++column) {
    sources.push_back(acting(species[column]));
    const Scale& scale = courses_.scaling().scales[species[column]];
    for (Index hill = 0; hill < hill_shapes; ++hill) {
      steepness[hill * count + column] = scale.steepness[hill];
      means[hill * count + column] = scale.shape_mean[hill + 1];
    }
  }
  for (std::size_t row = 0; row < values.rows; ++row) {
    for (std::size_t column = 0; column < count; ++column) {
      values(row, column) = sources[column].levels[row];
      values(row, count + column) = sources[column].amounts[row];
    }
  }
  kernels::expand_to_hill_terms(values.column_range(count, hill_shapes * count), count, steepness.data(),
                                means.data());
  for (std::size_t column = 0; column < count; ++column) {
    if (courses_.blockable(species[column]))
      evaluate({species[column]}, values.rows, values.data + column, values.stride);
  }
  for (const Index row : courses_.starts_between(0, values.rows))
    std::fill_n(values.row(row), values.columns, 0.0F);
  measure(out);
  for (std::size_t column = 0; column < out.width; ++column) {
    out.variances[column] +=
        reading_variance_of({species[column % species.size()], static_cast<Index>(column / species.size())});
  }
}

void Terms::fill_terms(std::span<const Term> terms, Pushes& out) const {
  out.width = terms.size() + fixed_count;
  out.values.assign(out.stride() * courses_.fitted_rows(), 0);
  for (std::size_t column = 0; column < terms.size(); ++column) {
    evaluate(terms[column], courses_.fitted_rows(), &out.values[column], out.stride());
  }
  for (std::size_t row = 0; row < courses_.fitted_rows(); ++row) {
    out.values[row * out.stride() + terms.size() + (courses_.rows()[row].starts() ? first_level : constant)] =
        1;
  }
  measure(out);
  for (std::size_t column = 0; column < terms.size(); ++column)
    out.variances[column] += reading_variance_of(terms[column]);
}

void Terms::measure(Pushes& pushes) const {
  std::vector<double> means(pushes.stride());
  pushes.variances.assign(pushes.stride(), 0);
  kernels::add_float_rows(pushes.view(), row_shares_.data(), 1, means.data());
  kernels::add_squared_float_rows(pushes.view(), row_shares_.data(), 1, pushes.variances.data());
  pushes.variances.resize(pushes.width);
  for (std::size_t column = 0; column < pushes.width; ++column) {
    double& square = pushes.variances[column];
    square = std::max(square - means[column] * means[column], 1e-6 * square) + 1e-100;
  }
}

}  // namespace kinetrace
