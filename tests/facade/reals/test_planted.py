"""Random models that are built around a known solution, which no answer may contradict."""

import operator
import random

import pytest

import unanim as cp
from tests.support import require_backend
from unanim.evaluator import Evaluator

RELATIONS = [operator.eq, operator.ne, operator.le, operator.lt, operator.ge, operator.gt]


class Planted:
    def __init__(self, seed, curved):
        self.rng, self.curved, self.model = random.Random(seed), curved, cp.Model()
        reach = 4 if curved or seed % 2 else None
        self.reals = list(self.model.real_vars(reach and -reach, reach, 2 if curved else 3))
        self.index = self.model.int_var(-1, 3)
        self.point = [self.rng.randint(-8, 8) / 2 for _ in self.reals] + [self.rng.randint(-1, 3)]

    def value(self, expression):
        return Evaluator([expression]).values(self.point)[0]

    def number(self, depth):
        rng, n = self.rng, self.index
        if not depth:
            return rng.choice([-2, -1, 0.5, 1, 3]) * rng.choice(self.reals) + rng.randint(-2, 2)
        a, b = self.number(depth - 1), self.number(rng.randrange(depth))
        linear = [a + b, a - b / 4, abs(a), cp.max(a, b), cp.min(a, b, n), a * n, a + 6 // n]
        linear += [cp.element([a, b, 1.5], n), cp.if_then_else(self.constraint(0), a, b)]
        linear += [a + 2 * self.constraint(0)]
        curved = [a * b, a**2, a / b, cp.sqrt(a), cp.log(a), cp.sin(a), a**-2, a**3 / 9]
        return rng.choice(curved if self.curved and rng.random() < 0.5 else linear)

    def constraint(self, depth):
        rng, left = self.rng, self.number(depth)
        limit = (self.value(left) or 0) + rng.choice([0, 0, -1, 1])
        compared = rng.choice(RELATIONS)(left, limit)
        if depth and rng.random() < 0.5:
            join = rng.choice([operator.or_, operator.and_, operator.xor, cp.implies])
            return join(compared, self.constraint(depth - 1))
        return compared


def check(seed, curved, backend):
    case = Planted(seed, curved)
    for constraint in [case.constraint(1 + (not curved and seed % 3 == 0)) for _ in range(3)]:
        case.model.add(constraint if case.value(constraint) else ~constraint)
    cost = case.number(1)
    known = case.value(cost)
    if known is not None:
        case.model.minimize(cost)
    r = case.model.solve(backend=backend, time_limit=0.5 if curved else 100)
    assert r.status != "infeasible"
    assert r.bound is None or r.bound <= known + 1e-5
    return r


@pytest.mark.parametrize("seed", range(30))
def test_linear_models_are_settled_alike(seed):
    ours, theirs = (check(seed, False, require_backend(name)) for name in ("native", "cpsat"))
    assert ours.status == theirs.status
    assert ours.status in ("optimal", "unbounded") or (ours and ours.objective is None)
    assert ours.objective == pytest.approx(theirs.objective, abs=1e-4)


def test_curved_models_lose_no_solution():
    assert sum(bool(check(seed, True, "native")) for seed in range(20)) >= 3
