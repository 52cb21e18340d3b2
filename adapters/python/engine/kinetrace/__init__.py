"""Infer cell signalling networks from time courses, with the engine of the kinetrace command."""
import json
import os
import warnings
from typing import Any, Optional, Union

import networkx as nx
import numpy as np
import pandas as pd

from . import _engine
from ._engine import InputError, kernels

__version__ = _engine.version
__all__ = ["InputError", "Result", "infer", "kernels"]

File = Union[str, "os.PathLike[str]"]

#: The columns that hold an index, and the list of names that it points into.
_NAMED_BY = {"source": "sources", "target": "sources", "a": "sources", "b": "sources", "species": "sources",
             "kinase": "sources", "series": "series"}


class Result:
    """What `kinetrace infer` writes, as data frames. Each has a last column `group` if the run has groups."""

    def __init__(self, outcome: _engine.Outcome) -> None:
        self._outcome = outcome
        self._groups = outcome.groups()
        self.edges = _table(self._groups, "edges")
        self.states = _table(self._groups, "states")
        self.forecasts = _table(self._groups, "forecasts")
        self.couplings = _table(self._groups, "couplings")
        self.suggestions = _table(self._groups, "suggestions")
        self.worth_obtaining = _table(self._groups, "worth_obtaining")
        self.hidden_influences = _table(self._groups, "hidden_influences")
        self.validation = _table(self._groups, "validation")
        self.responses = _table(self._groups, "responses").sort_values(
            "q", kind="stable", ignore_index=True)
        self.differences = _table(self._groups, "differences").sort_values(
            "q", kind="stable", ignore_index=True)
        self.kinases = _table(self._groups, "kinases")
        self.summary: dict[str, Any] = json.loads(outcome.summary_json())

    def graph(self, least_probability: float = 0.5, group: Optional[str] = None) -> nx.DiGraph:
        """Every species and input, and the edges of at least this probability with their numbers."""
        names = [one["group"] for one in self._groups]
        if group not in names and (group is not None or len(names) > 1):
            raise InputError(f"Choose a group from {names}.")
        chosen = self._groups[0 if group is None else names.index(group)]
        graph = nx.DiGraph()
        graph.add_nodes_from(chosen["sources"][:chosen["species_count"]], kind="species")
        graph.add_nodes_from(chosen["sources"][chosen["species_count"]:], kind="input")
        edges = _frame(chosen, "edges")
        for edge in edges[edges.probability >= least_probability].to_dict("records"):
            graph.add_edge(edge.pop("source"), edge.pop("target"), **edge)
        return graph

    def predict(self, conditions: Union[pd.DataFrame, File]) -> pd.DataFrame:
        """What `infer --predict` writes for a table of series, times and inputs.

        The inputs may be new inhibitors of any species. It warns of series that go beyond the data.
        """
        if isinstance(conditions, pd.DataFrame):
            groups = self._outcome.predict(_as_csv(conditions)[0], "data frame")
        else:
            groups = self._outcome.predict(None, os.fspath(conditions))
        for group in groups:
            for caveat in group["caveats"]:
                warnings.warn(caveat, stacklevel=2)
        table = _table(groups, "forecasts")
        if self.summary["time_unit"]:
            table.insert(list(table).index("high") + 1, "time_unit", self.summary["time_unit"])
        return table

    def save(self, folder: File) -> None:
        """Writes the files of `kinetrace infer --out`, report.html among them."""
        self._outcome.save(os.fspath(folder))

    def __repr__(self) -> str:
        return self._outcome.summary_text().decode(errors="replace")


def _table(groups: list[dict[str, Any]], name: str) -> pd.DataFrame:
    frames = [_frame(group, name) for group in groups]
    if any(group["group"] for group in groups):
        frames = [frame.assign(group=group["group"]) for frame, group in zip(frames, groups)]
    return frames[0] if len(frames) == 1 else pd.concat(frames, ignore_index=True)


def _frame(group: dict[str, Any], name: str) -> pd.DataFrame:
    """The engine gives a column as a list, or as the bytes of an array of indices or numbers."""
    def column(heading: str, values: Any) -> Any:
        if isinstance(values, list):
            return values
        if heading in _NAMED_BY:
            return np.array(group[_NAMED_BY[heading]], dtype=object)[np.frombuffer(values, np.uint32)]
        return np.frombuffer(values, np.uint32 if heading == "substrates" else np.float64)

    return pd.DataFrame({heading: column(heading, values) for heading, values in group[name].items()})


def _cells(values: pd.Series) -> Union[bytes, list[str]]:
    """Numbers cross as an array where a double holds them exactly, and all else as text."""
    kind = values.dtype.kind
    if values.dtype == np.float64:
        return bytes(values.to_numpy().tobytes())
    if kind == "b" or (kind in "iu" and not (values.astype("Float64").abs() >= 1e15).any()):
        return bytes(values.to_numpy(np.float64, na_value=np.nan).tobytes())
    return list(values.astype(str).where(values.notna(), ""))


def _as_csv(table: pd.DataFrame) -> tuple[bytes, bool]:
    """The table as a file, and whether its times have been turned into seconds."""
    if table.columns.nlevels > 1:
        raise InputError("The data frame has columns on several levels. Give each column one name.")
    levels = [name for name in table.index.names if name is not None and name not in table.columns]
    table = table.reset_index(levels) if levels else table
    # A matrix of sites by samples often has the sites' names, and no other text, in an index without a name.
    has_names_in_index = table.index.dtype == object and table.index.nlevels == 1 and not levels
    if has_names_in_index and not any(table.dtypes == object):
        table = table.rename_axis("").reset_index()
    in_seconds = False
    header, columns = [], []
    for name, values in table.items():
        if values.dtype.kind in "mM" and str(name).strip().lower() == "time":
            values = (values if values.dtype.kind == "m" else values - values.min()).dt.total_seconds()
            name, in_seconds = "time (s)", True
        header.append(str(name))
        columns.append(_cells(values))
    return _engine.as_csv(header, columns, len(table)), in_seconds


def infer(data: Union[pd.DataFrame, File], *, config: Optional[File] = None, layout: Optional[File] = None,
          samples: Optional[File] = None, prior: Optional[File] = None,
          measurement_matrix: Optional[File] = None, initial_state: Optional[File] = None,
          menu: Optional[File] = None, half_life: Union[str, float, None] = None,
          time_unit: Optional[str] = None, interval: Optional[str] = None, seed: Optional[int] = None,
          refine: bool = True, all_edges: bool = False, threads: int = 0, effort: float = 1,
          substrates: Optional[File] = None, names_are: Optional[str] = None) -> Result:
    """Infers the network from a table, a report or a recording, given as a data frame or a path.

    The keywords are the flags of `kinetrace infer`, and the result is the same.
    Raises InputError for bad input. Other threads run meanwhile, and Ctrl-C stops it.
    """
    table = None
    if isinstance(data, pd.DataFrame):
        table, in_seconds = _as_csv(data)
        time_unit = "s" if in_seconds else time_unit
    elif not isinstance(data, (str, os.PathLike)):
        raise TypeError(f"infer takes a pandas data frame or a path, not {type(data).__name__}.")
    flags = {"config": config, "layout": layout, "samples": samples, "prior": prior, "menu": menu,
             "measurement_matrix": measurement_matrix, "initial_state": initial_state, "half_life": half_life,
             "time_unit": time_unit, "interval": interval, "substrates": substrates, "names_are": names_are}
    texts = {name: "" if value is None else str(value) for name, value in flags.items()}
    path = "data frame" if table is not None else os.fspath(data)
    return Result(_engine.infer(table, path, texts, seed, refine, all_edges, threads, effort))
