#include "lib/effects/mixture.hpp"

#include "lib/core/tuned.hpp"

namespace kinetrace {
namespace {

double log_of_sum(double a, double b) { return std::max(a, b) + std::log1p(std::exp(-std::abs(a - b))); }

}  // namespace

void KindLikelihoods::add(const Shapes::ByKind& likelihoods, double their_log_scale, double weight) {
  const double scale = std::max(log_scale, their_log_scale);
  const auto factor = [&](double own) { return static_cast<float>(std::exp(std::max(own - scale, -30.0))); };
  some = some * factor(log_scale) + likelihoods * static_cast<float>(weight) * factor(their_log_scale);
  log_scale = scale;
}

double KindLikelihoods::log_factor(const Shapes::ByKind& weights) const {
  return log_scale + std::log((some * weights).sum());
}

// Expectation-maximisation, with a kind's weight as that of its family times that of its size.
ResponseMixture::ResponseMixture(std::span<const KindLikelihoods> species, const Shapes::ByKind& even,
                                 double independence)
    : weights_(even),
      responding_(tuned::responsive_prior / (tuned::responsive_prior + tuned::unresponsive_prior)) {
  std::vector<const KindLikelihoods*> known;
  std::vector<double> nones;
  for (const KindLikelihoods& one : species) {
    if (!one.is_known()) continue;
    known.push_back(&one);
    nones.push_back(std::exp(std::min(-one.log_scale, 60.0)));
  }
  const auto count = static_cast<double>(known.size());
  for (Index turn = 0; turn < 30; ++turn) {
    Shapes::ByKind found = Shapes::ByKind::Zero();
    for (std::size_t one = 0; one < known.size(); ++one) {
      const double all = responding_ * (known[one]->some * weights_).sum() + (1 - responding_) * nones[one];
      found += known[one]->some * static_cast<float>(responding_ / all);
    }
    found *= weights_ * static_cast<float>(independence);
    // However many respond, no species is presumed to.
    responding_ = std::min((found.sum() + tuned::responsive_prior) /
                               (independence * count + tuned::responsive_prior + tuned::unresponsive_prior),
                           0.5);
    found += static_cast<float>(tuned::even_shapes_prior) * even;
    found /= found.sum();
    weights_ = found.rowwise().sum().matrix().lazyProduct(found.colwise().sum().matrix());
  }

  // The treatment does something if the species together say so, or if one does beyond what so many might.
  double together = 0;
  double singly = -1e300;
  for (const KindLikelihoods* one : known) {
    together += log_of_sum(std::log(responding_) + one->log_factor(weights_), std::log1p(-responding_));
    singly = log_of_sum(singly, one->log_factor(even) - std::log(count));
  }
  inert_ = 1 / (1 + std::exp(log_of_sum(independence * together, singly + 1) - tuned::treatment_price));
}

double ResponseMixture::chance_of_none(const KindLikelihoods& species) const {
  const double odds = std::exp(species.log_factor(weights_)) * responding_ / (1 - responding_);
  return inert_ + (1 - inert_) / (1 + odds);
}

}  // namespace kinetrace
