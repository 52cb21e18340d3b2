"""Reading phosphosites as a listing, and as a filtered and rolled-up run, against pandas."""
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy
import pandas

from tests.benchmarks.reading import COLUMNS, compare, delimited
from tests.measure import print_table

RUNS = [f"series{series}_{5 * time}min" for series in range(6) for time in range(12)]


def intensities(sites: int) -> pandas.DataFrame:
    """A fifth are not seen."""
    random = numpy.random.default_rng(1)
    values = random.lognormal(13, 2, (sites, len(RUNS))).round() * (random.random((sites, len(RUNS))) > 0.2)
    return pandas.DataFrame(values.astype(int), columns=RUNS)


def maxquant(sites: int) -> pandas.DataFrame:
    values = intensities(sites)
    described = pandas.DataFrame({"Protein": [f"P{site // 4:05}" for site in range(sites)],
                                  "id": range(sites),
                                  "Amino acid": "S", "Position": range(sites), "Localization prob": 0.98})
    return pandas.concat([described, values.add_prefix("Intensity "),
                          values.add_prefix("Intensity ").add_suffix("___1")], axis=1)


def diann_matrix(sites: int) -> pandas.DataFrame:
    """Each site has two charges."""
    letters = str.maketrans("0123456789", "ADEFGHILNQ")
    forms = [f"VV{row // 2:06}".translate(letters) + "S(UniMod:21)PK" for row in range(2 * sites)]
    described = pandas.DataFrame({
        "Protein.Group": [f"P{row // 8:05}" for row in range(2 * sites)], "Modified.Sequence": forms,
        "Precursor.Id": [f"{form}{2 + row % 2}" for row, form in enumerate(forms)]})
    return pandas.concat([described, intensities(2 * sites).astype("Int64").replace(0, pandas.NA)], axis=1)


def diann_report(sites: int) -> pandas.DataFrame:
    matrix = diann_matrix(sites).iloc[::2]
    report = matrix.melt(list(matrix.columns[:3]), var_name="Run", value_name="Precursor.Quantity").dropna()
    return report.assign(**{"Q.Value": 0.00123, "PTM.Site.Confidence": 0.987})


def measure(folder: Path) -> Iterator[list[object]]:
    path = folder / "report.tsv"
    for name, make in [("MaxQuant sites", maxquant), ("DIA-NN matrix", diann_matrix),
                       ("DIA-NN report", diann_report)]:
        for sites in (1000, 10_000):
            make(sites).to_csv(path, sep="\t", index=False)
            yield [name, sites, *compare(delimited(path, "\t"), 3)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["file", "sites", *COLUMNS], measure(Path(scratch)))
