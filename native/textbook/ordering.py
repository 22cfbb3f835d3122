"""Chooses the next variable, and the order of its values."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.propagators.custom import values_of
from unanim.native.textbook.network import DEGREE, MRV, STATIC
from unanim.native.textbook.state import index_of
from unanim.native.textbook.store import Store

WIPE_OUT: Final = 1 << 62


@final
class VariableOrder:
    """Of equally good variables, it takes the first."""

    def __init__(self, store: Store, variables: vec[i64], rule: i64) -> None:
        self.store = store
        self.variables = variables
        self.rule = rule
        self.first_open_cell = store.domains.new_cell(0)

    def choose(self) -> i64:
        """An open variable, or `NONE`."""
        state = self.store.state
        domains = state.domains
        variables = self.variables
        first = domains.cells[self.first_open_cell]
        while first < len(variables) and not state.is_open(variables[first]):
            first += 1
        domains.set_cell(self.first_open_cell, first)
        if first == len(variables):
            return NONE
        best = variables[first]
        if self.rule == STATIC:
            return best
        fewest = self._size(best)
        most = self._degree(best)
        domains.work += 4 * (len(variables) - first)
        for place in range(first + 1, len(variables)):
            variable = variables[place]
            size = self._size(variable)
            if size <= fewest and state.is_open(variable):
                degree = self._degree(variable)
                if size < fewest or degree > most:
                    best = variable
                    fewest = size
                    most = degree
        return best

    def _size(self, variable: i64) -> i64:
        return i64(0) if self.rule == DEGREE else self.store.domains.size(variable)

    def _degree(self, variable: i64) -> i64:
        """How many constraints join it to other open variables."""
        if self.rule == MRV:
            return 0
        store = self.store
        degree: i64 = 0
        for number in store.revisers_of[index_of(variable)]:
            for other in store.revisers[number].scope:
                store.domains.work += 2
                if other != variable and store.state.is_open(other):
                    degree += 1
                    break
        return degree


def least_constraining(store: Store, variable: i64) -> list[int]:
    """The codes, by how few values forward checking would take from the other variables."""
    state = store.state
    observer = state.observer
    state.observer = None
    scored = [(_losses(store, variable, code), code) for code in values_of(store.domains, variable)]
    state.observer = observer
    return [pair[1] for pair in sorted(scored)]


def _losses(store: Store, variable: i64, code: i64) -> int:
    state = store.state
    domains = store.domains
    level = domains.level
    if domains.work > store.engine.pause_at:
        store.settings.checkpoint()
    domains.open_level()
    domains.fix(variable, code, NO_REASON)
    state.mark_assigned(variable)
    state.removals = 0
    for number in store.revisers_of[index_of(variable)]:
        reviser = store.revisers[number]
        domains.work += reviser.cost
        if reviser.count_open() == 1 and not reviser.revise():
            state.removals = WIPE_OUT
            break
    store.engine.backtrack(level)
    return state.removals
