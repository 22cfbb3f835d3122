"""Runs a user's MiniZinc model on Gecode or Chuffed through MiniZinc, with the solver's library."""

import json
import subprocess
from collections.abc import Iterator
from typing import Any

from unanim.benchmarks.peers.protocol import Job, Outcome, status_of
from unanim.benchmarks.sources.minizinc import MiniZincFile
from unanim.errors import BackendError, UnsupportedError

PROOFS = ("OPTIMAL_SOLUTION", "UNSATISFIABLE", "ALL_SOLUTIONS")


def run_file(job: Job, model: MiniZincFile, solver: str, seed: int) -> Outcome:
    if model.parameters:
        raise UnsupportedError(f"{job.peer} takes the data of a MiniZinc model only from a file")
    if job.count:
        raise UnsupportedError("the peers do not count the solutions of MiniZinc files")
    command = ["minizinc", "--solver", solver, "--json-stream", "--compiler-statistics"]
    command += ["--output-mode", "json", "--output-objective", "-r", str(seed)]
    if model.free_search:
        command.append("-f")
    if job.time_limit is not None:
        command += ["--time-limit", str(max(int(job.time_limit * 1000), 1))]
    command += [str(file.absolute()) for file in (model.path, model.data) if file]
    try:
        done = subprocess.run(command, capture_output=True, check=False, encoding="utf-8")
    except UnicodeDecodeError as error:
        raise BackendError(f"MiniZinc's output for {model.path} is not UTF-8 text") from error
    found, exhausted, objective, statistics = False, False, None, dict[str, Any]()
    for message in _messages(done.stdout):
        if message["type"] == "solution":
            found, objective = True, message["output"]["json"].get("_objective")
        elif message["type"] == "statistics":
            statistics |= message["statistics"]
        elif message["type"] == "error" or message.get("status") == "ERROR":
            cause = message.get("message") or done.stderr[-300:]
            raise UnsupportedError(f"{job.peer} cannot run it: {cause}")
        elif message["type"] == "status":
            exhausted = message["status"] in PROOFS
    if done.returncode and not found:
        raise BackendError(f"MiniZinc failed: {done.stderr[-300:]}")
    build_s = min(float(statistics.get("flatTime", job.elapsed())), job.elapsed())
    return Outcome(
        status=status_of(found=found, exhausted=exhausted, optimising=objective is not None),
        objective=objective,
        bound=objective if exhausted else None,
        count=None,
        build_s=build_s,
        solve_s=job.elapsed() - build_s,
        solution=None,
        maximising=statistics.get("method") == "maximize",
    )


def _messages(printed: str) -> Iterator[dict[str, Any]]:
    """Some span several lines, and solvers add comments of their own between them."""
    decoder = json.JSONDecoder(strict=False)
    start = printed.find('{"type"')
    while start >= 0:
        try:
            message, end = decoder.raw_decode(printed, start)
            yield message
        except ValueError:
            end = start + 1
        start = printed.find('{"type"', end)
