#include "lib/kinetics/cycle_search.hpp"

#include <map>

namespace kinetrace {
namespace {

constexpr std::size_t most_links = 6;
constexpr std::size_t single_links_fitted = 40;
constexpr std::size_t single_links_kept = 8;
constexpr std::size_t further_links_fitted = 10;
/// An account this far below the best, in log posterior, need not be fitted exactly.
constexpr double hopeless_gap = 12;

class CycleSearch {
 public:
  CycleSearch(CycleFit& fit, std::span<const double> log_odds) : fit_(fit), log_odds_(log_odds) {}
  void try_single_links();
  void try_again(std::vector<Account> earlier, Index fits);
  void explore(Index fits);
  /// Those that are not hopeless.
  std::vector<Account> accounts() &&;

 private:
  struct Entry {
    Account account;
    bool grown = false;
    bool explored = false;
  };
  double log_prior(std::span<const CycleLink> links) const { return kinetrace::log_prior(links, log_odds_); }
  double log_posterior(const Account& account) const {
    return account.log_evidence + log_prior(account.links);
  }
  Entry& keep(Account start);
  std::vector<CycleLink> further_links(const Account& account) const;
  void grow(Entry& entry);

  CycleFit& fit_;
  std::span<const double> log_odds_;
  std::map<std::vector<CycleLink>, Entry> entries_;
  double best_ = -HUGE_VAL;
  Index fits_ = 0;
};

CycleSearch::Entry& CycleSearch::keep(Account start) {
  ++fits_;
  fit_.fit(start, best_ - hopeless_gap - log_prior(start.links));
  best_ = std::max(best_, log_posterior(start));
  Entry& entry = entries_[start.links];
  if (start.log_evidence > entry.account.log_evidence + 3) entry.grown = entry.explored = false;
  if (start.log_evidence >= entry.account.log_evidence) entry.account = std::move(start);
  return entry;
}

std::vector<CycleLink> CycleSearch::further_links(const Account& account) const {
  std::vector<CycleLink> links;
  for (Index place = 0; place < log_odds_.size(); ++place) {
    const CycleLink link = CycleLink::numbered(place);
    if (log_odds_[place] > -HUGE_VAL &&
        std::ranges::count(account.links, link.source, &CycleLink::source) == 0)
      links.push_back(link);
  }
  return links;
}

// A cycle without links does not move, so it gives no slopes to go by. Each link is tried from several
// starts.
void CycleSearch::try_single_links() {
  keep(fit_.empty()).grown = true;
  std::vector<std::pair<double, Account>> starts;
  for (const CycleLink& link : further_links(fit_.empty())) {
    std::pair<double, Account> best{-HUGE_VAL, {}};
    for (const double rate : {-1.5, 0.0, 1.5}) {
      for (const double weight : {-0.5, 1.0}) {
        Account start = fit_.with(fit_.empty(), link, weight);
        start.coordinates[CyclePrior::rate] = rate;
        start.coordinates[CyclePrior::basal] = link.activates ? 0 : 2;
        const double merit = fit_.density(start) + log_prior(start.links);
        if (merit > best.first) best = {merit, std::move(start)};
      }
    }
    if (best.first > -HUGE_VAL) starts.push_back(std::move(best));
  }
  std::ranges::stable_sort(starts, std::greater(), [](const auto& start) { return start.first; });
  starts.resize(std::min<std::size_t>(starts.size(), single_links_fitted));
  for (auto& [merit, start] : starts) keep(std::move(start));
}

void CycleSearch::grow(Entry& entry) {
  if (std::exchange(entry.grown, true) || entry.account.links.size() == most_links) return;
  const Account base = entry.account;
  std::vector<CycleFit::Promise> promises = fit_.promises(base, further_links(base));
  for (CycleFit::Promise& promise : promises) promise.gain += log_prior({&promise.link, 1});
  std::ranges::stable_sort(promises, std::greater(), &CycleFit::Promise::gain);
  promises.resize(std::min<std::size_t>(promises.size(), further_links_fitted));
  for (const CycleFit::Promise& promise : promises) {
    Account start = fit_.with(base, promise.link, promise.weight_coordinate);
    const auto known = entries_.find(start.links);
    // An account that is much worse than a part of itself has been caught in a poor optimum.
    if (known == entries_.end() || known->second.account.log_likelihood < base.log_likelihood - 1)
      keep(std::move(start));
  }
}

void CycleSearch::try_again(std::vector<Account> earlier, Index fits) {
  keep(fit_.empty()).grown = true;
  std::ranges::stable_sort(earlier, std::greater(), [&](const Account& one) { return log_posterior(one); });
  // Small accounts are kept whatever their rank, since others grow from them.
  std::size_t singles = 0;
  for (Account& account : earlier) {
    const bool is_single = account.links.size() == 1 && ++singles <= single_links_kept;
    if (!account.links.empty() && (fits_ < fits || is_single)) keep(std::move(account));
  }
}

void CycleSearch::explore(Index fits) {
  for (Index turn = 0; fits_ < fits; ++turn) {
    // In every other turn small accounts come first: their descendants may be far better than the best so
    // far.
    const double size_price = turn % 2 == 0 ? 10 : 0;
    const auto urgency = [&](const auto& pair) {
      const Entry& entry = pair.second;
      return entry.explored ? -HUGE_VAL
                            : log_posterior(entry.account) - size_price * entry.account.links.size();
    };
    Entry& next = std::ranges::max_element(entries_, {}, urgency)->second;
    if (std::exchange(next.explored, true)) return;
    const Account account = next.account;
    grow(next);
    for (std::size_t slot = 0; account.links.size() > 1 && slot < account.links.size(); ++slot)
      grow(keep(fit_.without(account, slot)));
    for (std::size_t slot = 0; slot < account.links.size(); ++slot) {
      CycleLink other = account.links[slot];
      other.relayed = !other.relayed;
      Account start = fit_.with(fit_.without(account, slot), other, 0);
      if (log_odds_[other.number()] > -HUGE_VAL && !entries_.contains(start.links)) keep(std::move(start));
    }
  }
}

std::vector<Account> CycleSearch::accounts() && {
  std::vector<Account> all;
  for (auto& [links, entry] : entries_) {
    if (links.empty() || entry.account.log_evidence > -HUGE_VAL) all.push_back(std::move(entry.account));
  }
  return all;
}

}  // namespace

double log_prior(std::span<const CycleLink> links, std::span<const double> log_odds) {
  double sum = 0;
  for (const CycleLink& link : links) sum += log_odds[link.number()];
  return sum;
}

std::vector<Account> search_accounts(CycleFit& fit, std::span<const double> log_odds, Index fits,
                                     std::vector<Account> earlier) {
  CycleSearch search(fit, log_odds);
  if (earlier.empty()) {
    search.try_single_links();
  } else {
    search.try_again(std::move(earlier), fits * 2 / 5);
  }
  search.explore(fits);
  return std::move(search).accounts();
}

}  // namespace kinetrace
