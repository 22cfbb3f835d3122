"""Runs a user's MiniZinc model on Gecode or Chuffed through MiniZinc, with the solver's library."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from unanim.benchmarks.peers.minizinc.solver import MiniZincPeer
from unanim.benchmarks.peers.protocol import Job, Outcome, status_of
from unanim.errors import BackendError, UnsupportedError

PROOFS = ("OPTIMAL_SOLUTION", "UNSATISFIABLE", "ALL_SOLUTIONS")


def run_files(peer: MiniZincPeer, job: Job, files: list[Path], free_search: bool) -> Outcome:
    if job.count:
        raise UnsupportedError("the peers do not count the solutions of MiniZinc files")
    command = ["minizinc", "--solver", peer.id, "--json-stream", "--compiler-statistics"]
    command += ["--output-mode", "json", "--output-objective", "-r", str(peer.seed(job))]
    if free_search:
        command.append("-f")
    if job.time_limit is not None:
        command += ["--time-limit", str(max(int(job.time_limit * 1000), 1))]
    command += [str(file.absolute()) for file in files]
    done = subprocess.run(command, capture_output=True, check=False)
    found, exhausted, objective, statistics = False, False, None, dict[str, Any]()
    for message in _messages(done.stdout.decode(errors="replace")):
        if message["type"] == "solution":
            found, objective = True, message["output"]["json"].get("_objective")
        elif message["type"] == "statistics":
            statistics |= message["statistics"]
        elif message["type"] == "error" or message.get("status") == "ERROR":
            cause = message.get("message") or done.stderr.decode(errors="replace")[-300:]
            raise UnsupportedError(f"{peer.version} cannot run it: {cause}")
        elif message["type"] == "status":
            exhausted = message["status"] in PROOFS
    if done.returncode and not found:
        raise BackendError(f"MiniZinc failed: {done.stderr.decode(errors='replace')[-300:]}")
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
