"""Simulated annealing, in which hard rows may be broken at a price that adapts.

The constants were chosen on the ward, the exams and the call centre of the `plans` suite.
"""

import math
from typing import Final, final

from mypy_extensions import i64

from unanim.native.local.moves.base import Context
from unanim.native.local.moves.mix import AIMS, AT_VIOLATION, Mix, Wheel
from unanim.native.local.record import Record
from unanim.native.support.buffers import floats

HOT: Final = 0.4
"""The first temperature of a run, as a part of the median loss."""
COLD: Final = 0.25
"""The last, as a part of the least losses that are common."""
RARE: Final = 0.02
PERIODS: Final = 1000
"""How many times in a run the temperature and the prices are updated."""
LEAST_PERIOD: Final = 4000
BROKEN_PER_DECISION: Final = 0.01
"""The price of all rows falls while fewer are broken; a tenth of this left twice the cost."""
CLOSING: Final = 0.8
"""From this part of a run on, the price rises while any row is broken."""
PRICE_STEP: Final = 1.02
LEAST_PRICE: Final = 2.0
"""As a multiple of the temperature."""
WEIGHT_GROWTH: Final = 0.1
WEIGHT_FADING: Final = 0.97
"""With the growth, a row gains weight if it is broken in more than a third of the periods."""
DRIFT_GAIN: Final = 0.015
"""What any kept move earns its kind, in temperatures, as moves along a plateau matter too."""
BINS_PER_DOUBLING: Final = 4
BINS: Final = 64 * BINS_PER_DOUBLING
BINS_PER_LOG: Final = BINS_PER_DOUBLING / math.log(2.0)
LOSS_FADING: Final = 0.99
UNBREAKABLE: Final = 1e18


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
        self.price = 0.0
        """That of a row of weight 1 that misses by a step, in units of the objective."""
        self.started: i64 = 0
        self.length: i64 = 1
        self.period_end: i64 = 0
        self.moves: i64 = 0

    def start(self, length: i64, is_descent: bool) -> None:
        """A run of so much work. A descent takes no loss and breaks nothing."""
        self.started = self.period_end = self.evaluator.work
        self.length = length
        self.cold = COLD * self.loss_at(RARE)
        self.hot = 0.0 if is_descent else max(HOT * self.loss_at(0.5), self.cold)
        self.price = UNBREAKABLE if is_descent else 10.0 * self.loss_at(0.5)
        self.context.reset_weights()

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
                return math.exp(float(place) / BINS_PER_LOG)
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
        aim = self.aims.draw(context.random, AIMS if evaluator.broken.size > 0 else AT_VIOLATION)
        allowance = -self.temperature * math.log(1.0 - context.random.fraction())
        context.tolerance = allowance * context.objective_weight
        self.moves += 1
        gain = 0.0
        if self.mix.make(aim):
            loss = context.loss()
            change = evaluator.objective - evaluator.kept_objective
            if change > 0 and evaluator.rise <= 0.0 and self.moves & 3 == 0:
                self.losses[int(math.log(float(change)) * BINS_PER_LOG + 0.5)] += 1.0
            if loss > context.tolerance:
                evaluator.undo()
            else:
                gain = DRIFT_GAIN * self.temperature
                if evaluator.broken_count < evaluator.broken.size:
                    gain *= 2.0
                if evaluator.broken_count <= evaluator.broken.size and change < 0:
                    gain -= float(change)
                evaluator.keep()
                self.record.note()
        self.aims.note(aim, gain, self.mix.note(gain))

    def _adapt(self) -> None:
        evaluator = self.evaluator
        broken = evaluator.broken
        least_period = min(1 + (self.length >> 3), i64(LEAST_PERIOD))
        self.period_end = evaluator.work + max(self.length // PERIODS, least_period)
        progress = min(float(evaluator.work - self.started) / float(self.length), 1.0)
        self.temperature = 0.0
        for place in range(i64(BINS)):
            self.losses[place] *= LOSS_FADING
        if self.hot > 0.0:
            self.temperature = self.hot * math.pow(self.cold / self.hot, progress)
            allowed = BROKEN_PER_DECISION * float(len(self.context.families.decisions))
            is_loose = float(broken.size) > (0.0 if progress > CLOSING else allowed)
            self.price *= PRICE_STEP if is_loose else 1.0 / PRICE_STEP
            self.price = max(self.price, LEAST_PRICE * self.temperature)
            evaluator.work += evaluator.weights.fade(WEIGHT_FADING)
            for place in range(broken.size):
                row = broken.items[place]
                evaluator.weights.add(row, WEIGHT_GROWTH * evaluator.weights.values[row])
        self.context.objective_weight = 1.0 / self.price
