"""Runs an SBML model under PEtab conditions with libSBML and SciPy. It knows nothing of Kinetrace."""
import operator
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import libsbml
import numpy as np
from scipy.integrate import solve_ivp

Values = dict[str, float]
Formula = Callable[[Values], float]
OPERATORS: dict[int, Callable[[float, float], float]] = {
    libsbml.AST_PLUS: operator.add, libsbml.AST_MINUS: operator.sub, libsbml.AST_TIMES: operator.mul,
    libsbml.AST_DIVIDE: operator.truediv, libsbml.AST_RELATIONAL_GT: operator.gt,
    libsbml.AST_RELATIONAL_GEQ: operator.ge}


def errors_in(path: Path) -> list[str]:
    """PEtab's linter refuses a model for any error or warning, except those about units."""
    document = libsbml.readSBML(str(path))
    document.setConsistencyChecks(libsbml.LIBSBML_CAT_UNITS_CONSISTENCY, False)
    document.checkConsistency()
    return [document.getError(number).getMessage() for number in range(document.getNumErrors())]


def compiled(node: Any) -> Formula:
    if node.isNumber():
        number = float(node.getValue())
        return lambda values: number
    if node.isName():
        name = node.getName()
        return lambda values: values[name]
    first, second, *rest = (compiled(node.getChild(child)) for child in range(node.getNumChildren()))
    if node.isPiecewise():
        [otherwise] = rest
        return lambda values: first(values) if second(values) else otherwise(values)
    assert not rest
    operation = OPERATORS[node.getType()]
    return lambda values: operation(first(values), second(values))


class Cells:
    def __init__(self, path: Path) -> None:
        document = libsbml.readSBML(str(path))
        model = document.getModel()
        self.constants = {one.getId(): one.getValue() for one in model.getListOfParameters()
                          if one.getConstant()}
        self.start = {one.getId(): one.getInitialAmount() for one in model.getListOfSpecies()}
        self.reactions = [(compiled(one.getKineticLaw().getMath()),
                           [(ref.getSpecies(), 1) for ref in one.getListOfProducts()] +
                           [(ref.getSpecies(), -1) for ref in one.getListOfReactants()])
                          for one in model.getListOfReactions()]
        waiting = [(one.getVariable(), compiled(one.getMath())) for one in model.getListOfRules()]
        self.rules: list[tuple[str, Formula]] = []
        known = {**self.constants, **self.start, "time": 0.0}
        while waiting:
            name, formula = waiting.pop(0)
            try:
                known[name] = formula(known)
                self.rules.append((name, formula))
            except KeyError:
                waiting.append((name, formula))

    def values(self, time: float, state: Sequence[float], condition: Values) -> Values:
        values = {**self.constants, **condition, **dict(zip(self.start, state)), "time": time}
        for name, formula in self.rules:
            values[name] = formula(values)
        return values

    def rates(self, time: float, state: Sequence[float], condition: Values) -> list[float]:
        values = self.values(time, state, condition)
        rates = dict.fromkeys(self.start, 0.0)
        for law, changes in self.reactions:
            for species, sign in changes:
                rates[species] += sign * law(values)
        return list(rates.values())

    def run(self, rest: Values, condition: Values, times: Sequence[float]) -> list[Values]:
        """Every quantity at each time, after a long while under `rest`."""
        def states(start: Any, under: Values, at: Sequence[float]) -> Any:
            return solve_ivp(self.rates, (0, at[-1]), start, "LSODA", at, args=(under,), rtol=1e-5).y.T

        [rested] = states(np.array(list(self.start.values())), rest, [100 * times[-1]])
        return [self.values(time, state, condition)
                for time, state in zip(times, states(rested, condition, times))]
