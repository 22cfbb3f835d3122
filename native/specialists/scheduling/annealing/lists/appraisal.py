"""Judges a schedule by the objective and by the constraints that placing does not see to."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.evaluation.evaluator import Evaluator
from unanim.native.local.moves.blame import Blame
from unanim.native.local.reading.reader import read_graph
from unanim.native.problem import Problem
from unanim.native.settings import Settings
from unanim.native.specialists.scheduling.reading.activities import POINTS, START, Plant, Sequence
from unanim.native.support.buffers import filled
from unanim.native.support.periods import FAR
from unanim.native.support.sorting import indices, sort_by_key


def appraisal_of(plant: Plant, rest: Problem, settings: Settings) -> "Appraisal | None":
    given = [*plant.slots, *plant.setups]
    for activity in plant.activities:
        values = activity.options[0].values
        given += [int(values[at]) for at in range(0, len(values), 2)]
    for sequence in plant.sequences:
        given += [int(result) for result in sequence.results]
    open_given = [each for each in dict.fromkeys(given) if not rest.is_fixed(each)]
    graph = read_graph(rest, settings, open_given)
    return None if graph is None else Appraisal(plant, rest, Evaluator(graph, settings))


@final
class Appraisal:
    def __init__(self, plant: Plant, rest: Problem, evaluator: Evaluator) -> None:
        self.activities = plant.activities
        self.evaluator = evaluator
        self.graph = evaluator.graph
        self.time_slots = plant.slots
        self.slots = vec[vec[i64]]([vec[i64]() for _activity in plant.activities])
        """By activity, pairs of a variable that matters and its slot, or `NONE` for a set-up."""
        for variable, slot in plant.slots.items():
            self._watch(slot // POINTS, variable, slot)
        for variable, activity in plant.setups.items():
            self._watch(activity, variable, NONE)
        self.relevant = vec[i64]()
        """The activities whose times or options matter."""
        self.choosers = filled(len(plant.activities), 0)
        for each in plant.activities:
            values = each.options[0].values
            chooses = any(self._matters(values[at]) for at in range(0, len(values), 2))
            self.choosers[each.number] = i64(chooses)
            if chooses or len(self.slots[each.number]) > 0:
                self.relevant = append(self.relevant, each.number)
        self.sequences = [
            each for each in plant.sequences if any(self._matters(item) for item in each.results)
        ]
        self.orders = [indices(len(sequence.results)) for sequence in self.sequences]
        self.keys = filled(max([len(order) for order in self.orders], default=0), 0)
        self.results = filled(len(rest.lower) if self.sequences else 0, 0)
        self.idle_results = self.results[:]
        for sequence in self.sequences:
            for result in sequence.results:
                # Where it is in no sequence, a task mostly has no cost and no neighbour.
                self.idle_results[result] = rest.lower[result]
        self.violation = float(
            sum([self._violation_of(row) for row in range(len(self.graph.nodes))])
        )
        """That of the schedule that was last kept."""
        self.own_work: i64 = 0

    def _violation_of(self, row: i64) -> float:
        violation = self.evaluator.violation(row)
        return float(violation) / float(2 * self.graph.nodes[row].step) if violation > 0 else 0.0

    def _matters(self, variable: i64) -> bool:
        return self.graph.is_needed[variable] and self.graph.is_decision(variable)

    def _watch(self, activity: i64, variable: i64, slot: i64) -> None:
        if self._matters(variable):
            self.slots[activity] = append(append(self.slots[activity], variable), slot)

    def work(self) -> i64:
        return self.evaluator.work + self.own_work

    def show(self, times: vec[i64], setups: vec[i64], chosen: vec[i64]) -> None:
        """Start a move of the evaluator to this schedule."""
        for activity in self.relevant:
            self.show_one(activity, times, setups[activity], chosen[activity])
        self.own_work += 8 * len(self.relevant)
        if self.sequences:
            self._show_sequences(times, chosen)
        self.evaluator.settle()

    def show_one(self, activity: i64, times: vec[i64], setup: i64, option: i64) -> None:
        slots = self.slots[activity]
        for at in range(0, len(slots), 2):
            self._assign(slots[at], setup if slots[at + 1] == NONE else times[slots[at + 1]])
        if self.choosers[activity] != 0:
            values = self.activities[activity].options[option].values
            for at in range(0, len(values), 2):
                if self._matters(values[at]):
                    self._assign(values[at], values[at + 1])

    def _assign(self, variable: i64, value: i64) -> None:
        graph = self.graph
        self.evaluator.assign(
            variable, max(graph.lower[variable], min(value, graph.upper[variable]))
        )

    def _show_sequences(self, times: vec[i64], chosen: vec[i64]) -> None:
        for sequence in self.sequences:
            for result in sequence.results:
                self.results[result] = self.idle_results[result]
        for number in range(len(self.sequences)):
            self._follow(self.sequences[number], self.orders[number], times, chosen)
        for sequence in self.sequences:
            for result in sequence.results:
                if self._matters(result):
                    self._assign(result, self.results[result])

    def _follow(
        self, sequence: Sequence, order: vec[i64], times: vec[i64], chosen: vec[i64]
    ) -> None:
        keys = self.keys
        for task in range(len(order)):
            activity = sequence.activities[task]
            time = sequence.times[task] if activity == NONE else times[POINTS * activity + START]
            is_in = sequence.options[task][i64(0) if activity == NONE else chosen[activity]] != 0
            keys[task] = (-time if sequence.backward else time) if is_in else i64(FAR)
        self.own_work += 12 * len(order) + sort_by_key(order, len(order), keys)
        old: i64 = NONE
        for task in order:
            if keys[task] == FAR:
                break
            kind = sequence.kinds[task]
            value = sequence.first if old == NONE else sequence.table.between(old, kind)
            self.results[sequence.results[task]] = value
            old = kind

    def culprit(self, blame: Blame) -> i64:
        """An activity whose times help to break a rule in the kept schedule, or `NONE`."""
        broken = self.evaluator.broken
        if broken.size == 0 or not blame.trace_row(broken.items[blame.random.below(broken.size)]):
            return NONE
        slot = self.time_slots.get(blame.variable)
        return NONE if slot is None else slot // POINTS

    def objective(self) -> i64:
        return self.evaluator.objective

    def new_violation(self) -> float:
        evaluator = self.evaluator
        return max(self.violation + evaluator.rise, 0.5) if evaluator.broken_count > 0 else 0.0

    def keep(self) -> None:
        self.violation = self.new_violation()
        self.evaluator.keep()

    def undo(self) -> None:
        self.evaluator.undo()
