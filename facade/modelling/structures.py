"""How a structure such as a `Schedule` takes part in a model without leaving it half changed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from unanim.aggregates import Aggregates
from unanim.modelling.problem import Constraint, Problem


class Completion(NamedTuple):
    """What depends on all of a structure's declarations, and so waits until the model is read."""

    constraints: Sequence[Constraint]
    aggregates: Aggregates


class Structure(Protocol):
    def _completion(self) -> Completion:
        """A function of the declarations alone: it makes no variable and changes nothing."""


def completed(draft: Problem, structures: Sequence[Structure]) -> Problem:
    """The whole problem. The draft stays as it is."""
    if not structures and not draft.aggregates:
        return draft
    problem = draft.copy()
    for constraints, aggregates in (structure._completion() for structure in structures):
        problem.constraints += [each.expression for each in constraints]
        problem.origins += [each[1:] for each in constraints]
        problem.aggregates = {**problem.aggregates, **aggregates}
    problem.update_aggregates()
    return problem


class Transaction:
    """If its block fails, takes back the variables and constraints that were added within it,
    and what was added to the other lists and dicts given.
    """

    def __init__(self, draft: Problem, *growing: list[Any] | dict[Any, Any]) -> None:
        self._draft = draft
        self._declarations = len(draft.table.starts)
        self._sizes = [(each, len(each)) for each in (draft.constraints, draft.origins, *growing)]

    def __enter__(self) -> None:
        pass

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            return
        for items, size in self._sizes:
            if isinstance(items, list):
                del items[size:]
            while isinstance(items, dict) and len(items) > size:
                items.popitem()
        self._draft.table.truncate(self._declarations)
