"""Reading a file, against pandas loading the same cells. Both are timed inside their processes."""
import io
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import openpyxl
import pandas

from tests.measure import BIN, KINETRACE, least_cpu_s, print_table, require_shared, run

# A file for Kinetrace, and ways in which pandas does the same work, of which the fastest counts.
Case = tuple[Path, Sequence[Callable[[], object]]]
COLUMNS = ["MB", "listing, ms", "pandas, ms", "pandas / listing", "run, ms", "peak MiB"]


def gen5(source: Path, folder: Path, copies: int) -> Case:
    """pandas is told at which byte each table starts and ends."""
    text = ""
    tables: list[tuple[int, int]] = []
    for block in source.read_text(encoding="latin-1").split("\n\n"):
        header, *rows = block.split("\n")
        if header.startswith("Time\tT"):
            values = [row.partition("\t")[2] for row in rows if not row.startswith("0:00:00")] * copies
            rows = [f"{i // 6}:{i % 6}0:30\t{row}" for i, row in enumerate(values)]
            tables.append((len(text), len(text) + len("\r\n".join([header, *rows]))))
        text += "\r\n".join([header, *rows, "", ""])
    path = folder / "gen5.txt"
    path.write_bytes(text.encode("latin-1"))

    def load(low_memory: bool) -> object:
        data = path.read_bytes()
        return [pandas.read_csv(io.BytesIO(data[start:end].partition(b"\n")[2]), sep="\t", header=None,
                                low_memory=low_memory) for start, end in tables]
    return path, [partial(load, True), partial(load, False)]


def delimited(path: Path, separator: str) -> Case:
    return path, [partial(pandas.read_csv, path, sep=separator, low_memory=low) for low in (True, False)]


def wide(source: Path, folder: Path, copies: int) -> Case:
    header, *rows = source.read_text().splitlines()
    path = folder / "wide.csv"
    path.write_text("\n".join([header, *(f"{copy + 1}{row}" for copy in range(copies) for row in rows), ""]))
    return delimited(path, ",")


def narrow(folder: Path, copies: int) -> Case:
    path = folder / "narrow.csv"
    run(KINETRACE, "sim", "--table", path, "--seed", 909, "--species", 4, "--series", 384,
        "--points", 50 * copies)
    return delimited(path, ",")


def workbook(source: Path, folder: Path, copies: int) -> Case:
    path = source
    if copies > 1:
        rows = list(openpyxl.load_workbook(source, read_only=True).worksheets[0].iter_rows(values_only=True))
        book = openpyxl.Workbook(write_only=True)
        for copy in range(copies):
            sheet = book.create_sheet()
            for row in rows:
                sheet.append([row[0], f"{copy + 13}.04.2019 15:17:54"] if row
                             and row[0] == "Startzeit:" else row)
        path = folder / "book.xlsx"
        book.save(path)
    return path, [partial(read_sheets, path)]


def read_sheets(path: Path) -> object:
    return pandas.read_excel(path, sheet_name=None, header=None)


def compare(case: Case, repeats: int) -> list[object]:
    path, loads = case
    listing_s, run_s = map(float, run(BIN / "bench_reading", path, max(repeats, 3)).stdout.split())
    peer_s = min(least_cpu_s(load, repeats) for load in loads)
    return [path.stat().st_size / 1e6, listing_s * 1e3, peer_s * 1e3, peer_s / listing_s, run_s * 1e3,
            round(run(BIN / "bench_reading", path, 1).peak_mib)]


def measure(folder: Path) -> Iterator[list[object]]:
    data = require_shared() / "data"
    book = data / "instruments/tecan-icontrol/infinite200_german_multiread.xlsx"
    cases: list[tuple[str, Callable[[Path, int], Case], int]] = [
        ("Gen5 text", partial(gen5, data / "instruments/gen5/synergyh1_93h_3ch_stopped.txt"), 7),
        ("wide table", partial(wide, data / "maeda2006/timecourse.csv"), 7),
        ("table of 4 species", narrow, 7),
        ("i-control xlsx", partial(workbook, book), 1)]
    for name, make, repeats in cases:
        for copies in (1, 10):
            yield [name, *compare(make(folder, copies), repeats)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["file", *COLUMNS], measure(Path(scratch)))
