#include <algorithm>
#include <random>

#include "adapters/massspec/peptides.hpp"
#include "tests/massspec/support.hpp"

namespace kinetrace::testing {
namespace {

constexpr std::string_view two_runs = "run,time (min)\na,0\nb,5\n";

TEST_CASE("every format gives the same sites") {
  const std::string_view report = GENERATE(
      "Protein,Gene names,Amino acid,Position,Localization prob,Intensity,Intensity a,Intensity b,Intensity "
      "a___1\n"
      "sp|P1|X_HUMAN,EGFR;EGFR,Y,12,0.99,30,10,20,7\n",
      "Protein,Gene names,Amino acid,Position,Intensity,Reporter intensity corrected a___1,Reporter "
      "intensity corrected a___2,Reporter intensity corrected b___1,Reporter intensity corrected "
      "b___2\nP1,EGFR,Y,12,99,4,6,0,20\n",
      "Protein\tGene.Names\tResidue\tSite\tSequence\tC:\\data\\a.raw\tC:\\data\\b."
      "raw\nP1\tEGFR\tY\t12\tAYMK\t10\t20\n",
      "Run,Protein.Group,Genes,Modified.Sequence,Precursor.Id,Precursor.Quantity,Protein.Sites\n"
      "a,P1,EGFR,CY(UniMod:21)K,CY(UniMod:21)K2,10,\"[P1:C11,Y12]\"\nb,P1,EGFR,CY(UniMod:21)K,CY(UniMod:21)"
      "K2,20,\"[P1:C11,Y12]\"\n",
      "R.FileName\tPG.ProteinGroups\tPG.Genes\tEG.PrecursorId\tEG.ProteinPTMLocations\tFG.Quantity\n"
      "a\tP1\tEGFR\t_AY[Phospho (STY)]MK_.2\t(Y12)\t4\na\tP1\tEGFR\t_AY[Phospho (STY)]M[Oxidation "
      "(M)]K_.3\t(Y12,M13)\t6\n"
      "b\tP1\tEGFR\t_AY[Phospho (STY)]MK_.2\t(Y12)\t8\nb\tP1\tEGFR\t_AY[Phospho (STY)]M[Oxidation "
      "(M)]K_.3\t(Y12,M13)\t12\n",
      "PG.Genes\tPTM.ProteinId\tPTM.SiteAA\tPTM.SiteLocation\tPTM.ModificationTitle\t[1] a.raw.PTM.Quantity\t"
      "[2] b.raw.PTM.Quantity\t[1] a.raw.PTM.SiteProbability\t[2] b.raw.PTM.SiteProbability\n"
      "EGFR\tP1\tY\t12\tPhospho (STY)\t10\t20\t0.9\t1\nEGFR\tP1\tM\t13\tOxidation (M)\t5\t5\t1\t1\n"
      "EGFR\tP1\tS\t40\tPhospho (STY)\tFiltered\t5\tFiltered\t0.3\n",
      "Protein Name,Protein Gene,Peptide Modified Sequence,First Position,Replicate Name,Area\n"
      "P1,EGFR,AY[+80]MK,11,a,10\nP1,EGFR,AY[+80]MK,11,b,20\n",
      "Protein Name,Protein Gene,Peptide Modified Sequence,First Position,a Total Area,b Total "
      "Area\nP1,EGFR,AY[+79.966331]MK,11,10,20\n");
  const SpeciesValues values = species_values(load_report_text(report, two_runs));
  REQUIRE(values.size() == 1);
  std::vector<double> found;
  for (const auto& [run, value] : values.at("EGFR_Y12")) found.push_back(value);
  CHECK(found == std::vector<double>{10, 20});
}

TEST_CASE("MaxQuant's shares by multiplicity are no runs when their names are tidied") {
  const std::string text =
      "protein,amino_acid,position,intensity,intensity_1,intensity_2,intensity_3,intensity_a,intensity_a_1,"
      "intensity_a_2,intensity_a_3,intensity_b_1\nP1,Y,12,9,9,0,0,4,4,0,0,5\n";
  const auto report = read_mass_spec_report(SourceFile(text, "sites.txt"), {});
  REQUIRE(report->injections.size() == 2);
  CHECK(report->injections[1].name == "b_1");
}

TEST_CASE("forms of a peptide that only their m/z tells apart stay apart") {
  const Dataset dataset = load_report_text(
      "Peptide,Protein,Replicate,Precursor Mz,Precursor Charge,Fragment "
      "Ion,Area\nASK,P1,a,400.2,2,y2,1\nASK,P1,a,440.2,2,y2,7\nASK,P1,b,400.2,2,y2,2\n",
      two_runs);
  CHECK(species_values(dataset) ==
        SpeciesValues{{"P1_ASK(400.2)", {{"a", 1}, {"b", 2}}}, {"P1_ASK(440.2)", {{"a", 7}}}});
}

TEST_CASE("notations of one phosphopeptide agree, and artefacts make no new species") {
  for (const char* written :
       {"AS(UniMod:21)MCK", "(UniMod:1)AS(UniMod:21)M(UniMod:35)C(UniMod:4)K", "AS[+80]M[+16]C[+57]K[+8]",
        "_[Acetyl (Protein N-term)]AS[Phospho (STY)]MC[Carbamidomethyl (C)]K_.2", "_ApSM(ox)CK_",
        "n[305.21]AS[167.00]MCK"}) {
    CHECK(peptide_form(written) == "AS(ph)MCK");
  }
  CHECK(peptide_form("AK(UniMod:121)R") == "AK(UniMod:121)R");
  CHECK(peptide_form("pERK1") == "pERK1");
}

TEST_CASE("decoys, contaminants, doubtful sites and zeros are dropped and counted") {
  const Dataset dataset = load_report_text(
      "Protein,Amino acid,Position,Localization prob,Intensity a,Intensity b,Reverse,Potential contaminant\n"
      "P1,S,1,0.75,0,5,,\nP2,S,2,0.74,1,1,,\nP3,S,3,1,1,1,+,\nREV__P4,S,4,1,1,1,,\nP5,S,5,1,1,1,,+\nP6,S,6,1,"
      "0,0,,\n",
      two_runs);
  CHECK(species_values(dataset) == SpeciesValues{{"P1_S1", {{"b", 5}}}});
  CHECK(dataset.provenance.counters == Counters{{"analytes_in_report", 6},
                                                {"analytes_never_seen", 1},
                                                {"dropped_badly_localised_sites", 1},
                                                {"dropped_contaminants", 1},
                                                {"dropped_decoys", 2},
                                                {"dropped_readings_not_seen", 1}});
}

TEST_CASE("isoforms that share a gene and position stay apart") {
  const auto values = species_values(load_report_text(
      "Protein,Gene names,Amino acid,Position,Intensity a\nP1,AKT,S,1,1\nP1-2,AKT,S,1,2\nP1,AKT,T,9,3\n",
      two_runs));
  CHECK(values == SpeciesValues{{"P1_S1", {{"a", 1}}}, {"P1-2_S1", {{"a", 2}}}, {"AKT_T9", {{"a", 3}}}});
}

TEST_CASE("precursors are never added to fragments") {
  const Dataset dataset = load_report_text(
      "ProteinName,PeptideSequence,FragmentIon,Run,Area\nP1,AK,precursor,a,1000\nP1,AK,y3,a,1\nP1,AK,y4,a,2\n"
      "P2,CK,precursor,a,10\nP2,CK,precursor [M+1],a,5\n",
      two_runs);
  CHECK(species_values(dataset) == SpeciesValues{{"P1", {{"a", 3}}}, {"P2", {{"a", 15}}}});
  CHECK_THAT(dataset.provenance.notes.at(1), mentions("\"FragmentIon\" has both"));
}

TEST_CASE("a fragment that is not seen does not look like a fall") {
  const auto values =
      species_values(load_report_text("ProteinName,PeptideSequence,FragmentIon,Run,Intensity\nP,AK,y3,a,"
                                      "90\nP,AK,y4,a,10\nP,AK,y3,b,0\nP,AK,y4,b,20\n",
                                      two_runs));
  CHECK(values.at("P").at("a") == Approx(100));
  CHECK(values.at("P").at("b") == Approx(200));
}

TEST_CASE("a heavy standard corrects its light peptide") {
  const auto values =
      species_values(load_report_text("ProteinName,PeptideSequence,IsotopeLabelType,Run,Intensity\nP,AK,L,a,"
                                      "10\nP,AK,H,a,100\nP,AK,L,b,40\nP,AK,H,b,400\n",
                                      two_runs));
  CHECK(values.at("P").at("a") == Approx(20));
  CHECK(values.at("P").at("b") == Approx(20));
}

TEST_CASE("SILAC gives ratios, or the labels that the sheet lists") {
  const std::string_view report =
      "Protein,Amino acid,Position,Ratio H/L,Ratio H/L normalized,Ratio H/L count a,Ratio H/L a,Ratio H/L "
      "normalized a,"
      "Ratio H/L normalized a___1,Ratio H/L normalized b,Intensity,Intensity L,Intensity H,Intensity "
      "a,Intensity L a,Intensity H a\n"
      "P,S,1,9,9,9,2.5,2,9,0.5,9,9,9,350,100,250\n";
  CHECK(species_values(load_report_text(report, two_runs)) ==
        SpeciesValues{{"P_S1", {{"a", 2}, {"b", 0.5}}}});
  CHECK(species_values(load_report_text(report, "run,time\nL a,0\nIntensity H a,5\n")) ==
        SpeciesValues{{"P_S1", {{"L a", 100}, {"Intensity H a", 250}}}});
}

TEST_CASE("mzTab gives its modified peptides, and its assays go by their files too") {
  const auto values = species_values(load_report_text(
      "MTD\tmzTab-version\t1.0.0\nMTD\tms_run[1]-location\tfile://C:/x/"
      "a.mzML\nMTD\tassay[1]-ms_run_ref\tms_run[1]\n\n"
      "PEH\tsequence\taccession\tmodifications\tpeptide_abundance_assay[1]\tpeptide_abundance_assay[2]\n"
      "PEP\tASTK\tP1\t2[MS,MS:1001876, modification probability, 0.1]|3[MS,MS:1001876, modification "
      "probability, 0.9]-UNIMOD:21\t3\t4\n"
      "PEP\tCSTK\tP1\t2|3-UNIMOD:21\t1\t1\nPEP\tDSK\tP2\tnull\tnull\t7\n",
      "run,time\na,0\nassay[2],5\n"));
  CHECK(values == SpeciesValues{{"P1_AST(ph)K", {{"file://C:/x/a.mzML", 3}, {"assay[2]", 4}}},
                                {"P2", {{"assay[2]", 7}}}});
}

TEST_CASE("the order of rows and injections leaves no trace") {
  std::mt19937 random(1);
  std::vector<std::string> rows;
  for (int run = 0; run < 6; ++run) {
    for (int fragment = 0; fragment < 12; ++fragment) {
      const double value = random() % 4 == 0 ? 0 : random() / 7.0;
      rows.push_back(fmt::format("P{},{}K,y{},{},{},r{},{}\n", fragment % 3, char('A' + fragment % 6),
                                 fragment, run % 3, run / 3, run, value));
    }
  }
  rows.emplace_back("P2,AK,y0,0,0,r0,5\n");
  const auto load = [&] {
    std::string text = "ProteinName,PeptideSequence,FragmentIon,Condition,BioReplicate,Run,Intensity\n";
    for (const std::string& row : rows) text += row;
    return load_report_text(text);
  };
  const Dataset ordered = load();
  for (int trial = 0; trial < 5; ++trial) {
    std::ranges::shuffle(rows, random);
    const Dataset shuffled = load();
    CHECK(shuffled.description == ordered.description);
    CHECK(species_values(shuffled) == species_values(ordered));
    CHECK(shuffled.provenance.counters == ordered.provenance.counters);
  }
}

std::string matrix_of(std::initializer_list<std::string_view> runs) {
  std::string header = "Protein.Group\tGenes";
  std::string row = "P\tG";
  for (const std::string_view run : runs) {
    header += fmt::format("\t{}", run);
    row += "\t1";
  }
  return header + "\n" + row + "\n";
}

/// "series@time" for each frame.
std::string frame_order(const Dataset& dataset) {
  std::string order;
  for (const Frame& frame : dataset.frames) {
    order += fmt::format("{}@{} ", dataset.description.samples[frame.readings[0].sample].series,
                         frame.readings[0].time);
  }
  return order;
}

TEST_CASE("series and times come from the sheet, or else from the names") {
  const std::string matrix = matrix_of(
      {"07_90min_EGF_1h.raw", "03_90min_EGF_0min.raw", "11_90min_IGF_0min.raw", "01_90min_IGF_1h.raw"});
  CHECK(frame_order(load_report_text(matrix)) == "EGF@0 IGF@0 EGF@60 IGF@60 ");
  const std::string plain = matrix_of({"a.raw", "b.raw", "c.raw", "d.raw", "pool.raw"});
  CHECK(frame_order(load_report_text(
            plain, "Run,Condition,BioReplicate\nA,EGF_5min,1\nb,EGF_0min,2\nc,IGF_5min,3\nd,IGF_0min,4\n")) ==
        "EGF@0 IGF@0 EGF@5 IGF@5 ");
  CHECK(frame_order(load_report_text(plain, "run,replicate,time\na,1,5\nb,1,0\nc,2,5\nd,2,0\n")) ==
        "1@0 2@0 1@5 2@5 ");
  CHECK_THROWS_WITH(load_report_text(plain), mentions("Give --samples"));
  CHECK_THROWS_WITH(load_report_text(plain, "run,time\nz,0\n"), mentions("lists none of the runs"));
}

TEST_CASE("a group that only restates the time makes no networks") {
  const Dataset dataset =
      load_report_text(matrix_of({"a", "b"}), "run,group,condition,time\na,X_T0,X,0\nb,X_T5,X,5\n");
  CHECK(dataset.description.samples[0].group.empty());
  CHECK(dataset.description.samples[0].series == dataset.description.samples[1].series);
}

TEST_CASE("a dose holds from the start, or from the sample that first has it") {
  const auto changes = [](std::string_view sheet) {
    auto all = load_report_text(matrix_of({"a", "b", "c"}), sheet).description.planned_inputs;
    std::erase_if(all, [](const InputChange& change) { return change.sample != 0; });
    return all;
  };
  CHECK(changes("run,series,time,stim:EGF\na,s,0,0\nb,s,5,2\nc,s,9,2\n") ==
        std::vector<InputChange>{{0, 0, 0, 2}});
  CHECK(changes("run,time,stim:EGF\na,0,0\nb,5,2\nc,9,2\n") == std::vector<InputChange>{{0, 0, 0, 2}});
  CHECK(changes("run,series,time,stim:EGF\na,s,0,0\nb,s,5,0\nc,s,9,2\n") ==
        std::vector<InputChange>{{0, 0, 9, 2}});
}

TEST_CASE("rows of units and totals are no analytes") {
  CHECK(species_values(load_report_text(
            "Protein.Group,Genes,a,b\n,,counts,counts\nP,G,1,2\nTotal,,1,2\n```\n", two_runs)) ==
        SpeciesValues{{"G", {{"a", 1}, {"b", 2}}}});
}

TEST_CASE("a missing column is named, and the settings may name another") {
  const std::string_view report = "Run,Precursor.Id,Amount\na,AK2,1\n";
  CHECK_THROWS_WITH(load_report_text(report, two_runs), mentions("no column \"Precursor.Quantity\""));
  CHECK(species_values(load_report_text(report, two_runs, {.columns = {{"Precursor.Quantity", "Amount"}}})) ==
        SpeciesValues{{"AK2", {{"a", 1}}}});
}

TEST_CASE("decimal commas are read, and broken reports are refused") {
  CHECK(species_values(load_report_text(
            "Protein\tAmino acid\tPosition\tLocalization prob\tIntensity a\nP\tS\t1\t0,98\t1,5E+03\n",
            two_runs)) == SpeciesValues{{"P_S1", {{"a", 1500}}}});
  CHECK_THROWS_WITH(load_report_text("PAR1\x15\x04"), mentions("Parquet is not read"));
  CHECK_THROWS_WITH(load_report_text("ProteinName,Run,Intensity\nP,a,1\nP,b,lots\n"),
                    mentions("line 3, column 3"));
  CHECK_THROWS_AS(load_report_text("ProteinName,Run,Intensity\nP,a,1\nP,b"), UnfinishedInput);
  CHECK_THROWS_WITH(load_report_text("ProteinName,Run,Intensity\nCON__P,a,1\n", two_runs),
                    mentions("dropped_contaminants 1"));
}

}  // namespace
}  // namespace kinetrace::testing
