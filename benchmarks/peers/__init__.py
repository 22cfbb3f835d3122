"""Hand-written models that bypass the facade, each tuned for its solver on one worker."""

from functools import cache

from unanim.benchmarks.peers.protocol import Job, Outcome, Peer
from unanim.errors import ModelError, UnsupportedError
from unanim.models import Instance

__all__ = ["NAMES", "PROBLEMS", "Outcome", "load", "run"]

NAMES = ("peer:cpsat", "peer:gecode", "peer:chuffed")
PROBLEMS = ("colouring", "golomb", "jobshop", "knapsack", "queens", "rcpsp", "sudoku", "tsp")


def load(peer: str) -> str:
    """Get the solver ready, so that no timing includes that, and return its version."""
    return _peer(peer).version


def run(
    peer: str,
    problem: str,
    instance: Instance,
    *,
    count: bool = False,
    time_limit: float | None = None,
    seed: int = 0,
) -> Outcome:
    """Solve the instance, or count its solutions. The time limit covers building too."""
    if problem not in PROBLEMS:
        raise UnsupportedError(f"{peer} has no model of {problem}")
    solver = _peer(peer)
    return solver.run(Job(problem, instance, count, time_limit, seed))


@cache
def _peer(name: str) -> Peer:
    if name not in NAMES:
        raise ModelError(f"no peer is named {name!r}; there are {', '.join(NAMES)}")
    if name == "peer:cpsat":
        from unanim.benchmarks.peers.cpsat import CpSatPeer

        return CpSatPeer()
    from unanim.benchmarks.peers.minizinc import MiniZincPeer

    return MiniZincPeer(name.removeprefix("peer:"))
