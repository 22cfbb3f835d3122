"""Propagation alone: what is left of the domains without any search."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal, Protocol, cast, get_args

from unanim.errors import ModelError, UnsupportedError
from unanim.modelling.problem import Problem
from unanim.registry import load_backend
from unanim.solving.settings import deadline_after
from unanim.support.clock import Clock
from unanim.teaching.domains import Domains, encoded, id_of
from unanim.teaching.network import ConstraintNetwork, network_of
from unanim.teaching.reasons import Reasons
from unanim.teaching.removals import Reason, Removal, RemovalLog

Level = Literal["node", "arc", "global", "singleton", "path"]


class Narrower(Protocol):
    """What the native back end offers beyond solving."""

    def narrow(
        self, network: ConstraintNetwork, level: str, checkpoint: Callable[[], None], observer: Any
    ) -> None: ...


class Propagation(Domains):
    """The remaining domains. It is false, and they are all empty, if there is no solution."""

    def __init__(self, level: str, log: RemovalLog, conflict: Reason | None) -> None:
        self._domains = log.domains if conflict is None else [()] * len(log.domains)
        super().__init__(log.table, self._domains.__getitem__)
        self.level = level
        self.removals: list[Removal] = log.removals
        """Every loss, in order."""
        self.conflict = conflict
        """What left a variable without a value, if anything did."""

    def __bool__(self) -> bool:
        return self.conflict is None

    @property
    def solved(self) -> bool:
        """Whether one solution is all that is left. Node consistency cannot tell."""
        return bool(self) and self.level != "node" and all(len(d) == 1 for d in self._domains)

    def why(self, variable: object, value: object) -> Reason | None:
        """The reason for which the value is gone; None if it is still there."""
        table = self._table
        id = id_of(table, variable)
        code = encoded(table, id, value)
        if code not in table.domain(id):
            raise ModelError(f"{table.label(id)} never had the value {value!r:.80}")
        for removal in self.removals:
            if removal.id == id and code in removal.codes:
                return removal.reason
        return self.conflict

    def __str__(self) -> str:
        return super().__str__() if self else f"no solution: {self.conflict}"

    def __repr__(self) -> str:
        left = f"{sum(map(len, self._domains)):,} values left" if self else "no solution"
        return f"<Propagation at {self.level} consistency: {left}>"


class _Listener:
    def __init__(self, log: RemovalLog, reasons: Reasons) -> None:
        self._log = log
        self._reasons = reasons
        self.conflict: Reason | None = None

    def pruned(self, variable: int, first: int, last: int, constraint: int) -> None:
        self._reasons.charge(self._log, variable, first, last, constraint)

    def failed(self, constraint: int) -> None:
        self.conflict = self._reasons.for_failure(self._log, constraint)

    def refuted(self, variable: int, value: int, constraint: int) -> None:
        reason = replace(self._reasons[constraint], note="assuming it leads to a failure of ")
        self._log.remove(variable, value, value, reason)

    def unpaired(self, variable: int, value: int, other: int) -> None:
        name = self._log.table.label(other)
        reason = Reason(note=f"path consistency leaves it no partner in {name}")
        self._log.remove(variable, value, value, reason)
        if not self._log.domains[variable] and self.conflict is None:
            self.conflict = reason


def propagate(problem: Problem, level: str, time_limit: float | None) -> Propagation:
    if level not in get_args(Level):
        raise ModelError(f"level must be one of {', '.join(get_args(Level))}, not {level!r:.80}")
    problem.refuse_guess("propagation could remove values that belong to solutions")
    checkpoint = Clock(deadline_after(time_limit)).check
    backend = load_backend("native")
    network = network_of(problem, backend, level in ("global", "singleton"), False, checkpoint)
    log = RemovalLog(problem.table, network.domains)
    reasons = Reasons(problem, network.parts)
    if level == "path":
        _require_binary(network, reasons)
    listener = _Listener(log, reasons)
    cast(Narrower, backend).narrow(network, level, checkpoint, listener)
    return Propagation(level, log, listener.conflict)


def _require_binary(network: ConstraintNetwork, reasons: Reasons) -> None:
    for number, part in enumerate(network.parts):
        free = sum(bool(network.domains[id][1:2]) for id in part.scope)
        if free > 2 and reasons[number].constraints:
            raise UnsupportedError(
                f"path consistency is for binary constraints, and this one has {free} variables: "
                f"{reasons[number]}"
            )
