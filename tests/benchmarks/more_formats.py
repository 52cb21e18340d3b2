"""Reading matrices and the instruments with shapes of their own, against pandas loading the same cells."""
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy
import pandas

from tests.benchmarks.mass_spec import RUNS, diann_report, intensities
from tests.benchmarks.reading import COLUMNS, Case, compare
from tests.measure import print_table

SITES = 10_000
WELLS = [f"{row}{column}" for row in "ABCDEFGHIJKLMNOP" for column in range(1, 25)]


def saved(path: Path, table: pandas.DataFrame, separator: str = "\t", above: str = "", below: str = "",
          quoting: int = 0) -> Case:
    """pandas is told which lines are the table's."""
    path.write_text(above + table.to_csv(sep=separator, index=False, quoting=quoting) + below)
    return path, [partial(pandas.read_csv, path, sep=separator, skiprows=above.count("\n"), nrows=len(table),
                          low_memory=low) for low in (True, False)]


def beside(described: dict[str, object], values: pandas.DataFrame) -> pandas.DataFrame:
    return pandas.concat([pandas.DataFrame(described), values], axis=1)


def matrix(path: Path, length: int, quoting: int = 0) -> Case:
    values = numpy.log2(intensities(length * SITES).replace(0, numpy.nan)).round(4)
    names = [f"G{site // 4}_S{site}" for site in range(length * SITES)]
    return saved(path, beside({"site": names}, values.fillna(0)), ",", quoting=quoting)


def fragpipe(path: Path, length: int) -> Case:
    proteins = [f"P{site // 4:05}" for site in range(length * SITES)]
    described: dict[str, object] = {
        "Index": [f"{protein}_S{site}" for site, protein in enumerate(proteins)],
        "Gene": proteins, "Protein": proteins, "Protein ID": proteins, "Peptide": "AAsK"}
    return saved(path, beside(described, intensities(length * SITES).add_suffix(" Intensity")))


def discoverer(path: Path, length: int) -> Case:
    values = intensities(length * SITES)
    values.columns = [f"Abundance: F{number + 1}: Sample, {run}" for number, run in enumerate(RUNS)]
    sites = [f"P1 1xPhospho [S{site + 1}(100)]" for site in range(length * SITES)]
    return saved(path, beside({"Annotated Sequence": "[K].AASK.[A]", "Master Protein Accessions": "P1",
                               "Modifications in Master Proteins": sites}, values))


def evidence(path: Path, length: int) -> Case:
    return saved(path, diann_report(length * SITES // 5).set_axis(
        ["Proteins", "Modified sequence", "id", "Raw file", "Intensity", "PEP", "Score"], axis=1))


def signals(rows: int, columns: list[str]) -> pandas.DataFrame:
    return pandas.DataFrame(numpy.random.default_rng(1).uniform(100, 900, (rows, len(columns))).round(2),
                            columns=columns)


def flipr(path: Path, length: int) -> Case:
    times = [f"{second}.00" for second in range(length * 800)]
    return saved(path, beside({"File = a.fmd": "", "Well": WELLS}, signals(384, times)))


def flex(path: Path, length: int) -> Case:
    cycles = length * 400
    table = signals(cycles, [name for well in WELLS for name in (f"{well}T", well)])
    table.iloc[:, ::2] = numpy.add.outer(numpy.arange(cycles) * 2.0, numpy.arange(384) % 16 / 10).round(1)
    return saved(path, beside({"": [""] * cycles, "Temperature(C)": 37}, table), below="~End\n",
                 above="##BLOCKS= 1\nPlate:\tP\t1.3\tTimeFormat\tFlex\tFluorescence\n")


def incucyte(path: Path, length: int) -> Case:
    scans = length * 800
    table = beside({"Date Time": "04/03/2024 09:00:00", "Elapsed": range(scans)}, signals(scans, WELLS))
    return saved(path, table, above="Metric: Confluence\n")


def biolector(path: Path, length: int) -> Case:
    cycles = 4000 * length
    rows = 48 * cycles
    table = beside({"READING": [f"C{row // 48 + 1}" for row in range(rows)], "WELLNUM": WELLS[:48] * cycles,
                    "CONTENT": "X", "DESCRIPTION": "", "FILTERSET": 1, "TIME [h]": numpy.arange(rows) / 1000},
                   signals(rows, ["AMPLITUDE", "PHASE", "ACT TEMP", "ACT HUMIDITY", "ACT O2", "ACT CO2"]))
    return saved(path, table, ";", "FILTERSET;FILTERNAME\n1;Biomass\n")


def bmg_text(path: Path, length: int) -> Case:
    times = [str(10 * cycle) for cycle in range(length * 800)]
    table = signals(384, times)
    table["0"] = [f"{well}: {value}" for well, value in zip(WELLS, table["0"])]
    return saved(path, table, ",", "Testname: a\nChromatic: 1\nTime [s]:\n")


def biolector_2(path: Path, length: int) -> Case:
    rows = 48 * 1000 * length
    wells = {f"{number:03}": well for number, well in enumerate(WELLS[:48], 1)}
    table = beside({"Type": "M", "Cycle": numpy.arange(rows) // 48, "Well": [*wells] * (rows // 48),
                    "Filterset": "01", "Time": numpy.arange(rows)}, signals(rows, list("abcdefghijkl")))
    listed = "".join(f"[{number}_well] {well}\n" for number, well in wells.items())
    return saved(path, table, ";", f"=====process=====\n[01_name] OD\n{listed}=====data=====\n")


def skanit_list(path: Path, length: int) -> Case:
    wells = [f"{row}{column:02}" for row in "ABCDEFGH" for column in range(1, 13)]
    cycles = numpy.arange(96 * 500 * length) // 96
    table = pandas.DataFrame({"Plate": "P", "Well": wells * (len(cycles) // 96), "Wavelength": 340,
                              "Reading": cycles + 1, "Abs": signals(len(cycles), ["a"]).a, "s": 10 * cycles})
    path.write_text("Plate Well Wavelength Reading Abs Meas. Time [s]\n"
                    + table.to_csv(sep=" ", index=False, header=False))
    return path, [partial(pandas.read_csv, path, sep=" ", skiprows=1, header=None)]


def measure(folder: Path) -> Iterator[list[object]]:
    cases: list[tuple[str, Callable[[Path, int], Case]]] = [
        ("matrix of logarithms", matrix), ("the same, names quoted", partial(matrix, quoting=2)),
        ("FragPipe sites", fragpipe), ("Proteome Discoverer", discoverer), ("MaxQuant evidence", evidence),
        ("FLIPR", flipr), ("SoftMax Flex", flex), ("Incucyte", incucyte), ("BioLector", biolector),
        ("BMG text", bmg_text), ("BioLector II", biolector_2), ("SkanIt list", skanit_list)]
    for name, make in cases:
        for length, repeats in ((1, 5), (10, 1)):
            yield [name, *compare(make(folder / "file.txt", length), repeats)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["file", *COLUMNS], measure(Path(scratch)))
