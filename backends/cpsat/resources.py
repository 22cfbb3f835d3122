"""Translates tasks and boxes into CP-SAT's intervals."""

from itertools import pairwise

from unanim.backends.cpsat.proto import Proto
from unanim.flat import AT_MOST, EQUAL, UNGUARDED, Row
from unanim.support.tables import Task, domain, is_fixed, occupying_tasks, truth

WIDEST_STEPPED_DEMAND = 16


class Resources:
    """Wherever a literal may be None, that stands for one that is true."""

    def __init__(self, proto: Proto, enumerating: bool, is_stock: bool) -> None:
        self.proto = proto
        self.enumerating = enumerating
        self.is_stock = is_stock
        self.flat = proto.flat
        self.intervals: dict[tuple[int, int, int | None], int] = {}
        self.optional: set[int] = set()
        self.ends: dict[tuple[int, int], int] = {}
        self.thresholds: dict[tuple[int, int], int] = {}
        self.layers: dict[int, list[tuple[int, int | None]]] = {}

    def add_resource(self, row: Row) -> None:
        intervals, heights = [], []
        tasks = occupying_tasks(self.flat, row)
        for task in tasks:
            present = None if truth(self.flat, task.present) else task.present
            for height, literal in (
                [(1, None)] if task.demand is None or self.is_stock else self._layers(task.demand)
            ):
                heights.append(height)
                intervals.append(
                    self._interval(task.start, task.duration, self._both(present, literal))
                )
        if not (self.enumerating or self.is_stock) and not self.optional.isdisjoint(intervals):
            heights.append(1)
            intervals.append(self._spare(tasks))
        constraint = self.proto.constraints.add()
        if row.kind == "no_overlap":
            constraint.no_overlap.intervals.extend(intervals)
            return
        constraint.cumulative.intervals.extend(intervals)
        if self.is_stock:
            demands = (task.demand for task in tasks if task.demand is not None)
            self.proto.add_terms(constraint.cumulative.demands, demands)
        else:
            for height in heights:
                constraint.cumulative.demands.add().offset = height
        self.proto.set_term(constraint.cumulative.capacity, row.arguments["capacity"])

    def add_boxes(
        self, xs: list[int], ys: list[int], widths: list[int], heights: list[int]
    ) -> None:
        across, up = list(map(self._interval, xs, widths)), list(map(self._interval, ys, heights))
        boxes = self.proto.constraints.add().no_overlap_2d
        boxes.x_intervals.extend(across)
        boxes.y_intervals.extend(up)

    def _spare(self, tasks: list[Task]) -> int:
        """An optional interval that may end after all tasks, and constrains none.

        The linear relaxation takes a task that surely ends last for a makespan, and has it start
        no earlier than the first of the others, even if all of those may be absent.
        """
        lower, upper, proto = self.flat.lower, self.flat.upper, self.proto
        start = proto.new_variable(
            min(lower[task.start] for task in tasks),
            max(upper[task.start] + upper[task.duration] for task in tasks),
        )
        [present] = proto.new_literals(1)
        constraint = proto.constraints.add()
        constraint.enforcement_literal.append(present)
        proto.set_term(constraint.interval.start, start)
        constraint.interval.size.offset = 1
        proto.set_term(constraint.interval.end, start, 1)
        return len(proto.constraints) - 1

    def _layers(self, demand: int) -> list[tuple[int, int | None]]:
        """Constants that add up to the demand where their literals hold.

        CP-SAT loses solutions if one demand's bounds move another's, or the capacity's.
        """
        if demand not in self.layers:
            lower, upper = self.flat.lower[demand], self.flat.upper[demand]
            layers = self.layers[demand] = [(lower, None)] if lower else []
            if upper - lower < WIDEST_STEPPED_DEMAND:
                steps = pairwise(domain(self.flat, demand))
                layers += [(high - low, self._exceeds(demand, low)) for low, high in steps]
            else:
                bits = self.proto.new_literals((upper - lower).bit_length())
                weights = [1 << place for place in range(len(bits))]
                self.proto.add_linears(
                    [([demand, *bits], [-1, *weights], EQUAL, -lower, UNGUARDED)]
                )
                layers += zip(weights, bits, strict=True)
        return self.layers[demand]

    def _exceeds(self, variable: int, value: int) -> int:
        if (variable, value) not in self.thresholds:
            [literal] = self.proto.new_literals(1)
            self.proto.add_linears(
                [
                    ([variable], [-1], AT_MOST, -value - 1, literal),
                    ([variable], [1], AT_MOST, value, ~literal),
                ]
            )
            self.thresholds[variable, value] = literal
        return self.thresholds[variable, value]

    def _both(self, first: int | None, second: int | None) -> int | None:
        if first is None or second is None:
            return second if first is None else first
        [both] = self.proto.new_literals(1)
        self.proto.add_lists("bool_or", [[~both, first], [~both, second], [both, ~first, ~second]])
        return both

    def _interval(self, start: int, duration: int, present: int | None = None) -> int:
        flat, proto = self.flat, self.proto
        key = start, duration, present
        if key not in self.intervals:
            end, offset = start, flat.lower[duration]
            if not is_fixed(flat, duration):
                end, offset = self._end(start, duration), 0
            # CP-SAT would not let a task of zero length lie inside another, so it is made absent.
            lasts = None if flat.lower[duration] > 0 else self._exceeds(duration, 0)
            occupies = self._both(present, lasts)
            self.intervals[key] = len(proto.constraints)
            constraint = proto.constraints.add()
            if occupies is not None:
                constraint.enforcement_literal.append(occupies)
                self.optional.add(self.intervals[key])
            proto.set_term(constraint.interval.start, start)
            proto.set_term(constraint.interval.size, duration)
            proto.set_term(constraint.interval.end, end, offset)
        return self.intervals[key]

    def _end(self, start: int, duration: int) -> int:
        if (start, duration) not in self.ends:
            sides = self.flat.lower, self.flat.upper
            end = self.proto.new_variable(*(side[start] + side[duration] for side in sides))
            self.proto.add_linears([([start, duration, end], [1, 1, -1], EQUAL, 0, UNGUARDED)])
            self.ends[start, duration] = end
        return self.ends[start, duration]
