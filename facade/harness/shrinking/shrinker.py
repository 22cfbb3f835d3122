"""Greedy reduction of a model, by delta debugging (Zeller and Hildebrandt, 2002)."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar, cast

from unanim.errors import ModelError
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.traversal import conjuncts
from unanim.harness.runs import RunSettings, Solver
from unanim.harness.shrinking.claims import fault_given
from unanim.harness.shrinking.simplify import simpler
from unanim.harness.shrinking.sketch import Sketch
from unanim.harness.shrinking.trials import Trials
from unanim.harness.verdict import Dispute, Fault, Solution, find_faults
from unanim.model import Model

Item = TypeVar("Item")

SHRINK_SECONDS = 30.0
LEAST_TRIAL_SECONDS = 1.0


@dataclass(frozen=True)
class Specimen:
    """A model and a question on which a fault shows."""

    model: Model
    settings: RunSettings
    fault: Fault
    solution: Solution | None = None
    """One that is known, and stands in for a second solver."""


class _OutOfTime(Exception):
    pass


class Shrinker:
    """Keeps, as `smallest`, the last model on which these solvers showed the same fault."""

    def __init__(self, specimen: Specimen, solvers: Sequence[Solver], trials: Trials) -> None:
        self.smallest = specimen
        self._solvers = solvers
        self._trials = trials
        self._settings = specimen.settings
        self._sketch = Sketch.of(specimen.model, specimen.settings.on)
        self._known = specimen.solution
        self._witness: dict[int, int] = {}
        self._deadline = time.monotonic() + SHRINK_SECONDS
        self._note_witness(specimen.fault)

    def shrink(self) -> None:
        """Stop when nothing more can go, or when time is up."""
        try:
            self._ease_question()
            if self._settings.count or self._settings.listing or self._known is not None:
                self._fix_variables()
            while True:
                before = self._sketch
                self._drop_constraints()
                self._drop_extras()
                if self._sketch is before:
                    self._simplify_expressions()
                    self._fix_variables()
                    self._narrow_domains()
                if self._sketch is before:
                    return
        except _OutOfTime:
            pass

    def fault_in(
        self, model: Model, settings: RunSettings, solution: Solution | None
    ) -> Fault | None:
        """The fault that the model shows, if it is of the kind being shrunk."""
        wanted = self.smallest.fault
        answers = {one.name: self._trials.answer(one, model, settings) for one in self._solvers}
        faults: Sequence[Fault | None] = find_faults(answers, hangs=True)
        if solution is not None:
            faults = [fault_given(solution, model, *named) for named in answers.items()]
        for fault in filter(None, faults):
            if set(fault.suspects) & set(wanted.suspects) and _kind(fault) == _kind(wanted):
                return fault
        return None

    def _accept(self, sketch: Sketch, **question: Any) -> bool:
        started = time.monotonic()
        if started > self._deadline:
            raise _OutOfTime
        try:
            model, on = sketch.build()
        except ModelError:
            return False
        settings = replace(self._settings, on=on, **question)
        known = self._known
        solution = None if known is None else tuple(known[id] for id in sketch.domains)
        fault = self.fault_in(model, settings, solution)
        if fault is None:
            return False
        self._sketch = sketch
        asked = replace(self.smallest.settings, on=on, **question)
        self.smallest = Specimen(model, asked, fault, solution)
        self._note_witness(fault)
        # A candidate that is much slower than its predecessor is not worth waiting for.
        seconds = max(LEAST_TRIAL_SECONDS, 2 * (time.monotonic() - started))
        self._settings = replace(settings, time_limit=min(settings.time_limit, seconds))
        return True

    def _note_witness(self, fault: Fault) -> None:
        values = fault.witness or self.smallest.solution or ()
        self._witness = dict(zip(self._sketch.observed, values, strict=False))

    def _reduce(self, items: Sequence[Item], without: Callable[[Sequence[Item]], Sketch]) -> None:
        """Try to be rid of all the items, then of halves of those left, and so on."""
        size = len(items)
        while items:
            parts = [items[start : start + size] for start in range(0, len(items), size)]
            items = [item for part in parts if not self._accept(without(part)) for item in part]
            if size == 1:
                return
            size = (size + 1) // 2

    def _ease_question(self) -> None:
        """Finding one solution stays quick as constraints go; counting and listing do not."""
        if self._settings.listing and self.smallest.fault.dispute is not Dispute.SOLUTIONS:
            solving = replace(self._sketch, on=None)
            if not self._accept(solving, count=False, listing=False) and self._settings.count:
                self._accept(self._sketch, listing=False)

    def _fix_variables(self) -> None:
        """Keeping to one telling solution stops the others multiplying as constraints go."""

        def fixed(ids: Sequence[int]) -> Sketch:
            values = {id: (self._witness[id],) for id in ids if id in self._witness}
            return replace(self._sketch, domains={**self._sketch.domains, **values})

        self._reduce([id for id in self._witness if self._can_narrow(id)], fixed)
        single = [id for id in self._sketch.domains if not self._can_narrow(id)]
        self._reduce(single, lambda ids: self._sketch.with_constants(ids))

    def _can_narrow(self, id: int) -> bool:
        domain = self._sketch.domains[id]
        return domain[0] != domain[-1]

    def _drop_constraints(self) -> None:
        def without(part: Sequence[BoolExpr]) -> Sketch:
            gone = set(map(id, part))
            kept = [each for each in self._sketch.constraints if id(each) not in gone]
            return replace(self._sketch, constraints=kept)

        def pruned(part: Sequence[BoolExpr]) -> Sketch:
            sketch = without(part)
            return sketch.without_variables(sketch.unused())

        self._reduce(_distinct(self._sketch.constraints), pruned)
        self._reduce(_distinct(self._sketch.constraints), without)
        self._reduce(self._sketch.unused(), lambda ids: self._sketch.without_variables(ids))
        parts = [part for each in self._sketch.constraints for part in conjuncts(each)]
        if len(parts) > len(self._sketch.constraints):
            self._accept(replace(self._sketch, constraints=parts))

    def _drop_extras(self) -> None:
        if self._sketch.objective is not None:
            self._accept(replace(self._sketch, objective=None))
        if self._sketch.advised:
            self._accept(replace(self._sketch, advised=False))
        if self._sketch.hinted:
            self._accept(replace(self._sketch, hinted=False))
        if self._sketch.on is not None:
            self._accept(replace(self._sketch, on=None))

    def _simplify_expressions(self) -> None:
        def variants(place: int) -> Iterator[Sketch]:
            sketch = self._sketch
            for root in simpler(sketch.roots[place]):
                yield _with_root(sketch, place, root)

        for place in range(len(self._sketch.roots)):
            while any(map(self._accept, variants(place))):
                pass

    def _narrow_domains(self) -> None:
        def variants(id: int) -> Iterator[Sketch]:
            sketch = self._sketch
            domain = sketch.domains[id]
            # The length of a whole range can be too large for `len`.
            half = len(domain[1::2])
            parts = dict.fromkeys([domain[:half], domain[half:], domain[1:], domain[:-1]])
            for part in parts:
                yield replace(sketch, domains={**sketch.domains, id: part})

        for id in self._sketch.domains:
            while self._can_narrow(id) and any(map(self._accept, variants(id))):
                pass


def _distinct(constraints: Sequence[BoolExpr]) -> list[BoolExpr]:
    return list({id(constraint): constraint for constraint in constraints}.values())


def _with_root(sketch: Sketch, place: int, root: Expr) -> Sketch:
    constraints = list(sketch.constraints)
    if place == len(constraints):
        return replace(sketch, objective=root)
    constraints[place] = cast(BoolExpr, root)
    return replace(sketch, constraints=constraints)


def _kind(fault: Fault) -> str:
    """All wrong answers are one kind, but shrinking must not drift from one error to another."""
    if fault.dispute is Dispute.ERROR:
        return re.sub(r"\d+", "", fault.message.partition(" failed: ")[2].partition(": ")[0])
    return "hang" if fault.dispute is Dispute.HANG else "wrong answer"
