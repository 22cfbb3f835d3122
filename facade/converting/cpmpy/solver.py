"""This library as one of CPMpy's solvers."""

from __future__ import annotations

from contextlib import closing
from importlib import metadata
from time import monotonic
from typing import Any

from cpmpy.exceptions import NotSupportedError
from cpmpy.expressions.utils import flatlist
from cpmpy.solvers.solver_interface import ExitStatus, SolverInterface, SolverStatus
from cpmpy.solvers.utils import SolverLookup
from cpmpy.transformations.get_variables import get_variables

from unanim.converting.cpmpy.conversion import Conversion
from unanim.errors import TimeLimitError
from unanim.result import Result, Status

NAME = "unanim"
_STATUSES = {
    Status.OPTIMAL: ExitStatus.OPTIMAL,
    Status.FEASIBLE: ExitStatus.FEASIBLE,
    Status.INFEASIBLE: ExitStatus.UNSATISFIABLE,
}


class CpmpySolver(SolverInterface):  # type: ignore[misc]
    """The subsolver is a back end, and a solve takes the settings of `Model.solve`."""

    @staticmethod
    def supported() -> bool:
        return True

    @classmethod
    def version(cls) -> str:
        return metadata.version("unanim")

    def __init__(self, cpm_model: Any = None, subsolver: str | None = None) -> None:
        self._backend = subsolver
        self._conversion = Conversion()
        self._assumptions: list[Any] = []
        self._settings: dict[str, Any] = {}
        super().__init__(name=NAME, cpm_model=cpm_model)

    @property
    def native_model(self) -> Any:
        return self._conversion.finished()

    def solver_var(self, cpm_var: Any) -> Any:
        return self._converted(cpm_var)

    def _converted(self, item: Any) -> Any:
        get_variables(getattr(item, "vars", item), collect=self.user_vars)
        return self._conversion.convert(item)

    def add(self, cpm_expr: Any) -> CpmpySolver:
        get_variables(cpm_expr, collect=self.user_vars)
        self._conversion.add(cpm_expr)
        return self

    def objective(self, expr: Any, minimize: bool) -> None:
        self._conversion.optimise(self._converted(expr), minimize)

    def has_objective(self) -> bool:
        return self.native_model.sense is not None

    def solution_hint(self, cpm_vars: Any, vals: Any) -> None:
        variables = self._converted(flatlist([cpm_vars]))
        self.native_model.hint(dict(zip(variables, flatlist([vals]), strict=True)))

    def solve(
        self,
        time_limit: float | None = None,
        assumptions: Any = None,
        display: Any = None,
        **settings: Any,
    ) -> bool:
        self._assumptions = [] if assumptions is None else list(assumptions)
        self._settings = self._begin(time_limit, settings)
        self._settings["assume"] = self._converted(self._assumptions)
        if display is None:
            result = self.native_model.solve(**self._settings)
        else:
            with closing(self.native_model.improving(**self._settings)) as stream:
                for better in stream:
                    self._store(better)
                    self.print_display(display)
            result = stream.result
        self._store(result)
        self._end(_STATUSES.get(result.status, ExitStatus.UNKNOWN))
        return bool(result)

    def solveAll(
        self,
        display: Any = None,
        time_limit: float | None = None,
        solution_limit: int | None = None,
        call_from_model: bool = False,
        **settings: Any,
    ) -> int:
        """With an objective, it lists the optimal solutions."""
        settings = self._begin(time_limit, settings)
        self._store(None)
        found = 0
        try:
            for result in self.native_model.solutions(
                limit=solution_limit, optimal=self.has_objective(), **settings
            ):
                found += 1
                self._store(result)
                self.print_display(display)
        except TimeLimitError:
            self._end(ExitStatus.FEASIBLE if found else ExitStatus.UNKNOWN)
        else:
            finished = ExitStatus.OPTIMAL if found else ExitStatus.UNSATISFIABLE
            self._end(ExitStatus.FEASIBLE if found == solution_limit else finished)
        return found

    def get_core(self) -> list[Any]:
        if self.cpm_status.exitstatus != ExitStatus.UNSATISFIABLE:
            raise NotSupportedError("get_core() needs a solve that found the model unsatisfiable")
        explanation = self.native_model.explain(repairs=False, **self._settings)
        blamed = {id(member.expression) for member in explanation.conflict}
        pairs = zip(self._assumptions, self._settings["assume"], strict=True)
        return [theirs for theirs, ours in pairs if id(ours) in blamed or not blamed]

    def _begin(self, time_limit: float | None, settings: dict[str, Any]) -> dict[str, Any]:
        if time_limit is not None and time_limit <= 0:
            raise ValueError("the time limit must be positive")
        # CPMpy's tools put variables straight into this set.
        self._conversion.convert([v for v in self.user_vars if v.name not in self._conversion.ids])
        self._started = monotonic()
        return {"backend": self._backend, "time_limit": time_limit, "progress": False, **settings}

    def _end(self, status: Any) -> None:
        self.cpm_status = SolverStatus(self.name)
        self.cpm_status.exitstatus = status
        self.cpm_status.solve_time = monotonic() - self._started

    def _store(self, result: Result | None) -> None:
        """CPMpy keeps a solution on its variables."""
        values, ids = result.values if result else None, self._conversion.ids
        self.objective_value_ = result.objective if result else None
        for variable in self.user_vars:
            kind = bool if variable.is_bool() else int
            variable._value = None if values is None else kind(values[ids[variable.name]])


def register() -> None:
    """Let CPMpy find this solver as `unanim`, and a back end as in `unanim:native`."""
    # CPMpy has no entry point for solvers, only this method that lists them.
    known = SolverLookup.base_solvers()
    if NAME not in dict(known):
        SolverLookup.base_solvers = classmethod(lambda _: [*known, (NAME, CpmpySolver)])
