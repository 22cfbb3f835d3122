"""Changes to a recipe, of whole jobs or of single activities, that keep the precedences."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.scheduling.annealing.lists.precedence import Precedence, usual_option
from unanim.native.specialists.scheduling.annealing.lists.urgency import Urgency
from unanim.native.specialists.scheduling.annealing.placing.serial import Recipe, Serial
from unanim.native.specialists.scheduling.reading.activities import POINTS, START
from unanim.native.support.buffers import Stack, filled
from unanim.native.support.periods import FAR
from unanim.native.support.randomness import Random


@final
class Moves:
    """A move changes `recipe` from position `first` on, until `keep` or `undo`."""

    def __init__(self, precedence: Precedence, urgency: Urgency, random: Random) -> None:
        self.precedence = precedence
        self.urgency = urgency
        self.random = random
        self.activities = precedence.plant.activities
        size: i64 = len(self.activities)
        self.size = size
        self.free: i64 = len(precedence.pinned)
        """The first position that may change."""
        self.recipe = Recipe(size)
        self.kept_order = filled(size, 0)
        self.positions = filled(size, 0)
        """In the kept order."""
        self.times = filled(POINTS * size, 0)
        self.chosen = filled(size, 0)
        self.causes = filled(size, NONE)
        self.misses = filled(size, 0)
        self.first: i64 = size
        self.last: i64 = 0
        self.changed = Stack()
        """Each activity whose decisions have changed, with its earlier option and wait."""
        self.marks = filled(size, 0)
        self.mark: i64 = 0
        self.carried = Stack()
        self.members = vec[vec[i64]]([vec[i64]() for _job in range(precedence.job_count)])
        self.costly = vec[i64]()
        self.choosers = vec[i64]()
        self.waiters = vec[i64]()
        for number in precedence.base:
            job = precedence.job_of[number]
            if job != NONE:
                self.members[job] = append(self.members[job], number)
                if urgency.weights[number] > 0.0:
                    self.costly = append(self.costly, number)
                if urgency.ideals[number] != -FAR:
                    self.waiters = append(self.waiters, number)
            options = self.activities[number].options
            if len(options) > 1 and any(each.cost != options[0].cost for each in options):
                self.choosers = append(self.choosers, number)
        self.work: i64 = 0

    def start_from(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.changed.clear()
        self.first = 0
        self.last = self.size - 1

    def keep(self, serial: Serial, pins_options: bool) -> None:
        order = self.recipe.order
        for position in range(self.first, self.last + 1):
            self.kept_order[position] = order[position]
            self.positions[order[position]] = position
        for slot in range(len(self.times)):
            self.times[slot] = serial.times[slot]
        for number in range(self.size):
            self.chosen[number] = serial.chosen[number]
            self.causes[number] = serial.causes[number]
            self.misses[number] = serial.misses[number]
            if pins_options:
                self.recipe.options[number] = serial.chosen[number]
        self.work += 4 * self.size
        self._end()

    def undo(self) -> None:
        recipe = self.recipe
        for position in range(self.first, self.last + 1):
            recipe.order[position] = self.kept_order[position]
        while self.changed.size > 0:
            number = self.changed.pop()
            recipe.waits[number] = self.changed.pop()
            recipe.options[number] = self.changed.pop()
        self._end()

    def _end(self) -> None:
        self.changed.clear()
        self.first = self.size
        self.last = 0

    def move_job(self) -> None:
        """On a list in which each job's activities are together."""
        random = self.random
        dice = random.below(100)
        if dice < 25 and len(self.choosers) > 0:
            self._change_option(self.choosers[random.below(len(self.choosers))])
            return
        number = self._late_activity() if dice % 4 == 0 else self._any_activity()
        if dice >= 90 and len(self.activities[number].options) > 1:
            self._change_option(number)
            return
        if dice >= 80 and self.urgency.ideals[number] != -FAR:
            self._change_wait(number)
            return
        job = self.precedence.job_of[number]
        distance = self._distance(self.size) + len(self.members[job])
        is_forward = dice % 4 == 0 or random.below(2) == 0
        target = self.positions[number] + (-distance if is_forward else distance)
        other = self.precedence.job_of[self.kept_order[self._within(target)]]
        if other != job:
            self._put_job(job, other, is_forward, random.below(3) == 0)

    def _put_job(self, job: i64, other: i64, is_forward: bool, swaps: bool) -> None:
        """It takes the other's place, and the other takes its place or shifts by one."""
        job_of = self.precedence.job_of
        kept = self.kept_order
        order = self.recipe.order
        low = self.size
        high: i64 = 0
        for each in [job, other]:
            for member in self.members[each]:
                low = min(low, self.positions[member])
                high = max(high, self.positions[member])
        leading = job if is_forward else other if swaps else i64(NONE)
        trailing = job if not is_forward else other if swaps else i64(NONE)
        position = low
        for part in range(3):
            for place in range(low, high + 1):
                owner = job_of[kept[place]]
                if part == (i64(0) if owner == leading else 1 + i64(owner == trailing)):
                    order[position] = kept[place]
                    position += 1
        self._touch(low, high)

    def move_activity(self, is_broken: bool) -> None:
        """On a list in about the order of the starts."""
        random = self.random
        dice = random.below(100)
        if dice < 15 and len(self.waiters) > 0:
            self._change_wait(self.waiters[random.below(len(self.waiters))])
            return
        if dice >= 85 and len(self.choosers) > 0:
            self._change_option(self.choosers[random.below(len(self.choosers))])
            return
        number = self._critical(is_broken) if random.below(4) > 0 else self._any_activity()
        has_options = len(self.activities[number].options) > 1
        blocker = self.causes[number]
        is_blocked = blocker != NONE and self.positions[blocker] >= self.free
        position = self.positions[number]
        dice = random.below(100)
        if has_options and dice < 35:
            is_blocker = is_blocked and dice < 10 and len(self.activities[blocker].options) > 1
            self._change_option(blocker if is_blocker else number)
            if dice % 2 == 0:
                self._shift(number, position - self._distance(self.size >> 2))
            elif dice >= 28:
                self._change_option(self.kept_order[self._within(position + random.below(17) - 8)])
        elif is_blocked and dice < 75:
            if dice % 2 == 0:
                self._shift(number, self.positions[blocker])
            else:
                self._shift(blocker, position)
        elif dice < 88:
            distance = self._distance(self.size)
            self._shift(number, position + (distance if dice % 3 == 0 else -distance))
        else:
            self._shift_job(number, dice % 3 == 0)

    def _shift_job(self, number: i64, is_later: bool) -> None:
        """All of its activities move as far, and choose their options anew."""
        job_of = self.precedence.job_of
        job = job_of[number]
        members = self.members[job]
        kept = self.kept_order
        order = self.recipe.order
        distance = self._distance(self.size)
        low = self.size
        high: i64 = 0
        for member in members:
            low = min(low, self.positions[member])
            high = max(high, self.positions[member])
            if len(self.activities[member].options) > 1 and self.precedence.job_count > 1:
                self._note(member)
                self.recipe.options[member] = NONE
        low = low if is_later else self._within(low - distance)
        high = self._within(high + distance) if is_later else high
        shift = distance if is_later else -distance
        own = low
        other = low
        for position in range(low, high + 1):
            while own <= high and job_of[kept[own]] != job:
                own += 1
            while other <= high and job_of[kept[other]] == job:
                other += 1
            if other > high or (own <= high and own + shift <= other):
                order[position] = kept[own]
                own += 1
            else:
                order[position] = kept[other]
                other += 1
        self._touch(low, high)

    def _shift(self, number: i64, target: i64) -> None:
        """Take along those between that must stay on the same side of it."""
        kept = self.kept_order
        order = self.recipe.order
        origin = self.positions[number]
        target = self._within(target)
        step = i64(1) if target > origin else i64(-1)
        links = self.precedence.successors if step > 0 else self.precedence.predecessors
        self.mark += 1
        self.marks[number] = self.mark
        self.carried.clear()
        filling = origin
        place = origin
        while place != target + step:
            each = kept[place]
            if self.marks[each] == self.mark:
                self.carried.push(each)
                for linked in links[each]:
                    self.marks[linked] = self.mark
            else:
                order[filling] = each
                filling += step
            place += step
        for at in range(self.carried.size):
            order[filling + step * at] = self.carried.items[at]
        self._touch(min(origin, target), max(origin, target))

    def _change_option(self, number: i64) -> None:
        count: i64 = len(self.activities[number].options)
        option = self.random.below(count)
        self._note(number)
        self.recipe.options[number] = i64(NONE) if option == self.chosen[number] else option

    def _change_wait(self, number: i64) -> None:
        """To none, to the ideal time, or to near its start."""
        dice = self.random.below(5)
        start = self.times[POINTS * number + START]
        length = usual_option(self.activities[number]).duration + 1
        wait = start + self._distance(2 * length) * (i64(1) if dice == 2 else i64(-1))
        self._note(number)
        self.recipe.waits[number] = (
            i64(-FAR) if dice == 0 else self.urgency.ideals[number] if dice == 1 else wait
        )

    def delay(self, blamed: i64) -> None:
        """Make an activity or its whole job wait, or stop waiting. With `NONE`, any will do."""
        random = self.random
        is_free = blamed != NONE and self.positions[blamed] >= self.free
        number = blamed if is_free else self._any_activity()
        members = self.members[self.precedence.job_of[number]]
        dice = random.below(100)
        if dice < 50:
            for member in members:
                self._note(member)
                self.recipe.waits[member] = self.urgency.ideals[member]
                self.recipe.options[member] = NONE
        number = members[0] if dice < 75 else number
        last_start = self.times[POINTS * self.kept_order[self.size - 1] + START]
        distance = self._distance(abs(last_start - self.precedence.heads[number]) + 1)
        is_later = random.below(100) < (75 if is_free else 30)
        self._note(number)
        self.recipe.waits[number] = self.times[POINTS * number + START] + (
            distance if is_later else -distance
        )

    def _note(self, number: i64) -> None:
        self.changed.push_pair(self.recipe.options[number], self.recipe.waits[number])
        self.changed.push(number)
        self._touch(self.positions[number], self.positions[number])

    def _touch(self, low: i64, high: i64) -> None:
        self.first = min(self.first, low)
        self.last = max(self.last, high)
        self.work += 10 + 4 * (high - low)

    def _within(self, position: i64) -> i64:
        return max(self.free, min(position, self.size - 1))

    def _distance(self, most: i64) -> i64:
        """Short and long ones alike: its logarithm is uniform."""
        return max(i64(float(most + 1) ** self.random.fraction()), 1)

    def _any_activity(self) -> i64:
        return self.kept_order[self.free + self.random.below(self.size - self.free)]

    def _late_activity(self) -> i64:
        """One that is past its due time; as often as not, the furthest."""
        wants_latest = self.random.below(2) == 0
        found = self._any_activity()
        most: i64 = 0
        count: i64 = 0
        for number in self.costly:
            lateness = self.times[POINTS * number + START] - self.urgency.dues[number]
            if lateness > 0:
                count += 1
                if lateness > most if wants_latest else self.random.below(count) == 0:
                    found = number
                    most = lateness
        self.work += 2 * len(self.costly)
        return found

    def _critical(self, is_broken: bool) -> i64:
        """One of the chain of activities that makes a late one so late."""
        number = self._late_activity()
        count: i64 = 0
        for each in range(self.size if is_broken else i64(0)):
            if self.misses[each] > 0 and self.positions[each] >= self.free:
                count += 1
                if self.random.below(count) == 0:
                    number = each
        found = number
        count = 0
        while number != NONE and self.positions[number] >= self.free and count < self.size:
            count += 1
            if self.random.below(count) == 0:
                found = number
            number = self.causes[number]
        self.work += 6 * count
        return found
