"""Conflicts and repairs, against brute force."""

import itertools
import operator
import pickle
import random
import time

import numpy as np
import pandas as pd
import pytest

import unanim as cp
from tests.support import require_backend
from unanim.backend import Finished
from unanim.backends.native import NativeBackend

POINTS = np.array(list(itertools.product(range(4), repeat=4))).T


def random_member(chooser, x):
    """A constraint, and what it costs to break it at each point."""
    a, b, c = chooser.sample(range(4), 3)
    limit, p = chooser.randint(0, 6), POINTS
    match chooser.randrange(7):
        case 0:
            return cp.all_different([x[a], x[b], x[c]]), (p[a] == p[b]) | (p[a] == p[c]) | (
                p[b] == p[c]
            )
        case 1:
            return x[a] != x[b], p[a] == p[b]
        case 2:
            return x[a] + x[b] == limit, abs(p[a] + p[b] - limit)
        case 3:
            return x[a] < x[b], np.maximum(p[a] - p[b] + 1, 0)
        case 4:
            return cp.implies(x[a] > 0, x[b] * x[c] >= limit), np.maximum(
                limit - p[b] * p[c], 0
            ) * (p[a] > 0)
        case 5:
            return x[a] + x[b] + x[c] >= limit + 2, np.maximum(limit + 2 - p[a] - p[b] - p[c], 0)
    return x[a] + x[b] <= limit // 2, np.maximum(p[a] + p[b] - limit // 2, 0)


class Case:
    def __init__(self, seed):
        chooser = random.Random(seed)
        self.model = cp.Model()
        x = self.model.int_vars(0, 3, 4, name="x")
        self.costs, self.names = {}, {}
        names = "abcdefgh"[: chooser.choice([1, 3, 8])]
        for _ in range(chooser.randint(5, 14)):
            constraint, cost = random_member(chooser, x)
            self.costs[constraint], self.names[constraint] = cost, chooser.choice(names)
            self.model.add(constraint, name=self.names[constraint])

    def solutions(self, constraints):
        return ~np.any([np.zeros(POINTS.shape[1]), *(self.costs[c] for c in constraints)], axis=0)

    def without(self, names):
        return self.solutions(c for c, name in self.names.items() if name not in names)

    def fewest_to_drop(self):
        names = set(self.names.values())
        for size in range(len(names)):
            if any(self.without(some).any() for some in itertools.combinations(names, size)):
                return size
        return len(names)


def test_conflicts_are_minimal_and_repairs_are_smallest(each_backend):
    sizes = set()
    for seed in {"minizinc": [4], "native": range(60)}.get(each_backend, range(20)):
        case = Case(seed)
        why = case.model.explain(each_backend)
        sizes.add(case.fewest_to_drop())
        if case.solutions(case.costs).any():
            assert (why.status, why.conflict, why.repairs) == ("feasible", (), ())
            continue
        assert why.status == "infeasible" and why.minimal and why.smallest
        conflict = [member.expression for member in why.conflict]
        assert not case.solutions(conflict).any()
        for rest in itertools.combinations(conflict, len(conflict) - 1):
            assert case.solutions(rest).any()
        assert [member.name for member in why.conflict] == [case.names[c] for c in conflict]
        for repair in why.repairs:
            names = {rule.name for rule in repair.rules}
            assert len(names) == len(why.drop) == case.fewest_to_drop()
            point = np.ravel_multi_index(repair.result.values, (4,) * 4)
            changes = {**repair.eased, **dict.fromkeys(repair.dropped, 1)}
            changed = {member.expression: amount for member, amount in changes.items()}
            assert changed == {c: cost[point] for c, cost in case.costs.items() if cost[point]}
            loose = [c for c, name in case.names.items() if name in names]
            assert repair.least or any("all_different" in repr(c) for c in loose)
            if repair.least:
                totals = sum(1 * case.costs[c] for c in loose)
                assert repair.total == totals[case.without(names)].min()
        assert len(str(why).splitlines()) >= 3
    assert sizes - {0} and (each_backend != "native" or sizes >= {0, 1, 2, 3})


def nurses():
    people = pd.Index(["Ann", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal"], name="nurse")
    m = cp.Model()
    work = m.bool_vars({"nurse": people, "day": range(7), "shift": ["early", "late", "night"]})
    m.add(work.sum("shift") <= 1, name="one shift a day")
    m.add(work.sum("nurse") >= 2, name="cover")
    m.add(work.sum(("day", "shift")) <= pd.Series([5] * 5 + [4] * 3, people), name="contract")
    m.add(work.sel(shift="night").shift("day") + work.sel(shift="early") <= 1, name="rest")
    return m


@pytest.mark.parametrize("backend", ["native", "cpsat"])
def test_a_roster_that_needs_42_shifts_where_contracts_allow_37(backend):
    why = nurses().explain(backend)
    assert why.minimal and [rule.name for rule in why.rules] == ["cover", "contract"]
    assert [(repair.total, repair.least) for repair in why.repairs] == [(5, True), (5, True)]
    text = str(why)
    assert len(text.splitlines()) <= 10
    assert "cover (test_explain.py:" in text and "ease contract by 5 in all: nurse=" in text
    frame = why.to_frame()
    assert list(frame) == ["rule", "day", "shift", "nurse", "constraint", "source"]
    assert len(frame) == len(why.conflict)
    assert str(pickle.loads(pickle.dumps(why))) == text


def test_unnamed_rules_go_by_their_line_and_domains_are_shown(each_backend):
    m = cp.Model()
    x, y = m.int_var(0, 9, "x"), m.int_var(values=[1, 3], name="y")
    m.add(x >= 2)
    m.add(x + y >= 14)
    source = f"test_explain.py:{m.constraints[1].line}"
    assert str(m.explain(each_backend)).splitlines() == [
        "Infeasible: 1 constraint cannot hold (minimal).",
        f"  {source}: x + y >= 14",
        "  given the domains x in 0..9; y in [1, 3]",
        f"To repair it, drop {source} (1 rule).",
        f"  Or just ease {source} by 2: x + y >= 14 by 2",
    ]


def test_assumptions_and_the_objective_take_part():
    m = cp.Model()
    x = m.int_var(0, 3, "x")
    m.minimize(6 // x)
    m.prefer(x == 7)
    assert m.explain().status == "feasible"
    why = m.explain(assume={x: 0})
    assert {member.source for member in why.conflict} == {"assumed", "the objective"}


def test_easing_is_in_the_units_that_the_user_wrote():
    m = cp.Model()
    x = m.int_var(8, 9, "x")
    m.add(0.25 * x <= 1.5, name="budget")
    assert m.explain().repairs[0].total == 0.5


class Stalling(NativeBackend):
    """Answers only about many constraints, and has no cores."""

    offers_cores = False
    interrupts = False

    def run(self, flat, request):
        if not 0 < len(flat.linears.bounds) <= 3:
            yield from super().run(flat, request)
            return
        if self.interrupts:
            raise KeyboardInterrupt
        time.sleep(max(request.deadline - time.monotonic(), 0))
        yield Finished(False)


@pytest.mark.parametrize("interrupts", [False, True])
def test_when_stopped_it_gives_its_best_so_far(interrupts):
    m = cp.Model()
    x = m.int_vars(0, 9, 12)
    m.add(x[0] < x[1], x[1] < x[0], x[0] <= x[3:], name="order")
    backend = Stalling()
    backend.interrupts = interrupts
    why = m.explain(backend, time_limit=100 if interrupts else 2)
    assert (why.status, why.minimal, why.interrupted) == ("infeasible", False, interrupts)
    assert 2 < len(why.conflict) < 11 and "not minimal" in str(why)
    assert m.subset([]).explain(assume=[each.expression for each in why.conflict]).conflict
    assert m.explain(time_limit=0).status == "unknown"


class Counting(NativeBackend):
    offers_cores = False
    rows = 0

    def run(self, flat, request):
        self.rows += len(flat.linears.bounds)
        yield from super().run(flat, request)


def test_a_small_conflict_in_a_long_chain_needs_only_small_questions():
    m = cp.Model()
    x = m.int_vars(0, 9, 100, name="x")
    for k in range(98):
        m.add(x[k] != x[k + 1], x[k] + x[k + 1] + x[k + 2] <= 20)
    m.add(x[50:53] >= 7)
    backend = Counting()
    why = m.explain(backend, repairs=False)
    assert why.minimal and not why.repairs and "repair" not in str(why)
    assert [member.text for member in why.conflict] == [
        "x[50] + x[51] + x[52] <= 20",
        *(f"x[{k}] >= 7" for k in (50, 51, 52)),
    ]
    assert 0 < backend.rows < 196


def test_values_too_wide_for_cores_are_explained_by_solving_again():
    m = cp.Model()
    x = m.int_vars(0, 2**50, 2)
    for name, rule in zip("abc", [x[0] >= 2**49, x[1] > 5, x[0] <= 7], strict=True):
        m.add(rule, name=name)
    why = m.explain()
    assert list(map(operator.attrgetter("name"), why.conflict)) == ["a", "c"]
    assert why.repairs[0].total == 2**49 - 7


def test_names_stay_text():
    m = cp.Model()
    m.add(False, name="<b>\x1b[2J")
    why = m.explain()
    assert "\x1b" not in f"{why} {why.rules} {why.conflict}" and "<b>" not in why._repr_html_()
    with pytest.raises(cp.ModelError, match="unknown setting"):
        m.explain(timeout=3)


@pytest.mark.parametrize("backend", ["native", "cpsat"])
def test_a_shortage_is_counted_where_the_demands_are_clauses(backend):
    m = cp.Model()
    work = m.bool_vars((6, 21))
    m.add(work.any(0), name="cover")
    m.add(work.sum(1) <= 3, name="contract")
    why = m.explain(backend, time_limit=100)
    assert why.minimal and len(why.conflict) == 19 + 6
    assert [(len(repair.dropped), repair.total) for repair in why.repairs] == [(3, 3), (0, 3)]


def test_a_partial_limit_is_eased_where_it_is_defined_and_named_values_never():
    m = cp.Model()
    at, colour = m.int_var(0, 5), m.choice_var(["red", "green", "blue"])
    m.add(cp.element([7, 9], at) <= 6, name="price")
    assert m.explain(assume=at <= 1).repairs[0].total == 1
    assert m.explain(assume=at == 1).repairs[0].total == 3
    assert len(m.explain(assume=at == 4).repairs[0].dropped) == 1
    why = m.subset([]).explain(assume=[colour == "red", colour == "blue"])
    assert not why.repairs[0].eased and len(why.repairs[0].dropped) == 1


@pytest.mark.parametrize("backend", ["native", "auto", "cpsat", "minizinc"])
def test_real_variables_on_every_back_end_that_has_them(backend):
    m = cp.Model()
    x = m.real_var(0, 10)
    m.add(x >= 3.5, name="floor")
    m.add(x <= 9, name="spare")
    m.add(x <= 2.5, name="cap")
    why = m.explain(backend if backend == "auto" else require_backend(backend))
    assert {rule.name for rule in why.rules} == {"floor", "cap"}
    assert why.repairs[0].total == pytest.approx(1, abs=1e-4)


def test_a_repair_eases_a_limit_rather_than_make_it_undefined():
    m = cp.Model()
    staff = m.int_var(0, 3)
    m.add(600 // staff <= 50)
    assert list(m.explain().repairs[0].eased.values()) == [150]


def test_a_fleet_is_explained_by_the_numbers_of_its_places():
    roads = np.array([[0, 10, 20, 30], [10, 0, 12, 22], [20, 12, 0, 11], [30, 22, 11, 0]], float)
    m = cp.Model()
    m.add(cp.Fleet(m, roads, 2).keep_times(0, 200).start[3] <= 5)
    text = str(m.explain(repairs=False))
    assert "time[3] <= 5" in text
    assert "[2] <= 5" not in text

    roads[2, :] = np.inf
    m = cp.Model()
    cp.Fleet(m, roads)
    barred = [each.labels for each in m.explain(repairs=False).conflict if each.name == "roads"]
    assert barred == [{"from": 2, "to": place} for place in (1, 3, "end of 0")]
