"""One way to state a model for unanim and for CPMpy, so that each feature is written once."""

import time
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import unanim as cp
from unanim.harness.verdict import Answer, RunStatus, Sense

Shape = int | tuple[int, ...]
UNFINISHED_COUNT = Answer(RunStatus.UNKNOWN, counting=True)


class Library(ABC):
    """One new model. Whatever it solves, it solves on one worker."""

    model: Any
    functions: Any
    """Its global constraints and functions, under our names."""

    def __init__(self, backend: str, time_limit: float, seed: int) -> None:
        self.backend = backend
        self.time_limit = time_limit
        self.seed = seed

    @abstractmethod
    def integer(self, lower: int, upper: int) -> Any: ...

    @abstractmethod
    def boolean(self) -> Any: ...

    @abstractmethod
    def integers(self, lower: int, upper: int, shape: Shape) -> Any: ...

    @abstractmethod
    def booleans(self, shape: Shape) -> Any: ...

    @abstractmethod
    def load(self) -> float:
        """Hand the model to CP-SAT, and give the seconds of this call that were not for that."""

    @abstractmethod
    def solve(self) -> Answer: ...

    @abstractmethod
    def values(self, variables: Any) -> Any:
        """Those of the last solution."""

    @abstractmethod
    def count(self) -> Answer: ...

    @abstractmethod
    def each(self, variables: Any, take: Callable[[Any], object]) -> Answer:
        """Pass on these variables' values in each solution."""

    @abstractmethod
    def check(self, variables: Any, values: list[int]) -> bool: ...

    @abstractmethod
    def conflict(self) -> int | None:
        """The size of a minimal conflict, unless time ran out."""

    @abstractmethod
    def save_and_load(self, path: Path) -> Any: ...


class Unanim(Library):
    model: cp.Model
    functions = cp

    def __init__(self, backend: str, time_limit: float, seed: int) -> None:
        super().__init__(backend, time_limit, seed)
        self.model = cp.Model()
        self.settings: dict[str, Any] = {
            "backend": backend,
            "time_limit": time_limit,
            "seed": seed,
            "workers": 1,
        }

    def integer(self, lower: int, upper: int) -> Any:
        return self.model.int_var(lower, upper)

    def boolean(self) -> Any:
        return self.model.bool_var()

    def integers(self, lower: int, upper: int, shape: Shape) -> Any:
        return self.model.int_vars(lower, upper, shape)

    def booleans(self, shape: Shape) -> Any:
        return self.model.bool_vars(shape)

    def load(self) -> float:
        started = time.perf_counter()
        result = self.model.solve("cpsat", options={"max_deterministic_time": 0})
        return time.perf_counter() - started - float(result.stats["translate_s"])

    def solve(self) -> Answer:
        self.result = result = self.model.solve(**self.settings)
        sense = Sense.of(self.model.sense)
        return Answer(RunStatus(result.status), sense, result.objective, result.bound)

    def values(self, variables: Any) -> Any:
        return self.result[variables]

    def count(self, on: object = None) -> Answer:
        try:
            return Answer.counted(self.model.count(on, **self.settings))
        except cp.TimeLimitError:
            return UNFINISHED_COUNT

    def each(self, variables: Any, take: Callable[[Any], object]) -> Answer:
        count = 0
        try:
            for solution in self.model.solutions(**self.settings):
                take(solution[variables])
                count += 1
        except cp.TimeLimitError:
            return UNFINISHED_COUNT
        return Answer.counted(count)

    def check(self, variables: Any, values: list[int]) -> bool:
        return self.model.check(values)

    def conflict(self) -> int | None:
        explanation = self.model.explain(repairs=False, **self.settings)
        return len(explanation.conflict) if explanation.minimal else None

    def save_and_load(self, path: Path) -> Any:
        self.model.save(path)
        return cp.load(path)


class CPMpy(Library):
    """On CP-SAT, which is its default."""

    def __init__(self, backend: str, time_limit: float, seed: int) -> None:
        import cpmpy

        super().__init__(backend, time_limit, seed)
        self.cpmpy = cpmpy
        self.model = cpmpy.Model()
        self.settings = {
            "solver": "ortools",
            "time_limit": time_limit,
            "random_seed": seed,
            "num_workers": 1,
        }
        self.functions = SimpleNamespace(
            **{ours: getattr(cpmpy, theirs) for ours, theirs in SAME_IN_CPMPY.items()},
            cumulative=lambda starts, durations, demands, capacity: cpmpy.Cumulative(
                starts, durations, None, demands, capacity
            ),
        )

    def integer(self, lower: int, upper: int) -> Any:
        return self.cpmpy.intvar(lower, upper)

    def boolean(self) -> Any:
        return self.cpmpy.boolvar()

    def integers(self, lower: int, upper: int, shape: Shape) -> Any:
        return self.cpmpy.intvar(lower, upper, shape)

    def booleans(self, shape: Shape) -> Any:
        return self.cpmpy.boolvar(shape)

    def load(self) -> float:
        self.loaded = self.cpmpy.SolverLookup.get("ortools", self.model)
        return 0.0

    def solve(self) -> Answer:
        if not self.model.solve(**self.settings):
            return Answer(RunStatus.INFEASIBLE if self._ended("UNSAT") else RunStatus.UNKNOWN)
        if not self.model.has_objective():
            return Answer(RunStatus.FEASIBLE)
        sense = Sense.MINIMIZE if self.model.objective_is_min else Sense.MAXIMIZE
        status = RunStatus.OPTIMAL if self._ended("OPTIMAL") else RunStatus.FEASIBLE
        return Answer(status, sense, int(self.model.objective_value()))

    def _ended(self, how: str) -> bool:
        return bool(self.model.status().exitstatus.name.startswith(how))

    def values(self, variables: Any) -> Any:
        return variables.value()

    def count(self, display: Callable[[], object] | None = None) -> Answer:
        count = self.model.solveAll(display=display, **self.settings)
        return Answer.counted(count) if self._ended("OPTIMAL") else UNFINISHED_COUNT

    def each(self, variables: Any, take: Callable[[Any], object]) -> Answer:
        return self.count(lambda: take(variables.value()))

    def check(self, variables: Any, values: list[int]) -> bool:
        for variable, value in zip(variables, values, strict=True):
            variable._value = value  # it has no public way to assign
        return all(constraint.value() for constraint in self.model.constraints)

    def conflict(self) -> int | None:
        from cpmpy.tools.explain import mus

        return len(mus(self.model.constraints))

    def save_and_load(self, path: Path) -> Any:
        self.model.to_file(path)
        with warnings.catch_warnings(action="ignore"):  # about the names of its variables
            return self.cpmpy.Model.from_file(path)


SAME_IN_CPMPY = {
    "all_different": "AllDifferent",
    "all_equal": "AllEqual",
    "among": "Among",
    "cardinality": "GlobalCardinalityCount",
    "circuit": "Circuit",
    "count": "Count",
    "count_distinct": "NValue",
    "decreasing": "Decreasing",
    "element": "Element",
    "increasing": "Increasing",
    "inverse": "Inverse",
    "lex_chain": "LexChainLess",
    "lex_less": "LexLess",
    "max": "Maximum",
    "mdd": "MDD",
    "member": "InDomain",
    "min": "Minimum",
    "no_overlap": "NoOverlap",
    "regular": "Regular",
    "reservoir": "Reservoir",
    "sum": "sum",
    "table": "Table",
    "value_precedence": "Precedence",
    "xor": "Xor",
}
