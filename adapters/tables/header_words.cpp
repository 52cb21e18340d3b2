#include "adapters/tables/header_words.hpp"

#include <algorithm>

#include "adapters/tables/text.hpp"
#include "adapters/tables/units.hpp"

namespace kinetrace {
namespace {

/// "EGF 10 nM" or "0.5ng/ml", but neither the wavelength "340 nm" nor the measured "IL 6 pg/ml".
bool holds_dose(std::string_view header) {
  constexpr std::string_view gaps = " _()[]+";
  for (std::size_t at = 0; at < header.size(); ++at) {
    if (!is_digit(header[at]) || (at > 0 && gaps.find(header[at - 1]) == gaps.npos)) continue;
    if (folds_to(header.substr(0, at), {"il", "ccl", "cxcl", "mmp", "caspase"})) continue;
    std::string_view unit =
        header.substr(std::min(header.size(), header.find_first_not_of("0123456789., _", at)));
    unit = unit.substr(0, unit.find_first_of(gaps));
    if (dose_unit(unit) && (unit.ends_with('M') || unit.find('/') != unit.npos)) return true;
  }
  return false;
}

}  // namespace

bool heads_reference_condition(std::string_view header) {
  return folds_to(header, {"untreated", "unstimulated", "unstim", "vehicle", "dmso", "mock", "basal", "wt",
                           "wildtype", "wild-type", "parental", "scrambled", "scramble", "sictrl",
                           "sicontrol", "shctrl", "shcontrol", "sgctrl", "sgcontrol"});
}

bool describes_condition(std::string_view header) {
  const auto is_condition = [](std::string_view word) {
    return heads_reference_condition(word) ||
           is_one_of(without_number(word), {"ko", "knockout", "mutant", "treated", "strain", "clone"});
  };
  return holds_dose(header) || std::ranges::any_of(words_of(header), is_condition);
}

bool means_untreated(std::string_view text) {
  return folds_to(text,
                  {"",        "none",   "no",         "untreated",   "unstimulated", "unstim", "notreatment",
                   "notreat", "nostim", "nontreated", "non-treated", "control",      "ctrl",   "mock",
                   "vehicle", "dmso",   "pbs",        "water",       "buffer",       "blank"});
}

bool names_a_control(std::string_view name) {
  return has_word(name, {"control", "ctrl", "ctl", "blank", "buffer", "pbs"});
}

bool names_a_ligand(std::string_view name) {
  return has_word(name, {"egf", "hgf", "ngf", "fgf", "fgf2", "igf", "igf1", "pdgf", "vegf", "hrg", "nrg1",
                         "tgfa", "tgfb", "insulin", "serum", "histamine"});
}

bool names_a_reagent(std::string_view name) {
  return name.ends_with("nib") || name.ends_with("mab") ||
         has_word(name, {"lps",       "pma",          "fbs",       "forskolin",  "ionomycin", "isoproterenol",
                         "carbachol", "thapsigargin", "rapamycin", "wortmannin", "u0126",     "ly294002",
                         "hela",      "hek293",       "hek293t",   "mcf7",       "mcf10a",    "a549",
                         "u2os",      "hct116",       "hepg2",     "jurkat"});
}

bool names_a_phosphoprotein(std::string_view name) {
  if (starts_ignoring_case(name, "phospho") || starts_ignoring_case(name, "p-")) return true;
  const std::size_t protein = name.find_first_not_of('p');
  return (protein == 1 || protein == 2) && name.size() > protein + 1 && name[protein] >= 'A' &&
         name[protein] <= 'Z';
}

std::string_view without_number(std::string_view header) {
  return header.substr(0, header.find_last_not_of("0123456789._ ") + 1);
}

bool heads_statistic(std::string_view header) {
  const auto words = words_of(header);
  for (std::size_t at = 1; at < words.size(); ++at) {
    if (is_one_of(words[at - 1], {"p", "q"}) && is_one_of(words[at], {"value", "val", "values", "adj"}))
      return true;
    if (is_one_of(words[at - 1], {"st", "std", "standard"}) && is_one_of(words[at], {"dev", "deviation"}))
      return true;
  }
  return has_word(header, {"sd", "sem", "stdev", "stddev", "stderr", "var", "variance", "pval", "pvalue",
                           "padj", "qval", "qvalue", "fdr", "anova"}) ||
         (!words.empty() && (is_one_of(words.back(), {"std"}) ||
                             (words.size() > 1 && is_one_of(words.back(), {"se", "err", "error", "cv"})))) ||
         is_one_of(header, {"se", "sigma", "cv", "error"});
}

bool heads_average(std::string_view header) {
  return has_word(header, {"mean", "average", "avg", "ave", "median"});
}

bool heads_no_readings(std::string_view header) {
  const auto words = words_of(header);
  if (header == "#" || header == "...1") return true;
  if (words.empty()) return false;
  return heads_statistic(header) ||
         is_one_of(words[0], {"note", "notes", "comment", "comments", "remark", "remarks"}) ||
         has_word(header, {"temperature"}) || folds_to(header, {"index", "cycle", "cyclenr", "frame"});
}

bool heads_doses(std::string_view header) {
  return folds_to(name_and_unit(header).first, {"dose", "conc", "concentration"});
}

bool heads_wavelengths(std::string_view header) {
  return has_word(header, {"wavelength", "wavelengths"}) ||
         folds_to(header, {"excitation", "emission", "excitation(nm)", "emission(nm)", "excitation[nm]",
                           "emission[nm]"});
}

bool heads_replicate(std::string_view header) {
  const std::string name = folded(header);
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  return digits < name.size() &&
         is_one_of(name.substr(0, digits), {"r", "rep", "replicate", "exp", "experiment", "value", "y"});
}

bool heads_numbered_series(std::string_view header) {
  std::string name = folded(header);
  std::erase_if(name, [](char c) { return c == '#' || c == '-'; });
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  // BMG calls its samples "Sample X1" and so on.
  if (name.starts_with("sample")) return digits < name.size() && digits <= std::string_view("samplex").size();
  // ImageJ heads the brightness of its regions "Mean1", "Mean2" and so on.
  return digits < name.size() &&
         is_one_of(name.substr(0, digits), {"cell", "roi", "region", "mean", "track", "trace", "rep",
                                            "replicate", "exp", "experiment", "trial", "mouse", "animal"});
}

bool heads_bookkeeping(std::string_view header) {
  std::string name = folded(header);
  for (const std::string_view ending : {"number", "nr", "no", "#"}) {
    if (name.size() > ending.size() && name.ends_with(ending)) name.resize(name.size() - ending.size());
  }
  return is_one_of(header, {"n"}) ||
         is_one_of(name,
                   {"passage",  "lane",  "gel",      "blot",      "membrane",    "slide", "run", "order",
                    "runorder", "cycle", "read",     "reading",   "measurement", "step",  "row", "column",
                    "col",      "field", "position", "timeindex", "timestep",    "slice", "gain"});
}

bool heads_time_units(std::string_view header) {
  return folds_to(header, {"timeunit", "timeunits", "unitoftime", "unittime"});
}

bool heads_channels(std::string_view header) {
  std::string name = folded(header);
  if (name.ends_with("name")) name.resize(name.size() - 4);
  return is_one_of(
      name, {"channel",        "species",  "variable", "analyte",  "protein",  "gene",       "genesymbol",
             "phosphoprotein", "cytokine", "molecule", "measure",  "peptide",  "site",       "phosphosite",
             "target",         "readout",  "marker",   "antibody", "reporter", "metabolite", "observable"});
}

bool surely_heads_channels(std::string_view header) {
  return heads_channels(header) && !heads_sites(header) && !folds_to(header, {"species", "cytokine"});
}

bool heads_sites(std::string_view header) {
  return has_word(header, {"site", "sites", "phosphosite", "psite", "residue"});
}

bool names_a_site(std::string_view name) {
  const std::size_t digits = name.find_first_of("0123456789");
  return digits != name.npos &&
         is_one_of(name.substr(0, digits), {"S", "T", "Y", "K", "pS", "pT", "pY", "Ser", "Thr", "Tyr"});
}

bool heads_series(std::string_view header) {
  auto words = words_of(header.substr(0, header.find_first_of("([")));
  // A table may have "Antibody ID 1" and "Antibody ID 2".
  if (words.size() > 2 && is_digit(words.back()[0]) && equals_ignoring_case(words.end()[-2], "id"))
    words.pop_back();
  return (!words.empty() && is_one_of(words.back(), {"id", "rep", "replicate", "dose"})) ||
         folds_to(
             header,
             {"series",  "condition",  "treatment", "stimulus", "group",  "cellline", "strain",  "genotype",
              "culture", "experiment", "well",      "sample",   "cellid", "track",    "trackid", "mouse",
              "animal",  "patient",    "subject",   "batch",    "biorep", "techrep",  "repeat",  "trial",
              "day",     "cell",       "roi",       "particle", "fov",    "donor",    "clone"});
}

}  // namespace kinetrace
