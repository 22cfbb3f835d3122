"""Any instance with a few more constraints, which leave its best solution in place.

A solver that depends on recognising a whole model is slowed far more than they warrant.
"""

import itertools
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import NamedTuple

import unanim as cp
from unanim.benchmarks.prebuilt import Prebuilt
from unanim.errors import ModelError
from unanim.expressions.variables import BoolVar, IntVar
from unanim.harness.runs import RunSettings
from unanim.models.base.instance import Built, Instance
from unanim.parallel.isolation.process import Lost
from unanim.parallel.isolation.worker import START_SECONDS, Worker

OWN = "own"
FRESH_TOP = 9
TABLE_VALUES = 24
"""For each variable, a table speaks of at most so many values."""
MAX_ALPHABET = 2_000
REFERENCE_SEED = 7_919
"""Not a run's usual seed, or the run would come upon the very same solution."""


class Anchor(NamedTuple):
    """A variable, and a value that the new constraints must leave to it."""

    variable: IntVar | BoolVar
    value: int


def _product(anchors: Sequence[Anchor], random: Random) -> cp.BoolExpr:
    """A bound that the anchors just meet, and that neither fixes a factor nor always holds."""
    (x, x_value), (y, y_value) = anchors
    x_shift, y_shift = 1 - x.domain[0], 1 - y.domain[0]
    product, known = (x + x_shift) * (y + y_shift), (x_value + x_shift) * (y_value + y_shift)
    x_top, y_top = x.domain[-1] + x_shift, y.domain[-1] + y_shift
    if known == 1 or (known < x_top * y_top and random.random() < 0.5):
        return product <= max(known, 2)
    return product >= min(known, x_top * y_top - min(x_top, y_top))


def _table(anchors: Sequence[Anchor], random: Random) -> cp.BoolExpr:
    """Bans half of the other pairs of values near the anchors."""
    variables, known = zip(*anchors, strict=True)
    pairs = list(itertools.product(*map(_nearest_values, anchors)))
    others = [pair for pair in pairs if pair != known]
    banned = random.sample(others, len(others) // 2)
    if any(len(variable.domain) > TABLE_VALUES for variable in variables):
        return cp.table(variables, banned, forbidden=True)
    return cp.table(variables, sorted(set(pairs).difference(banned)))


def _nearest_values(anchor: Anchor) -> Sequence[int]:
    domain = anchor.variable.domain
    first = min(bisect_left(domain, anchor.value) - TABLE_VALUES // 2, len(domain) - TABLE_VALUES)
    return domain[max(first, 0) :][:TABLE_VALUES]


def _automaton(anchors: Sequence[Anchor], random: Random) -> cp.BoolExpr:
    """The sum of the values has the parity of the anchors'."""
    variables, known = zip(*anchors, strict=True)
    word: Sequence[cp.Expr] = variables
    if any(len(variable.domain) > MAX_ALPHABET for variable in variables):
        word, letters = [variable % 2 for variable in variables], {0, 1}
    else:
        letters = {value for variable in variables for value in variable.domain}
    steps = [(state, value, (state + value) % 2) for state in (0, 1) for value in sorted(letters)]
    return cp.regular(word, steps, 0, [sum(known) % 2])


class Kind(NamedTuple):
    write: Callable[[Sequence[Anchor], Random], cp.BoolExpr]
    arity: int


KINDS = {
    "fresh-product": Kind(_product, 2),
    "fresh-table": Kind(_table, 2),
    "fresh-automaton": Kind(_automaton, 4),
}
PERTURBATIONS = (*KINDS, OWN)
"""One constraint on new variables, or one of each kind on the model's own."""


@dataclass(frozen=True)
class Perturbed(Instance):
    plain: Instance
    perturbation: str
    known: tuple[tuple[int, int], ...] = ()
    """For `OWN`: the ids of some variables, with their values in a best solution."""

    def build(self) -> Built:
        built = self.plain.build()
        model = built.model.copy() if isinstance(self.plain, Prebuilt) else built.model
        random = Random(0)
        if self.perturbation == OWN:
            variable_of = model._problem.table.variable
            kinds = list(KINDS.values())
            pairs = [(variable_of(id), value) for id, value in self.known]
        else:
            kinds = [KINDS[self.perturbation]]
            pairs = [
                (model.int_var(0, FRESH_TOP), random.randint(0, FRESH_TOP))
                for _ in range(kinds[0].arity)
            ]
        anchors = itertools.cycle(itertools.starmap(Anchor, pairs))
        for write, arity in kinds:
            model.add(write(list(itertools.islice(anchors, arity)), random), name="perturbation")
        return Built(model, built.outputs, built.display, built.values, built.paint)


class Reference(NamedTuple):
    """What an untimed run of the plain instance found."""

    known: tuple[tuple[int, int], ...]
    lower: int | None
    upper: int | None
    """Bounds on the optimum, which hold for every perturbation too."""


def solve_for_reference(case: Instance, settings: RunSettings) -> Reference:
    """Raises `ModelError`, with the reason, if it gives nothing to build on."""
    with Worker[Reference | str | None](settings.memory_limit_mb) as worker:
        try:
            worker.submit(partial(_solve, case, settings.time_limit))
            worker.receive(START_SECONDS)
            found = worker.receive(2 * settings.patience)
        except Lost as loss:
            found = f"the plain instance's run {loss}"
    if not isinstance(found, Reference):
        raise ModelError(found)
    return found


def _solve(case: Instance, time_limit: float) -> Iterator[Reference | str | None]:
    yield None
    built = case.build()
    model = built.model._folded()
    result = model.solve("native", time_limit=time_limit, seed=REFERENCE_SEED)
    if not result:
        yield "native found no solution of the plain instance"
    elif len(known := _sample(built, result)) < 2:
        yield "it has fewer than two free integer variables"
    else:
        bound, best = (
            end if type(end) is int else None for end in (result.bound, result.objective)
        )
        yield Reference(known, *((best, bound) if model.sense == "maximize" else (bound, best)))


def _sample(built: Built, result: cp.Result) -> tuple[tuple[int, int], ...]:
    """Some free variables with their values: those that the model shows, if there are enough."""
    wanted = sum(kind.arity for kind in KINDS.values())
    arrays = [output for output in built.outputs.values() if isinstance(output, cp.Array)]
    free = _free([cell for array in arrays for cell in array.flat])
    free = free if len(free) >= wanted else _free(built.model.variables)
    Random(0).shuffle(free)
    values = result.values
    # Most Booleans of a solution are false, and a rule on those alone would seldom bind.
    raised = [one.id for one in free if values[one.id] > one.domain[0]][: wanted // 2]
    others = [one.id for one in free[:wanted] if one.id not in raised]
    ids = [id for pair in itertools.zip_longest(raised, others) for id in pair if id is not None]
    return tuple((id, int(values[id])) for id in ids[:wanted])


def _free(cells: Sequence[object]) -> list[IntVar | BoolVar]:
    variables = {cell.id: cell for cell in cells if isinstance(cell, IntVar | BoolVar)}
    # Two factors of this width still have a product in range.
    return [one for one in variables.values() if 0 < one.domain[-1] - one.domain[0] < 2**30]
