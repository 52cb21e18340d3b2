"""Runs to show, and their result files."""
import csv
from pathlib import Path

from tests.measure import KINETRACE, run


def simulate(folder: Path, *arguments: object, name: str = "run") -> Path:
    run(KINETRACE, "sim", "--table", folder / f"{name}.csv", *arguments)
    return folder / f"{name}.csv"


def report_of(table: Path, *arguments: object) -> Path:
    run(KINETRACE, "infer", table, *arguments, "--effort", 0.2, "--out", table.parent / "out")
    return table.parent / "out/report.html"


def rows_of(file: Path, **wanted: str) -> list[dict[str, str]]:
    with file.open() as lines:
        return [row for row in csv.DictReader(lines) if wanted.items() <= row.items()]


def written_edges(results: Path, least: float = 0.5) -> set[tuple[str, str]]:
    return {(row["source"], row["target"]) for row in rows_of(results / "edges.csv")
            if float(row["probability"]) >= least}
