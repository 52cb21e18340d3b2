#include "adapters/massspec/roll_up.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "adapters/massspec/kept_values.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

std::string species_name(const Analyte& analyte, std::string_view roll_up, const std::string& owner) {
  std::string_view detail;
  if (roll_up == "peptide") detail = analyte.peptide.empty() ? analyte.sites : analyte.peptide;
  if (roll_up == "site" && analyte.is_modified())
    detail = analyte.sites.empty() ? analyte.peptide : analyte.sites;
  if (owner.empty()) return analyte.peptide.empty() ? analyte.name : analyte.peptide;
  return detail.empty() ? owner : (owner + '_').append(detail);
}

struct RolledSpecies {
  std::string name;
  /// In the order of their names, which fixes the order of every sum.
  std::vector<Index> analytes;
};

/// A species goes by its gene, unless that would confuse two proteins.
std::vector<RolledSpecies> find_species(const KeptValues& values, std::string_view roll_up) {
  std::vector<RolledSpecies> all;
  ExactNumbering numbers;
  for (const Index index : values.analytes()) {
    const Analyte& analyte = values.analyte(index);
    std::string name =
        species_name(analyte, roll_up, analyte.protein.empty() ? analyte.gene : analyte.protein);
    const auto [number, is_new] = numbers.add(name);
    if (is_new) all.push_back({std::move(name)});
    all[number].analytes.push_back(index);
  }
  std::unordered_map<std::string_view, std::string_view> sure_genes;
  const auto is_doubtful = [&](Index index) { return values.analyte(index).is_gene_doubtful; };
  if (std::ranges::any_of(values.analytes(), is_doubtful)) {
    for (const Index index : values.analytes()) {
      const Analyte& analyte = values.analyte(index);
      if (!analyte.is_gene_doubtful && !analyte.gene.empty() && !analyte.protein.empty()) {
        std::string_view& gene = sure_genes.try_emplace(analyte.protein, analyte.gene).first->second;
        gene = std::min<std::string_view>(gene, analyte.gene);
      }
    }
  }
  const auto gene_of = [&](const Analyte& analyte) -> std::string_view {
    if (!analyte.is_gene_doubtful) return analyte.gene;
    if (const auto sure = sure_genes.find(analyte.protein); sure != sure_genes.end()) return sure->second;
    // Any of a group's genes will do for the group, but a position is that of one protein.
    return analyte.sites.empty() || roll_up != "site" ? std::string_view(analyte.gene) : std::string_view();
  };
  std::unordered_map<std::string, std::vector<RolledSpecies*>> by_gene;
  for (RolledSpecies& species : all) {
    std::ranges::sort(species.analytes, {}, [&](Index index) {
      return std::tie(values.analyte(index).name, values.analyte(index).protein);
    });
    const Analyte& first = values.analyte(species.analytes[0]);
    const std::string_view gene = gene_of(first);
    if (!gene.empty()) by_gene[species_name(first, roll_up, std::string(gene))].push_back(&species);
  }
  for (const auto& [name, sharing] : by_gene) {
    if (sharing.size() == 1 && numbers.add(name).second) sharing[0]->name = name;
  }
  const auto by_name = [](const RolledSpecies& left, const RolledSpecies& right) {
    return natural_less(left.name, right.name);
  };
  if (!std::ranges::is_sorted(all, by_name)) std::ranges::sort(all, by_name);
  return all;
}

/// Works out one species at a time. In each row of samples, 0 means not seen.
class Quantifier {
 public:
  Quantifier(const KeptValues& values, std::size_t samples, Counters& counters)
      : values_(values), samples_(samples), counters_(counters) {}

  std::size_t differing_repeats = 0;

  std::span<const double> quantify(std::vector<Index>& analytes) {
    const auto is_precursor = [&](Index analyte) { return values_.analyte(analyte).is_precursor; };
    if (!std::ranges::all_of(analytes, is_precursor))
      count("dropped_precursors_beside_fragments", std::erase_if(analytes, is_precursor));
    const bool has_light = add_up(analytes, false, light_);
    const bool has_heavy = add_up(analytes, true, heavy_);
    if (has_light && has_heavy) correct_by_standard();
    return has_light ? light_ : heavy_;
  }

 private:
  void count(const char* name, std::size_t amount) {
    if (amount > 0) counters_[name] += amount;
  }

  /// False if no analyte has this label.
  bool add_up(const std::vector<Index>& analytes, bool is_heavy, std::vector<double>& totals) {
    cells_.clear();
    for (const Index analyte : analytes) {
      if (values_.analyte(analyte).is_heavy != is_heavy) continue;
      cells_.resize(cells_.size() + samples_);
      const KeptValues::Repeats repeats = values_.fill(analyte, std::span(cells_).last(samples_));
      count("dropped_repeated_readings", repeats.all);
      differing_repeats += repeats.differing;
    }
    if (cells_.size() <= samples_) {
      totals.swap(cells_);
    } else {
      fit_totals(totals);
    }
    return !totals.empty();
  }

  /// The sum of the parts in each sample. A plain sum would fall whenever a part is not seen, so fit
  /// value = total(sample) * share(part) to what was seen, by iterative proportional fitting:
  ///   share(part) = its sum / the totals of the samples that saw it
  ///   total(sample) = its sum / the shares of the parts that it saw
  /// A sample that saw every part keeps its plain sum.
  void fit_totals(std::vector<double>& totals) {
    constexpr int most_rounds = 100;
    constexpr double share_tolerance = 1e-5;
    const std::size_t parts = cells_.size() / samples_;
    sums_.assign(samples_, 0);
    part_sums_.assign(parts, 0);
    for (std::size_t part = 0; part < parts; ++part) {
      for (std::size_t sample = 0; sample < samples_; ++sample) {
        double& cell = cells_[part * samples_ + sample];
        sums_[sample] += cell;
        part_sums_[part] += cell;
        cell = cell > 0 ? 1 : 0;
      }
    }
    totals = sums_;
    shares_.assign(parts, 0);
    double change = 1;
    for (int round = 0; round < most_rounds && change > share_tolerance; ++round) {
      covered_.assign(samples_, 0);
      double whole = 0;
      change = 0;
      for (std::size_t part = 0; part < parts; ++part) {
        const double* const seen = &cells_[part * samples_];
        const double share =
            part_sums_[part] / std::transform_reduce(seen, seen + samples_, totals.data(), 0.0);
        for (std::size_t sample = 0; sample < samples_; ++sample) covered_[sample] += seen[sample] * share;
        change = std::max(change, std::abs(1 - std::exchange(shares_[part], share) / share));
        whole += share;
      }
      // A sample that saw nothing has a sum of 0.
      for (std::size_t sample = 0; sample < samples_; ++sample) {
        totals[sample] = sums_[sample] * (whole / std::max(covered_[sample], 1e-300));
      }
    }
  }

  /// Light over heavy, times the heavy standard's geometric mean so that it remains an intensity.
  void correct_by_standard() {
    double sum_of_logs = 0;
    for (const double standard : heavy_) sum_of_logs += standard > 0 ? std::log(standard) : 0;
    const double mean = std::exp(sum_of_logs / (samples_ - std::ranges::count(heavy_, 0.0)));
    count("species_corrected_by_heavy_standard", 1);
    for (std::size_t sample = 0; sample < samples_; ++sample) {
      count("dropped_readings_without_heavy_standard", light_[sample] > 0 && heavy_[sample] == 0 ? 1 : 0);
      light_[sample] = heavy_[sample] > 0 ? light_[sample] / heavy_[sample] * mean : 0;
    }
  }

  const KeptValues& values_;
  std::size_t samples_;
  Counters& counters_;
  /// Parts by samples.
  std::vector<double> cells_;
  std::vector<double> light_;
  std::vector<double> heavy_;
  std::vector<double> sums_;
  std::vector<double> covered_;
  std::vector<double> part_sums_;
  std::vector<double> shares_;
};

}  // namespace

void roll_up(std::span<const ReportShare> shares, const LoadOptions& options, Dataset& dataset) {
  const MassSpecReport& report = *shares.back().report;
  Provenance& provenance = dataset.provenance;
  const KeptValues values(shares, provenance.counters);
  const std::size_t analytes = values.analytes().size();
  const std::size_t samples = dataset.description.samples.size();
  if (analytes * samples > 10'000'000 + 200 * values.size()) {
    throw InputError("{}: the runs have almost no analyte in common. Check which columns name them.",
                     report.file_name);
  }
  std::vector<RolledSpecies> all = find_species(values, options.roll_up);
  dataset.frames.resize(samples);
  for (Frame& frame : dataset.frames)
    frame.readings.reserve(std::min(all.size(), 2 * values.size() / samples));
  Quantifier quantifier(values, samples, provenance.counters);
  for (RolledSpecies& species : all) {
    const auto channel = static_cast<Index>(dataset.description.channels.size());
    dataset.description.channels.push_back(std::move(species.name));
    const std::span<const double> totals = quantifier.quantify(species.analytes);
    for (Index sample = 0; sample < samples; ++sample) {
      if (totals[sample] > 0) dataset.frames[sample].readings.push_back({sample, channel, 0, totals[sample]});
    }
  }
  if (3 * quantifier.differing_repeats > values.size() + 6) {
    throw InputError(
        "{}: {} rows repeat an analyte and run with another value, so some column tells them apart. If it "
        "holds labels, "
        "set Channel = \"ITS NAME\" under [columns] in the settings. Otherwise export the charges and "
        "fragments too.",
        report.file_name, quantifier.differing_repeats);
  }
  if (quantifier.differing_repeats > 0) {
    provenance.notes.push_back(
        fmt::format("{} rows repeat an analyte and run with another value. The greatest was used.",
                    quantifier.differing_repeats));
  }
  if (all.size() < analytes) {
    provenance.notes.push_back(
        fmt::format("{} analytes were added up into {} species, by {}.", analytes, all.size(),
                    options.roll_up == "site" ? "site or, if unmodified, by protein" : options.roll_up));
  }
  if (provenance.counters.contains("dropped_precursors_beside_fragments")) {
    provenance.notes.push_back(fmt::format(
        "\"{}\" has both precursors and fragments. Where a species has fragments, only they were used.",
        report.level_column));
  }
}

}  // namespace kinetrace
