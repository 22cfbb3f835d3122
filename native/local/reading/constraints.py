"""Reads functions and global constraints."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.evaluation import functions, timetables
from unanim.native.local.evaluation.cycles import Subtours
from unanim.native.local.evaluation.functions import LIMIT, clipped
from unanim.native.local.evaluation.graph import CHECK, FREE, Node, Tally
from unanim.native.local.evaluation.resources import Overlap, Overload
from unanim.native.local.evaluation.tables import (
    Automaton,
    Forbidden,
    Refusal,
    Step,
    TableDistance,
    TableResult,
    Tuples,
)
from unanim.native.local.reading.writer import Writer
from unanim.native.problem import Problem
from unanim.native.rows import values as kinds
from unanim.native.rows.base import Row
from unanim.native.rows.functions import (
    Absolute,
    Division,
    Element,
    Extremum,
    Function,
    Lookup,
    Product,
    Quotient,
    WorkingTime,
)
from unanim.native.rows.resources import (
    BinPacking,
    Calendar,
    Changeovers,
    Cumulative,
    NoOverlap2d,
    Reservoir,
    SetupTimes,
    TaskRow,
)
from unanim.native.settings import Settings
from unanim.native.support.periods import Periods

SPARE_VALUES: Final = 256
VALUES_PER_MEMBER: Final = 8
"""A tally has a row for each value, so it serves only where those are not many more."""
MAX_TRANSITIONS: Final = 1 << 23


@final
class ConstraintReader:
    """Each method gives False, and writes nothing, if the row's numbers are too large."""

    def __init__(self, problem: Problem, settings: Settings, writer: Writer) -> None:
        self.problem = problem
        self.settings = settings
        self.writer = writer
        self.graph = writer.graph
        self.tuples: dict[int, Tuples] = {}
        self.automata: dict[int, Automaton] = {}

    def read(self, row: Row) -> bool:
        if isinstance(row, Function):
            return self._function(row)
        if isinstance(row, kinds.AllDifferent):
            return self._distinct(row.variables, row.offsets, [])
        if isinstance(row, kinds.AllDifferentExcept):
            return self._distinct(row.variables, [0] * len(row.variables), row.ignored)
        if isinstance(row, kinds.Cardinality):
            return self._totals(row.variables, [1] * len(row.variables), row.values, row.counts)
        if isinstance(row, BinPacking):
            return self._totals(row.bins, row.sizes, list(range(len(row.loads))), row.loads)
        if isinstance(row, kinds.Inverse):
            places = list(range(len(row.forward)))
            self._distinct(row.forward, [0] * len(places), [])
            return self._totals(row.forward, places, places, row.backward)
        if isinstance(row, kinds.Tuples):
            return self._table(row)
        if isinstance(row, kinds.Regular):
            return self._regular(row)
        if isinstance(row, TaskRow):
            return self._tasks(row)
        if isinstance(row, NoOverlap2d):
            return self._boxes(row)
        return self._other(row)

    def _other(self, row: Row) -> bool:
        writer = self.writer
        if isinstance(row, kinds.Successors):
            self._distinct(row.successors, [0] * len(row.successors), [])
            writer.add_check(Subtours(row.successors, isinstance(row, kinds.Subcircuit)), 1)
            self.graph.circuits.append(row.successors)
        elif isinstance(row, kinds.Parity):
            writer.begin_literals(row.literals, 1)
            operands: list[int] = [writer.end_as_variable(), self.graph.add_variable(2, 2)]
            writer.add_result(functions.Remainder(operands), self.graph.add_variable(1, 1))
        elif isinstance(row, kinds.Lex):
            pairs = zip(row.left, row.right, strict=True)
            writer.add_check(
                functions.Lex([item for pair in pairs for item in pair], row.strict), 1
            )
        elif isinstance(row, Calendar):
            periods = Periods(row.opens, row.closes)
            for task in range(len(row.starts)):
                writer.add_check(timetables.OffCalendar(row, task, periods), 1)
        elif isinstance(row, Changeovers):
            writer.add_check(timetables.WrongChangeovers(row), 1)
        elif isinstance(row, Reservoir):
            writer.add_check(timetables.LevelExcess(row), max([1, *map(abs, row.changes)]))
        elif isinstance(row, kinds.Custom):
            writer.add_check(Refusal(row.variables, row.prune), 1)
        else:
            return False
        return True

    def _largest(self, variables: list[int]) -> int:
        largest: i64 = 0
        for variable in variables:
            largest = max(largest, max(-self.graph.lower[variable], self.graph.upper[variable]))
        return largest

    def _function(self, row: Function) -> bool:
        writer = self.writer
        if isinstance(row, Product):
            if self._largest([row.left]) * self._largest([row.right]) > LIMIT:
                return False
            writer.add_result(functions.Product([row.left, row.right]), row.result)
        elif isinstance(row, Quotient):
            writer.add_result(functions.Quotient([row.dividend, row.divisor]), row.result)
        elif isinstance(row, Division):
            writer.add_result(functions.Remainder([row.dividend, row.divisor]), row.result)
        elif isinstance(row, Absolute):
            writer.add_result(functions.Absolute([row.operand]), row.result)
        elif isinstance(row, Extremum):
            if self._largest(row.variables) + max(map(abs, row.offsets)) > LIMIT:
                return False
            writer.add_extremum(row.variables, row.offsets, row.sign(), row.result)
        elif isinstance(row, Element):
            writer.add_element(row.index, row.variables, row.result)
        elif isinstance(row, WorkingTime):
            periods = Periods(row.opens, row.closes)
            writer.add_result(functions.OpenTime(row.time, periods), row.result)
        elif isinstance(row, Lookup):
            writer.add_result(functions.Lookup(row.index, row.values), row.result)
        else:
            return False
        return True

    def _distinct(self, variables: list[int], offsets: list[int], ignored: list[int]) -> bool:
        first, last = self.problem.value_range(variables, offsets)
        if max(-first, last) > LIMIT:
            return False
        if _is_dense(last - first, len(variables)):
            tally = Tally(variables, offsets, [1] * len(variables))
            tally.is_distinct = not ignored and min(offsets) == max(offsets)
            self.writer.add_tally(tally, first, last, 1, dict.fromkeys(ignored, NONE))
        else:
            self.writer.add_check(functions.Repeats(variables, offsets, ignored), 1)
        return True

    def _totals(
        self, members: list[int], sizes: list[int], values: list[int], totals: list[int]
    ) -> bool:
        """For each value, the sizes of the members that have it add up to its total."""
        writer = self.writer
        if sum(sizes) > LIMIT:
            return False
        offsets = [0] * len(members)
        first, last = self.problem.value_range(members, offsets)
        tallied: dict[int, int] = {}
        if _is_dense(last - first, len(members) + len(values)):
            pairs = zip(values, totals, strict=True)
            tallied = {value: total for value, total in pairs if first <= value <= last}
            writer.add_tally(Tally(members, offsets, sizes), first, last, FREE, tallied)
        for place in range(len(values)):
            if values[place] not in tallied:
                self._total_by_tests(members if not tallied else [], values[place], totals[place])
        return True

    def _total_by_tests(self, members: list[int], value: int, total: int) -> None:
        writer = self.writer
        self.settings.pace(len(members))
        tests: list[int] = []
        for member in members:
            tests.append(self.graph.add_variable(0, 1))
            writer.begin_sum([member], [1], NONE)
            writer.end_test(clipped(value), True, tests[-1])
        writer.begin_literals(tests, 1)
        writer.end_with_result(Node(CHECK, 0, 0, 1), total, -1)

    def _table(self, row: kinds.Tuples) -> bool:
        variables = row.variables
        tuples = self.tuples.get(id(row.rows))
        if tuples is None:
            self.settings.pace(len(row.rows) * len(variables))
            tuples = self.tuples[id(row.rows)] = Tuples(row.rows, len(variables))
        last = variables[-1]
        is_result = last >= self.problem.declared or last in self.problem.costs
        if isinstance(row, kinds.ForbiddenTable):
            self.writer.add_check(Forbidden(variables, tuples), 1)
        elif is_result and len(variables) > 1 and tuples.determines_last():
            function = TableResult(variables[:-1], tuples, self.graph.lower[last] - 1)
            self.writer.add_result(function, last)
        else:
            self.writer.add_check(TableDistance(variables, tuples), 1)
        return True

    def _regular(self, row: kinds.Regular) -> bool:
        """Each position derives a state, so a change ends where the states meet the old ones."""
        graph = self.graph
        writer = self.writer
        automaton = self.automata.get(id(row.transitions))
        if automaton is None or max([row.start, *row.accepting]) >= automaton.states:
            self.settings.pace(len(row.transitions))
            symbols = sorted({symbol for _, symbol, _ in row.transitions}) or [0]
            ends = [max(state, following) for state, _, following in row.transitions]
            states = 1 + max([row.start, *row.accepting, *ends])
            if states * len(symbols) > MAX_TRANSITIONS or max(map(abs, symbols)) > LIMIT:
                return False
            automaton = self.automata[id(row.transitions)] = Automaton(row, symbols, states)
        state = graph.add_variable(row.start, row.start)
        for symbol in row.variables:
            writer.add_check(Step(state, symbol, automaton, automaton.faults), 1)
            step = Step(state, symbol, automaton, automaton.targets)
            state = graph.add_variable(0, automaton.states - 1)
            writer.add_result(step, state)
        refusals = [1] * automaton.states
        for accepting in row.accepting:
            refusals[accepting] = 0
        writer.add_check(functions.Lookup(state, refusals), 1)
        return True

    def _tasks(self, row: TaskRow) -> bool:
        inputs = row.starts + row.durations + row.variables_in("present")
        capacity = NONE
        demand = 1
        if isinstance(row, Cumulative):
            capacity = row.capacity
            inputs += [*row.demands, capacity]
            demand = max(self._largest(row.demands), 1)
        length = max(self._largest(row.durations), 1)
        if len(row.starts) * length * demand > LIMIT:
            return False
        self.writer.add_check(Overload(inputs, row.present, capacity), self._usual(row.durations))
        if isinstance(row, SetupTimes):
            self.writer.add_check(timetables.ShortSetups(row), self._usual(row.durations))
        return True

    def _boxes(self, row: NoOverlap2d) -> bool:
        count = len(row.xs)
        if count * count * self._largest(row.widths) > LIMIT:
            return False
        function = Overlap(row.xs + row.widths + row.ys + row.heights, count)
        self.writer.add_check(function, self._usual(row.widths))
        return True

    def _usual(self, lengths: list[int]) -> int:
        return max(sum([int(self.graph.lower[item]) for item in lengths]) // len(lengths), 1)


def _is_dense(span: int, members: int) -> bool:
    return span <= SPARE_VALUES + VALUES_PER_MEMBER * members
