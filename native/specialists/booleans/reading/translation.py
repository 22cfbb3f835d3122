"""Turns a problem into a program over Booleans, and solutions of one into those of the other."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.lp.linearising import MAX_VALUES
from unanim.native.problem import Problem
from unanim.native.settings import Settings
from unanim.native.specialists.booleans.program import (
    MAX_MAGNITUDE,
    UNLIMITED,
    BooleanProgram,
    Limit,
)
from unanim.native.specialists.booleans.reading.drafting import Drafting
from unanim.native.specialists.booleans.reading.drafts import NO_VARIABLE, Draft, Side, negated
from unanim.native.specialists.booleans.reading.majority import LINEAR_MAJORITY

MAX_USES: Final = 4
"""A variable that stands in more rows is not replaced by a long sum."""


@final
class Translation:
    """Defined integers are substituted, slack variables become penalties, and the integers that
    remain get a Boolean for each value. `program` is None if that cannot be done.
    """

    def __init__(
        self, problem: Problem, settings: Settings, too_wide: set[int] | None = None
    ) -> None:
        self.problem = problem
        self.drafting = Drafting(problem, settings, too_wide or set())
        self.drafts = self.drafting.drafts
        self.gone: set[int] = set()
        self.resting: dict[int, int] = {}
        """The value of each variable that was put at its cheaper bound."""
        self.columns: dict[int, int] = {}
        self.variables: list[int] = []
        """The variable of each column."""
        self.program: BooleanProgram | None = None
        self.too_wide: set[int] = set()
        """The integers that remain, and have too many values."""
        self.drafting.run()
        self._substitute()
        self._absorb_slacks()
        self._expand()
        if not self.too_wide and self._is_modest():
            self.program = self._build()

    def _substitute(self) -> None:
        drafts = self.drafts
        self.gone.update([v for v in self.drafting.flags if drafts.span(v) > 1])
        for result, row in self.drafting.halves.items():
            if row.is_equation() and abs(row.terms.get(result, 0)) == 1:
                self._eliminate(result, row)
        for row in drafts.rows:
            if row.is_equation() and row.over is not None and row.over.slack == NO_VARIABLE:
                chosen = NO_VARIABLE
                widest = 1
                for variable, coefficient in row.terms.items():
                    if (
                        drafts.span(variable) > widest
                        and abs(coefficient) == 1
                        and (len(row.terms) <= 3 or len(drafts.rows_with(variable)) <= MAX_USES)
                    ):
                        chosen = variable
                        widest = drafts.span(variable)
                if chosen != NO_VARIABLE:
                    self._eliminate(chosen, row)

    def _eliminate(self, variable: int, definition: Draft) -> None:
        """What is left of the definition keeps the sum within the variable's bounds."""
        drafts = self.drafts
        assert definition.over is not None
        is_objective = len(drafts.costs) == 1 and variable in drafts.costs
        sign = definition.terms.pop(variable)
        constant = sign * definition.over.bound
        terms = [(other, -sign * coefficient) for other, coefficient in definition.terms.items()]
        drafts.substitute(variable, terms, constant)
        self.gone.add(variable)
        # The bounds of the objective would tie all of its slacks together, and seldom bind.
        definition.terms = {} if is_objective else dict(terms)
        definition.over = None if is_objective else Side(drafts.upper[variable] - constant)
        definition.under = None if is_objective else Side(constant - drafts.lower[variable])
        drafts.drop_idle_sides(definition)

    def _absorb_slacks(self) -> None:
        drafts = self.drafts
        soft = set(self.drafting.soft_rows)
        flags = {flag for each in self.drafting.flags.values() for flag in each.values()}
        for row in drafts.rows:
            if row not in soft:
                drafts.drop_idle_sides(row)
        for variable in range(len(drafts.lower)):
            is_penalty = drafts.span(variable) > 1 or variable in self.drafting.loose
            if is_penalty or (drafts.span(variable) == 1 and variable >= self.problem.declared):
                rows = drafts.rows_with(variable)
                if len(rows) == 1 and rows[0] not in soft and variable not in flags:
                    self._absorb(variable, rows[0])

    def _absorb(self, variable: int, row: Draft) -> None:
        """Rest a variable at its cheaper bound, from where it can relieve one side of its row."""
        drafts = self.drafts
        cost = drafts.costs.get(variable, 0)
        coefficient = row.terms[variable]
        direction = -1 if cost < 0 else 1
        if cost == 0 and (row.over if coefficient < 0 else row.under) is None:
            direction = -1
        relieves_over = coefficient * direction < 0
        side = row.over if relieves_over else row.under
        other = row.under if relieves_over else row.over
        if side is not None and (side.slack != NO_VARIABLE or (other and abs(coefficient) > 1)):
            return
        base = drafts.lower[variable] if direction > 0 else drafts.upper[variable]
        drafts.substitute(variable, [], base)
        self.gone.add(variable)
        self.resting[variable] = base
        if side is not None:
            side.slack = variable
            side.base = base
            side.direction = direction
            side.span = drafts.span(variable)
            side.step = abs(coefficient)
            side.cost = abs(cost)

    def _expand(self) -> None:
        drafts = self.drafts
        drafting = self.drafting
        for variable in range(len(drafts.lower)):
            is_exposed = variable in drafting.exposed and drafts.span(variable) > 0
            if variable in self.gone or not (drafts.span(variable) > 1 or is_exposed):
                continue
            if not drafts.rows_with(variable):
                is_gain = drafts.costs.get(variable, 0) < 0
                self.resting[variable] = (drafts.upper if is_gain else drafts.lower)[variable]
                drafts.substitute(variable, [], self.resting[variable])
                self.gone.add(variable)
                if is_exposed:
                    drafting.loose.add(variable)
            elif drafts.span(variable) > 1 and drafting.linearisation.can_flag([variable]):
                drafting.expand(variable)
                self.gone.add(variable)
            elif drafts.span(variable) > 1:
                self.too_wide.add(variable)

    def _is_modest(self) -> bool:
        drafts = self.drafts
        objective = abs(drafts.constant) + self._magnitude(drafts.costs)
        for row in drafts.rows:
            drafts.visit()
            reach = self._magnitude(row.terms)
            for side in (row.under, row.over):
                if side is not None:
                    reach += abs(side.bound) + side.span * side.step
                    objective += side.span * side.cost
            if reach > MAX_MAGNITUDE:
                return False
        return objective <= MAX_MAGNITUDE

    def _magnitude(self, terms: dict[int, int]) -> int:
        total = 0
        for variable, coefficient in terms.items():
            total += abs(coefficient) * (abs(self.drafts.lower[variable]) + 1)
        return total

    def _build(self) -> BooleanProgram:
        drafts = self.drafts
        slacks = {s.slack for row in drafts.rows for s in (row.under, row.over) if s is not None}
        self.variables = [
            variable
            for variable in self._in_natural_order()
            if drafts.span(variable) == 1 and variable not in self.gone and variable not in slacks
        ]
        columns = self.columns = {
            variable: column for column, variable in enumerate(self.variables)
        }
        costs = vec[i64]()
        constant = drafts.constant
        for variable in self.variables:
            cost = drafts.costs.get(variable, 0)
            costs = append(costs, cost)
            constant += cost * drafts.lower[variable]
        program = BooleanProgram(costs, constant)
        # Rows with the same sum are joined, if they limit it from different sides.
        waiting: dict[tuple[tuple[int, int], ...], list[Limit]] = {}
        finished: list[tuple[tuple[tuple[int, int], ...], list[Limit]]] = []
        for row in drafts.rows:
            drafts.visit()
            shift = sum([coefficient * drafts.lower[v] for v, coefficient in row.terms.items()])
            terms = sorted([(columns[v], coefficient) for v, coefficient in row.terms.items()])
            limits = [_limit(row.under, shift), _limit(row.over, -shift)]
            if terms and terms[0][1] < 0:
                terms = negated(terms)
                limits.reverse()
            key = tuple(terms)
            if not _join(waiting.get(key), limits):
                waiting[key] = limits
                finished.append((key, limits))
        for key, limits in finished:
            for column, coefficient in key:
                program.add_entry(column, coefficient)
            program.end_row(limits[0], limits[1])
        program.finish()
        return program

    def _in_natural_order(self) -> list[int]:
        """Flags take the place of their variable."""
        order: dict[int, None] = {}
        for variable in range(len(self.drafts.lower)):
            flags = self.drafting.flags.get(variable)
            if flags is not None:
                order.update(dict.fromkeys([flags[value] for value in sorted(flags)]))
            order[variable] = None
        return list(order)

    def values_of(self, columns: vec[i64]) -> dict[int, int]:
        """Values for the problem's variables, from which propagation finds those left out."""
        values = dict(self.resting)
        for column, variable in enumerate(self.variables):
            values[variable] = self.drafts.lower[variable] + int(columns[column])
        for variable, flags in self.drafting.flags.items():
            for value, flag in flags.items():
                if values.get(flag, self.drafts.lower[flag]) == 1:
                    values[variable] = value
        for row in self.drafts.rows:
            for side, sign in ((row.over, 1), (row.under, -1)):
                if side is not None and side.slack != NO_VARIABLE:
                    total = sum([values[v] * coefficient for v, coefficient in row.terms.items()])
                    steps = -((side.bound - sign * total) // side.step)
                    if steps > 0 or side.slack not in values:
                        values[side.slack] = side.base + side.direction * max(steps, 0)
        count = len(self.problem.lower)
        loose = self.drafting.loose
        return {v: value for v, value in values.items() if v < count and v not in loose}

    def columns_of(self, solution: list[int]) -> vec[i64]:
        """A solution of the problem as one of the program."""
        values = self.drafting.linearisation.extend(solution)
        return vec[i64]([values[each] - self.drafts.lower[each] for each in self.variables])

    def exposed_columns(self) -> set[int]:
        """Those that the ignored constraints may object to changing."""
        variables = set(self.drafting.exposed)
        for variable in self.drafting.exposed:
            variables.update(self.drafting.flags.get(variable, {}).values())
        return {self.columns[variable] for variable in variables if variable in self.columns}


def translate(problem: Problem, settings: Settings) -> Translation:
    """If a few constraints hold integers with too many values, it does without them."""
    translation = Translation(problem, settings)
    excesses = translation.drafting.linearisation.excesses
    too_wide = {excesses[each][0] if each in excesses else each for each in translation.too_wide}
    if too_wide:
        scopes = problem.index.occurrences().scopes
        ignored = sum([len(scope) for scope in scopes if not too_wide.isdisjoint(scope)])
        if LINEAR_MAJORITY * ignored <= sum(map(len, scopes)) - ignored:
            translation = Translation(problem, settings, too_wide)
    if translation.program is None:
        cause = f"integers have over {MAX_VALUES} values" if too_wide else "a sum is past 2^42"
        settings.log(f"block search does not run: {cause}")
    else:
        settings.log(f"recognised: Booleans, on {len(translation.drafting.covered):,} of the rows")
    return translation


def _limit(side: Side | None, shift: int) -> Limit:
    if side is None:
        return Limit(UNLIMITED)
    room = side.span * side.step
    if side.cost == 0:
        return Limit(side.bound + shift + room)
    return Limit(side.bound + shift, room, side.cost, side.step)


def _join(known: list[Limit] | None, limits: list[Limit]) -> bool:
    """Add the limits to the known ones, if some sum then still meets both free of charge."""
    if known is None:
        return False
    joined: list[Limit] = []
    for side in range(2):
        old = known[side]
        new = limits[side]
        if (old.room > 0 and new.bound != UNLIMITED) or (new.room > 0 and old.bound != UNLIMITED):
            return False
        joined.append(old if old.bound <= new.bound else new)
    if -joined[0].bound > joined[1].bound:
        return False
    known[:] = joined
    return True
