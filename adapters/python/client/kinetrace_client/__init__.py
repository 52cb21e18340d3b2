"""Send readings to a Kinetrace engine and follow its results."""
from ._delivery import EngineError, RejectedEvent
from ._results import Coupling, Edge, EdgeEvent, Forecast, Group, Kinase, Response, Results, State, Suggestion
from ._sender import Sender
from ._subscriber import Subscriber

__all__ = ["Coupling", "Edge", "EdgeEvent", "EngineError", "Forecast", "Group", "Kinase", "RejectedEvent",
           "Response", "Results", "Sender", "State", "Subscriber", "Suggestion"]
