"""Measured figures beside their targets and floors."""
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tests.measure import print_table


@dataclass
class Figure:
    """The floor guards what has been reached, with room for chance. The target is what is aimed for."""
    data: str
    name: str
    value: float
    target: float
    floor: float
    at_most: bool = False

    def meets(self, bound: float) -> bool:
        return self.value <= bound if self.at_most else self.value >= bound

    def row(self) -> list[object]:
        verdict = "FAILED" if not self.meets(self.floor) else "" if self.meets(self.target) else "missed"
        sign = "at most " if self.at_most else ""
        return [self.data, self.name, float(self.value), f"{sign}{self.target:.3g}", f"{self.floor:.3g}",
                verdict]


def judge(figures: Iterable[Figure]) -> None:
    """Prints each as it comes, and ends in failure if any is on the wrong side of its floor."""
    failed = []

    def rows() -> Iterator[list[object]]:
        for figure in figures:
            failed.append(not figure.meets(figure.floor))
            yield figure.row()

    print_table(["data", "figure", "measured", "target", "floor", ""], rows())
    sys.exit(any(failed))
