"""One EM iteration at the size of the T-cell data, beside smoothing the same replicates with statsmodels."""
import tempfile

import numpy as np
from threadpoolctl import threadpool_limits

from tests.benchmarks._peers import smoothing_s
from tests.measure import BIN, print_table, run

SERIES, STEPS, SPECIES, HIDDEN = 44, 10, 58, 9


def measure(missing: float) -> list[object]:
    """The peer only skips a missing value. Ours also estimates its effect on the next step."""
    random = np.random.default_rng(1)
    data = random.normal(size=(SERIES, STEPS, SPECIES))
    data[random.random(data.shape) < missing] = np.nan
    with tempfile.NamedTemporaryFile() as file:
        data.tofile(file.name)
        ours = float(run(BIN / "bench_latent", file.name, STEPS, SPECIES, HIDDEN).stdout)
    with threadpool_limits(1):
        peer = smoothing_s(list(data), HIDDEN)
    return [f"{missing:.0%}", ours * 1e3, peer * 1e3, peer / ours]


if __name__ == "__main__":
    print_table(["missing", "EM iteration ms", "statsmodels smoothing ms", "times statsmodels"],
                map(measure, (0, 0.02, 0.2)))
