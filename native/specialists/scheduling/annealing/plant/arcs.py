"""Reads linear rows as bounds on one activity's times, or as arcs between two."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.problem import AT_MOST, EQUAL, Linear
from unanim.native.rows.base import Row
from unanim.native.specialists.scheduling.annealing.plant.clocks import clocks_of
from unanim.native.specialists.scheduling.annealing.plant.times import MAX_LAG, Form, Side, Times
from unanim.native.specialists.scheduling.reading.activities import (
    BEGIN,
    END,
    INACTIVE,
    POINTS,
    START,
    Arc,
)
from unanim.native.support.buffers import filled, integers


@final
class ArcReader:
    def __init__(self, times: Times) -> None:
        self.times = times
        self.tasks = times.tasks
        self.problem = times.problem
        self.activities = times.tasks.plant.activities
        self.others: list[Linear] = []
        """The rows that placing the activities does not see to."""
        self.open_variables: list[int] = []
        """Likewise, the defined variables whose bounds it does not keep."""
        self.covered: set[Row] = set()
        """The rows that only serve to define an arc."""
        self._clocks = clocks_of(self.problem)
        self._clauses: dict[int, list[list[int]]] = {}

    def read(self, derived: set[int]) -> None:
        """The rows with one of these variables are not read."""
        problem = self.problem
        times = self.times
        guarded = problem.index.guarded()
        for clause in problem.clauses:
            for literal in clause:
                if literal in guarded:
                    self._clauses.setdefault(literal, []).append(clause)
        for variable, slot in times.slots.items():
            for option in self.activities[slot // POINTS].options:
                point = slot % POINTS
                option.earliest[point] = max(option.earliest[point], problem.lower[variable])
                option.latest[point] = min(option.latest[point], problem.upper[variable])
        for first, second in sorted(self.tasks.plant.twins):
            for source, target in [(first, second), (second, first)]:
                self._add(Arc(source, target, self._no_lags(source), self._no_lags(target)))
        for variable in times.forms:
            is_above = self._read_sum([(variable, -1)], problem.lower[variable], [])
            if not (self._read_sum([(variable, 1)], -problem.upper[variable], []) and is_above):
                self.open_variables.append(variable)
        defining = set(times.definitions.values())
        for row in problem.linears:
            self.tasks.settings.pace(8 * len(row.variables))
            if row not in defining and not (
                derived.isdisjoint(row.scope()) and self._read_row(row)
            ):
                self.others.append(row)
        for activity in self.activities:
            is_choice = len(activity.options) > 1
            for option in activity.options:
                is_still = option.earliest[START] >= option.latest[START]
                option.is_absent = is_choice and is_still and len(option.uses) == 0

    def _no_lags(self, slot: int) -> vec[i64]:
        return filled(len(self.activities[slot // POINTS].options), 0)

    def _read_row(self, row: Linear) -> bool:
        """Whether placing the activities sees to it, or counts it as broken."""
        if row.relation != AT_MOST and row.relation != EQUAL:
            return False
        guard = row.guard
        is_plain = self.problem.is_true(guard)
        if is_plain and row.relation == AT_MOST and self._clocks and self._read_clocked(row):
            return True
        conditions: list[list[int]] = [[]]
        if not is_plain and max(guard, ~guard) in self.times.owners:
            conditions = [[guard]]
        elif not is_plain:
            clauses = self._clauses.get(guard, [])
            conditions = [[~each for each in clause if each != guard] for clause in clauses]
        is_covered = is_plain or conditions == [[guard]]
        for needed in conditions:
            for sign in [1, -1] if row.relation == EQUAL else [1]:
                terms = [(variable, sign * coefficient) for variable, coefficient in row.terms()]
                is_covered = self._read_sum(terms, -sign * row.bound, needed) and is_covered
        return is_covered

    def _read_clocked(self, row: Linear) -> bool:
        """Read a precedence between two activities that each have a clock of their own."""
        clocks = {
            weight: self._clocks[each] for each, weight in row.terms() if each in self._clocks
        }
        terms = [term for term in row.terms() if term[0] not in self._clocks]
        if set(clocks) != {1, -1} or len(terms) + 2 != len(row.variables):
            return False
        rest = self.times.form_of([*terms, (clocks[1].time, -1), (clocks[-1].time, 1)], -row.bound)
        sides = [side for sign in [1, -1] for side in self.times.time_of([clocks[sign].time]) or []]
        if rest is None or rest.terms or abs(rest.constant) > MAX_LAG or len(sides) != 2:
            return False
        source, target = sides
        if NONE in (source.slot(1), target.slot(1)) or source.activity == target.activity:
            return False
        entering = integers([-offset for offset in target.offsets])
        arc = Arc(source.slot(1), target.slot(1), integers(source.offsets), entering)
        arc.source_clock = clocks[1].periods
        arc.target_clock = clocks[-1].periods
        arc.clock_lag = rest.constant
        self._add(arc)
        self.covered.update(clocks[1].rows + clocks[-1].rows)
        return True

    def _add(self, arc: Arc) -> None:
        before = self.activities[arc.source]
        after = self.activities[arc.target]
        before.outgoing = append(before.outgoing, arc)
        after.incoming = append(after.incoming, arc)

    def _read_sum(self, terms: list[tuple[int, int]], constant: int, needed: list[int]) -> bool:
        """The sum is at most 0 if all the needed literals are true."""
        form = self.times.form_of(terms, constant)
        if form is None:
            return False
        if self._is_implied(form) or self._leaves_room_for_setup(form):
            return True
        sides = self.times.sides_of(form)
        if sides is None or not 1 <= len(sides) <= 2:
            return False
        applies = [[True] * len(side.offsets) for side in sides]
        is_exact = True
        for literal in needed:
            owners = self.times.owners.get(max(literal, ~literal), [])
            places = [place for place in range(len(sides)) if sides[place].activity in owners]
            if not owners and not self.problem.is_true(literal):
                return False
            is_exact = is_exact and (len(places) > 0 or not owners)
            for place in places:
                for option in self.activities[sides[place].activity].options:
                    applies[place][option.place] &= option.case.is_true(literal)
        if len(sides) == 1:
            return is_exact and self._bound(sides[0], applies[0])
        source = 0 if sides[0].slot(1) != NONE else 1
        return self._link(
            sides[source], sides[1 - source], applies[source], applies[1 - source], is_exact
        )

    def _is_implied(self, form: Form) -> bool:
        terms = form.terms
        return self.problem.sum_range(list(terms), list(terms.values()))[1] + form.constant <= 0

    def _leaves_room_for_setup(self, form: Form) -> bool:
        """Whether it says only that the work of a set-up fits between its begin and the start."""
        plant = self.tasks.plant
        setups = [each for each in form.terms if each in plant.setups]
        if len(setups) != 1 or form.terms[setups[0]] != 1 or form.constant > 0:
            return False
        first = POINTS * plant.setups[setups[0]]
        found = {plant.slots.get(each, NONE): factor for each, factor in form.terms.items()}
        return len(form.terms) == 3 and found == {NONE: 1, first + BEGIN: 1, first + START: -1}

    def _bound(self, side: Side, applies: list[bool]) -> bool:
        points = side.points
        is_covered = True
        for option in self.activities[side.activity].options:
            offset = side.offsets[option.place]
            if not applies[option.place]:
                continue
            if side.slot(1) != NONE:
                point = side.slot(1) % POINTS
                option.latest[point] = min(option.latest[point], -offset)
            elif side.slot(-1) != NONE:
                point = side.slot(-1) % POINTS
                option.earliest[point] = max(option.earliest[point], offset)
            else:
                # The sum is greatest without pauses and set-up, unless it grows with those.
                to_end = points.get(END, 0)
                may_grow = (to_end > 0 and option.pauses) or (
                    points.get(BEGIN, 0) < 0 and option.setup_periods is not None
                )
                is_relative = sum(points.values()) == 0 and not may_grow
                is_covered = (
                    is_covered and is_relative and to_end * int(option.duration) + offset <= 0
                )
        return is_covered

    def _link(
        self,
        source: Side,
        target: Side,
        from_applies: list[bool],
        to_applies: list[bool],
        is_exact: bool,
    ) -> bool:
        """One that also depends on a third activity is kept only if it leads forward."""
        if source.slot(1) == NONE or target.slot(-1) == NONE:
            return False
        lags = [
            integers(
                [
                    offset if holds else INACTIVE
                    for offset, holds in zip(side.offsets, applies, strict=True)
                ]
            )
            for side, applies in [(source, from_applies), (target, to_applies)]
        ]
        arc = Arc(source.slot(1), target.slot(-1), lags[0], lags[1])
        is_forward = arc.target_point != END and max(source.offsets) + max(target.offsets) >= 0
        if is_exact or is_forward:
            self._add(arc)
        return is_exact
