#include "lib/refine/shortlist.hpp"

#include <Eigen/Core>
#include <numeric>

#include "lib/core/moments.hpp"
#include "lib/core/quantile.hpp"

namespace kinetrace {
namespace {

void pick_shapes(const Pushes& all_shapes, std::span<const Index> species, Pushes& out) {
  std::vector<std::size_t> columns;
  out.variances.clear();
  for (Index shape = 0; shape < shape_count; ++shape) {
    for (const Index source : species) {
      out.variances.push_back(
          all_shapes.variances[columns.emplace_back(shape * (all_shapes.width / shape_count) + source)]);
    }
  }
  const ConstFloatView from = all_shapes.view();
  out.width = columns.size();
  out.values.resize(from.rows * out.width);
  float* to = out.values.data();
  for (std::size_t row = 0; row < from.rows; ++row) {
    for (const std::size_t column : columns) *to++ = from(row, column);
  }
}

/// For each species, roughly the log odds that it explains what is left of a target. This is a score test:
/// the match is about standard normal for a species that adds nothing.
std::vector<float> screen_species(ConstFloatView standard_levels, std::span<const Smoothed> smoothed,
                                  std::span<const float> odds) {
  double pull_square = 1e-100;
  for (const Smoothed& row : smoothed) pull_square += row.pull * row.pull;
  const double per_length = 1 / std::sqrt(2 * pull_square);
  std::vector<float> pulls;
  for (const Smoothed& row : smoothed) pulls.push_back(static_cast<float>(row.pull * per_length));
  // Eigen's vector logarithm rounds differently from its scalar one, so the array must be aligned.
  Eigen::ArrayXf match = Eigen::ArrayXf::Zero(static_cast<Eigen::Index>(standard_levels.columns));
  kernels::add_rows_roughly(standard_levels, pulls.data(), match.data());
  match = match.square() + Eigen::ArrayXf::Map(odds.data(), match.size()).log();
  return {match.begin(), match.end()};
}

/// Up to `count` species: a target's parents, then the likeliest of its edges above `least_probability`.
std::vector<Index> known_species(const TargetDraw& draw, std::span<const Edge> edges,
                                 double least_probability, Index species, Index count) {
  std::vector<Index> known;
  const auto keep = [&](Index source) {
    if (source < species && known.size() < count && std::ranges::count(known, source) == 0)
      known.push_back(source);
  };
  for (const Term& term : draw.parents) keep(term.source);
  std::vector<std::pair<double, Index>> likeliest;
  for (const Edge& edge : edges) {
    if (edge.probability > least_probability) likeliest.emplace_back(-edge.probability, edge.source);
  }
  std::ranges::sort(likeliest);
  for (const auto& [minus_probability, source] : likeliest) keep(source);
  return known;
}

/// Makes the species up to `count` with those of most promise.
void add_promising(std::vector<float> promise, Index count, std::vector<Index>& species) {
  for (const Index known : species) promise[known] = HUGE_VALF;
  // Few candidates pass the weakest of the best so far, so those are chosen again only now and then.
  std::vector<std::pair<float, Index>> best;
  float weakest = -HUGE_VALF;
  const auto choose = [&] {
    weakest = -select_rank(best, count - 1).first;
    best.resize(count);
  };
  for (Index source = 0; source < promise.size(); ++source) {
    if (!(promise[source] > weakest)) continue;
    best.emplace_back(-promise[source], source);
    if (best.size() == 2 * std::size_t{count}) choose();
  }
  if (best.size() > count) choose();
  species.clear();
  for (const auto& [minus_promise, source] : best) species.push_back(source);
}

}  // namespace

Shortlister::Shortlister(const Courses& courses, const Regulators& regulators)
    : courses_(courses), terms_(courses, regulators), all_species_(courses.dictionary().species) {
  std::iota(all_species_.begin(), all_species_.end(), 0);
  const Index species = courses.dictionary().species;
  most_species_ = species <= 128 ? species : species <= 2000 ? 64 : 32;
}

void Shortlister::refresh() {
  if (holds_all_shapes()) {
    terms_.fill_shapes(all_species_, all_shapes_);
  } else {
    fill_standard_levels();
  }
}

void Shortlister::fill_standard_levels() {
  const std::span<const Courses::Row> rows = courses_.rows().first(courses_.fitted_rows());
  standard_levels_.resize(all_species_.size() * rows.size());
  std::vector<float> levels(rows.size());
  for (const Index species : all_species_) {
    terms_.evaluate({species}, rows.size(), levels.data(), 1);
    Moments moments;
    for (std::size_t row = 0; row < rows.size(); ++row) moments.add(levels[row], rows[row].starts() ? 0 : 1);
    const double per_sd = 1 / std::sqrt(moments.variance() + 1e-12);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      standard_levels_[row * all_species_.size() + species] =
          rows[row].starts() ? 0 : static_cast<float>((levels[row] - moments.mean()) * per_sd);
    }
  }
}

Shortlist Shortlister::offer(std::vector<Index> species, Pushes& room) const {
  std::ranges::sort(species);
  const bool all = species.size() == all_species_.size();
  if (!holds_all_shapes()) {
    terms_.fill_shapes(species, room);
  } else if (!all) {
    pick_shapes(all_shapes_, species, room);
  }
  return {std::move(species), all ? all_shapes_ : room};
}

Shortlist Shortlister::wide(Index target, const TargetDraw& draw, std::span<const Edge> so_far,
                            std::span<const float> odds, TargetSampler& sampler) const {
  if (holds_all_shapes()) return offer(all_species_, sampler.spare_shapes());
  const ConstFloatView levels{standard_levels_.data(), courses_.fitted_rows(), all_species_.size()};
  std::vector<Index> species =
      known_species(draw, so_far, 0.03, courses_.dictionary().species, most_species_);
  add_promising(screen_species(levels, sampler.smooth(target, draw, levels.rows), odds), most_species_,
                species);
  return offer(std::move(species), sampler.spare_shapes());
}

Shortlist Shortlister::narrow(const TargetDraw& draw, std::span<const Edge> so_far,
                              TargetSampler& sampler) const {
  constexpr Index count = 20;
  return offer(most_species_ <= count ? all_species_
                                      : known_species(draw, so_far, 0, courses_.dictionary().species, count),
               sampler.spare_shapes());
}

}  // namespace kinetrace
