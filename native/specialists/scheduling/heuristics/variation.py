"""Small random changes to a schedule with modes or set-up times."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.specialists.scheduling.heuristics.modes import Modes
from unanim.native.specialists.scheduling.heuristics.serial import KEY_SCALE
from unanim.native.support.buffers import Stack
from unanim.native.support.randomness import Random

MAX_PULLED: Final = 32


def vary(modes: Modes, starts: vec[i64], keys: vec[i64], random: Random) -> i64:
    """Set keys that repeat the schedule, but for one change or a few. Return the work."""
    for node in range(len(keys)):
        keys[node] = KEY_SCALE * starts[node]
    work = len(keys)
    while True:
        node = random.below(len(keys))
        other = near(node, starts, random.below(4), random)
        kind = random.below(4)
        if kind == 0 and len(modes.choosers) > 0:
            modes.mutate(random)
        elif kind == 1 and modes.node_columns[node] != 0:
            _move_batch(modes, node, starts, keys, keys[other], random)
            work += 4 * len(keys)
        elif kind == 2:
            turn = keys[node]
            _give_turn(modes, node, keys, keys[other])
            _give_turn(modes, other, keys, turn)
        else:
            _give_turn(modes, node, keys, keys[other] - 1)
        work += 100
        if modes.durations[modes.current[node]] > 0 and random.below(2) == 0:
            return work
        if random.below(8) == 0:
            return work


def near(node: i64, starts: vec[i64], tries: i64, random: Random) -> i64:
    """The nearest in time of one random node and `tries` more."""
    other = random.below(len(starts))
    for _step in range(tries):
        nearer = random.below(len(starts))
        if abs(starts[nearer] - starts[node]) < abs(starts[other] - starts[node]):
            other = nearer
    return other


def _move_batch(
    modes: Modes, node: i64, starts: vec[i64], keys: vec[i64], turn: i64, random: Random
) -> None:
    """Move together the tasks of its machine that need no set-up after it: all, or the later."""
    machine = modes.machines[modes.current[node]]
    takes_all = random.below(2) == 0
    for member in range(len(starts)):
        if modes.machines[modes.current[member]] == machine:
            is_alike = modes.setups[modes.node_rows[node] + modes.node_columns[member]] == 0
            if is_alike and (takes_all or starts[member] >= starts[node]):
                _give_turn(modes, member, keys, turn - 1)


def _give_turn(modes: Modes, node: i64, keys: vec[i64], turn: i64) -> None:
    """What must precede the node is brought forward too, or it could not start sooner."""
    forward = modes.network.forward
    keys[node] = turn
    pending = Stack()
    pending.push(node)
    budget: i64 = MAX_PULLED
    while pending.size > 0:
        later = pending.pop()
        budget -= forward.firsts[later + 1] - forward.firsts[later]
        if budget < 0:
            return
        for arc in range(forward.firsts[later], forward.firsts[later + 1]):
            source = forward.sources[arc]
            if keys[source] > keys[later]:
                lead = max(forward.durations[source] + forward.lags[arc], 0)
                keys[source] = keys[later] - KEY_SCALE * lead
                pending.push(source)
