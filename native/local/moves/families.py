"""Sorts the decisions into families of like ones, each laid out along the axes of its array."""

from math import prod
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.evaluation.evaluator import Evaluator
from unanim.native.local.evaluation.graph import number_of
from unanim.native.local.evaluation.wiring import FLAGGED, RIVALLED, TALLIED
from unanim.native.support.bits import highest_bit
from unanim.native.support.buffers import filled, integers

NAMING: Final = FLAGGED | TALLIED | RIVALLED
MAX_NAMES: Final = 1 << 20
MAX_AMOUNTS: Final = 8
MAX_LAYERS: Final = 4
MAX_ARRAYS: Final = 24
"""Each family learns its own mix of moves, which takes many moves."""


@final
class Family:
    def __init__(self, shape: list[int], cells: vec[i64]) -> None:
        lengths = [length for length in shape if length > 1] or [1]
        self.shape = integers(lengths)
        self.strides = integers([prod(lengths[axis + 1 :]) for axis in range(len(lengths))])
        self.cells = cells
        """Its decisions in row-major order, and NONE where the array has none."""
        self.members = vec[i64]()
        self.is_permuted = False
        """Whether most members must differ from others, with no value to spare."""
        self.is_counted = False
        """Whether their values are amounts in sums, rather than mere names."""
        self.is_circuit = False
        self.layers = vec[vec[i64]]()
        """The cells of all families of its shape, which often describe the same things."""

    def coordinate(self, cell: i64, axis: i64) -> i64:
        return cell // self.strides[axis] % self.shape[axis]


@final
class Families:
    """Arrays of one shape and range are stacked, as a model may declare each row by itself."""

    def __init__(self, evaluator: Evaluator) -> None:
        graph = evaluator.graph
        size = len(graph.lower)
        self.evaluator = evaluator
        self.graph = graph
        self.families = vec[Family]()
        self.family_of = filled(size, NONE)
        self.cell_of = filled(size, NONE)
        self.decisions = vec[i64]()
        """Those that matter to a row or to the objective, family by family."""
        self.holder_bases = filled(size, NONE)
        """The row that the value 0 has in a tally of the variable's own values."""
        self.permutations: list[vec[i64]] = []
        self.is_permuted = filled(size, 0)
        self._find_permutations()
        for successors in graph.circuits:
            known = len(self.families)
            if all(graph.definitions[variable] == NONE for variable in successors):
                self._add([len(successors)], successors)
            if len(self.families) > known:
                self.families[known].is_circuit = True
                self.families[known].cells = integers(successors)
        self._add_arrays()
        for family in self.families:
            for other in self.families:
                if list(other.shape) == list(family.shape) and len(family.layers) < MAX_LAYERS:
                    family.layers = append(family.layers, other.cells)
        rest: dict[int, list[int]] = {}
        for variable in range(size):
            if self._is_unplaced(variable):
                width = highest_bit(graph.upper[variable] - graph.lower[variable])
                rest.setdefault(2 * min(width, 6) + i64(variable in graph.groups), []).append(
                    variable
                )
        for variables in rest.values():
            self._add([len(variables)], variables)

    def usual_choices(self) -> i64:
        """How many values a decision has, on average, that blame cannot tell apart."""
        total: i64 = 0
        for variable in self.decisions:
            most = MAX_NAMES if self.evaluator.wiring.roles[variable] & NAMING else MAX_AMOUNTS
            total += min(self.graph.upper[variable] - self.graph.lower[variable] + 1, most)
        return total // max(len(self.decisions), 1)

    def _is_unplaced(self, variable: i64) -> bool:
        if variable == NONE or self.family_of[variable] != NONE:
            return False
        wiring = self.evaluator.wiring
        is_used = wiring.sum_starts[variable] < wiring.sum_starts[variable + 1]
        is_used = is_used or wiring.roles[variable] != 0 or self.graph.costs[variable] != 0
        return is_used and self.graph.is_decision(variable)

    def _add_arrays(self) -> None:
        graph = self.graph
        stacks: dict[tuple[int, ...], list[int]] = {}
        for shape, cells in graph.arrays:
            lower: i64 = 0
            upper: i64 = NONE
            for cell in cells:
                if self._is_unplaced(cell):
                    is_first = lower > upper
                    lower = graph.lower[cell] if is_first else min(lower, graph.lower[cell])
                    upper = graph.upper[cell] if is_first else max(upper, graph.upper[cell])
            if lower < upper:
                stacks.setdefault((int(lower), int(upper), *shape), []).extend(cells)
        for key in sorted(stacks, key=lambda key: -len(stacks[key]))[:MAX_ARRAYS]:
            shape = list(key[2:])
            self._add([len(stacks[key]) // prod(shape), *shape], stacks[key])

    def _add(self, shape: list[int], variables: list[int]) -> None:
        wiring = self.evaluator.wiring
        family = Family(shape, filled(len(variables), NONE))
        permuted: i64 = 0
        counted: i64 = 0
        for cell in range(len(variables)):
            variable: i64 = variables[cell]
            if self._is_unplaced(variable):
                family.cells[cell] = variable
                family.members = append(family.members, variable)
                self.decisions = append(self.decisions, variable)
                self.family_of[variable] = len(self.families)
                self.cell_of[variable] = cell
                permuted += self.is_permuted[variable]
                is_wide = self.graph.upper[variable] - self.graph.lower[variable] > 1
                counted += i64(
                    is_wide and wiring.sum_starts[variable] < wiring.sum_starts[variable + 1]
                )
        family.is_permuted = 2 * permuted > len(family.members)
        family.is_counted = 2 * counted > len(family.members)
        if len(family.members) > 0:
            self.families = append(self.families, family)

    def _find_permutations(self) -> None:
        graph = self.graph
        for tally in graph.tallies:
            is_unshifted = True
            for offset in tally.offsets:
                is_unshifted = is_unshifted and offset == tally.offsets[0]
            for member in tally.members if is_unshifted else vec[i64]():
                if self.holder_bases[member] == NONE:
                    self.holder_bases[member] = tally.base + tally.offsets[0]
            if tally.is_distinct and tally.end_row - tally.first_row == len(tally.members):
                self._add_permutation(tally.members)
        wiring = self.evaluator.wiring
        cliques: dict[tuple[int, int], list[int]] = {}
        for variable in range(len(graph.lower) if len(wiring.rivals) > 0 else i64(0)):
            if wiring.roles[variable] & RIVALLED:
                equals: i64 = 0
                for place in range(
                    wiring.rival_starts[variable], wiring.rival_starts[variable + 1]
                ):
                    equals += i64(number_of(wiring.rivals[place]) == 0)
                bounds = (int(graph.lower[variable]), int(graph.upper[variable]))
                if equals >= bounds[1] - bounds[0] > 0:
                    cliques.setdefault(bounds, []).append(variable)
        for (lower, upper), members in cliques.items():
            if len(members) == upper - lower + 1:
                self._add_permutation(integers(members))

    def _add_permutation(self, members: vec[i64]) -> None:
        for member in members:
            if self.is_permuted[member]:
                return
        for member in members:
            self.is_permuted[member] = 1
        self.permutations.append(members)
