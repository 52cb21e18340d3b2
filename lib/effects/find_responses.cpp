#include "lib/effects/find_responses.hpp"

#include "lib/core/tuned.hpp"
#include "lib/effects/amplitudes.hpp"
#include "lib/effects/clusters.hpp"
#include "lib/effects/mixture.hpp"

namespace kinetrace {
namespace {

/// One species' evidence for each comparison.
using EvidenceSource = std::function<std::vector<CurveEvidence>(Index species, Purpose purpose)>;

/// Tests every species under every treatment, learns from all of them what responses are like, and then
/// measures each.
class ResponseSearch {
 public:
  /// Without `inputs`, doses and inhibitors are not measured.
  ResponseSearch(const ResponseStudy& study, EvidenceSource source, std::span<const Input> inputs)
      : study_(study),
        plan_(study.plan()),
        source_(std::move(source)),
        inputs_(inputs),
        tests_(plan_.treatments.size(), std::vector<KindLikelihoods>(study.species())),
        clearest_doses_(plan_.treatments.size(), std::vector<Index>(study.species())),
        findings_(study.species()) {
    for (Index comparison = 0; comparison < plan_.all.size() && !inputs.empty(); ++comparison)
      inhibitions_.push_back(inhibitions_of(plan_, inputs, comparison));
  }

  std::optional<Responses> run(Workers& workers) {
    if (!for_each_species(workers, study_.species(), [&](Index species) { test(species); }))
      return std::nullopt;
    for (Index treatment = 0; treatment < tests_.size(); ++treatment)
      mixtures_.emplace_back(tests_[treatment], study_.shapes(treatment).even_weights(),
                             study_.independence());
    if (!for_each_species(workers, study_.species(), [&](Index species) { measure(species); }))
      return std::nullopt;
    return ranked();
  }

 private:
  struct Finding {
    ResponseRow response;
    ResponsePlot plot;
    /// The probability that there is no response that matters.
    double chance_of_none = 1;
  };

  // A response is as likely to show at the highest dose as at all the others together.
  void test(Index species) {
    const std::vector<CurveEvidence> evidence = source_(species, Purpose::testing);
    for (Index treatment = 0; treatment < tests_.size(); ++treatment) {
      const Shapes& shapes = study_.shapes(treatment);
      const std::vector<Index> doses = informed_doses(evidence, treatment);
      double clearest = -HUGE_VAL;
      for (const Index dose : doses) {
        const Shapes::Match match = shapes.match(evidence[plan_.by_dose[treatment][dose]]);
        const double weight = doses.size() == 1 ? 1 : dose == doses.back() ? 0.5 : 0.5 / (doses.size() - 1.0);
        tests_[treatment][species].add(shapes.by_kind(match), match.log_scale, weight);
        if (match.log_scale <= clearest) continue;
        clearest = match.log_scale;
        clearest_doses_[treatment][species] = dose;
      }
    }
  }

  std::vector<Index> informed_doses(std::span<const CurveEvidence> evidence, Index treatment) const {
    std::vector<Index> doses;
    for (Index dose = 0; dose < plan_.by_dose[treatment].size(); ++dose) {
      if (evidence[plan_.by_dose[treatment][dose]].informs()) doses.push_back(dose);
    }
    return doses;
  }

  double chance_of_none(Index species, Index treatment) const {
    const KindLikelihoods& tested = tests_[treatment][species];
    return tested.is_known() ? mixtures_[treatment].chance_of_none(tested) : 1;
  }

  ResponseFeatures features_of(Index species, std::span<const CurveEvidence> evidence,
                               Index comparison) const {
    const Index treatment = plan_.all[comparison].treatment;
    const Shapes& shapes = study_.shapes(treatment);
    const CurveEvidence& own = evidence[comparison];
    const Index count = chance_of_none(species, treatment) < 0.7 ? Shapes::most_draws : 30;
    return {shapes, own, shapes.draw(own, shapes.match(own), mixtures_[treatment].weights(), count),
            study_.readings(species).least_change};
  }

  void measure(Index species) {
    const std::vector<CurveEvidence> evidence = source_(species, Purpose::measuring);
    for (Index treatment = 0; treatment < tests_.size(); ++treatment) {
      const std::vector<Index> informed = informed_doses(evidence, treatment);
      if (informed.empty() || !tests_[treatment][species].is_known()) continue;
      const std::vector<Index>& comparisons = plan_.by_dose[treatment];
      const double none = chance_of_none(species, treatment);
      Index dose = informed.back();
      ResponseFeatures found = features_of(species, evidence, comparisons[dose]);
      if (const Index clearest = clearest_doses_[treatment][species];
          clearest != dose && none < 0.5 && evidence[comparisons[clearest]].informs()) {
        ResponseFeatures other = features_of(species, evidence, comparisons[clearest]);
        if (clearly_exceeds(other.response.effect, found.response.effect)) {
          found = std::move(other);
          dose = clearest;
        }
      }
      Finding finding{found.response, {found.curve}, none + (1 - none) * found.chance_of_little};
      finding.response.species = species;
      finding.response.treatment = treatment;
      finding.response.dose = plan_.all[comparisons[dose]].dose;
      if (!inputs_.empty() && finding.chance_of_none < 0.5 && informed.size() > 1)
        add_dose_response(study_, evidence, found, dose, finding.response, finding.plot);
      if (!inputs_.empty()) finding.response.removed = removed_by(species, evidence, comparisons[dose]);
      findings_[species].push_back(std::move(finding));
    }
  }

  static bool clearly_exceeds(const Bounded& one, const Bounded& other) {
    return std::abs(one.value) - std::abs(other.value) >
           std::hypot(one.high - one.low, other.high - other.low);
  }

  /// Of the largest response that the inhibitor of this comparison had to remove.
  Bounded removed_by(Index species, std::span<const CurveEvidence> evidence, Index comparison) const {
    Bounded removed;
    double largest = 0;
    for (const Inhibition& inhibition : inhibitions_[comparison]) {
      if (chance_of_none(species, plan_.all[inhibition.free].treatment) > 0.1 ||
          !evidence[inhibition.free].informs())
        continue;
      const ResponseFeatures free = features_of(species, evidence, inhibition.free);
      if (free.chance_of_little > 0.1 || std::abs(free.mean_peak) < largest) continue;
      largest = std::abs(free.mean_peak);
      removed = share_removed(study_, evidence, inhibition, free);
    }
    return removed;
  }

  Responses ranked() {
    std::vector<Finding*> order;
    for (std::vector<Finding>& of_species : findings_) {
      for (Finding& finding : of_species) order.push_back(&finding);
    }
    // Among those that are beyond doubt, the largest come first.
    std::ranges::stable_sort(order, {}, [](const Finding* one) {
      return std::pair(std::max(one->chance_of_none, 1e-12), -std::abs(one->response.effect.value));
    });
    Responses responses{
        .in_log2 = study_.kind().in_log2, .times = plan_.times, .treatments = plan_.treatments};
    responses.tested = order.size();
    double false_ones = 0;
    for (Finding* finding : order) {
      false_ones += std::max(finding->chance_of_none, 1e-12);
      const double before = responses.rows.empty() ? 0 : responses.rows.back().q;
      // However many certain rows stand above it, one that is itself in much doubt is no responder.
      const double least = std::max(before, responder_rate * finding->chance_of_none / tuned::most_doubt);
      finding->response.q = std::clamp(false_ones / (responses.rows.size() + 1.0), least, 1.0);
      responses.rows.push_back(finding->response);
      if (finding->response.responds() || responses.plots.size() < Responses::most_plots)
        responses.plots.push_back(std::move(finding->plot));
    }
    cluster_responders(responses);
    responses.plots.resize(std::min(responses.plots.size(), Responses::most_plots));
    return responses;
  }

  const ResponseStudy& study_;
  const Comparisons& plan_;
  EvidenceSource source_;
  std::span<const Input> inputs_;
  /// By comparison.
  std::vector<std::vector<Inhibition>> inhibitions_;
  /// By treatment, then species.
  std::vector<std::vector<KindLikelihoods>> tests_;
  std::vector<std::vector<Index>> clearest_doses_;
  std::vector<ResponseMixture> mixtures_;
  /// By species.
  std::vector<std::vector<Finding>> findings_;
};

void add_response_caveats(const ResponseStudy& study, std::vector<std::string>& caveats) {
  const Comparisons& plan = study.plan();
  if (study.kind().guessed_logarithms) {
    caveats.emplace_back(
        "For the responses, the values were taken as log2 intensities. If they are not, set scale under "
        "[mass_spec].");
  }
  if (study.kind().are_ratios && !study.kind().start_is_fixed) {
    caveats.emplace_back(
        "There is no time 0 and the values lie around 1, so the responses take them as ratios to a control.");
  }
  const bool is_treated = !plan.treatments.empty() && !plan.treatments.front().inputs.empty();
  if (is_treated && std::ranges::all_of(plan.arms, [](const Arm& arm) { return arm.series.size() == 1; })) {
    caveats.emplace_back(
        "No condition has a second series, so responses are judged against the noise within one. They may "
        "not repeat in another culture. If replicates were averaged, number them in a column \"replicate\".");
  }
}

/// The comparison of another group that has the same inputs, doses and kind of control; or no_index.
Index counterpart(const Comparisons& own, const ArmComparison& comparison, const Comparisons& other) {
  const TestedTreatment& treatment = own.treatments[comparison.treatment];
  Index found = no_index;
  double nearest = HUGE_VAL;
  for (Index index = 0; index < other.all.size(); ++index) {
    const TestedTreatment& theirs = other.treatments[other.all[index].treatment];
    const double apart = std::abs(theirs.start - treatment.start);
    if (theirs.inputs != treatment.inputs || theirs.control != treatment.control || apart >= nearest ||
        other.arms[other.all[index].arm].doses != own.arms[comparison.arm].doses)
      continue;
    found = index;
    nearest = apart;
  }
  return found;
}

}  // namespace

std::optional<Responses> find_responses(const CleanHistory& clean, const Experiment& experiment,
                                        const Options& options, Workers& workers,
                                        std::vector<std::string>& caveats) {
  const auto study = std::make_shared<const ResponseStudy>(clean, experiment, options, workers);
  if (workers.cancelled()) return std::nullopt;
  const auto source = [&](Index species, Purpose purpose) { return study->evidence(species, purpose); };
  std::optional<Responses> responses = ResponseSearch(*study, source, experiment.inputs).run(workers);
  if (!responses) return std::nullopt;
  if (!responses->rows.empty()) add_response_caveats(*study, caveats);
  responses->study = study;
  return responses;
}

// The reference's response is a baseline that may be anything, so a difference is tested as a response is.
std::optional<Responses> find_differences(const Responses& group, const Responses& reference,
                                          Workers& workers) {
  if (!group.study || !reference.study || group.in_log2 != reference.in_log2) return Responses{};
  const Comparisons& plan = group.study->plan();
  std::vector<Index> counterparts;
  counterparts.reserve(plan.all.size());
  for (const ArmComparison& comparison : plan.all)
    counterparts.push_back(counterpart(plan, comparison, reference.study->plan()));
  const Eigen::MatrixXd from_theirs = interpolation(reference.times, group.times);
  const auto source = [&](Index species, Purpose) {
    // Softening bends each group's curves in its own way, which would pass for a difference.
    std::vector<CurveEvidence> own = group.study->evidence(species, Purpose::measuring, 0.5);
    const std::vector<CurveEvidence> theirs = reference.study->evidence(species, Purpose::measuring, 0.5);
    for (Index comparison = 0; comparison < own.size(); ++comparison) {
      const Index other = counterparts[comparison];
      const bool is_shared = other != no_index && own[comparison].informs() && theirs[other].informs();
      own[comparison] =
          is_shared ? difference_evidence(own[comparison], theirs[other], from_theirs) : CurveEvidence();
    }
    return own;
  };
  return ResponseSearch(*group.study, source, {}).run(workers);
}

}  // namespace kinetrace
