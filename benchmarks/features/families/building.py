"""Building a model and handing it to CP-SAT, without solving it."""

from math import isqrt

from unanim.benchmarks.features.feature import BY_HAND, CPMPY, Family, Trial
from unanim.benchmarks.features.libraries import Library
from unanim.models.base.checks import Integers

FEATURES = Family()


def assignment(m: Library, costs: Integers) -> None:
    chosen = m.booleans(costs.shape)
    m.model.add([chosen.sum(axis=0) == 1, chosen.sum(axis=1) == 1])
    m.model.minimize(m.functions.sum((chosen * costs).flatten()))


def inequalities(m: Library, variables: int, triples: list[list[int]]) -> None:
    values = [m.integer(0, 100) for _ in range(variables)]
    for a, b, c in triples:
        m.model.add(values[a] + 2 * values[b] <= values[c] + 50)


@FEATURES.add("assignment as arrays", 100_000, "terms", "cpsat", CPMPY, BY_HAND)
def _assignment(t: Trial) -> None:
    from unanim.benchmarks.peers.cpsat import builders

    side = isqrt(t.size // 3)
    costs = t.random.randint(1, 100, (side, side))
    with t.timed():
        if t.solver == BY_HAND:
            _kept = builders.assignment(costs)  # so that freeing it is not timed
        else:
            assignment(m := t.library(), costs)
            t.seconds -= m.load()


@FEATURES.add("a + 2*b <= c + 50", 5_000, "constraints", "cpsat", CPMPY, BY_HAND)
def _inequalities(t: Trial) -> None:
    from unanim.benchmarks.peers.cpsat import builders

    variables = t.size // 30 + 3
    triples = t.numbers(0, variables - 1, t.size, 3)
    with t.timed():
        if t.solver == BY_HAND:
            _kept = builders.inequalities(variables, triples)
        else:
            inequalities(m := t.library(), variables, triples)
            t.seconds -= m.load()


@FEATURES.add("built-in sum", 1_000, "terms", "cpsat", CPMPY)
def _built_in_sum(t: Trial) -> None:
    with t.timed():
        m = t.library()
        m.model.add(sum(m.boolean() for _ in range(t.size)) <= t.size // 2)
        t.seconds -= m.load()


@FEATURES.add("nested logic", 500, "constraints", "cpsat", CPMPY)
def _logic(t: Trial) -> None:
    rows = t.numbers(0, t.size - 1, t.size, 4)
    with t.timed():
        m = t.library()
        x = list(m.integers(0, 20, t.size))
        for a, b, c, d in rows:
            m.model.add((x[a] + 3 <= x[b]) | ((x[c] == 7) & ~(x[d] > x[a])))
        t.seconds -= m.load()


@FEATURES.add("*, //, % and abs", 200, "constraints", "cpsat", CPMPY)
def _arithmetic(t: Trial) -> None:
    rows = t.numbers(0, t.size - 1, t.size, 3)
    with t.timed():
        m = t.library()
        x = list(m.integers(1, 20, t.size))
        for a, b, c in rows:
            m.model.add(x[a] * x[b] // 3 + x[c] % x[a] >= abs(x[b] - x[c]))
        t.seconds -= m.load()


@FEATURES.add("one table, many times", 30, "constraints", "cpsat", CPMPY)
def _shared_table(t: Trial) -> None:
    rows = t.numbers(0, 19, 500, 3)
    with t.timed():
        m = t.library()
        for line in m.integers(0, 19, (t.size, 3)):
            m.model.add(m.functions.table(line, rows))
        t.seconds -= m.load()


@FEATURES.add("labelled arrays", 20, "people", "cpsat", CPMPY)
def _roster(t: Trial) -> None:
    """A quarter of a year. CPMpy has no labels, and goes by position."""
    import pandas as pd

    people = [f"person {number}" for number in range(t.size)]
    most = pd.Series(t.numbers(50, 70, t.size), people)
    with t.timed():
        m = t.library()
        if t.solver == CPMPY:
            work = m.booleans((t.size, 91, 3))
            rules = [work.sum(axis=2) <= 1, work.sum(axis=0) >= 2]
            rules.append(work.sum(axis=2).sum(axis=1) <= most.to_numpy())
        else:
            work = m.model.bool_vars({"person": people, "day": 91, "shift": ["am", "pm", "night"]})
            rules = [work.sum("shift") <= 1, work.sum("person") >= 2]
            rules.append(work.sum(["day", "shift"]) <= most.sort_values())
        m.model.add([rule.flatten() if t.solver == CPMPY else rule for rule in rules])
        t.seconds -= m.load()
