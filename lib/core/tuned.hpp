#pragma once
// The constants that were chosen by their effect on the scoreboard (tests/accuracy/scoreboard.py).
// docs/accuracy.md says what the main ones are worth.

namespace kinetrace::tuned {

// ---- The response model ----

/// A pattern of conditions keeps a response only if it shows this many times what noise would. At 1, noise
/// leaks into the regulators' curves.
inline constexpr double pattern_strictness = 2;

/// With more samples in a cell of the grid, loading is found from how they differ, and not from their mean.
inline constexpr double samples_whose_errors_cancel = 8;
/// A loading error with a smaller standard deviation makes no false edge, and is not worth a draft network.
inline constexpr double least_refitted_loading = 0.03;
/// Bleaching takes at least this share from most species in the last third of an untreated series.
inline constexpr double least_bleaching = 0.03;
/// Gains of wells are removed only if their early and late estimates correlate this well.
inline constexpr double least_gain_reliability = 0.7;
/// Above this share of gross errors, a lone peak after a treatment is no longer given the benefit of the
/// doubt.
inline constexpr double common_error_rate = 0.015;

// ---- Responses. Chosen on tests/accuracy/responses.py. ----

/// For testing, a species' readings are drawn in beyond this many robust standard deviations from their
/// median. On measured phosphosites that finds a tenth more responders, with a third fewer false ones.
inline constexpr double softening_reach = 1.2;
/// Before the data, so many species' worth of belief goes to no response, to some response, and to all shapes
/// and sizes being equally common.
inline constexpr double unresponsive_prior = 2;
inline constexpr double responsive_prior = 0.5;
inline constexpr double even_shapes_prior = 1;
/// In log odds, against a treatment doing anything at all. Without it, species that share their noise are
/// now and then called by the dozen under shuffled labels.
inline constexpr double treatment_price = 2;
/// The most degrees of freedom that other species lend to a species' noise without replicates, when a noisy
/// species passes for a responder.
inline constexpr double unreplicated_prior_freedom = 2;
/// In log-likelihood, for a species' series to hang together more than most do. At 1, chance often pays it,
/// and a tenth more responders are false.
inline constexpr double own_noise_price = 3;
/// A responder is false with at most this probability. At 1, long lists of sure ones are padded with noise.
inline constexpr double most_doubt = 0.33;
/// The least uncertainty of a peak's time, in steps between knots, and of a step's or pulse's height, as a
/// share of it. Without them 90% intervals cover 75% and 83%.
inline constexpr double peak_blur = 0.11;
inline constexpr double fixed_curve_error = 0.035;

// ---- Kinases. Chosen on tests/accuracy/kinases.py. Variances are in units of a site's noise. ----

/// The prior variance of the activity of a kinase with 20 sites, and the power of its number of sites by
/// which that grows. Without the power, a kinase with three sites takes the credit for those that it shares.
inline constexpr double kinase_variance = 0.1;
inline constexpr double kinase_renown = 0.3;
/// The prior correlation of two kinases that share all their sites. At 0 the AUROC falls by 0.04.
inline constexpr double kinase_kinship = 0.9;
/// Degrees of freedom of the t distributions of activities and of the sites' errors.
inline constexpr double kinase_tails = 2;
inline constexpr double site_tails = 6;
/// Sites answer their kinase more or less strongly: this is the squared coefficient of variation.
inline constexpr double site_variety = 0.5;
inline constexpr double odds_of_still_kinase = 10;
/// The power of the odds by which a doubtful activity is shrunk. At 1, one site of its own gets a kinase
/// called.
inline constexpr double kinase_sharpness = 4;
/// Further rounds let a kinase with few sites follow a single one.
inline constexpr unsigned kinase_rounds = 6;
/// With so many sites of its own, a kinase starts from half their mean.
inline constexpr double sites_to_convince = 4;
/// In log2: how much of an activity that is shrunk away the engine still sees, as its noise; and the least
/// response. Replicates share their list of sites, so they would confirm a small error of it.
inline constexpr double kinase_noise_reach = 0.12;
inline constexpr double least_kinase_response = 0.25;
/// Kinases whose sites overlap by more than this are never linked.
inline constexpr double entangling_overlap = 0.1;

// ---- The kinetic fit ----

/// What a cycle leaves unexplained is shaped like the target's response, plus this much of its mean size in
/// each condition alone, and this much at each time alone. With neither, an error that follows the response
/// costs nothing, and any regulator fits.
inline constexpr double own_misfit = 3;
inline constexpr double rough_misfit = 0.3;
/// The least share of that which is left: no model of a cell is exact.
inline constexpr double least_misfit = 0.0025;
/// The likelihood is raised to this power, since regulators are noisy curves taken as exact. The chains
/// spread over a factor of exp(power_spread) either way.
inline constexpr double likelihood_power = 0.34;
inline constexpr double power_spread = 0.5;
/// The share of Laplace's price for parameters that is paid: the lower power leaves them less sharply known.
inline constexpr double parameter_price = 0.6;
/// In log odds: for a cycle that nothing activates, and for a link that closes a ring of activation.
inline constexpr double unactivated_price = 5;
inline constexpr double ring_price = 10;
/// Of the links between species: how many activate, and how many pass an unmeasured protein.
inline constexpr double activating_share = 0.82;
inline constexpr double relayed_share = 0.25;
/// Multiplies the prior odds of an edge, since the low power leaves each link less evidence to pay with.
inline constexpr double kinetic_density = 2;

/// The odds of a species' edges halve if its curves vary by this share of their readings' noise. Without it,
/// species that never respond are each given some activator.
inline constexpr double half_lively_signal = 0.1;

/// The share of a prior network's signs that are right.
inline constexpr double prior_sign_trust = 0.97;

// ---- The regression ----

/// Terms get no credit for explaining less than this share of a step, which is the error of holding
/// regulators still over it. At 0.05 a regulator's own regulator makes up for that error in precise data.
inline constexpr double step_model_error = 0.08;
/// A species whose signal is less than this share of its variance is ever less likely to be in play.
inline constexpr double lively_signal_share = 0.55;

// ---- The belief. An account gets half its weight at the tolerated flaw, and a 17th at twice that. ----

/// Cycles leave under 0.06 of signalling models unexplained, and over 0.3 of gene networks.
inline constexpr double tolerated_unexplained = 0.13;
/// Variation between replicates is evidence that only the regression can use.
inline constexpr double tolerated_own_variation = 0.03;
/// Credibility::confounding is near 0 on simulated networks and over 0.08 on measured panels. Whole curves
/// are means of replicates and rest on treatments, so they suffer less.
inline constexpr double tolerated_confounding_of_steps = 0.07;
inline constexpr double tolerated_confounding_of_curves = 0.2;
/// The regression errs in other ways than the cycles do, so it has a say even where they fit.
inline constexpr double least_regression_share = 0.15;
/// As a second opinion it gets this share of its usual work.
inline constexpr double second_opinion_effort = 0.2;
/// It has less where an inhibitor of the source lets the cycles test an edge directly.
inline constexpr double regression_share_if_inhibited = 0.08;
/// Both may be wrong, and more often where cycles have only the timing to go by. Without that difference, 3
/// in 10 such sure edges of published models are false.
inline constexpr double least_prior_share = 0.02;
inline constexpr double prior_share_by_timing = 0.07;
/// The prior odds of an edge rise by exp(slope times correlation), and on average by `likeness_density`.
inline constexpr double likeness_slope = 4;
inline constexpr double likeness_density = 2.5;

// ---- Predictions, chosen on tests/accuracy/predictions.py. Distances and spreads are in levels. ----

/// More draws take longer, and change the error by under 1%.
inline constexpr unsigned predicting_draws = 32;
/// How far an anchor is for each stimulus and inhibitor that differs, beside how differently the draws run
/// there. A stimulus counts more, since cycles miss much the same under all of its inhibitors.
inline constexpr float stimulus_distance = 0.5F;
inline constexpr float inhibitor_distance = 0.02F;
/// The same for an inhibitor, with a stimulus at 1, where there are no draws to tell which ones matter.
inline constexpr float additive_inhibitor_distance = 0.1F;
/// Cycles get half the say in a species when, run freely, they miss it by this share of its spread.
inline constexpr float tolerated_free_misfit = 0.8F;
/// With less of the say in all species together, the draws are neither exported nor asked what to do next.
inline constexpr float kinetic_say = 0.7F;
/// Without cycles, an inhibited regulator is taken to be active by so many spreads even at its lowest.
inline constexpr float resting_activity = 0.3F;
/// These three make 90% intervals cover 90%: the share of a mean reading's noise that a smooth curve keeps;
/// and for a new inhibitor, multiples of the variance that the run's own caused and of the change squared.
inline constexpr float noise_left_in_curves = 0.1F;
inline constexpr float new_inhibitor_variance = 1.8F;
inline constexpr float followed_variance = 0.6F;
/// The share of the cycles' own misfit that an untried condition keeps. Without it, intervals on published
/// models that are read live cover 82%.
inline constexpr float misfit_left_by_anchors = 0.17F;
/// Each fit without some conditions gets this share of the kinetic fit's effort, so it predicts a little
/// worse than the whole fit does.
inline constexpr double validating_effort = 0.2;

// ---- Suggestions from the draws, chosen on tests/accuracy/planning.py ----

/// The doubt about an input that was never given, for each species. It comes before all else.
inline constexpr double new_input_bits = 2;
/// The belief doubts some edges on which the draws agree. Inhibiting their source can settle this share of
/// that doubt, and taking all its activity away counts as this squared distance.
inline constexpr double unspoken_doubt_share = 0.25;
inline constexpr float blocked_separation = 60;
/// How much a contrast that the measured conditions already show discounts more of the same.
inline constexpr float shown_contrast_weight = 0.7F;
/// Two draws' curves overlap by exp(-squared distance / this).
inline constexpr float overlap_reach = 30;

// ---- Forecasts, chosen by tests/accuracy/forecasts.py ----

/// A tried forecast keeps this share of its weight with each later observation.
inline constexpr double forecast_memory = 0.8;
/// However many series there are, they count as no more than this many.
inline constexpr double forecast_series_worth = 4;
/// How many tried forecasts it takes to move the rule of all species half way, and then that of each.
inline constexpr double common_rule_firmness = 2;
inline constexpr double own_rule_firmness = 15;

// ---- The steps, where series start from one rest ----

/// The share of their sure edges that are true without an inhibitor of the source, or that inhibit.
inline constexpr double live_trust_in_timing = 0.5;
/// The chance that a rival regulator lies downstream of the source though no edge shows it.
inline constexpr double live_unseen_detour = 0.08;

}  // namespace kinetrace::tuned
