"""Makes one decision of each group of Booleans of which one, or at most one, is true."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.evaluation.containers import Ranks
from unanim.native.local.reading.writer import Writer
from unanim.native.problem import Problem
from unanim.native.rows.functions import Function
from unanim.native.rows.linear import EQUAL, Linear
from unanim.native.settings import Settings
from unanim.native.support.buffers import falses, filled

SPARE_CELLS: Final = 16
CELLS_PER_MEMBER: Final = 8
"""A slice of an array with more fixed cells than this is no longer worth a value for each."""


@final
class Group:
    def __init__(self, row: Linear, members: list[int], is_exact: bool, is_whole: bool) -> None:
        self.row = row
        self.members = members
        self.is_exact = is_exact
        self.is_whole = is_whole
        """Whether its row says nothing more."""
        self.array: i64 = NONE
        """The array of which it is a slice, if any."""
        self.axes: list[int] = []
        self.cells = members
        """The member that each value stands for, or NONE. Like slices have like values."""


@final
class Grouping:
    """Of groups that overlap, it prefers exact ones, then slices of arrays, then long ones."""

    def __init__(self, problem: Problem, settings: Settings, writer: Writer) -> None:
        self.problem = problem
        self.settings = settings
        self.writer = writer
        self.graph = writer.graph
        size = len(problem.lower)
        self.is_taken = falses(size)
        self.array_of = filled(size, NONE)
        self.cell_of = filled(size, 0)
        self.collapsed: dict[tuple[int, ...], list[int]] = {}

    def add_groups(self) -> set[Linear]:
        """Returns the rows that now hold by construction."""
        problem = self.problem
        for test in problem.index.reifications():
            self.is_taken[test.boolean] = True
        for function in problem.index.rows_of(Function):
            self.is_taken[function.result] = True
        for number in range(len(problem.arrays)):
            variables = problem.arrays[number][1]
            for cell in range(len(variables)):
                if variables[cell] != NONE:
                    self.array_of[variables[cell]] = number
                    self.cell_of[variables[cell]] = cell
        groups: list[Group] = []
        for row in problem.index.plain():
            self.settings.pace(4)
            group = self._group_of(row)
            if group is not None:
                self._align(group)
                if group.is_exact or group.array != NONE or len(group.members) > 2:
                    groups.append(group)
        groups.sort(key=_rank)
        held: set[Linear] = set()
        for group in groups:
            self.settings.pace(len(group.members))
            if not any(self.is_taken[member] for member in group.members):
                self._add(group)
                if group.is_whole:
                    held.add(group.row)
        return held

    def _group_of(self, row: Linear) -> Group | None:
        """From `sum <= 1`, `sum = 1` or `sum = Boolean`."""
        graph = self.graph
        sign = -1 if row.relation == EQUAL and sum(row.coefficients) < 0 else 1
        room = sign * row.bound
        if not 0 <= room <= 1:
            return None
        members: list[int] = []
        is_whole = True
        for place in range(len(row.variables)):
            variable = row.variables[place]
            coefficient = sign * row.coefficients[place]
            if graph.lower[variable] != 0 or graph.upper[variable] > 1:
                return None
            if graph.upper[variable] == 0:
                continue
            if coefficient == 1 and not self.is_taken[variable]:
                members.append(variable)
            elif coefficient == -1 and room == 0:
                room = 1
                is_whole = False
            else:
                return None
        if room != 1 or len(members) < 2:
            return None
        return Group(row, members, is_whole and row.relation == EQUAL, is_whole)

    def _align(self, group: Group) -> None:
        """If the members are all that is open of a slice, number them by their places in it."""
        members = group.members
        array = self.array_of[members[0]]
        if array == NONE or any(self.array_of[member] != array for member in members):
            return
        shape, variables = self.problem.arrays[array]
        origin = int(self.cell_of[members[0]])
        cells = [origin]
        axes: list[int] = []
        stride = 1
        for axis in range(len(shape) - 1, -1, -1):
            length = shape[axis]
            own = origin // stride % length
            if any(self.cell_of[member] // stride % length != own for member in members):
                if len(cells) * length > SPARE_CELLS + CELLS_PER_MEMBER * len(members):
                    return
                cells = [cell + (step - own) * stride for step in range(length) for cell in cells]
                axes.append(axis)
            stride *= length
        listed = [variables[cell] for cell in cells]
        listed = [item if item != NONE and self.graph.is_open(item) else NONE for item in listed]
        if len(listed) - listed.count(NONE) == len(members):
            group.array = array
            group.axes = axes
            group.cells = listed

    def _add(self, group: Group) -> None:
        """The value after those of the cells says that no member is true."""
        graph = self.graph
        writer = self.writer
        cells = group.cells
        values = [value for value in range(len(cells)) if cells[value] != NONE]
        if not group.is_exact:
            values.append(len(cells))
        decision = graph.add_variable(values[0], values[-1])
        if values[-1] - values[0] >= len(values):
            graph.holes[decision] = Ranks(values)
        graph.groups[decision] = cells
        for value in range(len(cells)):
            if cells[value] != NONE:
                self.is_taken[cells[value]] = True
                writer.begin_sum([decision], [1], NONE)
                writer.end_test(value, True, cells[value])
        if group.array != NONE:
            self._place(group, decision)

    def _place(self, group: Group, decision: int) -> None:
        """Put a decision into the array that is left when the axes of its slice are taken out."""
        shape = self.problem.arrays[group.array][0]
        rest = int(self.cell_of[group.members[0]])
        cell = 0
        count = 1
        for axis in range(len(shape) - 1, -1, -1):
            if axis not in group.axes:
                cell += rest % shape[axis] * count
                count *= shape[axis]
            rest //= shape[axis]
        key = (int(group.array), *group.axes)
        if key not in self.collapsed:
            self.collapsed[key] = [NONE] * count
            kept = [shape[axis] for axis in range(len(shape)) if axis not in group.axes]
            self.graph.arrays.append((kept, self.collapsed[key]))
        self.collapsed[key][cell] = decision


def _rank(group: Group) -> int:
    return -(((2 * int(group.is_exact) + int(group.array != NONE)) << 30) + len(group.members))
