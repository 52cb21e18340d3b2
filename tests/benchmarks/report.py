"""How long report.html takes to open and to show each tab, for a phosphoproteome."""
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from tests.browser.chromium import Chromium
from tests.browser.runs import report_of
from tests.cli.live import eventually
from tests.measure import print_table

SITES = 10_000
TIMES = (0, 1, 2, 5, 10, 20, 40, 60)
#: Three replicates, untreated and treated: 48 samples.
DOSES = (0, 0, 0, 1, 1, 1)


def write_sites(file: Path) -> Path:
    """A third of the sites answer with a pulse."""
    random = np.random.default_rng(1)
    size = random.normal(0, 1, SITES) * (random.random(SITES) < 1 / 3)
    peak = np.exp(random.uniform(0, 4, SITES))
    with file.open("w") as table:
        sites = (f"P{number // 3}_S{number % 3 + 1}" for number in range(SITES))
        print("series,time (min),stim:EGF", *sites, sep=",", file=table)
        for time in TIMES:
            for series, dose in enumerate(DOSES):
                change = dose * size * time / peak * np.exp(1 - time / peak) + random.normal(0, 0.15, SITES)
                print(series, time, dose, *np.round(1e5 * np.exp(change)), sep=",", file=table)
    return file


def page_steps(where: str | Path) -> list[tuple[str, float]]:
    """The CPU seconds of opening a report or a monitor, and of showing each of its tabs."""
    def reload() -> None:
        page.driver.refresh()
        eventually(lambda: page.count("nav button") > 1)

    with tempfile.TemporaryDirectory() as downloads:
        page = Chromium(Path(downloads))
        try:
            page.open(where)
            steps = [("open", page.cpu_s(reload))]
            tabs = page.texts("nav button")[1:]
            return steps + [(tab, page.cpu_s(partial(page.press, tab, "nav"))) for tab in tabs]
        finally:
            page.quit()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        report = report_of(write_sites(Path(folder, "sites.csv")))
        print_table([f"report of {report.stat().st_size / 1e6:.0f} MB", "CPU s"], page_steps(report))


if __name__ == "__main__":
    main()
