"""Learns due dates, weights and the costs of options by trying times on the objective."""

from typing import final

from mypy_extensions import i64

from unanim.native.settings import Settings
from unanim.native.specialists.scheduling.annealing.lists.appraisal import Appraisal
from unanim.native.specialists.scheduling.annealing.lists.precedence import (
    Precedence,
    usual_lag,
    usual_option,
)
from unanim.native.specialists.scheduling.reading.activities import (
    BEGIN,
    END,
    POINTS,
    START,
    Activity,
)
from unanim.native.support.buffers import filled, floats
from unanim.native.support.periods import FAR


@final
class Urgency:
    """Each activity is shifted alone, with all others as early as their arcs allow."""

    def __init__(self, precedence: Precedence, appraisal: Appraisal, settings: Settings) -> None:
        plant = precedence.plant
        size: i64 = len(plant.activities)
        self.appraisal = appraisal
        self.times = filled(POINTS * size, 0)
        self.ideals = filled(size, -FAR)
        """The start that costs least, for an activity that costs more if it is early."""
        self.dues = filled(size, FAR)
        """The latest start before its own cost rises, or it misses its deadline."""
        self.weights = floats(size, 0.0)
        """The rise for each step after that."""
        chosen = filled(size, 0)
        for activity in plant.activities:
            chosen[activity.number] = usual_option(activity).place
            self._move(activity, precedence.heads[activity.number])
        appraisal.show(self.times, filled(size, 0), chosen)
        appraisal.keep()
        for number in appraisal.relevant:
            settings.pace(256)
            activity = plant.activities[number]
            self._price_options(activity)
            if len(appraisal.slots[number]) > 0 and not activity.is_pinned:
                self._probe(activity, precedence.heads[number])
                self._move(activity, precedence.heads[number])
        self.latest = self.dues[:]
        """Likewise, with those of the activities that wait for it."""
        for position in range(size - 1, -1, -1):
            activity = plant.activities[precedence.base[position]]
            option = usual_option(activity)
            latest = min(option.latest[START], option.latest[END] - option.duration)
            for arc in activity.outgoing:
                lag = usual_lag(plant, arc)
                if lag >= 0:
                    latest = min(latest, self.latest[arc.target] - lag)
            self.latest[activity.number] = min(self.latest[activity.number], latest)

    def _move(self, activity: Activity, start: i64) -> None:
        first = POINTS * activity.number
        self.times[first + BEGIN] = start
        self.times[first + START] = start
        self.times[first + END] = start + usual_option(activity).duration

    def _cost(self, activity: Activity, start: i64, option: i64) -> i64:
        appraisal = self.appraisal
        self._move(activity, start)
        appraisal.show_one(activity.number, self.times, 0, option)
        appraisal.evaluator.settle()
        cost = appraisal.objective()
        appraisal.undo()
        return cost

    def _price_options(self, activity: Activity) -> None:
        start = self.times[POINTS * activity.number + START]
        for option in activity.options:
            option.cost = self._cost(activity, start, option.place)

    def _probe(self, activity: Activity, head: i64) -> None:
        """The cost is taken to fall and then rise."""
        option = usual_option(activity)
        place = option.place
        last = min(option.latest[START], option.latest[END] - option.duration)
        best = head
        least = self._cost(activity, head, place)
        stride: i64 = 1
        while stride < last - head:
            stride *= 2
        while stride > 0:
            for start in [min(best + stride, last), best - stride]:
                cost = self._cost(activity, start, place) if start > head else least
                if cost < least:
                    best, least = start, cost
            stride >>= 1
        if best > head:
            self.ideals[activity.number] = best
        worst = self._cost(activity, last, place) if last > best else least
        if worst > least:
            late = last
            while late - best > 1:
                middle = (best + late) >> 1
                if self._cost(activity, middle, place) > least:
                    late = middle
                else:
                    best = middle
            self.dues[activity.number] = best
            self.weights[activity.number] = float(worst - least) / float(last - best)
