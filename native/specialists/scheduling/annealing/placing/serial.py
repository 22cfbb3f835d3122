"""The serial generation scheme (Kolisch 1996): each activity of a list goes as early as it can."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.scheduling.annealing.placing.fitting import Fit, Fitter
from unanim.native.specialists.scheduling.reading.activities import (
    END,
    INACTIVE,
    POINTS,
    START,
    Activity,
    Option,
    Plant,
)
from unanim.native.support.buffers import Stack, filled
from unanim.native.support.periods import FAR
from unanim.native.support.sorting import indices

MAX_PUSHES: Final = 200
"""How often in one run an activity may be put off for the sake of later ones."""
STEPS_PER_ACTIVITY: Final = 64


@final
class Recipe:
    """All that a search decides."""

    def __init__(self, size: i64) -> None:
        self.order = indices(size)
        self.options = filled(size, NONE)
        """By activity; `NONE` leaves the choice to the option that ends first."""
        self.waits = filled(size, -FAR)
        """The time before which each does not start."""
        self.reach: i64 = 0
        """How many bookings of a machine an activity may pass on its way to an earlier gap."""
        self.thrift: i64 = 0
        """Where options compete, the quarters of the work and set-up that add to each end."""

    def copy(self) -> "Recipe":
        other = Recipe(0)
        other.order = self.order[:]
        other.options = self.options[:]
        other.waits = self.waits[:]
        other.reach = self.reach
        other.thrift = self.thrift
        return other


@final
class Serial:
    """It keeps the beginning of its last schedule, up to where the recipe has changed.

    If an activity comes too late for one that is placed already, under a maximum delay or because
    that one waits on its machine, the earlier one is put off and all after it are placed again
    (Franck, Neumann and Schwindt 2001).
    """

    def __init__(self, plant: Plant) -> None:
        size: i64 = len(plant.activities)
        self.activities = plant.activities
        self.resources = plant.resources
        self.uses = plant.uses
        self.fitter = Fitter(plant)
        self.machines = self.fitter.machines
        self.profiles = self.fitter.profiles
        self.times = filled(POINTS * size, 0)
        self.setups = filled(size, 0)
        self.chosen = filled(size, 0)
        self.causes = filled(size, NONE)
        """For each activity, the one that kept it from starting sooner, if that is known."""
        self.misses = filled(size, 0)
        self.miss: i64 = 0
        """By how much the schedule passes deadlines and capacities, in all."""
        self.placed = Stack()
        self.positions = filled(size, NONE)
        self.floors = filled(size, -FAR)
        self.pushes = filled(size, 0)
        self.pushers = filled(size, NONE)
        """The last position for whose sake each was put off."""
        self.has_pushed = False
        self.claims = filled(plant.variable_count, 0)
        self.claim_counts = filled(plant.variable_count, 0)
        self.stocks = vec[i64](
            [k for k in range(len(plant.resources)) if plant.resources[k].is_stock]
        )
        self.best = Fit()
        self.trial = Fit()
        self.cause: i64 = NONE
        self.steps: i64 = 0

    def work(self) -> i64:
        return 30 * self.steps + self.fitter.work + self.machines.work + self.profiles.work

    def run(self, recipe: Recipe, first: i64) -> None:
        """The recipe is as in the last run before this position of its list."""
        order = recipe.order
        size: i64 = len(order)
        first = min(first, self.placed.size)
        if self.has_pushed:
            for position in range(first - 1, -1, -1):
                if self.pushers[order[position]] >= first:
                    first = position
            for position in range(first, size):
                self.floors[order[position]] = -FAR
                self.pushes[order[position]] = 0
                self.pushers[order[position]] = NONE
        self._rewind(first)
        last_step = self.steps + STEPS_PER_ACTIVITY * size
        while self.placed.size < size:
            activity = self.activities[order[self.placed.size]]
            self._place(activity, self._choose(activity, recipe))
            if len(activity.outgoing) + len(activity.releases) > 0:
                self._look_back(activity, self.steps < last_step)

    def total_miss(self) -> i64:
        total = self.miss
        for stock in self.stocks:
            total += self.profiles.shortage(stock)
        return total

    def _choose(self, activity: Activity, recipe: Recipe) -> Option:
        """Leaves its times in `best`. It is absent only if it must be."""
        wanted = recipe.options[activity.number]
        options = activity.options
        reach = i64(FAR) if activity.is_pinned else recipe.reach
        wait = max(recipe.waits[activity.number], self.floors[activity.number])
        if len(options) == 1 or (wanted != NONE and self._agrees(options[wanted])):
            option = options[max(wanted, 0)]
            self._fit(activity, option, wait, reach, FAR, self.best)
            return option
        chosen = options[0]
        best_rank: i64 = FAR
        best_score: i64 = FAR
        cause: i64 = NONE
        for option in options:
            use = (recipe.thrift * option.duration) >> 2
            limit = best_score - use if best_rank == 0 else i64(FAR)
            rank = i64(option.is_absent) + 4 * i64(not self._agrees(option))
            trial = self.trial
            if rank <= best_rank and self._fit(activity, option, wait, reach, limit, trial):
                rank += 2 * i64(self._miss(option, trial) > 0)
                score = trial.times[END] + use + ((recipe.thrift * trial.setup) >> 2)
                if rank < best_rank or (rank == best_rank and score < best_score):
                    chosen, best_rank, best_score, cause = option, rank, score, self.cause
                    self.trial = self.best
                    self.best = trial
        self.cause = cause
        return chosen

    def _agrees(self, option: Option) -> bool:
        shared = option.shared
        for at in range(0, len(shared), 2):
            if self.claim_counts[shared[at]] > 0 and self.claims[shared[at]] != shared[at + 1]:
                return False
        return True

    def _fit(
        self, activity: Activity, option: Option, wait: i64, reach: i64, limit: i64, fit: Fit
    ) -> bool:
        self.steps += 1
        ready = self.fitter.ready
        for point in range(POINTS):
            ready[point] = option.earliest[point]
        ready[START] = max(ready[START], min(wait, option.latest[START]))
        self.cause = NONE
        for arc in activity.incoming:
            if self.positions[arc.source] != NONE:
                time = self.times[arc.source_slot]
                time = arc.earliest(time, self.chosen[arc.source], option.place)
                if time > ready[arc.target_point] and time > INACTIVE >> 1:
                    ready[arc.target_point] = time
                    self.cause = arc.source
        self.fitter.work += 4 * len(activity.incoming)
        return self.fitter.fit(option, reach, limit, fit)

    def _miss(self, option: Option, fit: Fit) -> i64:
        late: i64 = 0
        for point in range(POINTS):
            late = max(late, fit.times[point] - option.latest[point])
        return min(late + fit.overload, 1 << 40)

    def _place(self, activity: Activity, option: Option) -> None:
        number = activity.number
        fit = self.best
        times = fit.times
        machines = self.machines
        for point in range(POINTS):
            self.times[POINTS * number + point] = times[point]
        self.setups[number] = fit.setup if option.setup_periods is not None else i64(0)
        self.chosen[number] = option.place
        is_blocked = 0 <= fit.blocker < machines.use_count
        self.causes[number] = self.uses[fit.blocker].activity if is_blocked else self.cause
        self.misses[number] = self._miss(option, fit) + i64(not self._agrees(option))
        self.miss += self.misses[number]
        self.positions[number] = self.placed.size
        self.placed.push(number)
        for at in range(0, len(option.shared), 2):
            if self.claim_counts[option.shared[at]] == 0:
                self.claims[option.shared[at]] = option.shared[at + 1]
            self.claim_counts[option.shared[at]] += 1
        for use in option.uses:
            first = times[use.first_point] + use.first_offset
            last = i64(FAR) if use.last_point == NONE else times[use.last_point] + use.last_offset
            if first < last:
                if use.is_machine:
                    after = self.fitter.places[use.number]
                    machines.book(use, after, first, last, activity.is_pinned)
                    machines.setups[use.number] = fit.setup
                else:
                    self.profiles.take(use.resource, first, last, use.amount)
                    machines.is_booked[use.number] = 1

    def _rewind(self, size: i64) -> None:
        machines = self.machines
        while self.placed.size > size:
            activity = self.activities[self.placed.pop()]
            number = activity.number
            option = activity.options[self.chosen[number]]
            self.positions[number] = NONE
            self.miss -= self.misses[number]
            self.fitter.work += 10
            for use in activity.releases:
                machines.ends[use.number] = self.times[POINTS * use.activity + END]
            for at in range(0, len(option.shared), 2):
                self.claim_counts[option.shared[at]] -= 1
            for place in range(len(option.uses) - 1, -1, -1):
                use = option.uses[place]
                if machines.is_booked[use.number] == 0:
                    continue
                if use.is_machine:
                    machines.cancel(use)
                else:
                    self.profiles.give_back(use.resource, use.amount)
                    machines.is_booked[use.number] = 0

    def _look_back(self, activity: Activity, may_push: bool) -> None:
        """See to the activities that must not be too long before this one."""
        machines = self.machines
        number = activity.number
        for arc in activity.outgoing:
            if self.positions[arc.target] != NONE:
                time = self.times[arc.source_slot]
                time = arc.earliest(time, self.chosen[number], self.chosen[arc.target])
                excess = time - self.times[arc.target_slot]
                if excess > 0 and self._push(arc.target, number, excess, may_push):
                    return
        for use in activity.releases:
            booking = use.number
            if machines.is_booked[booking] == 0:
                continue
            end = self.times[use.release_slot] + use.release_offset
            following = machines.later[booking]
            room = machines.begins[following]
            machine = self.resources[use.resource]
            table = machine.setups
            has_kinds = min(use.kind, machines.kinds[following]) != NONE
            if table is not None and has_kinds and not machine.has_working_setups:
                room -= table.between(use.kind, machines.kinds[following])
            if end <= room:
                machines.ends[booking] = max(end, machines.ends[booking])
            else:
                delay = machines.ends[following] - self.times[POINTS * use.activity + START]
                if self._push(use.activity, number, max(delay, 1), may_push):
                    return

    def _push(self, early: i64, late: i64, delay: i64, may_push: bool) -> bool:
        """Put off an activity and take back all from it on; or else count a miss."""
        start = self.times[POINTS * early + START] + delay
        latest = self.activities[early].options[self.chosen[early]].latest[START]
        if not may_push or start > latest or self.pushes[early] >= MAX_PUSHES:
            self.misses[late] += min(delay, 1 << 40)
            self.miss += min(delay, 1 << 40)
            return False
        self.has_pushed = True
        self.floors[early] = start
        self.pushes[early] += 1
        self.pushers[early] = max(self.pushers[early], self.positions[late])
        self._rewind(self.positions[early])
        return True
