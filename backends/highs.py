"""The adapter for HiGHS, which takes every model that can be written as linear rows."""

from importlib import import_module
from typing import Any

from unanim.backend import Events, Request
from unanim.backends.reals.adapters import Bounds, RealBackend, by_highs
from unanim.backends.reals.program import Program
from unanim.backends.support.installation import require_solver
from unanim.errors import UnsupportedError
from unanim.flat import FlatModel
from unanim.support.clock import Clock


class HighsBackend(RealBackend):
    """Its options are those of HiGHS."""

    def __init__(self, variant: str = "") -> None:
        super().__init__(variant)
        require_solver(
            "highs", variant, "reals.highs", "highspy", "`pip install 'highspy>=1.16.1'`"
        )

    def version(self) -> str:
        return f"HiGHS {import_module('highspy').Highs().version()}"

    def search(
        self, program: Program, lower: Bounds, upper: Bounds, clock: Clock, request: Request
    ) -> Events:
        return by_highs(linear(program), (lower, upper), clock, request)

    def reduced_costs(self, flat: FlatModel) -> Any:
        """Of each variable of a linear program that has an optimum."""
        from unanim.backends.reals.prices import reduced_costs

        return reduced_costs(Program(flat, Clock(None)))

    def program_file(self, flat: FlatModel, factor: float, constant: int) -> Any:
        from unanim.backends.reals.files import file_of

        return file_of(linear(Program(flat, Clock(None))), factor, constant)

    def read_program_file(self, text: str, kind: str) -> Any:
        from unanim.backends.reals.files import read

        return read(text, kind)


def linear(program: Program) -> Program:
    if program.functions:
        raise UnsupportedError(
            "the model is not linear, and HiGHS takes a product only if one factor is an integer "
            "with under 2**20 values: use native"
        )
    return program
