"""Hand-written models that bypass the facade, each tuned for its solver on one worker."""

from functools import cache

from unanim.benchmarks import plans
from unanim.benchmarks.peers.minizinc.files import run_files
from unanim.benchmarks.peers.minizinc.solver import MiniZincPeer
from unanim.benchmarks.peers.protocol import Job, Outcome, Peer
from unanim.benchmarks.sources.minizinc import MiniZincFile
from unanim.errors import ModelError, UnsupportedError
from unanim.models import Instance

__all__ = ["NAMES", "PROBLEMS", "Outcome", "load", "run"]

NAMES = ("peer:cpsat", "peer:gecode", "peer:chuffed", "peer:pyjobshop")
PROBLEMS = ("colouring", "golomb", "jobshop", "knapsack", "queens", "rcpsp", "sudoku", "tsp")
ONLY_FOR = {"peer:cpsat": ("cvrp", "rostering")}
SIDE_RULES = ("fixed_edges", "max_distance", "max_duration", "perturbation")
"""Fields of instances that no peer models."""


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
    workers: int = 1,
) -> Outcome:
    """Solve the instance, or count its solutions. The time limit covers building too."""
    solver = _peer(peer)
    job = Job(problem, instance, count, time_limit, seed, workers)
    if isinstance(instance, MiniZincFile) and isinstance(solver, MiniZincPeer):
        if instance.parameters:
            raise UnsupportedError(f"{peer} takes the data of a MiniZinc model only from a file")
        files = [instance.path, *filter(None, [instance.data])]
        return run_files(solver, job, files, instance.free_search)
    is_plan = peer == "peer:cpsat" and problem.startswith(plans.PREFIX)
    if (
        not is_plan
        and problem not in PROBLEMS + ONLY_FOR.get(peer, ())
        and peer != "peer:pyjobshop"
    ):
        raise UnsupportedError(f"{peer} has no model of {problem}")
    for rule in SIDE_RULES:
        if getattr(instance, rule, None) not in (None, ()):
            raise UnsupportedError(f"{peer} has no model of {problem} with {rule}")
    return solver.run(job)


@cache
def _peer(name: str) -> Peer:
    if name not in NAMES:
        raise ModelError(f"no peer is named {name!r}; there are {', '.join(NAMES)}")
    if name == "peer:cpsat":
        from unanim.benchmarks.peers.cpsat.solver import CpSatPeer

        return CpSatPeer()
    if name == "peer:pyjobshop":
        from unanim.benchmarks.peers.pyjobshop import PyJobShopPeer

        return PyJobShopPeer()
    return MiniZincPeer(name.removeprefix("peer:"))
