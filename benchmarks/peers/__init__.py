"""Hand-written models that bypass the facade, each tuned for its solver on one worker."""

from functools import cache

from unanim.benchmarks import plans
from unanim.benchmarks.peers.minizinc.files import run_files
from unanim.benchmarks.peers.minizinc.solver import MiniZincPeer
from unanim.benchmarks.peers.protocol import Job, Outcome, Peer
from unanim.benchmarks.plans.deliveries import Orders
from unanim.benchmarks.sources.minizinc import MiniZincFile
from unanim.errors import ModelError, UnsupportedError
from unanim.models import Instance

__all__ = ["NAMES", "PROBLEMS", "Outcome", "load", "run"]

NAMES = ("peer:cpsat", "peer:gecode", "peer:chuffed", "peer:pyjobshop", "peer:pyvrp")
PROBLEMS = ("colouring", "golomb", "jobshop", "knapsack", "queens", "rcpsp", "sudoku", "tsp")
ONLY_FOR = {"peer:cpsat": ("cvrp", "rostering")}
FLEET_RULES = ("max_distance", "max_duration", "windows", "releases", "prizes", "types")
"""Fields of instances that only PyVRP models."""
SIDE_RULES = ("fixed_edges", "perturbation")
"""Those that no peer models."""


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
    is_plan = is_plan and not isinstance(instance, Orders)
    if (
        not is_plan
        and problem not in PROBLEMS + ONLY_FOR.get(peer, ())
        and peer not in ("peer:pyjobshop", "peer:pyvrp")
    ):
        raise UnsupportedError(f"{peer} has no model of {problem}")
    for rule in SIDE_RULES + (FLEET_RULES if problem == "cvrp" and peer != "peer:pyvrp" else ()):
        stated = getattr(instance, rule, None)
        if stated is not None and not (isinstance(stated, tuple) and not stated):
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
    if name == "peer:pyvrp":
        from unanim.benchmarks.peers.pyvrp import PyVrpPeer

        return PyVrpPeer()
    return MiniZincPeer(name.removeprefix("peer:"))
