"""How long report.html takes to open and to show each tab, for a phosphoproteome."""
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from tests.browser.chromium import Chromium
from tests.browser.runs import report_of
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


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        report = report_of(write_sites(Path(folder, "sites.csv")))
        page = Chromium(Path(folder))
        try:
            page.open(report)
            rows = [[f"open {report.stat().st_size / 1e6:.0f} MB", page.cpu_s(page.driver.refresh)]]
            for tab in page.texts("nav button")[1:]:
                rows.append([tab, page.cpu_s(partial(page.press, tab, "nav"))])
        finally:
            page.quit()
    print_table(["step", "CPU s"], rows)


if __name__ == "__main__":
    main()
