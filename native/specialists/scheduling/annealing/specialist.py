"""Annealing as a worker."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from mypy_extensions import i64

from unanim.native.specialists.scheduling.reading.activities import POINTS, START
from unanim.native.specialists.scheduling.reading.shop import Reading
from unanim.native.specialists.scheduling.reading.tasks import is_placed
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.roles import EXPERT
from unanim.native.workers.worker import Specialist

if TYPE_CHECKING:
    from unanim.native.specialists.scheduling.annealing.lists.search import ListSearch, Outcome
    from unanim.native.specialists.scheduling.annealing.rounds import Rounds

WORK_PER_VARIABLE: Final = 400
"""What reading the problem takes."""
PATIENCE: Final = 4000
"""Work, per squared task."""
MAX_PATIENCE: Final = 1 << 31
OPENING: Final = 16
"""It works alone until it has gained nothing for this part of its patience."""
WORK_PER_CHECK: Final = 12
"""It searches for so many times the work of checking a schedule before it offers the next."""


@final
class ListScheduler(Specialist):
    """Unless it `leads`, it waits for the other openings, in which most easy shops end."""

    def __init__(self, reading: Reading, tasks: int, leads: bool) -> None:
        super().__init__("list scheduling", EXPERT, min(PATIENCE * tasks * tasks, MAX_PATIENCE))
        self.reading = reading
        self.problem = reading.problem
        self.settings = reading.settings
        self.is_opening = leads
        self.wants_neighbourhoods = True
        self.rounds: Rounds | None = None
        self.seen: Outcome | None = None
        self.offered: Outcome | None = None
        self.offer_due: i64 = 0
        self.improvements = 0
        self.is_trusted = True
        """Whether the engine took its last schedule as it was."""

    def covered_rows(self) -> list[object]:
        return [row for row in self.problem.rows if is_placed(row)]

    def step(self, incumbent: Incumbent, work: i64) -> None:
        rounds = self.rounds or self._read()
        if rounds is None:
            self.is_retired = True
            return
        search = rounds.lists
        before = rounds.work() if self.rounds is not None else i64(0)
        if self.rounds is None:
            self.is_opening = True
            if self.settings.hint:
                search.adopt(self.settings.hint)
        self.rounds = rounds
        if incumbent.solution is not None and incumbent.improvements > self.improvements:
            search.adopt(dict(enumerate(incumbent.solution)))
            self.spent += 20 * len(incumbent.solution)
        rounds.run(work)
        self.spent += rounds.work() - before
        best = search.best
        if best is not self.seen and self.is_trusted:
            self.note_progress()
        self.seen = best
        if best is not None and best is not self.offered and self.spent >= self.offer_due:
            self.offered = best
            is_last_hope = incumbent.solution is None and not search.is_dispatching()
            if best.violation == 0.0 or is_last_hope:
                self._offer(incumbent, search, best)
        self.improvements = incumbent.improvements
        is_gaining = self.idle() < self.patience // OPENING and self.is_trusted
        is_feasible = best is not None and best.violation == 0.0
        self.is_opening = self.is_opening and (
            search.is_dispatching() or (is_gaining and is_feasible)
        )

    def _read(self) -> Rounds | None:
        # These take a fifth of the time that importing the engine would.
        from unanim.native.specialists.scheduling.annealing.lists.appraisal import appraisal_of
        from unanim.native.specialists.scheduling.annealing.lists.search import ListSearch
        from unanim.native.specialists.scheduling.annealing.plant.reader import read_plant
        from unanim.native.specialists.scheduling.annealing.rounds import Rounds

        self.spent += WORK_PER_VARIABLE * len(self.problem.lower)
        found = read_plant(self.reading)
        appraisal = None if found is None else appraisal_of(found[0], found[1], self.settings)
        if found is None or appraisal is None:
            self.settings.log("list scheduling does not run: it cannot read the tasks")
            return None
        search = ListSearch(found[0], appraisal, self.settings)
        return Rounds(search) if search.can_move() else None

    def _offer(self, incumbent: Incumbent, search: ListSearch, outcome: Outcome) -> None:
        """If other constraints rule out its times, keep only its options and its order."""
        options: dict[int, int] = {}
        starts: dict[int, int] = {}
        for activity in search.serial.activities:
            values = activity.options[outcome.chosen[activity.number]].values
            for at in range(0, len(values), 2):
                options[values[at]] = values[at + 1]
            starts[activity.start] = outcome.times[POINTS * activity.number + START]
        for circuit in search.precedence.plant.circuits:
            present = [each for each in circuit.members if _holds(each.present, options)]
            options |= circuit.values(sorted(present, key=lambda each: starts[each.start]))
        graph = search.appraisal.graph
        is_priced = all(graph.costs[variable] != 0 for variable in self.problem.objective)
        if is_priced and outcome.objective >= incumbent.objective:
            return
        before = incumbent.offer_work
        self.is_trusted = outcome.violation == 0.0 and incumbent.offer(options | starts)
        if not self.is_trusted:
            incumbent.offer(options, sorted(starts, key=starts.__getitem__))
        self.offer_due = self.spent + WORK_PER_CHECK * (incumbent.offer_work - before)


def _holds(literal: int, values: dict[int, int]) -> bool:
    return values.get(max(literal, ~literal), int(literal >= 0)) == int(literal >= 0)
