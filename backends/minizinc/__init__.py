"""The adapter for MiniZinc and any solver registered with it."""

from typing import Any

from unanim.backend import Backend, Events, Request
from unanim.backends.minizinc.gecode import GECODE, GecodeWriter
from unanim.backends.minizinc.solving import Run
from unanim.errors import BackendError
from unanim.flat import FlatModel, Row
from unanim.minizinc.program import find_driver
from unanim.minizinc.writing.portable import PortableWriter
from unanim.minizinc.writing.writer import Writer
from unanim.support.clock import Clock, until_deadline


def _solver(driver: Any, name: str) -> Any:
    for refresh in (False, True):
        solvers = driver.available_solvers(refresh)
        if name in solvers:
            return solvers[name][0]
    known = sorted({solver.id.split(".")[-1] for tagged in solvers.values() for solver in tagged})
    hint = "; install it with `apt install flatzinc`" if name == "gecode" else ""
    raise BackendError(f"MiniZinc has no solver {name!r}, only {', '.join(known) or 'none'}{hint}")


class MiniZincBackend(Backend):
    """The variant is a solver's id, the id's last part or a tag; Gecode by default."""

    kinds = GecodeWriter.kinds

    def __init__(self, variant: str = "") -> None:
        super().__init__(variant)
        self.driver = find_driver("the minizinc back end")
        self.solver = _solver(self.driver, variant or "gecode")
        self.writer: type[Writer] = GecodeWriter if self.solver.id == GECODE else PortableWriter

    def version(self) -> str:
        driver_version = ".".join(map(str, self.driver.parsed_version))
        return f"MiniZinc {driver_version} with {self.solver.name} {self.solver.version}"

    def accepts(self, row: Row, flat: FlatModel) -> bool:
        return self.writer.accepts(row, flat)

    def for_reals(self) -> Backend:
        from unanim.backends.minizinc.reals import MiniZincReals

        return MiniZincReals(self, self.driver.executable, self.solver)

    def run(self, flat: FlatModel, request: Request) -> Events:
        clock = Clock(request.deadline)
        run = Run(self.driver.executable, self.solver, self.writer, flat, request, clock)
        return until_deadline(run.events(), request, clock)
