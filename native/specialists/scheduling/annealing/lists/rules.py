"""Dispatch rules: the first lists, from due dates, weights and amounts of work."""

import math
from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.scheduling.annealing.lists.precedence import Precedence, usual_option
from unanim.native.specialists.scheduling.annealing.lists.queues import Queues
from unanim.native.specialists.scheduling.annealing.lists.urgency import Urgency
from unanim.native.specialists.scheduling.annealing.placing.serial import Recipe
from unanim.native.specialists.scheduling.reading.activities import Option
from unanim.native.support.periods import FAR

REACH: Final = 48
MAX_RANKED_JOBS: Final = 2500
"""The rule of apparent tardiness cost takes quadratic time."""
LEANS: Final = [0.0, 0.02, 0.06, 0.2]
"""The part of the schedule's length by which a job of mean weight is brought forward."""
LOOK_AHEADS: Final = [0.02, 0.06, 0.2]
RULE_COUNT: Final = len(LEANS) + len(LOOK_AHEADS) + 4


@final
class Rules:
    def __init__(self, precedence: Precedence, urgency: Urgency) -> None:
        self.precedence = precedence
        self.urgency = urgency
        self.activities = precedence.plant.activities
        self.has_stock = any(each.is_stock for each in precedence.plant.resources)
        jobs = int(precedence.job_count)
        self.dues = [math.inf] * jobs
        """The latest start of each job."""
        self.releases = [math.inf] * jobs
        self.weights = [0.0] * jobs
        self.works = [0.0] * jobs
        self.kinds = [0.0] * jobs
        for activity in self.activities:
            job = precedence.job_of[activity.number]
            if job != NONE:
                option = usual_option(activity)
                self.dues[job] = min(self.dues[job], float(urgency.latest[activity.number]))
                self.releases[job] = min(
                    self.releases[job], float(precedence.heads[activity.number])
                )
                self.weights[job] = max(self.weights[job], urgency.weights[activity.number])
                self.works[job] += float(option.duration)
                for use in option.uses:
                    self.kinds[job] = max(self.kinds[job], float(use.kind))
        mean = sum(self.weights) / max(jobs, 1)
        self.weights = [max(weight / mean, 1e-6) if mean > 0 else 1.0 for weight in self.weights]
        self.work: i64 = 0

    def recipe(self, rule: int, length: float) -> Recipe:
        """Each lists whole jobs. `length` is about that of a schedule; rule 0 does without it."""
        jobs = range(len(self.dues))
        ends = [self.dues[job] + self.works[job] for job in jobs]
        rest = rule - len(LEANS) - len(LOOK_AHEADS)
        if rule == 0 and all(self.dues[job] <= self.releases[job] for job in jobs):
            keys = self._by_weighted_work()
        elif rule < len(LEANS):
            keys = [ends[job] - LEANS[rule] * length * self.weights[job] for job in jobs]
        elif rest < 0 and len(jobs) <= MAX_RANKED_JOBS:
            keys = self._by_apparent_cost(length, LOOK_AHEADS[rest] * length)
        elif rest <= 0:
            keys = self._by_weighted_work()
        elif rest == 1:
            keys = self.dues
        elif rest == 2:
            keys = [max(self.releases[job], 0.0) - self.works[job] for job in jobs]
        else:
            keys = [self.kinds[job] * 4 * length + min(ends[job], 4 * length) for job in jobs]
        ranks = [0] * len(jobs)
        for rank, job in enumerate(sorted(jobs, key=keys.__getitem__)):
            ranks[job] = rank
        return self.by_jobs(ranks)

    def by_jobs(self, ranks: list[int]) -> Recipe:
        latest = self.urgency.latest
        size = len(self.activities)
        job_of = self.precedence.job_of
        keys = [0.0] * size
        for place, number in enumerate(sorted(range(size), key=lambda each: int(latest[each]))):
            if job_of[number] != NONE:
                keys[number] = float(ranks[job_of[number]] * size + place)
        return self.listed(keys)

    def by_latest_starts(self) -> Recipe:
        return self.listed([float(latest) for latest in self.urgency.latest])

    def without_delay(self, rule: int) -> Recipe:
        queues = Queues(self.precedence, self.urgency.latest, self.weights)
        starts = queues.dispatch(rule)
        self.work += queues.work
        return self.listed(starts)

    def following(self, values: dict[int, int]) -> Recipe:
        """As near as it can be to a hint or a solution."""
        urgency = self.urgency
        keys = [
            float(values.get(each.start, urgency.latest[each.number])) for each in self.activities
        ]
        recipe = self.listed(keys)
        for activity in self.activities:
            number = activity.number
            matching = [each.place for each in activity.options if _agrees(each, values)]
            if len(matching) == 1:
                recipe.options[number] = matching[0]
            if urgency.ideals[number] != -FAR and activity.start in values:
                recipe.waits[number] = values[activity.start]
        return recipe

    def listed(self, keys: list[float]) -> Recipe:
        """Each activity waits for its ideal time."""
        recipe = Recipe(len(keys))
        recipe.order = self.precedence.sorted(keys, self.has_stock)
        recipe.reach = REACH
        recipe.waits = self.urgency.ideals[:]
        self.work += 150 * len(keys)
        return recipe

    def stagger(self, recipe: Recipe, length: float) -> None:
        """Release its jobs in turn, evenly over that length of time."""
        precedence = self.precedence
        first = min(self.releases)
        released: set[int] = set()
        for number in recipe.order:
            job = int(precedence.job_of[number])
            if job != NONE and job not in released:
                part = float(len(released)) / float(precedence.job_count)
                recipe.waits[number] = int(first + part * length)
                released.add(job)

    def economise(self, recipe: Recipe) -> None:
        """Give each activity its cheapest option, if it has just one."""
        for activity in self.activities:
            least = min([int(option.cost) for option in activity.options])
            cheapest = [option.place for option in activity.options if option.cost == least]
            if len(cheapest) == 1:
                recipe.options[activity.number] = cheapest[0]

    def _by_weighted_work(self) -> list[float]:
        """Smith's rule, which suits jobs that are all late already."""
        return [work / weight for work, weight in zip(self.works, self.weights, strict=True)]

    def _by_apparent_cost(self, length: float, look_ahead: float) -> list[float]:
        """Vepsalainen and Morton (1987), with the shop as one machine of about that length."""
        pace = length / max(sum(self.works), 1.0)
        left = list(range(len(self.dues)))
        rates = [math.log(self.weights[job] / max(self.works[job], 1.0)) for job in left]
        keys = [0.0] * len(left)
        now = min(self.releases, default=0.0)
        while left:
            best = 0
            most = -math.inf
            for place in range(len(left)):
                job = left[place]
                slack = max(self.dues[job] - now, 0.0) + max(self.releases[job] - now, 0.0)
                priority = rates[job] - slack / look_ahead
                if priority > most:
                    best, most = place, priority
            self.work += 4 * len(left)
            job = left[best]
            left[best] = left[-1]
            left.pop()
            keys[job] = float(-len(left))
            now += pace * self.works[job]
        return keys


def _agrees(option: Option, values: dict[int, int]) -> bool:
    pairs = option.values
    for at in range(0, len(pairs), 2):
        if values.get(pairs[at], int(pairs[at + 1])) != int(pairs[at + 1]):
            return False
    return True
