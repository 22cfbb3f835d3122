"""Measures what further workers gain and cost: `python -m unanim.benchmarks.scaling [ADDRESS]`."""

import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter, process_time

import unanim as cp
from unanim.models.queens import Queens
from unanim.models.sudoku import Sudoku, make
from unanim.solving.run import Run

QUEENS, SOLUTIONS = 14, 365_596
PUZZLES = 10_000
SMALL_RUNS = 500


def seconds_of(action: Callable[[], object]) -> float:
    started = perf_counter()
    action()
    return perf_counter() - started


def small_model() -> None:
    model = Queens(16).build().model
    times: dict[str, list[float]] = {"native": [], "auto": []}
    for _ in range(SMALL_RUNS):
        for backend, taken in times.items():
            taken.append(seconds_of(partial(model.solve, backend)))
    for backend, taken in times.items():
        print(f"16 queens, {backend}: median {1000 * statistics.median(taken):.3f} ms")


def count(workers: int, address: str | None = None) -> None:
    run = Run(Queens(QUEENS).build().model._problem, workers=workers, executor=address)
    started, own_started = perf_counter(), process_time()
    if (found := run.count(None)) != SOLUTIONS:
        raise cp.BackendError(f"{QUEENS} queens have {SOLUTIONS} solutions, not {found}")
    seconds, own, stats = perf_counter() - started, process_time() - own_started, run.result().stats
    print(f"Counting {QUEENS} queens, {address or f'workers={workers}'}: {seconds:.2f} s")
    if tasks := stats.get("tasks"):
        print(
            f"  {stats['subproblems']} subproblems, {stats['searching_us'] / 1e6:.2f} s of search, "
            f"{stats['splitting_us'] / stats['subproblems']:.0f} µs each to split off and load\n"
            f"  {tasks} tasks of {stats['tasks_us'] / tasks / 1000:.0f} ms on average and "
            f"{stats['longest_task_us'] / 1000:.0f} ms at most; {own:.2f} s of CPU in the caller"
        )


def model_of(puzzle: Sudoku) -> cp.Model:
    return puzzle.build().model


def sudokus(workers: int) -> None:
    puzzles = make(count=PUZZLES, blanks=65)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "puzzles.txt")
        path.write_text("".join("".join(map(str, each.givens.flat)) + "\n" for each in puzzles))
        command = [sys.executable, "-m", "unanim.cli", "solve", "sudoku", "--data", str(path)]
        command += ["--workers", str(workers)]
        with Path(folder, "solved.txt").open("w") as output:
            seconds = seconds_of(partial(subprocess.run, command, stdout=output, check=True))
    print(f"A file of {PUZZLES:,} sudokus, workers={workers}: {seconds:.2f} s, the whole process")
    results = cp.solve_many([partial(model_of, each) for each in puzzles], workers=workers)
    print(f"  solve_many: {seconds_of(partial(sum, map(bool, results))):.2f} s")


def main(address: str | None = None) -> None:
    if address is not None:
        count(1, address)
        return
    small_model()
    for measure in (count, sudokus):
        for workers in (1, 2):
            measure(workers)


if __name__ == "__main__":
    main(*sys.argv[1:2])
