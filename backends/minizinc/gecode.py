"""FlatZinc for Gecode, naming its propagators directly.

MiniZinc then has nothing to flatten, and the library that Debian pairs with it, which decomposes
all-different, table and lex, is out of the way.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations

from unanim.flat import FlatModel, Row
from unanim.minizinc.writing.writer import STRENGTHS, Writer, array, is_narrow, span
from unanim.support.tables import Task, is_fixed, occupying_tasks, repeats_variable, truth

GECODE = "org.gecode.gecode"
MOST_ORDERED_TASKS = 60

TYPES = {
    "i": "int",
    "I": "array [int] of int",
    "v": "var int",
    "V": "array [int] of var int",
    "b": "var bool",
    "B": "array [int] of var bool",
    "s": "set of int",
}
PROPAGATORS = {
    "all_different": ("all_different_int", "V"),
    "all_different_offset": ("all_different_offset", "IV"),
    "bin_packing_load": ("gecode_bin_packing_load", "VVIi"),
    "circuit": ("gecode_circuit", "iV"),
    "cumulative": ("cumulatives", "VVVv"),
    "cumulative_optional": ("gecode_schedule_cumulative_optional", "VIIBi"),
    "diffn": ("gecode_nooverlap", "VVVV"),
    "disjunctive_optional": ("gecode_schedule_unary_optional", "VIB"),
    "global_cardinality": ("gecode_global_cardinality", "VIV"),
    "inverse": ("inverse_offsets", "ViVi"),
    "lex_less": ("array_int_lt", "VV"),
    "lex_lesseq": ("array_int_lq", "VV"),
    "regular": ("gecode_regular", "ViiIis"),
    "table": ("gecode_table_int", "VI"),
}


def _all_present(flat: FlatModel, tasks: list[Task]) -> bool:
    return all(truth(flat, task.present) for task in tasks)


class GecodeWriter(Writer):
    suffix = ".fzn"
    largest = 2**31 - 2
    hides_unreported = True
    # Gecode only checks that variables so marked have some value; it does not enumerate them.
    hidden_annotation = " :: var_is_introduced"

    @classmethod
    def accepts(cls, row: Row, flat: FlatModel) -> bool:
        arguments = row.arguments
        match row.kind:
            case "no_overlap" | "cumulative":
                safe = cls._takes_tasks(flat, occupying_tasks(flat, row), arguments.get("capacity"))
            case "no_overlap_2d":
                places, sizes = (
                    arguments["xs"] + arguments["ys"],
                    arguments["widths"] + arguments["heights"],
                )
                ends = [flat.upper[a] + flat.upper[b] for a, b in zip(places, sizes, strict=True)]
                safe = max(ends) <= cls.largest and not repeats_variable(flat, places + sizes)
            case "inverse":
                safe = not repeats_variable(flat, arguments["forward"] + arguments["backward"])
            case "bin_packing":
                safe = not repeats_variable(flat, arguments["bins"] + arguments["loads"])
            case "cardinality":
                safe = not repeats_variable(flat, arguments["variables"] + arguments["counts"])
            case "table":
                # Its propagator allocates by the width of the domains, and admits wrong rows
                # when a variable is repeated.
                scope = arguments["variables"]
                safe = all(is_narrow(flat, [v]) for v in scope) and not repeats_variable(
                    flat, scope
                )
            case _:
                safe = True
        return safe and super().accepts(row, flat)

    @classmethod
    def _takes_tasks(cls, flat: FlatModel, tasks: list[Task], capacity: int | None) -> bool:
        durations = [task.duration for task in tasks]
        demands = [task.demand for task in tasks if task.demand is not None]
        amounts = demands if capacity is None else [*demands, capacity]
        if repeats_variable(flat, [task.start for task in tasks] + durations + amounts):
            return False
        # Gecode would silently clip an end beyond its range.
        if any(flat.upper[t.start] + flat.upper[t.duration] > cls.largest for t in tasks):
            return False
        if not _all_present(flat, tasks):
            return all(is_fixed(flat, variable) for variable in durations + amounts)
        return all(is_fixed(flat, demand) for demand in demands)

    def _declare_predicate(self, name: str, signature: str) -> None:
        parameters = ", ".join(f"{TYPES[code]}: p{place}" for place, code in enumerate(signature))
        self.preamble[f"predicate {name}({parameters});"] = None

    def check_sum(self, variables: list[int], coefficients: list[int]) -> None:
        """Gecode adds in 64 bits, and reports the sums that would not fit."""

    def post_implied(self, guard: str, name: str, arguments: str) -> None:
        if name == "int_lin_ne":
            # Gecode's reified disequality is wrong on Booleans whose coefficients share a factor.
            equal = self.declare("bool")
            self.post("int_lin_eq_reif", arguments, equal)
            self.post("bool_clause", "[]", array([guard, equal]))
            return
        self._declare_predicate(f"{name}_imp", "IVib" if "_lin_" in name else "vvb")
        self.post(f"{name}_imp", arguments, guard)

    def post_global(self, name: str, *arguments: object, annotation: str = "") -> None:
        propagator, signature = PROPAGATORS[name]
        self._declare_predicate(propagator, signature)
        self.post(propagator, *arguments, annotation=annotation)

    def matrix(self, cells: list[int], width: int) -> str:
        return array(cells)

    def output(self, reported: Sequence[str]) -> str:
        size = f"1..{len(reported)}"
        return f"array [{size}] of var int: solution :: output_array([{size}]) = {array(reported)};"

    @cached_property
    def _suits_matching(self) -> bool:
        """Régin's matching pays where several permutations cross, as in a Latin square."""
        rows = [row.arguments for row in self.flat.rows if row.kind == "all_different"]
        return len(rows) > 1 and all(
            not any(row["offsets"])
            and is_narrow(self.flat, row["variables"])
            and len(span(self.flat, row["variables"])) <= len(row["variables"])
            for row in rows
        )

    def all_different(self, variables: list[int], offsets: list[int], strength: str) -> None:
        if strength == "auto" and self._suits_matching:
            strength = "domain"
        terms, annotation = self.integers(variables), STRENGTHS.get(strength, "")
        if any(offsets):
            ends = [
                side[v] + o
                for v, o in zip(variables, offsets, strict=True)
                for side in (self.flat.lower, self.flat.upper)
            ]
            self.check(ends, "a variable or sub-expression")
            self.post_global(
                "all_different_offset", self.numbers(offsets), terms, annotation=annotation
            )
        else:
            self.post_global("all_different", terms, annotation=annotation)

    def inverse(self, forward: list[int], backward: list[int]) -> None:
        self.post_global("inverse", self.integers(forward), 0, self.integers(backward), 0)

    def circuit(self, successors: list[int]) -> None:
        self.post_global("circuit", 0, self.integers(successors), annotation=STRENGTHS["domain"])

    def bin_packing(self, bins: list[int], sizes: list[int], loads: list[int]) -> None:
        self.check([sum(sizes)], "the total size of the items")
        self.post_global(
            "bin_packing_load", self.integers(loads), self.integers(bins), array(sizes), 0
        )

    def no_overlap_2d(
        self, xs: list[int], ys: list[int], widths: list[int], heights: list[int]
    ) -> None:
        self.post_global("diffn", *map(self.integers, (xs, widths, ys, heights)))

    def resource(self, tasks: list[Task], capacity: int | None) -> None:
        starts = self.integers(task.start for task in tasks)
        durations = self.integers(task.duration for task in tasks)
        demands = array(map(self.demand, tasks))
        limit = 1 if capacity is None else self.integer(capacity)
        if not _all_present(self.flat, tasks):
            present = self.booleans(task.present for task in tasks)
            if capacity is None:
                self.post_global("disjunctive_optional", starts, durations, present)
            else:
                self.post_global("cumulative_optional", starts, durations, demands, present, limit)
            return
        self.post_global("cumulative", starts, durations, demands, limit)
        if capacity is None and len(tasks) <= MOST_ORDERED_TASKS:
            self._order(tasks)

    def _order(self, tasks: list[Task]) -> None:
        """Deciding which of two tasks runs first makes a far smaller tree than fixing starts."""
        for pair in combinations(tasks, 2):
            first = self.declare("bool")
            second = self.declare("bool")
            self.post("bool_not", first, second)
            self.order_literals.append(first)
            for literal, (early, late) in ((first, pair), (second, pair[::-1])):
                terms = self.integers([early.start, early.duration, late.start])
                self.post("int_lin_le_reif", "[1,1,-1]", terms, 0, literal)
