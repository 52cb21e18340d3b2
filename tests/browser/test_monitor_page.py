"""The page while a run goes on."""
import math

import pytest

from tests.browser.page import start_monitor
from tests.browser.runs import rows_of, simulate, written_edges
from tests.cli.live import eventually


def reads(page):
    return int((page.text("#progress") or "0").split()[0])


def wait_for_more_reads(page):
    before = reads(page)
    eventually(lambda: reads(page) >= before + 2)


def test_tabs_lists_and_focus_outlast_frames_and_the_network_ends_as_written(page, engine, tmp_path):
    page.open(start_monitor(engine), "tab=Samples")
    page.wait_for("Waiting for a run", "#standing")
    table = simulate(tmp_path, "--species", 16, "--points", 200, "--series", 4)
    sender = engine.spawn("send", table, "--rate", 6, "--keep-open")
    page.wait_for("Live", "#standing")
    page.press("Curves", "nav")
    eventually(lambda: page.count(".plot:has(path.line)") == 12)
    page.run("""addEventListener('beforeprint', () =>
                    window.drawn = document.querySelectorAll('.plot:has(.line)').length)""")
    assert page.printed() and page.run("return drawn") == 16
    page.press("Show more")
    wait_for_more_reads(page)
    assert page.count(".plot") == 16

    page.press("Network", "nav")
    eventually(lambda: page.count(".edges tbody button"))
    page.run("window.held = [...document.querySelectorAll('.edges tbody button')].at(-1); held.focus()")
    page.keys("ENTER")
    edge = page.text(".evidence h2").split()
    wait_for_more_reads(page)
    assert page.text(".evidence h2").split()[::2] == edge[::2]
    assert page.run("return document.activeElement === held")

    page.press("Samples", "nav")
    sender.kill()
    engine.run("mark", "--end")
    page.wait_for("Run ended", "#standing")
    page.press("Network", "nav")
    eventually(lambda: page.edges() == written_edges(tmp_path / "out"))
    assert page.text(".network figcaption").startswith(f"{len(page.edges())} edge")
    places = page.positions()
    assert all(map(math.isfinite, sum(places.values(), [])))
    assert len(set(map(tuple, places.values()))) == len(places)

    page.enter("#time", 0)
    page.wait_for("not the cells changing")
    assert page.edges() != written_edges(tmp_path / "out")
    page.press("Latest")
    assert page.positions() == places


def test_a_new_run_starts_with_a_fresh_view_and_the_menu_leads_back(page, engine, tmp_path):
    engine.run("send", simulate(tmp_path, "--species", 5, "--points", 10, name="first"))
    engine.wait_for_end()
    page.open(start_monitor(engine), "tab=Network&find=absent&inputs=0&threshold=0.99&source=S1")
    page.wait_for("was not found")
    second = simulate(tmp_path, "--species", 7, "--points", 12, "--seed", 2, name="second")
    engine.spawn("send", second, "--rate", 8)
    page.wait_for("second", "h1")
    assert page.run("return location.hash") == "#tab=Network"

    page.choose("Run", "first")
    page.wait_for("first", "h1")
    eventually(lambda: page.edges() == written_edges(tmp_path / "out"))
    page.driver.refresh()
    page.press("Curves", "nav")
    eventually(lambda: page.count(".plot:has(path.line)") == 5)

    page.choose("Run", "second (ended)")
    eventually(lambda: page.count(".plot:has(path.line)") == 7)
    page.press("Network", "nav")
    eventually(lambda: page.edges() == written_edges(tmp_path / "out/run-2"))


def test_an_addition_is_marked_and_excluded_readings_stay_only_with_their_well(page, engine, tmp_path):
    (tmp_path / "plate.toml").write_text('[prepare]\ninstrument = "plate_reader"\n')
    (tmp_path / "run.csv").write_text("well,time (min),GFP\n" + "".join(
        f"{well},{time},{level + time}\n" for time in range(0, 100, 10)
        for well, level in (("B7", 100), ("B8", 300))))
    engine.run("send", "run.csv", "--config", "plate.toml", "--keep-open")
    page.open(start_monitor(engine), "tab=Curves")
    eventually(lambda: len(page.marks("GFP", "points", "B8")) == 10)
    engine.run("mark", "--exclude", "--samples", "B8", "--from", "60min", "--reason", "bubble")
    page.wait_for("B8 excluded from 60 min on: bubble", ".legend")
    eventually(lambda: len(page.marks("GFP", "points", "B8")) == 6)
    engine.run("mark", "--input", "stim:EGF=10", "--samples", "B8", "--at", "25min")
    page.wait_for("EGF", ".chips")
    engine.finish("run")
    page.wait_for("Run ended", "#standing")
    states = rows_of(tmp_path / "out/states.csv", series="B8")
    assert [y for _, y in page.marks("GFP", "line", "EGF")] == pytest.approx(
        [float(row["mean"]) for row in states], abs=1)
    assert page.texts(".addition") == ["+ EGF"]

    page.press("Plate", "nav")
    eventually(lambda: page.count(".well.flagged"))
    page.click(".well.flagged")
    assert [round(y) for _, y in page.marks("B8: GFP", "crosses")] == [360, 370, 380, 390]
    assert len(page.marks("B8: GFP", "points")) == 6


def test_what_if_asks_the_engine_and_agrees_with_its_report(page, engine, tmp_path):
    engine.run("send", simulate(tmp_path, "--cell", "signalling", "--species", 5, "--points", 8))
    engine.wait_for_end()
    drawn = []
    for where in (tmp_path / "out/report.html", start_monitor(engine)):
        page.open(where, "tab=What if")
        page.choose("Stimulus", "L1")
        page.choose("Inhibitor", "S1 ")
        page.wait_for("Predicted: L1 + S1 inhibitor")
        drawn.append([y for _, y in page.marks("S3", "line")])
    assert drawn[1] == pytest.approx(drawn[0], abs=0.05 * max(drawn[0]))


def test_a_late_joiner_sees_the_past_and_outlasts_restarts(page, engine, tmp_path):
    engine.run("send", simulate(tmp_path, "--species", 5, "--series", 4), "--keep-open")
    address = start_monitor(engine)
    monitor = engine.processes[-1]
    page.open(address, "tab=Curves")
    page.wait_for("25 reads", "#progress")
    eventually(lambda: len(page.marks("S1", "points")) == 4 * 25)

    engine.kill()
    page.wait_for("Engine unreachable", "#standing")
    assert "out of date" in page.text("#banner") and page.marks("S1", "line")
    engine.start()
    page.wait_for("Live", "#standing")

    monitor.kill()
    page.wait_for("Monitor unreachable", "#standing")
    page.press("Network", "nav")
    engine.run("mark", "--end")
    start_monitor(engine, address.strip("/").rsplit(":", 1)[1])
    page.wait_for("Run ended", "#standing")
    eventually(lambda: page.edges() == written_edges(tmp_path / "out"))
    assert page.count("#banner") == 0


@pytest.mark.long
def test_a_silent_source_is_called_stale(page, engine, tmp_path):
    engine.run("send", simulate(tmp_path, "--species", 4, "--points", 4), "--keep-open")
    page.open(start_monitor(engine))
    page.wait_for("Source stale", "#standing")


@pytest.mark.parametrize("species", [150, pytest.param(1068, marks=pytest.mark.long)])
def test_a_large_run_draws_a_bounded_part_and_search_reaches_the_rest(page, engine, tmp_path, species):
    engine.run("send", simulate(tmp_path, "--species", species, "--series", 2, "--points", 5))
    page.open(start_monitor(engine), "tab=Network&threshold=0.01")
    page.wait_for("Run ended", "#standing")
    eventually(lambda: 0 < len(page.edges()) <= 60)
    page.click("input[type=search]")
    page.keys(f"s{species}", "ENTER")
    assert page.text(".evidence h2") == f"S{species}" and page.marks(f"S{species}", "line")
    for tab in page.texts("nav button"):
        page.press(tab, "nav")
        assert page.count("main :not(.row, .row *)") < 3000 and page.count(".row") <= 2000, tab
