#include "lib/refine/regulators.hpp"

#include "lib/kernels/rows.hpp"

namespace kinetrace {
namespace {

double shift(double own_variance, double precision, double information) {
  // What acts is the protein or its active form, which strays from the measured level by about as much again.
  const double variance = 2 * own_variance;
  return variance * information / (1 + variance * std::max(precision, 0.0));
}

void add_scaled(std::span<float> sums, std::span<const float> values, float scale) {
  kernels::add_rows_roughly({values.data(), 1, values.size()}, &scale, sums.data());
}

/// Moves each series to the place of the one before. A single series is reversed in time instead.
void shuffle_series(std::span<const Courses::Row> rows, std::span<double> levels) {
  const auto second =
      std::find_if(rows.begin() + 1, rows.end(), [](const Courses::Row& row) { return row.starts(); });
  if (second != rows.end()) {
    std::rotate(levels.begin(), levels.begin() + (second - rows.begin()), levels.begin() + std::ssize(rows));
  } else {
    std::ranges::reverse(levels.subspan(1, rows.size() - 1));
  }
}

}  // namespace

Regulators::Regulators(const Courses& courses)
    : courses_(courses),
      testimonies_(courses.dictionary().species),
      smoothed_(courses.rows().size() * courses.dictionary().species),
      smoothed_variances_(smoothed_.size()),
      gaps_(smoothed_.size()),
      changed_(courses.dictionary().species),
      levels_(smoothed_.size()),
      amounts_(smoothed_.size()),
      own_variances_(smoothed_.size()),
      own_(first_fitted(courses.dictionary().species)) {}

void Regulators::set_lead(double lead) {
  lead_ = lead;
  std::ranges::fill(changed_, 1);
}

void Regulators::set(Index species, std::span<const Smoothed> smoothed, double noise_variance,
                     const TargetNoise& noise, bool gaps_only) {
  changed_[species] = 1;
  const std::size_t first = species * courses_.rows().size();
  for (std::size_t row = 0; row < smoothed.size(); ++row) {
    const bool gap = noise.steps()[row].scale == 0;
    const bool was_gap = std::exchange(gaps_[first + row], gap) != 0;
    if (gaps_only && !gap && !was_gap) continue;
    double& level = smoothed_[first + row] = smoothed[row].level;
    smoothed_variances_[first + row] = static_cast<float>(smoothed[row].variance * noise_variance);
    const History::Id id = courses_.rows()[row].id;
    if (courses_.replicates(species)[row] != 0) continue;
    const double bound =
        courses_.scaling().scales[species].level(courses_.history().cells(id)[species].reading);
    if (bound > level) level = bound;
  }
}

void Regulators::hear(Index target, std::span<const Testimony> found, double share) {
  std::vector<Testimony>& kept = testimonies_[target];
  for (Testimony& old : kept) {
    old.share *= 1 - share;
    add_scaled(old.precision, old.precision, -share);
    add_scaled(old.information, old.information, -share);
  }
  for (const Testimony& fresh : found) {
    auto old = std::ranges::find(kept, fresh.source, &Testimony::source);
    if (old == kept.end()) {
      const std::vector<float> zeros(fresh.precision.size());
      old = kept.insert(old, {fresh.source, 0, zeros, zeros});
    }
    old->share += share * fresh.share;
    add_scaled(old->precision, fresh.precision, share);
    add_scaled(old->information, fresh.information, share);
  }
  std::erase_if(kept, [](const Testimony& testimony) { return testimony.share < 0.1; });
}

void Regulators::find_amounts(Index species, std::span<const double> levels, std::span<float> amounts) const {
  const Scale scale = courses_.scaling().scales[species];
  for (std::size_t row = 0; row < levels.size(); ++row)
    amounts[row] = static_cast<float>(scale.acting_amount(levels[row], courses_.blocked(species, row)));
}

void Regulators::interpolate(Index species) {
  const std::size_t rows = courses_.rows().size();
  const std::size_t first = species * rows;
  for (std::size_t now = first; now < first + rows; ++now) {
    const std::size_t before = courses_.rows()[now - first].starts() ? now : now - 1;
    levels_[now] = (1 - lead_) * smoothed_[before] + lead_ * smoothed_[now];
    own_variances_[now] =
        static_cast<float>((1 - lead_) * smoothed_variances_[before] + lead_ * smoothed_variances_[now]);
  }
  std::copy_n(&levels_[first], courses_.fitted_rows(), &own_[first_fitted(species)]);
}

// Testimony is about the fitted rows, so the others of a long run seldom change.
void Regulators::refresh(Showing showing) {
  showing_ = showing;
  precision_.assign(own_.size(), 0);
  information_.assign(own_.size(), 0);
  for (Index target = 0; target < testimonies_.size(); ++target) {
    for (const Testimony& testimony : testimony_of(target)) {
      add_scaled(std::span(precision_).subspan(first_fitted(testimony.source)), testimony.precision, 1);
      add_scaled(std::span(information_).subspan(first_fitted(testimony.source)), testimony.information, 1);
    }
  }
  const std::size_t rows = courses_.rows().size();
  const std::size_t fitted = courses_.fitted_rows();
  for (Index species = 0; species < changed_.size(); ++species) {
    const bool changed = std::exchange(changed_[species], 0) != 0;
    if (changed) interpolate(species);
    const std::span<double> levels = std::span(levels_).subspan(species * rows, changed ? rows : fitted);
    for (std::size_t row = 0, at = first_fitted(species); row < fitted; ++row, ++at) {
      levels[row] = own_[at];
      if (information_[at] != 0)
        levels[row] += shift(variances(species)[row], precision_[at], information_[at]);
    }
    if (showing == Showing::shuffled) shuffle_series(courses_.rows().first(fitted), levels);
    find_amounts(species, levels, std::span(amounts_).subspan(species * rows));
  }
}

void Regulators::leave_out(const Testimony& testimony, PrivateActing& out) const {
  const Index species = testimony.source;
  out.levels.resize(courses_.fitted_rows());
  out.amounts.resize(courses_.fitted_rows());
  for (std::size_t row = 0, at = first_fitted(species); row < out.levels.size(); ++row, ++at) {
    out.levels[row] = own_[at] + shift(variances(species)[row], precision_[at] - testimony.precision[row],
                                       information_[at] - testimony.information[row]);
  }
  find_amounts(species, out.levels, out.amounts);
}

}  // namespace kinetrace
