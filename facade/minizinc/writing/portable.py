"""MiniZinc source that calls the standard library, which each solver redefines as it sees fit."""

from collections.abc import Sequence

from unanim.flat import FlatModel, Row
from unanim.minizinc.writing.writer import STRENGTHS, Writer, array, value_set
from unanim.support.tables import Task, truth


class PortableWriter(Writer):
    kinds = Writer.kinds | {"all_different_except", "subcircuit"}
    suffix = ".mzn"
    # Solvers do not declare their range and some, like Chuffed, overflow 32 bits silently.
    largest = 500_000_000

    @classmethod
    def accepts(cls, row: Row, flat: FlatModel) -> bool:
        # Chuffed fails on these two forms.
        if row.kind in ("quotient", "remainder") and flat.lower[row.arguments["result"]] < 0:
            return False
        if row.kind == "regular" and len(row.arguments["variables"]) < 2:
            return False
        return super().accepts(row, flat)

    def check_sum(self, variables: list[int], coefficients: list[int]) -> None:
        lower, upper = self.flat.lower, self.flat.upper
        terms = zip(variables, coefficients, strict=True)
        self.check([sum(abs(c) * max(-lower[v], upper[v]) for v, c in terms)], "a sum")

    def post_implied(self, guard: str, name: str, arguments: str) -> None:
        self.post(f"{guard} -> {name}", arguments)

    def equate(self, boolean: str, integer: str) -> None:
        """After the predicate `bool2int`, MiniZinc 2.6 may drop a variable that is still in use."""
        self.post(f"{integer} = bool2int", boolean)

    def post_global(self, name: str, *arguments: object, annotation: str = "") -> None:
        # One file for each: Debian's globals.mzn does not compile with every solver's library.
        self.preamble[f'include "{name}.mzn";'] = None
        self.post(name, *arguments, annotation=annotation)

    def matrix(self, cells: list[int], width: int) -> str:
        return f"array2d(1..{len(cells) // width},1..{width},{array(cells)})"

    def output(self, reported: Sequence[str]) -> str:
        return (
            f"array [1..{len(reported)}] of var int: solution :: add_to_output = {array(reported)};"
        )

    def _from_zero(self, variables: list[int]) -> str:
        return f"array1d(0..{len(variables) - 1},{self.integers(variables)})"

    def all_different(self, variables: list[int], offsets: list[int], strength: str) -> None:
        terms = array(map(self.shifted, variables, offsets))
        self.post_global("all_different", terms, annotation=STRENGTHS.get(strength, ""))

    def all_different_except(self, variables: list[int], ignored: list[int]) -> None:
        self.check(list(ignored))
        self.post_global("alldifferent_except", self.integers(variables), value_set(ignored))

    def inverse(self, forward: list[int], backward: list[int]) -> None:
        self.post_global("inverse", self._from_zero(forward), self._from_zero(backward))

    def circuit(self, successors: list[int]) -> None:
        self.post_global("circuit", array(self.shifted(successor, 1) for successor in successors))

    def subcircuit(self, successors: list[int]) -> None:
        self.post_global(
            "subcircuit", array(self.shifted(successor, 1) for successor in successors)
        )

    def bin_packing(self, bins: list[int], sizes: list[int], loads: list[int]) -> None:
        self.check([sum(sizes)], "the total size of the items")
        self.post_global(
            "bin_packing_load", self._from_zero(loads), self.integers(bins), array(sizes)
        )

    def no_overlap_2d(
        self, xs: list[int], ys: list[int], widths: list[int], heights: list[int]
    ) -> None:
        self.post_global("diffn", *map(self.integers, (xs, ys, widths, heights)))

    def resource(self, tasks: list[Task], capacity: int | None) -> None:
        starts = self.integers(task.start for task in tasks)
        durations = self.integers(task.duration for task in tasks)
        if capacity is None and all(truth(self.flat, task.present) for task in tasks):
            self.post_global("disjunctive", starts, durations)
            return
        # An absent task is one that demands nothing.
        demands = array(
            f"{self.demand(task)}*{self.boolean(task.present)}".removesuffix("*true")
            for task in tasks
        )
        limit = 1 if capacity is None else self.integer(capacity)
        self.post_global("cumulative", starts, durations, demands, limit)
