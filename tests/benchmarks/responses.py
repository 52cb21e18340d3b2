"""CPU seconds of the responses, for small and large experiments."""
import tempfile
from pathlib import Path

from tests.accuracy._planted import Design, plant
from tests.measure import BIN, print_table, run

DESIGNS = {
    "100 sites, 8 times, 3 replicates": Design(species=100),
    "10,000 sites, 12 times, 4 replicates": Design(species=10_000, replicates=4,
                                                   times=[0, 1, 2, 3, 5, 7, 10, 15, 20, 30, 60, 120]),
    "10,000 sites, 8 times, 3 replicates, a control": Design(species=10_000, doses=[0, 1]),
    "the same, paired, with 30% missing": Design(species=10_000, doses=[0, 1], offset=0.4, missing=0.3),
    "10,000 sites, 8 times, 6 doses, no replicates": Design(species=10_000, replicates=1,
                                                            doses=[0, 1, 3, 10, 30, 100]),
}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "table.csv"

        def seconds(design: Design) -> list[float]:
            plant(design, 1)[0].to_csv(table, index=False, float_format="%.6g")
            return [float(word) for word in run(BIN / "bench_responses", table).stdout.split()]

        print_table(["experiment", "cleaning, s", "responses, s"],
                    ([name, *seconds(design)] for name, design in DESIGNS.items()))


if __name__ == "__main__":
    main()
