"""A sender numbers its samples, channels and inputs as it meets them. In a run with other sources the
engine's numbers may differ, so events are renumbered on their way."""
from collections.abc import Sequence

from ._codec import Table

DESCRIBING = ("RunDescription", "Amendment")
_LISTS = ("samples", "channels", "inputs")
#: For a name that the engine has refused. The engine then refuses the event too.
_NO_INDEX = 0xFFFFFFFF


def description_in(body: Table) -> Table:
    """Of either kind of describing event."""
    description: Table = body.get("description", body)
    return description


def names(description: Table) -> dict[str, list[str]]:
    return {"samples": [sample["name"] for sample in description["samples"]],
            "channels": description["channels"], "inputs": description["inputs"]}


class Catalogue:
    def __init__(self) -> None:
        #: The engine's description, once another source has made it differ from this one's.
        self._shared: Table = {}
        #: The engine's index for each of the sender's.
        self._indices: dict[str, list[int]] = {}

    def describing(self, kind: str, body: Table) -> tuple[str, Table]:
        """The event that adds to the run what is new in the sender's own."""
        if not self._shared:
            return kind, body
        own = description_in(body)
        shared, own_names = names(self._shared), names(own)
        merged = dict(self._shared)
        for key in _LISTS:
            known = set(shared[key])
            new = [item for item, name in zip(own[key], own_names[key]) if name not in known]
            merged[key] = [*merged[key], *new]
        return "Amendment", {"description": merged}

    def accepted(self, own: Table, sent: Table) -> None:
        if self._shared:
            self.share(own, sent)

    def share(self, own: Table, shared: Table) -> bool:
        """Takes the engine's description. Returns whether it has other names than were known."""
        changed = not self._shared or names(self._shared) != names(shared)
        self._shared = shared
        own_names = names(own)
        for key, listed in names(shared).items():
            positions = {name: index for index, name in enumerate(listed)}
            self._indices[key] = [positions.get(name, _NO_INDEX) for name in own_names[key]]
        return changed

    def renumbered(self, body: Table) -> Table:
        if not self._shared:
            return body

        def mapped(key: str, indices: Sequence[int]) -> list[int]:
            return [self._indices[key][index] for index in indices]

        body = {**body, **{key: mapped(key, body[key]) for key in ("samples", "channels") if key in body}}
        if readings := body.get("readings"):
            body["readings"] = {**readings, "sample": mapped("samples", readings["sample"]),
                                "channel": mapped("channels", readings["channel"])}
        if changes := body.get("inputs"):
            body["inputs"] = [(self._indices["samples"][sample], self._indices["inputs"][input], *rest)
                              for sample, input, *rest in changes]
        return body
