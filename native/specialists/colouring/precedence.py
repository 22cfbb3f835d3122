"""Breaks the symmetry of interchangeable values."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.premises import Premises
from unanim.native.kernel.propagator import LINEAR, Propagator


@final
class ValuePrecedence(Propagator):
    """Each variable is at most one above the greatest before it (Law and Lee 2004).

    It tightens upper bounds only, in linear time.
    """

    def __init__(self, engine: Engine, variables: vec[i64]) -> None:
        super().__init__(engine.domains, LINEAR, len(variables))
        self.variables = variables
        engine.add(self)
        for variable in variables:
            engine.watch_lower(variable ^ 1, self)

    def propagate(self) -> bool:
        domains = self.domains
        greatest = domains.upper(self.variables[0])
        for place in range(1, len(self.variables)):
            if not domains.set_upper(self.variables[place], greatest + 1, self.lazy_reason(place)):
                return False
            greatest = max(greatest, domains.upper(self.variables[place]))
        return True

    def explain(self, premises: Premises, detail: i64, value: i64, entry: i64) -> None:
        for place in range(detail):
            premises.add_upper(self.variables[place], -value - 1)
