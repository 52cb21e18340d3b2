"""Whether --substrates names the kinases that are known to move, in their order. Exits 1 below a floor."""
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from tests.accuracy._tables import infer
from tests.measure import print_table, require_shared

LEAST_AUROC = 0.84


def auroc(scores: pd.DataFrame, truth: pd.DataFrame) -> float:
    """Of `series,kinase,score`, pooled over experiments, each scaled to unit size and signed."""
    moved, still = [], []
    for experiment, known in truth.groupby("experiment"):
        own = scores[scores.series == experiment]
        is_known = own.kinase.isin(known.kinase)
        if len(own) > 1 and is_known.any():
            scaled = known["sign"].iloc[0] * own.score / np.sqrt((own.score ** 2).mean())
            moved += list(scaled[is_known])
            still += list(scaled[~is_known])
    return float(mannwhitneyu(moved, still).statistic) / len(moved) / len(still)


def perturbations(folder: Path, work: Path) -> dict[str, float]:
    matrix = pd.read_csv(folder / "matrix.csv", index_col=0)
    truth = pd.read_csv(folder / "truth.csv")
    sheet = pd.DataFrame({"run": matrix.columns, "series": matrix.columns, "time": 1})
    sheet.to_csv(work / "sheet.csv", index=False)
    out = infer(folder / "matrix.csv", work / "out", "--samples", work / "sheet.csv", "--substrates",
                folder / "signor_human.csv", "--effort", 0.01)
    found = pd.read_csv(out / "kinases.csv", dtype={"series": str}).query("substrates >= 5")
    background = pd.read_csv(folder / "background.csv", index_col=0)
    sites = pd.read_csv(folder / "signor_human.csv").merge(
        (matrix - background["mean"]).melt(ignore_index=False, var_name="series").dropna().reset_index())
    plain = sites.groupby(["series", "kinase"]).value.agg(["sum", "size"]).reset_index().query("size >= 5")
    return {"activity": auroc(found.assign(score=found.activity), truth),
            "activity / sd": auroc(found.assign(score=found.activity / found.sd), truth),
            "z-score of substrates": auroc(plain.assign(score=plain["sum"] / plain["size"] ** 0.5), truth)}


def cascade(data: Path, work: Path) -> pd.DataFrame:
    out = infer(data / "egf_hela/matrix.csv", work / "out", "--samples", data / "egf_hela/samples.csv",
                "--substrates", data / "kinases/signor_human.csv")
    rows = pd.read_csv(out / "responses.csv").query("input == 'stim:EGF'").set_index("species")
    return rows.loc[["EGFR", "MAPK1", "MAPK3", "RPS6KA1", "ZAP70"], ["q", "effect", "onset", "peak_time"]]


def main() -> None:
    data = require_shared() / "data/measured"
    with tempfile.TemporaryDirectory() as folder:
        aurocs = perturbations(data / "kinases", Path(folder))
        egf = cascade(data, Path(folder))
    print_table(["score", "AUROC"], aurocs.items())
    print_table(["kinase", *egf.columns], egf.itertuples())
    checks = {
        f"AUROC of at least {LEAST_AUROC}": min(aurocs["activity"], aurocs["activity / sd"]) >= LEAST_AUROC,
        "EGFR, ERK and RSK rise": (egf.q[:4] <= 0.05).all() and (egf.effect[:4] > 0).all(),
        "EGFR before ERK before RSK": all(egf[when].EGFR < egf[when][erk] < egf[when].RPS6KA1
                                          for when in ("onset", "peak_time") for erk in ("MAPK1", "MAPK3")),
        "ZAP70 is not called": egf.q.ZAP70 > 0.2}
    sys.exit("\n".join(f"missed: {name}" for name, holds in checks.items() if not holds) or 0)


if __name__ == "__main__":
    main()
