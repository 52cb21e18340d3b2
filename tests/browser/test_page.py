import csv
import io
import xml.etree.ElementTree as xml

import pytest

from tests.cli.live import eventually
from tests.measure import KINETRACE, run

start_monitor = pytest.importorskip("tests.browser.page", reason="selenium is not installed").start_monitor

MARKUP = ["<img src=x onerror=window.ran=1>", "</script><script>window.ran=1</script>", "<!--<script>",
          "__proto__", 'a"]#b & c']


def simulate(folder, *arguments):
    run(KINETRACE, "sim", "--table", folder / "run.csv", *arguments)
    return folder / "run.csv"


def report_of(table, *arguments):
    run(KINETRACE, "infer", table, *arguments, "--out", table.parent / "out")
    return table.parent / "out/report.html"


def written_edges(folder, least=0.5):
    return {(row["source"], row["target"]) for row in csv.DictReader((folder / "out/edges.csv").open())
            if float(row["probability"]) >= least}


def visit_every_tab(page):
    for tab in page.run("return [...document.querySelectorAll('nav button')].map((tab) => tab.textContent)"):
        page.press(tab, "nav")
        eventually(lambda: page.text("main").strip())
        assert page.run("return document.documentElement.scrollWidth <= innerWidth"), tab
        yield tab


def test_a_live_run_grows_in_place_to_the_written_network(page, engine, tmp_path):
    page.open(start_monitor(engine))
    page.wait_for("Waiting for a run", "#standing")
    engine.spawn("send", simulate(tmp_path, "--species", 24, "--points", 20), "--rate", 5)
    page.wait_for("Live", "#standing")
    eventually(lambda: page.count(".canvas") and page.edges() and "No edge" not in page.text(".network"))
    early = page.positions()
    page.wait_for("Run ended", "#standing")
    eventually(lambda: page.edges() == written_edges(tmp_path))
    late = page.positions()
    kept = early.keys() & late.keys()
    assert kept and all(early[name] == late[name] for name in kept)
    assert "20 frames" in page.text("#progress") and "last point" in page.text("#progress")

    page.enter("#time", 0)
    assert page.edges() != written_edges(tmp_path)
    page.press("Latest")
    assert page.edges() == written_edges(tmp_path) and page.positions() == late


def test_a_late_joiner_sees_the_past_and_outlasts_restarts(page, engine, tmp_path):
    table = simulate(tmp_path, "--species", 8, "--series", 4)
    engine.run("send", table, "--keep-open")
    address = start_monitor(engine)
    monitor = engine.processes[-1]
    page.open(address)
    page.wait_for("25 frames", "#progress")
    eventually(lambda: page.count(".strip canvas") == 4)
    curves = page.driver.execute_async_script("fetch('curves').then(got => got.json()).then(arguments[0])")
    assert [len(curve["time"]) for curve in curves] == [25] * 4
    assert all(curve["forecasts"] for curve in curves)

    engine.kill()
    page.wait_for("Engine unreachable", "#standing")
    assert "out of date" in page.text("#banner") and page.edges()
    engine.start()
    page.wait_for("Live", "#standing")

    monitor.kill()
    page.wait_for("Monitor unreachable", "#standing")
    engine.run("mark", "--end")
    start_monitor(engine, address.strip("/").rsplit(":", 1)[1])
    page.wait_for("Run ended", "#standing")
    eventually(lambda: page.edges() == written_edges(tmp_path))
    assert page.count("#banner[hidden]") == 1


@pytest.mark.long
def test_a_silent_source_is_called_stale(page, engine, tmp_path):
    engine.run("send", simulate(tmp_path, "--species", 4, "--points", 4), "--keep-open")
    page.open(start_monitor(engine))
    page.wait_for("Source stale", "#standing")


@pytest.mark.parametrize("live", [True, False])
def test_names_like_markup_stay_text(page, engine, tmp_path, live):
    table = simulate(tmp_path, "--species", len(MARKUP), "--series", 4)
    header, *rows = csv.reader(io.StringIO(table.read_text()))
    header[2:2 + len(MARKUP)] = MARKUP
    with table.open("w") as file:
        csv.writer(file).writerows([header, *([f"<u>{series}", *rest] for series, *rest in rows)])
    if live:
        engine.run("send", table)
        engine.wait_for_end()
    page.open(start_monitor(engine) if live else report_of(table))
    eventually(lambda: page.count(".canvas") and page.edges() == written_edges(tmp_path))
    assert set(MARKUP) <= page.positions().keys()
    assert set(MARKUP) <= set(xml.fromstring(page.save("SVG", ".network")).itertext())
    page.enter(".network input[type=search]", MARKUP[-1])
    for tab in visit_every_tab(page):
        if tab in ("Curves", "Couplings"):
            for name in MARKUP:
                page.wait_for(name, "main")
        assert page.count("main img, main script, main u") == 0
    assert page.run("return window.ran") is None


def test_a_report_has_threshold_search_evidence_and_saving(page, tmp_path):
    table = simulate(tmp_path, "--species", 8, "--series", 6)
    page.open(report_of(table))
    assert page.edges() == written_edges(tmp_path)
    assert page.run("return performance.getEntriesByType('resource').length") == 0
    page.enter("#threshold", 0.05)
    assert page.edges() == written_edges(tmp_path, 0.05) > written_edges(tmp_path)
    page.enter("#threshold", 0.5)

    rows = csv.DictReader((tmp_path / "out/edges.csv").open())
    edge = next(row for row in rows if row["source"] == "stim:L1")
    page.click_edge(edge["source"], edge["target"])
    page.wait_for("90% interval", ".evidence")
    assert f"{float(edge['weight']):.3g}" in page.text(".evidence")
    assert edge["target"] in page.text(".evidence h2")
    page.find(".network input[type=search]").send_keys("s3\n")
    page.wait_for("Driven by", ".evidence")
    assert page.text(".evidence h2") == "S3"

    page.wait_for("S3", ".strip h3")
    for figure in (".network", ".strip .chart"):
        assert "S3" in xml.fromstring(page.save("SVG", figure)).itertext()
        assert page.save("PNG", figure).startswith(b"\x89PNG")
    page.press("Couplings", "nav")
    page.wait_for("not evidence that one species drives the other")
    page.press("Run details", "nav")
    page.wait_for(run("sha256sum", table).stdout.split()[0])


def test_the_reports_of_latent_and_pathway_draw_their_figures(page, tmp_path):
    table = simulate(tmp_path, "--species", 4, "--series", 4, "--points", 10)
    (tmp_path / "prior.sif").write_text("L1\t1\tS1\nL2\t1\tS2\nS1\t1\tS3\nS2\t1\tS4\n")
    for command, tab in ((["latent"], "Model"), (["pathway", "--prior", tmp_path / "prior.sif"], "Fit")):
        run(KINETRACE, command[0], table, *command[1:], "--out", tmp_path / tab)
        page.open(tmp_path / tab / "report.html")
        assert "Run details" in list(visit_every_tab(page))
        page.press(tab, "nav")
        eventually(lambda: page.count(".figures canvas"))
        assert page.text(".figures h3") in xml.fromstring(page.save("SVG", ".figures")).itertext()


def test_the_plate_map_marks_flagged_wells_and_leads_to_their_curves(page, engine):
    engine.run("sim", "--instrument", "plate", "--species", 4, "--points", 6, "--missing", 0.02, "--quiet")
    final = next(one for one in engine.follow() if one.get("final") and one["flagged_samples"])
    page.open(start_monitor(engine))
    page.wait_for("Plate", "nav")
    page.press("Plate", "nav")
    eventually(lambda: page.count(".well.flagged") == len(final["flagged_samples"]))
    well = page.run("return document.querySelector('.well.flagged title').textContent").split(",")[0]
    page.find(".well.flagged").click()
    assert page.run("return document.querySelector('.curves select').value") == well


@pytest.mark.parametrize("well, series", [(2, "A1+A2+A3"), (8, "B1+5 more"), (9, "C1")])
def test_a_technical_replicate_leads_to_the_curves_of_its_culture(page, tmp_path, well, series):
    wells = ["A1", "A2", "A3", *(f"B{column}" for column in range(1, 7)), "C1"]
    (tmp_path / "layout.csv").write_text("well,culture\n" + "".join(f"{one},{one[0]}\n" for one in wells))
    (tmp_path / "run.csv").write_text("series,time,GFP\n" + "".join(
        f"{one},{time},{time + number}\n" for time in range(4) for number, one in enumerate(wells)))
    page.open(report_of(tmp_path / "run.csv", "--layout", tmp_path / "layout.csv"))
    page.press("Samples", "nav")
    page.driver.find_elements("css selector", ".well")[well].click()
    assert page.run("return document.querySelector('.curves select').value") == series


@pytest.mark.parametrize("species", [300, 1068])
def test_a_large_run_draws_a_bounded_part_and_search_reaches_the_rest(page, engine, tmp_path, species):
    engine.run("send", simulate(tmp_path, "--species", species, "--series", 2, "--points", 5))
    page.open(start_monitor(engine))
    page.wait_for("Run ended", "#standing")
    page.wait_for(f"{species:,} species", "#progress")
    page.enter("#threshold", 0.01)
    assert 0 < len(page.edges()) <= 500
    page.find(".network input[type=search]").send_keys(f"S{species}\n")
    page.wait_for(f"S{species}", ".strip")
    assert f"S{species}" in page.positions()
    for _ in visit_every_tab(page):
        assert page.count("main *") < 3000
