#include "lib/design/live_ranking.hpp"

namespace kinetrace {
namespace {

/// The sum of squares that a new series adds, in squared displacements: held, or decaying after a kick.
constexpr double held_squares = 4;
constexpr double kicked_squares = 1.5;
/// How far a stimulus is taken to move a species that it drives, as a share of that species' size.
constexpr double driven_share = 0.3;
constexpr double least_live_gain = 0.005;
constexpr double least_rival_probability = 0.05;

// Of the two sources' linear terms in the target's regression, with the constant taken out.
double live_coherence(const LiveNetwork& network, Index target, Index source, Index rival) {
  const Dictionary& dictionary = network.dictionary();
  const auto term_of = [&](Index index) {
    return index < dictionary.species ? index : dictionary.first_input_term() + index - dictionary.species;
  };
  const std::array terms{term_of(source), term_of(rival), dictionary.terms() + Evidence::constant};
  const RunningSums::Target products(network.evidence().sums(), target);
  const auto centred = [&, constant = products.product(terms[2], terms[2])](Index a, Index b) {
    return products.product(a, b) - products.product(a, terms[2]) * products.product(b, terms[2]) / constant;
  };
  const double squares = centred(terms[0], terms[0]) * centred(terms[1], terms[1]);
  return squares > 0 ? std::min(std::abs(centred(terms[0], terms[1])) / std::sqrt(squares), 1.0) : 0;
}

}  // namespace

LiveRanking::LiveRanking(Arena& arena, const Dictionary& dictionary)
    : doubts_(arena.take<Doubt>(dictionary.sources())) {}

// 4 p (1 - p) is the entropy of an edge to within 0.13 bits. Every source but a readout keeps the doubt of
// half an edge, so that one which has never moved is tried.
void LiveRanking::gather_doubts(const EdgeTable& edges, Index species) noexcept {
  for (Index source = 0; source < doubts_.size(); ++source)
    doubts_[source] = {.bits = is_readout(edges.prior().facts(), source) ? 0 : 0.5};
  for (Index target = 0; target < species; ++target) {
    for (const Edge& edge : edges.into(target)) {
      Doubt& doubt = doubts_[edge.source];
      const double bits = 4 * edge.probability * (1 - edge.probability);
      doubt.bits += bits;
      if (bits > doubt.most) {
        doubt.most = bits;
        doubt.target = target;
      }
      if (edge.source >= species && edge.probability > doubt.driven_probability) {
        doubt.driven_probability = edge.probability;
        doubt.driven = target;
      }
    }
  }
}

LiveRanking::Rating LiveRanking::rate(Index option, const Menu& menu,
                                      const SourceLevels& levels) const noexcept {
  Rating rating{option};
  double most = 0;
  double cost = 0;
  const auto move = [&](Index source, double displacement, double squares) {
    if (!levels.known(source)) return;
    const double added = displacement * displacement * squares;
    const double new_share = added > 0 ? added / (added + levels.squares(source)) : 0;
    const double bits = doubts_[source].bits * new_share;
    rating.gain += bits;
    if (bits <= most) return;
    most = bits;
    rating.source = source;
    rating.new_share = new_share;
  };
  for (const Action& action : menu.option(option)) {
    cost += action.cost;
    menu.for_each_source(action, [&](Index source) {
      if (action.kind == Action::Kind::kick) {
        move(source, action.amount * levels.size(source), kicked_squares);
      } else if (menu.blocks(action)) {
        move(source, blocked_share(action.amount) * levels.resting(source), held_squares);
      } else {
        move(source, action.amount, held_squares);
        const Index driven = doubts_[source].driven;
        if (driven != no_index) move(driven, driven_share * levels.size(driven), held_squares);
      }
    });
  }
  rating.gain /= std::max(cost, 1e-9);
  return rating;
}

void LiveRanking::explain(const LiveNetwork& network, const SourceLevels& levels, const Rating& rating,
                          Suggestion& suggestion) noexcept {
  suggestion.gain = rating.gain;
  suggestion.target = doubts_[rating.source].target;
  if (suggestion.target == no_index) return;
  suggestion.source = rating.source;
  double likeliest = least_rival_probability;
  for (const Edge& edge : network.search().edges().into(suggestion.target)) {
    if (edge.source == rating.source || edge.probability <= likeliest || !levels.known(edge.source)) continue;
    likeliest = edge.probability;
    suggestion.rival = edge.source;
  }
  if (suggestion.rival == no_index) return;
  suggestion.coherence = live_coherence(network, suggestion.target, suggestion.source, suggestion.rival);
  suggestion.expected_coherence = suggestion.coherence * std::sqrt(1 - rating.new_share);
}

void LiveRanking::rank(const LiveNetwork& network, const Menu& menu, const SourceLevels& levels) noexcept {
  gather_doubts(network.search().edges(), network.dictionary().species);
  // What the lab can do, and what it would have to obtain.
  std::array<std::array<Rating, capacity>, 2> tops{};
  for (Index option = 0; option < menu.options(); ++option) {
    Rating rating = rate(option, menu, levels);
    std::array<Rating, capacity>& top = tops[menu.is_to_obtain(option) ? 1 : 0];
    if (!(rating.gain > std::max(top.back().gain, least_live_gain))) continue;
    for (Rating& placed : top)
      if (rating.gain > placed.gain) std::swap(rating, placed);
  }
  count_ = 0;
  for (const std::array<Rating, capacity>& top : tops) {
    for (const Rating& rating : top) {
      if (count_ == capacity) return;
      Suggestion& suggestion = best_[count_] = {};
      if (rating.source == no_index || !menu.combine(suggestion, rating.option)) continue;
      explain(network, levels, rating, suggestion);
      ++count_;
    }
  }
}

}  // namespace kinetrace
