"""Schedule a project's tasks, under precedences and shared resources, to finish soonest."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np

import unanim as cp
from unanim.models.base.checks import MAX_ENTRIES, MAX_ITEMS, Integers, check_range, seeded
from unanim.models.base.instance import Built, Instance, presenting
from unanim.models.formats import psplib
from unanim.models.formats.projects import ProjectData, parse_patterson, parse_progen
from unanim.models.formats.shops import parsed
from unanim.models.formats.text import Text
from unanim.models.pictures.drawing import table, timeline
from unanim.scheduling.gantt import Bar, Chart, Lane, Load

_PSPLIB_MARK = re.compile(r"\*|(jobs|relations).*:", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Project(Instance):
    durations: Integers
    demands: Integers
    """One row per resource, one column per task."""
    capacities: Integers
    precedences: Integers
    """Pairs of tasks, of which the first ends before the second starts."""

    def build(self) -> Built:
        model = cp.Model()
        starts = model.int_vars(0, int(self.durations.sum()), len(self.durations), name="starts")
        ends = starts + self.durations
        before, after = self.precedences.T
        model.add(ends[before] <= starts[after], name="precedences")
        for demands, capacity in zip(self.demands, self.capacities, strict=True):
            model.add(cp.cumulative(starts, self.durations, demands, capacity), name="resources")
        model.minimize(cp.max(ends))
        return presenting(
            model, self.draw, lambda at, axes: self.chart(at).paint(axes), starts=starts
        )

    def chart(self, starts: Integers) -> Chart:
        spans = np.column_stack([starts, starts + self.durations])
        lanes = [Lane(f"task {task}", [Bar(*span)]) for task, span in enumerate(spans.tolist(), 1)]
        loads = [
            Load(f"resource {number + 1}", capacity, np.c_[spans, self.demands[number]].tolist())
            for number, capacity in enumerate(self.capacities.tolist())
        ]
        return Chart(lanes, loads)

    def draw(self, starts: Integers) -> str:
        spans = np.column_stack([starts, starts + self.durations]).tolist()
        makespan = max(end for _, end in spans)
        rows = [
            (task, *span, timeline([span], "#", makespan)) for task, span in enumerate(spans, 1)
        ]
        lines = table([("task", "start", "end", ""), *rows])
        return "\n".join([f"makespan {makespan}", *map(str.rstrip, lines)])


@dataclass(frozen=True, eq=False)
class GeneralProject(Instance):
    """With a choice of modes, budgets or time lags."""

    data: ProjectData

    def build(self) -> Built:
        data, model = self.data, cp.Model()
        count, renewable = int(data.modes[-1, 0]) + 1, len(data.capacities)
        longest = np.zeros(count, np.int64)
        np.maximum.at(longest, data.modes[:, 0], data.modes[:, 1])
        np.maximum.at(longest, data.lags[:, 0], data.lags[:, 2])
        plan = cp.Schedule(model, int(longest.sum()))
        resources = [plan.resource(f"R{k}", each) for k, each in enumerate(data.capacities, 1)]
        modes: list[dict[int, cp.Mode]] = [{} for _ in range(count)]
        for task, duration, *demands in data.modes[:, : 2 + renewable].tolist():
            needs = dict(zip(resources, demands, strict=True))
            modes[task][len(modes[task]) + 1] = cp.Mode(duration, needs)
        tasks = [plan.task(number, modes=each) for number, each in enumerate(modes, 1)]
        starts = cp.array([task.start for task in tasks])
        chosen = cp.array([flag for task in tasks for flag in task.modes.values()])
        model.add((tasks[a].before(tasks[b]) for a, b in data.precedences), name="precedences")
        model.add((starts[a] + lag <= starts[b] for a, b, lag in data.lags.tolist()), name="lags")
        for demands, budget in zip(data.modes[:, 2 + renewable :].T, data.budgets, strict=True):
            model.add(chosen @ demands <= budget, name="budgets")
        model.minimize(plan.makespan)

        def done(result: cp.Result) -> Project:
            rows = data.modes[result[chosen].astype(bool)].T
            return Project(rows[1], rows[2 : 2 + renewable], data.capacities, data.precedences)

        return Built(
            model,
            {"starts": starts, "chosen": chosen},
            lambda result: done(result).draw(result[starts]),
            paint=lambda result, axes: done(result).chart(result[starts]).paint(axes),
        )


def make(
    tasks: Annotated[int, "the number of tasks"] = 5,
    resources: Annotated[int, "the number of resources"] = 2,
    seed: Annotated[int, "picks the durations, demands and precedences"] = 0,
) -> Project:
    check_range("tasks", tasks, 1, MAX_ITEMS)
    check_range("resources", resources, 1, MAX_ENTRIES // tasks)
    random = seeded(seed)
    durations = random.randint(1, 10, tasks)
    demands = random.randint(0, 10, (resources, tasks))
    capacities = random.randint(10, 20, resources)
    after = np.arange(tasks // 3 + 1, tasks)
    before = (random.rand(len(after)) * after).astype(np.int64)
    return Project(durations, demands, capacities, np.column_stack([before, after]))


def read(path: str | Path) -> Project | GeneralProject:
    data = parsed(Text.read(path), parse, "rcpsp")
    if len(data.modes) > data.modes[-1, 0] + 1 or len(data.budgets) or len(data.lags):
        return GeneralProject(data)
    columns = data.modes.T.copy()
    return Project(columns[1], columns[2:], data.capacities, data.precedences)


def parse(text: Text) -> ProjectData:
    if not text.lines[1:] or any(_PSPLIB_MARK.search(line.text) for line in text.lines):
        return psplib.parse(text)
    has_lags = any("[" in line.text for line in text.lines)
    return parse_progen(text) if has_lags else parse_patterson(text)
