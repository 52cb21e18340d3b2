"""What a report draws of a network is what its files hold."""
import re

import pytest

from tests.browser.runs import report_of, rows_of, simulate, written_edges
from tests.measure import KINETRACE, run


def test_the_pathway_runs_down_from_its_ligands_and_follows_the_threshold(page, signalling):
    page.open(signalling, "tab=Network")
    assert page.edges() == written_edges(signalling.parent)
    assert page.run("return performance.getEntriesByType('resource').length") == 0
    heights = {name: y for name, (_, y) in page.positions().items()}
    assert heights["stim:L1"] == heights["stim:L2"] == min(heights.values())
    assert page.count(".node.ligand") == 2
    solid = page.edges(".edge:not(:has([stroke-dasharray]))")
    perturbed = rows_of(signalling.parent / "edges.csv", support="perturbed")
    assert solid == page.edges() & {(row["source"], row["target"]) for row in perturbed}
    page.enter("#threshold", 0.2)
    assert page.edges() == written_edges(signalling.parent, 0.2) > written_edges(signalling.parent)


def test_an_edge_shows_its_numbers_and_the_conditions_that_speak_for_it(page, signalling):
    edge = next(row for row in rows_of(signalling.parent / "edges.csv", support="perturbed")
                if ":" not in row["source"])
    page.open(signalling, "tab=Network")
    page.click(f".node[data-name={edge['source']}]")
    assert page.text(".evidence h2") == edge["source"]
    page.press(f"{edge['source']} {'⊣' if edge['weight'].startswith('-') else '→'} {edge['target']}", "aside")
    facts = page.text(".evidence dl")
    assert f"{float(edge['weight']):.3g}" in facts and f"{float(edge['probability']):.2f}" in facts
    assert f"L1 + {edge['source']} inhibitor" in facts
    assert page.marks(edge["target"], "line", f"L1 + {edge['source']} inhibitor")


def test_the_past_is_labelled_as_a_belief_and_shows_no_later_reading(page, tmp_path):
    page.open(report_of(simulate(tmp_path, "--species", 6)), "tab=Network&source=S1")
    page.enter("#time", 100)
    then = float(page.run("return document.querySelector('.past output').value").split()[-1])
    assert "as believed at" in page.text(".network h3") and "not the cells changing" in page.text(".network")
    assert max(x for x, _ in page.marks("S1", "thin")) <= then + 0.5 < 120
    assert page.count(".evidence path.line") == 0


def test_pathway_draws_its_network_beside_the_prior(page, tmp_path):
    table = simulate(tmp_path, "--species", 4, "--series", 4, "--points", 10)
    prior = {("L1", "H"), ("H", "S1"), ("L2", "S2"), ("S1", "S3"), ("S2", "S4"), ("S4", "S1"), ("X", "S3")}
    (tmp_path / "prior.sif").write_text("".join(f"{source}\t1\t{target}\n" for source, target in prior))
    run(KINETRACE, "pathway", table, "--prior", tmp_path / "prior.sif", "--effort", 0.1, "--out", tmp_path)
    written = {tuple(line.split()[::2]) for line in (tmp_path / "network.sif").read_text().splitlines()}
    page.open(tmp_path / "report.html", "tab=Network")
    assert page.edges() == written and page.edges(".edge.new") == written - prior
    assert page.text(".panel.dropped h2").startswith(f"{len(prior - written)} edge")
    assert set(page.texts(".node.unmeasured title")) == {"H", "X"} & set(sum(written, ()))
    assert set(page.texts(".node.ligand title")) == {"L1", "L2"} & set(sum(written, ())) != set()
    page.press("Fit", "nav")
    assert page.marks("S1", "points")


@pytest.mark.parametrize("flags", [["--hidden", 2], ["--most-hidden", 1, "--folds", 2]])
def test_latent_tells_what_was_set_and_gives_the_intervals_of_its_file(page, tmp_path, flags):
    table = simulate(tmp_path, "--species", 4, "--series", 6, "--points", 12)
    run(KINETRACE, "latent", table, *flags, "--bootstraps", 40, "--confidence", 90, "--out", tmp_path)
    edge = rows_of(tmp_path / "edges.csv")[0]
    page.open(tmp_path / "report.html", f"tab=Network&source={edge['source']}&target={edge['target']}")
    assert page.edges() == written_edges(tmp_path, 0) and "probability" not in page.text("main")
    assert f"90% interval\n{float(edge['low']):.3g} to {float(edge['high']):.3g}" in page.text(".evidence")
    page.press("Run details", "nav")
    assert ("hidden states\n2, set by you" in page.text(".settings")) == ("--hidden" in flags)
    assert ("hidden states" in page.text(".masonry table")) != ("--hidden" in flags)


def test_an_unmeasured_influence_is_a_sentence(page, tmp_path):
    report = report_of(simulate(tmp_path, "--species", 6, "--hidden-targets", 1))
    influence = rows_of(report.parent / "hidden_influences.csv")[0]
    page.open(report)
    assert re.search(rf"Something unmeasured \w+ {influence['species']} from time \d", page.text(".overview"))
