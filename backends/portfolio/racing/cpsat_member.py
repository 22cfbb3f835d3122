"""CP-SAT as a member of the portfolio."""

from functools import partial

from unanim.backend import Backend, Events, Request
from unanim.backends.cpsat import CpSatBackend
from unanim.backends.portfolio.racing.outsider import Outsider
from unanim.backends.portfolio.racing.standing import Solution
from unanim.flat import FlatModel
from unanim.support.tables import add_at_most

FIRST_LIFE_SECONDS = 1.5


class _Unloaded(CpSatBackend):
    def __init__(self) -> None:
        Backend.__init__(self)


class CpSatMember(Outsider):
    """CP-SAT takes nothing in while it runs, so it hears of solutions by starting again.

    That happens only when it has fallen behind, and at ever longer intervals.
    """

    name = "cpsat"
    title = "CP-SAT"
    library = "ortools"
    _restart_at = _life = 0.0

    def _unloaded(self) -> Backend:
        return _Unloaded()

    def _inform(self, best: Solution | None) -> None:
        is_behind = best is not None and best.cost < self._known
        if self._process is None or (is_behind and self.seconds >= self._restart_at):
            ceiling = None
            if best is not None:
                ceiling, self._ceiling = best.cost - self._offset, best.cost
            self._life = 2 * self._life or FIRST_LIFE_SECONDS
            self._restart_at = self.seconds + self._life
            self._start(partial(_search, self._flat, ceiling), best)

    def _checked(self, values: list[int]) -> Solution:
        known, solution = self._known, super()._checked(values)
        if solution.cost < known:
            self._restart_at = max(self._restart_at, self.seconds + self._life / 2)
        return solution


def _search(flat: FlatModel, ceiling: int | None, request: Request) -> Events:
    if ceiling is not None and flat.objective is not None:
        terms = zip(flat.objective.variables, flat.objective.coefficients, strict=True)
        add_at_most(flat, list(terms), ceiling)
    return CpSatBackend().run(flat, request)
