"""The adapter for OR-Tools' CP-SAT."""

from importlib import import_module

from unanim.backend import Backend, Events, Request
from unanim.backends.cpsat.options import REFUTING_OPTIONS
from unanim.backends.support.installation import require_solver
from unanim.flat import FlatModel, Row
from unanim.support.clock import Clock, until_deadline
from unanim.support.tables import boxes_have_area, has_wildcards


class CpSatBackend(Backend):
    kinds = frozenset(
        {
            "absolute",
            "all_different",
            "circuit",
            "cumulative",
            "element",
            "forbidden_table",
            "inverse",
            "lookup",
            "maximum",
            "minimum",
            "no_overlap",
            "no_overlap_2d",
            "parity",
            "product",
            "quotient",
            "regular",
            "remainder",
            "subcircuit",
            "table",
        }
    )
    refuting_options = REFUTING_OPTIONS

    def __init__(self, variant: str = "") -> None:
        super().__init__(variant)
        require_solver("cpsat", variant, "cpsat.solving", "OR-Tools", "`pip install ortools`")

    def version(self) -> str:
        return f"CP-SAT {import_module('ortools').__version__}"

    def accepts(self, row: Row, flat: FlatModel) -> bool:
        match row.kind:
            case "quotient" | "remainder":
                # CP-SAT rounds towards zero, which is Python's rounding only from zero upwards.
                return flat.lower[int(row.arguments["dividend"])] >= 0
            case "table" | "forbidden_table":
                return not has_wildcards(row)
            case "no_overlap_2d":
                # CP-SAT loses solutions when a box can be flat.
                return boxes_have_area(flat, row)
        return row.kind in self.kinds

    def for_reals(self) -> Backend:
        from unanim.backends.reals.adapters import OrToolsReals

        return OrToolsReals(self)

    def run(self, flat: FlatModel, request: Request) -> Events:
        from unanim.backends.cpsat.solving import solve

        clock = Clock(request.deadline)
        return until_deadline(solve(flat, request, clock), request, clock)
