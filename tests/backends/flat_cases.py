"""Seeded random flat models of every row kind, and a check of any back end against brute force.

for seed, flat in accepted_cases(backend, kind, 30):
    check_against_brute_force(backend, flat, seed)
"""

import os
import random
from math import prod

import numpy as np
import pytest

from tests.backends.flat_oracle import MEANINGS, brute_force, cost, domains
from unanim.backend import Finished, Goal, Request
from unanim.errors import BackendError
from unanim.flat import (
    AT_MOST,
    EQUAL,
    NO_SOURCE,
    NOT_EQUAL,
    UNGUARDED,
    FlatModel,
    Objective,
    Row,
    SearchAdvice,
)

KINDS = ["linear", "clause", *MEANINGS, "mixed"]
VARIABLE_ORDERS = [
    "input_order",
    "first_fail",
    "dom_w_deg",
    "smallest",
    "largest",
    "anti_first_fail",
]
VALUE_ORDERS = ["min", "max", "median", "random", "split"]
MOST_ASSIGNMENTS = 1500


def installed(backend_class, variant=""):
    """The back end; without its solver the test is skipped, or fails in CI."""
    try:
        return backend_class(variant)
    except BackendError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


class Builder:
    """Writes a flat model by hand. Every variable is declared unless `flat.declared` is lowered."""

    def __init__(self):
        self.flat = FlatModel()

    def variable(self, low, high):
        self.flat.lower.append(low)
        self.flat.upper.append(high)
        self.flat.declared = len(self.flat.lower)
        return self.flat.declared - 1

    def variables(self, low, high, count):
        return [self.variable(low, high) for _ in range(count)]

    def among(self, values):
        variable = self.variable(min(values), max(values))
        if len(values) <= max(values) - min(values):
            self.flat.values[variable] = sorted(values)
        return variable

    def constant(self, value):
        return self.variable(value, value)

    def linear(self, terms, relation, bound, guard=UNGUARDED):
        """`terms` maps each variable to its coefficient."""
        linears = self.flat.linears
        linears.variables += list(terms)
        linears.coefficients += list(terms.values())
        linears.starts.append(len(linears.variables))
        linears.relations.append(relation)
        linears.bounds.append(bound)
        linears.guards.append(guard)
        linears.sources.append(NO_SOURCE)

    def clause(self, literals):
        clauses = self.flat.clauses
        clauses.literals += literals
        clauses.starts.append(len(clauses.literals))
        clauses.sources.append(NO_SOURCE)

    def row(self, kind, **arguments):
        self.flat.rows.append(Row(kind, arguments, NO_SOURCE))

    def minimize(self, terms):
        self.flat.objective = Objective(list(terms), list(terms.values()))


class RandomRows(Builder):
    """Adds random rows, with holes, negative values, constants and repeated variables."""

    def __init__(self, seed):
        super().__init__()
        self.random = random.Random(seed)
        self.reuse = 0.12

    def pick(self, low, high):
        """An old or new variable whose bounds lie within `low..high`."""
        flat, chance = self.flat, self.random.random
        old = [v for v in range(flat.declared) if low <= flat.lower[v] and flat.upper[v] <= high]
        room = MOST_ASSIGNMENTS // prod(map(len, domains(flat)))
        if old and chance() < (self.reuse if room > 1 else 0.7):
            return self.random.choice(old)
        size = min(room, high - low + 1, 1 if chance() < 0.12 else self.random.randint(2, 5))
        if chance() < 0.3:
            return self.among(self.random.sample(range(low, high + 1), size))
        first = self.random.randint(low, high - size + 1)
        return self.variable(first, first + size - 1)

    def picks(self, low, high, count):
        return [self.pick(low, high) for _ in range(count)]

    def numbers(self, low, high, count):
        return [self.random.randint(low, high) for _ in range(count)]

    def sizes(self, count):
        """Durations, demands or widths: all constant, all positive or possibly zero."""
        least = self.random.choice([0, 1])
        if self.random.random() < 0.5:
            return [self.constant(size) for size in self.numbers(least, 3, count)]
        return self.picks(least, least + 2, count)

    def literals(self, count):
        return [self.random.choice([v, ~v]) for v in self.picks(0, 1, count)]

    def presences(self, count):
        return self.literals(count) if self.random.random() < 0.4 else [self.constant(1)] * count

    def add(self, kind):
        count, choice = self.random.randint(1, 4), self.random.choice
        if kind == "mixed":
            for other in self.random.choices(KINDS[:-1], k=self.random.randint(2, 3)):
                self.add(other)
                self.reuse = 0.6
        elif kind == "linear":
            for _ in range(choice([1, 2, 3])):
                scope = self.picks(*choice([(-3, 4), (0, 1)]), self.random.randint(1, 3))
                terms = {v: choice([-3, -2, -1, -1, 1, 1, 2, 3]) for v in scope}
                guard = choice([UNGUARDED, *self.literals(1)])
                relation = choice([AT_MOST, EQUAL, NOT_EQUAL])
                self.linear(terms, relation, self.random.randint(-3, 4), guard)
                self.reuse = 0.5
        elif kind == "clause":
            for _ in range(count):
                self.clause(self.literals(choice([0, *[1, 2, 2, 3, 3] * 6])))
                self.reuse = 0.5
        else:
            self.row(kind, **self.arguments(kind, count))

    def arguments(self, kind, count):
        pick, picks, numbers, choice = self.pick, self.picks, self.numbers, self.random.choice
        offsets = choice([[0] * count, numbers(-2, 2, count)])
        several = max(count, 2)
        match kind:
            case "product":
                return {"left": pick(-3, 3), "right": pick(-3, 3), "result": pick(-4, 4)}
            case "quotient" | "remainder":
                dividend = pick(choice([-7, 0]), 7)
                return {"dividend": dividend, "divisor": pick(1, 4), "result": pick(-2, 3)}
            case "absolute":
                return {"operand": pick(-4, 4), "result": pick(-1, 4)}
            case "maximum" | "minimum":
                return {"result": pick(-2, 3), "variables": picks(-2, 3, count), "offsets": offsets}
            case "element":
                index, result = pick(0, count - 1), pick(-2, 3)
                return {"index": index, "variables": picks(-2, 3, count), "result": result}
            case "lookup":
                values = numbers(-2, 3, count + 1)
                return {"index": pick(0, count), "values": values, "result": pick(-2, 3)}
            case "elements":
                indices, results = picks(0, count - 1, 2), picks(-1, 2, 2)
                return {"variables": picks(-1, 2, count), "indices": indices, "results": results}
            case "lookups":
                return {
                    "table": np.reshape(numbers(-1, 2, 6), (2, 3)),
                    "rows": numbers(0, 1, 2),
                    "columns": numbers(0, 2, several),
                    "indices": picks(0, several - 1, 2),
                    "results": picks(-1, 2, 2),
                }
            case "all_different":
                strength = choice(["auto", "value", "bounds", "domain"])
                return {"variables": picks(-1, 3, count), "offsets": offsets, "strength": strength}
            case "all_different_except":
                ignored = self.random.sample(range(-1, 3), choice([1, 1, 2]))
                return {"variables": picks(-1, 2, several), "ignored": ignored}
            case "parity":
                return {"literals": self.literals(count)}
            case "cardinality":
                values = self.random.sample(range(-1, 3), choice([1, 2, 3]))
                counts = picks(choice([-1, 0]), 2, len(values))
                return {"variables": picks(-1, 2, count), "values": values, "counts": counts}
            case "lex":
                left, right = picks(-1, 1, count), picks(-1, 1, count)
                return {"left": left, "right": right, "strict": choice([False, True])}
            case "inverse":
                size = min(count, 3)
                return {"forward": picks(0, size - 1, size), "backward": picks(0, size - 1, size)}
            case "table" | "forbidden_table":
                cells = [-1, 0, 1, 2, *choice([[], [None]])]
                rows = [self.random.choices(cells, k=count) for _ in range(choice([1, 4, 12]))]
                return {"variables": picks(-1, 2, count), "rows": rows}
            case "regular":
                moves = [(s, v, choice(range(3))) for s in range(3) for v in (-1, 0, 2)]
                return {
                    "variables": picks(-1, 2, count),
                    "transitions": self.random.sample(moves, choice([3, 7, 9])),
                    "start": choice(range(3)),
                    "accepting": self.random.sample(range(3), choice([1, 2])),
                }
            case "circuit" | "subcircuit":
                nodes = choice([2, 3, 4, 4, 5]) if kind == "circuit" else count + choice([0, 1])
                return {"successors": picks(0, nodes - 1, nodes)}
            case "no_overlap" | "cumulative":
                tasks = {"starts": picks(-1, 4, min(several, 3))}
                count = len(tasks["starts"])
                tasks |= {"durations": self.sizes(count), "present": self.presences(count)}
                if kind == "cumulative":
                    tasks |= {"demands": self.sizes(count), "capacity": pick(0, 4)}
                return tasks
            case "setup_times":
                count = min(several, 3)
                tasks = {"starts": picks(-1, 5, count), "durations": self.sizes(count)}
                table = tuple(tuple(choice([0, 0, 1, 3]) for _ in range(3)) for _ in range(3))
                kinds = {"kinds": numbers(choice([-1, 0, 0]), 2, count), "table": table}
                return tasks | {"present": self.presences(count)} | kinds
            case "changeovers":
                count, width = min(count, 3), choice([1, 3])
                tasks = {"starts": picks(-1, 3, count), "results": picks(0, 2, count)}
                table = tuple(tuple(numbers(0, 2, width)) for _ in range(3))
                data = {"table": table, "first": choice([0, 1]), "backward": choice([False, True])}
                kinds = {"present": self.presences(count), "kinds": numbers(0, 2, count)}
                return tasks | kinds | data
            case "calendar" | "working_time":
                edges = sorted(self.random.sample(range(-1, 7), choice([0, 2, 4, 4, 6])))
                periods = {"opens": edges[::2], "closes": edges[1::2]}
                if kind == "working_time":
                    return {"time": pick(-2, 7), **periods, "result": pick(-1, 4)}
                count, pauses = choice([1, 1, 2]), choice([False, True, True])
                tasks = {"starts": picks(-1, 4, count), "ends": picks(0, 6, count)}
                tasks |= {"works": self.sizes(count), "present": self.presences(count)}
                return (
                    tasks | periods | {"pauses": pauses, "waits": pauses and choice([False, True])}
                )
            case "reservoir":
                events = {"times": picks(-1, 3, several), "changes": numbers(-2, 2, several)}
                limits = {"least": choice([-2, -1, 0]), "most": choice([0, 1, 2, 9])}
                return events | {"present": self.presences(several)} | limits
            case "no_overlap_2d":
                count = min(several, 3)
                places = {"xs": picks(-1, 2, count), "ys": picks(-1, 2, count)}
                return places | {"widths": self.sizes(count), "heights": self.sizes(count)}
            case "bin_packing":
                loads = picks(choice([-1, 0]), 4, choice([1, 2, 3]))
                bins = picks(0, len(loads) - 1, count)
                return {"bins": bins, "sizes": numbers(0, 3, count), "loads": loads}


def random_case(kind, seed):
    builder = RandomRows(f"{kind} {seed}")
    builder.add(kind)
    if builder.flat.declared == 0:
        builder.pick(0, 2)
    return builder.flat


def accepted_cases(backend, kind, count, first_seed=0):
    """Up to `count` pairs of seed and model that the back end takes; most have solutions."""
    for seed in range(first_seed, first_seed + 40 * count):
        flat = random_case(kind, seed)
        if all(row.kind == "product" or backend.accepts(row, flat) for row in flat.rows) and (
            seed % 5 == 0 or brute_force(flat)
        ):
            yield seed, flat
            count -= 1
            if count == 0:
                return


def run(backend, flat, **settings):
    """The solutions of one run as tuples, and its last event."""
    *batches, finished = backend.run(flat, Request(**settings))
    assert isinstance(finished, Finished)
    return [tuple(solution) for batch in batches for solution in batch.solutions], finished


def check_enumeration(backend, flat, expected, on, **settings):
    found, finished = run(backend, flat, goal=Goal.ENUMERATE, distinct_on=on, **settings)
    assert finished.exhausted
    assert set(found) <= {solution[: flat.declared] for solution in expected}
    projections = sorted(tuple(solution[v] for v in on) for solution in found)
    assert projections == sorted({tuple(solution[v] for v in on) for solution in expected})


def check_count(backend, flat, expected, on, **settings):
    _, finished = run(backend, flat, goal=Goal.COUNT, distinct_on=on, **settings)
    assert finished.exhausted
    assert finished.count == len({tuple(solution[v] for v in on) for solution in expected})


def check_solve(backend, flat, expected, **settings):
    found, finished = run(backend, flat, **settings)
    assert set(found) <= {solution[: flat.declared] for solution in expected}
    assert bool(found) == bool(expected)
    if not expected or flat.objective is not None:
        assert finished.exhausted
    if expected and flat.objective is not None:
        costs = [cost(flat, solution) for solution in found]
        assert costs == sorted(set(costs), reverse=True)
        assert costs[-1] == min(cost(flat, solution) for solution in expected)
        assert finished.bound is None or finished.bound <= costs[-1]


def check_against_brute_force(backend, flat, seed):
    """Enumerate; then, with auxiliaries and perhaps advice and hints, project and optimise."""
    choices, expected = random.Random(seed), brute_force(flat)
    check_enumeration(backend, flat, expected, list(range(flat.declared)))

    flat.declared = choices.randint(max(flat.declared - 2, 1), flat.declared)

    def some():
        return choices.sample(range(flat.declared), choices.randint(1, flat.declared))

    if choices.random() < 0.4:
        orders = choices.choice(VARIABLE_ORDERS), choices.choice(VALUE_ORDERS)
        flat.advice.append(SearchAdvice(some(), *orders))
    hinted = some() if choices.random() < 0.3 else []
    settings = {"seed": seed, "hint": {v: choices.choice(domains(flat)[v]) for v in hinted}}
    choices.choice([check_enumeration, check_count])(backend, flat, expected, some(), **settings)
    if choices.random() < 0.75:
        scope = some()
        flat.objective = Objective(scope, [choices.choice([-3, -1, 1, 2]) for _ in scope])
    check_solve(backend, flat, expected, **settings)
