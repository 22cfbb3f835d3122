"""Times building large models through the facade, beside the same by hand in OR-Tools.

Run it as `python -m unanim.benchmarks.building`. Nothing is solved; times are CPU seconds.
"""

import gc
import importlib.util
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import isqrt
from typing import Any

import numpy as np
from rich.console import Console
from rich.table import Table

import unanim as cp
from unanim.backend import Events, Finished, Request
from unanim.backends.cpsat import CpSatBackend
from unanim.backends.cpsat.translation import translate
from unanim.benchmarks.peers import builders
from unanim.flat import FlatModel
from unanim.models.base.checks import Integers
from unanim.support.clock import Clock

TERMS = 1_000_000
REPEATS = 3
TIMED_IMPORT = "import time; t = time.process_time(); import {}; print(time.process_time() - t)"


@dataclass(frozen=True)
class Measurement:
    case: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None


class LoadOnly(CpSatBackend):
    """The CP-SAT adapter, stopped where it would start to solve."""

    loaded: Any

    def run(self, flat: FlatModel, request: Request) -> Events:
        self.loaded = translate(flat, flat.objective, request.hint, Clock(None)).message
        yield Finished(exhausted=False)


def load(model: cp.Model) -> Any:
    """CP-SAT's own form of the model."""
    backend = LoadOnly()
    model.solve(backend=backend)
    return backend.loaded


def assignment(costs: Integers) -> cp.Model:
    model = cp.Model()
    chosen = model.bool_vars(costs.shape)
    model.add(chosen.sum(axis=0) == 1, chosen.sum(axis=1) == 1)
    model.minimize((chosen * costs).sum())
    return model


def inequalities(variables: int, triples: list[list[int]]) -> cp.Model:
    model = cp.Model()
    values = [model.int_var(0, 100) for _ in range(variables)]
    for a, b, c in triples:
        model.add(values[a] + 2 * values[b] <= values[c] + 50)
    return model


def built_in_sum(terms: int) -> cp.Model:
    model = cp.Model()
    model.add(sum(model.bool_var() for _ in range(terms)) <= terms // 2)
    return model


def measure(terms: int = TERMS, repeats: int = REPEATS) -> Iterator[Measurement]:
    """Each case at about this many terms, as the best of some repeats."""

    def timed(work: Callable[[], object]) -> float:
        return min(_cpu_seconds(work) for _ in range(repeats))

    random = np.random.RandomState(0)
    side = isqrt(terms // 3)
    costs = random.randint(1, 100, (side, side))
    yield Measurement(
        f"{side} x {side} assignment",
        timed(lambda: load(assignment(costs))),
        "OR-Tools by hand",
        timed(lambda: builders.assignment(costs)),
    )

    rows, variables = terms * 333 // 1000, terms // 100
    triples = random.randint(0, variables, (rows, 3)).tolist()
    yield Measurement(
        f"{rows:,} times a + 2*b <= c + 50",
        timed(lambda: load(inequalities(variables, triples))),
        "OR-Tools by hand",
        timed(lambda: builders.inequalities(variables, triples)),
    )

    few = terms // 10
    yield Measurement(f"built-in sum of {few:,}", timed(lambda: load(built_in_sum(few))))
    yield Measurement(f"built-in sum of {terms:,}", timed(lambda: load(built_in_sum(terms))))

    ours = _import_seconds("unanim", repeats)
    if importlib.util.find_spec("cpmpy") is None:
        yield Measurement("import", ours, "CPMpy is not installed")
    else:
        yield Measurement("import", ours, "CPMpy", _import_seconds("cpmpy", repeats))


def _cpu_seconds(work: Callable[[], object]) -> float:
    gc.collect()
    started = time.process_time()
    built = work()
    seconds = time.process_time() - started
    del built  # only now, so that freeing it is not timed
    return seconds


def _import_seconds(module: str, repeats: int) -> float:
    command = [sys.executable, "-c", TIMED_IMPORT.format(module)]
    return min(float(subprocess.check_output(command)) for _ in range(repeats))


def main() -> None:
    table = Table("case", "unanim", "peer", "its time", "speed-up", caption="CPU seconds")
    for row in measure():
        cells = [row.case, f"{row.seconds:.3f}", row.peer]
        if row.peer_seconds is not None:
            cells += [f"{row.peer_seconds:.3f}", f"{row.peer_seconds / row.seconds:.1f}x"]
        table.add_row(*cells)
    Console().print(table)


if __name__ == "__main__":
    main()
