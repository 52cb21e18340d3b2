// What the words of a column's header announce.
#pragma once
#include <string_view>

namespace kinetrace {

/// Remarks, counts of rows, the instrument's state, and the spread of another column.
bool heads_no_readings(std::string_view header);
/// A spread or a test's result: "ERK SD", "p-value 5 min".
bool heads_statistic(std::string_view header);
/// It has a word such as "mean".
bool heads_average(std::string_view header);
/// "dose" or "concentration (nM)", without the name of what was given.
bool heads_doses(std::string_view header);
/// What others are compared with, and no species is called: "vehicle", "WT", "siCtrl".
bool heads_reference_condition(std::string_view header);
/// It has a dose in it, or a word such as "KO".
bool describes_condition(std::string_view header);
/// "none", "untreated", "DMSO" and the like.
bool means_untreated(std::string_view text);
/// It has a word such as "control" or "blank".
bool names_a_control(std::string_view name);
/// It has the name of a ligand that labs commonly add, but may also measure.
bool names_a_ligand(std::string_view name);
/// It has the name of a common drug or cell line, which hardly anyone measures.
bool names_a_reagent(std::string_view name);
/// "pERK", "p-Akt" or "phospho-S6".
bool names_a_phosphoprotein(std::string_view name);
/// Without a number at its end: "time" for "time.1".
std::string_view without_number(std::string_view header);
bool heads_wavelengths(std::string_view header);
/// "rep1", "value 2" and the like.
bool heads_replicate(std::string_view header);
/// "Cell 3", "ROI12", "rep2" and the like.
bool heads_numbered_series(std::string_view header);
/// Whether whole numbers under this header keep the books of an experiment, as those of lanes and passages
/// do.
bool heads_bookkeeping(std::string_view header);
/// "time unit" and the like.
bool heads_time_units(std::string_view header);
/// Whether a header announces the names of channels, such as "protein".
bool heads_channels(std::string_view header);
/// A "species" may instead be an organism, a "cytokine" a stimulus, and a "site" only part of a name.
bool surely_heads_channels(std::string_view header);
/// It has a word such as "phosphosite".
bool heads_sites(std::string_view header);
/// "S473" or "Tyr1068".
bool names_a_site(std::string_view name);
/// Whether it announces what tells series apart, such as "condition" or "Cell ID".
bool heads_series(std::string_view header);

}  // namespace kinetrace
