"""--substrates turns sites into kinases."""
import numpy as np
import pandas as pd
import pytest

TIMES = np.array([0, 2, 5, 15, 45])
EARLY = np.array([0, 2, 1.5, 0.5, 0])
LATE = np.array([0, 0, 0, -0.7, -1.5])
#: BYSTANDER has three of FAST's sites, and three of its own that stay as they are.
PAIRS = [*(("FAST", f"PROT{i}", "S") for i in range(12)), *(("SLOW", f"PROT{i}", "T") for i in range(12, 24)),
         *(("BYSTANDER", f"PROT{i}", "S") for i in (0, 1, 2, 24, 25, 26)), ("RARE", "PROT30", "Y")]
LONG = {"S": "Ser", "T": "Thr", "Y": "Tyr"}
SIGNOR = ("ENTITYA TYPEA IDA DATABASEA ENTITYB TYPEB IDB DATABASEB EFFECT MECHANISM RESIDUE SENTENCE").split()


def lines(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def signor_rows():
    return [[kinase, "protein", "P1", "UNIPROT", gene, "protein", "Q" + gene, "UNIPROT", "up-regulates",
             mechanism, f"{LONG[residue]}10;Ser999", 'It binds the "loop" of 5" ends, and more']
            for name, gene, residue in PAIRS
            for kinase, mechanism in ((name, "phosphorylation"), ("PTEN", "dephosphorylation"))]


FORMATS = {
    "plain": "kinase,site\n" + "".join(f"{kinase},{gene}_{residue}10\n" for kinase, gene, residue in PAIRS),
    "OmniPath": lines([
        ["enzyme", "substrate", "enzyme_genesymbol", "substrate_genesymbol", "residue_type", "residue_offset",
         "modification"],
        *(["P1", "Q" + gene, kinase, gene, residue, "10", modification] for name, gene, residue in PAIRS
          for kinase, modification in ((name, "phosphorylation"), ("EP300", "acetylation")))]),
    "SIGNOR": lines([SIGNOR, *signor_rows()]),
    "SIGNOR without a header": lines(signor_rows()),
    "PhosphoSitePlus": "Mon Jan 01 2024\nTerms of use, with commas, and more.\n\n" + lines([
        "GENE KINASE KIN_ACC_ID KIN_ORGANISM SUBSTRATE SUB_ACC_ID SUB_GENE SUB_ORGANISM SUB_MOD_RSD".split(),
        *([kinase.title(), "k", "P1", "mouse", "s", "Q" + gene, gene.title(), "mouse", residue + "10"]
          for kinase, gene, residue in PAIRS)])}


@pytest.fixture
def infer(kinetrace, tmp_path):
    def run(substrates, spell="{gene}_{residue}10", logs=False, status=0):
        random = np.random.default_rng(1)
        changes = np.array([EARLY] * 12 + [LATE] * 12 + [0 * LATE] * 76).T
        changes[2, 25] = 5
        names = [spell.format(gene=f"PROT{i}", residue="T" if 12 <= i < 24 else "S") for i in range(100)]
        rest = random.normal(20, 2, 100)
        tables = []
        for series in "abc":
            values = rest + changes + 0.15 * random.normal(size=changes.shape)
            tables.append(pd.DataFrame({"series": series, "time": TIMES, "stim:EGF": 1}).join(
                pd.DataFrame(values if logs else 2 ** values, columns=names)))
        pd.concat(tables).to_csv(tmp_path / "sites.csv", index=False)
        (tmp_path / "substrates.txt").write_text(substrates)
        done = kinetrace("infer", "sites.csv", "--substrates", "substrates.txt", "--out", "out",
                         "--effort", 0.01, status=status)
        return done.stderr if status else pd.read_csv(tmp_path / "out/kinases.csv")
    return run


@pytest.mark.parametrize("logs", [False, True])
def test_shared_and_wild_sites_move_no_other_kinase(infer, tmp_path, logs):
    found = infer(FORMATS["plain"], logs=logs)
    assert list(found) == "kinase series time activity sd substrates".split()
    assert found.groupby("kinase").substrates.max().to_dict() == {"BYSTANDER": 6, "FAST": 12, "SLOW": 12}
    means = found.groupby(["kinase", "time"]).activity.mean()
    assert means.FAST.to_numpy() == pytest.approx(EARLY, abs=0.35)
    assert means.SLOW.to_numpy() == pytest.approx(LATE, abs=0.35)
    assert means.BYSTANDER.abs().max() < 0.1
    responses = pd.read_csv(tmp_path / "out/responses.csv")
    assert set(responses.species[responses.q <= 0.05]) == {"FAST", "SLOW"}
    edges = pd.read_csv(tmp_path / "out/edges.csv")
    assert set(edges.target) <= set(found.kinase)
    assert "FAST" not in set(edges.source[edges.target == "BYSTANDER"])


@pytest.mark.parametrize("name, spell", [("OmniPath", "Q{gene}_{residue}10"),
                                         ("SIGNOR", "{gene}(p{residue}10)"),
                                         ("SIGNOR without a header", "{gene}_{residue}10_Y77"),
                                         ("PhosphoSitePlus", "{gene}-{residue}10")])
def test_downloads_and_spellings_give_the_plain_result(infer, name, spell):
    pd.testing.assert_frame_equal(infer(FORMATS[name], spell), infer(FORMATS["plain"]))


@pytest.mark.parametrize("text, words", [("a,b\nx,y\n", "kinase and site"),
                                         ("kinase,site\nAKT1,\n", "line 2"),
                                         ("kinase,site\nAKT1,GSK3B_S9\n", "PROT0_S10")])
def test_substrates_that_cannot_be_used_are_refused(infer, text, words):
    assert words in infer(text, status=2)
