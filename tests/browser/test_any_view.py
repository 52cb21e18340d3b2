"""What holds for every view: the address, small screens, saving, printing, and names as text."""
import csv
import io
import re
import struct
import xml.etree.ElementTree as xml

import pytest

from tests.browser.page import start_monitor
from tests.browser.runs import report_of, rows_of, simulate, written_edges
from tests.cli.live import eventually
from tests.measure import run

MARKUP = ["<img src=x onerror=window.ran=1>", "</script><script>window.ran=1</script>", "<!--<script>",
          "__proto__", 'a"]#b & c']


def every_tab(page):
    for tab in page.texts("nav button"):
        page.press(tab, "nav")
        eventually(lambda: page.text("main").strip())
        yield tab


def saved_text(page, within):
    return " ".join(xml.fromstring(page.save("SVG", within)).itertext())


def test_the_overview_comes_first_and_no_view_speaks_jargon(page, signalling):
    page.open(signalling)
    assert "14 species" in page.text(".overview") and "12 treatments" in page.text(".overview")
    assert f"{len(written_edges(signalling.parent))} edges are more likely than not" in page.text(".overview")
    for tab in every_tab(page):
        if tab != "Run details":
            assert not re.search(r"\b(frames?|coherence|bits|NaN|undefined|null)\b", page.text("main")), tab
    assert run("sha256sum", signalling.parent.parent / "run.csv").stdout.split()[0] in page.text("main")


def test_reload_and_back_keep_the_view_and_an_absent_name_is_not_found(page, signalling):
    page.open(signalling)
    page.press("Network", "nav")
    page.enter("#threshold", 0.8)
    page.click("input[type=search]")
    page.keys("s3", "ENTER")
    network = page.text("main")
    page.driver.refresh()
    assert page.text("main") == network and page.text(".evidence h2") == "S3"
    page.press("Curves", "nav")
    page.enter("input[type=search]", "MEK")
    assert "“MEK” was not found" in page.text("main")
    page.driver.back()
    eventually(lambda: page.text("main") == network)
    page.enter("input[type=search]", "MEK")
    page.press("Close")
    assert "“MEK” was not found" in page.text("main") and page.count(".node:not([opacity='1'])") == 0


def test_every_view_fits_a_phone(page, signalling):
    page.resize(390, 800)
    page.open(signalling)
    for tab in every_tab(page):
        assert page.run("return document.documentElement.scrollWidth") <= 390, tab
        widths = page.run("return [...document.querySelectorAll('.plot > svg')].map(e => e.clientWidth)")
        assert min(widths, default=390) >= 300, tab
        assert page.run("""return [...document.querySelectorAll('td.numeric')].every((cell) => {
                               const text = document.createRange();
                               text.selectNodeContents(cell);
                               return text.getClientRects().length <= 1 })"""), tab


def test_a_saved_figure_has_its_legend_axis_titles_and_threshold(any_browser, signalling):
    page = any_browser
    page.open(signalling, "tab=Network&threshold=0.7")
    text = saved_text(page, ".network")
    assert all(words in text for words in ("probability 0.70 or more", "inhibits", "stimulus", "L1"))
    page.press("Curves", "nav")
    text = saved_text(page, ".curves")
    assert all(words in text for words in ("S1", "time", "level", "untreated", "inhibitor", "90% interval"))
    size = xml.fromstring(page.save("SVG", ".curves")).attrib
    png = page.save("PNG", ".curves")
    assert struct.unpack(">II", png[16:24]) == (4 * int(size["width"]), 4 * int(size["height"]))
    page.press("S2", ".curves")
    assert saved_text(page, ".curves").count("level") > 11


def test_printing_gives_the_whole_of_a_tab(any_browser, signalling):
    page = any_browser
    page.open(signalling, "tab=Curves")
    assert page.count(".plot") == 12
    pages = page.printed()
    assert len(pages) > 1
    assert set(re.findall(r"^S\d+$", "\n".join(pages), re.M)) == {f"S{n + 1}" for n in range(14)}
    page.press("Network", "nav")
    listed = [row for row in rows_of(signalling.parent / "edges.csv") if float(row["probability"]) >= 0.05]
    assert len(re.findall("[→⊣]", "".join(page.printed()))) == len(listed) > 15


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
    page.open(start_monitor(engine) if live else report_of(table), "tab=Network&threshold=0.01")
    eventually(lambda: page.edges() == written_edges(tmp_path / "out", 0.01))
    assert set(MARKUP) <= set(xml.fromstring(page.save("SVG", ".network")).itertext())
    for tab in every_tab(page):
        if tab in ("Curves", "Couplings"):
            for name in MARKUP:
                page.wait_for(name, "main")
        assert page.count("main img, main script, main u") == 0
    assert page.run("return window.ran") is None
