"""The effort policy across cores: what each engine favours, and what an outside solver gets.

Engines in other processes share no work clock, so here progress is measured in seconds.
"""

from typing import Final

from unanim.native.settings import BALANCED, IMPROVING, PROVING

FOCUSES: Final = (IMPROVING, PROVING, IMPROVING, BALANCED)
"""Those of the engines after the first, in turn. Local searches gain most from more seeds."""
STALL_SECONDS: Final = 1.0
"""So long without a better solution or bound, a core is shared with the outside solver."""
EXPERT_FACTOR: Final = 4.0
"""On a model that it is made for, the engine has this much more patience and room."""
USEFUL_PACE: Final = 0.05
"""One core needs this pace for a depth-first proof to be near; more cores need less."""
MOST_PROVING_CORES: Final = 25
"""The pace is only an estimate, so the need falls no further."""


def focus_of(number: int) -> str:
    return FOCUSES[(number - 1) % len(FOCUSES)] if number > 0 else BALANCED


def shares_proof(pace: float, cores: int) -> bool:
    """Whether the engines should divide the tree of depth-first search among them."""
    return pace * min(cores, MOST_PROVING_CORES) >= USEFUL_PACE


def outside_cores(cores: int, has_expert: bool) -> int:
    """The cores that are the outside solver's alone."""
    return int(cores / (EXPERT_FACTOR if has_expert else 2.0))


def outside_share(cores: int, has_expert: bool, holds_best: bool, stalled: float) -> float:
    """The part of the time for which the outside solver runs."""
    if outside_cores(cores, has_expert) > 0:
        return 1.0
    if stalled < STALL_SECONDS * (EXPERT_FACTOR if has_expert else 1.0) and not holds_best:
        return 0.0
    share = 0.75 if holds_best else 0.5
    return share if cores > 1 or not has_expert else share * share / 2
