"""Chooses moves by what they have gained for their work (Ropke and Pisinger 2006)."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.moves.arrays import (
    LONG,
    NEARBY,
    SHORT,
    BlockSwap,
    Change,
    Displace,
    Fill,
    LayerChange,
    LayerSwap,
    Reverse,
    Rotate,
    Swap,
    Transfer,
)
from unanim.native.local.moves.base import Context, Move
from unanim.native.local.moves.circuits import Relocate, TwoOpt
from unanim.native.local.moves.compounds import MOST_RUINED, Chain, Rebuild
from unanim.native.local.moves.families import Family
from unanim.native.support.buffers import Members, floats
from unanim.native.support.randomness import Random

# Where a move starts.
IN_TURN: Final = 0
"""At the next decision; taking them in turn keeps their rows in the cache."""
AT_COST: Final = 1
AT_VIOLATION: Final = 2
AIMS: Final = 3

MOVE_WORK: Final = 25
STAY: Final = 8
MEMORY: Final = 0.95
"""The factor by which an arm's past gains and work fade in each period."""
EXPLORATION: Final = 0.12
"""The part of the work that all arms share evenly."""
FIRST_GAIN: Final = 1.0
"""The first arm, which is the simplest move, leads until another gains."""
FIRST_PERIOD: Final = 16
LAST_PERIOD: Final = 2048
MAX_AXES: Final = 4
SHORT_CHAIN: Final = 4
LONG_CHAIN: Final = 40


@final
class Wheel:
    """Gives each arm a part of the work that follows its recent gain for each unit of work."""

    def __init__(self, arms: i64) -> None:
        self.gains = floats(arms, 0.0)
        self.gains[0] = FIRST_GAIN
        self.efforts = floats(arms, 100.0)
        self.turns = floats(arms, 1.0)
        self.limits = floats(arms, 0.0)
        """The sums of the arms' chances."""
        self.period: i64 = FIRST_PERIOD
        self.left: i64 = 0

    def draw(self, random: Random, arms: i64) -> i64:
        """One of the first so many arms."""
        self.left -= 1
        if self.left < 0:
            self._share_out()
        ticket = random.fraction() * self.limits[arms - 1]
        arm: i64 = 0
        while arm < arms - 1 and self.limits[arm] <= ticket:
            arm += 1
        return arm

    def note(self, arm: i64, gain: float, work: i64) -> None:
        self.gains[arm] += gain
        self.efforts[arm] += float(work)
        self.turns[arm] += 1.0

    def _share_out(self) -> None:
        arms = len(self.gains)
        self.left = self.period
        self.period = min(2 * self.period, i64(LAST_PERIOD))
        total = 1e-30
        for arm in range(arms):
            total += self.gains[arm] / self.efforts[arm]
        limit = 0.0
        for arm in range(arms):
            share = self.gains[arm] / self.efforts[arm] / total + EXPLORATION / float(arms)
            limit += share * self.turns[arm] / self.efforts[arm]
            self.limits[arm] = limit
            self.gains[arm] *= MEMORY
            self.efforts[arm] = MEMORY * self.efforts[arm] + 10.0
            self.turns[arm] = MEMORY * self.turns[arm] + 0.1


@final
class Mix:
    """Each family of decisions has a wheel of moves for each aim."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.moves = vec[vec[Move]]()
        self.wheels = vec[Wheel]()
        for family in context.families.families:
            moves = moves_for(context, family)
            self.moves = append(self.moves, vec[Move](moves))
            for _aim in range(AIMS):
                self.wheels = append(self.wheels, Wheel(len(moves)))
        self.turn: i64 = 0
        self.source: i64 = 0
        self.stay: i64 = 0
        self.wheel: i64 = NONE
        self.arm: i64 = 0
        self.started: i64 = 0

    def make(self, aim: i64) -> bool:
        """Make a move; False if it has changed nothing. `note` must follow."""
        context = self.context
        evaluator = context.evaluator
        blame = context.blame
        random = context.random
        self.started = evaluator.work
        self.wheel = NONE
        evaluator.work += MOVE_WORK
        context.is_aimed = False
        if aim == IN_TURN:
            decisions = context.families.decisions
            self.turn = self.turn + 1 if self.turn + 1 < len(decisions) else 0
            variable = decisions[self.turn]
            value = blame.other_value(variable)
        else:
            sources = evaluator.costly if aim == AT_COST else evaluator.broken
            if sources.size == 0:
                return False
            source = self._source(sources)
            if not (blame.trace_cost(source) if aim == AT_COST else blame.trace_row(source)):
                return False
            variable = blame.variable
            if random.below(8) == 0:
                blame.wish = 0
            value = blame.wished_value()
            context.is_aimed = blame.wish != 0
        return self._make_at(aim, variable, value)

    def make_towards(self, variable: i64, value: i64) -> bool:
        """The same, for a move that is to give a decision this value."""
        self.started = self.context.evaluator.work
        self.context.evaluator.work += MOVE_WORK
        self.context.is_aimed = True
        return self._make_at(AT_COST, variable, value)

    def _make_at(self, aim: i64, variable: i64, value: i64) -> bool:
        context = self.context
        evaluator = context.evaluator
        family = context.families.family_of[variable]
        if family == NONE:
            return False
        moves = self.moves[family]
        self.wheel = AIMS * family + aim
        self.arm = self.wheels[self.wheel].draw(context.random, len(moves))
        moves[self.arm].make(variable, value)
        return evaluator.changed.size + evaluator.reshown.size > 0

    def _source(self, sources: Members) -> i64:
        """It stays with one for some moves, whose rows are then in the cache."""
        self.stay -= 1
        if (
            self.stay < 0
            or self.source >= len(sources.places)
            or sources.places[self.source] == NONE
        ):
            self.source = sources.items[self.context.random.below(sources.size)]
            self.stay = STAY
        return self.source

    def note(self, gain: float) -> i64:
        """Returns the move's work."""
        work = self.context.evaluator.work - self.started
        if self.wheel != NONE:
            self.wheels[self.wheel].note(self.arm, gain, work)
        return work


def moves_for(context: Context, family: Family) -> list[Move]:
    first = family.members[0]
    is_tallied = context.families.holder_bases[first] != NONE
    moves: list[Move] = [] if family.is_permuted else [Change(context, family)]
    if is_tallied:
        moves.append(Displace(context, family))
    elif family.is_permuted:
        moves.append(Swap(context, family, len(family.shape) - 1, len(family.cells)))
    moves.append(Chain(context, family, SHORT_CHAIN, False))
    if family.is_circuit:
        return [*moves, Relocate(context, family), TwoOpt(context, family)]
    if not family.is_permuted:
        moves.append(Chain(context, family, LONG_CHAIN, True))
        if context.graph.upper[first] - context.graph.lower[first] > 1:
            moves += [
                Rebuild(context, family, NONE, 1),
                Rebuild(context, family, NONE, MOST_RUINED),
            ]
    if len(family.layers) > 1:
        moves.append(LayerChange(context, family))
    axes = min(len(family.shape), i64(MAX_AXES)) if len(family.cells) > 1 else i64(0)
    for axis in range(len(family.shape) - axes, len(family.shape)):
        length = family.shape[axis]
        moves += [Swap(context, family, axis, length), Rotate(context, family, axis, SHORT)]
        if len(family.layers) > 1:
            moves.append(LayerSwap(context, family, axis, length))
        if length > 2 * NEARBY:
            moves.append(Swap(context, family, axis, NEARBY))
        if family.is_permuted:
            moves += [Rotate(context, family, axis, LONG), Reverse(context, family, axis, LONG)]
        else:
            moves += [Fill(context, family, axis, 2), Rebuild(context, family, axis, SHORT)]
        if family.is_counted and not family.is_permuted:
            moves += [Transfer(context, family, axis, reach) for reach in (NEARBY, int(length))]
        for across in range(len(family.shape) - axes, len(family.shape)):
            if across != axis:
                moves.append(BlockSwap(context, family, axis, SHORT - 1, across))
            if across != axis and length > SHORT:
                moves.append(BlockSwap(context, family, axis, LONG, across))
    return moves
