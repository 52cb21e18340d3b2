// Whose site a value is, and which sample's.
#include "tests/massspec/support.hpp"

namespace kinetrace::testing {
namespace {

constexpr std::string_view runs_a_b = "run,time (min)\na,0\nb,5\n";

std::vector<std::string> species_of(std::string_view report, LoadOptions options = {}) {
  return load_report_text(report, runs_a_b, std::move(options)).description.channels;
}

using Species = std::vector<std::string>;

TEST_CASE("a site is named by the gene of the protein that its position is in") {
  CHECK(
      species_of("Proteins,Protein,Gene names,Amino acid,Position,Intensity a\nP1;P2,P2,ONE;TWO,Y,20,5\n") ==
      Species{"TWO_Y20"});
  CHECK(species_of(
            "R.FileName,PG.ProteinGroups,PG.Genes,PTM.ProteinId,PTM.SiteAA,PTM.SiteLocation,PTM.Quantity\n"
            "a,P1;P2,ONE;TWO,P1,Y,10,5\na,P1;P2,ONE;TWO,P2,Y,20,5\n") == Species{"ONE_Y10", "TWO_Y20"});
  // DIA-NN sorts genes apart from accessions, so only another row can tell which is whose.
  const std::string shared =
      "Run,Protein.Group,Genes,Modified.Sequence,Protein.Sites,Precursor.Quantity\n"
      "a,P1;P2,AAA;ZZZ,AS(UniMod:21)K,[P1:S10];[P2:S20],5\n";
  CHECK(species_of(shared) == Species{"P1_S10"});
  CHECK(species_of(shared + "a,P1,ZZZ,CT(UniMod:21)K,[P1:T50],5\n") == Species{"ZZZ_S10", "ZZZ_T50"});
}

TEST_CASE("modifications of one residue stay apart, and those of a terminus are no sites") {
  CHECK(species_of(
            "PG.Genes,PTM.ModificationTitle,PTM.SiteAA,PTM.SiteLocation,[1] a.raw.PTM.Quantity\n"
            "G,Acetyl (K),K,8,1\nG,GlyGly (K),K,8,2\nG,Acetyl (Protein N-term),S,2,3\nG,Phospho (STY),S,2,4\n"
            "H,Phospho (STY),S,2,5\n") == Species{"G_K8(Acetyl)", "G_K8(GlyGly)", "G_S2", "H_S2"});
}

TEST_CASE("DIA-NN's filters, normalised quantity and occupied sites are used") {
  const std::string_view report =
      "Run,Protein.Group,Modified.Sequence,Precursor.Quantity,Precursor.Normalised,Global.Q.Value,Global.PG."
      "Q.Value,Peptidoform.Q.Value\n"
      "a,P1,AK,1,7,0,0,1\na,P2,CK,1,7,0.5,0,0\na,P3,DK,1,7,0,0.5,0\na,P4,ES(UniMod:21)K,1,7,0,0,0.5\n";
  CHECK(species_values(load_report_text(report, runs_a_b)) == SpeciesValues{{"P1", {{"a", 7}}}});
  CHECK(species_values(load_report_text(report, runs_a_b,
                                        {.columns = {{"Precursor.Quantity", "Precursor.Quantity"}}})) ==
        SpeciesValues{{"P1", {{"a", 1}}}});
  CHECK(species_of("Run,Protein,Residue,Site,Modification,Occupied,Probability,Precursor.Id,Fragment.Sum\n"
                   "a,P1,T,5,UniMod:21,0,0.1,TY(UniMod:21)K2,9\na,P1,Y,6,UniMod:21,1,0.9,TY(UniMod:21)K2,9\n",
                   {.least_localisation = 0}) == Species{"P1_Y6"});
}

TEST_CASE("each label of a run is a sample") {
  const std::string_view report =
      "Run,Protein.Group,Precursor.Id,Channel,Precursor.Quantity\n"
      "a,P,AK2,L,1\na,P,AK2,H,10\nb,P,AK2,L,2\nb,P,AK2,H,20\n";
  const SpeciesValues values{{"P", {{"a H", 10}, {"a L", 1}, {"b H", 20}, {"b L", 2}}}};
  const Dataset whole_runs = load_report_text(report, runs_a_b);
  CHECK(species_values(whole_runs) == values);
  CHECK(whole_runs.description.samples[0].series == "H");
  const Dataset listed =
      load_report_text(report, "run,channel,time\na.raw,L,0\na.raw,H,1\nb.raw,L,2\nb.raw,H,3\n");
  CHECK(species_values(listed) == values);
  CHECK(listed.description.samples[0].time == 1);
}

TEST_CASE("TMT channels take their times from the report's conditions") {
  const Dataset dataset = load_report_text(
      "ProteinName,PeptideSequence,Channel,Condition,Run,Intensity\nP,AK,126,0min,a,1\nP,AK,127N,9min,a,2\n",
      "run,time\na,5\n");
  CHECK(species_values(dataset) == SpeciesValues{{"P", {{"a 126", 1}, {"a 127N", 2}}}});
  CHECK(dataset.description.samples[1].time == 9);
}

TEST_CASE("labels that cannot be told apart are refused, not merged") {
  std::string report = "Run,Precursor.Id,Tag,Precursor.Quantity\n";
  for (const char letter : std::string_view("ACDEFGHI"))
    report += fmt::format("a,{0}K2,x,1\na,{0}K2,y,2\n", letter);
  CHECK_THROWS_WITH(species_of(report), mentions("Channel = "));
  CHECK(load_report_text(report, runs_a_b, {.columns = {{"Channel", "Tag"}}}).description.samples.size() ==
        2);
}

TEST_CASE("a modification without a position is not added to its protein") {
  CHECK(species_values(load_report_text(
            "MTD\tmzTab-version\t1.0.0\nPEH\tsequence\taccession\tmodifications\tpeptide_abundance_assay[1]\n"
            "PEP\tASK\tP\tnull\t5\nPEP\tASK\tP\tnull-UNIMOD:21\t70\n",
            "run,time\nassay[1],0\n")) == SpeciesValues{{"P", {{"assay[1]", 5}}}});
}

TEST_CASE("MaxQuant's other tables give their proteins") {
  const std::string_view report = GENERATE(
      "Majority protein IDs,Gene names,Intensity a,LFQ intensity a,LFQ intensity b,Only identified by "
      "site\nP1,G,99,10,20,\nP2,H,1,1,1,+\n",
      "Sequence,First amino acid,Proteins,Gene names,Intensity,Intensity a,Intensity "
      "b\nTAK,T,P1,G,12,4,8\nCK,C,P1,G,18,6,12\n",
      "Sequence,Modified sequence,Proteins,Gene names,Raw "
      "file,Charge,Intensity\nAK,_AK_,P1,G,a,2,4\nAK,_AK_,P1,G,a,2,6\nAK,_AK_,P1,G,b,2,20\n",
      "Modified sequence,Proteins,Gene names,Raw "
      "file,Experiment,Fraction,Intensity\n_AK_,P1,G,f1,a,1,4\n_AK_,P1,G,f2,a,2,6\n_AK_,P1,G,f3,b,1,20\n",
      "Protein,Protein ID,Gene,a Intensity,b Intensity,a MaxLFQ Intensity,b MaxLFQ "
      "Intensity\nsp|P1|G_HUMAN,P1,G,1,2,10,20\n");
  CAPTURE(report);
  CHECK(species_values(load_report_text(report, runs_a_b)) == SpeciesValues{{"G", {{"a", 10}, {"b", 20}}}});
}

TEST_CASE("evidence keeps its labels apart and drops doubtful sites") {
  CHECK(
      species_values(load_report_text(
          "Modified sequence,Phospho (STY) Probabilities,Proteins,Raw file,Intensity,Intensity L,Intensity "
          "H\n"
          "_AS(Phospho (STY))TK_,AS(0.9)T(0.1)K,P,a,3,1,2\n_CS(Phospho (STY))TK_,CS(0.6)T(0.4)K,P,a,3,1,2\n",
          runs_a_b)) == SpeciesValues{{"P_AS(ph)TK", {{"a H", 2}, {"a L", 1}}}});
}

TEST_CASE("FragPipe's tables give their sites") {
  const std::string_view report = GENERATE(
      "Index,Gene,Protein,Protein ID,Peptide,Best Localization Probability,a Localization Probability,a "
      "Intensity,b Intensity,"
      "a MaxLFQ "
      "Intensity\nP1_Y12,G,sp|P1|G_HUMAN,P1,AyK,0.9,0.9,4,8,5\nP1_S30,G,sp|P1|G_HUMAN,P1,CsK,0.5,0.5,1,1,1\n",
      "Index,Gene,Protein,Peptide,Best Localization Probability,a Intensity,b Intensity\n"
      "P1_Y12,G,P1,AyK,0.9,4,8\nP1_S30,G,P1,CsK,0.5,1,1\n",
      "Peptide Sequence,Modified Sequence,Start,Protein,Protein ID,Gene,a Intensity,b "
      "Intensity\nAYK,AY[79.9663]K,11,sp|P1|G_HUMAN,P1,G,4,8\n",
      "Index,Gene,ProteinID,Peptide,MaxPepProb,ReferenceIntensity,a,b\nP1_Y12,G,P1,AyK,1,20.5,2.0,3.0\nP1_S9,"
      "G,P1,sK,1,20.5,NA,NA\n",
      "Index,Gene,ProteinID,Peptide,ReferenceIntensity,a,b\nP1_12_14_1_1_Y12,G,P1,AyK,20.5,2.0,3.0\nP1_30_35_"
      "1_0,G,P1,SSK,20.5,2.5,3.5\n");
  CAPTURE(report);
  const SpeciesValues values = species_values(load_report_text(report, runs_a_b));
  REQUIRE(values.size() == 1);
  CHECK(values.at("G_Y12").at("a") == Approx(4));
  CHECK(values.at("G_Y12").at("b") == Approx(8));
}

TEST_CASE("Proteome Discoverer's tables give their sites, and their factors the times") {
  const std::string_view columns = GENERATE(
      "Modifications in Master Proteins\n4\t8\t1\t[K].AYMK.[A]\tP1; P2\tP1 1xPhospho [Y12(99.5)]; P2 "
      "1xPhospho [Y40(99.5)]\n"
      "1\t1\t1\t[K].SSK.[A]\tP1\tP1 1xPhospho [S]\n",
      "Modifications\tPositions in Master Proteins\n"
      "4\t8\t1\t[K].AYMK.[A]\tP1\t1xTMT6plex [N-Term]; 1xOxidation [M3]; 1xPhospho [Y2(100)]\tP1 [11-14]\n"
      "1\t1\t1\t[K].SSK.[A]\tP1\t1xPhospho [S1(50)]\tP1 [30-32]\n");
  const Dataset dataset = load_report_text(
      "Abundances (Normalized): F1: 126, Sample, 0 min\tAbundances (Normalized): F1: 127N, Sample, 5 "
      "min\tAbundance: F1: 126, Sample, 0 min\t"
      "Annotated Sequence\tMaster Protein Accessions\t" +
      std::string(columns));
  CHECK(species_values(dataset) == SpeciesValues{{"P1_Y12", {{"F1 126", 4}, {"F1 127N", 8}}}});
  CHECK(dataset.description.samples[1].time == 5);
}

TEST_CASE("a column of numbers that has lost its name is noted") {
  CHECK_THAT(
      load_report_text("Protein,Amino acid,Position,Intensity a,,Intensity b\nP,S,1,10,20,30\n", runs_a_b)
          .provenance.notes.at(0),
      mentions("column 5"));
}

TEST_CASE("an SDRF sheet gives its factors, whatever else it repeats") {
  const std::string_view sheet =
      "source "
      "name\tcharacteristics[organism]\tcharacteristics[compound]\tcomment[label]\tcomment[modification "
      "parameters]\t"
      "comment[modification parameters]\tcomment[data file]\tfactor value[compound]\tfactor value[time]\n"
      "a\tmouse\tNT=EGF;AC=X:1\tAC=MS:1002038;NT=label free "
      "sample\tNT=Phospho\tNT=Oxidation\tf1.raw\tNT=EGF;AC=X:1\t0 minute\n"
      "b\tmouse\tNT=EGF;AC=X:1\tAC=MS:1002038;NT=label free "
      "sample\tNT=Phospho\tNT=Oxidation\tf2.raw\tNT=EGF;AC=X:1\t1 hour\n"
      "pool\tmouse\tnot applicable\tlabel free sample\tNT=Phospho\tNT=Oxidation\tf3.raw\tnot applicable\tnot "
      "available\n";
  const Dataset dataset = load_report_text(GENERATE("Protein.Group,Genes,f1.raw,f2.raw,f3.raw\nP,G,1,2,3\n",
                                                    "Majority protein IDs,Intensity a,Intensity b\nP,1,2\n"),
                                           sheet);
  CHECK(dataset.description.inputs == Species{"stim:EGF"});
  REQUIRE(dataset.frames.size() == 2);
  CHECK(dataset.frames[1].readings[0].time == 60);
  CHECK(dataset.frames[1].readings[0].value == 2);
}

TEST_CASE("an SDRF sheet's fractions are one sample, and are noted") {
  const Dataset dataset =
      load_report_text("Majority protein IDs,Intensity a,Intensity b\nP,1,2\n",
                       "source name,comment[data file],comment[fraction identifier],factor value[time]\n"
                       "a,f1.raw,1,0 min\na,f2.raw,2,0 min\nb,f3.raw,1,5 min\nb,f4.raw,2,5 min\n");
  CHECK(dataset.description.samples.size() == 2);
  CHECK(std::ranges::any_of(dataset.provenance.notes, [](const std::string& note) {
    return note.find("lists fractions") != note.npos;
  }));
}

TEST_CASE("an SDRF sheet lists each label of a file") {
  const Dataset dataset = load_report_text(
      "ProteinName,PeptideSequence,Channel,Run,Intensity\nP,AK,126,a.raw,1\nP,AK,127N,a.raw,2\n",
      "Source Name\tcomment[label]\tcomment[data file]\tFactor Value[time]\tUnit[time "
      "unit]\ns1\tTMT126\ta.raw\t0\tminute\n"
      "s2\tTMT127N\ta.raw\t8\tminute\n");
  CHECK(dataset.description.samples[1].name == "a 127N");
  CHECK(dataset.description.samples[1].time == 8);
}

}  // namespace
}  // namespace kinetrace::testing
