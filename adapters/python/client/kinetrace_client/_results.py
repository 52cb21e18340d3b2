"""Results by name. `pandas.DataFrame(group.edges)` and the like give the columns of the result files."""
import itertools
from collections.abc import Iterable
from typing import Any, NamedTuple

from ._codec import Message, Table


class Edge(NamedTuple):
    source: str
    target: str
    probability: float
    weight: float
    sd: float
    #: "perturbed", "timing" or "prior".
    support: str = "timing"


class EdgeEvent(NamedTuple):
    #: "appeared" or "vanished".
    kind: str
    time: float
    edge: Edge


class Coupling(NamedTuple):
    a: str
    b: str
    coupling: float
    correlation: float


class State(NamedTuple):
    series: str
    species: str
    time: float
    mean: float
    sd: float
    reading: float


class Forecast(NamedTuple):
    series: str
    species: str
    time: float
    mean: float
    low: float
    high: float


class Suggestion(NamedTuple):
    rank: int
    action: str
    target: str
    gain: float
    reason: str
    treatment: str = ""
    #: It needs an inhibitor that the run has not used.
    to_obtain: bool = False


class Response(NamedTuple):
    """A row of responses.csv. A number that is not known is NaN."""
    species: str
    input: str
    q: float
    effect: float
    low: float
    high: float
    onset: float
    peak_time: float
    ec50: float
    ec50_low: float
    ec50_high: float
    hill_slope: float
    peak_low: float
    peak_high: float
    lasting: float
    removed: float
    removed_low: float
    removed_high: float
    dose: float
    given: str
    control: str
    course: str
    cluster: str


class Kinase(NamedTuple):
    kinase: str
    series: str
    time: float
    activity: float
    sd: float
    substrates: int


class Group(NamedTuple):
    #: Empty unless the run has groups.
    group: str
    time: float
    species: list[str]
    edges: list[Edge]
    edge_events: list[EdgeEvent]
    couplings: list[Coupling]
    suggestions: list[Suggestion]
    states: list[State]
    forecasts: list[Forecast]
    indistinguishable: list[list[str]]
    caveats: list[str]
    #: Only refined results have these three.
    responses: list[Response]
    differences: list[Response]
    kinases: list[Kinase]


class Results(NamedTuple):
    run: str
    #: "step" or "refine".
    tempo: str
    frames: int
    provisional: bool
    final: bool
    groups: list[Group]
    notes: list[str]
    counters: dict[str, int]


def counters(table: Table) -> dict[str, int]:
    return {count["name"]: count["value"] for count in table["counters"]}


def _responses(table: Table, species: list[str]) -> list[Response]:
    def response(row: tuple[Any, ...]) -> Response:
        (named, treatment, cluster, course, q, effect, low, high, onset, peak_time, peak_low, peak_high,
         ec50, ec50_low, ec50_high, hill_slope, lasting, removed, removed_low, removed_high, dose) = row
        words, clusters = table["treatments"][treatment], table["clusters"]
        return Response(species[named], words["input"], q, effect, low, high, onset, peak_time, ec50,
                        ec50_low, ec50_high, hill_slope, peak_low, peak_high, lasting, removed, removed_low,
                        removed_high, dose, words["given"], words["control"],
                        ("unclear", "sustained", "transient")[course],
                        f"{cluster + 1}: {clusters[cluster]['label']}" if cluster < len(clusters) else "")

    return [response(row) for row in table.get("rows", [])]


def _group(table: Table) -> Group:
    species, series = table["species"], table["series"]
    sources = species + table["inputs"]

    def edge(support: str, source: int, target: int, probability: float, weight: float, sd: float) -> Edge:
        return Edge(sources[source], species[target], probability, weight, sd, support)

    def supports(field: str) -> Iterable[str]:
        return table[field] or itertools.repeat("timing")

    return Group(
        table["group"], table["time"], species,
        [edge(support, *row) for row, support in zip(table["edges"], supports("edge_supports"))],
        [EdgeEvent("vanished" if kind else "appeared", time, edge(support, *row))
         for (kind, time, *row), support in zip(table["edge_events"], supports("edge_event_supports"))],
        [Coupling(species[a], species[b], *rest) for a, b, *rest in table["couplings"]],
        [Suggestion(rank, one["action"], one["target"], one["gain"], one["reason"], one["treatment"],
                    one["to_obtain"])
         for rank, one in enumerate(table["suggestions"], 1)],
        [State(series[i], species[j], *rest) for i, j, *rest in table["states"]],
        [Forecast(series[i], species[j], *rest) for i, j, *rest in table["forecasts"]],
        [[sources[i] for i in alike["species"]] for alike in table["indistinguishable"]],
        table["caveats"], _responses(table["responses"], species), _responses(table["differences"], species),
        [Kinase(species[j], series[i], *rest) for j, i, *rest in table["kinases"]])


def named_results(message: Message) -> Results:
    body = message.body
    return Results(message.run, body["tempo"], body["frames"], body["provisional"], body["is_final"],
                   [_group(group) for group in body["groups"]], body["notes"], counters(body))
