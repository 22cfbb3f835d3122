"""Hand-written models that bypass the facade. Each peer refuses what it has no model of."""

from functools import cache
from pkgutil import resolve_name

from unanim.benchmarks.peers.protocol import Job, Outcome, Peer
from unanim.errors import ModelError
from unanim.models import Instance

__all__ = ["NAMES", "Outcome", "load", "run"]

_CLASSES = {
    "peer:cpsat": "cpsat.solver:CpSatPeer",
    "peer:highs": "highs:HighsPeer",
    "peer:gecode": "minizinc.solver:GecodePeer",
    "peer:chuffed": "minizinc.solver:ChuffedPeer",
    "peer:pyjobshop": "pyjobshop:PyJobShopPeer",
    "peer:pyvrp": "pyvrp:PyVrpPeer",
}
"""Each is imported only when it is used, as its solver may be missing."""
NAMES = tuple(_CLASSES)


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
    return _peer(peer).run(Job(peer, problem, instance, count, time_limit, seed, workers))


@cache
def _peer(name: str) -> Peer:
    if name not in NAMES:
        raise ModelError(f"no peer is named {name!r}; there are {', '.join(NAMES)}")
    peer: Peer = resolve_name(f"{__name__}.{_CLASSES[name]}")()
    return peer
