"""Simulated annealing, in which hard rows may be broken at a price that adapts."""

import math
from typing import Final, final

from mypy_extensions import i64

from unanim.native.local.moves.base import Context
from unanim.native.local.moves.mix import AIMS, AT_VIOLATION, Mix, Wheel
from unanim.native.local.record import Record
from unanim.native.local.tune import tuned
from unanim.native.support.buffers import floats

PERIODS: Final = 1000
"""So often in a run, the temperature and the weights are set anew."""
LEAST_PERIOD: Final = 4000
BINS_PER_DOUBLING: Final = 4
BINS: Final = 64 * BINS_PER_DOUBLING
UNITS_PER_LOG: Final = BINS_PER_DOUBLING / math.log(2.0)


@final
class Annealing:
    def __init__(self, context: Context, record: Record) -> None:
        self.context = context
        self.evaluator = context.evaluator
        self.record = record
        self.mix = Mix(context)
        self.aims = Wheel(AIMS)
        self.losses = floats(BINS, 0.0)
        """How often moves that break nothing have lately raised the objective, by how much."""
        self.hot = 0.0
        self.cold = 0.0
        self.temperature = 0.0
        self.pressure = 0.0
        """The price, in units of the objective, of a row of weight 1 that misses by a step."""
        self.started: i64 = 0
        self.length: i64 = 1
        self.period_end: i64 = 0
        self.moves: i64 = 0
        self.kept: i64 = 0
        self.feasible_moves: i64 = 0
        self.period_moves: i64 = 0
        self.flat_gain = tuned("FLAT", 0.05)
        self.growth = tuned("GROWTH", 0.1)
        self.decay = tuned("DECAY", 0.01)
        self.allowed = tuned("ALLOWED", 0.001)
        self.pace = tuned("PACE", 1.02)
        self.tail = tuned("TAIL", 0.9)
        self.floor = tuned("PFLOOR", 2.0)
        self.cap = tuned("CAP", 1e9)

    def start(self, length: i64, hot: float, cold: float) -> None:
        """A run of so much work; at the temperature 0 it is a descent that breaks nothing."""
        self.started = self.period_end = self.evaluator.work
        self.length = length
        self.hot = hot
        self.cold = cold
        self.pressure = 10.0 * max(hot, self.loss_at(0.5)) if hot > 0.0 else 1e18
        self.evaluator.reset_weights()

    def is_done(self) -> bool:
        """A run goes on a little while it has yet to mend its last rows."""
        late = self.evaluator.work - self.started - self.length
        return late >= 0 and (self.evaluator.broken.size == 0 or late >= self.length >> 2)

    def loss_at(self, part: float) -> float:
        """A quantile of the losses."""
        total = 0.0
        for count in self.losses:
            total += count
        left = part * total
        for place in range(i64(BINS)):
            left -= self.losses[place]
            if left < 0.0:
                return math.exp(float(place) / UNITS_PER_LOG)
        return 1.0

    def run(self, end: i64) -> None:
        evaluator = self.evaluator
        while evaluator.work < end and not self.is_done():
            if evaluator.work >= self.period_end:
                self._adapt()
            stop = min(end, self.period_end)
            while evaluator.work < stop:
                self._step()

    def _step(self) -> None:
        context = self.context
        evaluator = self.evaluator
        is_broken = evaluator.broken.size > 0
        aim = self.aims.draw(context.random, AIMS if is_broken else AT_VIOLATION)
        allowance = -self.temperature * math.log(1.0 - context.random.fraction())
        context.tolerance = allowance * context.objective_weight
        self.moves += 1
        self.period_moves += 1
        self.feasible_moves += i64(not is_broken)
        gain = 0.0
        if self.mix.make(aim):
            loss = context.loss()
            change = evaluator.objective - evaluator.kept_objective
            if change > 0 and evaluator.rise <= 0.0 and self.moves & 3 == 0:
                self.losses[int(math.log(float(change)) * UNITS_PER_LOG + 0.5)] += 1.0
            if loss > context.tolerance:
                evaluator.undo()
            else:
                self.kept += 1
                if evaluator.broken_count <= evaluator.broken.size and change < 0:
                    gain = min(-float(change), self.cap * self.temperature + 1.0)
                if evaluator.broken_count < evaluator.broken.size:
                    gain += self.temperature * self.flat_gain
                gain += self.temperature * self.flat_gain
                evaluator.keep()
                self.record.note()
        self.aims.note(aim, gain, self.mix.note(gain))

    def _adapt(self) -> None:
        evaluator = self.evaluator
        broken = evaluator.broken
        self.period_end = evaluator.work + max(self.length // PERIODS, i64(LEAST_PERIOD))
        progress = min(float(evaluator.work - self.started) / float(self.length), 1.0)
        self.temperature = 0.0
        for place in range(i64(BINS)):
            self.losses[place] *= 0.99
        if self.hot > 0.0:
            self.temperature = self.hot * math.pow(self.cold / self.hot, progress)
            allowed = self.allowed * float(len(self.context.families.decisions))
            is_late = progress > self.tail
            is_loose = float(broken.size) > (0.0 if is_late else allowed)
            self.pressure *= self.pace if is_loose else 1.0 / self.pace
            self.pressure = max(self.pressure, self.floor * self.temperature)
            evaluator.fade_weights(1.0 - self.decay)
            for place in range(broken.size):
                row = broken.items[place]
                evaluator.add_weight(row, self.growth * evaluator.weights[row])
        self.context.objective_weight = 1.0 / self.pressure
